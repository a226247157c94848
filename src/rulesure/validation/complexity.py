"""Choice among nested models: by cross-validation, structural risk minimisation or description length."""

from collections.abc import Callable, Sequence
from copy import deepcopy
from numbers import Integral
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, MetaEstimatorMixin
from sklearn.utils import get_tags
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from rulesure._arguments import check_weights, share, whole_number
from rulesure._progress import progress_bar
from rulesure.errors import RulesureError
from rulesure.validation.family import Family
from rulesure.validation.folds import PairedLosses, draw_folds
from rulesure.validation.inputs import count_rows, encode, indexable

_ROUNDING = 1e-12  # losses this close, relatively, are tied

PerValue = Sequence[float] | Callable[[Any], float] | None


def _delegated(name: str) -> Any:
    """A method that the search has whenever the estimator has it, answered by the best estimator."""

    def method(self: "ComplexitySearch", X: Any) -> Any:
        check_is_fitted(self)
        return getattr(self.best_estimator_, name)(X)

    method.__name__, method.__doc__ = name, f"`{name}` of the best estimator."
    return available_if(lambda self: hasattr(self.estimator, name))(method)


class ComplexitySearch(MetaEstimatorMixin, BaseEstimator):
    """Choose how complex a model should be, then fit it on all rows.

    Parameters
    ----------
    estimator : a scikit-learn classifier or regressor
        If it predicts in stages (`staged_predict_proba`, or `staged_predict` without probabilities) that follow
        `param_name`, all values share one fit. Stages follow `estimator.stage_parameter`, or else `n_estimators` or
        `max_iter`; their sizes are the fitted `stage_sizes_`, or else 1, 2, 3...
    param_name, values
        The parameter that sets the complexity, and its values from the simplest model to the most complex.
    method : "cv", "srm" or "mdl"
        "cv" takes the least held-out loss, but keeps the simplest value unless the best beats it by more than the
        standard error of their difference. The loss is the log loss, the error of a classifier without probabilities,
        or a regressor's squared error. "srm" and "mdl" take the least bound on the test error. Ties go to the simpler.
    cv : int, a scikit-learn splitter, or a list of (train, test) row numbers
        The number of shuffled folds, which keep groups whole and spread each class evenly.
    slack : float
        Under "cv", the share of the best value's gain over the simplest that may be given up for a simpler model.
    enough_rows : int or None
        Skip the remaining folds once this many held-out rows (or groups) have been scored.
    capacity, bits : a sequence with one number a value, or a function of the value
        Each family's VC dimension, for "srm", and the bits that write down any of its models, for "mdl".
    confidence : float
        With this confidence a curve of bounds holds for all values at once.

    Attributes
    ----------
    best_estimator_, best_value_, best_index_
    curves_ : dict of arrays that follow `values`
        "cv" and "cv_standard_error" (of the difference from the simplest value) under that method;
        "srm" given `capacity`, "mdl" given `bits`, and "train_error" with either.
    """

    def __init__(
        self,
        estimator: Any,
        *,
        param_name: str,
        values: Sequence[Any],
        method: str = "cv",
        cv: Any = 5,
        slack: float = 0.0,
        enough_rows: int | None = None,
        capacity: PerValue = None,
        bits: PerValue = None,
        confidence: float = 0.95,
        random_state: int | None = 0,
    ) -> None:
        self.estimator = estimator
        self.param_name = param_name
        self.values = values
        self.method = method
        self.cv = cv
        self.slack = slack
        self.enough_rows = enough_rows
        self.capacity = capacity
        self.bits = bits
        self.confidence = confidence
        self.random_state = random_state

    def fit(self, X: Any, y: Any, sample_weight: Any = None, *, groups: Any = None, loss_weight: Any = None) -> Self:
        """Measure the curves, choose a value and fit the estimator with it. Rows of weight 0 are in no fold.

        `loss_weight` also weighs each row's held-out loss, but is not passed on: use it to match a `class_weight`.
        """
        self._check_options()
        if y is None:
            raise RulesureError("ComplexitySearch requires y to be passed, but the target y is None")
        X, y, sample_weight = map(indexable, (X, y, sample_weight))
        n_rows = count_rows(X, y=y, sample_weight=sample_weight, groups=groups, loss_weight=loss_weight)
        if groups is not None and self.method != "cv":
            raise RulesureError(f"method {self.method!r} assumes independent rows; with groups use 'cv'")
        weights = None if sample_weight is None else check_weights(sample_weight)
        family = Family(self.estimator, self.param_name, list(self.values), X, y, weights)
        rows = np.arange(n_rows) if weights is None else np.flatnonzero(weights)

        curves: dict[str, np.ndarray] = {}
        if self.capacity is not None or self.bits is not None:
            curves |= self._bounds(family, rows)
        if self.method == "cv":
            if loss_weight is not None:
                weights = check_weights(loss_weight) * (1.0 if weights is None else weights)
            curves |= self._cross_validate(
                family, rows, weights, None if groups is None else encode("groups", groups)[1]
            )
        self.curves_ = curves
        self.best_index_ = _choose(curves[self.method], curves.get(f"{self.method}_standard_error"), self.slack)
        self.best_value_ = family.values[self.best_index_]
        self.best_estimator_ = family.fit(self.best_value_)
        return self

    predict = _delegated("predict")
    predict_proba = _delegated("predict_proba")
    decision_function = _delegated("decision_function")

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """`score` of the best estimator."""
        check_is_fitted(self)
        return self.best_estimator_.score(X, y, sample_weight=sample_weight)

    @property
    def classes_(self) -> np.ndarray:
        return self.best_estimator_.classes_

    @property
    def n_features_in_(self) -> int:
        return self.best_estimator_.n_features_in_

    @property
    def feature_names_in_(self) -> np.ndarray:
        return self.best_estimator_.feature_names_in_

    def __sklearn_tags__(self) -> Any:
        tags, inner = super().__sklearn_tags__(), deepcopy(get_tags(self.estimator))
        tags.estimator_type, tags.input_tags = inner.estimator_type, inner.input_tags
        tags.classifier_tags, tags.regressor_tags = inner.classifier_tags, inner.regressor_tags
        tags.target_tags.required = True
        if tags.classifier_tags:
            tags.classifier_tags.multi_label = False
        return tags

    def _check_options(self) -> None:
        if self.method not in ("cv", "srm", "mdl"):
            raise RulesureError(f"method must be 'cv', 'srm' or 'mdl', not {self.method!r}")
        if self.method == "srm" and self.capacity is None:
            raise RulesureError("method 'srm' needs capacity, the VC dimension for each value")
        if self.method == "mdl" and self.bits is None:
            raise RulesureError("method 'mdl' needs bits, the length of a model's description for each value")
        if self.param_name not in self.estimator.get_params():
            raise RulesureError(f"param_name {self.param_name!r} is no parameter of {type(self.estimator).__name__}")
        if not hasattr(self.values, "__len__") or len(self.values) == 0:
            raise RulesureError(f"values must be a sequence with at least one value, not {self.values!r}")
        share("confidence", self.confidence)
        share("slack", self.slack, zero=True)
        if not hasattr(self.cv, "get_n_splits") and not isinstance(self.cv, list | tuple):
            whole_number("cv", self.cv, least=2)
        if self.enough_rows is not None:
            whole_number("enough_rows", self.enough_rows, least=1)

    def _cross_validate(
        self, family: Family, rows: np.ndarray, weights: np.ndarray | None, groups: np.ndarray | None
    ) -> dict[str, np.ndarray]:
        if isinstance(self.cv, Integral):
            folds = draw_folds(rows, int(self.cv), family.strata, groups, self.random_state)
        else:
            given = self.cv.split(family.X, family.y, groups) if hasattr(self.cv, "split") else self.cv
            pairs = ((np.asarray(train), np.asarray(test)) for train, test in given)
            folds = ((train[np.isin(train, rows)], test[np.isin(test, rows)]) for train, test in pairs)
        losses = PairedLosses(len(family.values), len(family.strata), weights, groups)
        units = len(rows) if groups is None else int(groups.max()) + 1
        with progress_bar("Cross-validating", min(units, self.enough_rows or units)) as show:
            for train, test in folds:
                if len(train) and len(test):
                    losses.add(test, family.losses(train, test))
                    show(losses.n_units)
                if self.enough_rows is not None and losses.n_units >= self.enough_rows:
                    break
        return {"cv": losses.means(), "cv_standard_error": losses.standard_errors()}

    def _bounds(self, family: Family, rows: np.ndarray) -> dict[str, np.ndarray]:
        if not family.is_classifier:
            raise RulesureError("capacity and bits bound the error of a classifier, which the estimator is not")
        from rulesure import theory

        prices: dict[str, tuple[Any, str, list[float]]] = {}
        if self.capacity is not None:
            prices["srm"] = theory.vc_error_bound, "capacity", _per_value("capacity", self.capacity, family.values)
        if self.bits is not None:
            prices["mdl"] = theory.description_length_bound, "bits", _per_value("bits", self.bits, family.values)
        eta = (1 - self.confidence) / len(family.values)  # the choice is made after seeing all of the bounds
        curves = {"train_error": np.array([loss.mean() for loss in family.losses(rows, rows, zero_one=True)])}
        for method, (bound, name, numbers) in prices.items():
            penalties = [bound(train=len(rows), eta=eta, **{name: number}) for number in numbers]
            curves[method] = curves["train_error"] + penalties
        return curves


def _per_value(name: str, given: Any, values: list) -> list[float]:
    numbers = [given(value) for value in values] if callable(given) else list(given)
    if len(numbers) != len(values):
        raise RulesureError(f"{name} has {len(numbers)} numbers for {len(values)} values")
    return numbers


def _choose(curve: np.ndarray, standard_errors: np.ndarray | None, slack: float) -> int:
    """The first least point. With standard errors: 0 unless it leads by more than its own, else the first near it."""
    least = curve.min() * (1 + _ROUNDING)
    best = int(np.argmax(curve <= least))
    if standard_errors is None:
        return best
    gain = curve[0] - curve[best]
    return int(np.argmax(curve <= least + slack * gain)) if gain > standard_errors[best] else 0
