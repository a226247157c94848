"""A file's format, told by its first bytes or its name."""

import os
from pathlib import Path

from rulesure.errors import RulesureError
from rulesure.table.files.delimited import Delimited
from rulesure.table.files.parquet import Parquet
from rulesure.table.files.part import Part
from rulesure.table.reading import Reading

_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_OTHERS = {
    b"\xfd7zXZ": "is compressed with xz; unpack it, or use gzip",
    b"\x28\xb5\x2f\xfd": "is compressed with zstd; unpack it, or use gzip",
    b"BZh91AY": "is compressed with bzip2; unpack it, or use gzip",
    b"ARROW1": "is an Arrow file; save it as Parquet",
    b"SQLite format": "is an SQLite database; export the table as CSV or Parquet",
    b"%PDF-": "is a PDF document",
    **dict.fromkeys([b'{"', b"[{", b"[\n", b"{\n"], "is JSON; save the table as CSV or Parquet"),
    **dict.fromkeys([b"<!DOCTYPE", b"<!doctype", b"<html", b"<?xml"], "is a web page or XML; save the table as CSV"),
}


def open_part(path: Path, reading: Reading) -> Part:
    with path.open("rb") as file:
        start = file.read(16)
    if is_parquet(path) or start.startswith(b"PAR1\x15"):
        return Parquet(path)
    if start.startswith(_WORKBOOKS):
        from rulesure.table.files.excel import Excel

        return Excel(path, reading)
    if suffix_of(path) == ".arff" or start.lower().startswith(b"@relation"):
        from rulesure.table.files.arff import Arff

        return Arff(path, reading)
    for mark, cause in _OTHERS.items():
        if start.startswith(mark):
            raise RulesureError(f"it {cause}")
    return Delimited(path, reading)


def is_parquet(path: str | os.PathLike[str]) -> bool:
    """By the name alone."""
    return Path(path).suffix.lower() in (".parquet", ".pq")


def suffix_of(path: str | os.PathLike[str]) -> str:
    """In lower case, and without .gz."""
    return Path(Path(path).name.lower().removesuffix(".gz")).suffix
