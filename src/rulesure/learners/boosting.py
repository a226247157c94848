"""Growing a vote: find the rule that best explains what the vote gets wrong, refit all weights, and repeat.

The constants are the same for all tables; docs/method.md gives the reason for each.
"""

import heapq
import math
from collections.abc import Iterator

import numpy as np

from rulesure._arguments import Stream, generator
from rulesure.learners.patterns import sample, spread
from rulesure.learners.ridge import LOOSENING, adapted_ridge, held_back, loosen_heavy
from rulesure.learners.sized import Limits, spaced
from rulesure.learners.vote import Ballot, Member, Vote
from rulesure.search.beam import BeamSearch, Found, Shape
from rulesure.search.criteria import BOOSTING, Goal
from rulesure.search.sampling import SAMPLING_ROWS, Rows, thin
from rulesure.search.terms import Bins, gather

SAMPLE_ROWS = 2**14  # in a long table, each rule is searched for in a fresh sample of this many
GROWING_ROWS = 2**17  # above this, the vote grows on a fixed sample, and only its last fit sees all rows

_TERM_PRICE = 4.0  # about what the best of many useless conditions gains by chance
_SEARCH_RIDGE = 2.5  # times the weights' first ridge: the search is more wary of small rules than the refit
_LEAST_SIGNAL = 1.25  # rows' worth of error that a rule must explain; a class's first rule needs 1
_IDLE = 0.02  # a rule is dropped at the end if its weight is below this share of the heaviest, and below 0.1


class Booster:
    """`stages` maps the least `max_terms` that reaches a state of the vote to that state."""

    def __init__(self, bins: Bins, rows: Rows, n_classes: int, limits: Limits, width: int, ridge: float) -> None:
        self._bins, self._all_rows, self._limits, self._ridge = bins, rows, limits, ridge
        if len(rows.labels) > SAMPLING_ROWS:
            self._random = generator(limits.seed, Stream.SEARCH)
        if len(rows.labels) > GROWING_ROWS:
            rows = thin(rows, GROWING_ROWS, self._random)
        self.vote = Vote(rows, n_classes, min(limits.max_terms, limits.max_rules), ridge)
        self._ballots = {label: self.vote.ballot(label) for label in self.vote.members}
        self.stages: dict[int, dict[int, Ballot]] = {0: dict(self._ballots)}

        shape = Shape(limits.max_length, limits.max_values, width, thrifty=True)
        self._search = BeamSearch(bins, shape, limits.threads)
        self._sums = np.empty((len(rows.labels) if len(rows.labels) <= SAMPLING_ROWS else SAMPLE_ROWS, 2))
        self._known: dict[tuple, Member] = {}

    def grow(self) -> Iterator[float]:
        """Add rules until a limit is reached or none is worth having, pausing before each search."""
        vote, max_terms, max_rules = self.vote, self._limits.max_terms, self._limits.max_rules
        # A class's last score stands in for its next, so a round searches a class or two however many there are.
        queue: list[tuple[float, int, int, Found | None]] = [(-math.inf, label, -1, None) for label in vote.members]
        rounds, fitted, needed = 0, -1, 0
        while queue and vote.n_terms < max_terms and vote.n_rules < max_rules and rounds < 2 * vote.n_terms + 10:
            priority, label, found_in, found = heapq.heappop(queue)
            if found is not None and found_in == rounds:
                needed = max(needed, vote.n_terms + len(found.terms))
                self._accept(label, found)
                self.stages[needed], rounds, fitted = dict(self._ballots), rounds + 1, label
                heapq.heappush(queue, (priority, label, -1, None))
                continue
            yield vote.n_terms / max_terms
            if fitted != label:
                self._refit(fitted := label)
            if found := self._find(label, max_terms - vote.n_terms):
                heapq.heappush(queue, (-round(found.score, 6), label, rounds, found))

    def finish(self) -> None:
        """Fit the weights of the last stage closely, on all rows."""
        vote = self.vote
        vote.polish()
        heaviest = max((abs(w) for label in vote.members for w in vote.ballot(label).values[1:]), default=0)
        if vote.drop_lighter(min(0.1, _IDLE * heaviest)):  # rules that later ones have made idle
            vote.polish()
        if vote.rows is not self._all_rows:
            vote.move_to(self._all_rows)
        self.stages = {size: self.stages[size] for size in spaced(list(self.stages))}
        self.stages[max(self.stages)] = {label: vote.ballot(label) for label in vote.members}

    def _find(self, label: int, max_terms: int) -> Found | None:
        """The best next rule for the class that was fitted last."""
        vote, sums, (codes, labels, weights) = self.vote, self._sums, self.vote.rows
        if len(sums) == len(labels):
            signal, mass = spread(vote.patterns, weights, sums)
        else:
            rows = np.empty(len(sums), np.uint32)
            count, signal, mass = sample(vote.patterns, weights, self._random.random(), rows, sums)
            codes, sums = gather(codes, rows[:count]), sums[:count]
        bins = Bins(codes, self._bins.starts, self._bins.nominal)
        goal = Goal(BOOSTING, signal, mass, 0.0, _SEARCH_RIDGE * self._ridge, vote.n_classes == 2, _TERM_PRICE)
        found = self._search.run(bins, goal, sums, max_terms=max_terms)
        if found is None or abs(found.signal) < (_LEAST_SIGNAL if vote.members[label] else 1.0) - 1e-9:
            return None
        self._search.retune(bins, goal, sums, found.terms, len(found.terms) - 1)
        return found

    def _accept(self, label: int, found: Found) -> None:
        vote, key = self.vote, (label, *sorted(map(tuple, found.terms.tolist())))
        known = self._known.get(key)
        if member := (known if known in vote.members[label] else held_back(vote, label, self._ballots[label], found)):
            vote.loosen(label, member, LOOSENING * member.stiffness)
        else:
            ridge = vote.ridges[label] = adapted_ridge(self._ridge, self._ballots[label])
            step = found.signal / (found.mass + ridge)
            self._known[key] = vote.add(label, found.terms, math.copysign(math.log1p(abs(step)), step))
        self._refit(label)
        while loosen_heavy(vote, label, self._ballots[label]):
            self._refit(label)

    def _refit(self, label: int) -> None:
        self.vote.refit(label)
        self._ballots[label] = self.vote.ballot(label)
