"""Parquet files."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import polars as pl

from rulesure.table.files.part import BATCH_CELLS, Part

_BATCH_BYTES = 2**24  # as they are in the file; for long text, cells are no measure
_LEAST_ROWS = 1000  # or the columns of a wide table would cost more than their cells


class Parquet(Part):
    def __init__(self, path: Path) -> None:
        self.path = path
        self._scan = pl.scan_parquet(path.absolute(), glob=False, hive_partitioning=False)
        self.schema = self._scan.collect_schema()

    def frames(self, names: Sequence[str]) -> Iterator[tuple[pl.DataFrame, float]]:
        wanted, n_rows, done = set(names), self._scan.select(pl.len()).collect().item(), 0
        scan = self._scan.select(pl.nth([j for j, name in enumerate(self.schema) if name in wanted]))
        size = max(BATCH_CELLS // max(len(names), 4), _LEAST_ROWS)
        size = max(1, min(size, _BATCH_BYTES * n_rows // self.path.stat().st_size))
        if n_rows <= size:
            yield scan.collect(), 1.0
            return
        for frame in scan.collect_batches(chunk_size=size):
            done += frame.height
            yield frame, done / n_rows
