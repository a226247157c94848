"""Where a condition holds. Comparisons are exact, whatever the type in which a number arrives."""

import math
import operator
import re
from collections.abc import Callable, Mapping

import numpy as np

from rulesure.errors import RulesureError
from rulesure.rules.rule import COMPARISONS, MEMBERSHIPS, NEGATED, Condition, Record
from rulesure.table import Column, Kind, find_column
from rulesure.table.column import MISSING_WORDS, TIME_UNITS, spell, spell_parsed

Test = Callable[[slice], np.ndarray]

_COMPARE = {"<=": operator.le, "<": operator.lt, ">": operator.gt, ">=": operator.ge}
_MOMENT = re.compile(r"\d{4,5}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d{1,6})?)?)?", re.ASCII)
_MICROSECONDS_A_DAY = 86_400_000_000


class ColumnType(Record, frozen=True, omit_defaults=True):
    name: str
    kind: Kind
    literals: tuple[str, ...] = ()  # categories, such as 'NA', that a file's reader would otherwise take for missing

    @classmethod
    def of(cls, column: Column) -> "ColumnType":
        literals = MISSING_WORDS.intersection(column.levels) if column.levels else ()
        return cls(column.name, column.kind, tuple(sorted(literals)))


def check_condition(condition: Condition, kinds: Mapping[str, Kind]) -> None:
    """Raise unless the condition makes sense for its column."""
    kind, value = kinds.get(condition.column) or kinds[find_column(kinds, condition.column)], condition.value
    if condition.operator in COMPARISONS:
        fits = (
            isinstance(value, str) and _is_moment(value)
            if kind in TIME_UNITS
            else kind == "number" and not isinstance(value, str)
        )
    elif isinstance(value, tuple):
        wanted = {"boolean": (bool,), "number": (int, float), "category": (str, bool, int, float)}.get(kind, ())
        fits = all(type(listed) in wanted for listed in value)
    else:
        fits = True
    if not fits:
        raise RulesureError(f"{condition} does not fit column {condition.column!r}, whose type is {kind}")


def _is_moment(text: str) -> bool:
    try:
        return bool(_MOMENT.fullmatch(text)) and not np.isnat(np.datetime64(text, "us"))
    except ValueError:
        return False


def conform(column: Column, kind: Kind) -> Column:
    """The column as the kind that a model knows it by, or an error."""
    if column.kind == kind or (kind, column.kind) == ("category", "boolean"):
        return column
    name, missing = column.name, column.is_missing()
    if missing.all():
        return Column(name, kind, np.full(len(column), -1), missing)
    match kind, column.kind:
        case "date", "datetime":
            return Column(name, kind, column.values // _MICROSECONDS_A_DAY, missing)
        case "datetime", "date":
            return Column(name, kind, column.values * _MICROSECONDS_A_DAY, missing)
        case "number", "boolean":
            return Column(name, kind, column.values, missing)
        case "boolean", "number" if (missing | (column.values == 0) | (column.values == 1)).all():
            return Column(name, kind, np.where(missing, -1, column.values).astype(np.int8), None, (False, True))
        case "category", "number":
            levels, codes = np.unique(column.values, return_inverse=True)
            return Column(name, kind, np.where(missing, -1, codes), None, tuple(levels.tolist()))
        case _, "category":
            from rulesure.table.cells import parse_column

            return conform(parse_column(column, kind), kind)
    raise RulesureError(f"column {name!r} is of type {column.kind}, but the model was fitted on type {kind}")


def prepare(condition: Condition, column: Column) -> Test:
    """The function that says where, among a slice of the column's rows, the condition holds."""
    if condition.operator == "is null":
        return lambda rows: column[rows].is_missing()
    if condition.operator == "is not null":
        return lambda rows: ~column[rows].is_missing()

    values, negated = column.values, condition.operator == "not in"
    if column.is_nominal:
        listed = set(map(spell, condition.value))  # type: ignore[arg-type]
        if column.levels and not isinstance(column.levels[0], str):
            listed = set(map(spell_parsed, listed))
        passes = np.array([*((spell(level) in listed) != negated for level in column.levels), condition.or_missing])
        return lambda rows: passes.take(values[rows], mode="wrap")

    if condition.operator in MEMBERSHIPS:
        ends = [(_limit(v, column, "<="), _limit(v, column, ">=")) for v in condition.value]  # type: ignore[union-attr]
        exact = np.array([low for low, high in ends if low == high], object)
        present: Test = lambda rows: np.isin(values[rows], exact, invert=negated)  # noqa: E731
    else:
        compare, limit = _COMPARE[condition.operator], _limit(condition.value, column, condition.operator)
        if column.missing is None:  # NaN fails every comparison, so passing it is failing the opposite one
            if not condition.or_missing:
                return lambda rows: compare(values[rows], limit)
            opposite = _COMPARE[NEGATED[condition.operator]]
            return lambda rows: ~opposite(values[rows], limit)
        present = lambda rows: compare(values[rows], limit)  # noqa: E731
    if condition.or_missing:
        return lambda rows: present(rows) | column[rows].is_missing()
    return lambda rows: present(rows) & ~column[rows].is_missing()


def _limit(threshold: object, column: Column, operator: str) -> int | np.floating:
    """The value of the column's own type that compares with every such value as the threshold does."""
    down = operator in ("<=", ">")
    if isinstance(threshold, str):
        ticks = int(np.datetime64(threshold, "us").astype(np.int64))
        step = _MICROSECONDS_A_DAY if column.kind == "date" else 1
        return ticks // step if down else -(-ticks // step)
    assert isinstance(threshold, int | float)
    if column.values.dtype.kind != "f":
        return math.floor(threshold) if down else math.ceil(threshold)
    with np.errstate(over="ignore"):
        nearest = column.values.dtype.type(threshold)
        if float(nearest) > threshold if down else float(nearest) < threshold:  # Python compares int and float exactly
            return np.nextafter(nearest, nearest.dtype.type(-np.inf if down else np.inf))
    return nearest
