"""One typed column, whatever library it came from.

Kind                values                               missing
number              any integer or float array           NaN, or the `missing` mask
date, datetime      int64 days or microseconds from 1970 the `missing` mask
category, boolean   integer positions in `levels`        -1
"""

import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Literal, Self, TypeAlias

import numpy as np

Kind: TypeAlias = Literal["number", "date", "datetime", "category", "boolean"]
Value: TypeAlias = str | bool | int | float

NOMINAL_KINDS = ("category", "boolean")
TIME_UNITS = {"date": "datetime64[D]", "datetime": "datetime64[us]"}
MISSING_WORDS = frozenset({"", "?", "NA", "N/A", "n/a", "#N/A", "NULL", "null", "NaN", "nan"})  # in files
TRUTHS = dict.fromkeys(["true", "t", "yes", "y"], True) | dict.fromkeys(["false", "f", "no", "n"], False)


@dataclass(slots=True)
class Column:
    name: str
    kind: Kind
    values: np.ndarray
    missing: np.ndarray | None = None
    levels: tuple[Value, ...] = ()
    ranked: bool = False  # whether the order of `levels` means something
    vouched: bool = False  # whether its user has said that it is no identifier

    @property
    def is_nominal(self) -> bool:
        return self.kind in NOMINAL_KINDS

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, rows: np.ndarray | slice) -> Self:
        return replace(self, values=self.values[rows], missing=None if self.missing is None else self.missing[rows])

    def is_missing(self) -> np.ndarray:
        if self.is_nominal:
            return self.values < 0
        if self.missing is not None:
            return self.missing
        return self.values != self.values

    def to_floats(self) -> np.ndarray:
        """An ordered column's values, with NaN where they are missing."""
        return self.values if self.missing is None else np.where(self.missing, np.nan, self.values)


def spell(value: Value) -> str:
    """The text by which categories and labels are matched, so that 7, 7.0 and '7' are one value."""
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return str(value)


def fold(text: str) -> str:
    """What is left of a name or a label once letter case, spacing and the form of its characters are set aside."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def spell_parsed(text: str) -> str:
    """How text is spelled once it has been read as a number or a boolean: '007' as 7, and 'Yes' as true."""
    for number in int, float:
        with suppress(ValueError):
            return spell(number(text))
    return spell(TRUTHS.get(text.lower(), text))


def first_few(values: Sequence[Value]) -> str:
    """Names or classes as a message lists them."""
    return ", ".join(map(repr, values[:12])) + (", ..." if len(values) > 12 else "")
