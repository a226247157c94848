"""Which rows may count as independent evidence: copies collapsed, groups kept whole, the latest rows held out."""

from collections.abc import Iterable
from typing import NamedTuple, Protocol

import numpy as np

from rulesure._text import plural
from rulesure.errors import RulesureError
from rulesure.rules import RuleModel
from rulesure.table import Column
from rulesure.table.examples import Examples
from rulesure.table.hashing import row_hashes
from rulesure.table.identifiers import is_identifier

_LEAST_DISTINCT = 30  # that all of this many counts share a factor is no accident
_PROBE_ROWS = 2000


class Evidence(Protocol):
    """Rows to measure a model on, which need not fit in memory."""

    @property
    def n_units(self) -> int:
        """About how many of them are independent."""

    def parts(self, model: RuleModel) -> "Iterable[HeldRows]":
        """All of them, with at least the columns that the model uses. No part is empty."""


class HeldRows(NamedTuple):
    """Evidence in memory."""

    rows: Examples
    units: np.ndarray | slice  # the independent ones: all, or a random one of each group

    @property
    def independent(self) -> Examples:
        return self.rows if isinstance(self.units, slice) else self.rows[self.units]

    @property
    def n_units(self) -> int:
        return len(self.rows if isinstance(self.units, slice) else self.units)

    def parts(self, model: RuleModel) -> "list[HeldRows]":
        return [self]


def collapse_copies(examples: Examples) -> tuple[Examples, list[str]]:
    """Undo a doubled export, and say so. Equal rows alone are no sign of one: they are kept."""
    table, labels, kept = examples.table, examples.labels, np.arange(len(examples))
    columns = [table.column(j) for j in range(table.shape[1])]
    suspects = [j for j, column in enumerate(columns) if table.shape[1] > 1 and _may_name_rows(column)]
    columns += [side for side in (examples.groups, examples.time) if side is not None]
    hashes = row_hashes(columns, labels)
    if suspects:
        distinct, copies = np.unique(hashes, return_index=True, return_counts=True)[1:]
        if identifiers := {j for j in suspects if is_identifier(columns[j][distinct])}:
            hashes = row_hashes([column for j, column in enumerate(columns) if j not in identifiers], labels)
            # A key that merely decides a few other columns is also distinct among distinct rows. Draws of it come
            # in threes and fours, and the other columns do not tell its values apart.
            if copies.max() <= 2 or len(np.unique(hashes)) >= len(distinct) / 2:
                kept = np.sort(distinct)
    kept = kept[_without_multiples(hashes[kept])]
    notices = _suspect_copies(hashes[kept], columns) if examples.groups is None else []
    if len(kept) == len(examples):
        return examples, notices
    dropped = plural(len(examples) - len(kept), "row")
    return examples[kept], [
        f"left out {dropped} that the table holds more than once, as a doubled export does",
        *notices,
    ]


def _suspect_copies(hashes: np.ndarray, columns: list[Column]) -> list[str]:
    """A notice if many rows are equal, although some fractional column alone tells most of the different ones apart."""
    ordered = np.sort(hashes)
    repeats = int(np.count_nonzero(ordered[1:] == ordered[:-1]))
    distinct = len(hashes) - repeats
    if repeats < 0.05 * len(hashes) or distinct < _LEAST_DISTINCT:
        return []
    if not any(len(np.unique(c.values)) > 0.8 * distinct for c in columns if c.values.dtype.kind == "f"):
        return []
    return [
        f"{plural(repeats, 'row')} repeat others in every digit. If they are copies, from oversampling or from exports "
        "that overlap, no guarantee holds: remove them, or name what they are copies of with --group (groups=)"
    ]


def _may_name_rows(column: Column) -> bool:
    """A quick look at some of its rows: many different values, and no fractions."""
    values = column.values[:: len(column) // _PROBE_ROWS + 1]
    whole = values.dtype.kind != "f" or not (values > np.floor(values)).any()
    return whole and len(np.unique(values)) >= 0.3 * len(values)


def _without_multiples(hashes: np.ndarray) -> np.ndarray | slice:
    """Every d-th copy of each row, if enough distinct rows all occur a multiple of d times."""
    ordered = np.sort(hashes)
    counts = np.diff(np.flatnonzero(np.r_[True, ordered[1:] != ordered[:-1], True]))
    if len(counts) < _LEAST_DISTINCT or (factor := np.gcd.reduce(counts)) == 1:
        return slice(None)
    return np.sort(np.argsort(hashes, kind="stable")[::factor])


def hold_out(examples: Examples, share: float, random: np.random.Generator) -> tuple[Examples, HeldRows]:
    """The rows to search and the rows to measure on. The draw sees neither labels nor features."""
    groups = _group_codes(examples)
    n_groups = groups.max() + 1
    held = (random.permutation(n_groups) < max(1, round(share * n_groups)))[groups]
    train = ~held
    if examples.time is not None:
        late = _latest(examples.time.values, share)
        # A group with rows on both sides of the cut keeps those of one side, as drawn.
        straddles = np.isin(groups, groups[late]) & np.isin(groups, groups[~late])
        train, held = ~late & (train | ~straddles), late & (held | ~straddles)
    if not train.any() or not held.any():
        what = "times" if examples.time is not None else "groups" if examples.groups is not None else "rows"
        raise RulesureError(f"the table has too few different {what} to hold out {share:.0%} of them")
    return examples[np.flatnonzero(train)], as_evidence(examples[np.flatnonzero(held)], random)


def as_evidence(examples: Examples, random: np.random.Generator) -> HeldRows:
    if examples.groups is None:
        return HeldRows(examples, slice(None))
    order = random.permutation(len(examples))
    return HeldRows(examples, np.sort(order[np.unique(_group_codes(examples)[order], return_index=True)[1]]))


def _group_codes(examples: Examples) -> np.ndarray:
    groups = examples.groups
    if groups is None:
        return np.arange(len(examples))
    # Numbered by first appearance, which is the same whichever library the column came from.
    _, first, codes = np.unique(groups.values, return_index=True, return_inverse=True)
    return first.argsort().argsort()[codes]


def _latest(times: np.ndarray, share: float) -> np.ndarray:
    """The latest rows, as near to the share as equal times staying together allows."""
    moments, counts = np.unique(times, return_counts=True)
    if len(moments) == 1:
        return np.zeros(len(times), bool)
    after = len(times) - np.cumsum(counts)[:-1]
    return times > moments[np.abs(after - share * len(times)).argmin()]
