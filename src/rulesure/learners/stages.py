"""The states that a vote went through, as `RuleModel`s on request."""

from typing import Any, NamedTuple

import numpy as np

from rulesure.learners.training import Training, as_counts
from rulesure.learners.vote import Ballot, Member
from rulesure.rules import Condition, Rule, RuleModel
from rulesure.search.conditions import to_conditions
from rulesure.search.terms import MISSING, NEGATED

_DECIMALS = 3


class _Wording(NamedTuple):
    conditions: tuple[Condition, ...]
    counts: tuple[int | float, ...]
    opposite: bool  # whether it covers the rows that its member does not


class Stages:
    """Keeps nothing of the table's rows. `present` is the position of each of the vote's classes among all classes."""

    def __init__(self, training: Training, present: list[int], stages: dict[int, dict[int, Ballot]]) -> None:
        self.sizes, self._ballots = list(stages), list(stages.values())
        self._present, self._fields = present, training.model_fields()
        members = {member for ballots in self._ballots for ballot in ballots.values() for member in ballot.members}
        self._wordings = {member: self._word(training, member) for member in members}

    def _word(self, training: Training, member: Member) -> _Wording:
        counts, terms = np.zeros(len(training.counts)), member.terms
        counts[self._present] = member.covered
        if training.class_weights is not None:
            counts /= training.class_weights
        opposite = len(self._present) == 2 and len(terms) == 1 and _reads_better_reversed(training, terms[0], counts)
        if opposite:
            terms, counts = terms.copy(), training.counts - counts
            terms[0, NEGATED] ^= 1
            terms[0, MISSING] = 0
        return _Wording(to_conditions(training.binned, terms), as_counts(counts.tolist()), opposite)

    def model(self, stage: int) -> RuleModel:
        classes, counts = self._fields["classes"], self._fields["counts"]
        bias, rules = dict.fromkeys(self._present, 0.0), []
        for label, ballot in self._ballots[stage].items():
            position = self._present[label]
            bias[position] = ballot.values[0]
            for member, weight in zip(ballot.members, ballot.values[1:], strict=True):
                wording = self._wordings[member]
                if wording.opposite:
                    bias[position], weight = bias[position] + weight, -weight
                if rounded := round(abs(weight), _DECIMALS):
                    voted = position if weight > 0 else self._present[0]
                    rules.append(Rule(wording.conditions, classes[voted], rounded, wording.counts))
        rank = {label: (count, position) for position, (label, count) in enumerate(zip(classes, counts, strict=True))}
        rules.sort(key=lambda rule: (rank[rule.label], -rule.weight))  # the rarest class and the heaviest rule first
        absent = max(bias.values()) - np.log(2 * sum(counts) + 1)  # a class that training lacked counts as half a row
        scores: list[Any] = [bias.get(position, absent) for position in range(len(classes))]
        lowest = min(scores)
        return RuleModel(
            bias=tuple(round(float(s - lowest), _DECIMALS) for s in scores), rules=tuple(rules), **self._fields
        )


def _reads_better_reversed(training: Training, term: np.ndarray, counts: np.ndarray) -> bool:
    """Between two classes, one condition and its opposite say the same. Choose the simpler, or else the rarer."""
    column, cut, _, missing, listed, *_ = term.tolist()
    if (cut or listed) and (missing or training.binned.has_missing(column)):
        return bool(missing)  # the side without OR IS NULL
    if listed and training.binned.census[column, 1] > 2:
        return False
    return sum(counts.tolist()) > (0.5 + 1e-9) * sum(training.counts.tolist())
