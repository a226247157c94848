"""The scikit-learn contract, once, for every estimator whose result is a `RuleModel`."""

from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from rulesure.learners.importance import importances
from rulesure.learners.training import as_training_examples
from rulesure.rules import RuleModel
from rulesure.rules.scoring import Scorer
from rulesure.table import Table, as_table
from rulesure.table.examples import Examples
from rulesure.table.frames import as_array, is_frame
from rulesure.table.labels import Labels


class RuleClassifier(ClassifierMixin, BaseEstimator):
    """Subclasses call `_read` and set `model_` in `fit`."""

    model_: RuleModel

    def predict(self, X: Any) -> np.ndarray:
        """The class of each row."""
        answers = self._scorer(X).answers()
        return self.classes_.take(answers)

    def predict_proba(self, X: Any) -> np.ndarray:
        """Rows x classes, in the order of `classes_`."""
        return self._scorer(X).probabilities()

    @property
    def feature_importances_(self) -> np.ndarray:
        """Each column's share of how much a vote spreads the scores, or of the log loss that a list or tree saves."""
        check_is_fitted(self)
        return importances(self.model_)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "model_")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    def _read(self, X: Any, y: Any, sample_weight: Any, **options: Any) -> Examples:
        """Check the training data, and record its columns and classes."""
        self.__dict__.pop("model_", None)  # a failed fit must not leave the last model beside the new columns
        if y is not None and not isinstance(y, Labels) and len(getattr(y, "shape", None) or as_array(y).shape) == 2:
            y = column_or_1d(y, warn=True)
        examples = as_training_examples(X, y, sample_weight, n_jobs=self._n_jobs, **options)
        if is_frame(X) and hasattr(X, "shape"):
            validate_data(self, X, skip_check_array=True)
        else:
            self.__dict__.pop("feature_names_in_", None)
        self.n_features_in_, self.classes_ = examples.table.shape[1], examples.labels.classes
        return examples

    @property
    def _n_jobs(self) -> int | None:
        return getattr(self, "n_jobs", None)

    def _scorer(self, X: Any) -> Scorer:
        table = self._align(X)
        return self.model_.scorer(table, n_jobs=self._n_jobs)

    def _align(self, X: Any) -> Any:
        """The table as the model is to read it, once scikit-learn has checked that its columns are as in `fit`."""
        check_is_fitted(self)
        if isinstance(X, Table) or (is_frame(X) and not hasattr(X, "shape")):
            return X
        if is_frame(X):
            validate_data(self, X, skip_check_array=True, reset=False)
            numbered = hasattr(X, "iloc") and not hasattr(self, "feature_names_in_")  # pandas' 0, 1, 2 are no names
            if self.model_.named_columns and not numbered:
                return X
            return replace(as_table(X, n_jobs=self._n_jobs), named=False)
        table = as_table(X)
        validate_data(self, np.empty((0, table.shape[1])), skip_check_array=True, reset=False)
        return table
