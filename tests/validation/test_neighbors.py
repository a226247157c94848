from fractions import Fraction
from itertools import combinations
from math import comb

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import sparse
from scipy.spatial.distance import cdist
from scipy.stats import hypergeom
from sklearn.neighbors import KNeighborsClassifier

from rulesure.errors import RulesureError
from rulesure.validation import Splits, complete_cv, neighbors, neighbors_cv


def orders(X):
    distances = cdist(X, X)
    np.fill_diagonal(distances, -1)
    return np.argsort(distances, axis=1, kind="stable")[:, 1:]


def slow_row_errors(X, y, size, trains):
    wrong, tested = np.zeros(len(y), int), np.zeros(len(y), int)
    order = orders(X)
    for train in map(list, trains):
        for row in set(range(len(y))) - set(train):
            voters = order[row][np.isin(order[row], train)][:size]
            wrong[row] += np.bincount(y[voters]).argmax() != y[row]
            tested[row] += 1
    return wrong / tested


@pytest.mark.parametrize(
    ("x", "y", "train", "expected"),
    [
        ([0, 1, 3, 7, 12, 20], "001011", 5, "1/2"),
        ([0, 1, 3, 7, 12, 20], "001011", 4, "17/30"),
        ([0, 1, 3, 7, 12, 20], "001011", 3, "17/30 31/60 7/10"),
        ([0, 1, 2, 3, 4, 5], "001101", 3, "7/12 19/30 7/10"),
        ([0, 1, 3, 7, 12, 20, 30, 44, 65], "001011221", 6, "151/252 25/42 59/84"),
    ],
)
def test_worked_values(x, y, train, expected):
    expected = [float(Fraction(value)) for value in expected.split()]
    found = neighbors_cv(np.c_[x], list(y), n_neighbors=range(1, len(expected) + 1), train_size=train)
    np.testing.assert_allclose(found.mean_test_error, expected, rtol=1e-13)
    assert found.best_n_neighbors == 1 + np.argmin(expected)


@given(st.integers(2, 8), st.data())
def test_every_row_agrees_with_enumeration_despite_ties(n_rows, data):
    X = data.draw(arrays(int, (n_rows, 2), elements=st.integers(0, 2), fill=st.nothing()))
    y = data.draw(arrays(int, n_rows, elements=st.integers(0, 3), fill=st.nothing()))
    train = data.draw(st.integers(1, n_rows - 1))
    sizes = data.draw(st.lists(st.integers(1, train), min_size=1, max_size=3))
    expected = [slow_row_errors(X, y, size, combinations(range(n_rows), train)) for size in sizes]
    found = neighbors_cv(X, y, n_neighbors=sizes, train_size=train, n_jobs=1)
    np.testing.assert_allclose(found.row_errors.T, expected, atol=1e-13)


def test_agrees_with_scikit_learn_on_all_splits():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(8, 2)), rng.choice(["c", "a", "b"], 8)
    codes = np.unique(y, return_inverse=True)[1]
    expected = complete_cv(KNeighborsClassifier(4, metric="manhattan"), X, codes, train_size=5).mean_test_error
    for table, metric in [
        (X, "manhattan"),
        (sparse.coo_array(X), "manhattan"),
        (cdist(X, X, "cityblock"), "precomputed"),
    ]:
        assert neighbors_cv(table, y, n_neighbors=4, train_size=5, metric=metric).mean_test_error == pytest.approx(
            expected
        )


@pytest.mark.parametrize(("columns", "levels"), [(1, 1), (1, 3), (3, 4), (20, 2)])
def test_long_runs_of_equal_distances_keep_table_order(columns, levels, monkeypatch):
    monkeypatch.setattr(neighbors, "_CELLS", 4000)
    rng = np.random.default_rng(0)
    X, y = rng.integers(levels, size=(400, columns)), rng.integers(3, size=400)
    profile = (y[orders(X)] != y[:, None]).mean(axis=0)
    expected = sum(profile[j - 1] * (comb(399 - j, 319) / comb(399, 320)) for j in range(1, 81))
    found = neighbors_cv(pl.DataFrame(X), y, n_neighbors=1, train_size=0.8)
    assert found.mean_test_error == pytest.approx(expected, rel=1e-13)
    assert len(found.profile) < 40
    np.testing.assert_allclose(found.profile, profile[: len(found.profile)])


def test_hundreds_of_neighbours_stay_accurate():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(900, 1)), rng.integers(2, size=900)
    found = neighbors_cv(X, y, n_neighbors=401, train_size=500)
    ranks = np.arange(401, 801)
    for row, order in enumerate(orders(X)[:2]):
        against = y[order] != y[row]
        last_voter = hypergeom.pmf(400, 899, ranks - 1, 500) * 100 / (900 - ranks)
        loses = hypergeom.sf(200 - against[ranks - 1], ranks - 1, np.cumsum(against)[ranks - 2], 400)
        assert found.row_errors[row] == pytest.approx(last_voter @ loses, abs=1e-11)


def test_many_classes_agree_with_sampled_splits_on_any_number_of_threads():
    rng = np.random.default_rng(0)
    y = rng.integers(30, size=150)
    X = y[:, None] + 2 * rng.normal(size=(150, 2))
    one, two = (neighbors_cv(X, y, n_neighbors=8, profile_length=1000, n_jobs=jobs) for jobs in (1, 2))
    np.testing.assert_array_equal(one.row_errors, two.row_errors)
    assert len(one.profile) == 149
    sampled = slow_row_errors(X, y, 8, [train for train, _ in Splits(150, n_splits=100)])
    assert one.mean_test_error == pytest.approx(sampled.mean(), abs=0.015)


@pytest.mark.parametrize(
    ("options", "named"),
    [
        *(({"n_neighbors": size}, "n_neighbors") for size in (0, 3, 1.5, [])),
        ({"metric": "crow"}, "metric"),
        ({"metric": "precomputed"}, "square"),
        ({"X": [[0], [1], [np.nan], [2]]}, "NaN"),
        ({"X": [["a"]] * 4}, "string"),
        ({"y": [0, 1]}, "y has 2 rows"),
        ({"profile_length": -1}, "profile_length"),
    ],
)
def test_bad_input_is_named(options, named):
    with pytest.raises(RulesureError, match=named):
        neighbors_cv(**{"X": np.c_[:4], "y": [0, 1, 0, 1], "n_neighbors": 1} | options)
