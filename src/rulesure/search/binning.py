"""A table as one byte a cell, and the way back from bins to values."""

import math
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from rulesure._threads import Threads
from rulesure.search.quantiles import N_CODES, assign_codes, find_edges, find_ranges
from rulesure.search.sampling import SAMPLING_ROWS, spaced_rows
from rulesure.search.terms import FIRST_LISTED_CODE, MISSING_CODE, UNLISTED_CODE, Bins
from rulesure.table import Column, Table, Value
from rulesure.table.column import spell
from rulesure.table.labels import Labels

MAX_BINS = 254
_MARKED_CLASSES = 7  # up to this many, bins also end where a class's values do
QUANTILE_ROWS = SAMPLING_ROWS
LEAST_LISTED_WEIGHT = 2.0  # a category seen once is not evidence, and may be somebody's name
_BLOCK_CELLS = 2**17
_THREADED_CELLS = 50_000
_EXACT_INTEGERS = 2**53
_NUDGE = 1e-9  # keeps a weight that lands on a bin's end from changing sides with rounding


@dataclass(slots=True)
class Binned:
    table: Table
    bins: Bins
    extremes: dict[int, np.ndarray]  # ordered columns: each bin's least and greatest value
    census: np.ndarray  # by column: values and distinct values, among the rows that chose the bins
    levels: dict[int, list[Value]]  # nominal and ranked columns: by code, the value; '' for codes that have none
    exact: dict[int, np.ndarray]  # integers too large for floats are binned by rank in these arrays

    def has_missing(self, column: int) -> bool:
        return int(np.count_nonzero(self.bins.codes[column])) < len(self.table)


def fine_shares(total_weight: float) -> np.ndarray:
    """Where bins end: more bins for more rows, and narrower ones in the tails, where rare rules live."""
    return _tail_shares(int(min(MAX_BINS - 2 * _MARKED_CLASSES, max(32, 4 * math.sqrt(total_weight) + _NUDGE))))


def even_shares(n_bins: int) -> np.ndarray:
    """Where equal-frequency bins end."""
    return np.arange(1, n_bins + 1) / n_bins + _NUDGE


@cache
def _tail_shares(n_bins: int) -> np.ndarray:
    even = np.arange(1, n_bins + 1) / n_bins
    return even - 0.9 * np.sin(2 * np.pi * even) / (2 * np.pi) + _NUDGE


def bin_table(
    table: Table,
    weights: np.ndarray | None,
    shares: np.ndarray,
    threads: Threads,
    seed: int,
    labels: Labels | None = None,
) -> Binned:
    """`shares` is where the bins of an ordered column should end, as increasing shares of the weight up to 1.

    With `labels`, bins also end where a class's values do, so that a threshold that is never wrong is found exactly.
    """
    n_rows, n_columns = table.shape
    codes = np.empty((n_columns, n_rows), np.uint8)
    sizes, census = np.empty(n_columns, np.uint32), np.empty((n_columns, 2), np.int64)
    nominal = np.zeros(n_columns, bool)
    worthwhile = codes.size >= _THREADED_CELLS

    exact = {j: np.unique(table.column(j).values) for j, column in enumerate(table.sources) if _is_huge(column)}
    numeric = replace(table, sources=_ranks(table, exact), matrix=None) if exact else table
    ordered = [j for j, column in enumerate(table.sources) if not column.is_nominal]
    extremes, levels = {}, {}
    if ordered:
        edges, census[ordered] = _edges(numeric, ordered, weights, shares, threads, seed, labels)
        extremes = dict(zip(ordered, _assign(numeric, ordered, edges, codes, threads), strict=True))
        if n_rows > QUANTILE_ROWS:
            # Where each sampled value has its own bin, so does a lower one that the sample missed: a rare 0 among 1s.
            for edge, j in zip(edges, ordered, strict=True):
                if census[j, 1] < len(shares) and extremes[j][1, 0] < edge[0] < np.inf:
                    edge[:] = [np.nextafter(edge[0], -np.inf), *edge[:-1]]
                    extremes[j] = _assign(numeric, [j], edge[None], codes, threads)[0]
        sizes[ordered] = (edges < np.inf).sum(axis=1) + 2

    def bin_categories(j: int) -> None:
        column = table.column(j)
        nominal[j] = not column.ranked or len(column.levels) > MAX_BINS
        levels[j], census[j] = _list_categories(column, weights, labels, nominal[j], codes[j])
        sizes[j] = len(levels[j])

    threads.map(
        bin_categories, [j for j, column in enumerate(table.sources) if column.is_nominal], worthwhile=worthwhile
    )
    for j in table.hidden_positions():
        codes[j] = census[j] = 0
    starts = np.zeros(n_columns + 1, np.uint32)
    np.cumsum(sizes, out=starts[1:])
    return Binned(table, Bins(codes, starts, nominal), extremes, census, levels, exact)


def _is_huge(column: Column) -> bool:
    values = column.values
    if values.dtype.kind == "f" or values.itemsize < 8 or column.is_nominal:
        return False
    known = True if column.missing is None else ~column.missing
    return values.max(initial=0, where=known) > _EXACT_INTEGERS or values.min(initial=0, where=known) < -_EXACT_INTEGERS


def _ranks(table: Table, exact: dict[int, np.ndarray]) -> list[Column]:
    return [
        replace(column, values=np.searchsorted(exact[j], column.values)) if j in exact else column
        for j, column in enumerate(table.sources)
    ]


