import logging
import os
import socket
import sys
from fractions import Fraction
from importlib import import_module

import joblib
import numpy as np
import pandas as pd
import polars as pl
import pytest
import twins
from distributed import Client, LocalCluster
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier, ExtraTreeClassifier

from rulesure import theory
from rulesure.errors import RulesureError
from rulesure.validation import Splits, cluster, complete_cv, selection_cv
from rulesure.validation.runner import run_splits


class BestColumn(ClassifierMixin, BaseEstimator):
    """Answers with the column that is right most often; among equals, with the first."""

    def fit(self, X, y):
        self.column_ = (np.transpose(X) != y).sum(axis=1).argmin()
        return self

    def predict(self, X):
        return X[:, self.column_]


def fatal_tree(folder):
    class Fatal(ExtraTreeClassifier):  # local, so that it reaches the workers by value
        """Ends the process that makes the 20th fit, as a machine that fails would."""

        def fit(self, X, y):
            with (folder / "fits").open("ab", buffering=0) as fits:
                fits.write(b".")
                if fits.tell() == 20:
                    (folder / "died").touch()
                    os._exit(1)
            return super().fit(X, y)

    return Fatal()


def local_cluster(n_workers, **scheduler_options):
    return LocalCluster(
        n_workers=n_workers,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0", **scheduler_options},
        silence_logs=logging.CRITICAL,
    )


def table(n_rows=60):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(n_rows, 4))
    return X, (X[:, 0] + rng.normal(size=n_rows) > 0).astype(int)


def assert_same(left, right):
    np.testing.assert_array_equal(left.outcomes, right.outcomes)
    np.testing.assert_array_equal(left.local_errors, right.local_errors)


def test_one_fixed_algorithm_follows_the_hypergeometric_law():
    found = complete_cv(BestColumn(), np.c_[np.arange(10) < 4].astype(int), np.zeros(10, int), train_size=6)
    assert (found.exact, found.n_splits, found.local_shatter_coefficient, found.bounds_hold) == (True, 210, 1, True)
    assert found.mean_test_error == pytest.approx(0.4)
    eps = [0, Fraction(1, 6), 0.5]
    np.testing.assert_allclose(
        found.overfit_probability(eps), theory.overfit_probability(total=10, train=6, errors=4, eps=eps)
    )
    np.testing.assert_allclose(found.layered_bound(eps), found.overfit_probability(eps))


@pytest.mark.parametrize("n_splits", [100, 1000])
def test_agrees_with_selection_on_the_same_splits(n_splits):
    errors = np.arange(10)[:, None] % [7, 4, 3] == [1, 2, 0]  # 2, 2 and 4 errors, so the first of equals is optimistic
    found = complete_cv(BestColumn(), errors.astype(int), np.zeros(10, int), n_splits=n_splits)
    expected = selection_cv(errors, n_splits=n_splits, ties="optimistic")
    assert found.exact == found.bounds_hold == (n_splits == 1000)
    assert found.mean_test_error == pytest.approx(expected.mean_test_error)
    assert found.standard_error == pytest.approx(expected.standard_error)
    assert found.local_errors.tolist() == expected.local_errors.tolist()
    assert found.overfit_probability(0.2) == pytest.approx(expected.overfit_probability(0.2))
    assert found.overfit_probability(0.2) <= found.layered_bound(0.2) <= found.shatter_bound(0.2) <= found.vc_bound(0.2)


