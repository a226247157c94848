"""A table on disk, read whole or in batches."""

import os
import shutil
import tempfile
import weakref
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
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
        reading, files = reading or Reading(), find_files(Path(path).expanduser())
        self.paths, self._parts = list(files), []
        for file in files:
            with _blaming(file):
                self._parts.append(open_part(file if file.is_file() else self._spooled(file), reading))
        self.first: Part = self._parts[0]
        self.is_typed = isinstance(self.first, Parquet)  # so its text is text, exactly as it stands
        self._schema = _common_schema(self.paths, self._parts)
        self._partitions = _partition_columns(list(files.values()), self._schema, typed=self.is_typed)
        self._schema |= {name: column.dtype for name, column in self._partitions.items()}
        self.names = list(self._schema)
        self.reading = replace(reading, types={self.name(name): kind for name, kind in reading.types.items()})
        usual_point = (
            self.first.separator in (",", WHITESPACE) if isinstance(self.first, Delimited) else not self.first.rows
        )
        witness = Witness(
            lambda: self.decimal, usual_point, lambda name: (b.cells.to_series() for b in self.batches([name]))
        )
        self.interpreter = Interpreter(self.reading, witness)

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
            if (text := self._as_text(column, kinds.get(name))) is not None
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
        if self.first.headings.get(column.name, "named").strip():
            return False
        return not column.cast(pl.String).alias("").str.contains(r"\S").any()

    def _as_text(self, column: pl.Series, kind: str | None) -> pl.Series | None:
        """The column as nameless text to interpret, or None if it has its type already."""
        dtype, cells = column.dtype, column.alias("")
        if kind is None:
            return cells if dtype == pl.String and not self.is_typed else None
        if {"number": dtype.is_numeric(), "date": dtype.is_temporal(), "boolean": dtype == pl.Boolean}.get(kind):
            return None
        if dtype.is_nested() or dtype == pl.Binary:
            raise RulesureError(f"column {column.name!r} holds {dtype} values, which --type cannot change")
        if dtype.is_float():  # 7.0 is the category 7
            return cells.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
        return (cells.cast(pl.Int8) if dtype == pl.Boolean and kind == "number" else cells).cast(pl.String)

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
    file = TableFile(path, Reading(**options))
    cells = file.cells()
    table = file.infer(cells, allow_text)
    if file.is_typed or table.width < 2 or not all(column.has_nulls() for column in table):
        return table
    blank = frame_of(column.alias(str(j)) for j, column in enumerate(cells)).select(
        pl.all_horizontal(pl.all().cast(pl.String).str.strip_chars().fill_null("") == "")
    )
    return table.filter(~blank.to_series())


def _common_schema(paths: Sequence[Path], parts: Sequence[Part]) -> dict[str, pl.DataType]:
    """The first file's columns, each in a type that holds those of all the files."""
    first, schema = parts[0], dict(parts[0].schema)
    if not schema:
        raise RulesureError(f"cannot read {paths[0]}: it has no columns")
    for path, part in zip(paths[1:], parts[1:], strict=True):
        start = f"{paths[0]} and {path} are not parts of one table"
        if type(part) is not type(first):
            raise RulesureError(f"{start}: they are in different formats; name the files by a pattern such as '*.csv'")
        if odd := [name for name in (*schema, *part.schema) if name not in schema or name not in part.schema]:
            raise RulesureError(
                f"{start}: only the {'first' if odd[0] in schema else 'second'} has a column {odd[0]!r}"
            )
        for name, dtype in part.schema.items():
            if dtype == (known := schema[name]):
                continue
            if (
                pl.Null in (dtype, known)
                or all(t.is_numeric() for t in (dtype, known))
                or all(t in (pl.Date, pl.Datetime) and not getattr(t, "time_zone", None) for t in (dtype, known))
            ):
                empty = (pl.DataFrame(schema={"": t}) for t in (dtype, known))
                schema[name] = pl.concat(empty, how="vertical_relaxed").dtypes[0]
            elif isinstance(part, Parquet) and not all(
                t in (pl.String, pl.Categorical, pl.Enum) for t in (dtype, known)
            ):
                raise RulesureError(f"{start}: column {name!r} is of type {known} in one and {dtype} in the other")
            else:
                schema[name] = pl.String()
    return schema


def _partition_columns(
    values: Sequence[Mapping[str, str | None]], own: Collection[str], *, typed: bool
) -> dict[str, pl.Series]:
    """For each name in the folders that the files themselves lack, its value for each file."""
    names = dict.fromkeys(name for given in values for name in given if name not in own)
    columns = {name: pl.Series([given.get(name) for given in values], dtype=pl.String) for name in names}
    if typed and columns:
        inferred = Interpreter(Reading(), Witness()).infer(columns, allow_text=names)
        columns |= {name: column for name, column in inferred.items() if column.dtype != pl.String}
    return {name: column.alias(name) for name, column in columns.items()}


@contextmanager
def _blaming(path: Path) -> Iterator[None]:
    try:
        yield
    except (RulesureError, pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        if getattr(error, "filename", None):
            raise
        raise RulesureError(f"cannot read {path}: {str(error).splitlines()[0]}") from error
