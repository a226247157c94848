"""Numbers as people write them: 1234.5, 1,234.5, 1.234,5, 1 234,5, (12), 12-, $12."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

import polars as pl

from rulesure.table.cells.stacks import patched

MARKS = {".": "point", ",": "comma"}
_CURRENCIES = "$€£¥₽₹₩₴₺₪"
_GAPS = " '’\u00a0\u202f\u2009"
_DIGITS = rf"(?:[0-9](?:[0-9.,{_GAPS}]*[0-9.,])?|[.,][0-9]+)(?:[eE][+-]?[0-9]+)?"
_UNIT = rf"[{_CURRENCIES}%]|(?<=\s)[^\W\d_]{{1,3}}"

LOOK = re.compile(
    rf"[(+\-−]?(?P<before>[{_CURRENCIES}])?\s?[+\-−]?{_DIGITS}\s?(?P<after>{_UNIT})?[)\-]?|[+-]?(?i:inf|infinity)"
)
_TWO_WAYS = re.compile(r"[^0-9]*[1-9][0-9]{0,2}[.,][0-9]{3}[^0-9]*")


def _magnitude(decimal: str) -> str:
    """The pattern of a number with no sign. Thousands come in threes, or in twos as in India."""
    groups = r"(?:,[0-9]{3})+|(?:,[0-9]{2})+,[0-9]{3}" if decimal == "." else r"(?:\.[0-9]{3})+"
    whole = rf"[1-9][0-9]{{0,2}}(?:{groups}|(?:[{_GAPS}][0-9]{{3}})+)|[0-9]+"
    return rf"(?:(?:{whole})(?:[{decimal}][0-9]*)?|[{decimal}][0-9]+)(?:[eE][+-]?[0-9]+)?"


_NUMBER = {mark: r"^(?:[+\-−]?{0}|\({0}\)|{0}-)$".format(_magnitude(mark)) for mark in MARKS}


@dataclass(frozen=True, slots=True)
class Numbers:
    """One way to write numbers. Called on tidy text, it gives null where a cell is not written so."""

    decimal: str
    unit: str = ""

    def __call__(self, text: pl.Series) -> pl.Series:
        if self.decimal == ".":
            plain = text
        else:  # swap the marks, so that a point fails
            plain = text.str.replace(".", "?", literal=True).str.replace(",", ".", literal=True)
        return patched(plain.cast(pl.Float64, strict=False), text, self._formatted)

    def _formatted(self, text: pl.Series) -> pl.Series:
        if self.unit:
            text = text.str.replace(rf"\s?{pl.escape_regex(self.unit)}\s?", "")
        thousands = "," if self.decimal == "." else "."
        changes = {**dict.fromkeys(f"{_GAPS}{thousands}()−", ""), self.decimal: "."}
        size = text.str.replace_many(changes).str.strip_chars("+-").cast(pl.Float64, strict=False)
        sign = 1 - 2 * text.str.contains("^[(−-]|-$").cast(pl.Int8)
        return (size * sign).set(~text.str.contains(_NUMBER[self.decimal]), None)


def whole_numbers(text: pl.Series) -> pl.Series:
    return text.cast(pl.Int64, strict=False)


def floats(text: pl.Series) -> pl.Series:
    return text.cast(pl.Float64, strict=False).fill_nan(None)


def whole_if_exact(values: pl.Series) -> pl.Series:
    """Floats as integers, if all of them are whole and none is large enough to have been rounded."""
    return values.cast(pl.Int64) if ((values == values.floor()) & (values.abs() < 2**53)).all() else values


def unit_of(cells: Iterable[str]) -> str:
    """The first currency sign, percent sign or short word that stands beside a number."""
    matches = (LOOK.fullmatch(cell) for cell in cells if cell.strip("0123456789.,-"))
    found = (match["before"] or match["after"] for match in matches if match)
    return next(filter(None, found), "")


def is_currency(unit: str) -> bool:
    return len(unit) == 1 and unit in _CURRENCIES


def mark_shown(cells: Iterable[str]) -> str | None:
    """The decimal mark of the first number that can be read with only one: 1,5 shows it, and 1,500 does not."""
    for cell in cells:
        if ("." in cell or "," in cell) and not _TWO_WAYS.fullmatch(cell):
            bare = cell.strip(f" {_CURRENCIES}%")
            if len(marks := [mark for mark in MARKS if re.match(_NUMBER[mark], bare)]) == 1:
                return marks[0]
    return None
