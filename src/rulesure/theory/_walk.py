"""The overfitting probability for many error counts at once, in time linear in their number.

With L rows, l of them in train and k in test, m errors and s of them in train, the gap (m - s)/k - s/l is the whole
number m l - s L over l k. So an event "gap > eps" is "m l - s L >= least", and its probability is the lower tail
up to S(m) = (m l - least) // L. One more error raises S by 0 or 1, and either way changes the tail by one term.

The walk takes those steps through a block of neighbouring m, from a first tail that is summed outright. Steps that
subtract can cancel and products can overflow; such places are walked again in shorter blocks, down to length 1.
"""

import math
from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from rulesure.errors import RulesureError
from rulesure.theory import _arguments as check
from rulesure.theory.hypergeometric import cells_of, exact_lower_tail, log_term, tail_over_term

MAX_WALK = 200_000_000  # the largest total whose error counts are all visited
_CHUNK = 2**13  # steps at a time, so that the work stays in the cache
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

    def contenders(self) -> range:
        """Error counts among which is one with the greatest probability."""
        possible = self.possible()
        if self.least == 0 or not possible:
            return range(1)  # no errors, no gap: the event is then certain, or else impossible for all
        if 2 * self.train == self.total:  # the peak is in the middle: docs/theory.md has the proof
            return range(max(self.train - 1, possible.start), self.train + 1)
        if self.total > MAX_WALK:
            raise RulesureError(f"total must be at most {MAX_WALK:,} unless train is half of it, not {self.total:,}")
        return possible

    def cells(self, errors: np.ndarray) -> np.ndarray:
        """The last outcome of each tail."""
        return cells_of(self.total, self.train, errors, self.limit(errors))

    def exact(self, errors: np.ndarray) -> np.ndarray:
        """The event's probability for each error count, as fractions."""
        check.exact_form(np.full(len(errors), self.total))
        return np.array([exact_lower_tail(*outcome) for outcome in self.cells(errors).T.tolist()], dtype=object)


def log_probabilities(event: Event, errors: np.ndarray) -> np.ndarray:
    """The logarithm of the event's probability, for increasing error counts."""
    logs = np.full(len(errors), -np.inf)
    possible = event.possible()
    pending = np.arange(*np.searchsorted(errors, [possible.start, possible.stop]))
    width = _first_width(event)
    while pending.size:
        block, step = np.divmod(errors[pending] - errors[pending[0]], width)
        opens = np.diff(block, prepend=-1) > 0
        starts = errors[pending[0]] + block[opens] * width
        if width == 1 or len(pending) >= len(starts) * max(2, width // 16):  # else too sparse to be worth walking
            walked = np.concatenate([_trusted_logs(*chunk) for chunk in _chunks(event, starts, width)])
            logs[pending] = found = walked[np.cumsum(opens) - 1, step]
            pending = pending[np.isnan(found)]
        width = max(width // 8, 1)
    return np.minimum(logs, 0.0)


def peak(event: Event) -> tuple[float, int]:
    """The logarithm of the event's greatest probability, and an error count that attains it.

    Cancellation is no concern here: it spoils only tails that are far below an earlier one.
    """
    if not event.possible():
        return -math.inf, 0
    errors = event.contenders()
    best, width = (-math.inf, 0), min(_first_width(event), len(errors))
    starts = np.arange(errors.start, errors.stop, width)
    while starts.size:
        starts = np.minimum(starts, errors.stop - width)
        tops = [
            (terms + np.log(tails.max(axis=1)), tails.argmax(axis=1)) for terms, tails in _chunks(event, starts, width)
        ]
        logs, steps = map(np.concatenate, zip(*tops, strict=True))
        overflowed = ~np.isfinite(logs)
        logs[overflowed] = -np.inf
        best = max(best, (float(logs.max()), int((starts + steps)[logs.argmax()])))
        shorter = max(width // 8, 1)
        starts, width = np.add.outer(starts[overflowed], np.arange(0, width, shorter)).ravel(), shorter
    return min(best[0], 0.0), best[1]


def _first_width(event: Event) -> int:
    """A few times the length of a tail's own sum, so that the first tails cost little beside the steps."""
    return min(8 * math.isqrt(event.total), _CHUNK)


def _trusted_logs(log_terms: np.ndarray, tails: np.ndarray) -> np.ndarray:
    """The logarithms of walked tails; NaN where they cancelled or overflowed."""
    trusted = np.isfinite(tails) & (tails > np.maximum.accumulate(tails, axis=1) / _GREATEST_FALL)
    return log_terms[:, None] + np.log(np.where(trusted, tails, np.nan))


def _chunks(event: Event, starts: np.ndarray, width: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """For a few blocks at a time: the logarithm of each one's first term, and its tails as multiples of that term."""
    for batch in range(0, len(starts), _CHUNK):
        firsts = starts[batch : batch + _CHUNK]
        cells = event.cells(firsts)
        log_terms, first_tails = log_term(cells), tail_over_term(cells)
        for low in range(0, len(firsts), _CHUNK // width):
            blocks = slice(low, low + _CHUNK // width)
            yield log_terms[blocks], _walk(event, firsts[blocks], first_tails[blocks], width)


@np.errstate(all="ignore")
def _walk(event: Event, starts: np.ndarray, first_tails: np.ndarray, width: int) -> np.ndarray:
    errors = starts[:, None] + np.arange(width)
    limits = event.limit(errors).astype(float)
    m, a = errors[:, :-1].astype(float), limits[:, :-1]
    b, c, right = m - a, event.train - a, event.total - m
    rises = limits[:, 1:] > a
    # One of the right rows becomes an error. The tail loses the splits of its last term that have this row in
    # train; if the limit rises, it gains instead the splits of the next term that have the row in test.
    to_train, grown = c / right, np.where(rises, a, b) + 1
    terms, tails = np.empty((2, len(starts), width))
    terms[:, 0], tails[:, 0] = 1, first_tails
    terms[:, 1:] = np.where(rises, c, right - c) * (m + 1) / (right * grown)
    np.cumprod(terms, axis=1, out=terms)
    tails[:, 1:] = terms[:, :-1] * to_train * np.where(rises, b / grown, -1.0)
    return np.cumsum(tails, axis=1, out=tails)
