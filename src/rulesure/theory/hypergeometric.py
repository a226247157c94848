"""The hypergeometric law (Lemma 1.1 of the lectures) and its tails.

Of `total` rows, `errors` are marked and `train` are drawn at random; `train_errors` of the drawn rows are marked.
Inside this module an outcome is its 2 x 2 table, stacked on the first axis of an int64 array:

    a = marked and drawn        b = marked and left
    c = unmarked and drawn      d = unmarked and left

Everything is NumPy, so that nothing is compiled before the first answer.
"""

import math
from collections.abc import Callable
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from rulesure.theory import _arguments as check
from rulesure.theory._logs import from_logs, log_of, plain

ROUNDING = 1e-9  # logarithms closer than this are compared in fractions
_BATCH = 4096  # outcomes at a time, so that the work stays in the cache
_SMALL_REMAINDERS = np.array([0.0] + [math.log(math.factorial(n) / n**n) + n for n in range(1, 32)])


def hypergeometric_probability(
    *,
    total: ArrayLike,
    train: ArrayLike,
    errors: ArrayLike,
    train_errors: ArrayLike,
    log: bool = False,
    exact: bool = False,
) -> Any:
    """The share of splits that put exactly `train_errors` of the `errors` among the `train` rows.

    Arguments broadcast. `log` gives the natural logarithm, which never underflows; `exact` gives fractions.
    """
    counts = _checked(total, train, errors, train_errors)
    return _evaluate(log_term, _exact_term, counts, log=log, exact=exact)


def lower_tail(
    *,
    total: ArrayLike,
    train: ArrayLike,
    errors: ArrayLike,
    train_errors: ArrayLike,
    log: bool = False,
    exact: bool = False,
) -> Any:
    """The share of splits with `train_errors` or fewer errors in train: a sum of `hypergeometric_probability`."""
    counts = _checked(total, train, errors, train_errors)
    return _evaluate(log_lower_tail, exact_lower_tail, counts, log=log, exact=exact)


def upper_tail(
    *,
    total: ArrayLike,
    train: ArrayLike,
    errors: ArrayLike,
    train_errors: ArrayLike,
    log: bool = False,
    exact: bool = False,
) -> Any:
    """The share of splits with `train_errors` or more errors in train: a sum of `hypergeometric_probability`.

    This is Fisher's one-sided test of a rule, with its covered rows as `train` and its class's rows as `errors`.
    """
    total, train, errors, train_errors = _checked(total, train, errors, train_errors)
    from_test_side = (total, total - train, errors, errors - train_errors)
    return _evaluate(log_lower_tail, exact_lower_tail, from_test_side, log=log, exact=exact)


def cells_of(total: Any, train: Any, errors: Any, train_errors: Any) -> np.ndarray:
    """The 2 x 2 tables of outcomes, as 4 x n. An impossible outcome has a negative cell."""
    left = errors - train_errors
    cells = np.broadcast_arrays(train_errors, left, train - train_errors, total - train - left)
    return np.array(cells, dtype=np.int64).reshape(4, -1)


def log_term(cells: np.ndarray) -> np.ndarray:
    """The logarithm of each outcome's probability, in the saddle-point form of Loader (2000).

    A difference of log-factorials loses seven digits at ten million rows. Here their large parts are cancelled
    on paper, which leaves each cell's deviance from its expected count and the remainders of Stirling's formula.
    """
    possible = (cells >= 0).all(axis=0)
    a, b, c, d = cells = cells * possible
    margins = np.array([a + b, c + d, a + c, b + d])
    total = np.maximum(a + b + c + d, 1)
    expected = margins[[0, 0, 1, 1]] * margins[[2, 3, 2, 3]] / total
    excess = np.multiply.outer([1, -1, -1, 1], (a * d - b * c) / total)
    remainders = stirling_remainder(np.vstack([margins, cells, a + b + c + d]))
    logs = remainders[:4].sum(axis=0) - remainders[4:].sum(axis=0) - _deviance(cells, expected, excess).sum(axis=0)
    return np.where(possible, np.where(margins.all(axis=0), logs, 0.0), -np.inf)


def log_lower_tail(cells: np.ndarray) -> np.ndarray:
    """The logarithm of the chance that cell `a` is no larger. Only the side away from the mean is ever summed."""
    a, b, c, d = cells
    empty, full = (a < 0) | (d < 0), (b <= 0) | (c <= 0)
    logs = np.where(empty, -np.inf, 0.0)
    a, b, c, d = cells = cells[:, ~(empty | full)]
    above_mean = a * d >= b * c
    cells = np.where(above_mean, [b - 1, a + 1, d + 1, c - 1], cells)
    tails = log_term(cells) + np.log(tail_over_term(cells))
    with np.errstate(under="ignore"):
        tails[above_mean] = np.log1p(-np.exp(tails[above_mean]))
    logs[~(empty | full)] = tails
    return logs


