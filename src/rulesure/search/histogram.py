"""Histograms: for each bin of each column, the two sums over the chosen rows. Columns lie end to end."""

from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.extending import intrinsic

from rulesure._compiled import step
from rulesure.search.terms import Bins


@intrinsic  # type: ignore[untyped-decorator]
def _add_pair(_: Any, target: Any, slot: Any, source: Any, row: Any) -> Any:
    """`target[slot] += source[row]` for rows of two floats, as one vector operation, which Numba would not emit."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        def address(position: int) -> Any:
            array = context.make_array(signature.args[position])(context, builder, arguments[position])
            index = context.cast(builder, arguments[position + 1], signature.args[position + 1], numba.intp)
            return builder.gep(builder.bitcast(array.data, ir.VectorType(ir.DoubleType(), 2).as_pointer()), [index])

        total = builder.fadd(builder.load(address(0), align=8), builder.load(address(2), align=8))
        builder.store(total, address(0), align=8)

    return numba.void(target, slot, source, row), generate


@step
def list_rows(mask: np.ndarray, rows: np.ndarray) -> int:
    """Write the rows of a mask to the start of `rows`, and return their number."""
    count = np.uint64(0)
    for row in range(len(mask)):
        rows[count] = row
        count += mask[row]
    return int(np.int64(count))


@step
def fill(bins: Bins, first: int, last: int, rows: np.ndarray, sums: np.ndarray, histogram: np.ndarray) -> None:
    """Build the histogram of the columns from `first` up to `last`."""
    codes, starts = bins.codes, bins.starts
    for slot in range(starts[first], starts[last]):
        histogram[slot, 0] = histogram[slot, 1] = 0.0
    # Four columns a pass, so that the additions to one bin have time to finish before the next one.
    rest = last - (last - first) % 4
    for j in range(first, rest, 4):
        codes0, codes1, codes2, codes3 = codes[j], codes[j + 1], codes[j + 2], codes[j + 3]
        bins0, bins1 = histogram[starts[j] :], histogram[starts[j + 1] :]
        bins2, bins3 = histogram[starts[j + 2] :], histogram[starts[j + 3] :]
        for row in rows:
            _add_pair(bins0, codes0[row], sums, row)
            _add_pair(bins1, codes1[row], sums, row)
            _add_pair(bins2, codes2[row], sums, row)
            _add_pair(bins3, codes3[row], sums, row)
    for j in range(rest, last):
        codes0, bins0 = codes[j], histogram[starts[j] :]
        for row in rows:
            _add_pair(bins0, codes0[row], sums, row)


@step
def subtract(whole: np.ndarray, part: np.ndarray, start: int, stop: int, out: np.ndarray) -> None:
    for slot in range(start, stop):
        out[slot, 0], out[slot, 1] = whole[slot, 0] - part[slot, 0], whole[slot, 1] - part[slot, 1]
