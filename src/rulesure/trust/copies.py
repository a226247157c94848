"""Rows that are copies of others, and so no evidence of their own. Equal rows alone are no sign of that."""

from collections.abc import Sequence

import numpy as np

from rulesure._text import plural
from rulesure.table import Column
from rulesure.table.examples import Examples
from rulesure.table.hashing import row_hashes
from rulesure.table.identifiers import is_identifier

_LEAST_DISTINCT = 30  # that all of this many counts share a factor is no accident
_PROBE_ROWS = 2000


def collapse_copies(examples: Examples) -> tuple[Examples, list[str]]:
    """Undo a doubled export, and say so."""
    table, labels, kept = examples.table, examples.labels, np.arange(len(examples))
    columns = [table.column(j) for j in range(table.shape[1])]
    suspects = [j for j, column in enumerate(columns) if table.shape[1] > 1 and _may_name_rows(column)]
    columns += [side for side in (examples.groups, examples.time) if side is not None]
    hashes = row_hashes(columns, labels)
    if suspects:
        distinct, copies = np.unique(hashes, return_index=True, return_counts=True)[1:]
        if identifiers := {j for j in suspects if is_identifier(columns[j][distinct])}:
            hashes = row_hashes([column for j, column in enumerate(columns) if j not in identifiers], labels)
            if are_copies(copies, len(np.unique(hashes)) / len(distinct)):
                kept = np.sort(distinct)
    ordered = np.sort(hashes[kept])
    counts = np.diff(np.flatnonzero(np.r_[True, ordered[1:] != ordered[:-1], True]))
    if (factor := common_factor(counts)) > 1:
        kept = kept[np.sort(np.argsort(hashes[kept], kind="stable")[::factor])]
    notices = suspect_copies(len(kept), len(counts), columns, len(counts)) if examples.groups is None else []
    if len(kept) == len(examples):
        return examples, notices
    dropped = plural(len(examples) - len(kept), "row")
    return examples[kept], [
        f"left out {dropped} that the table holds more than once, as a doubled export does",
        *notices,
    ]


def are_copies(counts: np.ndarray, told_apart: float) -> bool:
    """Whether rows that are equal, identifier and all, are copies. `counts` says how often each distinct row occurs.

    A key that merely decides a few other columns is also distinct among distinct rows. Draws of it come in threes and
    fours, and the share of its values that are `told_apart` by the other columns is small.
    """
    return bool(counts.max() <= 2 or told_apart >= 0.5)


def common_factor(counts: np.ndarray) -> int:
    """How many times over a table holds its rows, if there are enough distinct ones to tell."""
    return int(np.gcd.reduce(counts)) if len(counts) >= _LEAST_DISTINCT else 1


def suspect_copies(n_rows: int, n_distinct: int, columns: Sequence[Column], distinct_in_columns: int) -> list[str]:
    """A notice if many rows are equal, although some fractional column alone tells most of the different ones apart.

    The `columns` may hold only some of the table's rows.
    """
    if n_rows - n_distinct < 0.05 * n_rows or n_distinct < _LEAST_DISTINCT:
        return []
    if not any(len(np.unique(c.values)) > 0.8 * distinct_in_columns for c in columns if c.values.dtype.kind == "f"):
        return []
    return [
        f"{plural(n_rows - n_distinct, 'row')} repeat others in every digit. If they are copies, from oversampling or "
        "from exports that overlap, no guarantee holds: remove them, or name what they are copies of with --group "
        "(groups=)"
    ]


def _may_name_rows(column: Column) -> bool:
    """A quick look at some of its rows: many different values, and no fractions."""
    values = column.values[:: len(column) // _PROBE_ROWS + 1]
    whole = values.dtype.kind != "f" or not (values > np.floor(values)).any()
    return whole and len(np.unique(values)) >= 0.3 * len(values)
