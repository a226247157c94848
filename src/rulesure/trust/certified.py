"""A classifier fitted on one part of a table and measured on the rest."""

from typing import Any, Self

import numpy as np
from sklearn.base import clone

from rulesure._arguments import check_seed, share
from rulesure.errors import RulesureError
from rulesure.learners.base import RuleClassifier
from rulesure.learners.voting import RuleVotingClassifier
from rulesure.trust.figures import measure
from rulesure.validation.complexity import ComplexitySearch


class CertifiedClassifier(RuleClassifier):
    def __init__(
        self,
        estimator: Any = None,
        *,
        holdout: float = 0.3,
        confidence: float = 0.95,
        choose_size: bool = True,
        random_state: Any = 0,
    ) -> None:
        self.estimator = estimator
        self.holdout = holdout
        self.confidence = confidence
        self.choose_size = choose_size
        self.random_state = random_state

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        examples = self._read(X, y, sample_weight)
        order = np.random.default_rng(check_seed(self.random_state)).permutation(len(examples))
        n = round(self.holdout * len(order))
        test, train = examples[np.sort(order[:n])], examples[np.sort(order[n:])]
        learner = RuleVotingClassifier() if self.estimator is None else clone(self.estimator)
        search = ComplexitySearch(
            learner,
            param_name="max_conditions",
            values=range(learner.budget(len(self.classes_)) + 1),
            enough_rows=20_000,
        )
        self.estimator_ = search.fit(train.table, train.labels, train.weights).best_estimator_
        self.certificate_ = measure(
            self.estimator_.model_, test.table, test.labels.codes, test.weights, self.confidence
        )
        self.model_ = self.estimator_.model_.replace(certificate=self.certificate_)
        return self
