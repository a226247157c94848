"""A model's answers, as columns beside a file's own."""

import re
from typing import Any

import numpy as np
import polars as pl

from rulesure.rules.export.names import added_names
from rulesure.rules.model import RuleModel
from rulesure.rules.scoring import cut_off

__all__ = ["added_names", "scored"]

# What a spreadsheet would run. A bare sign or a signed number it only shows.
_FORMULA = re.compile(r"\s*(?:[=@]|[+-](?![\d.]*$))|[\t\r]")


def scored(
    model: RuleModel, frame: pl.DataFrame, X: Any, cutoff: float | None, target_class: Any, *, for_spreadsheet: bool
) -> pl.DataFrame:
    """The frame, untouched, with the model's answers for `X` after it."""
    scorer = model.scorer(X)
    probabilities = scorer.probabilities()
    answers = scorer.answers() if cutoff is None else cut_off(model, probabilities, cutoff, target_class)
    classes = [f"'{c}" if for_spreadsheet and isinstance(c, str) and _FORMULA.match(c) else c for c in model.classes]
    added = [pl.Series(classes).gather(answers), *map(pl.Series, np.ascontiguousarray(probabilities.T))]
    names = added_names(model, frame.columns)
    return frame.hstack([column.alias(name) for name, column in zip(names, added, strict=True)])
