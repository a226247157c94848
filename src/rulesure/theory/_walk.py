"""The overfitting probability for many error counts at once, in time linear in their number.

With L rows, l of them in train and k in test, m errors and s of them in train, the gap (m - s)/k - s/l is the whole
number m l - s L over l k. So an event "gap > eps" is "m l - s L >= least", and its probability is the lower tail
up to S(m) = (m l - least) // L. One more error raises S by 0 or 1, and either way changes the tail by one term.

The walk takes those steps through a block of neighbouring m, from a first tail that is summed outright. Steps that
subtract can cancel and products can overflow; such places are walked again in shorter blocks, down to length 1.
"""

import math
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from rulesure.theory.hypergeometric import cells_of, exact_lower_tail, log_term, tail_over_term

_CHUNK = 2**14  # steps at a time, so that the work stays in the cache
_GREATEST_FALL = 32  # a tail this many times below an earlier one of its block has lost too many digits


class Event(NamedTuple):
    """The splits whose gap, in units of 1 / (train * test), is at least `least`."""

    total: int
    train: int
    least: int

    @classmethod
    def beyond(cls, total: int, train: int, eps: Fraction, *, inclusive: bool) -> "Event":
        units = eps * train * (total - train)
        return cls(total, train, math.ceil(units) if inclusive else math.floor(units) + 1)

    def limit(self, errors: np.ndarray) -> np.ndarray:
        """S(m): the most train errors that the event allows."""
        return (errors * self.train - self.least) // self.total

    def possible(self) -> range:
        """The error counts for which the event can happen."""
        return range(-(-self.least // self.train), self.total + (-self.least // (self.total - self.train)) + 1)

    def cells(self, errors: np.ndarray) -> np.ndarray:
        """The last outcome of each tail."""
        return cells_of(self.total, self.train, errors, self.limit(errors))

    def exact(self, errors: np.ndarray) -> np.ndarray:
        """The event's probability for each error count, as fractions."""
        return np.array([exact_lower_tail(*outcome) for outcome in self.cells(errors).T.tolist()], dtype=object)


def log_probabilities(event: Event, errors: np.ndarray, *, peak_only: bool = False) -> np.ndarray:
    """The logarithm of the event's probability, for increasing error counts.

    With `peak_only`, a value far below that of a smaller count may be wrong, but is still far below it.
    """
    logs = np.full(len(errors), -np.inf)
    possible = event.possible()
    pending = np.arange(*np.searchsorted(errors, [possible.start, possible.stop]))
    width = min(math.isqrt(event.total) * 2, 4096)  # as long as a tail's own sum, so that neither dominates
    while pending.size:
        block, step = np.divmod(errors[pending] - errors[pending[0]], width)
        opens = np.diff(block, prepend=-1) > 0
        starts = errors[pending[0]] + block[opens] * width
        if width == 1 or len(pending) >= len(starts) * max(2, width // 16):  # else too sparse to be worth walking
            place = (np.cumsum(opens) - 1) * width + step
            logs[pending] = found = _walk_blocks(event, starts, width, peak_only).ravel()[place]
            pending = pending[np.isnan(found)]
        width = max(width // 8, 1)
    return np.minimum(logs, 0.0)


def _walk_blocks(event: Event, starts: np.ndarray, width: int, peak_only: bool) -> np.ndarray:
    """Log probabilities as blocks x width, NaN where they cannot be trusted."""
    logs = np.empty((len(starts), width))
    count = min(_CHUNK // width, 4096)
    for group in range(0, len(starts), 4096):
        cells = event.cells(starts[group : group + 4096])
        first_terms, first_tails = log_term(cells)[:, None], tail_over_term(cells)
        for low in range(0, len(first_tails), count):
            high = min(low + count, len(first_tails))
            blocks = slice(group + low, group + high)
            with np.errstate(all="ignore"):
                tails = _walk(event, starts[blocks], first_tails[low:high], width)
                fallen = tails * _GREATEST_FALL < np.maximum.accumulate(tails, axis=1)
                logs[blocks] = np.where(fallen, -np.inf if peak_only else np.nan, first_terms[low:high] + np.log(tails))
            logs[blocks][~np.isfinite(tails)] = np.nan
    return logs


def _walk(event: Event, starts: np.ndarray, first_tails: np.ndarray, width: int) -> np.ndarray:
    """The tails of each block, as multiples of the last term of its first tail."""
    errors = starts[:, None] + np.arange(width)
    limits = event.limit(errors).astype(float)
    m, a = errors[:, :-1].astype(float), limits[:, :-1]
    b, c, d = m - a, event.train - a, (event.total - event.train) - m + a
    rises = limits[:, 1:] > a
    # Think of the new error as one of the c + d right rows. The tail loses the splits of its last term that have
    # that row in train; if the limit rises, it gains instead those of the next term that have the row in test.
    to_train, growth = c / (c + d), np.where(rises, a, b) + 1
    terms, tails = np.empty((2, len(starts), width))
    terms[:, 0], tails[:, 0] = 1, first_tails
    terms[:, 1:] = np.where(rises, c, d) * (m + 1) / ((c + d) * growth)
    np.cumprod(terms, axis=1, out=terms)
    tails[:, 1:] = terms[:, :-1] * to_train * np.where(rises, b / growth, -1.0)
    return np.cumsum(tails, axis=1)