@pytest.mark.parametrize("groups", [None, np.arange(60) ** 2 // 200])
def test_agrees_with_cross_validate(groups):
    X, y = table()
    tree, options = DecisionTreeClassifier(max_depth=2, random_state=0), {"n_splits": 20, "groups": groups}
    found = complete_cv(tree, X, y, **options)
    scores = cross_validate(tree, X, y, cv=Splits(60, **options), return_train_score=True)
    np.testing.assert_allclose(found.outcomes.train_errors / found.outcomes.train_rows, 1 - scores["train_score"])
    assert found.mean_test_error == pytest.approx(1 - scores["test_score"].mean())
    assert found.standard_error == pytest.approx(scores["test_score"].std(ddof=1) / np.sqrt(20))


def test_regression_errs_from_the_tolerance_on():
    X, _ = table()
    y = X.sum(axis=1) + np.random.default_rng(1).normal(size=60)
    misses = [np.abs(LinearRegression().fit(X[a], y[a]).predict(X[b]) - y[b]) >= 1 for a, b in Splits(60, n_splits=10)]
    for targets in (y, y[:, None], np.c_[y, y / 2]):
        found = complete_cv(LinearRegression(), X, targets, tolerance=1, n_splits=10)
        assert found.mean_test_error == pytest.approx(np.mean(misses))
    assert complete_cv(BestColumn(), np.ones((4, 1)), np.zeros(4), tolerance=1).mean_test_error == 1


@pytest.mark.skipif(not twins.SCIKIT_LEARN_SEES_POLARS_NAMES, reason="the pipeline picks a column by name")
def test_frames():
    X, y = table()
    columns = {"colour": np.where(X[:, 0] > 0, "red", "blue"), "size": X[:, 1]}
    encoder = make_column_transformer((OneHotEncoder(), ["colour"]), remainder="passthrough")
    pipeline, labels = make_pipeline(encoder, ExtraTreeClassifier()), np.array(["no", "yes"])[y]
    assert_same(
        complete_cv(pipeline, pd.DataFrame(columns, index=np.arange(60)[::-1]), pd.Series(labels), n_splits=5),
        complete_cv(pipeline, pl.DataFrame(columns), pl.Series(labels), n_splits=5),
    )
    assert pipeline[-1].random_state is None


def test_sparse_matrices_and_kernels():
    X, y = table()
    plain = complete_cv(SVC(kernel="linear"), X, y, n_splits=5)
    assert_same(plain, complete_cv(SVC(kernel="precomputed"), X @ X.T, y, n_splits=5))
    assert_same(plain, complete_cv(SVC(kernel="linear"), sparse.coo_matrix(X), list(y), n_splits=5))


def test_a_split_that_trains_on_one_class_answers_that_class():
    found = complete_cv(SVC(), np.c_[[0, 1, 2, 9]], [0, 0, 0, 1], train_size=3)
    assert (found.outcomes.train_errors[0], found.outcomes.test_errors[0]) == (0, 1)


def test_any_number_of_processes_gives_the_same_result():
    results = [complete_cv(ExtraTreeClassifier(), *table(), n_splits=70, n_jobs=jobs) for jobs in (1, 2)]
    assert_same(*results)


@pytest.mark.parametrize("by_address", [True, False])
def test_nothing_is_lost_when_a_dask_worker_dies(by_address, tmp_path):
    X, y = table(300)
    with local_cluster(2) as running:
        if by_address:
            found = complete_cv(fatal_tree(tmp_path), X, y, n_splits=130, scheduler=running.scheduler_address)
        else:
            with Client(running), joblib.parallel_config(backend="dask"):
                found = complete_cv(fatal_tree(tmp_path), X, y, n_splits=130)
    assert (tmp_path / "died").exists()
    assert_same(found, complete_cv(ExtraTreeClassifier(), X, y, n_splits=130))


def test_a_job_that_the_workers_cannot_run_is_reported():
    class Unloadable:
        def __reduce__(self):
            return import_module, ("a_package_that_the_workers_lack",)

    with local_cluster(1, allowed_failures=0) as running:
        for function, named in [
            (Unloadable(), "a_package_that_the_workers_lack"),
            (lambda _: os._exit(1), "keep dying"),
        ]:
            with pytest.raises(RulesureError, match=named):
                run_splits(function, Splits(4), scheduler=running.scheduler_address)


def test_a_cluster_without_workers_is_reported(monkeypatch):
    monkeypatch.setattr(cluster, "_WAIT_SECONDS", 1)
    with local_cluster(0) as running, pytest.raises(RulesureError, match="no workers"):
        complete_cv(SVC(), *table(), scheduler=running.scheduler_address)


def test_a_scheduler_that_does_not_answer_is_named(monkeypatch):
    monkeypatch.setattr(cluster, "_WAIT_SECONDS", 0.2)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{silent.getsockname()[1]}"
        with pytest.raises(RulesureError, match=f"cannot reach the Dask scheduler at {address}"):
            complete_cv(SVC(), *table(), scheduler=address)


def test_a_scheduler_without_dask_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(RulesureError, match=r"rulesure\[dask\]"):
        complete_cv(SVC(), *table(), scheduler="unused")


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ({"estimator": LinearRegression()}, "tolerance"),
        ({"estimator": OneHotEncoder()}, "estimator"),
        ({"estimator": SVC}, "estimator"),
        ({"tolerance": -1}, "tolerance"),
        ({"y": None}, "y must"),
        ({"y": [0, 1]}, "y has 2 rows"),
        ({"y": [0, 1, 0, np.nan]}, "y has missing"),
        ({"X": 3}, "X must"),
        ({"n_jobs": 0}, "n_jobs"),
        ({"scheduler": ""}, "scheduler"),
    ],
)
def test_bad_input_is_named(options, named):
    with pytest.raises(RulesureError, match=named):
        complete_cv(**{"estimator": SVC(), "X": np.c_[:4], "y": [0, 1, 0, 1]} | options)
