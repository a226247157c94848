"""Expressions in SQL. sqlglot spells each piece; the lines are laid out here, one a rule."""

import datetime
import math
import re
from collections.abc import Callable, Sequence
from decimal import Decimal
from fractions import Fraction

from sqlglot import Dialect, exp

from rulesure._text import printable
from rulesure.errors import RulesureError
from rulesure.rules.evaluation import ColumnType
from rulesure.rules.export.dialects import Database
from rulesure.rules.export.language import Codes, Constant, Form, Language, Word, indent
from rulesure.rules.quoting import is_plain_name, sql_test
from rulesure.rules.scoring import LEAST_EXPONENT
from rulesure.table.column import Value

LINE_BREAK_IN_NAME = "\0"  # stands in for one until the query has been indented
MAX_TERMS = 50  # in one sum, conjunction or call: parsers limit an expression's depth and a function's arguments
_LONGEST_SPARK_SUM = 100  # its optimiser undoes parentheses, and a long chain of additions overflows its stack

# Written as CHR(n), these mean the same under every setting for escapes, and keep a rule on one line.
_SPECIAL = re.compile(r"([\x01-\x1f\x7f\\]|(?<=\$)\{)")


class Sql(Language):
    def __init__(self, database: Database, *, fold_case: bool) -> None:
        self._database, self._fold_case = database, fold_case
        self._dialect = Dialect.get_or_raise(database.name)
        self._generator = self._dialect.generator()

    def spell(self, expression: exp.Expr) -> str:
        return self._generator.generate(expression, copy=False)

    def _cast(self, text: str, to: exp.DType) -> str:
        return self.spell(exp.Cast(this=exp.var(text), to=exp.DataType(this=to)))

    def identifier(self, name: str, *, exact: bool) -> str:
        """In quotes only where needed. A name that is not `exact` takes the case that it would have without them."""
        if not name or re.search(r"\0|\$\{" if self._database.name == "spark" else r"\0", name):
            raise RulesureError(f"{self._database.title} cannot take the name {name!r}; rename it")
        folded = name
        if self._database.name in ("postgres", "snowflake") and name.isascii() and name.isidentifier():
            folded = self._dialect.normalize_identifier(exp.Identifier(this=name, quoted=False)).name
        if is_plain_name(name, self._database.name) and (name == folded or not exact):
            return name
        quoted = self.spell(exp.Identifier(this=name if exact else folded, quoted=True))
        return quoted.replace("\n", LINE_BREAK_IN_NAME)

    def column(self, name: str) -> str:
        """A column of the table or of the result."""
        return self.identifier(name, exact=not self._fold_case)

    def comment(self, note: str) -> str:
        # In Spark, a final backslash carries a comment on to the next line, and ${...} is filled in even here.
        return "-- " + re.sub(r"\\$", r"\\.", printable(note).replace("${", "$ {").rstrip())

    def read(self, column: ColumnType, form: Form, codes: Codes) -> str:
        if form == "presence" and "NaN" in column.literals:
            form = "text"
        readers = self._database.readers
        reader = readers["coded" if codes and "coded" in readers else form]
        cases = " ".join(f"WHEN {self._threshold(code)} THEN {self._text(text)}" for code, text in codes.items())
        # Without `t.`, SQLite would take a quoted name that the table lacks for text.
        return reader.format(x=f"t.{self.column(column.name)}", cases=cases)

    def refer(self, name: str) -> str:
        return self.identifier(name, exact=False)

    def constant(self, value: Constant) -> str:
        in_sqlite = self._database.name == "sqlite"
        if isinstance(value, str):
            return self._text(value)
        if isinstance(value, bool):  # SQLite would take TRUE for a column of that name
            return str(int(value)) if in_sqlite else self.spell(exp.Boolean(this=value))
        if isinstance(value, datetime.datetime):
            text = self._text(value.isoformat(" ", "microseconds" if in_sqlite else "auto"))
            if self._database.name == "mysql":
                return f"TIMESTAMP {text}"  # a cast would round it to seconds
            return text if in_sqlite else self._cast(text, exp.DType.TIMESTAMPNTZ)
        if isinstance(value, datetime.date):
            return self._text(str(value)) if in_sqlite else self._cast(self._text(str(value)), exp.DType.DATE)
        # Without an exponent it is a DECIMAL, and a long one may not turn into the nearest double.
        return repr(value) + "e0" * (isinstance(value, float) and len(repr(value)) > 16 and "e" not in repr(value))

    def _text(self, value: str) -> str:
        if "\0" in value:
            raise RulesureError(f"SQL cannot hold the NUL character in {value!r}")
        pieces: list[exp.Expr] = [
            self._character(piece) if position % 2 else exp.Literal.string(piece)
            for position, piece in enumerate(_SPECIAL.split(value))
            if piece or not value
        ]
        return _in_groups(list(map(self.spell, pieces)), self._concatenate)

    def _character(self, character: str) -> exp.Expr:
        charset = exp.var("utf8mb4") if self._database.name == "mysql" else None  # or it would be bytes
        return exp.Chr(expressions=[exp.Literal.number(ord(character))], charset=charset)

    def _concatenate(self, pieces: Sequence[str]) -> str:
        return self.spell(exp.Concat(expressions=list(map(exp.var, pieces))))

    def _threshold(self, value: Constant) -> str:
        if isinstance(value, float) and self._database.name == "sqlite" and not _is_easily_parsed(value):
            fraction, exponent = math.frexp(value)
            whole, exponent = int(fraction * 2**53), exponent - 53
            zeros = (whole & -whole).bit_length() - 1
            return f"{whole >> zeros} * POWER(2, {exponent + zeros}) /* {value!r} */"
        return self.constant(value)

    def test(self, subject: str, operator: str, value: Constant | tuple[Constant, ...] | None) -> str:
        return sql_test(subject, operator, value, self._threshold)

    def join(self, word: Word, tests: Sequence[str], *, nested: bool) -> str:
        joined = _in_groups(tests, f" {word.upper()} ".join, "({})")
        return f"({joined})" if nested else joined

    def choose(self, test: str, chosen: str, otherwise: str) -> str:
        return f"CASE WHEN {test} THEN {chosen} ELSE {otherwise} END"

    def points(self, start: int, votes: Sequence[tuple[str, int, str]], *, wide: bool) -> str:
        def number(points: int) -> str:
            return self._cast(str(points), exp.DType.BIGINT) if wide else str(points)

        terms = [(self.choose(test, number(points), "0"), self.comment(note)) for test, points, note in votes]
        if self._database.name == "spark" and len(terms) > _LONGEST_SPARK_SUM:
            lines = "".join(f"  {term},  {note}\n" for term, note in terms)
            return f"AGGREGATE(ARRAY(\n{lines}  0\n), {number(start)}, (total, points) -> total + points)"
        return self.total([number(start), *(f"{term}  {note}" for term, note in terms)])

    def first(self, tests: Sequence[tuple[str, str]], otherwise: str) -> str:
        lines = [f"  WHEN {test} THEN {n}  {self.comment(note)}" for n, (test, note) in enumerate(tests, 1)]
        return (
            "\n".join(["CASE", *lines, f"  ELSE {len(tests) + 1}  {self.comment(otherwise)}", "END"]) if tests else "1"
        )

    def look_up(self, number: str, values: Sequence[Value]) -> str:
        positions: dict[Value, list[int]] = {}
        for position, value in enumerate(values, 1):
            positions.setdefault(value, []).append(position)
        del positions[values[-1]]
        cases = [f"  WHEN {self.test(number, 'in', tuple(at))} THEN {self.constant(v)}" for v, at in positions.items()]
        last = self.constant(values[-1])
        return "\n".join(["CASE", *cases, f"  ELSE {last}", "END"]) if cases else last

    def match(self, subject: str, cases: Sequence[tuple[str, Value]]) -> str:
        return "\n".join([f"CASE {subject}", *(f"  WHEN {key} THEN {self.constant(v)}" for key, v in cases), "END"])

    def _call(self, function: type[exp.Greatest | exp.Least], terms: Sequence[str]) -> str:
        first, *others = map(exp.var, terms)
        # No term is null, so the database's own way with nulls will do.
        return self.spell(
            function(this=first, expressions=others, ignore_nulls=self._dialect.LEAST_GREATEST_IGNORES_NULLS)
        )

    def greatest(self, terms: Sequence[str]) -> str:
        return _in_groups(terms, lambda group: self._call(exp.Greatest, group))

    def total(self, terms: Sequence[str]) -> str:
        return _in_groups(terms, lambda group: "(\n" + indent("\n+ ".join(group), 2) + "\n)")

    def exp(self, points: str, scale: int, *, limited: bool) -> str:
        power = self._cast(points, exp.DType.DOUBLE) + f" / {scale}" * (scale > 1)
        if limited:
            power = self._call(exp.Greatest, [power, str(LEAST_EXPONENT)])
            power = self._call(exp.Least, [power, str(-LEAST_EXPONENT)])
        return f"EXP({power})"

    def typed(self, expression: str, values: Sequence[Value]) -> str:
        return self._cast(expression, exp.DType.DOUBLE) if isinstance(values[0], float) else expression


def _in_groups(terms: Sequence[str], combine: Callable[[Sequence[str]], str], inner: str = "{}") -> str:
    """The terms combined, at most `MAX_TERMS` at a time. A group inside another is formatted as `inner`."""
    while len(terms) > MAX_TERMS:
        groups = (terms[start : start + MAX_TERMS] for start in range(0, len(terms), MAX_TERMS))
        terms = [inner.format(_in_groups(group, combine)) for group in groups]
    return terms[0] if len(terms) == 1 else combine(terms)


def _is_easily_parsed(value: float) -> bool:
    """Whether SQLite reads the shortest decimal as this double. It may round twice, or scale inexactly."""
    _, digits, exponent = Decimal(repr(value)).normalize().as_tuple()
    if len(digits) > 15 or abs(int(exponent)) > 22 or abs(value) >= 2**53:
        return False
    return abs(Fraction(repr(value)) - Fraction(value)) <= Fraction(math.ulp(value)) * Fraction(499, 1000)
