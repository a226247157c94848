"""Growing a vote: find the rule that best explains what the vote gets wrong, refit all weights, and repeat.

The constants were chosen once for all tables; docs/method.md gives the reason for each.
"""

import heapq
import math
from collections.abc import Iterator

import numpy as np

from rulesure._threads import Threads
from rulesure.learners.patterns import sample, spread
from rulesure.learners.vote import Ballot, Member, Vote
from rulesure.search.beam import BeamSearch, Found, Shape
from rulesure.search.criteria import BOOSTING, Goal
from rulesure.search.terms import Bins

SAMPLING_ROWS = 2**15  # above this, each rule is searched for in a fresh sample
SAMPLE_ROWS = 2**14

LENGTH_COST = 0.8
PATIENCE = 0.9
TERM_PRICE = 5.0
SEARCH_RIDGE = 2.5
LEAST_SIGNAL = 1.5
RELAX = 0.5
EB = 2.5
EB0 = 4.0
CAP = 2.5


class Booster:
    def __init__(
        self,
        vote: Vote,
        bins: Bins,
        threads: Threads,
        *,
        max_length: int,
        max_values: int,
        width: int,
        ridge: float,
        seed: int,
    ) -> None:
        self.vote, self.bins, self.ridge = vote, bins, ridge
        self.ridges = dict.fromkeys(vote.members, ridge)
        self.ballots: dict[int, Ballot] = {label: vote.ballot(label) for label in vote.members}
        self._search = BeamSearch(bins, Shape(max_length, max_values, width, 0, LENGTH_COST, PATIENCE), threads)
        self._known: dict[tuple, Member] = {}
        n_rows = bins.codes.shape[1]
        self._random = np.random.default_rng(seed) if n_rows > SAMPLING_ROWS else None
        self._sums = np.empty((n_rows if self._random is None else SAMPLE_ROWS, 2))

    def grow(self, max_terms: int, max_rules: int) -> Iterator[int | None]:
        """Add rules until a limit is reached or none is worth having.

        Yields None after a search, and after a change to the vote the least `max_terms` that allows it.
        """
        vote = self.vote
        # A class's last score stands in for its next, so a round searches a class or two however many there are.
        queue: list[tuple[float, int, int, Found | None]] = [(-math.inf, label, -1, None) for label in vote.members]
        rounds, fitted, needed = 0, -1, 0
        while queue and vote.n_terms < max_terms and vote.n_rules < max_rules and rounds < 2 * vote.n_terms + 10:
            priority, label, found_in, found = heapq.heappop(queue)
            if found is not None and found_in == rounds:
                needed = max(needed, vote.n_terms + len(found.terms))
                self._accept(label, found)
                rounds, fitted = rounds + 1, label
                heapq.heappush(queue, (priority, label, -1, None))
                yield needed
            else:
                if fitted != label:
                    self._refit(fitted := label)
                if found := self._find(label, max_terms - vote.n_terms):
                    heapq.heappush(queue, (-round(found.score, 6), label, rounds, found))
                yield None

    def _find(self, label: int, max_terms: int) -> Found | None:
        """The best next rule for the class that was fitted last."""
        vote, bins, sums = self.vote, self.bins, self._sums
        if self._random is None:
            signal, mass = spread(vote.patterns, vote.weights, sums)
        else:
            rows = np.empty(len(sums), np.intp)
            count, signal, mass = sample(vote.patterns, vote.weights, self._random.random(), rows, sums)
            bins, sums = bins._replace(codes=bins.codes.take(rows[:count], axis=1)), sums[:count]
        goal = Goal(BOOSTING, signal, mass, 0.0, SEARCH_RIDGE * self.ridge, vote.n_classes == 2, TERM_PRICE)
        found = self._search.run(bins, goal, sums, max_terms=max_terms)
        if found is None or abs(found.signal) < (LEAST_SIGNAL if vote.members[label] else 1.0) - 1e-9:
            return None
        self._search.retune(bins, goal, sums, found.terms)
        return found

    def _accept(self, label: int, found: Found) -> None:
        vote, key = self.vote, (label, *sorted(map(tuple, found.terms.tolist())))
        members = vote.members[label]
        if self._known.get(key) in members:
            # Only the ridge can keep a rule that the vote has from being exhausted, so it is held back less.
            vote.block(label)["stiffness"][members.index(self._known[key]) + 1] *= RELAX
        else:
            squares = sum(min(weight * weight, CAP * CAP) for weight in self.ballots[label].values[1:])
            self.ridges[label] = ridge = self.ridge * (len(members) + EB0) / (EB0 + squares * 4 / EB)
            step = found.signal / (found.mass + ridge)
            vote.add(label, found.terms, math.copysign(math.log1p(abs(step)), step))
            self._known[key] = members[-1]
        self._refit(label)

    def _refit(self, label: int) -> None:
        self.vote.refit(label, self.ridges[label])
        self.ballots[label] = self.vote.ballot(label)
