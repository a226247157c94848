"""Labelled rows, checked once: what `fit` and `certify` were given."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from rulesure._arguments import check_weights
from rulesure.errors import RulesureError
from rulesure.table.column import Column, spell
from rulesure.table.frames import as_column, as_table, is_frame
from rulesure.table.labels import Labels, as_labels
from rulesure.table.table import MAX_COLUMNS, Table, match_column


@dataclass(slots=True)
class Examples:
    """No row has weight 0, and none lacks a group or a time where those are given."""

    table: Table
    labels: Labels
    weights: np.ndarray | None = None
    groups: Column | None = None
    time: Column | None = None
    with_weightless: "Examples | None" = None  # the table as it was given, if it had rows of weight 0

    def __len__(self) -> int:
        return len(self.labels)

    def __getitem__(self, rows: np.ndarray) -> "Examples":
        parts = self.table, self.labels, self.weights, self.groups, self.time
        return Examples(*(None if part is None else part[rows] for part in parts))  # type: ignore[arg-type]


def as_examples(
    X: Any,
    y: Any,
    sample_weight: Any = None,
    *,
    groups: Any = None,
    time: Any = None,
    exclude: str | Iterable[str] = (),
    n_jobs: int | None = None,
) -> Examples:
    """`groups` and `time` are columns, or the names of columns of `X`; either way no rule may use them."""
    table = as_table(X, n_jobs=n_jobs)
    if not table.sources:
        shape = table.shape
        raise RulesureError(f"the table has no columns: 0 feature(s) (shape={shape}) while a minimum of 1 is required.")
    if len(table) == 0:
        raise RulesureError("the table has no rows")
    if len(table.sources) > MAX_COLUMNS:
        raise RulesureError(f"the table has {len(table.sources):,} columns; the limit is {MAX_COLUMNS:,}")
    weights = None if sample_weight is None else check_weights(sample_weight)
    examples = Examples(table, as_labels(y), weights, _side(table, "groups", groups), _side(table, "time", time))
    sides = {"y": examples.labels, "sample_weight": weights, "groups": examples.groups, "time": examples.time}
    for name, side in sides.items():
        if side is not None and len(side) != len(table):
            raise RulesureError(f"{name} has {len(side):,} rows, but the table has {len(table):,}")

    hidden = {match_column(table.names, name) for name in ([exclude] if isinstance(exclude, str) else exclude)}
    for side in examples.groups, examples.time:
        if side is not None:
            hidden |= {name for j, name in enumerate(table.names) if name == side.name or _is_copy(table, j, side)}
    if hidden:
        examples.table = replace(table, hidden=table.hidden | hidden)
    if examples.time is not None and examples.time.is_nominal:
        examples.time = _as_moments(examples.time)
    if weights is not None and not weights.all():
        examples = replace(examples[np.flatnonzero(weights)], with_weightless=examples)
    for side in examples.groups, examples.time:
        if side is not None and (missing := np.count_nonzero(side.is_missing())):
            raise RulesureError(f"{side.name!r} is missing in {missing:,} rows; fill them in or leave those rows out")
    return examples


def _side(table: Table, role: str, given: Any) -> Column | None:
    if given is None:
        return None
    if isinstance(given, str):
        return table.column(table.names.index(match_column(table.names, given)))
    if is_frame(given) or (not hasattr(given, "null_count") and np.ndim(given) != 1):
        raise RulesureError(f"{role} must be one column, or the name of one")
    return as_column(str(getattr(given, "name", None) or role.removesuffix("s")), given)


def _is_copy(table: Table, position: int, side: Column) -> bool:
    rows = slice(None, None, len(table) // 500 + 1)

    def values(column: Column) -> list:
        return [spell(column.levels[code]) for code in column.values] if column.levels else column.values.tolist()

    return table.sources[position].is_nominal == side.is_nominal and (
        values(table.column(position, rows)) == values(side[rows])
    )


def _as_moments(column: Column) -> Column:
    if column.ranked:
        raise RulesureError(f"the time column {column.name!r} must hold dates or numbers")
    from rulesure.table.cells import parse_column

    periods = all(len(text) < 8 and text.isdecimal() for text in map(spell, column.levels))  # such as months: 01, 02
    return parse_column(column, "number" if periods else "datetime")
