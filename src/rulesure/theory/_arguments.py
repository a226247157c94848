"""Checks of the theory's arguments. Each returns the value in the form that the formulas use, or names the fault."""

import math
from decimal import Decimal
from fractions import Fraction
from numbers import Integral, Real
from typing import Any

import numpy as np

from rulesure.errors import RulesureError

MAX_TOTAL = 3_000_000_000  # the product of two counts must fit in 64 bits
MAX_EXACT_WORK = 10**10  # a tail in fractions costs about total², and this much takes a second or two


def whole(name: str, value: Any, *, least: int = 0, most: int | None = MAX_TOTAL) -> int:
    """One whole number within limits."""
    if not _is_finite(value) or value != int(value):
        raise RulesureError(f"{name} must be a whole number, not {shown(value)}")
    if value < least:
        raise RulesureError(f"{name} must be at least {least:,}, not {shown(value)}")
    if most is not None and value > most:
        raise RulesureError(f"{name} must be at most {most:,}, not {shown(value)}")
    return int(value)


def wholes(name: str, values: Any, *, least: int = 0, most: int = MAX_TOTAL) -> np.ndarray:
    """A whole number or an array of them, as int64."""
    array = as_array(name, values)
    if array.dtype.kind in "iuf":
        suspects = array[(array < np.int64(least)) | (array > np.int64(most)) | (array != np.floor(array))]
    else:
        suspects = np.asarray(values, dtype=object).ravel()
    for value in suspects:
        whole(name, value, least=least, most=most)
    return array.astype(np.int64, copy=False)


def broadcast(**arrays: np.ndarray) -> tuple[np.ndarray, ...]:
    """The arrays in one shape."""
    try:
        return tuple(np.broadcast_arrays(*arrays.values()))
    except ValueError:
        shapes = ", ".join(f"{name} {array.shape}" for name, array in arrays.items() if array.ndim)
        raise RulesureError(f"the shapes do not match: {shapes}") from None


def within(name: str, part: Any, whole_name: str, all_: Any) -> None:
    """Refuse a count that exceeds the count it is part of."""
    part, all_ = np.broadcast_arrays(part, all_)
    if (over := part > all_).any():
        raise RulesureError(f"{name} must be at most {whole_name} ({all_[over][0]:,}), not {part[over][0]:,}")


def split(total: Any, train: Any) -> tuple[int, int]:
    """The sizes of a split that leaves rows on both sides."""
    total, train = whole("total", total, least=2), whole("train", train, least=1)
    if train >= total:
        raise RulesureError(f"train must be less than total ({total:,}), not {train:,}")
    return total, train


def share(name: str, value: Any, *, zero: bool = True, one: bool = True) -> Fraction:
    """A number from 0 to 1, exactly: a float is read as the decimal that was typed, so that 0.14 is 7/50."""
    if not _is_finite(value) or not 0 <= value <= 1 or (value == 0 and not zero) or (value == 1 and not one):
        limits = f"{'[' if zero else '('}0, 1{']' if one else ')'}"
        raise RulesureError(f"{name} must be a number in {limits}, not {shown(value)}")
    return value if isinstance(value, Fraction) else Fraction(str(value))


def shares(name: str, values: Any) -> np.ndarray:
    """`share` of a number or of each in an array, as an array of fractions."""
    array = as_array(name, values)
    items = array.flat if array.dtype.kind in "iuf" else np.asarray(values, dtype=object).flat
    return np.array([share(name, value) for value in items], dtype=object).reshape(array.shape)


def number(name: str, value: Any, *, least: int, most: float = math.inf) -> Any:
    """A finite number within limits. An integer stays exact, since a count of rules may exceed any float."""
    if not _is_finite(value) or value < least:
        raise RulesureError(f"{name} must be a finite number of at least {least}, not {shown(value)}")
    if value > most:
        raise RulesureError(f"{name} must be at most {most:.0e}, not {shown(value)}")
    return int(value) if isinstance(value, Integral) else float(value)


def affordable(totals: Any) -> bool:
    """Whether tails over these totals can be summed in fractions."""
    return bool(np.square(totals, dtype=float).sum() <= MAX_EXACT_WORK)


def exact_form(totals: Any, *, log: bool = False) -> None:
    """Refuse a request for fractions, one for each of the totals, that cannot be met."""
    if log:
        raise RulesureError("log and exact exclude each other: a logarithm is no fraction")
    if not affordable(totals):
        work = f"{np.size(totals):,} x {np.max(totals):,}^2"
        raise RulesureError(f"too large for exact fractions: tails x total^2 is {work}, above {MAX_EXACT_WORK:.0e}")


def as_array(name: str, values: Any) -> np.ndarray:
    """The values as an array of any type."""
    try:
        return np.asarray(values)
    except ValueError:
        raise RulesureError(f"{name} must be a number or a rectangular array of numbers") from None


def shown(value: Any) -> str:
    """A value as an error message quotes it: short, and on one line."""
    if isinstance(value, int | Fraction) and not -(10**30) < value < 10**30:
        return f"{Decimal(int(value)):.3g}"
    if isinstance(value, np.ndarray | list | tuple):
        return "an array"
    return repr(value) if isinstance(value, str) else str(value)


def _is_finite(value: Any) -> bool:
    if isinstance(value, Decimal):
        return value.is_finite()
    return isinstance(value, Real) and not isinstance(value, bool) and value == value and abs(value) != math.inf
