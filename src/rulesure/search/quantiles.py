"""Kernels that cut ordered columns into bins. Arrays hold one column a row, and NaN is missing.

A value's code is 1 plus the number of edges below it, so an edge belongs to the bin on its left. Code 0 is missing.
"""

import numpy as np

from rulesure._compiled import kernel, reducing_step, step

N_CODES = 256
_TILE = 512


@kernel
def find_ranges(block: np.ndarray, labels: np.ndarray, lows: np.ndarray, highs: np.ndarray) -> None:
    """Widen `lows` and `highs`, columns x classes, to each class's least and greatest value."""
    for column in range(len(block)):
        values, low, high = block[column], lows[column], highs[column]
        for row in range(len(values)):
            label = np.uint16(labels[row])
            if values[row] < low[label]:
                low[label] = values[row]
            if values[row] > high[label]:
                high[label] = values[row]


@kernel
def find_edges(
    ordered: np.ndarray,
    weights: np.ndarray,
    shares: np.ndarray,
    marks: np.ndarray,
    edges: np.ndarray,
    census: np.ndarray,
) -> None:
    """Fill `edges` from sorted columns, and `census` with their numbers of values and of distinct values.

    `weights` follows `ordered`, or is empty for equal weights. `ordered` is overwritten. `shares` is where each
    bin should end, as a share of the weight; a column with no more distinct values than that gets a bin for each.
    A bin also ends at each of a column's `marks`, which are sorted and end in infinity.
    """
    masses = np.empty(ordered.shape[1])
    for column in range(len(ordered)):
        values, present = ordered[column], ordered.shape[1]
        while present and values[present - 1] != values[present - 1]:
            present -= 1
        distinct, total, previous = np.uint64(0), 0.0, np.nan
        for row in range(present):  # without a branch: `masses` first holds running totals
            value = values[row]
            distinct += np.uint64(value != previous)
            total += weights[column, row] if len(weights) else 1.0
            values[distinct - np.uint64(1)], masses[distinct - np.uint64(1)], previous = value, total, value
        for position in range(np.int64(distinct) - 1, 0, -1):
            masses[position] -= masses[position - 1]
        census[column, 0], census[column, 1] = present, distinct
        _cut(values[:distinct], masses[:distinct], shares, marks[column], edges[column])


@step
def _cut(values: np.ndarray, masses: np.ndarray, shares: np.ndarray, marks: np.ndarray, edges: np.ndarray) -> None:
    """A value heavier than a bin counts as one bin, which leaves more of them to the other values."""
    cap, scarce = np.inf, len(values) > len(shares)
    total = _capped_sum(masses, cap)
    for _ in range(3 * scarce):
        cap = total / len(shares)
        total = _capped_sum(masses, cap)
    count, below, passed, mark, due = 0, 0.0, 0, 0, shares[0] * total if scarce else -np.inf
    for position in range(len(values)):
        mass = min(masses[position], cap)
        if below + mass / 2 > due or values[position] > marks[mark]:
            while values[position] > marks[mark]:
                mark += 1
            while scarce and below + mass / 2 > due:
                passed += 1
                due = shares[passed] * total
            if position > 0:
                edges[count] = values[position - 1]
                count += 1
        below += mass
    for position in range(count, len(edges)):
        edges[position] = np.inf
    if len(values):  # a last bin for greater values, such as a rare flag, that a sample of the rows did not show
        edges[count] = values[-1]


@reducing_step
def _capped_sum(masses: np.ndarray, cap: float) -> float:
    total = 0.0
    for position in range(len(masses)):
        total += min(masses[position], cap)
    return total


@kernel
def assign_codes(
    block: np.ndarray, edges: np.ndarray, extremes: np.ndarray, codes: np.ndarray, columns: np.ndarray, start: int
) -> None:
    """Write the codes of a block of rows, and widen `extremes`, the least and greatest value in each bin."""
    found = np.empty(_TILE, np.uint32)
    for column in range(len(block)):
        limits, bounds = edges[column], extremes[column]
        widest = 1
        while limits[2 * widest - 1] < np.inf:
            widest *= 2
        for tile in range(0, block.shape[1], _TILE):
            values, out = block[column, tile : tile + _TILE], codes[columns[column], start + tile :]
            for row in range(len(values)):
                found[row] = 0
            stride = widest
            while stride:  # a binary search for all rows in lockstep has no branch to mispredict
                ahead = limits[stride - 1 :]
                for row in range(len(values)):
                    found[row] += np.uint32(stride) * np.uint32(ahead[found[row]] < values[row])
                stride >>= 1
            for row in range(len(values)):
                value = values[row]
                code = np.uint8((found[row] + 1) * (value == value))
                out[row] = code
                if value < bounds[code, 0]:
                    bounds[code, 0] = value
                if value > bounds[code, 1]:
                    bounds[code, 1] = value
