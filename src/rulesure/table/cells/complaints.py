"""What is said of cells that cannot be read: the row, the value, and the option that settles it."""

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

import numpy as np
import polars as pl

from rulesure.errors import RulesureError
from rulesure.table.cells import dates, numbers
from rulesure.table.cells.spellings import Attempt, contradicts

Rows: TypeAlias = Sequence[int] | np.ndarray | pl.Series  # each row's position in the whole table

WANTED = {"number": "a number", "date": "a date", "boolean": "true or false"}


class Place(NamedTuple):
    name: str
    text: pl.Series
    rows: Rows | None

    def holds(self, where: pl.Series) -> str:
        found = where.arg_true()
        row = found[0] if self.rows is None else int(self.rows[found[0]])
        others = f" (one of {len(found):,} such rows)" if len(found) > 1 and self.rows is None else ""
        return f"row {row + 1:,} holds {self.text[found[0]][:40]!r}{others}"

    def strays(self, attempt: Attempt) -> pl.Series:
        return attempt.parsed.is_null() & self.text.is_not_null()

    def first_stray(self, attempt: Attempt) -> str:
        return self.text[self.strays(attempt).arg_true()[0]]


def stray_cells(place: Place, attempt: Attempt, kind: str, *, in_training: bool) -> RulesureError:
    value, wanted, forced = place.first_stray(attempt), WANTED[kind], f"--type {place.name}={kind}"
    way = contradicts(attempt, value)
    if isinstance(way, numbers.Numbers):
        wanted, advice = f"a number with a decimal {numbers.MARKS[way.decimal]}", "correct the file, or see --decimal"
    elif isinstance(way, dates.Dates):
        wanted = f"a date with the {'day' if way.day_first else 'month'} first"
        advice = "correct the file, or see --day-first and --month-first"
    elif kind == "number" and (unit := numbers.unit_of([value])):
        advice = f"pass {forced} to read the numbers without {unit!r}"
    else:
        advice = f"correct the file, or pass {forced} to take such cells as missing"
    if in_training:
        advice += f"; --type {place.name}=text keeps them as text, and --exclude leaves the column out"
    where = place.holds(place.strays(attempt))
    return RulesureError(f"column {place.name!r} should hold {wanted}, but {where}; {advice}")


def ambiguity(place: Place, attempt: Attempt) -> RulesureError:
    first, *others = attempt.rivals.values()
    start = f"in column {place.name!r}, {place.holds(first.ne_missing(others[0]) if others else first.is_not_null())}"
    if first.dtype.is_numeric():
        return RulesureError(
            f"{start}, and nothing in the file shows whether that mark is a decimal one or parts the thousands; "
            "pass --decimal point or --decimal comma"
        )
    doubt = "which is the day and which the month" if others else "that the day, and not the year, comes first"
    return RulesureError(f"{start}, and nothing in the column shows {doubt}; pass --day-first or --month-first")
