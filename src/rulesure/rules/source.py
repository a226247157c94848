"""What a model remembers of the tables that it has used up: enough to recognise them, and nothing of any row."""

from collections.abc import Mapping, Sequence
from itertools import islice
from typing import Annotated, Any

import numpy as np
from msgspec import Meta

from rulesure.rules.rule import Record
from rulesure.table import Column, Kind, Table
from rulesure.table.column import NOMINAL_KINDS, TIME_UNITS
from rulesure.table.examples import Examples
from rulesure.table.hashing import column_digests
from rulesure.table.identifiers import is_identifier

_DIGESTS = 3  # of the columns that rules use, and as many of the others
_PROBE_ROWS, _MANY_FRACTIONS = 10_000, 30
_MANY_LEVELS = 1000  # such a column is slow to digest


class Digests(Record, frozen=True):
    n_rows: Annotated[int, Meta(ge=1)]
    by_column: dict[str, Annotated[str, Meta(pattern="^[0-9a-f]{16}$")]]


class Source(Record, frozen=True):
    tables: tuple[Digests, ...] = ()
    group: str | None = None  # the names of the group and time columns
    time: str | None = None
    latest: str | int | float | None = None  # the last time in those tables

    def and_also(self, examples: Examples, used: Sequence[str]) -> "Source":
        """With one more table, whose times are the latest. `used` are the columns that the model's rules use."""
        source = self
        for rows in filter(None, (examples.with_weightless, examples)):
            imprint = Imprint(source, rows.table, used)
            imprint.add(rows)
            source = imprint.source()
        return source


class Imprint:
    """A table's digests, gathered a part at a time, to compare with a `Source` or to add to it."""

    def __init__(self, source: Source | None, sample: Table, used: Sequence[str]) -> None:
        """`sample` holds some or all of the table's rows."""
        self._source, self._sample, self._n_rows = source or Source(), sample, 0
        quick_first = [column.name for column in sorted(sample.sources, key=lambda c: len(c.levels) > _MANY_LEVELS)]
        self._own = [
            name
            for wanted in (True, False)
            for name in islice((name for name in quick_first if (name in used) == wanted), _DIGESTS)
        ]
        known = {name for digests in self._source.tables for name in digests.by_column}.intersection(quick_first)
        self.sums = dict.fromkeys([*self._own, *known], 0)  # by column
        self._group: str | None = None
        self._time: str | None = None
        self._ends: list[Any] = []  # each part's last time

    def add(self, examples: Examples) -> None:
        self._n_rows += len(examples)
        for name, digest in column_digests(examples.table, examples.labels, self.sums).items():
            self.sums[name] = (self.sums[name] + digest) % 2**64
        self._group = None if examples.groups is None else examples.groups.name
        if (time := examples.time) is not None and not (missing := time.is_missing()).all():
            self._time = time.name
            self._ends.append(last_time(time[~missing]))

    def source(self) -> Source:
        digests = Digests(self._n_rows, {name: f"{self.sums[name]:016x}" for name in self._own})
        return Source((*self._source.tables, digests), self._group, self._time, max(self._ends, default=None))

    def is_known(self, kinds: Mapping[str, Kind]) -> bool:
        """Whether the source has these rows, even if reordered, renumbered, all repeated or short of some columns.

        `kinds` are the model's, which a table from another reader need not have.
        """
        return any(self._matches(digests, kinds) for digests in self._source.tables)

    def _matches(self, digests: Digests, kinds: Mapping[str, Kind]) -> bool:
        shared, names = digests.by_column.keys() & self.sums.keys(), self._sample.names
        columns = {name: self._sample.sources[names.index(name)] for name in shared}
        same = {
            name
            for name in shared
            if (self.sums[name] * digests.n_rows - int(digests.by_column[name], 16) * self._n_rows) % 2**64 == 0
        }
        if any(_is_measured(columns[name]) for name in same):
            return True
        # As text, a number or a date has another digest, so such a column says nothing.
        changed = (name for name in shared - same if (kinds.get(name) in NOMINAL_KINDS) == columns[name].is_nominal)
        return bool(same) and all(is_identifier(self._sample.column(names.index(name))) for name in changed)


def _is_measured(column: Column) -> bool:
    """Whether it has many different fractions, so that no other rows have the same values beside the same labels."""
    values = column.values[:_PROBE_ROWS]
    return values.dtype.kind == "f" and len(np.unique(values[values > np.floor(values)])) >= _MANY_FRACTIONS


def last_time(time: Column) -> str | int | float:
    """The greatest value, as a condition's threshold."""
    last = time.values.max()
    return str(np.int64(last).astype(TIME_UNITS[time.kind])) if time.kind in TIME_UNITS else last.item()
