"""Reading and writing CSV and Parquet files."""

import os
from collections.abc import Collection, Iterable
from pathlib import Path

import polars as pl

from rulesure._atomic import replacing
from rulesure._threads import Threads
from rulesure.errors import RulesureError
from rulesure.table import cells
from rulesure.table.frames import THREADED_ROWS, check_names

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


def read_table(path: str | os.PathLike[str], *, allow_text: bool | str | Collection[str] = ()) -> pl.DataFrame:
    """A CSV or Parquet file as a Polars DataFrame. A CSV column's type is decided by all of its cells.

    A column that looks like numbers or dates but cannot be read as such is an error, unless `allow_text` names it
    or is True.
    """
    frame = read_cells(path)
    if is_parquet(path):
        return frame
    if isinstance(allow_text, bool):
        allow_text = frame.columns if allow_text else ()
    allowed = {allow_text} if isinstance(allow_text, str) else set(allow_text)

    def typed(column: pl.Series) -> pl.Series:
        return cells.infer(column, strict=column.name not in allowed)

    return frame_of(Threads().map(typed, frame, worthwhile=frame.height > THREADED_ROWS))


def read_cells(path: str | os.PathLike[str]) -> pl.DataFrame:
    """A file as it stands: Parquet with its types, and CSV as text."""
    path = Path(path).expanduser()
    with path.open("rb") as file:
        try:
            if is_parquet(path):
                return pl.read_parquet(file)
            # Polars would rename a repeated name, and let a header in another encoding pass.
            lines = pl.read_csv(file.read().lstrip(b"\r\n"), has_header=False, infer_schema=False)
        except pl.exceptions.NoDataError as error:
            raise RulesureError(f"{path} is empty") from error
        except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
            known = (cause for phrase, cause in _CAUSES.items() if phrase in str(error))
            raise RulesureError(f"cannot read {path}: {next(known, str(error).splitlines()[0])}") from error
    try:
        return _under_header(lines)
    except RulesureError as error:
        raise RulesureError(f"cannot read {path}: {error}") from error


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


def frame_of(columns: Iterable[pl.Series]) -> pl.DataFrame:
    """Given a list, Polars would rename a column whose name is empty."""
    return pl.DataFrame({column.name: column for column in columns})


def write_table(frame: pl.DataFrame, path: str | os.PathLike[str]) -> None:
    """Write Parquet or CSV, as the name says. The file appears whole or not at all."""
    with replacing(path) as file:
        try:
            if is_parquet(path):
                frame.write_parquet(file)
            else:
                frame.write_csv(file, compression="gzip" if Path(path).suffix == ".gz" else "uncompressed")
        except pl.exceptions.PolarsError as error:
            raise RulesureError(f"cannot write {path}: {str(error).splitlines()[0]}") from error


def is_parquet(path: str | os.PathLike[str]) -> bool:
    return Path(path).suffix.lower() in (".parquet", ".pq")
