"""Kinds of fault that other rule learners have. Every classifier joins `LEARNERS`."""

import os
import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pytest
import twins
from sklearn.base import clone

import rulesure as rs

LEARNERS = [rs.RuleVotingClassifier, rs.RuleListClassifier, rs.RuleTreeClassifier]


@pytest.fixture(params=LEARNERS)
def learner(request):
    return request.param


def texts(fitted):
    return [str(rule) for rule in fitted.model_.rules]


def assert_text_and_sql_agree(fitted, X):
    model = fitted.model_
    fires = model.cover(X)
    assert (fires == twins.cover(model.rules, X)).all()
    assert (fires == twins.sqlite_cover(model.rules, X)).all()
    assert (model.with_rules(model.to_text()).predict(X) == fitted.predict(X)).all()


def test_an_answer_never_depends_on_its_batch(learner):
    X, y = twins.loans()
    fitted = learner().fit(X, y)
    whole = fitted.predict_proba(X)
    assert (fitted.predict_proba(X[[5, 5, 5]]) == whole[5]).all()
    for size in 0, 1, 63, 64, 65, 129:
        assert np.array_equal(fitted.predict_proba(X[7 : 7 + size]), whole[7 : 7 + size])
        assert np.array_equal(fitted.predict(X[7 : 7 + size]), fitted.predict(X)[7 : 7 + size])


@pytest.mark.parametrize("seed", range(5))
def test_no_signal_and_one_odd_row_give_no_rules(learner, seed):
    X = np.random.default_rng(seed).normal(size=(40, 3))
    fitted = learner().fit(X, ["usual"] * 39 + ["odd"])
    assert fitted.model_.rules == ()
    assert set(fitted.predict(X)) == {fitted.model_.default} == {"usual"}
    assert "always usual" in str(fitted.model_)


@pytest.mark.parametrize("below", [True, False])
def test_one_perfect_rule(learner, below):
    X = pl.DataFrame({"x": range(10)})
    y = (np.arange(10) < 5) == below
    fitted = learner().fit(X, y)
    tree = fitted.model_.kind == "tree"
    assert texts(fitted) in ([["x <= 4", "(x > 4 OR x IS NULL)"]] if tree else [["x <= 4"], ["x > 4"]])
    assert (fitted.predict(X) == y).all()
    assert_text_and_sql_agree(fitted, X)


@pytest.mark.parametrize("labels", [("no", "yes"), (-1, 1), (7, 2), (True, False), (2, 0, 1), (1.0, 0.0), ("1", "0")])
def test_labels_come_back_as_they_were(learner, labels):
    X, y = np.repeat(np.arange(len(labels)), 30)[:, None], np.repeat(labels, 30)
    fitted = learner().fit(X, y)
    assert fitted.classes_.tolist() == sorted(labels)
    assert fitted.predict(X).dtype == y.dtype
    assert (fitted.predict(X) == y).all()
    assert (fitted.classes_[fitted.predict_proba(X).argmax(axis=1)] == y).all()
    assert list(map(repr, fitted.model_.predict(X).tolist())) == list(map(repr, y.tolist()))


