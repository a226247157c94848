"""Which rules may be returned and how good they are, from `p` and `n`: their weight in the class and outside it.

Every criterion rises with p and falls with n, and so does being admissible. The pairs that can still enter the top
therefore lie above a rising staircase, the *frontier*, and the enumeration needs no criterion but that table.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rulesure._compiled import kernel, small_step, step
from rulesure.search.criteria import ENTROPY, SQRT, WRACC, Goal, gain
from rulesure.search.exact.rowsets import NO_TERM, RowSets, weigh_rules
from rulesure.theory.hypergeometric import upper_tail

# Fisher's score has no cheap form. Beam search steers by entropy, which approaches it over the number of rows.
CRITERIA = {"wracc": WRACC, "entropy": ENTROPY, "sqrt": SQRT, "fisher": ENTROPY}

_STAIR_BITS = 12


@dataclass(frozen=True, slots=True)
class Request:
    label: int
    k: int
    max_length: int  # columns in a rule
    criterion: str
    least_mass: float = 0.0  # that a rule must cover
    max_error: float | None = None  # KORA: the share of a rule's weight that may be outside its class

    def goal(self, signal: float, mass: float) -> Goal:
        return Goal(CRITERIA[self.criterion], signal, mass, self.least_mass)


class Merit(NamedTuple):
    """A request as kernels see it. Weights are in the units of `RowSets`."""

    goal: Goal
    fisher: bool
    kora: bool
    max_error: float
    unit: float
    positives: int
    negatives: int
    least: int
    shift: int  # a stair of the frontier is 2**shift wide in n
    bounds: np.ndarray  # 0, the class's first word, the next class's, and the number of words


def merit_of(request: Request, rows: RowSets) -> Merit:
    bounds, unit = rows.starts[[0, request.label, request.label + 1, -1]], rows.unit
    before, positives, after = weigh_rules(rows, np.full((1, 1), NO_TERM), bounds)[0].tolist()
    total = before + positives + after
    return Merit(
        goal=request.goal(positives * unit, total * unit),
        fisher=request.criterion == "fisher",
        kora=request.max_error is not None,
        max_error=1.0 if request.max_error is None else request.max_error,
        unit=unit,
        positives=positives,
        negatives=before + after,
        least=math.ceil(min(request.least_mass / unit * (1 - 1e-12), 2 * total)),
        shift=max(0, (before + after).bit_length() - _STAIR_BITS),
        bounds=bounds,
    )


def count(merit: Merit, rows: RowSets, rules: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each rule's p and n."""
    before, inside, after = weigh_rules(rows, rules, merit.bounds).T
    return inside.copy(), before + after


def scores(merit: Merit, p: np.ndarray, n: np.ndarray) -> np.ndarray:
    """The criterion, or minus infinity for a rule that may not be returned."""
    values = ceilings(merit, p, n)
    if merit.fisher and (allowed := values > -np.inf).any():
        total, p, n = merit.positives + merit.negatives, p[allowed], n[allowed]
        values[allowed] = -upper_tail(total=total, train=p + n, errors=merit.positives, train_errors=p, log=True)
    return values


@kernel
def ceilings(merit: Merit, p: np.ndarray, n: np.ndarray) -> np.ndarray:
    values = np.empty(len(p))
    for rule in range(len(p)):
        values[rule] = ceiling(merit, p[rule], n[rule]) if p[rule] + n[rule] >= merit.least else -np.inf
    return values


@small_step
def is_admissible(merit: Merit, p: int, n: int) -> bool:
    """Whether a rule is richer in its class than the table, and pure enough. The factors forgive rounding."""
    richer = float(p) * merit.negatives > float(n) * merit.positives * (1 + 1e-14)
    return richer and n <= merit.max_error * (p + n) * (1 + 1e-14)


@step
def ceiling(merit: Merit, p: int, n: int) -> float:
    """The score of an admissible rule or, for Fisher's, a little more: a tail is no less than its first term."""
    if not is_admissible(merit, p, n):
        return -np.inf
    if not merit.fisher:
        return gain(merit.goal, p * merit.unit, (p + n) * merit.unit)
    total = merit.positives + merit.negatives
    rounding = 1e-12 * total  # each log-factorial is below 22 * total
    return _log_choose(total, p + n) - _log_choose(merit.positives, p) - _log_choose(merit.negatives, n) + rounding


@small_step
def _log_choose(total: int, chosen: int) -> float:
    return math.lgamma(total + 1.0) - math.lgamma(chosen + 1.0) - math.lgamma(total - chosen + 1.0)


def open_frontier(merit: Merit) -> np.ndarray:
    """By stair of n, a p below which no rule can enter the top. This one excludes nothing."""
    return np.zeros((merit.negatives >> merit.shift) + 1, np.int64)


@kernel
def raise_frontier(merit: Merit, floor: float, frontier: np.ndarray) -> None:
    """Exclude each cell of a grid whose best corner is below the floor, and with it all that have less p or more n."""
    p, height = 0, 1 + (merit.positives >> _STAIR_BITS)
    for stair in range(len(frontier)):
        p = max(p, frontier[stair])
        while (
            p <= merit.positives and ceiling(merit, min(p + height - 1, merit.positives), stair << merit.shift) <= floor
        ):
            p += height
        frontier[stair] = p


@small_step
def may_reach(merit: Merit, frontier: np.ndarray, most_p: int, least_n: int) -> bool:
    """False only if no rule within these limits can enter the top."""
    least_n = min(max(least_n, merit.least - most_p, 0), merit.negatives)
    return most_p >= frontier[np.uint64(least_n >> merit.shift)]
