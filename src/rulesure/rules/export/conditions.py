"""Rules as tests of tidy inputs, which hold where `predict` says so in whatever type a column is stored."""

import datetime
import itertools
import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple, TypeAlias

from rulesure.errors import RulesureError
from rulesure.rules.evaluation import ColumnType
from rulesure.rules.export.language import Codes, Constant, Form, Language, Word
from rulesure.rules.export.names import WorkingNames
from rulesure.rules.model import RuleModel
from rulesure.rules.rule import Condition, Rule, listed_values
from rulesure.table.column import TRUTHS, Value, spell

_EVERY_INTEGER = 2**53  # below this, a double holds every integer
_WIDEST_INTEGER = 2**64
_NUMERAL = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?", re.ASCII)


class _Joined(NamedTuple):
    word: Word
    parts: "list[_Test]"


_Test: TypeAlias = str | _Joined


class Conditions:
    """Spells rules, and gathers in `inputs` how to read each column that they need."""

    def __init__(self, model: RuleModel, language: Language, names: WorkingNames) -> None:
        self.inputs: dict[str, str] = {}
        self._language, self._names = language, names
        self._columns = {column.name: column for column in model.used_columns}
        self._listed = listed_values(model.rules)
        self._forms = {name: _form(column, self._listed[name]) for name, column in self._columns.items()}
        self._subjects: dict[tuple[str, Form], str] = {}

    def of(self, rule: Rule) -> str:
        """As in the rule's text, neighbouring conditions on one column share one `OR x IS NULL`."""
        parts: list[_Test] = []
        for (column, or_missing), group in itertools.groupby(rule.conditions, lambda c: (c.column, c.or_missing)):
            tests = [self._present(condition) for condition in group]
            if or_missing:
                tests = [_Joined("or", [_Joined("and", tests), self._test(column, "is null", None)])]
            parts += tests
        return self._spell(_Joined("and", parts), nested=False)

    def minding_blanks(self, rules: Iterable[Rule]) -> list[str]:
        """The columns of text in which a missing value meets another condition than an unseen category does."""
        conditions = (c for rule in rules for c in rule.conditions if self._forms[c.column] in ("text", "presence"))
        return list(
            dict.fromkeys(c.column for c in conditions if c.value is None or c.or_missing == (c.operator == "in"))
        )

    def _spell(self, test: _Test, *, nested: bool) -> str:
        if isinstance(test, str):
            return test
        if len(test.parts) == 1:
            return self._spell(test.parts[0], nested=nested)
        return self._language.join(test.word, [self._spell(part, nested=True) for part in test.parts], nested=nested)

    def _test(
        self, column: str, operator: str, value: Constant | tuple[Constant, ...] | None, form: Form | None = None
    ) -> str:
        key = column, form or self._forms[column]
        if key not in self._subjects:
            name = self._names.new(f"{column}_whole" if form == "whole" else column)
            codes = _codes(self._listed[column]) if key[1] == "text" else {}
            self.inputs[name] = self._language.read(self._columns[column], key[1], codes)
            self._subjects[key] = self._language.refer(name)
        return self._language.test(self._subjects[key], operator, value)

    def _present(self, condition: Condition) -> _Test:
        """The condition, without its `OR x IS NULL`."""
        column, operator, value = condition.column, condition.operator, condition.value
        form = self._forms[column]
        if value is None or form == "boolean":
            return self._test(column, operator, value)
        if isinstance(value, str):
            return self._test(column, *_moment(condition, form))
        if not isinstance(value, tuple):
            return self._compare(column, operator, value)
        if form == "text":
            return self._test(column, operator, tuple(map(spell, value)))
        numbers = [number for number in value if not isinstance(number, str)]
        if all(abs(number) < _EVERY_INTEGER for number in numbers):
            return self._test(column, operator, value)
        if operator == "in":
            return _Joined("or", [_Joined("and", [self._compare(column, o, n) for o in (">=", "<=")]) for n in numbers])
        return _Joined("and", [_Joined("or", [self._compare(column, o, n) for o in ("<", ">")]) for n in numbers])

    def _compare(self, column: str, operator: str, threshold: float) -> _Test:
        """A comparison that is exact for floats and for 64-bit integers, without knowing which the column holds."""
        if abs(threshold) < _EVERY_INTEGER:
            return self._test(column, operator, threshold)
        # The cut is between the integers `low` and `low + 1`. Doubles decide every value but those that round to
        # `nearest`. Those are compared as stored, with whichever of the two integers also rounds to `nearest`.
        nearest, low = float(threshold), int(threshold) - (operator in ("<", ">="))
        side, on_low_side = operator[0], nearest <= low
        exact = side + "=" * (on_low_side == (side == "<"))
        if abs(threshold) > _WIDEST_INTEGER:
            return self._test(column, exact, nearest)
        tie: list[_Test] = [
            self._test(column, "in", (nearest,)),
            self._test(column, exact, low + (not on_low_side), "whole"),
        ]
        return _Joined("or", [self._test(column, side, nearest), _Joined("and", tie)])


def _form(column: ColumnType, listed: Sequence[Value]) -> Form:
    """A column of categories is read in the type of the values that the rules list."""
    if column.kind != "category":
        return column.kind
    if not (types := set(map(type, listed))):
        return "presence"
    return "boolean" if types == {bool} else "number" if types <= {int, float} else "text"


def _codes(listed: Sequence[Value]) -> Codes:
    """Loaders guess types: they store '007' as 7, '7' as 7.0, and 'yes' as true. Of two spellings, the shorter wins."""
    texts = sorted(set(map(spell, listed)), key=lambda text: (-len(text), text))
    if all(text.lower() in TRUTHS for text in texts):
        return {int(TRUTHS[text.lower()]): text for text in texts}
    numbers = {float(text): text for text in texts if _NUMERAL.fullmatch(text)}
    return {int(n) if n.is_integer() else n: numbers[n] for n in sorted(numbers) if abs(n) < _EVERY_INTEGER}


def _moment(condition: Condition, form: Form) -> tuple[str, datetime.date]:
    """The operator and threshold in the column's own unit: a day is before noon if it is that day or earlier."""
    try:
        moment = datetime.datetime.fromisoformat(str(condition.value))
    except ValueError as error:
        raise RulesureError(f"cannot export {condition}: a date must be in the years 1 to 9999") from error
    if form == "datetime":
        return condition.operator, moment
    if moment.time() == datetime.time():
        return condition.operator, moment.date()
    return "<=" if condition.operator[0] == "<" else ">", moment.date()
