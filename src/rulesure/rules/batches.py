"""A model on a file of any length, a batch at a time."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from rulesure._atomic import check_output
from rulesure._progress import watched
from rulesure.errors import RulesureError
from rulesure.rules.answers import added_names
from rulesure.rules.cutoff import Cutoff
from rulesure.rules.files import typed_for
from rulesure.rules.model import RuleModel
from rulesure.table import Value
from rulesure.table.files import Reading, TableFile, is_parquet, write_batches

_BATCH_SCORES = 2**22
# What a spreadsheet would run. A bare sign or a signed number it only shows.
_FORMULA = re.compile(r"\s*(?:[=@]|[+-](?![\d.]*$))|[\t\r]")


def typed_batches(
    model: RuleModel, file: TableFile, title: str, columns: Iterable[str] | None = None, target: str | None = None
) -> Iterator[tuple[pl.DataFrame, pl.DataFrame]]:
    """The cells as they stand, and as the model reads them. Many classes make for short batches."""
    step = _BATCH_SCORES // len(model.classes)
    for cells, first_row, _ in watched(title, file.batches(columns if model.named_columns else None)):
        typed = typed_for(model, file, cells, range(first_row, first_row + cells.height), target=target)
        for start in range(0, max(1, cells.height), step):
            yield cells.slice(start, step), typed.slice(start, step)


def scored_batches(
    model: RuleModel, file: TableFile, cutoff: float | None, target_class: Value | None, *, for_spreadsheet: bool
) -> Iterator[pl.DataFrame]:
    cut = Cutoff.of(model, cutoff, target_class)
    for cells, typed in typed_batches(model, file, "Scoring"):
        yield scored(model, cells, typed, cut, for_spreadsheet=for_spreadsheet)


def scored(
    model: RuleModel, cells: pl.DataFrame, typed: pl.DataFrame, cutoff: Cutoff | None, *, for_spreadsheet: bool
) -> pl.DataFrame:
    """The cells, untouched, with the model's answers after them."""
    scorer = model.scorer(typed)
    probabilities = scorer.probabilities()
    answers = scorer.answers() if cutoff is None else cutoff.answers(probabilities)
    classes = [f"'{c}" if for_spreadsheet and isinstance(c, str) and _FORMULA.match(c) else c for c in model.classes]
    added = [pl.Series(classes).gather(answers), *map(pl.Series, np.ascontiguousarray(probabilities.T))]
    names = added_names(model, cells.columns)
    return cells.hstack([column.alias(name) for name, column in zip(names, added, strict=True)])


def predict_file(
    model: RuleModel,
    path: str | os.PathLike[str],
    output: str | os.PathLike[str],
    *,
    cutoff: float | None = None,
    target_class: Value | None = None,
    **reading: Any,
) -> int:
    """Write a table of any length to `output` with the model's answers beside it, and return the number of rows.

    `path` and `reading` are as in `read_table`. The output appears whole or not at all, and never replaces an input.
    """
    return write_scored(model, TableFile(path, Reading(**reading)), output, cutoff, target_class)


def write_scored(
    model: RuleModel, file: TableFile, output: str | os.PathLike[str], cutoff: float | None, target_class: Value | None
) -> int:
    check_output(output, *file.paths)
    if (suffix := Path(output).suffix.lower()) not in ("", ".csv", ".tsv", ".txt", ".gz", ".parquet", ".pq"):
        raise RulesureError(f"cannot write {suffix} files; end the name in .csv, .csv.gz or .parquet")
    batches = scored_batches(model, file, cutoff, target_class, for_spreadsheet=not is_parquet(output))
    return write_batches(batches, output, like=file)
