"""Columns that name rows instead of describing them."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

import numpy as np

from rulesure.table.column import Column
from rulesure.table.frames import as_table
from rulesure.table.table import Table

LEAST_ROWS = 30  # fewer say nothing about a column
DISTINCT_SHARE = 0.7


def vouching_for(data: Any, names: Collection[str]) -> Table:
    """A table for any `fit`, in which the named columns are never taken for identifiers."""
    table = as_table(data)
    return replace(table, sources=[replace(c, vouched=True) if c.name in names else c for c in table.sources])


def is_identifier(column: Column) -> bool:
    """Whether a column names rows: mostly distinct text, or whole numbers that repeat far less than chance allows."""
    present = column.values[~column.is_missing()]
    if column.vouched or len(present) < max(LEAST_ROWS, len(column) / 2) or column.kind not in ("category", "number"):
        return False
    if column.kind == "category":
        counts = np.bincount(present)
        common = max(counts.max(), len(column) - len(present))  # a common value, or a common gap, can be a signal
        return bool(np.count_nonzero(counts) >= DISTINCT_SHARE * len(present) and common <= max(5, len(column) / 20))
    if present.dtype.kind == "f" and not (np.isfinite(present) & (present == present.round())).all():
        return False
    present.sort()
    repeats, span = np.count_nonzero(present[1:] == present[:-1]), present[-1].item() - present[0].item() + 1
    by_chance = len(present) + span * np.expm1(-len(present) / span)  # for uniform draws; any others repeat more
    return bool(repeats <= min(0.3 * len(present), (by_chance - 8) / 3))
