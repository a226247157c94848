"""The columns of a table that is spread over several files."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

import polars as pl

from rulesure.errors import RulesureError
from rulesure.table.cells import Interpreter
from rulesure.table.cells.spellings import Witness
from rulesure.table.files.parquet import Parquet
from rulesure.table.files.part import Part
from rulesure.table.reading import Reading


def common_schema(paths: Sequence[Path], parts: Sequence[Part]) -> dict[str, pl.DataType]:
    """The first file's columns, each in a type that holds those of all the files."""
    first, schema = parts[0], dict(parts[0].schema)
    if not schema:
        raise RulesureError(f"cannot read {paths[0]}: it has no columns")
    for path, part in zip(paths[1:], parts[1:], strict=True):
        start = f"{paths[0]} and {path} are not parts of one table"
        if type(part) is not type(first):
            raise RulesureError(f"{start}: they are in different formats; name the files by a pattern such as '*.csv'")
        if odd := [name for name in (*schema, *part.schema) if name not in schema or name not in part.schema]:
            which = "first" if odd[0] in schema else "second"
            raise RulesureError(f"{start}: only the {which} has a column {odd[0]!r}")
        for name, dtype in part.schema.items():
            known, wider = schema[name], _wider(schema[name], dtype)
            if wider is None and isinstance(part, Parquet):
                raise RulesureError(f"{start}: column {name!r} is of type {known} in one and {dtype} in the other")
            schema[name] = wider or pl.String()
    return schema


def _wider(one: pl.DataType, other: pl.DataType) -> pl.DataType | None:
    """A type that holds both, if they are of one kind."""
    both = one, other
    if one == other:
        return one
    if all(dtype in (pl.String, pl.Categorical, pl.Enum) for dtype in both):
        return pl.String()
    zones = {getattr(dtype, "time_zone", None) for dtype in both}
    dates = all(dtype in (pl.Date, pl.Datetime) for dtype in both) and len(zones) == 1
    if pl.Null in both or dates or all(dtype.is_numeric() for dtype in both):
        return pl.concat((pl.DataFrame(schema={"": dtype}) for dtype in both), how="vertical_relaxed").dtypes[0]
    return None


def partition_columns(
    values: Sequence[Mapping[str, str | None]], own: Collection[str], *, typed: bool
) -> dict[str, pl.Series]:
    """For each name in the folders that the files themselves lack, its value for each file."""
    names = dict.fromkeys(name for given in values for name in given if name not in own)
    columns = {name: pl.Series([given.get(name) for given in values], dtype=pl.String) for name in names}
    if typed and columns:
        inferred = Interpreter(Reading(), Witness()).infer(columns, allow_text=names)
        columns |= {name: column for name, column in inferred.items() if column.dtype != pl.String}
    return {name: column.alias(name) for name, column in columns.items()}
