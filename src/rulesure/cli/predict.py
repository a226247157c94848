from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from rulesure.cli import options
from rulesure.cli.reading import with_reading

if TYPE_CHECKING:
    from rulesure.table.files import Reading


@with_reading
def predict(
    model: options.ModelPath,
    table: options.TablePath,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", metavar="FILE", help="A CSV or Parquet file.  [default: CSV on standard output]"
        ),
    ] = None,
    cutoff: options.Cutoff = None,
    target_class: options.CutoffClass = None,
    as_json: options.Json = False,
    *,
    reading: "Reading",
) -> None:
    """Score a file: its columns, a prediction and probabilities."""
    from rulesure._atomic import check_output
    from rulesure._text import plural
    from rulesure.report.terminal import tell, write_frames, write_json
    from rulesure.rules import load
    from rulesure.rules.answers import added_names
    from rulesure.rules.batches import scored_batches, write_scored
    from rulesure.table.files import TableFile

    options.check_cutoff(cutoff, target_class)
    check_output(output, model)
    loaded, file = load(model), TableFile(table, reading)
    if output is None:
        batches = scored_batches(loaded, file, cutoff, target_class, for_spreadsheet=not as_json)
        write_frames(batches, like=file, as_json=as_json)
        return
    n_rows = write_scored(loaded, file, output, cutoff, target_class)
    if as_json:
        write_json({"output": str(output), "n_rows": n_rows, "added_columns": added_names(loaded, file.names)})
    else:
        tell(f"wrote {plural(n_rows, 'row')} to {output}")
