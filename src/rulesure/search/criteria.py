"""How informative a rule is, from two sums over the rows that it covers and the same two over all rows.

The sums are `signal` and `mass`: the weight of the rule's class and of all rows or, for boosting, the negative
gradient and the curvature of the loss. A rule that covers less than its share of signal scores below zero.
"""

import math
from typing import NamedTuple

from rulesure._compiled import kernel

BOOSTING, WRACC, SQRT, ENTROPY = range(4)

TIE = 1e-9  # scores this close, relatively, are equal: the order of a sum must not decide between them


class Goal(NamedTuple):
    criterion: int
    signal: float  # over all rows
    mass: float
    least_mass: float  # that a rule must cover
    ridge: float = 0.0
    two_sided: bool = False  # whether a rule against the class is as good as one for it
    term_price: float = 0.0  # taken from the gain for each term after the first
    value_price: float = 0.0  # and for each listed value after a term's first


@kernel
def gain(goal: Goal, signal: float, mass: float) -> float:
    excess = signal - mass * (goal.signal / goal.mass)
    if goal.criterion == BOOSTING:
        # Twice the fall in loss from a Newton step on the covered rows and another on the rest.
        size = excess * excess * (goal.mass + 2 * goal.ridge) / ((mass + goal.ridge) * (goal.mass - mass + goal.ridge))
    elif goal.criterion == WRACC:
        size = abs(excess) / goal.mass
    elif goal.criterion == SQRT:
        return math.sqrt(max(signal, 0.0)) - math.sqrt(max(mass - signal, 0.0))
    else:
        rest = _bits(goal.signal - signal, goal.mass - mass)
        size = (_bits(goal.signal, goal.mass) - _bits(signal, mass) - rest) / goal.mass
    return size if goal.two_sided else math.copysign(size, excess)


@kernel
def _bits(signal: float, mass: float) -> float:
    """The entropy of a split of `mass` into `signal` and the rest, times `mass`."""
    if signal <= 0 or signal >= mass:
        return 0.0
    return -signal * math.log2(signal / mass) - (mass - signal) * math.log2(1 - signal / mass)


@kernel
def beats(score: float, other: float) -> bool:
    return score - TIE * abs(score) > other
