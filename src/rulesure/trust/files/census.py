"""Whether a table that is too long to hold has copies of its rows."""

import numpy as np
import polars as pl

from rulesure.errors import RulesureError
from rulesure.table import as_table
from rulesure.table.files import TableFile, frame_of
from rulesure.table.identifiers import is_identifier
from rulesure.trust.copies import are_copies, common_factor, suspect_copies

_SKETCH_SIZE = 2**16


class Census:
    """The tests of `collapse_copies`, on sketches. Copies cannot be dropped in bounded memory, so they are refused."""

    def __init__(self, file: TableFile, first: pl.DataFrame) -> None:
        """`first` is the first batch."""
        distinct = first[first.hash_rows().arg_unique()]
        plain = frame_of(column for column in distinct if not (column.dtype.is_nested() or column.dtype == pl.Binary))
        self._columns, self._n_first = as_table(file.infer(plain, True)).sources, distinct.height
        self._identifiers = [column.name for column in self._columns if is_identifier(column)][: first.width - 1]
        self._unnamed, self._named = _Sketch(), _Sketch()  # rows without their identifiers, and with them

    def add(self, cells: pl.DataFrame) -> None:
        hashes = frame_of(column for column in cells if column.name not in self._identifiers).hash_rows()
        self._unnamed.add(hashes.to_numpy())
        if self._identifiers:
            self._named.add(
                frame_of([hashes.alias(""), *map(cells.get_column, self._identifiers)]).hash_rows().to_numpy()
            )

    def notices(self, n_rows: int) -> list[str]:
        """Raise if there are copies; otherwise, what there is to say of equal rows."""
        named, unnamed = self._named, self._unnamed
        if named.counts.max(initial=0) > 1 and are_copies(named.counts, unnamed.n_distinct / named.n_distinct):
            raise RulesureError(
                f"about {1 - 1 / named.counts.mean():.2%} of the rows are copies of others with the same "
                f"{self._identifiers[0]!r}, and the table is too long to drop them in memory; remove them, or pass "
                "that column to --group (groups= in Python)"
            )
        if (factor := common_factor(unnamed.counts)) > 1:
            raise RulesureError(
                f"the table holds its rows {factor} times over, as a doubled export does, and is too long to drop the "
                "copies in memory; remove them"
            )
        return suspect_copies(n_rows, round(n_rows / unnamed.counts.mean()), self._columns, self._n_first)


class _Sketch:
    """How often each of the least hashes occurs: a random sample of the distinct rows, each with all of its copies."""

    def __init__(self) -> None:
        self._hashes, self.counts, self._limit = np.empty(0, np.uint64), np.empty(0, np.int64), np.uint64(2**64 - 1)

    def add(self, hashes: np.ndarray) -> None:
        new = hashes[hashes <= self._limit]
        distinct, position = np.unique(np.concatenate([self._hashes, new]), return_inverse=True)
        counts = np.bincount(position, np.concatenate([self.counts, np.ones(len(new))])).astype(np.int64)
        self._hashes, self.counts = distinct[:_SKETCH_SIZE], counts[:_SKETCH_SIZE]
        if len(distinct) > _SKETCH_SIZE:
            self._limit = self._hashes[-1]

    @property
    def n_distinct(self) -> float:
        return len(self._hashes) * 2.0**64 / float(self._limit)
