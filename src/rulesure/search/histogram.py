"""Histograms: for each bin of each column, the two sums over the chosen rows. Columns lie end to end."""

from typing import Any, NamedTuple

import numba
import numpy as np
from llvmlite import ir
from numba.extending import intrinsic

from rulesure._bits import list_rows
from rulesure._compiled import kernel, reducing_step, step
from rulesure.search.terms import Bins

_USUAL_SHARE = 0.7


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


class Exceptions(NamedTuple):
    """Where a column that is mostly one bin, such as a flag or a count that is usually 0, is not."""

    usual: np.ndarray  # by column: that bin, or -1 for a column that has none
    starts: np.ndarray  # where each column's rows start
    rows: np.ndarray


def find_exceptions(codes: np.ndarray) -> Exceptions:
    n_columns, n_rows = codes.shape
    probe = np.sort(codes[:, :: n_rows // 100 + 1], axis=1)
    usual = probe[:, probe.shape[1] // 2].astype(np.int64)  # a bin that holds most rows holds the median
    usual[(probe == usual[:, None]).mean(axis=1) < _USUAL_SHARE] = -1
    lists = [np.flatnonzero(codes[j] != np.uint8(usual[j])).astype(np.uint32) for j in np.flatnonzero(usual >= 0)]
    starts = np.zeros(n_columns + 1, np.int64)
    starts[1:][usual >= 0] = [len(rows) for rows in lists]
    return Exceptions(usual, starts.cumsum(), np.concatenate([np.empty(0, np.uint32), *lists]))


def no_exceptions(n_columns: int) -> Exceptions:
    return Exceptions(np.full(n_columns, -1), np.zeros(n_columns + 1, np.int64), np.empty(0, np.uint32))


@kernel
def fill(
    bins: Bins, exceptions: Exceptions, first: int, last: int, mask: np.ndarray, sums: np.ndarray, histogram: np.ndarray
) -> None:
    """Build the histogram of a mask's rows, for the columns from `first` up to `last`."""
    for slot in range(bins.starts[first], bins.starts[last]):
        histogram[slot, 0] = histogram[slot, 1] = 0.0
    rows, dense, n_dense = np.empty(len(mask), np.uint32), np.empty(last - first, np.int64), 0
    rows = rows[: list_rows(mask, rows)]
    masked, signal, mass = np.empty((0, 2)), 0.0, 0.0
    for j in range(first, last):
        unusual = exceptions.rows[exceptions.starts[j] : exceptions.starts[j + 1]]
        if exceptions.usual[j] < 0 or 3 * len(unusual) >= 2 * len(rows):
            dense[n_dense], n_dense = j, n_dense + 1
            continue
        if len(masked) == 0:
            masked = np.empty((len(mask), 2))
            signal, mass = _mask_sums(sums, mask, masked)
        own = histogram[bins.starts[j] : bins.starts[j + 1]]
        _add_column(bins.codes[j], unusual, masked, own)
        own[exceptions.usual[j], 0], own[exceptions.usual[j], 1] = _remainder(own, signal, mass)
    _add_columns(bins, dense[:n_dense], rows, sums, histogram)


@reducing_step
def _mask_sums(sums: np.ndarray, mask: np.ndarray, masked: np.ndarray) -> tuple[float, float]:
    signal = mass = 0.0
    for row in range(len(mask)):
        masked[row, 0], masked[row, 1] = sums[row, 0] * mask[row], sums[row, 1] * mask[row]
        signal, mass = signal + masked[row, 0], mass + masked[row, 1]
    return signal, mass


@reducing_step
def _remainder(histogram: np.ndarray, signal: float, mass: float) -> tuple[float, float]:
    for code in range(len(histogram)):
        signal, mass = signal - histogram[code, 0], mass - histogram[code, 1]
    return signal, mass


@step
def _add_column(codes: np.ndarray, rows: np.ndarray, sums: np.ndarray, histogram: np.ndarray) -> None:
    for row in rows:
        _add_pair(histogram, codes[row], sums, row)


@step
def _add_columns(bins: Bins, columns: np.ndarray, rows: np.ndarray, sums: np.ndarray, histogram: np.ndarray) -> None:
    """Four columns a pass, so that an addition to a bin has time to finish before the next one."""
    codes, starts, rest = bins.codes, bins.starts, len(columns) - len(columns) % 4
    for first in range(0, rest, 4):
        j0, j1, j2, j3 = columns[first], columns[first + 1], columns[first + 2], columns[first + 3]
        codes0, codes1, codes2, codes3 = codes[j0], codes[j1], codes[j2], codes[j3]
        bins0, bins1 = histogram[starts[j0] :], histogram[starts[j1] :]
        bins2, bins3 = histogram[starts[j2] :], histogram[starts[j3] :]
        for row in rows:
            _add_pair(bins0, codes0[row], sums, row)
            _add_pair(bins1, codes1[row], sums, row)
            _add_pair(bins2, codes2[row], sums, row)
            _add_pair(bins3, codes3[row], sums, row)
    for j in columns[rest:]:
        _add_column(codes[j], rows, sums, histogram[starts[j] :])


@step
def subtract(whole: np.ndarray, part: np.ndarray, start: int, stop: int, out: np.ndarray) -> None:
    for slot in range(start, stop):
        out[slot, 0], out[slot, 1] = whole[slot, 0] - part[slot, 0], whole[slot, 1] - part[slot, 1]
