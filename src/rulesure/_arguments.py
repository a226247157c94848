"""Checks of arguments at the boundary. Each returns the value in its plain type, or raises an error that names it."""

from collections.abc import Collection
from enum import IntEnum
from numbers import Real
from typing import Any

import numpy as np

from rulesure.errors import RulesureError


def whole_number(name: str, value: Any, *, least: int, most: int | None = None) -> int:
    whole = isinstance(value, int | np.integer) and not isinstance(value, bool)
    if not whole or value < least or (most is not None and value > most):
        allowed = f"from {least} up" if most is None else f"from {least} to {most:,}"
        raise RulesureError(f"{name} must be a whole number {allowed}, not {value!r}")
    return int(value)


def share(name: str, value: Any, *, zero: bool = False) -> float:
    """A number strictly between 0 and 1, or also 0."""
    if not isinstance(value, Real) or not (0 < float(value) < 1 or (zero and value == 0)):
        raise RulesureError(f"{name} must be {'at least' if zero else 'above'} 0 and below 1, not {value!r}")
    return float(value)


def positive(name: str, value: Any) -> float:
    if not isinstance(value, Real) or not 0 < float(value) < np.inf:
        raise RulesureError(f"{name} must be a number above 0, not {value!r}")
    return float(value)


def one_of(name: str, value: Any, choices: Collection[str]) -> str:
    if not isinstance(value, str) or value not in choices:
        raise RulesureError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}")
    return value


def least_coverage(value: Any, n_rows: float) -> float:
    """`min_coverage` in rows."""
    if isinstance(value, int | np.integer):
        return float(whole_number("min_coverage", value, least=0, most=10**18))
    return float(n_rows * share("min_coverage, unless it is an integer,", value, zero=True))


def check_weights(sample_weight: Any) -> np.ndarray:
    """Sample weights as an array of floats."""
    try:
        weights = np.asarray(sample_weight, dtype=float)
    except (TypeError, ValueError):
        weights = np.array(np.nan)
    if weights.ndim != 1 or not (np.isfinite(weights) & (weights >= 0)).all():
        raise RulesureError("sample_weight must be one column of finite numbers, none negative")
    if not weights.any():
        raise RulesureError("sample_weight is zero for every row")
    return weights


def check_jobs(n_jobs: Any) -> int | None:
    """A number of workers, as joblib counts them."""
    if n_jobs is not None and (not isinstance(n_jobs, int | np.integer) or n_jobs == 0):
        raise RulesureError(f"n_jobs must be a whole number other than 0, not {n_jobs!r}")
    return None if n_jobs is None else int(n_jobs)


def check_seed(random_state: Any) -> int:
    """A seed, drawn afresh for None and taken from a NumPy generator if given one."""
    if random_state is None or isinstance(random_state, np.random.Generator):
        return int(np.random.default_rng(random_state).integers(2**32))
    if isinstance(random_state, np.random.RandomState):
        return int(random_state.randint(2**32, dtype=np.int64))
    return whole_number("random_state", random_state, least=0)


class Stream(IntEnum):
    """What random numbers are drawn for. Each use has its own, and a new number changes every seeded result."""

    FILE_KEYS = 0
    PROPOSALS = 1
    RANKING = 2
    FILE_UNITS = 3
    BINS = 4
    LEAKS = 5
    FOLDS = 6
    AUDIT = 7
    SEARCH = 8
    HOLDOUT = 9
    FIRST_SHUFFLE = 100  # and all above


def generator(seed: int, stream: int) -> np.random.Generator:
    """Random numbers of our own. Those of `default_rng(seed)` may be the very ones that made or shuffled the table."""
    return np.random.default_rng([seed, stream, 0x72756C65])
