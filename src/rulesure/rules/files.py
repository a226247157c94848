"""A model and a file: its cells are read with the model's types, and answers are added beside them."""

import os
import re
from collections import defaultdict
from pathlib import Path
from typing import Any

import polars as pl

from rulesure.errors import RulesureError
from rulesure.rules.model import RuleModel
from rulesure.rules.scoring import cut_off
from rulesure.rules.syntax import MAX_TEXT
from rulesure.table import Value, cells
from rulesure.table.column import spell
from rulesure.table.files import frame_of

# What a spreadsheet would run. A bare sign or a signed number it only shows.
_FORMULA = re.compile(r"\s*(?:[=@]|[+-](?![\d.]*$))|[\t\r]")


def typed_for(model: RuleModel, frame: pl.DataFrame, *, target: str | None = None) -> pl.DataFrame:
    """The frame with the columns that the model reads parsed as it knows them, never guessed afresh.

    With a `target`, so are the labels and the model's other columns, by which it recognises its own table.
    """
    if not model.reads_by_name(frame.columns):
        return frame_of(cells.infer(column) if column.dtype == pl.String else column for column in frame)
    listed: dict[str, list[Value]] = defaultdict(list)
    for rule in model.rules:
        for condition in rule.conditions:
            listed[condition.column] += condition.value if isinstance(condition.value, tuple) else ()
    types = {column.name: column for column in model.columns}
    tables = () if model.source is None or target is None else model.source.tables
    remembered = {name for digests in tables for name in digests.by_column}

    def typed(column: pl.Series) -> pl.Series:
        name = column.name
        if column.dtype != pl.String:
            return column
        if name == target:
            return cells.parse_values(column, model.classes)
        if name in types and (name in listed or name in remembered):
            known = [*listed[name], *types[name].literals] if name in listed else types[name].literals
            return (
                cells.parse_values(column, known)
                if types[name].kind == "category"
                else cells.parse(column, types[name].kind)
            )
        return column if target is None else cells.infer(column, strict=False)

    return frame_of(map(typed, frame))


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


def read_rules(path: str | os.PathLike[str]) -> str | None:
    """The text of a file of hand-written rules, or None for a model file."""
    path = Path(path).expanduser()
    if path.suffix.lower() == ".json":
        return None
    try:
        with path.open(encoding="utf-8-sig") as file:
            text = file.read(MAX_TEXT + 1)
    except UnicodeDecodeError as error:
        raise RulesureError(f"{path} is neither a model file nor rules in UTF-8 text") from error
    return None if text.lstrip().startswith("{") else text
