"""The paper's weighted vote of rules, as a scikit-learn classifier."""

from typing import Any

from rulesure._arguments import positive
from rulesure.learners.boosting import Booster
from rulesure.learners.sized import Follow, Limits, SizedClassifier
from rulesure.learners.stages import VoteStages
from rulesure.learners.training import Training
from rulesure.search.beam import checked_width
from rulesure.search.sampling import Rows


class RuleVotingClassifier(SizedClassifier):
    """A weighted vote of short rules, for two or many classes.

    It takes numbers, text, booleans, dates and missing values as they come. It uses all rows and carries no
    certificate; `CertifiedClassifier` adds one.

    Parameters
    ----------
    max_conditions : int or None
        Conditions in the whole model. None is 10 a class, and at least 30.
    max_rules : int or None
    max_rule_length : int
        Columns in one rule.
    max_listed_values : int
        Categories in one `IN` or `NOT IN`.
    beam_width : int
        Partial rules that the search extends at each step.
    ridge : float
        How strongly weights are pulled to zero at the start; the pull then adapts to the weights found.
    class_weight, time_limit, progress, n_jobs, random_state
        As in `SizedClassifier`, which also lists the fitted attributes.
    """

    def __init__(
        self,
        *,
        max_conditions: int | None = None,
        max_rules: int | None = None,
        max_rule_length: int = 4,
        max_listed_values: int = 3,
        beam_width: int = 2,
        ridge: float = 3.0,
        class_weight: Any = None,
        time_limit: float | None = None,
        progress: bool | None = None,
        n_jobs: int | None = None,
        random_state: Any = 0,
    ) -> None:
        super().__init__(
            max_conditions=max_conditions,
            max_rules=max_rules,
            max_rule_length=max_rule_length,
            max_listed_values=max_listed_values,
            class_weight=class_weight,
            time_limit=time_limit,
            progress=progress,
            n_jobs=n_jobs,
            random_state=random_state,
        )
        self.beam_width = beam_width
        self.ridge = ridge

    def _learn(self, training: Training, limits: Limits, follow: Follow) -> VoteStages:
        width, ridge = checked_width(self.beam_width), positive("ridge", self.ridge)
        labels, bins = training.examples.labels.without_absent_classes(), training.binned.bins
        if len(labels.classes) < 2:
            return VoteStages(training, {0: {}})
        rows = Rows(bins.codes, labels.codes, training.weights)
        booster = Booster(bins, rows, len(labels.classes), limits, width, ridge)
        follow(booster.grow())
        booster.finish()
        return VoteStages(training, booster.stages)
