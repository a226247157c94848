"""The price of a rule: minus the logarithm of its weight in a prefix code that is fixed before any row is seen.

Each choice below spends weights that add up to at most 1, so those of all rules do too. docs/guarantees.md has the code
as a table, and the bound that follows from it.
"""

import re
from collections.abc import Iterable
from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal
from math import log
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from rulesure.rules import Condition
from rulesure.table import Column

_OPERATORS = {"<=": 1 / 4, ">": 1 / 4, "in": 1 / 4, "not in": 1 / 8, "is null": 1 / 16, "is not null": 1 / 16}
_EXPONENT_DECAY = 0.7
_MOMENT_FIELDS = (12, 31, 24, 60, 60, 10**6)  # after the year
_MOMENT_STARTS = (1, 1, 0, 0, 0, 0)


class Price(NamedTuple):
    nats: float
    spent: int  # rows that the description points at


def price_of(conditions: Iterable[Condition], n_columns: int, n_rows: int) -> Price:
    """`n_columns` counts all of the table's columns. Every listed value must occur among its `n_rows` rows."""
    nats, spent = 0.0, 0
    for condition in conditions:
        nats += log(2) + log(n_columns) - log(_OPERATORS[condition.operator])  # one more condition, on which column
        if condition.value is None:
            continue
        nats -= log(1 / 4 if condition.or_missing else 3 / 4)
        if isinstance(condition.value, tuple):  # a category is whatever some row holds
            nats, spent = nats + len(condition.value) * log(2 * n_rows), spent + len(condition.value)
        elif isinstance(condition.value, str):
            nats += _moment_nats(condition.value) - log(1 / 16)
        else:
            nats += _number_nats(condition.value)
    return Price(nats, spent)


def cheaper_forms(condition: Condition, column: Column) -> list[Condition]:
    """Forms of a condition that the code can write for these rows: as it is, then with fewer digits."""
    value = condition.value
    if isinstance(value, tuple):
        held = {column.levels[code] for code in np.unique(column.values).tolist() if code >= 0}
        return [replace(condition, value=tuple(listed for listed in value if listed in held))]
    if not isinstance(value, int | float):
        return [condition]
    contexts = [Context(digits, way) for digits in (2, 1) for way in (ROUND_FLOOR, ROUND_CEILING)]
    rounded = [context.create_decimal(repr(value)) for context in contexts]
    numbers = [int(n) if n == int(n) and abs(n) < 2**63 else float(n) for n in rounded if abs(n) < 1e308]
    return [replace(condition, value=number) for number in dict.fromkeys([value, *numbers, 0])]


def _number_nats(number: float) -> float:
    if number == 0:
        return -log(2 / 16)
    decimal = Decimal(repr(number)).normalize()
    n_digits = len(decimal.as_tuple().digits)
    sign = -log((10 if number > 0 else 3) / 16)
    exponent = -log((1 - _EXPONENT_DECAY) / (1 + _EXPONENT_DECAY)) - abs(decimal.adjusted()) * log(_EXPONENT_DECAY)
    return sign + exponent + n_digits * log(2) + log(9) + (n_digits - 1) * log(10)


def _moment_nats(text: str) -> float:
    """Its form, of three; its year; how many more fields it needs; and those fields."""
    year, *fields = map(int, re.findall(r"\d+", text))
    shown = max((position + 1 for position, field in enumerate(fields) if field != _MOMENT_STARTS[position]), default=0)
    return log(4) + log(10_000) + (year // 10_000 + 1) * log(2) + log(7) + sum(map(log, _MOMENT_FIELDS[:shown]))
