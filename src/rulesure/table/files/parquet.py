"""Parquet files."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import polars as pl

BATCH_CELLS = 4_000_000


class Parquet:
    def __init__(self, path: Path) -> None:
        self._scan = pl.scan_parquet(path.absolute(), glob=False, hive_partitioning=False)
        self.names = self._scan.collect_schema().names()

    def frames(self, positions: Sequence[int]) -> Iterator[tuple[pl.DataFrame, float]]:
        scan, n_rows, done = self._scan.select(pl.nth(positions)), self._scan.select(pl.len()).collect().item(), 0
        if n_rows == 0:
            yield scan.collect(), 1.0
            return
        for frame in scan.collect_batches(chunk_size=max(1, BATCH_CELLS // len(positions))):
            done += frame.height
            yield frame, done / n_rows
