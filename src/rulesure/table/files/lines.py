"""Lines of delimited text as cells, by Python's own reader: slow, but it takes what Polars cannot, and says where."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice

from rulesure.errors import RulesureError
from rulesure.table.files.header import HEAD_ROWS, Row
from rulesure.table.reading import WHITESPACE

_SEPARATORS = "\t;|,"  # of equally good ones, the first: commas also occur inside the cells of the others


def lines_of(data: bytes) -> list[str]:
    """With their ends, which may be those of Unix, Windows or the old Mac."""
    return [line.decode() for line in data.splitlines(keepends=True)]


def split(
    lines: list[str], separator: str, line: int, *, rest: Iterable[str] = (), strict: bool = True
) -> Iterator[Row]:
    """The rows that start in the lines, of which `line` are above the first. The last row may end in the `rest`."""
    source: Iterable[str] = chain(lines, rest)
    if separator == WHITESPACE:
        source = (text.replace("\t", " ").strip() + "\n" for text in source)
    padded = separator == WHITESPACE or _has_padded_quotes("".join(lines), re.escape(separator))
    reader, above = csv.reader(source, delimiter=separator, skipinitialspace=padded, strict=strict), line
    try:
        while reader.line_num < len(lines):
            cells = next(reader)
            yield Row(line, line := above + reader.line_num, cells)
    except csv.Error as error:
        long = f", or a cell has over {csv.field_size_limit():,} characters" if "limit" in str(error) else ""
        raise RulesureError(
            f"a double quote is out of place in the row that starts on line {line + 1:,}{long}; "
            "a cell that holds a double quote must be quoted, with that quote doubled"
        ) from error


def _has_padded_quotes(text: str, separator: str) -> bool:
    """As in `a, "b, c"`. Only then are the spaces before a cell dropped."""
    return any(re.findall(f'(?:^|[{separator}\r\n])(?:"(?:[^"]|"")*+"|( +"))', text))


def first_rows(lines: list[str], separator: str, line: int) -> list[Row]:
    """The rows that the layout is judged by. A fault in them is left for the reading proper to find."""
    rows: list[Row] = []
    with suppress(RulesureError):
        rows.extend(islice(split(lines, separator, line, strict=False), HEAD_ROWS))
    return rows


def find_separator(lines: list[str]) -> str:
    """The mark that splits most of the first lines, and into the same number of cells. One column has a comma."""
    text = "".join(lines[:HEAD_ROWS])

    def score(separator: str) -> tuple[float, float]:
        rows = first_rows(lines, separator, 0) if separator in text else []
        widths = [len(row.cells) for row in rows if any(row.cells)]
        counts = Counter(width for width in widths if width > 1)
        return (counts.total() / len(widths), max(counts.values()) / len(widths)) if counts else (0.0, 0.0)

    scores = {separator: score(separator) for separator in _SEPARATORS}
    best = max(scores, key=scores.__getitem__)
    if (splits := scores[best][0]) < 1 and score(WHITESPACE)[1] >= (1 if splits >= 0.5 else 0.8):
        return WHITESPACE
    return best if splits > 0.5 or (splits and best in next(filter(str.strip, lines))) else ","
