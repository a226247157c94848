"""Growing a vote: find the rule that best explains what the vote gets wrong, refit all weights, and repeat.

The constants are the same for all tables; docs/method.md gives the reason for each.
"""

import heapq
import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from rulesure._threads import Threads
from rulesure.learners.patterns import sample, spread
from rulesure.learners.vote import Ballot, Member, Vote
from rulesure.search.beam import BeamSearch, Found, Shape
from rulesure.search.criteria import BOOSTING, Goal
from rulesure.search.sampling import Rows, thin
from rulesure.search.terms import Bins, gather

SAMPLING_ROWS = 2**15  # above this, each rule is searched for in a fresh sample
SAMPLE_ROWS = 2**14
GROWING_ROWS = 2**17  # above this, the vote grows on a fixed sample, and only its last fit sees all rows

_LENGTH_COST = 1.0  # so rules compete by their gain for each condition
_TERM_PRICE = 4.0  # about what the best of many useless conditions gains by chance
_PATIENCE = 0.9
_SEARCH_RIDGE = 2.5  # times the weights' first ridge: the search is more wary of small rules than the refit
_LEAST_SIGNAL = 1.25  # rows' worth of error that a rule must explain; a class's first rule needs 1
_LOOSENING = 0.65
_PRIOR_RULES = 3  # how many rules of weight 1 the first ridge stands for
_TYPICAL_WEIGHT = 2.5  # a heavier rule says no more about the others' weights than this


@dataclass(frozen=True, slots=True)
class Settings:
    max_terms: int
    max_rules: int
    max_length: int
    max_values: int
    width: int
    ridge: float
    seed: int


class Booster:
    """`stages` maps the least `max_terms` that reaches a state of the vote to that state."""

    def __init__(self, bins: Bins, rows: Rows, n_classes: int, settings: Settings, threads: Threads) -> None:
        self._bins, self._all_rows, self._settings = bins, rows, settings
        if len(rows.labels) > SAMPLING_ROWS:
            self._random = np.random.default_rng(settings.seed)
        if len(rows.labels) > GROWING_ROWS:
            rows = thin(rows, GROWING_ROWS, self._random)
        self.vote = Vote(rows, n_classes, min(settings.max_terms, settings.max_rules), settings.ridge)
        self._ballots = {label: self.vote.ballot(label) for label in self.vote.members}
        self.stages: dict[int, dict[int, Ballot]] = {0: dict(self._ballots)}

        shape = Shape(settings.max_length, settings.max_values, settings.width, 0, _LENGTH_COST, _PATIENCE)
        self._search = BeamSearch(bins, shape, threads)
        self._sums = np.empty((len(rows.labels) if len(rows.labels) <= SAMPLING_ROWS else SAMPLE_ROWS, 2))
        self._known: dict[tuple, Member] = {}

    def grow(self) -> Iterator[None]:
        """Add rules until a limit is reached or none is worth having, pausing before each search."""
        vote, max_terms, max_rules = self.vote, self._settings.max_terms, self._settings.max_rules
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
            yield
            if fitted != label:
                self._refit(fitted := label)
            if found := self._find(label, max_terms - vote.n_terms):
                heapq.heappush(queue, (-round(found.score, 6), label, rounds, found))

    def finish(self) -> None:
        """Fit the weights of the last stage closely, on all rows."""
        vote = self.vote
        vote.polish()
        if vote.rows is not self._all_rows:
            vote.move_to(self._all_rows)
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
        goal = Goal(BOOSTING, signal, mass, 0.0, _SEARCH_RIDGE * self._settings.ridge, vote.n_classes == 2, _TERM_PRICE)
        found = self._search.run(bins, goal, sums, max_terms=max_terms)
        if found is None or abs(found.signal) < (_LEAST_SIGNAL if vote.members[label] else 1.0) - 1e-9:
            return None
        self._search.retune(bins, goal, sums, found.terms, len(found.terms) - 1)
        return found

    def _accept(self, label: int, found: Found) -> None:
        vote, key = self.vote, (label, *sorted(map(tuple, found.terms.tolist())))
        if key in self._known and self._known[key] in vote.members[label]:
            # Only the ridge keeps a rule of the vote from explaining all that it can, so its ridge is too strong.
            vote.loosen(label, self._known[key], _LOOSENING)
        else:
            # Empirical Bayes: the ridge is inversely as the mean square of the weights found so far.
            weights, cap = self._ballots[label].values[1:], _TYPICAL_WEIGHT**2
            squares = sum([square if (square := weight * weight) < cap else cap for weight in weights])
            ridge = vote.ridges[label] = self._settings.ridge * (_PRIOR_RULES + len(weights)) / (_PRIOR_RULES + squares)
            step = found.signal / (found.mass + ridge)
            self._known[key] = vote.add(label, found.terms, math.copysign(math.log1p(abs(step)), step))
        self._refit(label)

    def _refit(self, label: int) -> None:
        self.vote.refit(label)
        self._ballots[label] = self.vote.ballot(label)
