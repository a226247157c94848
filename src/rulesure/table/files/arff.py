"""Weka's ARFF: declarations of the columns, then rows that are dense or sparse."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

import polars as pl

from rulesure.errors import RulesureError
from rulesure.table.files.header import name_columns
from rulesure.table.files.part import BATCH_CELLS, Part
from rulesure.table.files.streams import open_stream
from rulesure.table.reading import Reading
from rulesure.table.table import MAX_COLUMNS

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_CELL = re.compile(rf"""\s*+({_QUOTED}|(?:[^,'"%][^,%]*+)?)\s*+(,|%.*|$)""")
_SPARSE_CELL = re.compile(rf"""\s*+([0-9]{{1,9}})\s++({_QUOTED}|[^,'"][^,]*+)\s*+(?:,|$)""")
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(?:(\w+).*|{{(.*)}}\s*(?:%.*)?)", re.IGNORECASE)
_SPECIAL = re.compile("""['"%{]""")
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}
_KINDS = {"numeric": "number", "real": "number", "integer": "number", "string": "category", "date": "date"}


class Arff(Part):
    def __init__(self, path: Path, reading: Reading) -> None:
        self.path, self._encoding = path, reading.encoding
        with open_stream(path, self._encoding) as stream:
            columns = list(islice(_declarations(_lines(stream.data)), MAX_COLUMNS + 1))
        if not 0 < len(columns) <= MAX_COLUMNS:
            raise RulesureError(f"an ARFF file must declare from 1 to {MAX_COLUMNS:,} columns with @attribute")
        headings, kinds, self._zeros = zip(*columns, strict=True)
        self.schema = dict.fromkeys(name_columns(headings), pl.String())
        self.declared = dict(zip(self.schema, kinds, strict=True))

    def frames(self, names: Sequence[str]) -> Iterator[tuple[pl.DataFrame, float]]:
        positions = {name: position for position, name in enumerate(self.schema)}
        with open_stream(self.path, self._encoding) as (data, _, done):
            lines = _lines(data)
            list(_declarations(lines))
            while rows := [self._row(*line) for line in islice(lines, BATCH_CELLS // 4 // len(positions))]:
                columns = list(zip(*rows, strict=True))
                yield pl.DataFrame({n: pl.Series(columns[positions[n]], dtype=pl.String) for n in names}), done()

    def _row(self, number: int, line: str) -> Sequence[str | None]:
        cells = self._sparse(number, line) if line.startswith("{") else _cells(number, line)
        if len(cells) != len(self.schema):
            raise RulesureError(f"line {number:,} has {len(cells):,} cells, but {len(self.schema):,} are declared")
        return cells

    def _sparse(self, number: int, line: str) -> Sequence[str | None]:
        """A cell that is left out is 0, or the first of its column's values."""
        cells, inner, start = list(self._zeros), line[1:-1].strip(), 0
        while start < len(inner) or not line.endswith("}"):
            found = _SPARSE_CELL.match(inner, start)
            if found is None or int(found[1]) >= len(cells):
                raise RulesureError(f"line {number:,} is not a sparse row of the form {{1 x, 4 2.5}}")
            cells[int(found[1])], start = _value(found[2]), found.end()
        return cells


def _lines(data: Iterator[bytes]) -> Iterator[tuple[int, str]]:
    lines = (line.decode().strip() for line in data)
    return ((number, line) for number, line in enumerate(lines, 1) if line and not line.startswith("%"))


def _declarations(lines: Iterator[tuple[int, str]]) -> Iterator[tuple[str, str, str | None]]:
    """Each column's name, its kind, and what a sparse row means by leaving it out. Reads the lines up to @data."""
    for number, line in lines:
        if line.lower().startswith("@data"):
            return
        if line.lower().startswith("@relation"):
            continue
        if (found := _ATTRIBUTE.fullmatch(line)) is None:
            raise RulesureError(f"line {number:,} should be @relation, @attribute or @data, but is {line[:40]!r}")
        name = _value(found[1]) or found[1]
        if found[3] is not None:
            yield name, "category", _cells(number, found[3])[0]
        elif kind := _KINDS.get(found[2].lower()):
            yield name, kind, "0" if kind == "number" else None
        else:
            raise RulesureError(f"line {number:,} declares a column of type {found[2]}, which a table cannot hold")
    raise RulesureError("it has no @data line")


def _cells(number: int, line: str) -> list[str | None]:
    if not _SPECIAL.search(line):
        return [None if cell in ("", "?") else cell for cell in map(str.strip, line.split(","))]
    cells, start = [], 0
    while found := _CELL.match(line, start):
        cells.append(_value(found[1]))
        if found[2] != ",":
            return cells
        start = found.end()
    raise RulesureError(f"a quote is out of place on line {number:,}")


def _value(token: str) -> str | None:
    token = token.strip()
    if token.startswith(("'", '"')):
        return re.sub(r"\\(.)", lambda found: _ESCAPES.get(found[1], found[1]), token[1:-1])
    return None if token in ("", "?") else token
