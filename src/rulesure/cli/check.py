from pathlib import Path
from typing import Annotated

import typer

from rulesure.cli import options
from rulesure.errors import RulesureError

DECAYED = 3


def check(
    model: Annotated[Path, typer.Argument(metavar="MODEL", help="A model file, or a text file of your own rules.")],
    table: options.TablePath,
    target: Annotated[
        str | None,
        typer.Option(
            "--target", "-t", metavar="COLUMN", help="The column that holds the class.  [default: the model's]"
        ),
    ] = None,
    target_class: Annotated[
        str | None, typer.Option("--class", "-c", metavar="VALUE", help="The class of your rules that name none.")
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="Save the model with the new certificate.")
    ] = None,
    group: options.Group = None,
    time: options.Time = None,
    confidence: options.Confidence = 0.95,
    next_rows: options.Next = None,
    seed: options.Seed = 0,
    as_json: options.Json = False,
) -> None:
    """Certify rules on newly labelled rows; exit with 3 on decay."""
    from rulesure.cli.inputs import check_output, split_target
    from rulesure.report.models import write_check
    from rulesure.report.terminal import tell
    from rulesure.rules import load
    from rulesure.rules.files import read_rules, typed_for
    from rulesure.rules.syntax import parse_rules
    from rulesure.table.files import TableFile, read_table
    from rulesure.trust.certify import certify_rows, new_rows
    from rulesure.trust.decay import comparable, find_decay

    check_output(output, model, table)
    if (text := read_rules(model)) is not None:
        if target is None:
            raise RulesureError("rules written as text need --target, the column that holds the class")
        # No stray cell stops the reading: a rule that needs that column as numbers or dates will.
        X, y = split_target(read_table(table, allow_text=True), target)
        stored = parse_rules(text, X, y, target_class=target_class)
    else:
        stored = load(model)
        if (target := target or stored.target) is None:
            raise RulesureError("the model does not know its target's name; give --target")
        file = TableFile(table)
        X, y = split_target(typed_for(stored, file, file.cells(), target=target), target)

    rows, old = new_rows(stored, X, y, group, time), stored.certificate
    certificate = certify_rows(stored, rows, confidence, seed)
    decay = find_decay(stored, certificate) if old is not None and comparable(old, certificate) else None
    renewed = stored.replace(certificate=certificate)
    if output is not None:
        renewed.fitted_on(rows).save(output)
        if old and any(
            new.precision_low < was.precision_low for new, was in zip(certificate.rules, old.rules, strict=True)
        ):
            tell(f"notice: {output} has lower limits than {model}, so later checks of it will notice less decay")
    write_check(renewed, old, decay, as_json=as_json, next_rows=next_rows)
    raise typer.Exit(DECAYED if decay else 0)
