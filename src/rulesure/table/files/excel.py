"""Excel workbooks. A sheet is held in memory: it has at most a million rows."""

import datetime
import logging
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import fastexcel
import polars as pl

from rulesure.errors import RulesureError
from rulesure.table.cells.numbers import whole_if_exact
from rulesure.table.column import MISSING_WORDS, first_few, spell
from rulesure.table.files.footer import WITNESS_ROWS, leave_out, may_be_footer
from rulesure.table.files.header import HEAD_ROWS, Row, find_header
from rulesure.table.files.part import BATCH_CELLS, Part, picked
from rulesure.table.frames import frame_of
from rulesure.table.reading import Reading
from rulesure.table.table import match_columns

logging.getLogger("fastexcel").addHandler(logging.NullHandler())  # or it would remark on every empty column


class Excel(Part):
    def __init__(self, path: Path, reading: Reading) -> None:
        self.path, line = path, reading.skip_rows or 0
        try:
            self._book = fastexcel.read_excel(path.read_bytes())
            self._sheet = self._choose(reading.sheet)
            head = self._load(line, n_rows=HEAD_ROWS, dtypes="string").fill_null("").rows()
            rows = [Row(number, number + 1, cells) for number, cells in enumerate(head, line)]
            names, self.headings, line = find_header(rows, reading)
            body = self._body(line)
            if body.height:
                self._cells = picked(body, range(len(names)), names)
            else:
                self._cells = pl.DataFrame(schema=dict.fromkeys(names, pl.String))
        except fastexcel.FastExcelError as error:
            raise RulesureError(
                "it is not a workbook that can be opened: it may be damaged, have a password, or be a zip archive to "
                f"unpack first ({str(error).splitlines()[0]})"
            ) from error
        del self._book
        self.schema = self._cells.schema
        texts = [column.slice(0, HEAD_ROWS).to_list() for column in self._cells if column.dtype == pl.String]
        self.rows = [[cell or "" for cell in row] for row in zip(*texts, strict=True)]

    def frames(self, names: Sequence[str]) -> Iterator[tuple[pl.DataFrame, float]]:
        cells, size = frame_of(map(self._cells.get_column, names)), BATCH_CELLS // len(names)
        for start in range(0, cells.height, size):
            yield cells.slice(start, size), min(1.0, (start + size) / cells.height)

    def _choose(self, wanted: str | int | None) -> str:
        names = self._book.sheet_names
        if wanted is None:
            sheets = [
                self._book.load_sheet(name, header_row=None, n_rows=HEAD_ROWS) for name in names if len(names) > 1
            ]
            shown = [sheet for sheet in sheets if sheet.width and sheet.visible == "visible"]
            tables = [sheet for sheet in shown if sheet.width > 1]  # a sheet of one column holds notes
            names = [sheet.name for sheet in (tables if len(tables) == 1 else shown)] or names[:1]
            if len(names) == 1:
                return names[0]
        elif isinstance(wanted, str) and (found := match_columns(names, [wanted])):
            return found[wanted]
        elif str(wanted).isdecimal() and 1 <= int(wanted) <= len(names):
            return names[int(wanted) - 1]
        cause = "it has several sheets" if wanted is None else f"it has no sheet {wanted!r}"
        raise RulesureError(f"{cause}; pass --sheet with one of {first_few(names)}")

    def _load(self, line: int, **options: Any) -> pl.DataFrame:
        try:
            sheet = self._book.load_sheet(
                self._sheet, header_row=None, skip_rows=line, schema_sample_rows=None, **options
            )
        except fastexcel.InvalidParametersError:  # there are fewer rows than are to be skipped
            return pl.DataFrame()
        return sheet.to_polars()

    def _body(self, line: int) -> pl.DataFrame:
        """A column whose cells are all of one type has that type, and any other is text."""
        cells = self._load(line, skip_whitespace_tail_rows=True)
        if cells.height > 1 and may_be_footer(last := _spelled(cells.row(-1))):
            above = cells.head(-1).tail(WITNESS_ROWS).rows()
            if leave_out(last, [row for row in map(_spelled, above) if any(row)]):
                cells = self._load(line, n_rows=cells.height - 1)
        # Among numbers, fastexcel takes more words for a gap than we do, such as None.
        gappy = [column.name for column in cells if column.dtype != pl.String and column.has_nulls()]
        for text in self._again(line, cells, gappy, "string"):
            if not text.filter(cells[text.name].is_null()).drop_nulls().is_in(list(MISSING_WORDS)).all():
                cells = cells.with_columns(text)
        # Beside text, a number comes rounded to nine decimals.
        mixed = [column.name for column in cells if column.dtype == pl.String and _may_be_rounded(column)]
        for exact in self._again(line, cells, mixed, "float"):
            text = cells[exact.name]
            rounded = (text.cast(pl.Float64, strict=False) != exact).fill_null(False)
            cells = cells.with_columns(exact.cast(pl.String).zip_with(rounded, text))
        return frame_of(map(_narrowed, cells))

    def _again(self, line: int, cells: pl.DataFrame, names: list[str], dtype: str) -> list[pl.Series]:
        """Some of the columns as another type. By name, since fastexcel's positions count empty columns too."""
        return self._load(line, n_rows=cells.height, dtypes=dtype, use_columns=names).get_columns() if names else []


def _spelled(row: Sequence[Any]) -> list[str]:
    return ["" if cell is None else spell(cell).strip() for cell in row]


def _may_be_rounded(text: pl.Series) -> bool:
    return text.str.contains(r"^-?(?:0|[0-9]+\.[0-9]+)$").any()


def _narrowed(column: pl.Series) -> pl.Series:
    """Excel has no integers, and no dates or times of day apart from its moments."""
    if column.dtype == pl.Float64:
        return whole_if_exact(column)
    if column.dtype == pl.Datetime:
        if (column.dt.date() == datetime.date(1899, 12, 31)).all():
            return column.dt.time()
        return column.dt.date() if (column.dt.time() == datetime.time()).all() else column.cast(pl.Datetime("us"))
    return column.cast(pl.String) if column.dtype == pl.Null else column
