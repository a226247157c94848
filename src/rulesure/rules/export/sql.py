"""A model as one SELECT."""

import re
from collections.abc import Sequence
from typing import Any

from sqlglot import exp

from rulesure.errors import RulesureError
from rulesure.rules.export.dialects import Database, find_database
from rulesure.rules.export.language import indent
from rulesure.rules.export.names import check_distinct
from rulesure.rules.export.program import ExportOptions, Program
from rulesure.rules.export.sql_language import LINE_BREAK_IN_NAME, MAX_TERMS, Sql
from rulesure.rules.model import RuleModel

_PART = r'"(?:[^"]|"")+"|`(?:[^`]|``)+`|[^."`]+'
_TABLE = re.compile(rf"(?:{_PART})(?:\.(?:{_PART}))*")


def to_sql(
    model: RuleModel,
    *,
    table: str = "my_table",
    dialect: str = "sqlite",
    keep: str | Sequence[str] | None = None,
    fold_case: bool = False,
    **options: Any,
) -> str:
    """A SELECT of the table's columns, or those to `keep`, and then the `prediction` and probabilities.

    `fold_case` is for a PostgreSQL or Snowflake table whose columns were named without quotes.
    """
    database = find_database(dialect)
    sql = Sql(database, fold_case=fold_case)
    keep = keep if keep is None else [keep] if isinstance(keep, str) else list(dict.fromkeys(map(str, keep)))
    if fold_case or database.name not in ("postgres", "snowflake"):
        check_distinct([column.name for column in model.used_columns], database.title)
    program = Program(model, sql, ExportOptions(**options), beside=keep, fits=database.fits)
    query = _Query(program, sql, database, table, keep)
    body = _LAYOUTS[database.layout](query)
    return "\n".join([*map(sql.comment, program.notes), body, ""]).replace(LINE_BREAK_IN_NAME, "\n")


class _Query:
    """The ways to put the steps between a table and the answers, and leave them out of the result."""

    def __init__(self, program: Program, sql: Sql, database: Database, table: str, keep: list[str] | None) -> None:
        self._program, self._sql, self._fence, self._keep = program, sql, database.fence, keep
        self._table = f"{_table_name(table, sql)} AS t"
        self._kept = ["t.*"] if keep is None else [f"t.{sql.column(name)}" for name in keep]
        self._working = [sql.refer(name) for step in program.steps.values() for name in step]
        self._answers = [f"{value} AS {sql.column(name)}" for name, value in program.answers.items()]
        clash = table.lower().strip('"`') in program.steps  # a step may not have the table's name
        self._steps = {title + "_" * clash: step for title, step in program.steps.items()}
        width = max(len(self._working), len(self._answers) + len(self._kept))
        if database.max_columns and width > database.max_columns:
            raise RulesureError(
                f"this query needs {width:,} columns, and {database.title} allows {database.max_columns:,}; "
                "leave out the column a rule, or the probabilities"
            )

    def with_except(self) -> str:
        if self._keep is None:
            kept = [self._sql.spell(exp.Star(except_=list(map(exp.var, self._working))))]
        else:
            kept = list(map(self._sql.column, self._keep))
        return self._chain([*kept, *self._answers], self._kept, self._table)

    def with_lateral(self) -> str:
        """One join for all the steps. Across joins, PostgreSQL allows only 1,664 mentions of earlier values."""
        joined = f"{self._table}\nCROSS JOIN LATERAL (\n{indent(self._chain(self._answers), 2)}\n) AS answers"
        return _select([*self._kept, "answers.*"], joined)

    def with_laterals(self) -> str:
        """A join a step. Inside one join, MySQL would compute a WITH clause for the first row only."""
        joins = [f"CROSS JOIN LATERAL {self._step(title)} AS {title}" for title in self._steps]
        return _select([*self._kept, *self._answers], "\n".join([self._table, *joins]))

    def with_json(self) -> str:
        """SQLite has no lateral join, and a subquery returns one value: several answers travel as one array."""

        def array(items: Sequence[str]) -> str:
            return "JSON_ARRAY(\n" + indent(",\n".join(items), 2) + "\n)"

        values = list(self._program.answers.values())
        names = list(map(self._sql.column, self._program.answers))
        if len(values) == 1:
            return _select([*self._kept, f"(\n{indent(self._chain(values), 2)}\n) AS {names[0]}"], self._table)
        paths = [f"$[{n}]" for n in range(len(values))]
        if len(values) > MAX_TERMS:
            paths = [f"$[{n // MAX_TERMS}][{n % MAX_TERMS}]" for n in range(len(values))]
            values = [array(values[start : start + MAX_TERMS]) for start in range(0, len(values), MAX_TERMS)]
        steps = self._chain([f"JSON_ARRAY({array(values)})"])
        answers = [f"JSON_EXTRACT(answers.value, '{path}') AS {name}" for path, name in zip(paths, names, strict=True)]
        joined = (
            f"{self._table}\nCROSS JOIN JSON_EACH((  -- one row of answers for each row of t\n{indent(steps, 2)}\n))"
        )
        return _select([*self._kept, *answers], f"{joined} AS answers")

    def _chain(self, result: Sequence[str], carried: Sequence[str] = (), source: str = "") -> str:
        steps = []
        for title in self._steps:
            steps.append(f"{title} AS {self._step(title, carried, source)}")
            carried, source = [f"{title}.*"], title
        return f"WITH {', '.join(steps)}\n{_select(result, source)}"

    def _step(self, title: str, carried: Sequence[str] = (), source: str = "") -> str:
        """Its own names come first, so that they hide any columns of the table that are named alike."""
        named = [f"{value} AS {self._sql.refer(name)}" for name, value in self._steps[title].items()]
        select = "\n".join(filter(None, [_select([*named, *carried], source), self._fence]))
        return f"(\n{indent(select, 2)}\n)"


_LAYOUTS = {
    "except": _Query.with_except,
    "lateral": _Query.with_lateral,
    "laterals": _Query.with_laterals,
    "json": _Query.with_json,
}


def _select(items: Sequence[str], source: str) -> str:
    return "SELECT\n" + indent(",\n".join(items), 2) + f"\nFROM {source}" * bool(source)


def _table_name(table: str, sql: Sql) -> str:
    """Dots part the name, and a part in quotes keeps its dots and its case. Nothing in it is read as SQL."""
    if not isinstance(table, str) or not _TABLE.fullmatch(table):
        raise RulesureError(f'table must be a name, such as loans, risk.loans or risk."Q1 loans", not {table!r}')
    return ".".join(
        sql.identifier(part[1:-1].replace(part[0] * 2, part[0]), exact=True)
        if part[0] in '"`'
        else sql.identifier(part, exact=False)
        for part in re.findall(_PART, table)
    )
