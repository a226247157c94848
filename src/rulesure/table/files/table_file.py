"""A table on disk, read whole or in batches."""

import glob
import os
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

from rulesure.errors import RulesureError
from rulesure.table import cells as meaning
from rulesure.table.files.parquet import Parquet
from rulesure.table.files.reading import Reading
from rulesure.table.files.text import Text
from rulesure.table.frames import frame_of
from rulesure.table.table import find_column


class Batch(NamedTuple):
    cells: pl.DataFrame
    first_row: int
    done: float


class TableFile:
    def __init__(self, path: str | os.PathLike[str], reading: Reading = Reading()) -> None:  # noqa: B008
        path = Path(path).expanduser()
        self.reading = reading
        found = sorted(path.rglob("*.*")) if path.is_dir() else [] if path.exists() else sorted(glob.glob(str(path)))  # noqa: PTH207
        self.paths = [*map(Path, found)] or [path]
        self._parts = []
        for path in self.paths:
            path.stat()
            with _blaming(path):
                self._parts.append(Parquet(path) if is_parquet(path) else Text(path))
        self.names = self._parts[0].names

    def batches(self, columns: Iterable[str] | None = None) -> Iterator[Batch]:
        wanted = set(self.names) if columns is None else {find_column(self.names, name) for name in columns}
        positions, first_row = [j for j, name in enumerate(self.names) if name in wanted] or [0], 0
        for number, (path, part) in enumerate(zip(self.paths, self._parts, strict=True)):
            with _blaming(path):
                for cells, done in part.frames(positions):
                    yield Batch(cells, first_row, (number + done) / len(self.paths))
                    first_row += cells.height

    def cells(self) -> pl.DataFrame:
        """All the batches, joined."""
        return pl.concat([batch.cells for batch in self.batches()])

    def infer(self, cells: pl.DataFrame, allow_text: bool | str | Collection[str] = ()) -> pl.DataFrame:
        if is_parquet(self.paths[0]):
            return cells
        if isinstance(allow_text, bool):
            allow_text = cells.columns if allow_text else ()
        allowed = {allow_text} if isinstance(allow_text, str) else set(allow_text)
        return frame_of(meaning.infer(column, strict=column.name not in allowed) for column in cells)


def read_table(
    path: str | os.PathLike[str], *, allow_text: bool | str | Collection[str] = (), **options: Any
) -> pl.DataFrame:
    """A file as a Polars DataFrame."""
    file = TableFile(path, Reading(**options))
    return file.infer(file.cells(), allow_text)


def is_parquet(path: str | os.PathLike[str]) -> bool:
    return Path(path).suffix.lower() in (".parquet", ".pq")


@contextmanager
def _blaming(path: Path) -> Iterator[None]:
    try:
        yield
    except (RulesureError, pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        raise RulesureError(f"cannot read {path}: {str(error).splitlines()[0]}") from error
