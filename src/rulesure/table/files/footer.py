"""Whether the last row of a text file or a sheet is a row of the table."""

import re
import warnings
from collections.abc import Sequence
from itertools import zip_longest

import polars as pl

from rulesure.errors import Notice
from rulesure.table.cells import numbers

WITNESS_ROWS = 2000  # above the last row; a word that so many lack is no category

_TOTAL = re.compile(r"(?:(?:grand )?totals?|sum|summe|gesamt|итого|всего):?", re.IGNORECASE)
_END_MARK = re.compile(r"```|\(\d+ rows?(?: affected)?\)|\x1a")


def may_be_footer(cells: Sequence[str]) -> bool:
    """Whether a row reads as totals, or as the mark at the end of a pasted listing. Its cells are stripped."""
    first, *others = list(filter(None, cells)) or [""]
    if not others:
        return bool(_END_MARK.fullmatch(first))
    return bool(_TOTAL.fullmatch(first)) and all(map(numbers.LOOK.fullmatch, others))


def leave_out(last: Sequence[str], above: Sequence[Sequence[str]]) -> bool:
    """Whether a row that may be a footer is one, with a notice. A claim for a total loss is a row like any other."""
    columns = [(cell, cells) for cell, *cells in zip_longest(last, *above, fillvalue="")]
    (word, beside), *amounts = [column for column in columns if column[0]]
    if word in beside:
        return False
    if (
        not amounts
        or len(above) >= WITNESS_ROWS
        or (above and any(not cell and all(cells) for cell, cells in columns))
        or (above and all(map(numbers.LOOK.fullmatch, beside)))
        or any(_adds_up(*column) for column in amounts)
    ):
        warnings.warn(Notice(f"left out the last row, which starts with {word!r}"), stacklevel=2)
        return True
    warnings.warn(Notice(f"kept the last row, which starts with {word!r}, since it holds no sum"), stacklevel=2)
    return False


def _adds_up(total: str, cells: list[str]) -> bool:
    text = pl.Series([total, *cells])
    for mark in numbers.MARKS:
        values = numbers.Numbers(mark, numbers.unit_of([total]))(text)
        if values[0] and abs(values.sum() / values[0] - 2) < 0.01:
            return True
    return False
