"""Files and frames as typed columns."""

from typing import TYPE_CHECKING, Any

from rulesure.table.column import Column, Kind, Value
from rulesure.table.frames import as_column, as_table
from rulesure.table.table import Table, find_column, match_column

if TYPE_CHECKING:
    from rulesure.table.files import read_table

__all__ = ["Column", "Kind", "Table", "Value", "as_column", "as_table", "find_column", "match_column", "read_table"]


def __getattr__(name: str) -> Any:
    if name == "read_table":  # needs Polars, which a fit on an array does without
        from rulesure.table.files import read_table

        return read_table
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
