"""A model and a file: its cells are read with the model's types."""

import os
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import polars as pl

from rulesure.errors import RulesureError
from rulesure.rules.model import RuleModel
from rulesure.rules.syntax import MAX_TEXT
from rulesure.table import Kind, Value
from rulesure.table.cells import as_known, unify_labels
from rulesure.table.cells.complaints import Rows
from rulesure.table.files import TableFile, frame_of
from rulesure.table.table import match_columns


def typed_for(
    model: RuleModel, file: TableFile, cells: pl.DataFrame, rows: Rows, *, target: str | None = None
) -> pl.DataFrame:
    """A batch of the file, with the columns that the rules read parsed as the model knows them, never guessed afresh.

    Those columns get the model's names, if the file has them in another letter case. With a `target`, the labels are
    spelled as the model's classes, and the other columns are typed too, so that the model can recognise its own table.
    `rows` are the cells' positions in the file.
    """
    columns = {column.name: column for column in cells}
    target = None if target is None else file.name(target)
    listed: dict[str, list[Value]] = defaultdict(list)
    for rule in model.rules:
        for condition in rule.conditions:
            listed[condition.column] += condition.value if isinstance(condition.value, tuple) else ()
    tables = () if model.source is None or target is None else model.source.tables
    needed = {*listed, *(name for digests in tables for name in digests.by_column)}

    if by_name := model.reads_by_name(cells.columns):
        found = match_columns(cells.columns, listed) | {name: name for name in needed if name in columns}
    else:
        columns = {name: column for name, column in columns.items() if not file.is_filler(column)}
        features = [name for name in columns if name != target]
        found = dict(zip((column.name for column in model.columns), features, strict=False))
    known = {
        found[column.name]: _Known(column.kind, [*listed.get(column.name, ()), *column.literals])
        for column in model.columns
        if column.name in needed and column.name in found
    }
    if target is not None:
        known[target] = _Known("category", model.classes)
        others = frame_of(column for name, column in columns.items() if name not in known)
        columns |= {column.name: column for column in file.infer(others, allow_text=True, rows=rows)}
    columns |= _parsed(file, {name: columns[name] for name in known}, known, rows)
    if target is not None and isinstance(model.classes[0], str):
        columns[target] = unify_labels(columns[target], list(map(str, model.classes)))
    names = {given: name for name, given in found.items()} if by_name else {}
    return frame_of(column.alias(names.get(name, name)) for name, column in columns.items())


class _Known(NamedTuple):
    """What a model knows of a column: its kind, and the categories that it tells apart."""

    kind: Kind
    values: Sequence[Value]

    @property
    def written_as(self) -> str:
        if self.kind == "category" and self.values and not isinstance(self.values[0], str):
            return "boolean" if isinstance(self.values[0], bool) else "number"
        return "date" if self.kind == "datetime" else self.kind


def _parsed(
    file: TableFile, columns: Mapping[str, pl.Series], known: Mapping[str, _Known], rows: Rows
) -> dict[str, pl.Series]:
    """The columns of text, as the model knows them. The categories of a typed format stay as they are."""
    texts = {name: column.alias("") for name, column in columns.items() if column.dtype == pl.String}
    kinds = {name: known[name].written_as for name in texts}
    parsed = file.interpreter.parse({name: texts[name] for name in texts if kinds[name] != "category"}, kinds, rows)
    if not file.is_typed:
        parsed |= {name: as_known(texts[name], map(str, known[name].values)) for name in texts if name not in parsed}
    return parsed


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
