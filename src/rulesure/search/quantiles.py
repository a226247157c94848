"""Kernels that cut ordered columns into bins. Arrays hold one column a row, and NaN is missing.

A value's code is 1 plus the number of edges below it, so an edge belongs to the bin on its left. Code 0 is missing.
"""

import numpy as np

from rulesure._compiled import kernel

N_CODES = 256
_TILE = 512


@kernel
def find_edges(
    ordered: np.ndarray, weights: np.ndarray, shares: np.ndarray, edges: np.ndarray, census: np.ndarray
) -> None:
    """Fill `edges` from sorted columns, and `census` with their numbers of values and of distinct values.

    `weights` follows `ordered`, or is empty for equal weights. `ordered` is overwritten. `shares` is where each
    bin should end, as a share of the weight; a column with no more distinct values than that gets a bin for each.
    """
    masses = np.empty(ordered.shape[1])
    for column in range(len(ordered)):
        values, present, distinct, total = ordered[column], 0, 0, 0.0
        while present < len(values) and values[present] == values[present]:
            if distinct == 0 or values[present] != values[distinct - 1]:
                values[distinct], masses[distinct] = values[present], 0.0
                distinct += 1
            weight = weights[column, present] if len(weights) else 1.0
            masses[distinct - 1] += weight
            total += weight
            present += 1
        census[column, 0], census[column, 1] = present, distinct
        _cut(values[:distinct], masses[:distinct], total, shares, edges[column])


@kernel
def _cut(values: np.ndarray, masses: np.ndarray, total: float, shares: np.ndarray, edges: np.ndarray) -> None:
    """A value heavier than a bin counts as one bin, which leaves more of them to the other values."""
    cap, scarce = total, len(values) > len(shares)
    for _ in range(3 * scarce):
        cap, total = total / len(shares), 0.0
        for mass in masses:
            total += min(mass, cap)
    count, below, passed = 0, 0.0, 0
    for position in range(len(values)):
        mass, before = min(masses[position], cap), passed
        while scarce and below + mass / 2 > shares[passed] * total:
            passed += 1
        if position > 0 and (passed > before or not scarce):
            edges[count] = values[position - 1]
            count += 1
        below += mass
    for position in range(count, len(edges)):
        edges[position] = np.inf


@kernel
def assign_codes(
    block: np.ndarray, edges: np.ndarray, extremes: np.ndarray, codes: np.ndarray, columns: np.ndarray, start: int
) -> None:
    """Write the codes of a block of rows, and widen `extremes`, the least and greatest value in each bin."""
    found = np.empty(_TILE, np.uint32)
    for column in range(len(block)):
        limits, bounds = edges[column], extremes[column]
        first_step = 1
        while limits[2 * first_step - 1] < np.inf:
            first_step *= 2
        for tile in range(0, block.shape[1], _TILE):
            values, out = block[column, tile : tile + _TILE], codes[columns[column], start + tile :]
            for row in range(len(values)):
                found[row] = 0
            step = first_step
            while step:  # a binary search for all rows in lockstep has no branch to mispredict
                ahead = limits[step - 1 :]
                for row in range(len(values)):
                    found[row] += np.uint32(step) * np.uint32(ahead[found[row]] < values[row])
                step >>= 1
            for row in range(len(values)):
                value = values[row]
                code = np.uint8((found[row] + 1) * (value == value))
                out[row] = code
                if value < bounds[code, 0]:
                    bounds[code, 0] = value
                if value > bounds[code, 1]:
                    bounds[code, 1] = value
