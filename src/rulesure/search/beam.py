"""Beam search: keep the best few conjunctions, extend each by one term, and repeat."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from rulesure._arguments import whole_number
from rulesure._threads import Threads
from rulesure.search.criteria import Goal
from rulesure.search.histogram import find_exceptions, no_exceptions
from rulesure.search.levels import NODE, Beam, expand, rate_lengths, retune, select
from rulesure.search.sampling import SAMPLING_ROWS
from rulesure.search.scan import OFFER
from rulesure.search.terms import ALL_ROWS, COLUMN, LISTED, Bins

MAX_WIDTH = 1000

_THREADED_CELLS = 250_000  # a smaller histogram is done before a second thread is awake
_SPARSE_ROWS = range(1000, SAMPLING_ROWS + 1)  # fewer do not repay listing a column's exceptions, and more get sampled
_PATIENCE = 0.9  # a thrifty search stops after a level whose best score is below this share of the best so far


@dataclass(frozen=True, slots=True)
class Shape:
    """Which rules a search may return, and how hard it looks."""

    max_length: int  # columns in a rule
    max_values: int  # in a list
    width: int  # rules extended at each level
    keep: int = 0  # rules remembered at each level, if more than `width`
    thrifty: bool = False  # whether a longer rule must beat spending its further terms on other rules


def checked_width(beam_width: Any) -> int:
    return whole_number("beam_width", beam_width, least=1, most=MAX_WIDTH)


class Found(NamedTuple):
    score: float
    terms: np.ndarray
    signal: float
    mass: float


class BeamSearch:
    """The memory for any number of searches over one table's bins, or over samples of its rows."""

    def __init__(self, bins: Bins, shape: Shape, threads: Threads) -> None:
        n_columns, keep, fields = len(bins.nominal), max(shape.keep, shape.width), LISTED + shape.max_values
        self.shape, self.threads = shape, threads
        self.depth = 2 * min(shape.max_length, n_columns)  # every column may be an interval
        self.n_scored = 0  # candidates, over all searches
        self._sizes: list[int] = []
        self._costs = np.ones(self.depth)  # by level: a score is the priced gain divided by this
        self._beam = Beam(
            nodes=np.zeros((self.depth + 1, keep), NODE),
            rules=np.zeros((self.depth + 1, keep, self.depth, fields), np.int32),
            histograms=np.empty((2, shape.width, bins.starts[-1], 2)),
            offers=np.empty((shape.width, n_columns, 2), OFFER),
            offered=np.empty((shape.width, n_columns, 2, fields), np.int32),
            max_length=shape.max_length,
        )
        self._codes = bins.codes
        self._exceptions = self._none = no_exceptions(n_columns)
        if bins.codes.shape[1] in _SPARSE_ROWS:
            self._exceptions = find_exceptions(bins.codes)
        self._n_dense = int(np.count_nonzero(self._exceptions.usual < 0))
        self._beam.offered[..., COLUMN] = np.arange(n_columns)[:, None]

    def run(
        self, bins: Bins, goal: Goal, sums: np.ndarray, *, max_terms: int | None = None, within: np.ndarray = ALL_ROWS
    ) -> Found | None:
        """The best rule with a positive score, over the rows of the mask `within`.

        `sums` holds each row's signal and mass, and `goal` their totals over those rows.
        """
        best, best_level = 0.0, 0
        for level, score in self.deepen(bins, goal, sums, max_terms, within):
            if score > best * (1 + 1e-9):
                best, best_level = score, level
            if self.shape.thrifty and score < _PATIENCE * best:
                break
        return self._found(best_level, 0) if best_level else None

    def deepen(
        self, bins: Bins, goal: Goal, sums: np.ndarray, max_terms: int | None, within: np.ndarray
    ) -> Iterator[tuple[int, float]]:
        """The search of `run`, for as long as its caller wants longer rules: each level, and its best score."""
        beam, shape = self._beam, self.shape
        beam.nodes[0, 0] = (0.0, goal.signal, goal.mass, 0)
        self._sizes = [1]
        for level in range(self.depth if max_terms is None else min(self.depth, max_terms)):
            priced, count = _priced(goal, level + 1), min(self._sizes[level], shape.width)
            self._expand(bins, priced, sums, within, level, count)
            size, value, scored = select(beam, priced, level, count)
            self.n_scored += scored
            if not size:
                return
            self._sizes.append(size)
            if level == 0 and shape.thrifty:
                rate_lengths(beam.offers, self._costs)
            yield level + 1, value / self._costs.item(level)

    def finalists(self, first_level: int = 1) -> list[Found]:
        """The rules that the last search kept, shorter rules first."""
        sizes = enumerate(self._sizes[first_level:], first_level)
        return [self._found(level, position) for level, size in sizes for position in range(size)]

    def retune(
        self, bins: Bins, goal: Goal, sums: np.ndarray, terms: np.ndarray, count: int, within: np.ndarray = ALL_ROWS
    ) -> None:
        """Improve a rule's first `count` terms in place."""
        if count:
            retune(bins, self._none, self._beam, _priced(goal, len(terms)), sums, within, terms, count)

    def _found(self, level: int, position: int) -> Found:
        value, signal, mass, _ = self._beam.nodes[level, position].item()
        score = value / self._costs.item(level - 1)
        return Found(score, self._beam.rules[level, position, :level].copy(), signal, mass)

    def _expand(self, bins: Bins, goal: Goal, sums: np.ndarray, within: np.ndarray, level: int, count: int) -> None:
        n_columns, exceptions = len(bins.nominal), self._exceptions if bins.codes is self._codes else self._none
        arguments = bins, exceptions, self._beam, goal, sums, within, level, count
        if (len(sums) * self._n_dense + len(exceptions.rows)) * count < _THREADED_CELLS * (level + 1):
            expand(*arguments, 0, n_columns)
            return
        step = 4 * -(-n_columns // (4 * self.threads.count))
        self.threads.map(
            lambda first: expand(*arguments, first, min(first + step, n_columns)), range(0, n_columns, step)
        )


def _priced(goal: Goal, n_terms: int) -> Goal:
    return goal._replace(nats=goal.nats + n_terms * goal.term_nats) if goal.term_nats else goal
