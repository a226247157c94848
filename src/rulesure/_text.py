"""Plain text in which users' text stays text: no markup is read, and no control character is passed on."""

import re
from collections.abc import Iterable, Sequence

from rich.cells import cell_len

# Control characters, and the marks that reverse the direction of writing.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def printable(text: object) -> str:
    """The text on one line, with its control characters spelled as escapes."""
    return _UNPRINTABLE.sub(lambda found: found[0].encode("unicode_escape").decode(), str(text))


def tabulate(rows: Iterable[Sequence[object]], align: str) -> list[str]:
    """Rows as lines with aligned columns, one letter of `align` a column: `l` left, `r` right.

    Lines are never cut or wrapped, so that a rule can be copied whole.
    """
    cells = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]

    def pad(cell: str, width: int, side: str) -> str:
        space = " " * (width - cell_len(cell))
        return cell + space if side == "l" else space + cell

    return ["  ".join(map(pad, row, widths, align)).rstrip() for row in cells]


def plural(count: float, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
