"""A table on disk, read whole or in batches."""

import os
import shutil
import tempfile
import weakref
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import cache, cached_property
from itertools import zip_longest
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

from rulesure.errors import RulesureError
from rulesure.table.cells import Interpreter, numbers, unify_labels
from rulesure.table.cells.complaints import Rows
from rulesure.table.cells.spellings import Witness
from rulesure.table.column import MISSING_WORDS
from rulesure.table.files.delimited import Delimited
from rulesure.table.files.formats import open_part
from rulesure.table.files.parquet import Parquet
from rulesure.table.files.part import BATCH_CELLS, Part
from rulesure.table.files.paths import find_files
from rulesure.table.files.schemas import common_schema, partition_columns
from rulesure.table.frames import frame_of
from rulesure.table.reading import WHITESPACE, Reading
from rulesure.table.table import match_column, match_columns


class Batch(NamedTuple):
    cells: pl.DataFrame  # text as it stands, or typed where the format has types
    first_row: int  # the number of the table's rows before it
    done: float  # the share of the input that has been read


class TableFile:
    """A file, a folder or a glob, laid out once. Its rows can then be read any number of times, in constant memory."""

    def __init__(self, path: str | os.PathLike[str], reading: Reading | None = None) -> None:
        _refuse_after_fork()
        reading, files = reading or Reading(), find_files(Path(path).expanduser())
        self.paths, self._parts = list(files), []
        for file in files:
            with _blaming(file):
                self._parts.append(open_part(file if file.is_file() else self._spooled(file), reading))
        self.first: Part = self._parts[0]
        self.is_typed = isinstance(self.first, Parquet)  # so its text is text, exactly as it stands
        self._schema = common_schema(self.paths, self._parts)
        self._partitions = partition_columns(list(files.values()), self._schema, typed=self.is_typed)
        self._schema |= {name: column.dtype for name, column in self._partitions.items()}
        self.names = list(self._schema)
        self.reading = replace(reading, types={self.name(name): kind for name, kind in reading.types.items()})
        self.interpreter = Interpreter(self.reading, self._witness())

    def name(self, typed: str) -> str:
        """The column that somebody means by a name in any letter case and spacing."""
        return typed if typed in self._schema else match_column(self.names, typed)

    @cached_property
    def decimal(self) -> str | None:
        """The decimal mark that was given, or that all the columns of numbers show in the first rows."""
        if self.reading.decimal is not None:
            return self.reading.decimal
        columns = zip_longest(*self.first.rows, fillvalue="")
        values = ([cell for cell in map(str.strip, column) if cell not in MISSING_WORDS] for column in columns)
        marks = {numbers.mark_shown(cells) for cells in values if all(map(numbers.LOOK.fullmatch, cells))} - {None}
        return marks.pop() if len(marks) == 1 else None

    def batches(self, columns: Iterable[str] | None = None) -> Iterator[Batch]:
        """The rows in order, with the columns in the table's order. A table with no rows gives one empty batch."""
        wanted = set(self.names if columns is None else map(self.name, columns)) or {self.names[0]}
        schema = {name: dtype for name, dtype in self._schema.items() if name in wanted}
        waiting: list[pl.DataFrame] = []  # the rows of small files, which make one batch together
        first_row = n_waiting = 0
        for frame, done in self._frames(schema):
            waiting.append(frame)
            n_waiting += frame.height
            if n_waiting * len(self.names) >= BATCH_CELLS // 4 or len(self.paths) == 1 or len(waiting) == 100:
                yield Batch(pl.concat(waiting), first_row, done)
                waiting, first_row, n_waiting = [], first_row + n_waiting, 0
        if waiting or not first_row:
            yield Batch(pl.concat(waiting or [pl.DataFrame(schema=schema)]), first_row, 1.0)

    def cells(self, columns: Iterable[str] | None = None) -> pl.DataFrame:
        """All the batches, joined."""
        return pl.concat([batch.cells for batch in self.batches(columns)])

    def read(self, allow_text: bool | str | Collection[str] = ()) -> pl.DataFrame:
        """The whole table with its types, and without its empty rows."""
        cells = self.cells()
        table = self.infer(cells, allow_text)
        return table if self.is_typed or table.width < 2 else _without_empty_rows(table, cells)

    def infer(
        self, cells: pl.DataFrame, allow_text: bool | str | Collection[str] = (), *, rows: Rows | None = None
    ) -> pl.DataFrame:
        """Some of the table's cells with their types, each decided by all the given cells of its column.

        `rows` are their positions in the table, for messages, if they are a sample. A column with no name and no cell
        is dropped.
        """
        if isinstance(allow_text, bool):
            allow_text = self.names if allow_text else ()
        allowed = match_columns(self.names, [allow_text] if isinstance(allow_text, str) else allow_text).values()
        kinds = {**self.first.declared, **self.reading.types}
        columns = {column.name: column for column in cells if not self.is_filler(column)}
        texts = {
            name: text
            for name, column in columns.items()
            if (text := self.as_text(column, kinds.get(name))) is not None
        }
        categories = {name: text for name, text in texts.items() if kinds.get(name) == "category"}
        typed = self.interpreter.infer({n: text for n, text in texts.items() if n not in kinds}, set(allowed), rows)
        typed |= self.interpreter.parse({n: texts[n] for n in texts if n in kinds and n not in categories}, kinds, rows)
        typed |= categories if self.is_typed else self.interpreter.categories(categories)
        return frame_of(typed[name].alias(name) if name in typed else column for name, column in columns.items())

    def labels(self, cells: pl.Series) -> pl.Series:
        """The target's cells with their type. Text in another letter case or spacing is one class, unless forced."""
        labels = self.infer(cells.to_frame(), allow_text=True).get_columns() or [cells]
        return labels[0] if cells.name in self.reading.types else unify_labels(labels[0])

    def is_filler(self, column: pl.Series) -> bool:
        """Whether a column has no name and no cell, as when every line ends in a separator."""
        return not self.first.headings.get(column.name, "named").strip() and _is_blank(column).all()

    def as_text(self, column: pl.Series, kind: str | None) -> pl.Series | None:
        """The column as nameless text to interpret, or None if it has its type already."""
        dtype, cells = column.dtype, column.alias("")
        if kind is None:
            return cells if dtype == pl.String and not self.is_typed else None
        in_seconds = dtype in (pl.Time, pl.Duration)
        own = {"number": dtype.is_numeric() or in_seconds, "date": dtype.is_temporal(), "boolean": dtype == pl.Boolean}
        if own.get(kind):
            return None
        if dtype.is_nested() or dtype in (pl.Binary, pl.Duration, pl.Object):
            raise RulesureError(f"column {column.name!r} holds {dtype} values, which cannot be read as type {kind}")
        if dtype.is_float():  # 7.0 is the category 7
            return cells.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
        return (cells.cast(pl.Int8) if dtype == pl.Boolean and kind == "number" else cells).cast(pl.String)

    def _witness(self) -> Witness:
        def column(name: str) -> Iterator[pl.Series]:
            return (batch.cells.to_series() for batch in self.batches([name]))

        part = self.first  # other separators, and text in a sheet, are where decimal commas live
        usual_point = part.separator in (",", WHITESPACE) if isinstance(part, Delimited) else not part.rows
        return Witness(lambda: self.decimal, usual_point, column)

    def _frames(self, schema: Mapping[str, pl.DataType]) -> Iterator[tuple[pl.DataFrame, float]]:
        sizes, before = [part.path.stat().st_size for part in self._parts], 0
        total = sum(sizes)
        for number, (path, part, size) in enumerate(zip(self.paths, self._parts, sizes, strict=True)):
            own = [name for name in part.schema if name in schema] or [next(iter(part.schema))]
            as_is = [(name, part.schema[name]) for name in own] == list(schema.items())
            with _blaming(path):
                for frame, done in part.frames(own):
                    if frame.height:
                        yield frame if as_is else self._conformed(frame, number, schema), (before + done * size) / total
            before += size

    def _conformed(self, frame: pl.DataFrame, number: int, schema: Mapping[str, pl.DataType]) -> pl.DataFrame:
        """One file's cells in the table's order and types, with the values that its folders give it."""
        added = {name: column.new_from_index(number, frame.height) for name, column in self._partitions.items()}
        return frame_of(added[n] if n in added else frame.get_column(n).cast(dtype) for n, dtype in schema.items())

    def _spooled(self, pipe: Path) -> Path:
        """A pipe can be read only once, so it is copied to a file that lasts as long as this object."""
        with pipe.open("rb") as source, tempfile.NamedTemporaryFile(suffix=pipe.suffix, delete=False) as copy:
            weakref.finalize(self, os.unlink, copy.name)
            shutil.copyfileobj(source, copy)
        return Path(copy.name)


