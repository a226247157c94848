"""Delimited text. Polars parses it a block of lines at a time, and Python's reader takes over where it is irregular."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import BinaryIO

import numpy as np
import polars as pl

from rulesure._text import plural
from rulesure.errors import RulesureError
from rulesure.table.files.footer import WITNESS_ROWS, leave_out, may_be_footer
from rulesure.table.files.header import HEAD_ROWS, find_header
from rulesure.table.files.lines import find_separator, first_rows, lines_of, split
from rulesure.table.files.part import Part, picked
from rulesure.table.files.streams import open_stream, wrong_encoding
from rulesure.table.reading import WHITESPACE, Reading

BLOCK_BYTES = 2**23
_HEAD_BYTES = 2**17
_LEAST_HEAD_LINES = 8
_QUOTED_LINES = 1000  # that a block grows by, at most, to close a quote
_UNEVEN_SPACES = (b"  ", b"\t", b"\n ", b" \n", b" \r")
_BLANK_LINE = re.compile(rb"\n *\r?\n")


class Delimited(Part):
    def __init__(self, path: Path, reading: Reading) -> None:
        self.path, line = path, reading.skip_rows or 0
        with open_stream(path, reading.encoding) as (data, self.encoding, _):
            lines = _head(data, line)
        if lines and "\0" in lines[0]:
            raise wrong_encoding(self.encoding)
        self.line_end = "\r\n" if lines and lines[0].endswith("\r\n") else "\n"
        hint = re.fullmatch(r'"?sep=([\t ,:;|])"?\s*', lines[0]) if lines else None  # Excel's
        if hint:
            lines, line = lines[1:], line + 1
        self.separator = reading.separator or (hint[1] if hint else find_separator(lines))
        rows = first_rows(lines, self.separator, line)
        names, self.headings, self._n_lines_above = find_header(rows, reading)
        self.schema = dict.fromkeys(names, pl.String())
        self.rows = [row.cells for row in rows if row.line >= self._n_lines_above and row.cells]
        # Rows that all end in a separator have one more cell than the header, and nothing in it.
        self._width = len(names) + ({len(row) for row in self.rows} == {len(names) + 1})
        # Above each block. It fixes the width, and keeps Polars from taking the first bytes for a compressed file's.
        self._header = f"{self.separator.join(map(str, range(self._width)))}\n".encode()

    def frames(self, names: Sequence[str]) -> Iterator[tuple[pl.DataFrame, float]]:
        wanted, line = set(names), self._n_lines_above
        positions = [j for j, name in enumerate(self.schema) if name in wanted]
        with open_stream(self.path, self.encoding) as (data, _, done):
            start, block = _skip(data, line), b""
            while (block := self._next_block(data, start, block)) != self._header:
                frame, n_lines = self._parse_fast(block, positions) or self._parse_slowly(block, data, line, positions)
                yield picked(frame, range(len(names)), names), done()
                start, line = b"", line + n_lines

    def _next_block(self, data: BinaryIO, start: bytes, previous: bytes) -> bytes:
        """Whole lines up to one that is a row of the table. The last block stops short of blank rows and a footer."""
        parts = [self._header, start, data.read(BLOCK_BYTES), data.readline()]
        n_quotes = sum(_count(part, '"') for part in parts if b'"' in part)
        while line := data.readline():
            parts.append(line)
            n_quotes += line.count(b'"')
            cells = self._cells(line)
            if any(cells) and not may_be_footer(cells) and (n_quotes % 2 == 0 or len(parts) > _QUOTED_LINES):
                return b"".join(parts)
        return self._without_end(b"".join(parts), previous)

    def _cells(self, line: bytes) -> list[str]:
        """Of a line by itself, stripped."""
        return [cell.strip() for row in first_rows(lines_of(line), self.separator, 0) for cell in row.cells]

    def _without_end(self, block: bytes, previous: bytes) -> bytes:
        end, footer = len(block), False
        while self._width > 1 and (start := block.rfind(b"\n", 0, end - 1) + 1):
            cells = self._cells(block[start:end])
            if not footer and may_be_footer(cells) and leave_out(cells, self._last_rows(previous, block[:start])):
                footer = True
            elif any(cells):
                break
            end = start
        return block[:end]

    def _last_rows(self, *blocks: bytes) -> list[list[str]]:
        lines = [line for block in blocks for line in block.splitlines()[1:]]
        return list(islice(filter(any, map(self._cells, reversed(lines))), WITNESS_ROWS))

    def _parse_fast(self, block: bytes, positions: list[int]) -> tuple[pl.DataFrame, int] | None:
        """The cells and the number of lines, or None if Polars might not read the block as `split` does."""
        separator, width, spaced = self.separator, self._width, self.separator == WHITESPACE
        block = block if block.endswith(b"\n") else block + b"\n"
        if spaced and any(spaces in block for spaces in _UNEVEN_SPACES):
            if b'"' in block:
                return None
            block = b"".join([b" ".join(line.split()) + b"\n" for line in block.splitlines()])
        n_lines = _count(block, "\n")
        even = _count(block, separator) == n_lines * (width - 1)
        if not _is_regular(block, separator) or (not even and width > 1 and (spaced or _BLANK_LINE.search(block))):
            return None
        # Polars lets a long row pass if it is asked for only some columns.
        some = even and len(positions) < width == len(self.schema)
        try:
            frame = pl.read_csv(block, separator=separator, infer_schema=False, columns=positions if some else None)
        except pl.exceptions.PolarsError:
            return None
        if width > len(self.schema) and frame.to_series(width - 1).null_count() < frame.height:
            return None
        return frame if some else picked(frame, positions, list(map(str, positions))), n_lines - 1

    def _parse_slowly(self, block: bytes, data: BinaryIO, line: int, positions: list[int]) -> tuple[pl.DataFrame, int]:
        """The same, or an error that names the line. A quote that the block leaves open is closed from `data`."""
        lines, rest = lines_of(block)[1:], map(bytes.decode, data)
        rows, width, end = [], len(self.schema), line
        for row in split(lines, self.separator, line, rest=rest):
            if width == 1 or (row.cells and lines[row.line - line].strip(" \r\n")):
                self._check_length(row.cells, row.line)
                rows.append([*row.cells, *[""] * (width - len(row.cells))])
            end = row.end
        columns = {str(j): pl.Series([row[j] or None for row in rows], dtype=pl.String) for j in positions}
        return pl.DataFrame(columns), end - line

    def _check_length(self, cells: Sequence[str], line: int) -> None:
        width = len(self.schema)
        start = f"line {line + 1:,} has {plural(len(cells), 'cell')}, but the table has {plural(width, 'column')}"
        if len(cells) > self._width or any(map(str.strip, cells[width:])):
            raise RulesureError(
                f"{start}; a cell that holds {self.separator!r} must be quoted, and --separator and --skip-rows say "
                "how cells are parted and how many lines are above the table"
            )
        if self.separator == WHITESPACE and 0 < len(cells) < width:
            raise RulesureError(f"{start}; with spaces between cells, write a missing one as ?, or see --separator")


def _head(data: BinaryIO, n_skipped: int) -> list[str]:
    lines = lines_of(_skip(data, n_skipped) + data.read(_HEAD_BYTES) + data.readline())
    return [*lines[: 10 * HEAD_ROWS], *map(bytes.decode, islice(data, max(0, _LEAST_HEAD_LINES - len(lines))))]


def _skip(data: BinaryIO, n_lines: int) -> bytes:
    """Read past some lines, and return what was read beyond them, which happens where lines end in a bare return."""
    while n_lines and (lines := data.readline().splitlines(keepends=True)):
        if len(lines) > n_lines:
            return b"".join(lines[n_lines:])
        n_lines -= len(lines)
    return b""


def _count(data: bytes, character: str) -> int:
    """Several times as fast as `bytes.count`."""
    return int(np.count_nonzero(np.frombuffer(data, np.uint8) == ord(character)))


def _is_regular(data: bytes, separator: str) -> bool:
    """Whether quotes stand only around whole cells, and carriage returns only at the ends of lines."""
    codes = np.frombuffer(data, np.uint8)
    if b"\r" in data and (codes[np.flatnonzero(codes == ord("\r")) + 1] != ord("\n")).any():
        return False
    if b'"' not in data:
        return True
    quotes, edges = np.flatnonzero(codes == ord('"')), np.zeros(256, bool)
    edges[list(f'{separator}"\r\n'.encode())] = True
    return len(quotes) % 2 == 0 and bool(edges[codes[quotes[::2] - 1]].all() and edges[codes[quotes[1::2] + 1]].all())
