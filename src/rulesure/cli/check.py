from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from rulesure.cli import options
from rulesure.cli.reading import with_reading
from rulesure.cli.reporting import page_afterwards

if TYPE_CHECKING:
    from rulesure.table.files import Reading

DECAYED = 3


@with_reading
def check(
    context: typer.Context,
    model: Annotated[Path, typer.Argument(metavar="MODEL", help="A model file, or a text file of your own rules.")],
    table: options.TablePath,
    target: Annotated[
        str | None,
        typer.Option(
            "--target", "-t", metavar="COLUMN", help="The column that holds the class.  [default: the model's]"
        ),
    ] = None,
    target_class: Annotated[
        str | None,
        typer.Option("--class", "-c", metavar="VALUE", help="The class of those of your rules that name none."),
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="Save the model with the new certificate.")
    ] = None,
    group: options.Group = None,
    time: Annotated[
        str | None,
        typer.Option(metavar="COLUMN", help="Skip rows that are not later than the model's, by this column."),
    ] = None,
    confidence: options.Confidence = 0.95,
    next_rows: options.Next = None,
    max_rows: options.MaxRows = None,
    seed: options.Seed = 0,
    report: options.Report = None,
    as_json: options.Json = False,
    *,
    reading: "Reading",
) -> None:
    """Certify rules on newly labelled rows; exit with 3 on decay."""
    from rulesure.cli.inputs import open_table
    from rulesure.report.models import write_check
    from rulesure.report.terminal import tell
    from rulesure.rules import load
    from rulesure.rules.files import read_rules
    from rulesure.trust.decay import comparable, find_decay
    from rulesure.trust.files.recheck import recheck

    text = read_rules(model)
    rules = load(model) if text is None else text
    file = open_table(table, reading, output, report, model=model)
    checked = recheck(rules, file, target, group, time, confidence, max_rows, seed, target_class)
    stored, old, certificate = checked.model, checked.model.certificate, checked.certificate
    decay = find_decay(stored, certificate) if old is not None and comparable(old, certificate) else None
    renewed = stored.replace(certificate=certificate)
    if output is not None:
        renewed.replace(source=checked.source()).save(output)
        if old and any(
            new.precision_low < was.precision_low for new, was in zip(certificate.rules, old.rules, strict=True)
        ):
            tell(f"notice: {output} has lower limits than {model}, so later checks of it will notice less decay")
    shape = checked.n_rows, len(file.names)
    with page_afterwards(context, renewed, shape, stored=old, decay=decay, next_rows=next_rows):
        write_check(renewed, old, decay, as_json=as_json, next_rows=next_rows)
    raise typer.Exit(DECAYED if decay else 0)
