"""One file of a table, in any format."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from types import MappingProxyType

import polars as pl

BATCH_CELLS = 2_000_000


class Part(ABC):
    path: Path
    schema: Mapping[str, pl.DataType]
    headings: Mapping[str, str] = MappingProxyType({})  # where a name was tidied or made up: what the file has
    declared: Mapping[str, str] = MappingProxyType({})  # the kinds that the file itself gives to columns of text
    rows: Sequence[Sequence[str]] = ()  # the first few, where numbers may be written with either decimal mark

    @abstractmethod
    def frames(self, names: Sequence[str]) -> Iterator[tuple[pl.DataFrame, float]]:
        """The named columns, in the file's order, in batches; each comes with the share of the file read so far."""


def picked(frame: pl.DataFrame, positions: Sequence[int], names: Sequence[str]) -> pl.DataFrame:
    """Columns by position, since Polars would read a name like ^a$ as a pattern."""
    frame = frame.clone() if list(positions) == list(range(frame.width)) else frame.select(pl.nth(positions))
    frame.columns = list(names)
    return frame
