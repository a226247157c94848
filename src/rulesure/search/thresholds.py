"""The simplest threshold t between two neighbouring values: low <= t < high. Of equals, the most central."""

import math
import sys

import numpy as np


def shortest_decimal(low: float, high: float) -> int | float:
    """The number with the fewest significant digits; an integer where it is a modest whole number."""
    if low == -math.inf:
        low = max(min(high - 1, 2 * high, 0.0), -sys.float_info.max)
    if high == math.inf:
        high = min(max(low + 1, 2 * low), sys.float_info.max)
    middle, threshold = low / 2 + high / 2, low
    if low <= 0 < high:
        return 0
    if low >= high:  # the greatest float, beside infinity
        return low
    # The gap holds a multiple of its own order of magnitude, and at most one of the next.
    coarse = -1 - math.floor(math.log10(high - low))
    for value, places in (middle, coarse), (low, coarse), (middle, coarse + 1), (low, coarse + 1), (middle, coarse + 2):
        if abs(value) < 1e308 and low <= (rounded := round(value, places)) < high:
            threshold = rounded
            break
    return int(threshold) if threshold.is_integer() and abs(threshold) <= 2**53 else threshold


def shortest_integer(low: int, high: int) -> int:
    steps = (10**zeros for zeros in range(19, -1, -1))
    candidates = ((low + high + nudge) // (2 * step) * step for step in steps for nudge in (step, 0))
    return next(t for t in candidates if low <= t < high)


def roundest_moment(low: int, high: int, dtype: str) -> str:
    """The start of a year if one will do, else of a month, a day, an hour...; as ISO 8601 text."""
    bounds = np.array([(low + high) // 2, high - 1]).astype(dtype)
    for unit in ("Y", "M", "D", "h", "m", "s", "ms", "us"):
        for moment in bounds.astype(f"datetime64[{unit}]").astype(dtype):
            if low <= moment.astype(np.int64):
                shown = "D" if dtype == "datetime64[D]" else "us" if unit in ("ms", "us") else "s"
                return str(moment.astype(f"datetime64[{shown}]")).replace("T", " ")
    raise AssertionError("the middle itself is a threshold")