@pytest.mark.parametrize("sizes", [[30] * 3, [8] * 300, [50, 50, 1, 2]], ids=["three", "300", "tiny classes"])
def test_every_class_has_a_probability(learner, sizes):
    y = np.repeat(np.arange(len(sizes)), sizes)
    X = np.column_stack([y // 17, y % 17])
    fitted = learner().fit(X, y)
    probabilities = fitted.predict_proba(X)
    assert probabilities.shape == (len(y), len(sizes))
    assert (probabilities > 0).all()
    assert probabilities.sum(axis=1) == pytest.approx(1)
    assert fitted.score(X, y) > 0.9


def test_the_model_matches_columns_by_name_and_the_estimator_follows_scikit_learn(learner):
    X, y = twins.loans()
    fitted = learner().fit(X, y)
    model, expected = fitted.model_, fitted.predict(X)
    for other in X.select(X.columns[::-1]), X.with_columns(extra=pl.lit([1, 2])):
        assert (model.predict(other) == expected).all()
        if twins.SCIKIT_LEARN_SEES_POLARS_NAMES:
            with pytest.raises(ValueError, match="feature names"):
                fitted.predict(other)
    for predictor in [model, fitted][: 1 + twins.SCIKIT_LEARN_SEES_POLARS_NAMES]:
        with pytest.raises(ValueError, match="amount"):
            predictor.predict(X.drop("amount"))


@pytest.mark.parametrize("n_classes", [2, 3])
def test_weights_count_as_rows(learner, n_classes):
    X, y = twins.numbers(300, n_classes)
    weights = np.random.default_rng(0).integers(0, 4, 300)
    weighted, repeated = learner().fit(X, y, weights), learner().fit(X.repeat(weights, axis=0), y.repeat(weights))
    assert weighted.model_.rules == repeated.model_.rules
    assert weighted.predict_proba(X) == pytest.approx(repeated.predict_proba(X))


def test_a_class_of_weight_zero_is_as_if_absent(learner):
    X, y = twins.numbers(300, 3)
    weighted, without = learner().fit(X, y, y < 2).model_, learner().fit(X[y < 2], y[y < 2]).model_
    assert weighted.replace(source=None) == without.replace(source=None)  # each knows the table that it was given


@pytest.mark.parametrize("budget", [1, 2, 3, 5, 30])
def test_limits_hold(learner, budget):
    X = np.random.default_rng(0).random((2000, 5)) < 0.6
    model = learner(max_rule_length=2, max_conditions=budget).fit(X, X[:, :3].all(axis=1)).model_
    assert model.n_conditions <= budget
    assert model.rules or (model.kind, budget) == ("tree", 1)  # a split makes two leaves
    assert all(len(rule.columns) <= 2 for rule in model.rules)


EDGES = {
    "ulp": (np.float64, [0.1, np.nextafter(0.1, 1)], [np.nextafter(0.1, 0), -1e300, 1e300, np.inf, -np.inf]),
    "float32": (np.float32, [0.1, np.nextafter(np.float32(0.1), np.float32(1))], [0, 0.2, np.inf]),
    "infinite": (np.float64, [3, np.inf], [4, 1e308, -np.inf, np.nan]),
    "minus infinite": (np.float64, [-np.inf, -3], [-4, -1e308, np.inf]),
    "above 2^53": (np.int64, [2**53, 2**53 + 1], [2**53 - 1, 2**53 + 2, 2**63 - 1, -(2**63)]),
    "near 2^63": (np.int64, [2**63 - 2, 2**63 - 1], [0]),
    "bytes": (np.uint8, [254, 255], [0]),
}


@pytest.mark.parametrize(("dtype", "pair", "others"), EDGES.values(), ids=EDGES)
def test_values_at_the_edge(learner, dtype, pair, others):
    X, y = pl.DataFrame({"x": np.array(pair * 20, dtype)}), np.array([0, 1] * 20)
    fitted = learner().fit(X, y)
    assert (fitted.predict(X) == y).all()
    assert_text_and_sql_agree(fitted, pl.DataFrame({"x": np.array(pair + others, dtype)}))


@pytest.mark.parametrize("n_classes", [2, 4])
@pytest.mark.parametrize("seed", range(4))
def test_no_bound_or_rule_is_repeated(learner, n_classes, seed):
    rules = learner(max_conditions=80).fit(*twins.numbers(1500, n_classes, seed)).model_.rules
    assert len({(rule.conditions, rule.label) for rule in rules}) == len(rules)
    for rule in rules:
        assert len({(c.column, c.operator) for c in rule.conditions}) == len(rule.conditions)


@pytest.mark.parametrize("seed", range(10))
def test_a_clean_rule_is_printed_once(learner, seed):
    X = np.random.default_rng(seed).integers(0, 2, (200 * (seed + 1), 3))
    fitted = learner().fit(X, X[:, 0] & (X[:, 1] | seed % 2))
    covers = fitted.model_.cover(X).T
    if fitted.model_.kind == "tree":
        assert len(covers) == 3 - seed % 2
    else:
        assert len({tuple(fires ^ fires[0]) for fires in covers}) == len(covers), texts(fitted)


def test_the_first_of_two_identical_columns_is_used(learner):
    X, y = twins.numbers()
    model = learner().fit(np.hstack([X, X]), y).model_
    assert {column.name for column in model.used_columns} <= {"x0", "x1", "x2", "x3", "x4"}


def test_constant_empty_and_nullable_columns(learner):
    flag = pd.array([True, False, None] * 20, "boolean")
    X = pd.DataFrame({"one": 1, "same": "a", "nan": np.nan, "none": None, "nat": pd.NaT, "flag": flag})
    y = [0, 1, 2] * 20
    fitted = learner().fit(X, y)
    assert [column.name for column in fitted.model_.used_columns] == ["flag"]
    assert fitted.predict(X).tolist() == y
    assert learner().fit(X.drop(columns="flag"), y).model_.rules == ()


def test_integers_and_floats_get_equal_answers(learner):
    X, y = twins.numbers()
    X = (X * 5).astype(int)
    fitted = learner().fit(X, y)
    assert (fitted.predict_proba(X) == fitted.predict_proba(X.astype(float))).all()
    assert fitted.model_.rules == learner().fit(X.astype(float), y).model_.rules


def test_an_unseen_category_fails_in_and_satisfies_not_in(learner):
    X, y = twins.loans()
    model = learner().fit(X.select("city"), y).model_
    expected = [all(c.operator in ("not in", "is not null") for c in rule.conditions) for rule in model.rules]
    assert model.rules
    assert model.cover(pl.DataFrame({"city": ["Atlantis"]}))[0].tolist() == expected


@pytest.mark.parametrize(
    "name", ["a b", "x and y", "возраст", "it's", "select", "<b>", 'a"b', "^a.*$", "*", "", "a\nb"]
)
def test_names_are_only_labels(learner, name, tmp_path):
    X, y = twins.loans(300)
    renamed = pl.DataFrame({name if column.name == "age" else column.name: column for column in X})
    fitted = learner().fit(renamed, y)
    assert (fitted.predict_proba(renamed) == learner().fit(X, y).predict_proba(X)).all()
    assert name in [column.name for column in fitted.model_.used_columns]
    assert_text_and_sql_agree(fitted, renamed)
    fitted.model_.save(tmp_path / "model.json")
    assert rs.load(tmp_path / "model.json") == fitted.model_


def test_the_hash_seed_changes_nothing():
    names = [learner.__name__ for learner in LEARNERS]
    script = "import twins, rulesure as rs"
    script += "".join(f"; print(rs.{name}().fit(*twins.loans()).model_.fingerprint)" for name in names)
    seed = "2" if os.environ.get("PYTHONHASHSEED") == "1" else "1"
    environment = os.environ | {"PYTHONHASHSEED": seed, "PYTHONPATH": os.pathsep.join(sys.path)}
    printed = subprocess.check_output([sys.executable, "-c", script], env=environment, text=True)
    assert printed.split() == [learner().fit(*twins.loans()).model_.fingerprint for learner in LEARNERS]


def test_threads_index_and_row_order_change_nothing(learner):
    X, y = twins.loans(12_000)
    X, order = X.to_pandas(), np.random.default_rng(0).permutation(12_000)
    model = learner(n_jobs=1).fit(X, y).model_
    assert learner(n_jobs=2).fit(X, y).model_ == model
    assert learner().fit(X.set_axis(order), pd.Series(y)).model_ == model
    assert learner().fit(X.iloc[order], y[order]).model_ == model


def test_repr_clone_and_pickle_and_read_only_input(learner):
    X, y = twins.numbers()
    weights = np.linspace(1, 2, len(y))
    for array in X, y, weights:
        array.flags.writeable = False
    estimator = learner(max_conditions=7)
    for _ in "before", "after":
        assert repr(estimator) == repr(clone(estimator)) == f"{learner.__name__}(max_conditions=7)"
        copy = pickle.loads(pickle.dumps(estimator))
        estimator.fit(X, y, weights)
    assert copy.model_ == estimator.model_
    assert (copy.predict_proba(X) == estimator.predict_proba(X)).all()


def test_inputs_are_untouched(learner):
    X, y = twins.numbers()
    X[::7, 0], X[:, 4], weights = np.nan, np.arange(len(y))[::-1], np.linspace(1, 2, len(y))
    for given in X, np.asfortranarray(X), pd.DataFrame(X.copy()):
        with pytest.warns(rs.Notice, match="identifier"):
            learner().fit(given, y, weights).predict(given)
        assert np.array_equal(given, X, equal_nan=True)
    assert (X[:, 4] == np.arange(len(y))[::-1]).all()
    assert (weights == np.linspace(1, 2, len(y))).all()


def test_a_two_percent_class(learner):
    X = np.random.default_rng(0).random((8000, 6))
    y = (X[:, 0] > 0.8) & (X[:, 1] < 0.1)
    fitted = learner().fit(X[:4000], y[:4000])
    assert (fitted.predict(X[4000:]) & y[4000:]).sum() > 0.85 * y[4000:].sum()
    assert fitted.score(X[4000:], y[4000:]) > 0.995
    assert max(rule.weight for rule in fitted.model_.rules) < 20


@pytest.mark.parametrize("seed", range(3))
def test_printed_rules_read_back_and_have_their_counts(learner, seed):
    X, y = twins.loans(1500, seed)
    fitted = learner(max_conditions=60).fit(X, y)
    model = fitted.model_
    assert model.with_rules(model.to_text()) == model
    assert_text_and_sql_agree(fitted, X)
    counts = model.decides(X).T.astype(int) @ (y[:, None] == fitted.classes_)
    assert [list(rule.counts) for rule in model.rules] == counts.tolist()


@pytest.mark.parametrize("learner", LEARNERS[1:])
@pytest.mark.parametrize("budget", [0, 2, 5, 12])
def test_at_its_size_limit_a_model_has_a_default_with_the_rows_left_to_it(learner, budget):
    X, y = twins.loans()
    model = learner(max_conditions=budget).fit(X, y).model_
    left = y[~model.cover(X).any(axis=1)]
    assert model.otherwise_counts == ((left == "bad").sum(), (left == "good").sum())
    assert tuple(np.sum([*(rule.counts for rule in model.rules), model.otherwise_counts], axis=0)) == model.counts
    assert set(model.predict(X)[~model.cover(X).any(axis=1)]) <= {model.otherwise}


def test_extreme_values_do_not_get_the_answer_of_missing_ones(learner):
    """The risk is 2% where x is missing, and 25% or more elsewhere."""
    wrong = 0
    for seed in range(20):
        random = np.random.default_rng(seed)
        x, gaps = random.normal(size=3000), random.random(3000) < 0.2
        y = random.random(3000) < np.where(gaps, 0.02, np.where(x > 0.5, 0.7, 0.25))
        fitted = learner(max_conditions=2 + 3 * (learner is rs.RuleTreeClassifier))
        fitted.fit(np.where(gaps, np.nan, x)[:, None], y)
        wrong += fitted.predict_proba([[-5.0], [5.0]])[:, 1].min() < 0.1
    assert wrong <= 4


def test_an_interval_of_ordered_categories_is_one_list(learner):
    codes = np.arange(700) % 7
    X = pd.DataFrame({"grade": pd.Categorical.from_codes(codes, list("ABCDEFG"), ordered=True)})
    fitted = learner().fit(X, np.where(codes == 3, 2, np.arange(700) % 2))
    assert "grade = 'D'" in texts(fitted)
    assert all(len(rule.conditions) == 1 for rule in fitted.model_.rules)
