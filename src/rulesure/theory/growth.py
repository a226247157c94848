"""Growth functions and capacities of families of algorithms (section 1.1.4 of the lectures), in exact integers."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from rulesure.errors import RulesureError
from rulesure.theory import _arguments as check
from rulesure.theory._logs import from_logs
from rulesure.theory.hypergeometric import stirling_remainder

MAX_EXACT_TERMS = 20_000  # binomial coefficients summed in integers
MAX_SINE_POINTS = 10_000


def sauer_growth(*, total: int, capacity: int, log: bool = False) -> Any:
    """Sauer's function C(total, 0) + ... + C(total, capacity): the greatest growth at that capacity (Lemma 1.6).

    It is an exact integer, or with `log` the natural logarithm, at any size.
    """
    total = check.whole("total", total)
    capacity = min(check.whole("capacity", capacity), total)
    if log:
        return log_sauer(total, capacity)
    if capacity > MAX_EXACT_TERMS:
        raise RulesureError(f"an exact growth sums at most {MAX_EXACT_TERMS:,} terms, not {capacity:,}: ask for log")
    growth = term = 1
    for size in range(capacity):
        term = term * (total - size) // (size + 1)
        growth += term
    return growth


def sauer_bound(*, total: int, capacity: int, log: bool = False) -> float:
    """1.5 total^capacity / capacity!, which bounds `sauer_growth` (Lemma 1.7).

    At (1, 1), (2, 2), (3, 2) and (3, 3) the lemma fails, and Sauer's function itself is returned.
    """
    total = check.whole("total", total, least=1)
    capacity = min(check.whole("capacity", capacity), total)
    if total <= 3:  # in plain arithmetic, since the lemma holds with equality at (2, 1)
        bound = max(1.5 * total**capacity / math.factorial(capacity), sauer_growth(total=total, capacity=capacity))
        return math.log(bound) if log else float(bound)
    return from_logs(log_polynomial(total, capacity), log=log)


def finite_capacity(*, size: int) -> int:
    """The greatest capacity of a family of `size` algorithms, floor(log2 size). Its growth is at most `size`."""
    return check.whole("size", size, least=1, most=None).bit_length() - 1


def linear_growth(*, total: int, dimension: int, log: bool = False) -> Any:
    """The ways in which hyperplanes through the origin split `total` points in general position (Cover's count).

    Their capacity is `dimension` (Theorem 1.9); an intercept is one more dimension. The weights w = 0 are no
    hyperplane: a family that admits them may have one labelling more.
    """
    total, dimension = check.whole("total", total, least=1), check.whole("dimension", dimension, least=1)
    half = sauer_growth(total=total - 1, capacity=dimension - 1, log=log)
    return half + math.log(2) if log else 2 * half


def conjunction_count(*, terms: Iterable[int], max_rank: int) -> int:
    """The number of conjunctions of 1 to `max_rank` terms on distinct features, which bounds their growth function.

    `terms` has the number of terms (elementary conditions) of each feature.
    """
    if not isinstance(terms, Iterable):
        raise RulesureError("terms must be a list with one count for each feature")
    sizes = [check.whole("terms", size, most=None) for size in terms]
    of_rank = [1] + [0] * min(check.whole("max_rank", max_rank, least=1), len(sizes))
    for size in sizes:
        for rank in range(len(of_rank) - 1, 0, -1):
            of_rank[rank] += size * of_rank[rank - 1]
    return sum(of_rank[1:])


def sine_frequency(*, labels: ArrayLike) -> int:
    """The whole n for which [sin(pi n x) < 0] gives these 0/1 labels to x = 1/10, 1/100, ...

    One parameter thus shatters any number of points. No float can hold n, so `sine_labels` evaluates it in integers.
    """
    labels = check.wholes("labels", labels, most=1)
    if labels.ndim != 1 or len(labels) > MAX_SINE_POINTS:
        raise RulesureError(f"labels must be a list of at most {MAX_SINE_POINTS:,} zeros and ones")
    return 1 + sum(10**place for place, label in enumerate(labels, start=1) if label)


def sine_labels(*, frequency: int, total: int) -> np.ndarray:
    """[sin(pi frequency x) < 0] at x = 1/10, ..., 1/10^total, exactly."""
    frequency, total = check.whole("frequency", frequency, most=None), check.whole("total", total, most=MAX_SINE_POINTS)
    half_periods = (10**place for place in range(1, total + 1))
    return np.array([frequency % (2 * half) > half for half in half_periods], dtype=np.int64)


def log_sauer(total: int, capacity: int) -> float:
    """The logarithm of Sauer's function, summed from its largest term down."""
    if capacity == 0 or capacity >= total:
        return min(capacity, total) * math.log(2)
    if 2 * capacity > total:
        everything = total * math.log(2)
        return everything + math.log1p(-math.exp(log_sauer(total, total - capacity - 1) - everything))
    rest = total - capacity
    remainder = stirling_remainder(np.array([total, capacity, rest])) @ [1, -1, -1]
    largest = capacity * math.log(total / capacity) - rest * math.log1p(-capacity / total) + remainder
    # Term j is below both exp(-2 j² / total) and the first ratio to the power j, so the rest is below rounding.
    j = np.arange(min(capacity, 5 * math.isqrt(total) + 5, math.ceil(50 / math.log((rest + 1) / capacity))))
    with np.errstate(under="ignore"):
        return float(largest + math.log1p(np.cumprod((capacity - j) / (rest + 1 + j)).sum()))


def log_polynomial(total: int, capacity: int) -> float:
    """The logarithm of 1.5 total^capacity / capacity!."""
    return math.log(1.5) + capacity * math.log(total) - math.lgamma(capacity + 1)
