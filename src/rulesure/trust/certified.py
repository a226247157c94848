"""A classifier that is fitted on one part of a table and measured on the rest."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from sklearn.base import clone

from rulesure._arguments import share
from rulesure._clock import working_time
from rulesure.errors import RulesureError
from rulesure.learners.base import RuleClassifier
from rulesure.learners.sized import SizedClassifier
from rulesure.learners.training import class_weights_of
from rulesure.learners.voting import RuleVotingClassifier
from rulesure.rules import RuleModel
from rulesure.table.examples import Examples
from rulesure.trust.certifier import Certifier
from rulesure.trust.figures import measure
from rulesure.trust.rows import Division
from rulesure.validation.complexity import ComplexitySearch

_SLACK = 0.02  # the last fiftieth of the gain in log loss often takes half of the rules
_FITS_TO_CHOOSE_SIZE = 7  # the one that is timed, five folds and the last
_ROWS_TO_CHOOSE_SIZE = 2_000, 20_000  # least and most; once enough have been scored, the other folds are skipped
_SCORES_TO_CHOOSE_SIZE = 600_000  # rows x classes: among many classes a fold costs more, and fewer rows settle the size


class CertifiedClassifier(Certifier):
    """A rule classifier, and how far to trust it. This is what `rulesure fit` runs.

    The model is fitted without the held-out rows and is not refitted, so `model_` is the model that was measured.
    Trying other options or seeds and keeping the best result voids the guarantee; `certify` on new rows restores it.

    Parameters
    ----------
    estimator : a rulesure classifier, or None for `RuleVotingClassifier()`
    holdout : float
        The share of the rows (or groups) that is kept for measuring.
    confidence : float
        That all the guarantees hold at once.
    choose_size : bool
        Whether cross-validated log loss picks the number of conditions, up to the estimator's limit.
    exclude : column names
        Columns that no rule may use.

    Attributes
    ----------
    model_ : RuleModel
    certificate_ : Certificate
        The same as `model_.certificate`.
    estimator_
        The fitted estimator.
    size_curve_ : array or None
        Cross-validated log loss on the training part, with at most 0, 1, 2... conditions.
    """

    def __init__(
        self,
        estimator: Any = None,
        *,
        holdout: float = 0.3,
        confidence: float = 0.95,
        choose_size: bool = True,
        exclude: str | Iterable[str] = (),
        random_state: Any = 0,
    ) -> None:
        self.estimator = estimator
        self.holdout = holdout
        self.confidence = confidence
        self.choose_size = choose_size
        self.exclude = exclude
        self.random_state = random_state

    def _holdout(self, *, timed: bool) -> float:
        if not isinstance(self.estimator, RuleClassifier | None) or isinstance(self.estimator, Certifier):
            raise RulesureError(f"estimator must be a plain rulesure classifier, not {type(self.estimator).__name__}")
        share("confidence", self.confidence)
        return share("holdout", self.holdout)

    def _certified(self, division: Division, seed: int) -> RuleModel:
        notices = self._learn(division.train, seed)
        model = self.estimator_.model_
        certificate = measure(model, division.evidence, float(self.confidence), method="holdout")
        return model.replace(certificate=certificate, notices=(*notices, *model.notices))

    def _learn(self, train: Examples, seed: int) -> list[str]:
        """Set `estimator_` and `size_curve_`, and return what there is to say of it."""
        learner = RuleVotingClassifier() if self.estimator is None else clone(self.estimator)
        data = train.table, train.labels, train.weights
        choose = self.choose_size and isinstance(learner, SizedClassifier)
        if not choose or learner.time_limit is not None:
            start = working_time()
            self.estimator_, self.size_curve_ = learner.fit(*data), None
            if not choose:
                return []
            if (working_time() - start) * _FITS_TO_CHOOSE_SIZE > (learner.time_limit or 0):
                return ["the time limit left no room to choose the model's size, so it may have idle rules"]
        n_classes = train.labels.n_present()
        search = ComplexitySearch(
            learner,
            param_name=learner.stage_parameter,
            values=range(learner.budget(n_classes) + 1),
            slack=_SLACK,
            enough_rows=int(np.clip(_SCORES_TO_CHOOSE_SIZE // n_classes, *_ROWS_TO_CHOOSE_SIZE)),
            random_state=seed,
        )
        counts = np.bincount(train.labels.codes, train.weights, len(self.classes_))
        by_class = class_weights_of(learner.class_weight, train.labels, counts)
        search.fit(
            *data,
            groups=None if train.groups is None else train.groups.values,
            loss_weight=None if by_class is None else by_class[train.labels.codes],
        )
        self.estimator_, self.size_curve_ = search.best_estimator_, search.curves_["cv"]
        return []

    @property
    def _n_jobs(self) -> int | None:
        return getattr(self.estimator, "n_jobs", None)
