"""Where a table starts among the rows of a text file or a sheet, and what its columns are called."""

import re
import warnings
from collections import Counter
from collections.abc import Sequence
from itertools import count, zip_longest
from typing import NamedTuple

from rulesure.errors import Notice, RulesureError
from rulesure.table.cells import dates, numbers
from rulesure.table.column import MISSING_WORDS
from rulesure.table.reading import Reading
from rulesure.table.table import MAX_COLUMNS

HEAD_ROWS = 100
_JUDGED_COLUMNS = 100


class Row(NamedTuple):
    line: int  # the number of lines above it
    end: int  # and up to its end, since a quoted cell may span several
    cells: Sequence[str]


class Header(NamedTuple):
    names: list[str]
    headings: dict[str, str]  # as `Part.headings`
    n_lines: int  # above the first row of the table


def find_header(rows: Sequence[Row], reading: Reading) -> Header:
    """From the first rows. Those above the table that fill at most half of its columns are a title."""
    filled = [
        Row(line, end, [cell.strip() for cell in cells]) for line, end, cells in rows if any(map(str.strip, cells))
    ]
    if not filled:
        raise RulesureError("it is empty" + (" below the rows that --skip-rows skips" if reading.skip_rows else ""))
    if (width := max(len(row.cells) for row in filled)) > MAX_COLUMNS:
        raise RulesureError(f"it has {width:,} columns; the limit is {MAX_COLUMNS:,}")
    if reading.header is None or reading.skip_rows is None:
        survey = _Survey(filled)
        filled = filled[survey.title_length() :] if reading.skip_rows is None else filled
        if reading.header is None:
            survey.check_header(filled, settled=reading.skip_rows is not None)
    first = filled[0].line
    if reading.header is False:
        width = Counter(len(row.cells) for row in filled).most_common(1)[0][0]
        names = [f"column_{position}" for position in range(1, max(width, len(filled[0].cells)) + 1)]
        return Header(names, {}, first)
    headings = next(row.cells for row in rows if row.line == first)
    names = name_columns(headings)
    changed = {name: heading for name, heading in zip(names, headings, strict=True) if name != heading}
    return Header(names, changed, filled[0].end)


def name_columns(headings: Sequence[str]) -> list[str]:
    """A blank name becomes column_N by its position, and a repeated one gets a number."""
    given = [heading.strip() for heading in headings]
    taken, repeated = set(given), dict[str, int]()
    names: dict[str, None] = {}
    for position, heading in enumerate(given, 1):
        name = heading or f"column_{position}"
        if name in names or (not heading and name in taken):
            name = next(free for n in count(repeated.get(heading, 1) + 1) if (free := f"{name}_{n}") not in taken)
            repeated[heading] = int(name.rpartition("_")[2])
        taken.add(name)
        names[name] = None
    if heading := next(filter(None, repeated), ""):
        second = list(names)[given.index(heading, given.index(heading) + 1)]
        warnings.warn(Notice(f"several columns are named {heading!r}; the second is read as {second!r}"), stacklevel=2)
    return list(names)


class _Survey:
    """What the columns hold, judged by the first rows. A word above a column of numbers or dates is a name."""

    def __init__(self, rows: Sequence[Row]) -> None:
        self._rows = rows
        columns = list(zip_longest(*(row.cells for row in rows), fillvalue=""))
        middle = max(len(rows) // 2, min(2, len(rows) - 1))  # the rows from here on are surely data
        self._n_used = sum(any(column[middle:]) for column in columns)
        ends = range(len(columns))
        judged = sorted({*ends[: _JUDGED_COLUMNS // 2], *ends[-_JUDGED_COLUMNS // 2 :]})
        self._counts = {j: Counter(columns[j]) for j in judged}
        lower = {j: [c for c in columns[j][middle:][-12:] if c not in MISSING_WORDS] for j in judged}
        self._numeric = [j for j, cells in lower.items() if sum(map(_is_value, cells)) > 0.6 * len(cells)]

    def title_length(self) -> int:
        """The rows above the first that is wide enough, unless that one is data and the one above it may name it."""
        wide = [2 * sum(map(bool, row.cells)) > self._n_used for row in self._rows]
        start = wide.index(True) if True in wide else 0
        if start and self._values(self._rows[start]) > self._names(self._rows[start]):
            while start and len(self._rows[start - 1].cells) >= len(self._rows[start].cells):
                start -= 1
                if self._names(self._rows[start]):
                    break
        return start

    def check_header(self, rows: Sequence[Row], *, settled: bool) -> None:
        """Raise unless the first row, and only that, reads as names."""
        first = rows[0]
        if self._reads_as_data(first) and not _counts_up(first.cells):
            raise RulesureError(
                f"line {first.line + 1} ({_shown(first)}) looks like a row of the table, not like the columns' names; "
                "pass --no-header to name them column_1, column_2 and so on, or --header if these are the names"
            )
        lower = [row for row in rows[1:10] if 2 * self._names(row) > len(self._numeric) and not self._values(row)]
        if not settled and lower and len(rows) > 2 and sum(map(bool, lower[-1].cells)) >= sum(map(bool, first.cells)):
            second = lower[-1]
            if self._names(second) > 1 or not any(self._values(row) for row in rows[1:] if row.line < second.line):
                raise RulesureError(
                    f"line {first.line + 1} ({_shown(first)}) and line {second.line + 1} ({_shown(second)}) both look "
                    f"like the columns' names; pass --skip-rows {second.line} if the lower one is, or --header if the "
                    "upper one is"
                )

    def _reads_as_data(self, row: Row) -> bool:
        names, values = self._names(row), self._values(row)
        if names or values:
            return values > names
        copies = sum(other.cells == row.cells for other in self._rows)
        recurring = [self._counts[j][cell] > copies for j, cell in enumerate(row.cells) if cell and j in self._counts]
        return 2 * sum(recurring) > len(recurring)

    def _values(self, row: Row) -> int:
        cells = (row.cells[j] for j in self._numeric if j < len(row.cells) and row.cells[j])
        return sum(cell in MISSING_WORDS or _is_value(cell) for cell in cells)

    def _names(self, row: Row) -> int:
        cells = ((j, row.cells[j]) for j in self._numeric if j < len(row.cells))
        return sum(c not in MISSING_WORDS and self._counts[j][c] == 1 and not _is_value(c) for j, c in cells)


def _is_value(cell: str) -> bool:
    return len(cell) < 64 and bool(numbers.LOOK.fullmatch(cell) or dates.LOOK.fullmatch(cell))


def _counts_up(cells: Sequence[str]) -> bool:
    """Whether the numbers in a row are 0, 1, 2 and so on, as pandas names columns, or years in a row."""
    found = [cell for cell in cells if _is_value(cell)]
    start = int(found[0]) if found and re.fullmatch("19[0-9]{2}|20[0-9]{2}", found[0]) else 0
    return len(found) >= 3 and found == [str(start + step) for step in range(len(found))]


def _shown(row: Row) -> str:
    cells = [cell[:20] for cell in row.cells if cell]
    return ", ".join(cells[:3]) + (", ..." if len(cells) > 3 else "")
