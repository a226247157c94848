"""The miner's search: a few rules for one class, each for rows that the earlier ones miss.

Beam searches propose rules, and a judge says what lower limit on precision each can expect. Nothing here sees held-out
rows, so nothing here can make a guarantee false; it decides only how much gets certified.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import rel_entr

from rulesure.rules import Condition
from rulesure.rules.evaluation import prepare
from rulesure.trust.description import cheaper_forms
from rulesure.trust.proposals import Proposer

_LENGTH_COST = 0.05  # each further condition must add this share to a rule's worth
_LEAST_RECALL = 0.01  # the share of the class that a rule must add to the earlier ones
_LEAST_NOVELTY = 0.3  # and the share of its own hits that must be new
_MOST_SLACK = 0.55  # a later rule's limit may give up at most this share of its lead over the base rate
_NEARLY_BEST = 0.95
_NESTED = 0.8  # a rule's safer variants have this share of their rows inside it
_CORE_LEAD = 0.3  # a rule whose limit is this far above a wider one's precision is worth a line of its own


class Candidate(NamedTuple):
    conditions: tuple[Condition, ...]
    fires: np.ndarray
    hits: int
    covered: int
    new_hits: int  # the same among the rows that no earlier rule covers
    new_covered: int
    mean_weight: float  # of the new hits


class Outlook(NamedTuple):
    """Of some candidates."""

    limits: np.ndarray
    worth: np.ndarray  # positive for those that are expected to pass and to add something, and otherwise 0

    def best(self) -> int:
        return int((self.worth if self.worth.any() else self.limits).argmax())


class Prospector:
    def __init__(self, proposer: Proposer, label: int) -> None:
        self._proposer, self._label, self._judge, self._wishes = proposer, label, proposer.judge, proposer.wishes
        self._own = proposer.labels == label
        self._open = np.ones(len(self._own), bool)
        self._base_rate = np.count_nonzero(self._own) / len(self._own)
        self.promising = False  # whether any candidate led the base rate by more than the search's luck

    def ladders(self) -> Iterator[list[Candidate]]:
        """For each rule, its variants from the widest to the safest. The first rule comes however weak it is."""
        room = self._wishes.max_rules
        while room and (candidates := [self._count(*rule) for rule in self._proposer.propose(self._label, self._open)]):
            first, ladder = self._open.all(), self._choose(candidates)
            if not ladder:
                if first:
                    yield [self._cheapen(candidates[self._outlook(candidates, self._judge.caution).best()])]
                return
            ladders = [ladder, *([core] for core in self._core(ladder[0], candidates) if first and room > 1)]
            yield from ladders
            room -= len(ladders)
            for widest, *_ in ladders:
                self._open &= ~widest.fires

    def _choose(self, candidates: list[Candidate]) -> list[Candidate]:
        """The best candidate that passes at each level of caution; the safer ones lie mostly inside the first."""
        chosen: list[int] = []
        eligible = np.ones(len(candidates), bool)
        for caution in self._proposer.cautions:
            worth = self._outlook(candidates, caution).worth * eligible
            if worth.any() and (best := int(worth.argmax())) not in chosen:
                if not chosen and len(self._proposer.cautions) > 1:
                    inside = [np.count_nonzero(other.fires & candidates[best].fires) for other in candidates]
                    eligible = np.array(inside) >= [_NESTED * other.covered for other in candidates]
                chosen.append(best)
        return [self._cheapen(candidates[best]) for best in chosen]

    def _core(self, wide: Candidate, candidates: list[Candidate]) -> list[Candidate]:
        """With no precision asked for, a far more precise rule that the wide one would otherwise hide."""
        limits = self._outlook(candidates, self._judge.caution).limits
        if self._wishes.min_precision or limits.max() < wide.hits / wide.covered + _CORE_LEAD:
            return []
        return [self._cheapen(candidates[int(limits.argmax())], by_limit=True)]

    def _outlook(self, candidates: Sequence[Candidate], caution: float) -> Outlook:
        base, wanted = self._base_rate, self._wishes.min_precision or 0.0
        rules, _, *counts = zip(*candidates, strict=True)
        hits, covered, new_hits, new_covered, mean_weight = np.array(counts)
        lengths = np.array([len(rule) for rule in rules])
        limits = self._judge.limits(rules, hits, covered, caution)
        precision = new_hits / np.maximum(new_covered, 1)
        nats = new_covered * (rel_entr(precision, base) + rel_entr(1 - precision, max(1 - base, 1e-300)))
        nats = (nats - lengths * self._proposer.term_nats) * (precision > base)
        self.promising |= bool(nats.max() > 0)

        passes = (np.minimum(limits, precision) > max(base, wanted)) & (nats > 0)
        passes &= new_hits >= np.maximum(_LEAST_RECALL * base * len(self._own), _LEAST_NOVELTY * hits)
        worth = new_hits * mean_weight
        if not wanted:
            slack = hits / np.maximum(covered, 1) - limits
            if not self._judge.pays_by_length and not self._open.all():  # each statement loosens all the others
                passes &= slack <= _MOST_SLACK * (precision - base)
            # The hits above the base rate that the limit certifies; among the rules with most, the most informative.
            excess = new_covered * np.maximum(precision - slack - base, 0) * mean_weight
            worth = nats * (excess >= _NEARLY_BEST * excess.max(where=passes, initial=0))
        return Outlook(limits, passes * worth / (1 + _LENGTH_COST * (lengths - 1)))

    def _cheapen(self, candidate: Candidate, *, by_limit: bool = False) -> Candidate:
        """Where digits are paid for, round each threshold as far as the rule gains by it."""
        if not self._judge.pays_by_length:
            return candidate
        table, least = self._proposer.binned.table, self._wishes.min_coverage * len(self._own)
        columns = [table.column(table.names.index(condition.column)) for condition in candidate.conditions]
        for position, column in enumerate(columns):
            before, after = candidate.conditions[:position], candidate.conditions[position + 1 :]
            others = np.ones(len(table), bool)
            for other, its_column in zip(before + after, columns[:position] + columns[position + 1 :], strict=True):
                others &= prepare(other, its_column)(slice(None))
            unrounded, *rounded = (
                self._count((*before, form, *after), others & prepare(form, column)(slice(None)))
                for form in cheaper_forms(candidate.conditions[position], column)
            )
            options = [unrounded, *(option for option in rounded if option.covered >= max(least, 1))]
            outlook = self._outlook(options, self._judge.caution)
            candidate = options[int(outlook.limits.argmax()) if by_limit else outlook.best()]
        return candidate

    def _count(self, conditions: tuple[Condition, ...], fires: np.ndarray) -> Candidate:
        new, weights = fires & self._open, self._proposer.weights
        new_hits = new & self._own
        counts = (int(np.count_nonzero(rows)) for rows in (fires & self._own, fires, new_hits, new))
        mean_weight = 1.0 if weights is None or not new_hits.any() else float(weights[new_hits].mean())
        return Candidate(conditions, fires, *counts, mean_weight)  # type: ignore[call-arg]
