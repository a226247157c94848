"""What a model remembers of the table that it was made from: enough to recognise it, and nothing of any row."""

from collections.abc import Sequence

import numpy as np

from rulesure.rules.rule import Record
from rulesure.table import Column
from rulesure.table.column import TIME_UNITS
from rulesure.table.examples import Examples
from rulesure.table.identity import column_digests

_DIGESTS = 3  # of the columns that rules use, and as many of the others


class Source(Record, frozen=True):
    n_rows: int
    digests: dict[str, str]  # by column
    group: str | None = None  # the names of the group and time columns
    time: str | None = None
    latest: str | int | float | None = None  # the last time in the table

    @classmethod
    def of(cls, examples: Examples, used: Sequence[str]) -> "Source":
        others = [name for name in examples.table.names[: 2 * _DIGESTS] if name not in used][:_DIGESTS]
        digests = column_digests(examples.table, examples.labels, [*used[:_DIGESTS], *others])
        return cls(
            len(examples),
            {name: f"{digest:016x}" for name, digest in digests.items()},
            None if examples.groups is None else examples.groups.name,
            None if examples.time is None else examples.time.name,
            None if examples.time is None else _latest(examples.time),
        )

    def matches(self, examples: Examples) -> bool:
        """Whether these are the same rows, in any order, even if each is repeated or some columns are left out."""
        shared = self.digests.keys() & set(examples.table.names)
        digests = column_digests(examples.table, examples.labels, shared)
        return bool(shared) and all(
            (digest * self.n_rows - int(self.digests[name], 16) * len(examples)) % 2**64 == 0
            for name, digest in digests.items()
        )

    def __post_init__(self) -> None:
        for digest in self.digests.values():
            int(digest, 16)


def _latest(time: Column) -> str | int | float:
    last = time.values.max()
    return str(np.int64(last).astype(TIME_UNITS[time.kind])) if time.kind in TIME_UNITS else last.item()
