"""`--report`: a command's result as a page that ends with how to make it again."""

import shlex
from pathlib import Path
from typing import Any

import typer

_UNSHOWN = {
    "table",
    "table_path",
    "output",
    "report",
    "seed",
    "jobs",
    "scheduler",
    "as_json",
}  # shown apart, or of no effect


def write_page(context: typer.Context, result: Any, table: Path, shape: tuple[int, int], **drawing: Any) -> None:
    """`context.obj` is the command's arguments as they were typed."""
    from rulesure.report import Run, write_report

    given, typed = context.params, context.obj
    arguments = [a for a, before in zip(typed, ["", *typed], strict=False) if "--scheduler" not in (before, a[:11])]
    options = {
        max(parameter.opts, key=len): given[parameter.name]
        for parameter in context.command.params
        if parameter.name not in _UNSHOWN and parameter.name in given and given[parameter.name] not in (None, ())
    }
    run = Run(
        command=shlex.join(["rulesure", *arguments]), table=table, shape=shape, options=options, seed=given["seed"]
    )
    write_report(result, given["report"], run=run, **drawing)
