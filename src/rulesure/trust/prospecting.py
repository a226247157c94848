"""The miner's search: a few rules for one class, each for rows that the earlier ones miss.

Beam searches propose rules, and a judge says what lower limit on precision each can expect. Nothing here sees held-out
rows, so nothing here can make a guarantee false; it decides only how much gets certified.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import rel_entr

from rulesure._threads import Threads
from rulesure.learners.training import Training
from rulesure.rules import Condition
from rulesure.rules.evaluation import prepare
from rulesure.search.beam import BeamSearch, Shape
from rulesure.search.conditions import to_conditions
from rulesure.search.criteria import ENTROPY, PRECISION, WRACC, Goal
from rulesure.search.sampling import Rows, thin
from rulesure.search.terms import ALL_ROWS, cover
from rulesure.trust.description import cheaper_forms
from rulesure.trust.judges import Judge

_SEARCHED_ROWS = 2**15  # longer tables are searched in a sample; every proposal is judged on all rows
_WIDTH = 6
_LENGTH_COST = 0.05  # each further condition must add this share to a rule's worth
_LEAST_RECALL = 0.01  # the share of the class that a rule must add to the earlier ones
_LEAST_NOVELTY = 0.3  # and the share of its own hits that must be new
_MOST_SLACK = 0.55  # a later rule's limit may give up at most this share of its lead over the base rate
_NEARLY_BEST = 0.95
_NESTED = 0.8


@dataclass(frozen=True, slots=True)
class Wishes:
    max_rules: int
    max_length: int
    max_values: int
    min_precision: float | None
    min_coverage: float  # a share of the rows


class Candidate(NamedTuple):
    conditions: tuple[Condition, ...]
    fires: np.ndarray
    weights: tuple[float, ...]  # of its hits and of all that it covers; then the same among rows that are still open


class Prospector:
    def __init__(self, training: Training, wishes: Wishes, judge: Judge, threads: Threads, seed: int) -> None:
        self._binned, self._wishes, self._judge = training.binned, wishes, judge
        weights = training.weights / training.weights.mean() if len(training.weights) else training.weights
        self._all = self._sample = Rows(self._binned.bins.codes, training.examples.labels.codes, weights)
        if len(self._all.labels) > _SEARCHED_ROWS:
            self._sample = thin(self._all, _SEARCHED_ROWS, np.random.default_rng(seed))
        self._bins = self._binned.bins._replace(codes=self._sample.codes)
        # The search does not price listed values, so where they are dear it also runs without lists.
        lists = {wishes.max_values, 1} if judge.pays_by_length and self._bins.nominal.any() else {wishes.max_values}
        self._searches = [BeamSearch(self._bins, Shape(wishes.max_length, n, _WIDTH), threads) for n in sorted(lists)]
        self._term_nats = math.log(2 * int(self._bins.starts[-1]))  # what the best of all terms gains by chance
        self._cautions = judge.ladder if wishes.min_precision else (judge.caution,)

    def ladders(self, label: int) -> Iterator[list[Candidate]]:
        """For each rule, its variants from the widest to the safest. The first rule comes however weak it is."""
        self._own = self._all.labels == label
        self._open, self._open_in_sample = np.ones(len(self._own), bool), np.ones(len(self._sample.labels), np.uint8)
        self._base_rate = self._weigh(self._own) / len(self._own)
        mass = self._sample.weights if len(self._sample.weights) else np.ones(len(self._sample.labels))
        self._sums = np.column_stack([mass * (self._sample.labels == label), mass])

        for number in range(self._wishes.max_rules):
            if not (proposals := self._propose()):
                return
            candidates = [self._candidate(terms) for terms in proposals]
            chosen = self._choose(candidates)
            if not chosen:
                if number == 0:
                    yield [self._cheapen(candidates[self._merits(candidates, self._judge.caution).argmax()])]
                return
            ladder = [self._cheapen(candidates[best]) for best in chosen]
            yield ladder
            self._open &= ~ladder[0].fires
            self._open_in_sample &= 1 - _cover(self._sample.codes, proposals[chosen[0]])

    def _choose(self, candidates: list[Candidate]) -> list[int]:
        """The best candidate that passes at each level of caution; the safer ones lie mostly inside the first."""
        chosen, eligible = [], np.ones(len(candidates), bool)
        for caution in self._cautions:
            merits = self._merits(candidates, caution) * eligible
            if merits.max() > 1 and (best := int(merits.argmax())) not in chosen:
                chosen.append(best)
                if len(chosen) == 1 and len(self._cautions) > 1:
                    shared = [self._weigh(candidate.fires & candidates[best].fires) for candidate in candidates]
                    eligible = np.array(shared) >= [_NESTED * candidate.weights[1] for candidate in candidates]
        return chosen

    def _propose(self) -> list[np.ndarray]:
        """Distinct rules from searches for informative, wide and precise ones among the rows that are still open."""
        wishes, within = self._wishes, self._open_in_sample
        signal, mass = (float((column * within).sum()) for column in self._sums.T)
        if signal <= 0:
            return []
        wide = Goal(WRACC, signal, mass, wishes.min_coverage * len(self._own))
        informative = wide._replace(criterion=ENTROPY, term_price=self._term_nats / (mass * math.log(2)))
        precise = [
            wide._replace(criterion=PRECISION, nats=nats, term_nats=term_nats, wanted=wishes.min_precision or 1.0)
            for nats, term_nats in map(self._judge.evidence, self._cautions)
        ]
        goals = [informative, precise[-1] if wishes.min_precision else wide]
        goals += precise * (self._judge.pays_by_length and not wishes.min_precision)

        proposals: dict[tuple, np.ndarray] = {}
        for search in self._searches:
            for goal in goals:
                search.run(self._bins, goal, self._sums, within=within)
                for found in search.finalists():
                    for aim in precise if wishes.min_precision else [goal]:
                        terms = found.terms.copy()
                        search.retune(self._bins, aim, self._sums, terms, len(terms), within)
                        proposals[tuple(sorted(map(tuple, terms.tolist())))] = terms
        return list(proposals.values())

    def _merits(self, candidates: Sequence[Candidate], caution: float) -> np.ndarray:
        """Above 1 for a rule that is expected to pass and to add something; otherwise its expected limit."""
        base, wanted = self._base_rate, self._wishes.min_precision or 0.0
        hits, covered, new_hits, new_covered = np.array([candidate.weights for candidate in candidates]).T
        lengths = np.array([len(candidate.conditions) for candidate in candidates])
        limits = self._judge.limits([candidate.conditions for candidate in candidates], hits, covered, caution)
        precision = np.minimum(new_hits / np.maximum(new_covered, 1e-300), 1)
        nats = new_covered * (rel_entr(precision, base) + rel_entr(1 - precision, max(1 - base, 1e-300)))
        nats -= lengths * self._term_nats
        passes = (np.minimum(limits, precision) > max(base, wanted)) & (nats > 0)
        passes &= new_hits >= np.maximum(_LEAST_RECALL * base * len(self._own), _LEAST_NOVELTY * hits)
        worth = new_hits
        if not wanted:
            slack = hits / np.maximum(covered, 1e-300) - limits
            if not self._judge.pays_by_length and not self._open.all():  # each statement loosens all the others
                passes &= slack <= _MOST_SLACK * (precision - base)
            # The hits above the base rate that the limit certifies; among the rules with most, the most informative.
            excess = new_covered * np.maximum(precision - slack - base, 0)
            worth = nats * (excess >= _NEARLY_BEST * excess.max(where=passes, initial=0))
        return np.where(passes, 2 + worth / (1 + _LENGTH_COST * (lengths - 1)), limits)

    def _cheapen(self, candidate: Candidate) -> Candidate:
        """Where digits are paid for, round each threshold as far as the limit gains by it."""
        if not self._judge.pays_by_length:
            return candidate
        table = self._binned.table
        columns = [table.column(table.names.index(condition.column)) for condition in candidate.conditions]
        for position, column in enumerate(columns):
            before, (condition, *rest) = candidate.conditions[:position], candidate.conditions[position:]
            after = tuple(rest)
            others = np.ones(len(table), bool)
            for other, its_column in zip(before + after, columns[:position] + columns[position + 1 :], strict=True):
                others &= prepare(other, its_column)(slice(None))
            options = [
                self._count((*before, form, *after), others & prepare(form, column)(slice(None)))
                for form in cheaper_forms(condition, column)
            ]
            least = self._wishes.min_coverage * len(table)
            options = [option for option in options if option.weights[1] >= least] or options[:1]
            candidate = options[self._merits(options, self._judge.caution).argmax()]
        return candidate

    def _candidate(self, terms: np.ndarray) -> Candidate:
        return self._count(to_conditions(self._binned, terms.tolist()), _cover(self._all.codes, terms).view(bool))

    def _count(self, conditions: tuple[Condition, ...], fires: np.ndarray) -> Candidate:
        new = fires & self._open
        return Candidate(conditions, fires, tuple(map(self._weigh, (fires & self._own, fires, new & self._own, new))))

    def _weigh(self, rows: np.ndarray) -> float:
        return float((self._all.weights * rows).sum() if len(self._all.weights) else np.count_nonzero(rows))


def _cover(codes: np.ndarray, terms: np.ndarray) -> np.ndarray:
    mask = np.empty(codes.shape[1], np.uint8)
    cover(codes, terms, -1, ALL_ROWS, mask)
    return mask
