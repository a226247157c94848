"""Plain text in which users' text stays text: no markup is read, and no control character is passed on."""

import math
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


def magnitude(number: float) -> str:
    """Two or three significant digits, for a figure that may be 0.5 or 1e15."""
    if not math.isfinite(number):
        return "-" if math.isnan(number) else "over 1e308"
    if 9.95 <= number < 99_950:
        return f"{float(f'{number:.3g}'):,.0f}"
    digits, _, power = f"{number:{'.2g' if number < 9.95 else '.1e'}}".partition("e")
    return f"{digits}e{int(power)}" if power else digits


def points(difference: float) -> str:
    """A difference of two shares, in percentage points."""
    if math.isnan(difference):
        return "-"
    return f"{100 * difference:z.{2 if 0 < abs(difference) < 0.01 else 1}f} points"


def percent(share: float | None) -> str:
    return "-" if share is None else f"{share:.{_decimals(share)}%}"


def at_least(share: float) -> str:
    """A lower limit, rounded down so that it stays true."""
    scale = 100 * 10 ** _decimals(share)
    return percent(math.floor(share * scale) / scale)


def at_most(share: float) -> str:
    scale = 100 * 10 ** _decimals(share)
    return percent(math.ceil(share * scale) / scale)


def _decimals(share: float) -> int:
    """More near 0 and 1, where a rare class lives."""
    return 3 if 0 < min(share, 1 - share) < 0.001 else 1


def fraction(right: float, covered: float) -> str:
    return f"{round(right, 1):,}/{round(covered, 1):,}"
