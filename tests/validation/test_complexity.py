import math
import pickle
import warnings

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.ensemble import GradientBoostingClassifier, GradientBoostingRegressor
from sklearn.linear_model import RidgeClassifier
from sklearn.metrics import log_loss
from sklearn.model_selection import KFold, RepeatedKFold, cross_val_predict
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import Pipeline
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.estimator_checks import check_estimator

from rulesure.errors import Notice, RulesureError
from rulesure.validation import ComplexitySearch
from rulesure.validation.folds import draw_folds

FITS = []


class Lookup(ClassifierMixin, BaseEstimator):
    """Smoothed class shares in each cell of the first `size` columns. It grows two columns a stage."""

    stage_parameter = "size"

    def __init__(self, size=4):
        self.size = size

    def fit(self, X, y, sample_weight=None):
        FITS.append(X)
        warnings.warn("a remark on the table", Notice, stacklevel=1)
        self.classes_, self.y_ = np.unique(np.asarray(y), return_inverse=True)
        assert len(self.classes_) > 1
        self.X_, self.weights_ = np.asarray(X), sample_weight
        self.stage_sizes_ = np.arange(0, min(self.size, self.X_.shape[1]) + 1, 2)
        return self

    def staged_predict_proba(self, X):
        votes = np.eye(len(self.classes_))[self.y_] * (1 if self.weights_ is None else self.weights_[:, None])
        buffer = np.empty((len(X), len(self.classes_)))
        for size in self.stage_sizes_:
            counts = (np.asarray(X)[:, None, :size] == self.X_[:, :size]).all(axis=2) @ votes + 0.5
            yield np.divide(counts, counts.sum(axis=1, keepdims=True), out=buffer)

    def predict_proba(self, X):
        return list(self.staged_predict_proba(X))[-1]

    def predict(self, X):
        return self.classes_[self.predict_proba(X).argmax(axis=1)]


def search(X, y, *, values=range(7), sample_weight=None, groups=None, **options):
    FITS.clear()
    found = ComplexitySearch(Lookup(), param_name="size", values=values, **options)
    with pytest.warns(Notice) as remarks:
        found.fit(X, y, sample_weight, groups=groups)
    assert len(remarks) == 1
    return found


