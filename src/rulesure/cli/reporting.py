"""`--report`: a command's result as a page that ends with how to make it again."""

import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import typer

# These are shown apart, or have no effect on the result.
_UNLISTED = {"table", "output", "report", "seed", "jobs", "scheduler", "as_json"}


@contextmanager
def page_afterwards(context: typer.Context, result: Any, shape: tuple[int, int], **drawing: Any) -> Iterator[None]:
    """Print inside this. The page follows if one was asked for, even where printing fails, as it does into `head`."""
    try:
        yield
    except OSError:
        _write_page(context, result, shape, drawing)
        raise
    _write_page(context, result, shape, drawing)


def _write_page(context: typer.Context, result: Any, shape: tuple[int, int], drawing: dict[str, Any]) -> None:
    given = context.params
    if given["report"] is None:
        return
    from rulesure.report import Run, write_report

    options = {
        max(parameter.opts, key=len): given[parameter.name]
        for parameter in context.command.params
        if parameter.name not in _UNLISTED and parameter.name in given and given[parameter.name] not in (None, ())
    }
    run = Run(command=_typed(context), table=Path(given["table"]), shape=shape, options=options, seed=given["seed"])
    write_report(result, given["report"], run=run, **drawing)


def _typed(context: typer.Context) -> str:
    """The command as it was typed, less the address of a scheduler, which a page should not pass on."""
    pairs = zip(["", *context.obj], context.obj, strict=False)
    kept = [word for before, word in pairs if before != "--scheduler" and not word.startswith("--scheduler")]
    return shlex.join(["rulesure", *kept])
