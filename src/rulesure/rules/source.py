"""What a model remembers of the tables that it has used up: enough to recognise them, and nothing of any row."""

from collections.abc import Sequence
from typing import Annotated

import numpy as np
from msgspec import Meta

from rulesure.rules.rule import Record
from rulesure.table import Column
from rulesure.table.column import TIME_UNITS
from rulesure.table.examples import Examples
from rulesure.table.hashing import column_digests
from rulesure.table.identifiers import is_identifier

_DIGESTS = 3  # of the columns that rules use, and as many of the others


class Digests(Record, frozen=True):
    n_rows: Annotated[int, Meta(ge=1)]
    by_column: dict[str, Annotated[str, Meta(pattern="^[0-9a-f]{16}$")]]

    @classmethod
    def of(cls, examples: Examples, used: Sequence[str]) -> "Digests":
        others = [name for name in examples.table.names[: 2 * _DIGESTS] if name not in used][:_DIGESTS]
        digests = column_digests(examples.table, examples.labels, [*used[:_DIGESTS], *others])
        return cls(len(examples), {name: f"{digest:016x}" for name, digest in digests.items()})

    def match(self, examples: Examples) -> bool:
        """Whether these are the same rows, even if reordered, renumbered, all repeated or short of some columns."""
        table, names = examples.table, examples.table.names
        digests = column_digests(table, examples.labels, self.by_column.keys() & set(names))
        changed = [
            name
            for name, digest in digests.items()
            if (digest * self.n_rows - int(self.by_column[name], 16) * len(examples)) % 2**64
        ]
        return len(changed) < len(digests) and all(is_identifier(table.column(names.index(name))) for name in changed)


class Source(Record, frozen=True):
    tables: tuple[Digests, ...] = ()
    group: str | None = None  # the names of the group and time columns
    time: str | None = None
    latest: str | int | float | None = None  # the last time in those tables

    def and_also(self, examples: Examples, used: Sequence[str]) -> "Source":
        """With one more table, whose times are the latest. `used` are the columns that the model's rules use."""
        tables = [Digests.of(rows, used) for rows in (examples, examples.with_weightless) if rows is not None]
        groups, time = examples.groups, examples.time
        return Source(
            (*self.tables, *tables),
            None if groups is None else groups.name,
            None if time is None else time.name,
            None if time is None else _latest(time),
        )


def _latest(time: Column) -> str | int | float:
    last = time.values.max()
    return str(np.int64(last).astype(TIME_UNITS[time.kind])) if time.kind in TIME_UNITS else last.item()
