"""How informative a rule is, from two sums over the rows that it covers and the same two over all rows.

The sums are `signal` and `mass`: the weight of the rule's class and of all rows or, for boosting, the negative
gradient and the curvature of the loss. A rule that covers less than its share of signal scores below zero.
"""

import math
from typing import NamedTuple

import numpy as np

from rulesure._compiled import small_step, step

BOOSTING, WRACC, SQRT, ENTROPY, PRECISION = range(5)

TIE = 1e-9  # scores this close, relatively, are equal: the order of a sum must not decide between them
_ROUNDING = 1e-12  # of the total mass: what a subtraction may leave of nothing

_COUNT_BITS = np.arange(4096) * np.log2(np.arange(4096).clip(1))  # n log n; with more rows, histograms take the time


class Goal(NamedTuple):
    criterion: int
    signal: float  # over all rows
    mass: float
    least_mass: float  # that a rule must cover
    ridge: float = 0.0
    two_sided: bool = False  # whether a rule against the class is as good as one for it
    term_price: float = 0.0  # taken from the gain for each term after the first
    nats: float = 0.0  # PRECISION: the evidence that its lower limit must have
    term_nats: float = 0.0  # and how much more for each term
    wanted: float = 1.0  # PRECISION: once the limit reaches this, more signal counts instead


@small_step
def gain(goal: Goal, signal: float, mass: float) -> float:
    excess = signal - mass * (goal.signal / goal.mass)
    if goal.criterion == BOOSTING:
        # Twice the fall in loss from a Newton step on the covered rows and another on the rest.
        size = excess * excess * (goal.mass + 2 * goal.ridge) / ((mass + goal.ridge) * (goal.mass - mass + goal.ridge))
    elif goal.criterion == WRACC:
        size = abs(excess) / goal.mass
    elif goal.criterion == SQRT:
        dust, against = _ROUNDING * goal.mass, mass - signal  # a root would blow rounding up beyond TIE
        if abs(signal - against) <= dust:  # as on the rows of a list's rule; TIE is relative, so of no use at 0
            return 0.0
        return math.sqrt(signal if signal > dust else 0.0) - math.sqrt(against if against > dust else 0.0)
    elif goal.criterion == PRECISION:
        return _precision(goal, signal, mass)
    else:
        rest = _bits(goal.signal - signal, goal.mass - mass)
        size = (_bits(goal.signal, goal.mass) - _bits(signal, mass) - rest) / goal.mass
    return size if goal.two_sided else math.copysign(size, excess)


@step
def _precision(goal: Goal, signal: float, mass: float) -> float:
    """A cheap stand-in for the exact lower limit on precision; above 1, the share of signal that a passing rule has."""
    if mass <= 0:
        return 0.0
    share = min(max(signal / mass, 0.0), 1.0)
    if share > goal.wanted:
        against = -signal * math.log2(goal.wanted) - (mass - signal) * math.log2(1 - goal.wanted)
        if (against - _bits(signal, mass)) * math.log(2) >= goal.nats:  # the likelihood ratio against `wanted`
            return 1 + signal / goal.signal
    spread = goal.nats / mass  # Wilson's limit, with z squared at twice the nats
    return (share + spread - math.sqrt(2 * spread * share * (1 - share) + spread * spread)) / (1 + 2 * spread)


@step
def _bits(signal: float, mass: float) -> float:
    """The entropy of a split of `mass` into `signal` and the rest, times `mass`."""
    if signal <= 0 or signal >= mass:
        return 0.0
    if mass < len(_COUNT_BITS):
        part, whole = np.uint32(signal), np.uint32(mass)
        if (part == signal) & (whole == mass):
            return _COUNT_BITS[whole] - _COUNT_BITS[part] - _COUNT_BITS[whole - part]
    return -signal * math.log2(signal / mass) - (mass - signal) * math.log2(1 - signal / mass)


@small_step
def beats(score: float, other: float) -> bool:
    return score - TIE * abs(score) > other
