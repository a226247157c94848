"""A model as a Polars expression, and as the source that builds it."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from rulesure.rules.evaluation import ColumnType
from rulesure.rules.export.language import Codes, Constant, Form, Word, indent
from rulesure.rules.export.program import ExportOptions, Program
from rulesure.rules.export.python_syntax import BLANKS, PythonSyntax, bracket, module
from rulesure.rules.model import RuleModel
from rulesure.rules.scoring import LEAST_EXPONENT
from rulesure.table.column import Value

if TYPE_CHECKING:
    import polars as pl

# Each is called once, when Polars plans the query and knows the column's type.
_READERS = {
    "_BLANKS": BLANKS,
    "_cell": """
def _cell(column):
    return column.cast(pl.String).str.strip_chars().replace(_BLANKS, [None] * len(_BLANKS))
""",
    "_presence": """
def _presence(column, dtype):
    return column.fill_nan(None) if dtype.is_float() else column
""",
    "_number": """
def _number(column, dtype):
    if dtype in (pl.Duration, pl.Time):  # in seconds; a division by a constant would not be exact
        ticks = column.cast(pl.Int64)
        return ticks / (0 * ticks + {"ms": 1e3, "us": 1e6, "ns": 1e9}[getattr(dtype, "time_unit", "ns")])
    if dtype in (pl.Date, pl.Datetime):
        raise TypeError(f"{column.meta.output_name()!r} holds dates, but the model was fitted on numbers")
    return (_cell(column) if dtype in (pl.String, pl.Categorical, pl.Enum) else column).cast(pl.Float64).fill_nan(None)
""",
    "_whole": """
def _whole(column, dtype):
    if dtype.is_integer():
        return column.cast(pl.Int128)
    whole = _number(column, dtype).cast(pl.Int128, strict=False)
    return _cell(column).cast(pl.Int128, strict=False).fill_null(whole) if dtype == pl.String else whole
""",
    "_datetime": r"""
