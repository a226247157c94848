"""A classifier that is fitted on one part of a table and measured on the rest."""

import warnings
from collections.abc import Iterable
from typing import Any, Self

import numpy as np
from sklearn.base import clone

from rulesure._arguments import check_seed, share
from rulesure._clock import working_time
from rulesure.errors import Notice, RulesureError
from rulesure.learners.base import RuleClassifier
from rulesure.learners.training import class_weights_of
from rulesure.learners.voting import RuleVotingClassifier
from rulesure.table.examples import Examples
from rulesure.trust.figures import measure
from rulesure.trust.notices import conclude
from rulesure.trust.rows import collapse_copies, hold_out
from rulesure.validation.complexity import ComplexitySearch

_SLACK = 0.02  # the last fiftieth of the gain in log loss often takes half of the rules
_FITS_TO_CHOOSE_SIZE = 7  # the one that is timed, five folds and the last
_ROWS_TO_CHOOSE_SIZE = 20_000  # once this many have been scored, the other folds are skipped


class CertifiedClassifier(RuleClassifier):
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

    def fit(self, X: Any, y: Any, sample_weight: Any = None, *, groups: Any = None, time: Any = None) -> Self:
        """`groups` and `time` are columns, or names of columns of `X`; see docs/guarantees.md."""
        holdout, confidence = share("holdout", self.holdout), share("confidence", self.confidence)
        seed = check_seed(self.random_state)
        if not isinstance(self.estimator, RuleClassifier | None) or hasattr(self.estimator, "confidence"):
            raise RulesureError(f"estimator must be a plain rulesure classifier, not {type(self.estimator).__name__}")
        given = self._read(X, y, sample_weight, groups=groups, time=time, exclude=self.exclude)
        examples, notices = collapse_copies(given)
        train, evidence = hold_out(examples, holdout, np.random.default_rng(seed))
        with warnings.catch_warnings(action="ignore", category=Notice):  # the model keeps them, to be raised once
            notices += self._learn(train, seed)
        model = conclude(self.estimator_.model_, given, notices)
        self.certificate_ = measure(model, evidence, confidence, method="holdout")
        self.model_ = model.replace(certificate=self.certificate_)
        return self

    def _learn(self, train: Examples, seed: int) -> list[str]:
        """Set `estimator_` and `size_curve_`, and return what there is to say of it."""
        learner = RuleVotingClassifier() if self.estimator is None else clone(self.estimator)
        data, choose = (train.table, train.labels, train.weights), self.choose_size and hasattr(learner, "budget")
        if not choose or learner.time_limit is not None:
            start = working_time()
            self.estimator_, self.size_curve_ = learner.fit(*data), None
            if not choose:
                return []
            if (working_time() - start) * _FITS_TO_CHOOSE_SIZE > (learner.time_limit or 0):
                return ["the time limit left no room to choose the model's size, so it may have idle rules"]
        search = ComplexitySearch(
            learner,
            param_name=learner.stage_parameter,
            values=range(learner.budget(train.labels.n_present()) + 1),
            slack=_SLACK,
            enough_rows=_ROWS_TO_CHOOSE_SIZE,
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
