"""Lists and trees of growing size, as `RuleModel`s on request."""

from typing import Literal, NamedTuple

import numpy as np

from rulesure.learners.training import Training, as_counts
from rulesure.rules import Condition, Rule, RuleModel
from rulesure.rules.scoring import smoothed_shares


class Case(NamedTuple):
    """A rule or, without conditions, the default."""

    conditions: tuple[Condition, ...]
    counts: np.ndarray  # of the rows that it decides, with the class weights


class CaseStages:
    """Each stage, under its size, is its rules in order and then its default."""

    def __init__(self, kind: Literal["list", "tree"], training: Training, stages: dict[int, list[Case]]) -> None:
        self.sizes, self._stages = list(stages), list(stages.values())
        self._kind, self._fields = kind, training.model_fields()

    def model(self, stage: int) -> RuleModel:
        cases, classes, by_class = self._stages[stage], self._fields["classes"], self._fields["class_weights"]
        counts = [as_counts(row) for row in (np.array([case.counts for case in cases]) / (by_class or 1)).tolist()]
        labels = smoothed_shares(np.array(counts, float), self._fields["counts"], by_class).argmax(axis=1).tolist()
        rules = (Rule(cases[i].conditions, classes[labels[i]], 1.0, counts[i]) for i in range(len(cases) - 1))
        return RuleModel(
            kind=self._kind,
            rules=tuple(rules),
            otherwise=classes[labels[-1]],
            otherwise_counts=counts[-1],
            **self._fields,
        )
