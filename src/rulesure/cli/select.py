from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from rulesure.cli import options
from rulesure.cli.reading import with_reading
from rulesure.cli.reporting import page_afterwards
from rulesure.errors import RulesureError

if TYPE_CHECKING:
    from rulesure.table.files import Reading


@with_reading
def select(
    context: typer.Context,
    table: Annotated[
        Path, typer.Argument(metavar="PREDICTIONS", help="A table with one column of predictions for each model.")
    ],
    target: Annotated[
        str | None, typer.Option("--target", "-t", metavar="COLUMN", help="The column of true answers.")
    ] = None,
    errors: Annotated[bool, typer.Option("--errors", help="No target: each column is 1 where a model errs.")] = False,
    exclude: Annotated[
        list[str] | None, typer.Option(metavar="COLUMN", help="A column that is no model; repeatable.")
    ] = None,
    group: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="Keep rows that share this value together.")
    ] = None,
    cutoff: Annotated[
        float | None, typer.Option(help="For scores: from this value up they predict the later label in sorted order.")
    ] = None,
    tolerance: Annotated[float | None, typer.Option(help="For amounts: a miss this large is an error.")] = None,
    train_size: Annotated[
        float,
        typer.Option(callback=options.share_or_count, help="The rows (or groups) to pick on: a share, or a count."),
    ] = 0.5,
    splits: Annotated[int, typer.Option(min=1, help="Random splits; all are run if there are no more.")] = 10_000,
    ties: Annotated[
        Literal["optimistic", "random", "pessimistic"], typer.Option(help="Which of equally good models to pick.")
    ] = "random",
    eps: Annotated[
        float | None, typer.Option(help="The gap to compare with the bounds. [default: that of the worst 5% of splits]")
    ] = None,
    top: Annotated[int, typer.Option(min=0, help="Models to list; JSON has all.")] = 10,
    seed: options.Seed = 0,
    jobs: options.Jobs = -1,
    report: options.Report = None,
    as_json: options.Json = False,
    *,
    reading: "Reading",
) -> None:
    """Measure how much picking the best of many models overfits.

    The predictions must be for rows that none of the models was fitted on.
    """
    if errors == (target is not None):
        raise RulesureError("give either --target COLUMN, for predictions, or --errors, for a table of 0s and 1s")
    if eps is not None and not 0 <= eps <= 1:
        raise RulesureError(f"--eps must be a number from 0 to 1, not {eps}")

    import polars as pl

    from rulesure.cli.inputs import open_table
    from rulesure.report.selection import write_selection
    from rulesure.table import as_column
    from rulesure.table.identifiers import is_identifier
    from rulesure.validation import selection_cv

    file = open_table(table, reading, report)
    target, group = target and file.name(target), group and file.name(group)
    others = {target, group, *map(file.name, exclude or ())}
    frame = file.read(allow_text=[name for name in others if name and name != target])
    for column in frame:
        if column.name not in others and tolerance is None and is_identifier(as_column(column.name, column)):
            raise RulesureError(f"column {column.name!r} looks like an identifier, not a model; pass it to --exclude")
    result = selection_cv(
        pl.DataFrame([column for column in frame if column.name not in others]),
        None if target is None else frame[target],
        train_size=train_size,
        n_splits=splits,
        ties=ties,
        tolerance=tolerance,
        cutoff=cutoff,
        groups=None if group is None else frame[group],
        random_state=seed,
        n_jobs=jobs,
    )
    with page_afterwards(context, result, frame.shape, eps=eps, top=top):
        write_selection(result.summary(eps), as_json=as_json, top=top)