def _datetime(column, dtype):
    if dtype in (pl.String, pl.Categorical, pl.Enum):
        text = _cell(column).str.replace(r"^(.{10})$", "$1 00:00").str.replace(r"^(.{16})($|[^:])", "$1:00$2")
        text = text.str.replace(r"^(.{10}).([\d:.]+) ?(?:Z|UTC)?$", "$1 $2+00:00").str.replace("T", " ")
        return text.str.to_datetime("%Y-%m-%d %H:%M:%S%.f%#z", time_unit="us").dt.replace_time_zone(None)
    if dtype.is_numeric():
        raise TypeError(f"{column.meta.output_name()!r} holds numbers, but the model was fitted on dates")
    if dtype == pl.Datetime and dtype.time_unit == "ns":
        column = -(-column.cast(pl.Int64) // 1000)
    return column.cast(pl.Datetime("us"))
""",
    "_date": """
def _date(column, dtype):
    return _datetime(column, dtype).dt.date()
""",
    "_boolean": """
def _boolean(column, dtype):
    if dtype in (pl.String, pl.Categorical, pl.Enum):
        return _cell(column).str.to_lowercase().replace_strict({"true": True, "false": False})
    return _presence(column, dtype).cast(pl.Boolean)
""",
    "_text": """
def _text(column, dtype, codes=None):
    text = _presence(column, dtype).cast(pl.String)
    text = text.str.strip_suffix(".0") if dtype.is_float() else text
    if codes and (dtype.is_numeric() or dtype == pl.Boolean):  # categories that were loaded as such
        return column.cast(pl.Float64).replace_strict(list(map(float, codes)), list(codes.values()), default=text)
    return text
""",
}


def to_polars(model: RuleModel, **options: Any) -> "pl.Expr":
    """The answers as one struct, for `frame.with_columns(expression).unnest("answers")`.

    As separate expressions, each answer would evaluate every rule again.
    """
    source = to_polars_source(model, **options)
    names: dict[str, Any] = {}
    exec(compile(source, "<rulesure export>", "exec"), names)  # all that it holds of the model is literals and comments
    return names["answers"]()


def to_polars_source(model: RuleModel, **options: Any) -> str:
    """A module that needs only Polars, whose `answers()` is the expression of `to_polars`."""
    polars, chosen = _Polars(), ExportOptions(**options)
    program = Program(model, polars, chosen)
    steps = [[f"{name}={value}" for name, value in step.items()] for step in program.steps.values()]
    inputs = steps.pop(0) if model.rules else ["row=pl.int_range(pl.len())"]  # or there would be one row in all
    answers = bracket("pl.struct(**{", [f"{name!r}: {value}" for name, value in program.answers.items()], "})")
    lines = [
        bracket("row = pl.struct(", inputs, ")"),
        *(bracket("row = row.struct.with_fields(", step, ")") for step in steps),
        f"result = {answers}",
        f"return row.struct.with_fields(result=result).struct.field('result').alias({chosen.prefix + 'answers'!r})",
    ]
    usage = '"""One struct of answers, for `frame.with_columns(answers()).unnest("answers")`."""'
    function = "def answers():\n" + indent("\n".join([usage, *lines]), 4)
    return module(program.notes, [function, *polars.helpers()], "import polars as pl")


class _Polars(PythonSyntax):
    readers = _READERS

    def read(self, column: ColumnType, form: Form, codes: Codes) -> str:
        name = column.name
        if name == "*" or (name.startswith("^") and name.endswith("$")):  # Polars takes these for patterns
            name = "^" + re.sub(r"[\\.+*?()|\[\]{}^$#&~-]", r"\\\g<0>", name) + "$"
        reader = self.reader(form)
        reader = f"lambda column, dtype: {reader}(column, dtype, {codes!r})" if codes else reader
        return f"pl.col({name!r}).pipe_with_dtype({reader})"

    def refer(self, name: str) -> str:
        return f"pl.field({name!r})"

    def constant(self, value: Constant) -> str:
        # Polars cannot coalesce integers of different sizes unless it is told their types.
        return f"pl.lit({value}, {_integer_type(value)})" if type(value) is int else f"pl.lit({self.literal(value)})"

    def test(self, subject: str, operator: str, value: Constant | tuple[Constant, ...] | None) -> str:
        if value is None:
            return f"{subject}.{operator.replace(' ', '_')}()"
        if not isinstance(value, tuple):
            return f"{subject} {operator} {self.literal(value)}"
        if len(value) == 1:
            return f"{subject} {'==' if operator == 'in' else '!='} {self.literal(value[0])}"
        listed = [float(item) if type(item) is int else item for item in value]
        return f"{'~' * (operator == 'not in')}{subject}.is_in({listed!r})"

    def join(self, word: Word, tests: Sequence[str], *, nested: bool) -> str:
        return f"pl.{'all' if word == 'and' else 'any'}_horizontal({', '.join(tests)})"

    def choose(self, test: str, chosen: str, otherwise: str) -> str:
        return f"pl.when({test}).then({chosen}).otherwise({otherwise})"

    def points(self, start: int, votes: Sequence[tuple[str, int, str]], *, wide: bool) -> str:
        terms = [f"pl.lit({start}, pl.Int64)", *(self.choose(test, str(points), "0") for test, points, _ in votes)]
        return bracket("pl.sum_horizontal(", terms, ")", ["", *(note for *_, note in votes)]) if votes else terms[0]

    def first(self, tests: Sequence[tuple[str, str]], otherwise: str) -> str:
        numbers = [*(f"pl.when({test}).then({n})" for n, (test, _) in enumerate(tests, 1)), f"pl.lit({len(tests) + 1})"]
        return bracket("pl.coalesce(", numbers, ")", [*(note for _, note in tests), otherwise])

    def look_up(self, number: str, values: Sequence[Value]) -> str:
        pairs = [f"{position}: {value!r}" for position, value in enumerate(values, 1)]
        return bracket(f"{number}.replace_strict({{", pairs, "})")

    def match(self, subject: str, cases: Sequence[tuple[str, Value]]) -> str:
        return bracket("pl.coalesce(", [f"pl.when({subject} == {k}).then({self.constant(v)})" for k, v in cases], ")")

    def greatest(self, terms: Sequence[str]) -> str:
        return bracket("pl.max_horizontal(", terms, ")")

    def total(self, terms: Sequence[str]) -> str:
        return bracket("pl.sum_horizontal(", terms, ")")

    def exp(self, points: str, scale: int, *, limited: bool) -> str:
        power = f"(({points}) / {scale})" if " " in points else f"({points} / {scale})"
        return power + f".clip({LEAST_EXPONENT}, {-LEAST_EXPONENT})" * limited + ".exp()"

    def typed(self, expression: str, values: Sequence[Value]) -> str:
        if type(values[0]) is not int:
            return expression
        return f"{expression}.cast({_integer_type(max(map(int, values)))})"


def _integer_type(largest: int) -> str:
    return "pl.Int64" if largest < 2**63 else "pl.Int128"
