"""Delimited text."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import polars as pl

from rulesure.errors import RulesureError
from rulesure.table.frames import check_names, frame_of

_SEPARATORS = {";": "semicolons", "\t": "tabs", "|": "bars"}
_NOT_TEXT = "it is not UTF-8 text; save it as CSV in UTF-8, or as Parquet with a name that ends in .parquet"
_LAYOUT = "a CSV file has the columns' names on its first line, and commas between cells"
_BAD_QUOTE = "a double quote is out of place; a cell that holds one must be quoted, with that quote doubled"
_CAUSES = {  # by a phrase of Polars' message
    "invalid utf-8": _NOT_TEXT,
    "more fields": f"a row has more cells than the first line; {_LAYOUT}",
    "CSV malformed": _BAD_QUOTE,
    "could not parse": _BAD_QUOTE,
}


class Text:
    def __init__(self, path: Path) -> None:
        try:
            lines = pl.read_csv(path.read_bytes().lstrip(b"\r\n"), has_header=False, infer_schema=False)
        except pl.exceptions.NoDataError as error:
            raise RulesureError("it is empty") from error
        except pl.exceptions.PolarsError as error:
            known = (cause for phrase, cause in _CAUSES.items() if phrase in str(error))
            raise RulesureError(next(known, str(error).splitlines()[0])) from error
        self._cells = _under_header(lines)
        self.names = self._cells.columns

    def frames(self, positions: Sequence[int]) -> Iterator[tuple[pl.DataFrame, float]]:
        yield frame_of(map(self._cells.to_series, positions)), 1.0


def _under_header(lines: pl.DataFrame) -> pl.DataFrame:
    """The rows after the first, up to the last that is not blank. A column with no name is named by its position."""
    names = [(name or "").strip() or f"column_{position}" for position, name in enumerate(lines.row(0), 1)]
    if any("\0" in name for name in names):
        raise RulesureError(_NOT_TEXT)
    if lines.height == 1 and any("\r" in name for name in names):
        raise RulesureError("its lines end in a bare carriage return; save it with Unix or Windows line ends")
    if len(names) == 1 and (separator := max(_SEPARATORS, key=names[0].count)) in names[0]:
        raise RulesureError(f"its cells are separated by {_SEPARATORS[separator]}; {_LAYOUT}")
    if len(set(names)) < len(names) and any(name[0].isdigit() for name in names if names.count(name) > 1):
        raise RulesureError(f"its first line repeats a number, so it seems to have no header; {_LAYOUT}")
    check_names(names)
    end = lines.height
    while len(names) > 1 and end > 1 and not any(lines.row(end - 1)):
        end -= 1
    return frame_of(column[1:end].alias(name) for name, column in zip(names, lines, strict=True))
