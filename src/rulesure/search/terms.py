"""Terms: conditions on bin codes, as kernels see them.

A term is a row of integers: its column, a cut, whether it is negated, whether missing values pass, and listed codes
(0 where unused). A code other than 0 passes if it is at most the cut or is listed; negation reverses that. So:

    x <= a      cut a            x IN (...)      cut 0, listed codes      x IS NULL      cut 0, missing passes
    x > a       cut a, negated   x NOT IN (...)  the same, negated        x IS NOT NULL  cut 0, negated

A rule is a two-dimensional array, one term a row. A mask is one byte a table row: 1 or 0.
"""

from typing import NamedTuple

import numpy as np

from rulesure._compiled import kernel, step

COLUMN, CUT, NEGATED, MISSING, LISTED = range(5)
MISSING_CODE, UNLISTED_CODE, FIRST_LISTED_CODE = range(3)  # of a nominal column
ALL_ROWS = np.empty(0, np.uint8)  # as a mask


class Bins(NamedTuple):
    codes: np.ndarray  # uint8, columns x rows
    starts: np.ndarray  # where each column's bins start in a histogram; the last entry is its length
    nominal: np.ndarray


@step
def narrow(codes: np.ndarray, term: np.ndarray, wanted: bool, mask: np.ndarray) -> None:
    """Keep in `mask` the rows on which the term's truth is as `wanted`."""
    column, cut = codes[term[COLUMN]], np.uint8(term[CUT])
    inside, missing = bool(term[NEGATED]) != wanted, bool(term[MISSING]) == wanted
    if len(term) <= LISTED + 3 or term[LISTED + 3] == 0:  # the usual case, which vectorises
        last = len(term) - 1
        first, second = np.uint8(term[LISTED]), np.uint8(term[min(LISTED + 1, last)])
        third = np.uint8(term[min(LISTED + 2, last)])
        for row in range(len(mask)):
            code = column[row]
            named = (code <= cut) | (code == first) | (code == second) | (code == third)
            mask[row] &= missing if code == MISSING_CODE else named == inside
        return
    for row in range(len(mask)):
        named = False
        for position in range(LISTED, len(term)):
            named |= column[row] == term[position]
        mask[row] &= missing if column[row] == MISSING_CODE else named == inside


@kernel
def cover(codes: np.ndarray, rule: np.ndarray, skip: int, within: np.ndarray, mask: np.ndarray) -> None:
    """Write to `mask` the rows of `within` that satisfy every term but the one at `skip`."""
    for row in range(len(mask)):
        mask[row] = within[row] if len(within) else 1
    for position in range(len(rule)):
        if position != skip:
            narrow(codes, rule[position], position >= 0, mask)


def fires(codes: np.ndarray, rule: np.ndarray) -> np.ndarray:
    """Where a rule fires, as a new array of booleans."""
    mask = np.empty(codes.shape[1], np.uint8)
    cover(codes, rule, -1, ALL_ROWS, mask)
    return mask.view(bool)


@kernel
def gather(codes: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """`codes[:, rows]`, three times as fast."""
    taken = np.empty((len(codes), len(rows)), np.uint8)
    for column in range(len(codes)):
        source, target = codes[column], taken[column]
        for position in range(len(rows)):
            target[position] = source[rows[position]]
    return taken


@step
def same_term(first: np.ndarray, second: np.ndarray) -> bool:
    differences = 0
    for field in range(len(first)):
        differences += first[field] != second[field]
    return differences == 0


@step
def copy_term(source: np.ndarray, target: np.ndarray) -> None:
    for field in range(len(source)):
        target[field] = source[field]
