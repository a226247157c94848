"""The random keys that decide each row's part. They are the same in every pass, however the rows are batched."""

from typing import NamedTuple

import numpy as np
import polars as pl

from rulesure._arguments import Stream, generator
from rulesure.table.cells.words import tidy


class Keys(NamedTuple):
    """Uniform from 0 to 1. No key depends on a row's label or features."""

    row: np.ndarray
    group: np.ndarray  # shared by a group's rows; 0 where there are no groups

    @property
    def total(self) -> np.ndarray:
        """A sample is the rows with the least totals: of the first groups only, and not all of a huge one."""
        return self.row + self.group


class Draw:
    """Call it on each batch of one pass, in order."""

    def __init__(self, seed: int, groups: str | None) -> None:
        self._random, self._seed, self._groups = generator(seed, Stream.FILE_KEYS), seed, groups

    def __call__(self, cells: pl.DataFrame) -> Keys:
        row = self._random.random(cells.height)
        if self._groups is None:
            return Keys(row, np.zeros(cells.height))
        names = cells.get_column(self._groups).alias("")
        text = tidy(names.cast(pl.String), missing=())
        names = text if names.dtype.is_integer() else text.str.replace("^([0-9]+)[.,]00?$", "$1")  # 7.0 is group 7
        return Keys(row, names.hash(self._seed % 2**64).to_numpy() / 2.0**64)
