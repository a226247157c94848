"""The states that a vote went through, as `RuleModel`s on request."""

from typing import Any, NamedTuple

import numpy as np

from rulesure.learners.training import Training, as_counts
from rulesure.learners.vote import Ballot, Member
from rulesure.rules import Condition, Rule, RuleModel
from rulesure.search.binning import Binned
from rulesure.search.conditions import to_conditions
from rulesure.search.terms import LISTED, MISSING, NEGATED

_DECIMALS = 3


class _Wording(NamedTuple):
    conditions: tuple[Condition, ...]
    counts: tuple[int | float, ...]
    opposite: bool  # whether it covers the rows that its member does not


class VoteStages:
    """Keeps nothing of the table's rows."""

    def __init__(self, training: Training, stages: dict[int, dict[int, Ballot]]) -> None:
        self.sizes, self._ballots, self._fields = list(stages), list(stages.values()), training.model_fields()
        self._present = np.flatnonzero(training.counts).tolist()  # the vote's classes among the model's
        members = list(set().union(*(ballot.members for ballots in self._ballots for ballot in ballots.values())))
        counts = np.zeros((len(members), len(training.counts)))
        counts[:, self._present] = np.reshape([member.covered for member in members], (-1, len(self._present)))
        if training.class_weights is not None:
            counts /= training.class_weights

        self._wordings: dict[Member, _Wording] = {}
        totals = training.counts.tolist()
        for member, covered in zip(members, counts.tolist(), strict=True):
            terms = member.terms.tolist()
            reversible = len(self._present) == 2 and len(terms) == 1
            opposite = reversible and _reads_better_reversed(training.binned, terms[0], sum(covered) / sum(totals))
            if opposite:
                covered = [total - count for total, count in zip(totals, covered, strict=True)]
                terms[0][NEGATED], terms[0][MISSING] = 1 - terms[0][NEGATED], 0
            self._wordings[member] = _Wording(to_conditions(training.binned, terms), as_counts(covered), opposite)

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


def _reads_better_reversed(binned: Binned, term: list[int], coverage: float) -> bool:
    """Between two classes, one condition and its opposite say the same. Choose the simpler, or else the rarer."""
    column, cut, _, missing, listed = term[: LISTED + 1]
    if (cut or listed) and (missing or binned.has_missing(column)):
        return bool(missing)  # the side without OR IS NULL
    return coverage > 0.5 + 1e-9 and not (listed and binned.census[column, 1] > 2)
