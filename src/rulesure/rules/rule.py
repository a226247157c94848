"""Conditions and rules. A rule prints as the SQL `WHERE` clause that selects exactly the rows it covers."""

import sys
from collections.abc import Iterable
from typing import Literal, TypeAlias

import msgspec

from rulesure.errors import RulesureError
from rulesure.rules.quoting import quote_name, quote_value, sql_test
from rulesure.table.column import Value

Operator: TypeAlias = Literal["<=", "<", ">", ">=", "in", "not in", "is null", "is not null"]
COMPARISONS = ("<=", "<", ">", ">=")
MEMBERSHIPS = ("in", "not in")
NEGATED: dict[Operator, Operator] = {"<=": ">", "<": ">=", "in": "not in", "is null": "is not null"}
NEGATED |= {after: before for before, after in NEGATED.items()}
MAX_COUNT = 1e30


class Record(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Immutable plain data, whose types are checked when it is read from JSON."""


class Condition(Record, frozen=True):
    """A test of one column. A missing value fails it, unless `or_missing` is set or it is `is null`."""

    column: str
    operator: Operator
    value: Value | tuple[Value, ...] | None = None  # a threshold (dates as ISO 8601 text), or the listed values
    or_missing: bool = False

    def __post_init__(self) -> None:
        if self.operator in COMPARISONS:
            fits = not isinstance(self.value, bool) and _is_value(self.value)
        elif self.operator in MEMBERSHIPS:
            fits = isinstance(self.value, tuple) and len(self.value) > 0 and all(map(_is_value, self.value))
        else:
            fits = self.operator in ("is null", "is not null") and self.value is None and not self.or_missing
        if not fits:
            raise RulesureError(f"{self.operator!r} on column {self.column!r} cannot take the value {self.value!r}")

    def __str__(self) -> str:
        return conjunction_text((self,))


class Rule(Record, frozen=True):
    """A conjunction of conditions that votes for a class."""

    conditions: tuple[Condition, ...]
    label: Value
    weight: float = 1.0
    counts: tuple[int | float, ...] = ()  # training rows of each class; sums of sample weights where there were any

    def __post_init__(self) -> None:
        if not self.conditions:
            raise RulesureError("a rule needs at least one condition")
        if not 0 <= self.weight <= 1e6:
            raise RulesureError(f"a rule's weight must be between 0 and a million, not {self.weight}")
        if min(self.counts, default=0) < 0 or not sum(self.counts) < MAX_COUNT:
            raise RulesureError("a rule's counts must be finite, and none negative")

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(condition.column for condition in self.conditions))

    def __str__(self) -> str:
        return conjunction_text(self.conditions)


def listed_values(rules: Iterable[Rule]) -> dict[str, list[Value]]:
    """For each column that the rules use, the values that they list, if any."""
    listed: dict[str, list[Value]] = {}
    for condition in (condition for rule in rules for condition in rule.conditions):
        listed.setdefault(condition.column, []).extend(condition.value if isinstance(condition.value, tuple) else ())
    return listed


def _is_value(value: object) -> bool:
    """Text, a boolean or a finite number, of Python's own types: NumPy's would print as `np.float64(1.5)`."""
    return type(value) in (str, bool) or (type(value) in (int, float) and abs(value) <= sys.float_info.max)  # type: ignore[arg-type]


def conjunction_text(conditions: tuple[Condition, ...]) -> str:
    """Neighbouring conditions on one column share one `OR x IS NULL`."""
    groups: list[list[Condition]] = []
    for condition in conditions:
        last = groups[-1][-1] if groups else None
        if last and last.column == condition.column and last.or_missing and condition.or_missing:
            groups[-1].append(condition)
        else:
            groups.append([condition])
    parts = []
    for group in groups:
        text = " AND ".join(map(_test_text, group))
        if group[0].or_missing:
            text = f"({text})" if len(group) > 1 else text
            text = f"({text} OR {quote_name(group[0].column)} IS NULL)"
        parts.append(text)
    return " AND ".join(parts)


def _test_text(condition: Condition) -> str:
    return sql_test(quote_name(condition.column), condition.operator, condition.value, quote_value)