@cache
def _first_reader() -> int:
    return os.getpid()


def _refuse_after_fork() -> None:
    """Polars' threads do not survive a fork, and it would wait for them forever."""
    if _first_reader() != os.getpid():
        raise RulesureError(
            "a forked process cannot read files once its parent has; read the table before the fork, or start "
            "processes with multiprocessing.get_context('spawn')"
        )


def read_table(
    path: str | os.PathLike[str], *, allow_text: bool | str | Collection[str] = (), **options: Any
) -> pl.DataFrame:
    """A file, a folder or a glob as a Polars DataFrame: CSV or other delimited text, Parquet, Excel or ARFF.

    A column's type is decided by all of its cells. One that looks like numbers or dates but cannot be read as such is
    an error, unless `allow_text` names it or is True. What a file leaves open is an error too, which an option settles:

    separator: one character, 'tab' or 'space'.
    decimal: 'point' or 'comma'.
    encoding: such as 'cp1252' or 'cp1251'; UTF-8 by default.
    header: whether the first row holds the names.
    skip_rows: the number of lines above the table.
    sheet: a name, or a number counted from 1.
    day_first: True if 01/02/2024 is in February, False if it is in January.
    missing: more words for a missing number or date, such as ['-', 'unknown'].
    types: 'number', 'text', 'date' or 'boolean' by column, such as {'zip': 'text'}.
    """
    return TableFile(path, Reading(**options)).read(allow_text)


def _without_empty_rows(table: pl.DataFrame, cells: pl.DataFrame) -> pl.DataFrame:
    """A batch keeps them, so that a scored file has the rows of its input."""
    if not all(column.has_nulls() for column in table):
        return table
    rows = pl.int_range(cells.height, eager=True)
    for column in cells:
        if (rows := rows.filter(_is_blank(column.gather(rows)))).is_empty():
            return table
    return table.filter(pl.repeat(True, cells.height, eager=True).scatter(rows, False))


def _is_blank(cells: pl.Series) -> pl.Series:
    return cells.alias("").cast(pl.String).str.strip_chars().fill_null("") == ""


@contextmanager
def _blaming(path: Path) -> Iterator[None]:
    try:
        yield
    except (RulesureError, pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        if getattr(error, "filename", None):
            raise
        raise RulesureError(f"cannot read {path}: {str(error).splitlines()[0]}") from error
