"""The miner's search: a few rules for one class, each for rows that the earlier ones miss.

Beam searches propose rules, and a judge says what lower limit on precision each can expect. Nothing here sees held-out
rows, so nothing here can make a guarantee false; it decides only how much gets certified.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import ROUND_CEILING, ROUND_FLOOR, Context
from typing import NamedTuple, Protocol

import numpy as np
from msgspec.structs import replace
from scipy.special import rel_entr

from rulesure._threads import Threads
from rulesure.learners.training import Training
from rulesure.rules import Condition
from rulesure.rules.evaluation import prepare
from rulesure.search.beam import BeamSearch, Shape
from rulesure.search.conditions import to_conditions
from rulesure.search.criteria import ENTROPY, PRECISION, Goal
from rulesure.search.sampling import Rows, thin
from rulesure.search.terms import ALL_ROWS, cover
from rulesure.table import Column

_SEARCHED_ROWS = 2**15  # longer tables are searched in a sample; every proposal is judged on all rows
_WIDTH = 6
_LENGTH_COST = 0.1
LEAST_NOVELTY = 0.02


class Candidate(NamedTuple):
    conditions: tuple[Condition, ...]
    fires: np.ndarray
    hits: float  # covered weight of the class
    covered: float
    new_hits: float  # the same among the rows that no earlier rule covers
    new_covered: float


class Judge(Protocol):
    """What a kind of guarantee will make of a rule. `cautions` are in standard errors, the boldest first."""

    cautions: tuple[float, ...]
    pays_for_digits: bool

    def limits(self, candidates: Sequence[Candidate], caution: float) -> np.ndarray:
        """The lower limits on precision to expect."""

    def evidence(self, caution: float) -> tuple[float, float]:
        """The `nats` and `term_nats` that make the search's stand-in for those limits about right."""


@dataclass(frozen=True, slots=True)
class Wishes:
    max_rules: int
    max_length: int
    max_values: int
    min_precision: float | None
    min_coverage: float  # a share of the rows