def table(n_rows=200, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.integers(2, size=(n_rows, 6))
    return X, np.where(X[:, 0] ^ X[:, 1] ^ (rng.random(n_rows) < 0.1), "yes", "no")


@pytest.mark.parametrize("grouped", [False, True])
@pytest.mark.parametrize("weighted", [False, True])
def test_shared_fits_give_the_curves_of_separate_fits(grouped, weighted):
    X, y = table()
    rng = np.random.default_rng(1)
    weights = rng.uniform(0.5, 3, len(y)) if weighted else np.ones(len(y))
    groups = rng.integers(40, size=len(y)) if grouped else None
    found = search(X, y, sample_weight=weights if weighted else None, groups=groups)
    assert len(FITS) == 5 + 1

    codes, losses = (y == "yes").astype(int), np.empty((7, len(y)))
    for train, test in draw_folds(np.arange(len(y)), 5, codes, groups, 0):
        assert not grouped or not set(groups[train]) & set(groups[test])
        for size in range(7):
            with pytest.warns(Notice):
                chances = Lookup(size).fit(X[train], y[train], weights[train]).predict_proba(X[test])
            losses[size, test] = -np.log(chances[np.arange(len(test)), codes[test]])
    means = np.average(losses, axis=1, weights=weights)
    units = np.unique(groups, return_inverse=True)[1] if grouped else np.arange(len(y))
    residuals = [
        np.bincount(units, weights * (loss - losses[0] - mean + means[0]))
        for loss, mean in zip(losses, means, strict=True)
    ]
    errors = np.std(residuals, axis=1, ddof=1) * math.sqrt(units.max() + 1) / weights.sum()
    np.testing.assert_allclose(found.curves_["cv"], means)
    np.testing.assert_allclose(found.curves_["cv_standard_error"], errors, atol=1e-12)
    best = 2 * means[::2].argmin()  # each odd size ties with the one before it
    assert found.best_value_ == found.best_index_ == found.best_estimator_.size == best > 0


def test_shuffled_labels_usually_give_the_simplest_value():
    X, y = table()
    chosen = [search(X, np.random.default_rng(seed).permutation(y)).best_value_ for seed in range(20)]
    assert chosen.count(0) >= 18


def test_a_gain_within_its_standard_error_is_not_taken():
    X, y = table(40)
    for seed in range(200):
        found = search(X, np.random.default_rng(seed).permutation(y), values=[0, 2])
        gain = -np.diff(found.curves_["cv"])[0]
        if 0 < gain < found.curves_["cv_standard_error"][1]:
            assert found.best_value_ == 0
            return
    pytest.fail("no shuffle had a small gain")


@pytest.mark.parametrize("kind", [np.asarray, list, pd.DataFrame, pl.DataFrame, lambda X: pa.table(pd.DataFrame(X))])
def test_tables_reach_the_estimator_as_they_came(kind):
    X, y = table()
    frame = kind(X)
    found = search(frame, pd.Series(y, index=np.arange(len(y))[::-1]))
    assert {type(seen) for seen in FITS} == {type(frame)}
    assert FITS[-1] is frame
    np.testing.assert_allclose(found.curves_["cv"], search(X, y).curves_["cv"])


@pytest.mark.parametrize(
    "y", [[0, 1], [0, 0, 1], [0] * 39 + [1], [0] * 20 + [1] * 18 + [2, 2, 3], list(range(300)) * 2, list(range(30))]
)
def test_tiny_tables_and_tiny_classes(y):
    found = search(np.zeros((len(y), 6), int), y)
    assert found.best_value_ == 0
    assert np.isfinite(found.curves_["cv"]).all()
    assert len(found.classes_) == len(set(y))


def test_a_single_group_leaves_nothing_to_hold_out():
    X, y = table()
    found = search(X, y, groups=np.zeros(len(y)))
    assert found.best_value_ == 0
    assert np.isnan(found.curves_["cv"]).all()


def test_rows_of_weight_zero_are_as_if_absent():
    X, y = table()
    weights = np.arange(len(y)) % 3
    kept = weights > 0
    without = search(X[kept], y[kept], sample_weight=weights[kept])
    np.testing.assert_allclose(search(X, y, sample_weight=weights).curves_["cv"], without.curves_["cv"])


def test_enough_rows_skips_folds():
    X, y = table()
    found = search(X, y, enough_rows=80)
    assert len(FITS) == 2 + 1
    first_two = list(draw_folds(np.arange(len(y)), 5, (y == "yes").astype(int), None, 0))[:2]
    np.testing.assert_allclose(found.curves_["cv"], search(X, y, cv=first_two).curves_["cv"])


def test_repeating_folds_does_not_shrink_the_standard_error():
    once = search(*table(), cv=KFold(5)).curves_["cv_standard_error"][2]
    repeated = search(*table(), cv=RepeatedKFold(n_repeats=9, random_state=0)).curves_["cv_standard_error"][2]
    assert repeated == pytest.approx(once, rel=0.2)


def test_boosting_stages_and_pipelines_match_scikit_learn():
    X, y = table()
    boosting = GradientBoostingClassifier(random_state=0)
    expected = [
        log_loss(
            y, cross_val_predict(clone(boosting).set_params(n_estimators=n), X, y, cv=KFold(3), method="predict_proba")
        )
        for n in (1, 3, 8)
    ]
    for estimator, name in [(boosting, "n_estimators"), (Pipeline([("last", boosting)]), "last__n_estimators")]:
        found = ComplexitySearch(estimator, param_name=name, values=[1, 3, 8], cv=KFold(3)).fit(X, y)
        np.testing.assert_allclose(found.curves_["cv"], expected)
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(found)).predict(X), found.best_estimator_.predict(X))


