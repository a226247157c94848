"""Growing a list: find a rule for what the list gets wrong, and put it where it lowers the log loss most.

The constants are the same for all tables; docs/method.md gives the reason for each.
"""

import heapq
import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from rulesure._arguments import Stream, generator
from rulesure.learners.listing import Listing, last_best
from rulesure.learners.parts import LEAST_SIGNAL, SAMPLE_ROWS
from rulesure.learners.sized import Limits, spaced
from rulesure.search.beam import BeamSearch, Shape
from rulesure.search.criteria import SQRT, Goal
from rulesure.search.sampling import SAMPLING_ROWS, Rows, thin_out
from rulesure.search.terms import Bins, gather

ROWS_A_TERM = 512  # a larger budget gets a larger sample of a long table
_MAX_SWEEPS = 100  # a few are usual
_LEAST_RISE = 0.1  # of sqrt(p) - sqrt(n), for which the search tries a further term


class Offer(NamedTuple):
    worth: float  # the gain beyond its price, for each term
    position: int
    terms: np.ndarray


_NO_OFFER = Offer(0.0, 0, np.empty(0))


class Inserter:
    """`stages` maps the least `max_terms` that reaches a state of the list to its rules and counts."""

    def __init__(self, bins: Bins, rows: Rows, n_classes: int, limits: Limits, width: int, price: float) -> None:
        self._bins, self._limits, self._price = bins, limits, price
        self._list = self._sample = Listing(rows, n_classes)
        self._search = BeamSearch(bins, Shape(limits.max_length, limits.max_values, width), limits.threads)
        self._sample_size = max(SAMPLE_ROWS, ROWS_A_TERM * limits.max_terms)
        if len(rows.labels) > max(SAMPLING_ROWS, self._sample_size):
            self._random: np.random.Generator | None = generator(limits.seed, Stream.SEARCH)
        else:
            self._random, self._sums = None, np.empty((len(rows.labels), 2))
        totals = self._list.counts[0]
        self._labels = [c for c in np.argsort(totals.round(6), kind="stable").tolist() if totals[c]]  # the rarest first
        self._searched: dict[int, int] = {}  # by class, the number of changes to the list before its last search
        self._changes = self._pruned = 0
        self.stages: dict[int, tuple[list[np.ndarray], np.ndarray]] = {0: ([], self._list.counts)}

    def grow(self) -> Iterator[float]:
        """Add rules until a limit is reached or none is worth having, pausing before each search."""
        for _ in range(_MAX_SWEEPS):
            labels = [label for label in self._labels if self._searched.get(label) != self._changes]
            if not (labels and self._room()):
                return
            before = self._changes
            yield from self._sweep(labels)
            self.prune()
            if self._sample is not self._list and self._changes > before:  # the next sample may hold more
                self._searched.clear()

    def prune(self) -> None:
        while self._pruned < self._changes and self._list.prune(self._price):
            self._record()
        self._pruned = self._changes

    def _sweep(self, labels: list[int]) -> Iterator[float]:
        """Insert rules until each class has run out of them once. A class's last worth stands in for its next."""
        if self._random is not None:
            self._resample(self._random)
        queue: list[tuple[float, int, int, Offer | None]] = [(-math.inf, *pair, None) for pair in enumerate(labels)]
        while queue and (room := self._room()):
            priority, rank, label, offer = heapq.heappop(queue)
            if offer is None or self._searched[label] < self._changes:
                yield 1 - room / self._limits.max_terms
                self._searched[label] = self._changes
                offer = self._find(label, room, anchored=False)
                if offer is None and len(self._labels) > 2:  # with two classes it adds rules, but no accuracy
                    offer = self._find(label, room, anchored=True)
                if offer is not None:
                    heapq.heappush(queue, (-offer.worth, rank, label, offer))
            elif self._accept(offer):
                heapq.heappush(queue, (priority, rank, label, None))

    def _room(self) -> int:
        """How many terms the next rule may have."""
        return self._limits.max_terms - self._list.n_terms if len(self._list.rules) < self._limits.max_rules else 0

    def _resample(self, random: np.random.Generator) -> None:
        """Take a quota from each class's rows that the list gets right, and one from those that it gets wrong."""
        whole, (codes, labels, weights) = self._list, self._list.rows
        wrong = whole.counts.argmax(axis=1).astype(labels.dtype)[whole.owners] != labels
        kept, weights = thin_out(2 * labels + wrong, weights, self._sample_size, random)
        self._sample = Listing(Rows(gather(codes, kept), labels[kept], weights), whole.counts.shape[1])
        for position, terms in enumerate(whole.rules):
            self._sample.insert(position, terms)
        self._bins, self._sums = self._bins._replace(codes=self._sample.rows.codes), np.empty((len(kept), 2))

    def _find(self, label: int, room: int, *, anchored: bool) -> Offer | None:
        signal, mass = self._sample.seek(label, self._sums, anchored=anchored)
        if signal < LEAST_SIGNAL:
            return None
        goal, best = Goal(SQRT, signal, mass, 0.0, term_price=_LEAST_RISE), _NO_OFFER
        within = (self._sums[:, 1] > 0).view(np.uint8)  # among many classes, most rows have nothing at stake
        for level, _ in self._search.deepen(self._bins, goal, self._sums, room, within):
            longest = _NO_OFFER
            for found in self._search.finalists(level):
                if found.signal >= LEAST_SIGNAL:
                    longest = _better(longest, self._offer(self._sample, found.terms))
            if longest.worth < best.worth:
                break
            best = _better(best, longest)
        if len(best.terms) > 1:
            self._search.retune(self._bins, goal, self._sums, terms := best.terms.copy(), len(terms) - 1, within)
            if terms.tobytes() != best.terms.tobytes():
                best = _better(best, self._offer(self._sample, terms))
        return best if len(best.terms) else None

    def _offer(self, listing: Listing, terms: np.ndarray) -> Offer:
        position = last_best(gains := listing.gains(terms))
        return Offer((gains.item(position) - self._price * len(terms)) / len(terms), position, terms)

    def _accept(self, offer: Offer) -> bool:
        if self._sample is not self._list:
            offer = self._offer(self._list, offer.terms)
            if offer.worth <= 0:
                return False
            self._sample.insert(offer.position, offer.terms)
        self._list.insert(offer.position, offer.terms)
        self._record()
        return True

    def _record(self) -> None:
        self._changes += 1
        self.stages[max(*self.stages, self._list.n_terms)] = self._list.rules.copy(), self._list.counts
        self.stages = {size: self.stages[size] for size in spaced(list(self.stages))}


def _better(first: Offer, second: Offer) -> Offer:
    return second if second.worth > first.worth else first
