"""Bits and masks, for the kernels of every subpackage."""

from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic

from rulesure._compiled import step


@intrinsic  # type: ignore[untyped-decorator]
def popcount(_: Any, word: Any) -> Any:
    """The number of ones in a uint64, as the processor's own instruction."""
    return types.int64(types.uint64), lambda context, builder, signature, arguments: builder.ctpop(arguments[0])


@step
def list_rows(mask: np.ndarray, rows: np.ndarray) -> int:
    """Write the rows of a mask to the start of `rows`, and return their number."""
    count = np.uint64(0)
    for row in range(len(mask)):
        rows[count] = row
        count += mask[row]
    return int(np.int64(count))
