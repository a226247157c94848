"""Exact search and KORA: all rules of one column, then all of two, and so on. Each pass raises the next one's floor."""

from collections.abc import Callable, Iterator

import numpy as np

from rulesure._clock import working_time
from rulesure._threads import Threads
from rulesure.search.exact.catalogue import catalogue
from rulesure.search.exact.leaders import Leaders, Winner
from rulesure.search.exact.merit import Merit, Request, ceilings, count, merit_of, open_frontier, raise_frontier
from rulesure.search.exact.rowsets import row_sets
from rulesure.search.exact.walk import COLUMN, HIGH, LEAST_N, LOW, N, P, Walk, advance, start_walk
from rulesure.search.terms import Bins
from rulesure.table.labels import Labels

_LEAST_ROOM = 32
_THREADED_WORDS = 2_000_000  # in all pairs of items


class Enumeration:
    """A table's items as bitsets, for any number of searches. `weights` is empty for equal weights."""

    def __init__(self, bins: Bins, labels: Labels, weights: np.ndarray, max_values: int, threads: Threads) -> None:
        self._terms, self._items = catalogue(bins, max_values)
        self._rows, self._threads = row_sets(bins.codes, self._terms, labels, weights), threads

    def run(self, request: Request, deadline: float, show: Callable[[float], None]) -> tuple[list[Winner], int]:
        """The best rules, and the length up to which all were searched. `show` is told the share done, roughly."""
        merit = merit_of(request, self._rows)
        leaders, frontier = Leaders(self._rows, self._terms, merit, request.k), open_frontier(merit)
        entries = self._entries(merit)
        for length in range(1, request.max_length + 1):
            raise_frontier(merit, leaders.floor_for(length), frontier)
            if length > 1:
                entries = _extendable(entries, merit, frontier[0], len(self._terms))
            for done in self._pass(merit, leaders, frontier, entries, length, request.k):
                show((length - 1 + done) / request.max_length)
                if length > 1 and working_time() > deadline:
                    return leaders.winners(), length - 1
        return leaders.winners(), request.max_length

    def _pass(
        self, merit: Merit, leaders: Leaders, frontier: np.ndarray, entries: np.ndarray, length: int, k: int
    ) -> Iterator[float]:
        """Offer the leaders all rules of one length, pausing often with the share done."""
        rows = self._rows
        threaded = length > 1 and len(entries) ** 2 * rows.sets.shape[1] > _THREADED_WORDS
        stride = self._threads.count if threaded else 1
        roots = np.argsort(-_ceilings(merit, entries))  # good items first, so that the floor rises early
        walks = [
            start_walk(rows, entries, length, roots[first::stride], max(k, _LEAST_ROOM)) for first in range(stride)
        ]
        found = walks[0].found[:0]

        def walk_on(walk: Walk) -> np.ndarray:
            return walk.found[: advance(rows, merit, frontier, leaders.bar, walk)]

        while walks:
            yield min(walk.place.item(1) / len(walk.roots) for walk in walks)
            found = np.concatenate([found, *self._threads.map(walk_on, walks)])
            walks = [walk for walk in walks if walk.place[0] >= 0]
            if len(found) > (k // 4 if walks else 0):  # each offer sorts all the leaders
                leaders.offer(found)
                raise_frontier(merit, leaders.floor_for(length), frontier)
                found = found[:0]

    def _entries(self, merit: Merit) -> np.ndarray:
        """The first list of a walk. Items that remove most negatives come first, so the rest soon cannot do enough."""
        entries = np.empty((len(self._items), LEAST_N + 1), np.int64)
        entries[:, [LOW, HIGH, COLUMN]] = self._items
        entries[:, P], entries[:, N] = count(merit, self._rows, self._items[:, :2].copy())
        entries[:, LEAST_N] = entries[:, N]
        return entries[np.argsort(entries[:, N], kind="stable")]


def _ceilings(merit: Merit, entries: np.ndarray) -> np.ndarray:
    return ceilings(merit, entries[:, P].copy(), entries[:, N].copy())


def _extendable(entries: np.ndarray, merit: Merit, least_p: int, n_terms: int) -> np.ndarray:
    """The items that can be part of a longer rule in the top."""
    entries = entries[(entries[:, P] >= least_p) & (entries[:, P] + entries[:, N] >= merit.least)]
    if not merit.kora:
        return entries
    pure = _ceilings(merit, entries) > -np.inf
    pure_terms = np.zeros(n_terms, bool)
    pure_terms[entries[pure & (entries[:, LOW] == entries[:, HIGH]), LOW]] = True
    return entries[~(pure | pure_terms[entries[:, LOW]] | pure_terms[entries[:, HIGH]])]
