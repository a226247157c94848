from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from rulesure.cli import options
from rulesure.errors import RulesureError

_ONLY_SQL = "dialect", "table", "keep", "fold_case"
_FLAGS = {"probabilities": "no-probabilities", "target_class": "class"}


def export(
    model: options.ModelPath,
    to: Annotated[Literal["sql", "python", "polars", "markdown"], typer.Option(help="What to write.")] = "sql",
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="Write here.  [default: standard output]")
    ] = None,
    dialect: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help="sqlite, postgres, duckdb, mysql, spark, bigquery or snowflake.  [default: sqlite]"
        ),
    ] = None,
    table: Annotated[
        str | None, typer.Option(metavar="NAME", help="The table or view to score.  [default: my_table]")
    ] = None,
    keep: Annotated[
        list[str] | None, typer.Option(metavar="COLUMN", help="Select only these of the table's columns; repeatable.")
    ] = None,
    fold_case: Annotated[
        bool, typer.Option("--fold-case", help="For PostgreSQL or Snowflake columns that were named without quotes.")
    ] = False,
    cutoff: options.Cutoff = None,
    target_class: options.CutoffClass = None,
    no_probabilities: Annotated[bool, typer.Option("--no-probabilities", help="Give only the prediction.")] = False,
    rule_columns: Annotated[
        bool, typer.Option("--rule-columns", help="Add a column a rule: 1 where it fires.")
    ] = False,
    prefix: Annotated[
        str | None, typer.Option(metavar="TEXT", help="Start the added columns' names with this.")
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Write a model as SQL, Python, Polars code or Markdown."""
    from rulesure._atomic import check_output, replacing
    from rulesure.report.terminal import tell, write_data, write_json
    from rulesure.rules import load

    choices = {
        "dialect": dialect,
        "table": table,
        "keep": keep or None,
        "fold_case": fold_case or None,
        "cutoff": cutoff,
        "target_class": target_class,
        "probabilities": False if no_probabilities else None,
        "rule_columns": rule_columns or None,
        "prefix": prefix,
    }
    given = {name: value for name, value in choices.items() if value is not None}
    for name in given:
        if to == "markdown" or (to != "sql" and name in _ONLY_SQL):
            raise RulesureError(f"--{_FLAGS.get(name, name).replace('_', '-')} does not apply to --to {to}")
    options.check_cutoff(cutoff, target_class)
    check_output(output, model)

    text = _as_text(load(model), to, given)
    if output is not None:
        with replacing(output) as file:
            file.write(text.encode())
    if as_json:
        write_json({"to": to, "output": None if output is None else str(output), "text": text})
    elif output is None:
        write_data(text)
    else:
        tell(f"wrote {output}")


def _as_text(model: Any, to: str, given: dict[str, Any]) -> str:
    from rulesure.rules.export.polars import to_polars_source

    if to == "polars":
        return to_polars_source(model, **given)
    return {"sql": model.to_sql, "python": model.to_python, "markdown": model.to_markdown}[to](**given)
