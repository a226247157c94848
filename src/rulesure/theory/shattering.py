"""The shatter coefficient and the capacity of a family given as a 0/1 matrix, rows x algorithms."""

import numpy as np
from numpy.typing import ArrayLike

from rulesure.errors import RulesureError
from rulesure.theory import _arguments as check

_VISIT_WORK = 20_000  # what looking at a set of rows costs beyond its cells, counted in cells


def shatter_coefficient(matrix: ArrayLike) -> int:
    """The number of algorithms that differ on these rows: the distinct columns (Definition 1.3)."""
    return len(_distinct(_checked(matrix).T))


def vc_dimension(matrix: ArrayLike, *, max_work: int = 500_000_000) -> int:
    """The capacity on these rows: the most rows on which the columns show every pattern (Definition 1.5).

    No fast method is known, so the search is refused once it would read more than `max_work` cells (by default a
    second or two), with the range to which it had narrowed the answer.
    """
    max_work = check.whole("max_work", max_work, least=1, most=None)
    matrix = _distinct(_checked(matrix).T).T
    matrix = _distinct(matrix ^ matrix[:, :1])  # a row and its opposite split the columns alike
    ceiling = min(len(matrix), matrix.shape[1].bit_length() - 1)
    best = work = 0

    def extend(rows: np.ndarray, starts: np.ndarray, depth: int) -> None:
        """Add each of `rows` to a shattered set of `depth` rows, whose patterns are the runs of columns at `starts`."""
        nonlocal best, work
        work += rows.size + 8 * len(rows) * len(starts) + _VISIT_WORK
        if work > max_work:
            raise RulesureError(
                f"the matrix is too large for an exact VC dimension within max_work={max_work:,}: "
                f"it is between {best} and {ceiling}"
            )
        sizes = np.diff(starts, append=rows.shape[1])
        ones = np.add.reduceat(rows, starts, axis=1, dtype=np.int32)
        rarest = np.minimum(ones, sizes - ones).min(axis=1)
        best = max(best, depth + bool(rarest.any()))
        # To beat the best, each pattern must keep enough columns to be halved by every row that is still to come.
        order = np.argsort(-rarest, kind="stable")[: np.count_nonzero(rarest >> max(best - depth, 0))]
        pattern = np.repeat(2 * np.arange(len(starts)), sizes)
        for place, row in enumerate(order):
            if rarest[row] < 2 ** (best - depth) or depth + len(order) - place <= best:
                return
            columns = np.argsort(pattern + rows[row], kind="stable")
            halves = np.column_stack([starts, starts + sizes - ones[row]]).ravel()
            work += 16 * len(columns)
            extend(rows[order[place + 1 :]].take(columns, axis=1), halves, depth + 1)

    extend(matrix, np.zeros(1, dtype=np.int64), 0)
    return best


def _distinct(vectors: np.ndarray) -> np.ndarray:
    packed = np.ascontiguousarray(np.packbits(vectors, axis=1))
    return vectors[np.unique(packed.view(f"V{packed.shape[1]}").ravel(), return_index=True)[1]]


def _checked(matrix: ArrayLike) -> np.ndarray:
    array = check.as_array("matrix", matrix)
    if array.ndim != 2 or not array.size:
        raise RulesureError(f"matrix must have rows and columns, not the shape {array.shape}")
    if array.dtype.kind not in "biuf" or not ((array == 0) | (array == 1)).all():
        raise RulesureError("matrix must hold only 0 and 1, or booleans")
    return array.astype(bool, copy=False)
