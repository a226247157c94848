"""The exact tails solved for what one wants to know: the gap, the errors still to come, the risk."""

import math
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from rulesure.errors import RulesureError
from rulesure.theory import _arguments as check
from rulesure.theory._logs import plain
from rulesure.theory._walk import Event, log_probabilities
from rulesure.theory.growth import MAX_EXACT_TERMS, sauer_growth
from rulesure.theory.hypergeometric import cells_of, exceeds, in_batches, log_lower_tail

_SPAN = 2**17  # error counts in memory at once


def gap_bound(
    *, total: int, train: int, eta: Any, errors: int | None = None, growth: float = 1, exact: bool = False
) -> Any:
    """eps(eta): the least eps >= 0 with growth * P[gap > eps] <= eta.

    The probability is `overfit_probability` if `errors` is given, and otherwise Gamma. `growth` is the number of
    error vectors that the method can return (Theorem 1.3). A float is rounded up; `exact` gives the fraction.
    """
    total, train = check.split(total, train)
    level = check.share("eta", eta, zero=False) / Fraction(check.number("growth", growth, least=1))
    event = Event(total, train, 1)
    if errors is not None:
        errors = check.whole("errors", errors)
        check.within("errors", errors, "total", total)
        event = _first_within(event, np.array([errors]), level)
    else:
        contenders = event.contenders()
        event = _first_within(event, np.array([total // 2]), level)  # nearly the answer, so that few others fail
        for start in contenders[::_SPAN]:
            event = _first_within(event, np.arange(start, min(start + _SPAN, contenders.stop)), level)
    eps = Fraction(event.least - 1, train * (total - train))
    if exact:
        return eps
    return float(eps) if check.share("eps", float(eps)) >= eps else math.nextafter(float(eps), 1)


def next_errors_bound(
    *, train: ArrayLike, train_errors: ArrayLike, test: ArrayLike, delta: Any, growth: float = 1
) -> Any:
    """The most errors on the next `test` rows, after `train_errors` on `train` rows; wrong on a share <= `delta`.

    The rows must come in random order. With `growth` 1 the algorithm must have been fixed without them; otherwise it
    is any of at most `growth` error vectors on all the rows. The counts broadcast.
    """
    train, train_errors, test = check.broadcast(
        train=check.wholes("train", train),
        train_errors=check.wholes("train_errors", train_errors),
        test=check.wholes("test", test),
    )
    check.within("train_errors", train_errors, "train", train)
    check.wholes("train + test", train + test)
    level = check.share("delta", delta, zero=False, one=False) / Fraction(check.number("growth", growth, least=1))
    # Bisect for the most test errors that leave so few train errors likelier than the level. None always do.
    low, high = np.zeros(test.size, dtype=np.int64), test.flatten()
    total, drawn, seen = (train + test).ravel(), train.ravel(), train_errors.ravel()
    while (low < high).any():
        middle = (low + high + 1) // 2
        cells = cells_of(total, drawn, seen + middle, seen)
        plausible = exceeds(cells, in_batches(log_lower_tail, cells), level)
        low, high = np.where(plausible, middle, low), np.where(plausible, high, middle - 1)
    return plain(low.reshape(test.shape))


def risk_bound(
    *,
    train: int,
    train_errors: int,
    delta: Any,
    growth: float | None = None,
    capacity: int | None = None,
    ghost: int | None = None,
) -> float:
    """A bound on the true error rate of every member of a family at once (Leboeuf, LeBlanc and Marchand, 2021).

    It holds with probability 1 - `delta` for independent rows, and a family fixed without them. Give the family's
    `capacity`, or its `growth` function at train + ghost rows. `ghost` is the size of the proof's imaginary second
    sample, by default 4 * train; any is valid if it is chosen before the errors are known.
    """
    train, train_errors = check.whole("train", train, least=1), check.whole("train_errors", train_errors)
    ghost = check.whole("ghost", 4 * train if ghost is None else ghost, least=1)
    total = check.whole("train + ghost", train + ghost)
    if (growth is None) == (capacity is None):
        raise RulesureError("give either growth or capacity")
    if capacity is not None:
        growth = sauer_growth(total=total, capacity=check.whole("capacity", capacity, most=MAX_EXACT_TERMS))
    size = check.number("growth", growth, least=1)
    errors = next_errors_bound(
        train=train, train_errors=train_errors, test=ghost, delta=delta, growth=4 * math.ceil(size)
    )
    return max(1, errors) / ghost


def _first_within(event: Event, errors: np.ndarray, level: Fraction) -> Event:
    """The first event from this one on whose probability is within the level for each of these error counts."""

    def failing(least: int, errors: np.ndarray) -> np.ndarray:
        trial = event._replace(least=least)
        return errors[exceeds(trial.cells(errors), log_probabilities(trial, errors), level)]

    if level >= 1 or not (errors := failing(event.least, errors)).size:
        return event
    # Stride ahead, then bisect. A count that passes once passes ever after, so the counts to try only get fewer.
    low, high, stride = event.least, event.train * (event.total - event.train) + 1, event.total
    while high - low > 1:
        middle = min(low + stride, (low + high) // 2)
        if (left := failing(middle, errors)).size:
            low, errors, stride = middle, left, 2 * stride
        else:
            high = middle
    return event._replace(least=high)
