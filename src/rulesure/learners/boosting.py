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

_TERM_PRICE = 4.0  # about what the best of many useless conditions gains by chance
_SEARCH_RIDGE = 2.5  # times the weights' first ridge: the search is more wary of small rules than the refit
_LEAST_SIGNAL = 1.25  # rows' worth of error that a rule must explain; a class's first rule needs 1
_LOOSENING = 0.65
_HEAVY = 2.0  # the ridge of a heavier rule falls as the square of its weight
_LEAST_STIFFNESS = 0.005
_EARLY_RULES = 10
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

        shape = Shape(settings.max_length, settings.max_values, settings.width, thrifty=True)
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
        if member := self._held_back(label, key, found):
            vote.loosen(label, member, _LOOSENING * member.stiffness)
        else:
            # Empirical Bayes: the ridge is inversely as the mean square of the weights found so far.
            weights, cap = self._ballots[label].values[1:], _TYPICAL_WEIGHT**2
            squares = sum([square if (square := weight * weight) < cap else cap for weight in weights])
            ridge = vote.ridges[label] = self._settings.ridge * (_PRIOR_RULES + len(weights)) / (_PRIOR_RULES + squares)
            step = found.signal / (found.mass + ridge)
            self._known[key] = vote.add(label, found.terms, math.copysign(math.log1p(abs(step)), step))
        self._refit(label)
        while stiff := [
            (m, w) for m, w in self._heavy(label) if m.stiffness > 1.4 * (_HEAVY / w) ** 2 > _LEAST_STIFFNESS
        ]:
            for member, weight in stiff:
                vote.loosen(label, member, (_HEAVY / weight) ** 2)
            self._refit(label)

    def _held_back(self, label: int, key: tuple, found: Found) -> Member | None:
        """A rule of the vote that would explain as much as the found one, if its ridge let it."""
        if (known := self._known.get(key)) and known in self.vote.members[label]:
            return known
        # The search would charge a longer rule for its length again, and so not find it. A rule's unexplained signal
        # is its ridge times its weight.
        least = abs(found.signal) / self.vote.ridges[label]
        return next((m for m, w in self._heavy(label) if len(m.terms) > 1 and m.stiffness * abs(w) >= least), None)

    def _heavy(self, label: int) -> list[tuple[Member, float]]:
        members, values = self._ballots[label]
        heavy = [(members[i], weight) for i, weight in enumerate(values[1:]) if weight > _HEAVY or weight < -_HEAVY]
        if self.vote.n_classes > 2 or self.vote.n_rules >= _EARLY_RULES:
            return heavy
        # One condition at its full weight would leave its other side too flat for the search to see rules there.
        return [(member, weight) for member, weight in heavy if len(member.terms) > 1]

    def _refit(self, label: int) -> None:
        self.vote.refit(label)
        self._ballots[label] = self.vote.ballot(label)
