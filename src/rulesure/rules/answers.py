"""A model's answers, as columns beside a file's own."""

import re
from typing import Any

import polars as pl

from rulesure.rules.model import RuleModel
from rulesure.rules.scoring import cut_off
from rulesure.table.column import spell
from rulesure.table.files import frame_of

# What a spreadsheet would run. A bare sign or a signed number it only shows.
_FORMULA = re.compile(r"\s*(?:[=@]|[+-](?![\d.]*$))|[\t\r]")


def scored(
    model: RuleModel, frame: pl.DataFrame, X: Any, cutoff: float | None, target_class: Any, *, for_spreadsheet: bool
) -> pl.DataFrame:
    """The frame, untouched, with the model's answers for `X` after it. A name that is taken gets a number."""
    scorer = model.scorer(X)
    probabilities = scorer.probabilities()
    answers = scorer.answers() if cutoff is None else cut_off(model, probabilities, cutoff, target_class)
    classes = [f"'{c}" if for_spreadsheet and isinstance(c, str) and _FORMULA.match(c) else c for c in model.classes]
    added = [
        pl.Series("prediction", classes).gather(answers),
        *(pl.Series(f"probability_{spell(c)}", p) for c, p in zip(model.classes, probabilities.T, strict=True)),
    ]
    suffixes = ("" if number == 1 else f"_{number}" for number in range(1, frame.width + 2))
    suffix = next(s for s in suffixes if not {column.name + s for column in added} & set(frame.columns))
    return frame_of([*frame, *(column.alias(column.name + suffix) for column in added)])
