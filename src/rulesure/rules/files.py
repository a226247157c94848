"""A model and a file: its cells are read with the model's types."""

import os
from collections import defaultdict
from pathlib import Path

import polars as pl

from rulesure.errors import RulesureError
from rulesure.rules.model import RuleModel
from rulesure.rules.syntax import MAX_TEXT
from rulesure.table import Value, cells
from rulesure.table.files import TableFile, frame_of


def typed_for(
    model: RuleModel, file: TableFile, frame: pl.DataFrame, *, target: str | None = None, first_row: int = 0
) -> pl.DataFrame:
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
