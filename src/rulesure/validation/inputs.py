"""Checks and row selection for tables, labels and groups, which are otherwise passed on as they came."""

from fractions import Fraction
from typing import Any

import numpy as np

from rulesure.errors import RulesureError


def indexable(table: Any) -> Any:
    """The table itself, unless all that it can do is turn into an array."""
    return np.asarray(table) if hasattr(table, "__array__") and not hasattr(table, "__getitem__") else table


def count_rows(table: Any, **others: Any) -> int:
    """The number of rows of a table, which each of the others that is given must have too."""
    n_rows = _length("X", table)
    for name, other in others.items():
        if other is not None and _length(name, other) != n_rows:
            raise RulesureError(f"{name} has {_length(name, other):,} rows, but the table has {n_rows:,}")
    return n_rows


def _length(name: str, table: Any) -> int:
    try:
        return table.shape[0] if hasattr(table, "shape") else len(table)
    except (TypeError, IndexError):
        raise RulesureError(f"{name} must be a table or a sequence of rows, not {type(table).__name__}") from None


def take_rows(table: Any, rows: np.ndarray) -> Any:
    """Some rows of an array, sparse matrix, list, or pandas, Polars or Arrow object, as the same kind of object."""
    if isinstance(table, list | tuple):
        return [table[row] for row in rows.tolist()]
    if hasattr(table, "tocsr"):
        return table.tocsr()[rows]
    if hasattr(table, "iloc") or type(table).__module__.startswith("pyarrow"):
        return table.take(rows)
    return table[rows]


def take_features(X: Any, rows: np.ndarray, train: np.ndarray, *, pairwise: bool) -> Any:
    """Some rows of `X`. A `pairwise` matrix of kernels or distances keeps only the training rows' columns."""
    if pairwise:
        return (X.tocsr() if hasattr(X, "tocsr") else np.asarray(X))[np.ix_(rows, train)]
    return take_rows(X, rows)


def encode(name: str, column: Any) -> tuple[np.ndarray, np.ndarray]:
    """The sorted distinct values of a column of labels or groups, and each row's position among them."""
    values = np.asarray(column)
    if values.ndim != 1:
        raise RulesureError(f"{name} must be one column, not of shape {values.shape}")
    if values.dtype != object:
        refuse_missing(name, values)
        return np.unique(values, return_inverse=True)
    items = values.tolist()  # hashing is several times faster than sorting Python objects
    distinct = np.fromiter(set(items), object)
    refuse_missing(name, distinct)
    try:
        distinct.sort()
    except TypeError:
        raise RulesureError(f"{name} mixes kinds of values, such as text and numbers") from None
    positions = {value: position for position, value in enumerate(distinct)}
    return distinct, np.fromiter(map(positions.__getitem__, items), np.intp, len(items))


def refuse_missing(name: str, values: np.ndarray) -> None:
    """Raise if any value is None, NaN, NaT or pandas' NA."""
    try:
        missing = (values != values).any() or (values.dtype == object and None in values)
    except TypeError:  # pandas' NA is neither equal nor unequal to itself
        missing = True
    if missing:
        raise RulesureError(f"{name} has missing values")


def as_numbers(name: str, values: np.ndarray) -> np.ndarray:
    """Values that a tolerance or cutoff is to be applied to, as floats."""
    try:
        return values.astype(float, copy=False)
    except (TypeError, ValueError):
        raise RulesureError(f"{name} must hold numbers to go with a tolerance or cutoff") from None


def mistakes(predicted: np.ndarray, truth: np.ndarray, tolerance: float | None) -> np.ndarray:
    """Where a prediction is not the label or, given a tolerance, is that far from the number or further.

    A row with several outputs is wrong if any of them is.
    """
    predicted, truth = predicted.reshape(len(truth), -1), truth.reshape(len(truth), -1)
    if tolerance is None:
        return (predicted != truth).any(axis=1)
    with np.errstate(invalid="ignore"):
        return ~(np.abs(np.subtract(predicted, truth, dtype=float)) < tolerance).all(axis=1)


def count_train(train_size: Any, n_units: int, units: str = "rows") -> int:
    """How many units train. An integer is that count; a share is rounded down."""
    if n_units < 2:
        raise RulesureError(f"a split needs at least 2 {units}, not {n_units}")
    if isinstance(train_size, int | np.integer) and not isinstance(train_size, bool):
        count = int(train_size)
    elif isinstance(train_size, float | np.floating | Fraction) and 0 < train_size < 1:
        count = int(round(float(train_size) * n_units, 6))  # 0.29 * 100 is a hair under 29 in floats
    else:
        raise RulesureError(f"train_size must be a share between 0 and 1 or a count, not {train_size!r}")
    if not 0 < count < n_units:
        raise RulesureError(
            f"train_size {train_size} leaves one side of the split empty: there are {n_units:,} {units}"
        )
    return count
