"""Reading and writing CSV and Parquet files."""

import os
from pathlib import Path

import polars as pl

from rulesure._atomic import replacing
from rulesure._threads import Threads
from rulesure.errors import RulesureError
from rulesure.table import cells


def read_table(path: str | os.PathLike[str]) -> pl.DataFrame:
    """A CSV or Parquet file as a Polars DataFrame. A CSV column's type is decided by all of its cells."""
    frame = read_cells(path)
    if is_parquet(path):
        return frame
    return pl.DataFrame(Threads().map(cells.infer, frame.get_columns()))


def read_cells(path: str | os.PathLike[str]) -> pl.DataFrame:
    """A file as it stands: Parquet with its types, and CSV as text."""
    path = Path(path).expanduser()
    with path.open("rb") as file:
        try:
            if is_parquet(path):
                return pl.read_parquet(file)
            frame = pl.read_csv(file, infer_schema=False)
        except pl.exceptions.NoDataError as error:
            raise RulesureError(f"{path} is empty") from error
        except (pl.exceptions.PolarsError, OSError) as error:
            raise RulesureError(f"cannot read {path}: {str(error).splitlines()[0]}") from error
    return frame.rename(str.strip)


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
