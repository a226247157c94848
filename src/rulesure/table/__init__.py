"""Files and frames as typed columns."""

from rulesure.table.column import Column, Kind, Value
from rulesure.table.frames import as_column, as_table
from rulesure.table.table import Table, find_column, match_column

__all__ = ["Column", "Kind", "Table", "Value", "as_column", "as_table", "find_column", "match_column"]
