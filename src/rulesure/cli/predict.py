from pathlib import Path
from typing import Annotated

import typer

from rulesure.cli import options
from rulesure.errors import RulesureError


def predict(
    model: options.ModelPath,
    table: options.TablePath,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", metavar="FILE", help="A CSV or Parquet file.  [default: CSV on standard output]"
        ),
    ] = None,
    cutoff: Annotated[float | None, typer.Option(help="Answer --class wherever its probability reaches this.")] = None,
    target_class: Annotated[
        str | None,
        typer.Option("--class", "-c", metavar="VALUE", help="The class of the cut-off.  [default: the rarer of two]"),
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Score a file: its columns, a prediction and probabilities."""
    from rulesure._text import plural
    from rulesure.cli.inputs import check_output
    from rulesure.report.terminal import tell, write_frame, write_json
    from rulesure.rules import load
    from rulesure.rules.answers import scored
    from rulesure.rules.files import typed_for
    from rulesure.table.files import TableFile, write_batches

    if target_class is not None and cutoff is None:
        raise RulesureError("--class says which class --cutoff applies to; give both")
    check_output(output, model, table)
    if output is not None and output.suffix.lower() not in ("", ".csv", ".txt", ".gz", ".parquet", ".pq"):
        raise RulesureError(f"cannot write {output.suffix} files; end the name in .csv, .csv.gz or .parquet")
    loaded, file = load(model), TableFile(table)
    cells = file.cells()
    result = scored(
        loaded, cells, typed_for(loaded, file, cells), cutoff, target_class, for_spreadsheet=_is_csv(output, as_json)
    )
    if output is None:
        write_frame(result, as_json=as_json)
        return
    write_batches([result], output, like=file)
    if as_json:
        write_json({"output": str(output), "n_rows": result.height, "added_columns": result.columns[cells.width :]})
    else:
        tell(f"wrote {plural(result.height, 'row')} to {output}")


def _is_csv(output: Path | None, as_json: bool) -> bool:
    from rulesure.table.files import is_parquet

    return not as_json if output is None else not is_parquet(output)