def tail_over_term(cells: np.ndarray) -> np.ndarray:
    """Each lower tail as a multiple of its last term, for possible outcomes that are not above the mean."""
    sums, terms = np.ones((2, cells.shape[1]))
    active = np.arange(cells.shape[1])
    start, width = 0, 32
    while active.size:
        a, b, c, d = cells[:, active, None].astype(float)
        j = np.arange(start, start + width, dtype=float)
        with np.errstate(under="ignore"):
            series = np.cumprod((a - j) * (d - j) / ((b + 1 + j) * (c + 1 + j)), axis=1)
            sums[active] += terms[active] * series.sum(axis=1)
            terms[active] *= series[:, -1]
        # The ratios of neighbouring terms keep falling, so what follows a term this small is below rounding.
        active = active[terms[active] > 1e-18]
        start, width = start + width, min(2 * width, max(32, 2**16 // max(active.size, 1)))
    return sums


def exact_lower_tail(a: int, b: int, c: int, d: int) -> Fraction:
    """`log_lower_tail` of one outcome, as a fraction."""
    if min(a, d) < 0 or min(b, c) <= 0:
        return Fraction(min(a, d) >= 0)
    splits = term = math.comb(a + b, a) * math.comb(c + d, c)
    for j in range(min(a, d)):
        term = term * ((a - j) * (d - j)) // ((b + 1 + j) * (c + 1 + j))
        splits += term
    return Fraction(splits, math.comb(a + b + c + d, a + c))


def exceeds(cells: np.ndarray, logs: np.ndarray, level: Fraction) -> np.ndarray:
    """Whether each lower tail, whose logarithm is given, is above a level.

    Small cases do meet a level exactly (1/20 is 0.05), so close calls are settled in fractions. Where that costs too
    much they count as above, which can only make a bound safer.
    """
    margins = logs - log_of(level)
    above, close = margins > -ROUNDING, np.flatnonzero(np.abs(margins) < ROUNDING)
    if check.affordable(cells[:, close].sum(axis=0)):
        above[close] = [exact_lower_tail(*outcome) > level for outcome in cells[:, close].T.tolist()]
    return above


def in_batches(function: Callable[[np.ndarray], np.ndarray], cells: np.ndarray) -> np.ndarray:
    """A function of outcomes, applied to a few thousand at a time."""
    starts = range(0, max(cells.shape[1], 1), _BATCH)
    return np.concatenate([function(cells[:, start : start + _BATCH]) for start in starts])


def stirling_remainder(n: np.ndarray) -> np.ndarray:
    """ln(n!) - n ln(n) + n."""
    size = len(_SMALL_REMAINDERS)
    x = np.maximum(n, size).astype(float)
    y = 1 / (x * x)
    series = 0.5 * np.log(2 * np.pi * x) + (1 / 12 - (1 / 360 - (1 / 1260 - y / 1680) * y) * y) / x
    return np.where(n < size, _SMALL_REMAINDERS.take(n, mode="clip"), series)


def _exact_term(a: int, b: int, c: int, d: int) -> Fraction:
    if min(a, b, c, d) < 0:
        return Fraction(0)
    return Fraction(math.comb(a + b, a) * math.comb(c + d, c), math.comb(a + b + c + d, a + c))


def _deviance(count: np.ndarray, expected: np.ndarray, excess: np.ndarray) -> np.ndarray:
    """count ln(count / expected) - excess, by a series where the two nearly cancel."""
    with np.errstate(divide="ignore", invalid="ignore"):
        v = excess / (count + expected)
        direct = count * np.log(count / expected) - excess
    square = v * v
    series = np.zeros_like(v)
    for power in range(17, 1, -2):
        series = (series + 1 / power) * square
    return np.where(count == 0, expected, np.where(square < 0.01, v * (excess + 2 * count * series), direct))


def _checked(total: Any, train: Any, errors: Any, train_errors: Any) -> tuple[np.ndarray, ...]:
    total, train, errors, train_errors = check.broadcast(
        total=check.wholes("total", total),
        train=check.wholes("train", train),
        errors=check.wholes("errors", errors),
        train_errors=check.wholes("train_errors", train_errors, least=-check.MAX_TOTAL),
    )
    check.within("train", train, "total", total)
    check.within("errors", errors, "total", total)
    return total, train, errors, train_errors


def _evaluate(
    in_logs: Callable[[np.ndarray], np.ndarray],
    in_fractions: Callable[..., Fraction],
    counts: tuple[np.ndarray, ...],
    *,
    log: bool,
    exact: bool,
) -> Any:
    cells, shape = cells_of(*counts), counts[0].shape
    if exact:
        check.exact_form(counts[0], log=log)
        return plain(np.array([in_fractions(*outcome) for outcome in cells.T.tolist()], object).reshape(shape))
    return from_logs(in_batches(in_logs, cells).reshape(shape), log=log)
