"""How many training rows make overfitting unlikely: Table 1 of the lectures, and what their theorems really give."""

import math
from bisect import bisect_left
from collections.abc import Callable
from fractions import Fraction
from itertools import product
from typing import Any, Literal, NamedTuple

import numpy as np

from rulesure.errors import RulesureError
from rulesure.theory import _arguments as check
from rulesure.theory._logs import log_of
from rulesure.theory.bounds import LOG_VC_CONSTANT
from rulesure.theory.growth import log_polynomial, log_sauer
from rulesure.theory.hypergeometric import cells_of, log_lower_tail

Formula = Literal["vc", "exact", "published_table"]

MAX_LENGTH = 10**14  # beyond it, floats no longer tell one length from the next
_LOOK_AHEAD = 32  # teeth; a later one can be higher than an earlier one only within a few, where eps is near 1


class LengthRow(NamedTuple):
    """One cell of Table 1, by each formula of `sufficient_length`."""

    capacity: int
    eps: float
    eta: float
    published_table: int
    vc: int
    exact: int


def sufficient_length(*, capacity: int, eps: Any, eta: Any, formula: Formula = "vc") -> int:
    """The training length l from which on P[gap > eps] <= eta, for a family of capacity h and l test rows.

    - "vc": from 1.5 Phi(2l, h) exp(-eps² l), which is Theorem 1.4 with Sauer's function Phi.
    - "exact": from Phi(2l, h) Gamma(2l, l, eps), which is Theorem 1.3. Capacity 0 is one fixed algorithm.
    - "published_table": the larger root of 1.5 l^h / h! exp(-eps² l) = eta, times e at h = 0. It reproduces Table 1
      but does not follow from the theorems, and guarantees nothing.
    """
    if formula not in tuple(_FORMULAS):
        raise RulesureError(f"formula must be one of {', '.join(_FORMULAS)}, not {check.shown(formula)}")
    eps, eta = check.share("eps", eps, zero=False, one=False), check.share("eta", eta, zero=False)
    return _FORMULAS[formula](check.whole("capacity", capacity), eps, log_of(eta))


def length_table() -> list[LengthRow]:
    """The 56 cells of Table 1, each computed by all three formulas."""
    rows = []
    for eta, capacity, eps in product((0.01, 1.0), (0, 2, 5, 10, 20, 50, 100), (0.01, 0.05, 0.1, 0.2)):
        lengths = {name: sufficient_length(capacity=capacity, eps=eps, eta=eta, formula=name) for name in _FORMULAS}
        rows.append(LengthRow(capacity, eps, eta, **lengths))
    return rows


def _vc(capacity: int, eps: Fraction, log_eta: float) -> int:
    # The bound is above 1 at length 0 and its logarithm is concave, so it crosses eta once.
    rate = float(eps**2)
    return _first(lambda length: LOG_VC_CONSTANT + log_sauer(2 * length, capacity) - rate * length <= log_eta, start=1)


def _published_table(capacity: int, eps: Fraction, log_eta: float) -> int:
    def below(length: int) -> bool:
        return log_polynomial(length, capacity) + (capacity == 0) - rate * length < log_eta

    rate, top = float(eps**2), max(1, math.floor(capacity / eps**2))
    length = _first(below, start=top) - 1
    if length < top:
        raise RulesureError(f"the published formula has no root at capacity {capacity} and eps {float(eps)}")
    return length


def _exact(capacity: int, eps: Fraction, log_eta: float) -> int:
    """Gamma is a sawtooth in the length: it rises while the same lead of test errors over train errors makes a gap
    above eps, and drops when one more is needed. So only the last length of each tooth has to be tried.
    """

    def last_length(lead: int) -> int:
        return math.ceil(lead / eps) - 1

    def fails(*leads: int) -> np.ndarray:
        lengths = [last_length(lead) for lead in leads]
        lead, length = np.array(leads), np.array(lengths)
        errors = length - (length - lead) % 2  # the worst count for equal halves
        log_gamma = log_lower_tail(cells_of(2 * length, length, errors, (errors - lead) // 2))
        return log_gamma + [log_sauer(2 * size, capacity) for size in lengths] > log_eta + 1e-12  # a tie passes

    enough = _vc(capacity, eps, log_eta)
    leads = range(1, math.ceil(enough * eps) + 1)
    if 2 * last_length(leads.stop + _LOOK_AHEAD) > check.MAX_TOTAL:
        raise RulesureError(f"about {enough:,} rows are needed, too many for formula 'exact': use 'vc'")
    last_failing = bisect_left(leads, True, key=lambda lead: not fails(lead)[0])
    while (ahead := fails(*range(last_failing + 1, min(last_failing + _LOOK_AHEAD, leads.stop) + 1))).any():
        last_failing += int(np.flatnonzero(ahead)[-1]) + 1
    return max(last_length(last_failing) + 1, 1)


def _first(holds: Callable[[int], bool], *, start: int) -> int:
    """The least length from `start` on for which something holds that then holds ever after."""
    if start > MAX_LENGTH or not holds(MAX_LENGTH):
        raise RulesureError(f"eps is too small for this capacity: more than {MAX_LENGTH:.0e} rows are needed")
    stop = start
    while not holds(stop):
        start, stop = stop + 1, 2 * stop
    return start + bisect_left(range(start, stop), True, key=holds)


_FORMULAS: dict[Formula, Callable[[int, Fraction, float], int]] = {
    "vc": _vc,
    "exact": _exact,
    "published_table": _published_table,
}
