"""Rules for the miner to choose from: the finalists of beam searches for informative, wide and precise ones."""

import math
from dataclasses import dataclass

import numpy as np

from rulesure._arguments import Stream, generator
from rulesure._threads import Threads
from rulesure.rules import Condition
from rulesure.search.beam import BeamSearch, Shape
from rulesure.search.binning import Binned
from rulesure.search.conditions import to_conditions
from rulesure.search.criteria import ENTROPY, PRECISION, WRACC, Goal
from rulesure.search.sampling import SAMPLING_ROWS, thin_out
from rulesure.search.terms import fires, gather
from rulesure.table.examples import Examples
from rulesure.trust.judges import Judge

_WIDTH = 6


@dataclass(frozen=True, slots=True)
class Wishes:
    max_rules: int
    max_length: int
    max_values: int
    min_precision: float | None
    min_coverage: float  # a share of the rows


class Proposer:
    def __init__(
        self, train: Examples, binned: Binned, wishes: Wishes, judge: Judge, threads: Threads, seed: int
    ) -> None:
        self.labels, self.weights = train.labels.codes, train.weights
        self.binned, self.wishes, self.judge = binned, wishes, judge
        self.cautions = judge.ladder if wishes.min_precision else (judge.caution,)
        self.term_nats = math.log(2 * int(binned.bins.starts[-1]))  # what the best of all terms gains by chance

        self._bins, self._rows, self._mass = binned.bins, np.arange(len(train)), np.ones(len(train))
        if len(train) > SAMPLING_ROWS:  # every proposal is still counted on all rows
            random = generator(seed, Stream.PROPOSALS)
            self._rows, self._mass = thin_out(self.labels, np.empty(0), SAMPLING_ROWS, random)
            self._bins = self._bins._replace(codes=gather(self._bins.codes, self._rows))
        # The search does not price listed values, so where they are dear it also runs without lists.
        lists = {wishes.max_values, 1} if judge.pays_by_length and self._bins.nominal.any() else {wishes.max_values}
        self._searches = [BeamSearch(self._bins, Shape(wishes.max_length, n, _WIDTH), threads) for n in sorted(lists)]

    def propose(self, label: int, open_rows: np.ndarray) -> list[tuple[tuple[Condition, ...], np.ndarray]]:
        """Distinct rules for a class among the open rows, each with the rows on which it fires."""
        within, wanted = open_rows[self._rows].view(np.uint8), self.wishes.min_precision
        sums = np.column_stack([self._mass * (self.labels[self._rows] == label), self._mass])
        wide = Goal(WRACC, *_totals(sums, within), self.wishes.min_coverage * len(self.labels))
        if wide.signal <= 0:
            return []
        informative = wide._replace(criterion=ENTROPY, term_price=self.term_nats / (wide.mass * math.log(2)))
        precise = [
            wide._replace(criterion=PRECISION, nats=nats, term_nats=term_nats, wanted=wanted or 1.0)
            for nats, term_nats in map(self.judge.evidence, self.cautions)
        ]
        quests = [(goal, sums) for goal in (informative, precise[-1], *([] if wanted else [wide]))]
        if self.weights is not None:  # weights say which rows matter; precision and coverage count every row alike
            weighted = sums * self.weights[self._rows, None]
            quests.append((Goal(WRACC, *_totals(weighted, within), 0.0), weighted))

        proposals: dict[tuple, np.ndarray] = {}
        for search in self._searches:
            for goal, its_sums in quests:
                search.run(self._bins, goal, its_sums, within=within)
                for found in search.finalists():
                    for aim, aim_sums in [(aim, sums) for aim in precise] if wanted else [(goal, its_sums)]:
                        terms = found.terms.copy()
                        search.retune(self._bins, aim, aim_sums, terms, len(terms), within)
                        proposals[tuple(sorted(map(tuple, terms.tolist())))] = terms
        codes = self.binned.bins.codes
        rules = [(to_conditions(self.binned, terms.tolist()), fires(codes, terms)) for terms in proposals.values()]
        return [rule for rule in rules if np.count_nonzero(rule[1]) >= wide.least_mass]


def _totals(sums: np.ndarray, within: np.ndarray) -> tuple[float, float]:
    return float((sums[:, 0] * within).sum()), float((sums[:, 1] * within).sum())
