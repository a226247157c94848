"""Reading a SQL `WHERE` clause as conditions. sqlglot parses it; only what a rule can mean is accepted."""

import math
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import sqlglot
from msgspec.structs import replace
from sqlglot import exp

from rulesure.errors import RulesureError
from rulesure.rules.evaluation import check_condition
from rulesure.rules.rule import COMPARISONS, NEGATED, Condition, Operator
from rulesure.table import Kind, Value, find_column

MAX_CLAUSE = 20_000

_OPERATORS: dict[type, Operator] = {
    exp.LTE: "<=",
    exp.LT: "<",
    exp.GT: ">",
    exp.GTE: ">=",
    exp.EQ: "in",
    exp.NEQ: "not in",
}
_MIRRORED: dict[Operator, Operator] = {"<=": ">=", "<": ">", ">": "<", ">=": "<="}


def parse_where(clause: str, kinds: Mapping[str, Kind]) -> tuple[Condition, ...]:
    """The conditions of a conjunction. Two bounds on one side of a column become the tighter one."""
    if len(clause) > MAX_CLAUSE:
        raise RulesureError(f"the rule takes {len(clause):,} characters; the limit is {MAX_CLAUSE:,}")
    try:
        conditions = list(_conjunction(exp.condition(clause), kinds))
    except (sqlglot.errors.SqlglotError, RecursionError) as error:
        hint = "text goes in single quotes, and an unusual column name in double quotes"
        raise RulesureError(f"cannot read {clause[:80]!r}; {hint}") from error
    merged: dict[object, Condition] = {}
    for condition in conditions:
        check_condition(condition, kinds)
        is_bound = condition.operator in COMPARISONS
        key = (condition.column, condition.operator[0]) if is_bound else condition
        merged[key] = _tighter(merged[key], condition) if is_bound and key in merged else condition
    return tuple(merged.values())


def _tighter(first: Condition, second: Condition) -> Condition:
    def slack(bound: Condition) -> tuple[Any, int]:
        limit: Any = np.datetime64(bound.value, "us").astype(int) if isinstance(bound.value, str) else bound.value
        return limit if bound.operator[0] == "<" else -limit, len(bound.operator)

    return replace(min(first, second, key=slack), or_missing=first.or_missing and second.or_missing)


def _conjunction(node: exp.Expr, kinds: Mapping[str, Kind]) -> Iterator[Condition]:
    node = node.unnest()
    if isinstance(node, exp.And):
        for part in node.flatten():
            yield from _conjunction(part, kinds)
    elif isinstance(node, exp.Or):
        yield from _or_missing(node, kinds)
    elif isinstance(node, exp.Between) and not node.args.get("symmetric"):
        name = _name(node.this, kinds)
        yield from (Condition(name, ">=", _value(node.args["low"])), Condition(name, "<=", _value(node.args["high"])))
    elif isinstance(node, exp.Not):
        inner, *others = _conjunction(node.this, kinds)
        if others or inner.or_missing:
            raise _unsupported(node)
        yield replace(inner, operator=NEGATED[inner.operator])
    elif type(node) in _OPERATORS and type(node.this) in _OPERATORS:  # 200 < x < 750
        yield from _conjunction(node.this, kinds)
        yield _comparison(_OPERATORS[type(node)], node.this.expression, node.expression, kinds)
    else:
        yield _test(node, kinds)


def _or_missing(node: exp.Or, kinds: Mapping[str, Kind]) -> Iterator[Condition]:
    sides = [list(_conjunction(side, kinds)) for side in (node.this, node.expression)]
    for tests, (null, *more) in sides, sides[::-1]:
        if (
            null.operator == "is null"
            and not more
            and all(t.column == null.column and t.value is not None for t in tests)
        ):
            return (replace(test, or_missing=True) for test in tests)
    raise RulesureError("OR can only add `x IS NULL` to a test of x; use IN for several values, or write two rules")


def _test(node: exp.Expr, kinds: Mapping[str, Kind]) -> Condition:
    if type(node) in _OPERATORS:
        return _comparison(_OPERATORS[type(node)], node.this, node.expression, kinds)
    if isinstance(node, exp.In) and node.expressions:
        return Condition(_name(node.this, kinds), "in", tuple(map(_value, node.expressions)))
    if isinstance(node, exp.Is) and isinstance(node.expression, exp.Null):
        return Condition(_name(node.this, kinds), "is not null" if node.args.get("negate") else "is null")
    if isinstance(node, exp.Column):
        return Condition(_name(node, kinds), "in", (True,))
    raise _unsupported(node)


def _comparison(operator: Operator, left: exp.Expr, right: exp.Expr, kinds: Mapping[str, Kind]) -> Condition:
    if isinstance(right, exp.Column) and not isinstance(left, exp.Column):
        operator, left, right = _MIRRORED.get(operator, operator), right, left
    name, value = _name(left, kinds), _value(right)
    return Condition(name, operator, value if operator in COMPARISONS else (value,))


def _name(node: exp.Expr, kinds: Mapping[str, Kind]) -> str:
    if not isinstance(node, exp.Column):
        raise _unsupported(node)
    name = ".".join(part.name for part in node.parts)
    if name not in kinds and not node.this.args.get("quoted"):  # as in SQL, a bare name may be in any case
        alike = [known for known in kinds if known.casefold() == name.casefold()]
        name = alike[0] if len(alike) == 1 else name
    return name if name in kinds else find_column(kinds, name)


def _value(node: exp.Expr) -> Value:
    if isinstance(node, exp.Cast) and node.this.is_string and node.to.is_type(*exp.DataType.TEMPORAL_TYPES):
        return node.this.name
    if isinstance(node, exp.Boolean) or node.is_string:
        return node.this
    if isinstance(node, exp.Neg) and isinstance(node.this, exp.Literal) and node.this.is_number:
        return -_value(node.this)  # type: ignore[operator]
    if isinstance(node, exp.Literal):
        try:
            if math.isfinite(number := float(node.name)):
                return int(node.name) if node.name.isdigit() else number
        except ValueError:
            pass
    raise RulesureError(f"{node.sql()[:80]} is not a value; text and dates go in single quotes")


def _unsupported(node: exp.Expr) -> RulesureError:
    return RulesureError(f"{node.sql()[:80]} is not a condition; compare one column with values, and join with AND")