def _edges(
    table: Table,
    columns: list[int],
    weights: np.ndarray | None,
    shares: np.ndarray,
    threads: Threads,
    seed: int,
    labels: Labels | None,
) -> tuple[np.ndarray, np.ndarray]:
    rows: np.ndarray | slice = slice(None)
    n_rows = len(table)
    if len(table) > QUANTILE_ROWS:
        n_rows = QUANTILE_ROWS // 2
        rows = spaced_rows(len(table), n_rows, seed)
    edges, census = np.empty((len(columns), N_CODES)), np.empty((len(columns), 2), np.int64)

    def cut(part: slice) -> None:
        block, masses = table.floats(columns[part], rows), np.empty((0, 0))
        if weights is not None:
            masses = weights[rows][block.argsort(axis=1)]
        marks = _class_ends(block, None if labels is None else labels[rows])
        block.sort(axis=1)
        find_edges(np.asarray(block, float), masses, shares, marks, edges[part], census[part])

    threads.map(
        cut,
        _slices(len(columns), min(_BLOCK_CELLS // n_rows, -(-len(columns) // threads.count))),
        worthwhile=n_rows * len(columns) >= _THREADED_CELLS,
    )
    return edges, census


def _class_ends(block: np.ndarray, labels: Labels | None) -> np.ndarray:
    """For each column, the edges just outside each class's values, in order; and infinity."""
    if labels is None or len(labels.classes) > _MARKED_CLASSES:
        return np.full((len(block), 1), np.inf)
    lows = np.full((len(block), len(labels.classes)), np.inf)
    highs = -lows
    find_ranges(np.asarray(block, float), np.ascontiguousarray(labels.codes), lows, highs)
    with np.errstate(over="ignore", under="ignore"):
        return np.sort(np.hstack([np.nextafter(lows, -np.inf), highs, np.full((len(block), 1), np.inf)]))


def _assign(table: Table, columns: list[int], edges: np.ndarray, codes: np.ndarray, threads: Threads) -> np.ndarray:
    """Write the codes of the ordered columns, a block at a time, and return each bin's extremes."""
    positions = np.array(columns)
    width = min(len(columns), 64 if table.matrix is not None and not table.matrix.flags.f_contiguous else 4)
    height = _BLOCK_CELLS // width

    def assign(part: tuple[slice, slice]) -> np.ndarray:
        group, rows = part
        extremes = np.empty((len(edges[group]), N_CODES, 2))
        extremes[..., 0], extremes[..., 1] = np.inf, -np.inf
        for start in range(rows.start, rows.stop, height):
            block = table.floats(columns[group], slice(start, min(start + height, rows.stop)))
            assign_codes(np.asarray(block, float), edges[group], extremes, codes, positions[group], start)
        return extremes

    if codes.size < _THREADED_CELLS:
        return assign((slice(None), slice(0, len(table))))
    bands = _slices(len(table), max(height, len(table) // 8 + 1))
    parts = threads.map(assign, [(group, rows) for group in _slices(len(columns), width) for rows in bands])
    by_band = np.array([np.concatenate(parts[band :: len(bands)]) for band in range(len(bands))])
    return np.stack([by_band[..., 0].min(axis=0), by_band[..., 1].max(axis=0)], axis=-1)


def _slices(length: int, step: int) -> list[slice]:
    step = max(1, step)
    return [slice(start, min(start + step, length)) for start in range(0, length, step)]


def _list_categories(
    column: Column, weights: np.ndarray | None, labels: Labels | None, nominal: bool, codes: np.ndarray
) -> tuple[list[Value], tuple[int, int]]:
    """Write a column's codes. Returns the value of each code, and the numbers of values and of distinct values."""
    shifted = np.add(column.values, 1, dtype=np.intp)  # 0 is missing
    masses = np.bincount(shifted, weights, len(column.levels) + 1)[1:]
    listed = list(range(len(column.levels)))
    if nominal:
        # Ties are broken by name, since the order of the levels follows the order of the rows.
        frequent = np.flatnonzero(masses >= LEAST_LISTED_WEIGHT - 1e-9).tolist()
        if len(frequent) > N_CODES - FIRST_LISTED_CODE:
            rank = masses if labels is None else masses + masses.sum() * _striking(shifted, weights, labels, masses)
            lightness = (-rank.round(6)).tolist()
            frequent.sort(key=lambda level: (lightness[level], spell(column.levels[level])))
        listed = sorted(frequent[: N_CODES - FIRST_LISTED_CODE], key=column.levels.__getitem__)
    first = FIRST_LISTED_CODE if nominal else 1
    code_of = np.full(len(column.levels) + 1, UNLISTED_CODE, np.uint8)
    code_of[0], code_of[1:][listed] = MISSING_CODE, np.arange(first, first + len(listed))
    code_of.take(shifted, out=codes, mode="clip")
    census = int(np.count_nonzero(shifted)), int(np.count_nonzero(masses))
    return [*[""] * first, *(column.levels[level] for level in listed)], census


def _striking(shifted: np.ndarray, weights: np.ndarray | None, labels: Labels, masses: np.ndarray) -> np.ndarray:
    """Which levels hold far more of some class than chance allows among so many: one bad merchant in a thousand."""
    striking = np.zeros(len(masses), bool)
    for label in range(len(labels.classes) if len(labels.classes) <= _MARKED_CLASSES else 0):
        own = labels.codes == label
        hits = np.bincount(shifted[own], None if weights is None else weights[own], len(masses) + 1)[1:]
        expected = np.maximum(masses * hits.sum() / masses.sum(), 1e-300)
        nats = hits * np.log(np.maximum(hits / expected, 1e-300)) - hits + expected  # Poisson's likelihood ratio
        striking |= (hits > expected) & (nats > math.log(len(masses)) + 3)
    return striking
