"""A table of typed columns. Selecting rows makes a view, so that a split is not a copy."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from typing import Any, Self

import numpy as np

from rulesure.errors import RulesureError
from rulesure.table.column import Column, first_few, fold

MAX_COLUMNS = 100_000


@dataclass(slots=True)
class Table:
    sources: Sequence[Column]  # whole columns, before `rows` is applied
    n_source_rows: int
    named: bool = True  # False where the names x0, x1... were made up for an array
    matrix: np.ndarray | None = None  # the numeric array that all the columns are views of, if there is one
    rows: np.ndarray | None = None
    hidden: frozenset[str] = frozenset()  # columns that no rule may use

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.sources]

    @property
    def shape(self) -> tuple[int, int]:
        return len(self), len(self.sources)

    @property
    def float_type(self) -> type:
        return np.float32 if self.matrix is not None and self.matrix.dtype == np.float32 else np.float64

    def __len__(self) -> int:
        return self.n_source_rows if self.rows is None else len(self.rows)

    def __getitem__(self, rows: Any) -> Self:
        """The rows at the given positions. `table[rows, ...]`, as scikit-learn writes it, is the same."""
        rows = rows[0] if isinstance(rows, tuple) else rows
        return replace(self, rows=(np.arange(len(self)) if self.rows is None else self.rows)[rows])

    def hidden_positions(self) -> list[int]:
        return [j for j, column in enumerate(self.sources) if column.name in self.hidden] if self.hidden else []

    def column(self, position: int, rows: np.ndarray | slice = slice(None)) -> Column:
        return self.sources[position][self._locate(rows)]

    def floats(self, positions: Sequence[int], rows: np.ndarray | slice) -> np.ndarray:
        """A new array of some ordered columns, one a row, with NaN where values are missing."""
        rows = self._locate(rows)
        if self.matrix is not None and positions[-1] - positions[0] == len(positions) - 1:
            return np.array(self.matrix[rows, positions[0] : positions[-1] + 1].T, self.float_type, order="C")
        return np.array([self.sources[position][rows].to_floats() for position in positions], self.float_type)

    def _locate(self, rows: np.ndarray | slice) -> np.ndarray | slice:
        return rows if self.rows is None else self.rows[rows]


def match_columns(names: Collection[str], typed: Iterable[str]) -> dict[str, str]:
    """For each name as somebody typed it, the column of that name, or else the only one alike but for case and spacing.

    Names that match no column are left out.
    """
    known, typed = set(names), list(typed)
    matches = {name: name for name in typed if name in known}
    if len(matches) < len(typed):
        alike = defaultdict(list)
        for name in known - matches.keys():
            alike[fold(name)].append(name)
        matches |= {name: found[0] for name in typed if name not in known and len(found := alike[fold(name)]) == 1}
    return matches


def match_column(names: Collection[str], typed: str) -> str:
    """The column that somebody means by a name in any case and spacing, or an error that offers the nearest names."""
    return find_column(names, match_columns(names, [typed]).get(typed, typed))


def find_column(names: Iterable[str], wanted: str) -> str:
    """The name, if the table has it; otherwise an error that offers the nearest names."""
    names = list(names)
    if wanted in names:
        return wanted
    folded = {name.casefold().strip(): name for name in names}
    if near := get_close_matches(wanted.casefold().strip(), folded, n=3):
        hint = "did you mean " + " or ".join(repr(folded[name]) for name in near) + "?"
    else:
        hint = f"its columns are {first_few(names)}"
    raise RulesureError(f"the table has no column {wanted!r}; {hint}")
