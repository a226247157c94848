"""A model as the source of a Python function that needs only the standard library."""

from collections.abc import Sequence
from typing import Any

from rulesure.rules.evaluation import ColumnType
from rulesure.rules.export.language import Codes, Constant, Form, Word, indent
from rulesure.rules.export.program import ExportOptions, Program
from rulesure.rules.export.python_syntax import BLANKS, PythonSyntax, bracket, module
from rulesure.rules.model import RuleModel
from rulesure.rules.scoring import LEAST_EXPONENT
from rulesure.table.column import Value

_READERS = {
    "_BLANKS": BLANKS,
    "_MISSING": '''
class _Missing:
    """A missing value, which fails every comparison."""

    __lt__ = __le__ = __gt__ = __ge__ = __eq__ = __ne__ = lambda self, other: False


_MISSING = _Missing()
''',
    "_presence": """
def _presence(value):
    try:
        return _MISSING if value is None or value != value else value
    except TypeError:  # pandas.NA
        return _MISSING
""",
    "_cell": """
def _cell(value):
    if isinstance(value, str):
        return _MISSING if value.strip() in _BLANKS else value.strip()
    return _presence(value)
""",
    "_number": """
def _number(value):
    if (value := _cell(value)) is _MISSING:
        return value
    if isinstance(value, timedelta):
        return value.total_seconds()
    if isinstance(value, time):
        return value.hour * 3600 + value.minute * 60 + value.second + value.microsecond / 1e6
    return _presence(float(value))
""",
    "_whole": """
def _whole(value):
    return int(value) if not isinstance(value, float) and str(value).strip(" +-").isdigit() else _number(value)
""",
    "_datetime": """
def _datetime(value):
    if (value := _cell(value)) is _MISSING:
        return value
    moment = datetime.fromisoformat(str(value).removesuffix("UTC").strip())
    in_utc = moment.replace(tzinfo=None) - (moment.utcoffset() or timedelta())
    return in_utc + timedelta(microseconds=getattr(value, "nanosecond", 0) > 0)
""",
    "_date": """
def _date(value):
    return value if (value := _datetime(value)) is _MISSING else value.date()
""",
    "_boolean": """
def _boolean(value):
    if (value := _cell(value)) is _MISSING:
        return value
    return {"true": True, "1": True, "1.0": True, "false": False, "0": False, "0.0": False}[str(value).lower()]
""",
    "_text": """
def _text(value, codes=()):
    if isinstance(value, str) or (value := _presence(value)) is _MISSING:
        return value
    if value in codes:  # a category that was loaded as a number or a boolean
        return codes[value]
    return {"True": "true", "False": "false"}.get(str(value), str(value).removesuffix(".0"))
""",
}


def to_python(model: RuleModel, **options: Any) -> str:
    """A module whose `predict(row)` takes a mapping from columns to values, and returns a dictionary of answers."""
    python = _Python()
    program = Program(model, python, ExportOptions(**options))
    steps = ["\n".join(f"{name} = {value}" for name, value in step.items()) for step in program.steps.values()]
    answers = bracket("return {", [f"{name!r}: {value}" for name, value in program.answers.items()], "}")
    body = "\n\n".join(indent(block, 4) for block in [*steps, answers])
    function = f'def predict(row):\n    """The answers for one row, which maps columns\' names to values."""\n{body}'
    return module(program.notes, [function, *python.helpers()])


class _Python(PythonSyntax):
    readers = _READERS

    def read(self, column: ColumnType, form: Form, codes: Codes) -> str:
        return f"{self.reader(form)}(row[{column.name!r}]{f', {codes!r}' if codes else ''})"

    def refer(self, name: str) -> str:
        return name

    def constant(self, value: Constant) -> str:
        return self.literal(value)

    def test(self, subject: str, operator: str, value: Constant | tuple[Constant, ...] | None) -> str:
        if value is None:
            return f"{subject} {operator.replace('null', '_MISSING')}"
        if not isinstance(value, tuple):
            return f"{subject} {operator} {self.literal(value)}"
        if len(value) == 1:
            return f"{subject} {'==' if operator == 'in' else '!='} {self.literal(value[0])}"
        listed = f"{subject} {operator} {value!r}"
        return listed if operator == "in" else f"{subject} is not _MISSING and {listed}"

    def join(self, word: Word, tests: Sequence[str], *, nested: bool) -> str:
        joined = f" {word} ".join(tests)
        return f"({joined})" if nested else joined

    def choose(self, test: str, chosen: str, otherwise: str) -> str:
        return f"{chosen} if {test} else {otherwise}"

    def points(self, start: int, votes: Sequence[tuple[str, int, str]], *, wide: bool) -> str:
        terms = [self.choose(test, str(points), "0") for test, points, _ in votes]
        return (
            bracket("sum([", [str(start), *terms], "])", ["", *(note for *_, note in votes)]) if votes else str(start)
        )

    def first(self, tests: Sequence[tuple[str, str]], otherwise: str) -> str:
        fires, notes = zip(*tests, ("True", otherwise), strict=True)
        return bracket("1 + [", fires, "].index(True)", notes)

    def look_up(self, number: str, values: Sequence[Value]) -> str:
        return bracket("[", list(map(repr, values)), f"][{number} - 1]")

    def match(self, subject: str, cases: Sequence[tuple[str, Value]]) -> str:
        position = bracket("[", [key for key, _ in cases], f"].index({subject})")
        return bracket("[", [repr(value) for _, value in cases], f"][{position}]")

    def greatest(self, terms: Sequence[str]) -> str:
        return bracket("max(", terms, ")")

    def total(self, terms: Sequence[str]) -> str:
        return bracket("sum([", terms, "])")

    def exp(self, points: str, scale: int, *, limited: bool) -> str:
        power = f"({points}) / {scale}" if " " in points else f"{points} / {scale}"
        return f"exp(min(max({power}, {LEAST_EXPONENT}), {-LEAST_EXPONENT}))" if limited else f"exp({power})"
