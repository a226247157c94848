"""A model and a file: its cells are read with the model's types."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import polars as pl

from rulesure.errors import RulesureError
from rulesure.rules.model import RuleModel
from rulesure.rules.rule import listed_values
from rulesure.rules.source import Source
from rulesure.rules.syntax import MAX_TEXT
from rulesure.table import Kind, Value
from rulesure.table.cells.complaints import Rows
from rulesure.table.cells.words import as_known, unify_labels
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
    listed = listed_values(model.rules)
    source = Source() if model.source is None or target is None else model.source
    digested = {name for digests in source.tables for name in digests.by_column}
    # Where the names of groups were numbers, others need not be.
    digested -= {column.name for column in model.columns if column.name == source.group and column.kind == "number"}
    needed = {*listed, *digested}

    if by_name := model.reads_by_name(cells.columns):
        found = match_columns(cells.columns, listed) | {name: name for name in needed if name in columns}
    else:
        columns = {name: column for name, column in columns.items() if not file.is_filler(column)}
        features = [name for name in columns if name != target]
        found = dict(zip((column.name for column in model.columns), features, strict=False))
    known = {
        found[column.name]: _Known(
            column.kind,
            listed.get(column.name, ()),
            column.literals,
            matters=column.name in listed or column.name == source.time,
        )
        for column in model.columns
        if column.name in needed and column.name in found
    }
    if target is not None:
        known[target] = _Known("category", (), model.classes)
        columns |= {name: without_nested(column) for name, column in columns.items() if name not in (target, *listed)}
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
    listed: Sequence[Value]  # by its rules
    others: Sequence[Value]
    matters: bool = True  # or it only helps to recognise the table

    @property
    def written_as(self) -> str:
        first = next(iter(self.listed or self.others), "")
        if self.kind == "category" and not isinstance(first, str):
            return "boolean" if isinstance(first, bool) else "number"
        return "date" if self.kind == "datetime" else self.kind


def _parsed(
    file: TableFile, columns: Mapping[str, pl.Series], known: Mapping[str, _Known], rows: Rows
) -> dict[str, pl.Series]:
    """The columns that are not yet as the model knows them. Its categories may be forced to match as another type."""
    kinds = {name: known[name].written_as for name in columns}
    kinds |= {name: kind for name, kind in file.reading.types.items() if kinds.get(name) == "category"}
    texts = {
        name: text
        for name, column in columns.items()
        if not (kinds[name] == "category" and (column.dtype.is_numeric() or column.dtype == pl.Boolean))  # by value
        and (text := file.as_text(column, kinds[name])) is not None
    }
    lenient = [name for name in texts if not known[name].matters]
    parsed = file.interpreter.parse({n: texts[n] for n in texts if kinds[n] != "category"}, kinds, rows, lenient)
    for name in [name for name in texts if name not in parsed]:
        listed, others = ([*map(str, values)] for values in (known[name].listed, known[name].others))
        parsed[name] = texts[name] if file.is_typed else as_known(texts[name], [*listed, *others])
        file.interpreter.mind_near_misses(name, parsed[name], listed)
    return parsed


def without_nested(column: pl.Series) -> pl.Series:
    """For a column that no rule reads: lists, records and bytes, which a table cannot hold, as missing numbers."""
    if column.dtype.is_nested() or column.dtype == pl.Binary:
        return pl.Series(column.name, dtype=pl.Float64).clear(len(column))
    return column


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
