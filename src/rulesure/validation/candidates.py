"""Candidates' errors, or their predictions and the truth, as one boolean matrix of rows x candidates."""

from typing import Any

import numpy as np

from rulesure._arguments import positive
from rulesure.errors import RulesureError
from rulesure.validation import inputs


def error_matrix(table: Any, y: Any, tolerance: float | None, cutoff: float | None) -> tuple[list[str], np.ndarray]:
    """The candidates' names, and where each errs. The table holds errors if `y` is None, and else predictions."""
    tolerance = None if tolerance is None else positive("tolerance", tolerance)
    if y is None and (tolerance is not None or cutoff is not None):
        raise RulesureError("tolerance and cutoff apply to predictions, and so need the target")
    if tolerance is not None and cutoff is not None:
        raise RulesureError("tolerance is for numbers and cutoff for scores of two classes: give only one")

    names, columns = _columns(table)
    if y is None and isinstance(columns, np.ndarray) and columns.dtype.kind in "biuf":
        flags = columns.astype(bool, copy=False)
        if flags is columns or (flags == columns).all():
            return names, flags.T
    inputs.count_rows(columns[0], y=y)
    judge = _as_errors if y is None else _Judge(y, tolerance, cutoff)
    flags = np.empty((len(names), len(columns[0])), bool)
    for index, (name, column) in enumerate(zip(names, columns, strict=True)):
        inputs.refuse_missing(f"column {name!r}", column)
        flags[index] = judge(f"column {name!r}", column)
    return names, flags.T


def _columns(table: Any) -> tuple[list[str], Any]:
    if hasattr(table, "columns"):
        names = list(getattr(table, "column_names", None) or table.columns)
        columns: Any = [
            np.asarray(table.iloc[:, i] if hasattr(table, "iloc") else table[n]) for i, n in enumerate(names)
        ]
    else:
        try:
            columns = np.asarray(table).T
        except ValueError:
            raise RulesureError("errors must be a table of rows x candidates, but its rows differ in length") from None
        if columns.ndim != 2:
            raise RulesureError(f"errors must be a table of rows x candidates, not of shape {columns.T.shape}")
        names = list(range(len(columns)))
    if not names:
        raise RulesureError("there are no candidates: the table needs one column for each")
    return [str(name) for name in names], columns


def _as_errors(name: str, column: np.ndarray) -> np.ndarray:
    wrong = column == 1
    if (other := ~wrong & (column != 0)).any():
        raise RulesureError(
            f"{name} holds {column[other].tolist()[0]!r}: errors are 0 or 1, and predictions need a target"
        )
    return wrong


class _Judge:
    """Finds the errors in one candidate's predictions."""

    def __init__(self, y: Any, tolerance: float | None, cutoff: float | None) -> None:
        self._tolerance, self._cutoff = tolerance, cutoff
        self._labels, self._codes = inputs.encode("the target", y)
        self._truth = np.asarray(y) if tolerance is None else inputs.as_numbers("the target", np.asarray(y))
        if cutoff is not None and not (isinstance(cutoff, int | float | np.number) and np.isfinite(cutoff)):
            raise RulesureError(f"cutoff must be a finite number, not {cutoff!r}")
        if cutoff is not None and len(self._labels) != 2:
            raise RulesureError(f"a cutoff needs a target with 2 classes, not {len(self._labels):,}")

    def __call__(self, name: str, column: np.ndarray) -> np.ndarray:
        if self._tolerance is not None:
            return inputs.mistakes(inputs.as_numbers(name, column), self._truth, self._tolerance)
        if self._cutoff is not None:
            return (inputs.as_numbers(name, column) >= self._cutoff) != self._codes
        wrong = inputs.mistakes(column, self._truth, None)
        # Row numbers, scores and amounts would pass for candidates that are nearly always wrong.
        labels, answers = set(self._labels.tolist()), column[wrong].tolist()
        if not labels.issuperset(answers) and 2 * sum(answer not in labels for answer in answers) > len(column):
            example = next(answer for answer in answers if answer not in labels)
            raise RulesureError(
                f"{name} mostly holds values that the target never has, such as {example!r}: "
                "leave it out, or give a cutoff for scores or a tolerance for amounts"
            )
        return wrong
