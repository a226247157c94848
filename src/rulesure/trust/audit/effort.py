"""How many rows, splits and shuffles an audit takes by default. It depends on the table's shape, never on a clock."""

from typing import NamedTuple

import numpy as np

from rulesure.search.beam import Shape

_ROWS = 20_000
_CELLS = 2_000_000  # over the searches of one split: wide tables and many classes get fewer rows
_LEAST_ROWS = 2_000
_ROWS_A_CLASS = 50
_RARE_ROWS = 200  # a sample grows until it should hold this many rows outside the largest class,
_MOST_CELLS = 40_000_000  # or is this large

_BUDGET = 5e9  # for the splits, and again for the shuffles; a unit is roughly a nanosecond


class Effort(NamedTuple):
    n_splits: int
    n_shuffles: int
    splits_per_shuffle: int


def default_rows(class_counts: np.ndarray, n_columns: int, target: int | None) -> int:
    """An even number of rows, which may be more than there are."""
    n_searches = len(class_counts) if target is None else 2
    usual = max(min(_ROWS, 2 * _CELLS // (n_columns * n_searches)), _LEAST_ROWS, _ROWS_A_CLASS * n_searches)
    for_rare = _RARE_ROWS * int(class_counts.sum()) // max(1, minority(class_counts, target))
    return max(usual, min(for_rare, 2 * _MOST_CELLS // (n_columns * n_searches))) // 2 * 2


def minority(class_counts: np.ndarray, target: int | None) -> int:
    """The rows outside the largest class; or, given a target class, those inside or outside it if they are fewer."""
    if target is None:
        return int(class_counts.sum() - class_counts.max())
    return int(min(class_counts[target], class_counts.sum() - class_counts[target]))


def default_effort(
    n_rows: int, n_columns: int, n_bins: int, n_classes: int, shape: Shape, n_shuffles: int | None
) -> Effort:
    """`n_bins` is over all columns, and `n_shuffles` is the user's choice, if any."""
    nodes = 1 + shape.width * (shape.max_length - 0.5)
    filling, scanning = n_rows * (n_columns + 10) / 15, 15 * n_bins + 100 * n_columns  # the work for one node
    affordable = _BUDGET / (n_classes * nodes * (filling + scanning))  # splits
    n_splits = next((n for n in (1000, 500, 200, 100, 50, 20) if n <= affordable), 10)
    if n_shuffles is None:
        n_shuffles = 99 if affordable >= 99 else 39  # the fewest that can show p = 0.025
    return Effort(n_splits, n_shuffles, int(np.clip(affordable // max(1, n_shuffles), 1, 10)))
