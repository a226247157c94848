"""The files that a path stands for: itself, those in a folder, or those that a pattern matches."""

import errno
import glob
import os
import re
import warnings
from itertools import takewhile
from pathlib import Path
from urllib.parse import unquote

from rulesure.errors import Notice, RulesureError
from rulesure.table.column import first_few
from rulesure.table.files.formats import suffix_of

_TABLES = {".csv", ".tsv", ".parquet", ".pq", ".xlsx", ".xls", ".arff"}
_PATTERN = re.compile(r"[*?\[]")


def find_files(path: Path) -> dict[Path, dict[str, str | None]]:
    """The files in order, part-2 before part-10, each with the values that folders named like year=2024 give it.

    In a folder, files whose names say that they are tables, or which start as those do, are preferred to the others.
    """
    if path.exists() and not path.is_dir():
        return {path: {}}
    if path.is_dir():
        root, found = path, _inside(path)
    elif _PATTERN.search(str(path)):
        root = Path(*takewhile(lambda part: not _PATTERN.search(part), path.parts))
        matches = [Path(match) for match in glob.glob(str(path), recursive=True)]  # noqa: PTH207 (it may be absolute)
        found = [file for match in matches for file in (_inside(match) if match.is_dir() else [match])]
    else:
        raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), str(path))
    if not (found := [file for file in found if not _is_hidden(file.relative_to(root))]):
        raise RulesureError(f"there is no file in {path}" if path.is_dir() else f"no file matches {path}")
    return {file: _partitions(file.relative_to(root)) for file in sorted(found, key=_natural)}


def _inside(folder: Path) -> list[Path]:
    files = [file for file in folder.rglob("*") if file.is_file() and not _is_hidden(file.relative_to(folder))]
    if not (tables := {file for file in files if suffix_of(file) in _TABLES}):
        return files
    others, header = sorted(set(files) - tables), _first_line(min(tables))
    tables.update(file for file in others if _first_line(file) == header)
    if skipped := [file.name for file in others if file not in tables and file.stem.lower() != "readme"]:
        warnings.warn(Notice(f"in {folder}, left out what is not like its tables: {first_few(skipped)}"), stacklevel=2)
    return list(tables)


def _first_line(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.readline(2**16).strip()


def _is_hidden(path: Path) -> bool:
    """Such as Spark's _SUCCESS and checksums, and the lock file of an open workbook."""
    return any(part.startswith((".", "_", "~$")) and "=" not in part and part != ".." for part in path.parts)


def _natural(path: Path) -> list[str | int]:
    return [int(part) if position % 2 else part for position, part in enumerate(re.split("([0-9]+)", str(path)))]


def _partitions(path: Path) -> dict[str, str | None]:
    pairs = (map(unquote, part.split("=", 1)) for part in path.parent.parts if "=" in part[1:])
    return {name: None if value == "__HIVE_DEFAULT_PARTITION__" else value for name, value in pairs}