class Prospector:
    def __init__(self, training: Training, wishes: Wishes, judge: Judge, threads: Threads, seed: int) -> None:
        self._binned, self._wishes, self._judge = training.binned, wishes, judge
        weights = training.weights / training.weights.mean() if len(training.weights) else training.weights
        self._all = self._sample = Rows(self._binned.bins.codes, training.examples.labels.codes, weights)
        if len(self._all.labels) > _SEARCHED_ROWS:
            self._sample = thin(self._all, _SEARCHED_ROWS, np.random.default_rng(seed))
        self._bins = self._binned.bins._replace(codes=self._sample.codes)
        lists = {wishes.max_values, 1} if judge.pays_for_digits and self._bins.nominal.any() else {wishes.max_values}
        self._searches = [
            BeamSearch(self._bins, Shape(wishes.max_length, n_values, _WIDTH, patience=0.0), threads)
            for n_values in sorted(lists)
        ]
        self._term_nats = math.log(2 * int(self._bins.starts[-1]))  # what the best of all terms gains by chance

    def ladders(self, label: int) -> Iterator[list[Candidate]]:
        """For each rule, its variants from the widest to the safest. The first rule comes however weak it is."""
        self._own = self._all.labels == label
        self._open, self._open_in_sample = np.ones(len(self._own), bool), np.ones(len(self._sample.labels), np.uint8)
        self._class_weight = self._weigh(self._own)
        self._base_rate = self._class_weight / len(self._own)
        mass = self._sample.weights if len(self._sample.weights) else np.ones(len(self._sample.labels))
        self._sums = np.column_stack([mass * (self._sample.labels == label), mass])

        for number in range(self._wishes.max_rules):
            proposals = self._propose()
            candidates = [self._candidate(terms) for terms in proposals]
            cautions = self._judge.cautions if self._wishes.min_precision else self._judge.cautions[:1]
            if not candidates:
                return
            merits = [self._merits(candidates, caution) for caution in cautions]
            chosen = list(dict.fromkeys(int(merit.argmax()) for merit in merits if merit.max() > 1))
            if not chosen and number > 0:
                return
            ladder = [self._simplify(candidates[best]) for best in chosen or [int(merits[0].argmax())]]
            yield ladder
            if not chosen:
                return
            self._open &= ~ladder[0].fires
            self._open_in_sample &= ~_cover(self._sample.codes, proposals[chosen[0]])

    def _propose(self) -> list[np.ndarray]:
        """Distinct rules from searches for informativity and for precision, over the rows that are still open."""
        wishes, within = self._wishes, self._open_in_sample
        signal, mass = self._sums.sum(axis=0, where=within.view(bool)[:, None]).tolist()
        if signal <= 0:
            return []
        least = wishes.min_coverage * len(self._own)
        informative = Goal(ENTROPY, signal, mass, least, term_price=self._term_nats / (mass * math.log(2)))
        precise = []
        if wishes.min_precision or self._judge.pays_for_digits:
            precise = [
                Goal(
                    PRECISION,
                    signal,
                    mass,
                    least,
                    0.0,
                    False,
                    0.0,
                    *self._judge.evidence(caution),
                    wishes.min_precision or 1.0,
                )
                for caution in self._judge.cautions
            ]
        proposals: dict[bytes, np.ndarray] = {}
        for search in self._searches:
            for goal in informative, *precise[-1:]:
                search.run(self._bins, goal, self._sums, within=within)
                for found in search.finalists():
                    for aim in precise or [informative]:
                        terms = found.terms.copy()
                        search.retune(self._bins, aim, self._sums, terms, len(terms), within)
                        proposals[np.array(sorted(terms.tolist())).tobytes()] = terms
        return list(proposals.values())

    def _merits(self, candidates: Sequence[Candidate], caution: float) -> np.ndarray:
        """Above 1 for a rule that is expected to pass and to add something; below, by how near it comes."""
        limits, wanted = self._judge.limits(candidates, caution), self._wishes.min_precision
        hits, covered = np.array([(c.new_hits, c.new_covered) for c in candidates]).T
        lengths = np.array([len(c.conditions) for c in candidates])
        precision = hits / np.maximum(covered, 1e-300)
        nats = covered * _divergence(precision, self._base_rate) * (precision > self._base_rate)
        passes = (limits > max(self._base_rate, wanted or 0)) & (precision >= (wanted or 0))
        passes &= (nats > lengths * self._term_nats) & (hits >= LEAST_NOVELTY * self._class_weight)
        if wanted:
            worth = hits - lengths * math.sqrt(self._term_nats)
        elif self._judge.pays_for_digits:
            worth = (limits - self._base_rate) * np.sqrt(hits)
        else:
            worth = nats - lengths * self._term_nats
        return np.where(passes, 2 + np.maximum(worth, 0) / (1 + _LENGTH_COST * (lengths - 1)), limits)

    def _simplify(self, candidate: Candidate) -> Candidate:
        """Where digits and listed values are paid for, round the thresholds as far as that gains."""
        if not self._judge.pays_for_digits:
            return candidate
        table, caution = self._binned.table, self._judge.cautions[0]
        columns = [table.column(table.names.index(condition.column)) for condition in candidate.conditions]
        for position in range(len(columns)):
            conditions = candidate.conditions
            others = np.ones(len(table), bool)
            for other in set(range(len(columns))) - {position}:
                others &= prepare(conditions[other], columns[other])(slice(None))
            options = [
                self._count(
                    (*conditions[:position], new, *conditions[position + 1 :]),
                    others & prepare(new, columns[position])(slice(None)),
                )
                for new in _roundings(conditions[position], columns[position])
            ]
            candidate = options[int(self._merits(options, caution).argmax())]
        return candidate

    def _candidate(self, terms: np.ndarray) -> Candidate:
        return self._count(to_conditions(self._binned, terms.tolist()), _cover(self._all.codes, terms).view(bool))

    def _count(self, conditions: tuple[Condition, ...], fires: np.ndarray) -> Candidate:
        new = fires & self._open
        return Candidate(conditions, fires, *map(self._weigh, (fires & self._own, fires, new & self._own, new)))

    def _weigh(self, rows: np.ndarray) -> float:
        return float(self._all.weights.sum(where=rows) if len(self._all.weights) else np.count_nonzero(rows))


def _cover(codes: np.ndarray, terms: np.ndarray) -> np.ndarray:
    mask = np.empty(codes.shape[1], np.uint8)
    cover(codes, terms, -1, ALL_ROWS, mask)
    return mask


def _divergence(share: np.ndarray, base: float) -> np.ndarray:
    return rel_entr(share, base) + rel_entr(np.maximum(1 - share, 0), 1 - base)


def _roundings(condition: Condition, column: Column) -> list[Condition]:
    """The condition with a threshold of one, two or all of its digits; a list keeps only values that some row holds."""
    value = condition.value
    if isinstance(value, tuple):
        held = {column.levels[code] for code in np.unique(column.values).tolist() if code >= 0}
        return [replace(condition, value=tuple(listed for listed in value if listed in held))]
    if not isinstance(value, int | float) or value == 0:
        return [condition]
    rounded = [
        float(Context(digits, way).create_decimal(repr(value)))
        for digits in (1, 2)
        for way in (ROUND_FLOOR, ROUND_CEILING)
    ]
    plain = [
        int(number) if number.is_integer() and abs(number) < 2**53 else number
        for number in [0.0, *rounded]
        if math.isfinite(number)
    ]
    return [condition, *(replace(condition, value=number) for number in plain)]
