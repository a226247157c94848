"""Nested models, one for each value of a parameter, and their losses row by row."""

import warnings
from collections.abc import Callable, Iterator
from itertools import count, pairwise
from numbers import Real
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.utils import get_tags

from rulesure.errors import Notice, RulesureError
from rulesure.validation.inputs import encode, take_features, take_rows

_LEAST_PROBABILITY = 1e-15  # keeps the log loss finite

Loss = Callable[[np.ndarray], np.ndarray]


class Family:
    """An estimator at each of `values`, simplest first, and the table to fit it on."""

    def __init__(
        self, estimator: Any, param_name: str, values: list, X: Any, y: Any, weights: np.ndarray | None
    ) -> None:
        self.estimator, self.param_name, self.values = estimator, param_name, values
        self.X, self.y, self.weights = X, y, weights
        tags = get_tags(estimator)
        self.is_classifier = tags.estimator_type == "classifier"
        self._pairwise = tags.input_tags.pairwise
        truth = np.asarray(y)
        if self.is_classifier:
            self._classes, self.strata = encode("y", truth[:, 0] if truth.shape[1:] == (1,) else truth)
        else:
            self._targets, self.strata = truth.astype(float).reshape(len(truth), -1), np.zeros(len(truth), np.intp)

    def fit(self, value: Any, rows: np.ndarray | None = None) -> Any:
        """The estimator fitted at a value, on all rows or on some."""
        model = clone(self.estimator).set_params(**{self.param_name: value})
        if rows is None:
            return model.fit(self.X, self.y, **({} if self.weights is None else {"sample_weight": self.weights}))
        weights = {} if self.weights is None else {"sample_weight": self.weights[rows]}
        with warnings.catch_warnings():  # remarks on the table are left to the fit on all rows
            warnings.simplefilter("ignore", Notice)
            warnings.filterwarnings("ignore", "The number of unique classes is greater")
            return model.fit(self._features(rows, rows), take_rows(self.y, rows), **weights)

    def losses(self, train: np.ndarray, test: np.ndarray, *, zero_one: bool = False) -> Iterator[np.ndarray]:
        """For each value in turn, the loss on each test row; values that give one model share one array.

        The loss is the log loss, the squared error for a regressor, and 0 or 1 on request or without probabilities.
        """
        soft = self.is_classifier and hasattr(self.estimator, "predict_proba")
        if self.is_classifier and np.ptp(self.strata[train]) == 0:
            # Most classifiers refuse a single class, and all of them could only answer it.
            wrong = self.strata[test] != self.strata[train[0]]
            yield from [wrong * (-np.log(_LEAST_PROBABILITY) if soft and not zero_one else 1.0)] * len(self.values)
            return
        method = "predict_proba" if soft else "predict"
        features = self._features(test, train)
        if self._has_stages(method):
            model = self.fit(self.values[-1], train)
            stages = map(self._loss(model, test, soft, zero_one), getattr(model, f"staged_{method}")(features))
            yield from self._at_values(getattr(model, "stage_sizes_", count(1)), stages)
        else:
            method, soft = ("predict", False) if zero_one else (method, soft)
            for value in self.values:
                model = self.fit(value, train)
                yield self._loss(model, test, soft, zero_one)(getattr(model, method)(features))

    def _features(self, rows: np.ndarray, train: np.ndarray) -> Any:
        return take_features(self.X, rows, train, pairwise=self._pairwise)

    def _has_stages(self, method: str) -> bool:
        own = getattr(self.estimator, "stage_parameter", None)
        return (
            hasattr(self.estimator, f"staged_{method}")
            and self.param_name in ((own,) if own else ("n_estimators", "max_iter"))
            and all(isinstance(value, Real) for value in self.values)
            and all(smaller <= larger for smaller, larger in pairwise(self.values))
        )

    def _at_values(self, sizes: Any, stages: Iterator[np.ndarray]) -> Iterator[np.ndarray]:
        """For each value, the last stage that is no larger."""
        pairs = zip(sizes, stages, strict=False)
        current, coming = None, next(pairs, None)
        for value in self.values:
            while coming is not None and coming[0] <= value:
                current, coming = coming[1], next(pairs, None)
            if current is None:
                raise RulesureError(f"values start at {value}, but the estimator has no stage that small")
            yield current

    def _loss(self, model: Any, test: np.ndarray, soft: bool, zero_one: bool) -> Loss:
        """The function from a fitted model's output on the test rows to their losses."""
        if not self.is_classifier:
            targets = self._targets[test]
            return lambda output: np.square(np.reshape(output, targets.shape) - targets).mean(axis=1)
        if not soft:
            labels = self._classes[self.strata[test]]
            return lambda output: (output != labels).astype(float)

        known = {label: column for column, label in enumerate(np.asarray(model.classes_).tolist())}
        columns = np.array([known.get(label, -1) for label in self._classes.tolist()])[self.strata[test]]
        if zero_one:
            return lambda output: (np.argmax(output, axis=1) != columns).astype(float)
        unseen = np.flatnonzero(columns < 0)
        cells = np.arange(len(test)) * len(known) + np.maximum(columns, 0)

        def log_loss(output: np.ndarray) -> np.ndarray:
            chances = np.take(output, cells).astype(float, copy=False)
            chances[unseen] = 0
            np.log(np.maximum(chances, _LEAST_PROBABILITY, out=chances), out=chances)
            return np.negative(chances, out=chances)

        return log_loss