def test_losses_without_probabilities():
    X, y = table()
    found = ComplexitySearch(RidgeClassifier(), param_name="alpha", values=[1.0], cv=KFold(3)).fit(X, y)
    assert found.curves_["cv"][0] == pytest.approx(
        np.mean(cross_val_predict(RidgeClassifier(), X, y, cv=KFold(3)) != y)
    )
    assert not hasattr(found, "predict_proba")

    kernels = [(SVC(kernel="linear"), X), (SVC(kernel="precomputed"), X @ X.T)]
    plain, precomputed = (ComplexitySearch(svc, param_name="C", values=[1]).fit(x, y).curves_ for svc, x in kernels)
    assert plain["cv"] == precomputed["cv"]

    amounts, boosting = X @ np.arange(6.0), GradientBoostingRegressor(n_estimators=4, random_state=0)
    found = ComplexitySearch(boosting, param_name="n_estimators", values=[1, 4], cv=KFold(3)).fit(X, amounts)
    residuals = cross_val_predict(boosting, X, amounts, cv=KFold(3)) - amounts
    assert found.curves_["cv"][1] == pytest.approx(np.mean(residuals**2))


@pytest.mark.parametrize("method", ["srm", "mdl"])
def test_bounds_follow_their_formulas(method):
    X, y = table(400)
    sizes = np.array([0, 2, 4, 6])
    found = search(X, y, values=sizes, method=method, capacity=lambda size: 2**size, bits=2**sizes, confidence=0.9)
    with pytest.warns(Notice):
        errors = np.array([np.mean(Lookup(size).fit(X, y).predict(X) != y) for size in sizes])
    h, eta = 2.0**sizes, 0.1 / 4
    np.testing.assert_allclose(found.curves_["train_error"], errors)
    np.testing.assert_allclose(found.curves_["srm"], errors + np.sqrt((h * (np.log(800 / h) + 1) - np.log(eta)) / 400))
    np.testing.assert_allclose(found.curves_["mdl"], errors + np.sqrt((h * np.log(2) + np.log(1.5 / eta)) / 400))
    assert found.best_value_ == 2


@pytest.mark.parametrize(
    ("options", "arguments", "named"),
    [
        ({"method": "aic"}, {}, "method"),
        ({"method": "srm"}, {}, "capacity"),
        ({"method": "mdl"}, {}, "bits"),
        ({"bits": [1]}, {}, "bits"),
        ({"param_name": "depth"}, {}, "depth"),
        ({"values": []}, {}, "values"),
        ({"cv": 1}, {}, "cv"),
        ({"cv": "five"}, {}, "cv"),
        ({"enough_rows": 0}, {}, "enough_rows"),
        ({"confidence": 95}, {}, "confidence"),
        ({"random_state": -1}, {}, "random_state"),
        ({}, {"groups": [1, 2]}, "groups"),
        ({}, {"groups": [None] * 200}, "groups"),
        ({}, {"sample_weight": [-1] * 200}, "sample_weight"),
        ({"method": "mdl", "bits": [1, 2]}, {"groups": range(200)}, "groups"),
    ],
)
def test_impossible_arguments_are_named(options, arguments, named):
    options = {"param_name": "max_depth", "values": [1, 2]} | options
    with pytest.raises(RulesureError, match=named):
        ComplexitySearch(DecisionTreeClassifier(), **options).fit(*table(), **arguments)


def test_scikit_learns_estimator_checks():
    found = ComplexitySearch(GaussianNB(), param_name="var_smoothing", values=[1e-9], cv=2)
    with warnings.catch_warnings(action="ignore"):
        results = check_estimator(found, on_fail=None)
    assert {result["check_name"]: result["exception"] for result in results if result["status"] == "failed"} == {}


def test_slack_gives_up_a_share_of_the_gain_for_a_simpler_model():
    X = np.random.default_rng(0).random((600, 3))
    y = X.sum(axis=1) > 1.5
    boosting = GradientBoostingClassifier(max_depth=1, learning_rate=0.5, random_state=0)
    strict, slack = (
        ComplexitySearch(boosting, param_name="n_estimators", values=range(1, 41), slack=share).fit(X, y)
        for share in (0, 0.1)
    )
    curve = strict.curves_["cv"]
    assert strict.best_index_ == curve.argmin()
    assert slack.best_index_ == np.argmax(curve[0] - curve >= 0.9 * (curve[0] - curve.min())) < strict.best_index_
