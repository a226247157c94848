from typing import Annotated

import typer

from rulesure.cli import options


def show(
    model: options.ModelPath,
    rules: Annotated[bool, typer.Option("--rules", help="Print only the rules, to edit and pass to `check`.")] = False,
    next_rows: options.Next = None,
    as_json: options.Json = False,
) -> None:
    """Print a saved model and its certificate."""
    from rulesure.report.models import write_model
    from rulesure.report.terminal import write_data
    from rulesure.rules import load

    loaded = load(model)
    if rules and not as_json:
        write_data(loaded.to_text())
    else:
        write_model(loaded, as_json=as_json, next_rows=next_rows)
