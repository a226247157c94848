"""What the list and the tree share. test_faults.py has more."""

import itertools
import pickle

import numpy as np
import polars as pl
import pytest
import twins
from sklearn.metrics import log_loss
from sklearn.utils.estimator_checks import parametrize_with_checks

import rulesure as rs
from rulesure import _clock
from rulesure.learners import insertion, parts
from rulesure.search import beam, binning

LEARNERS = [rs.RuleListClassifier, rs.RuleTreeClassifier]


@pytest.fixture(params=LEARNERS)
def learner(request):
    return request.param


@pytest.fixture
def model_of(learner):
    return lambda X, y, weights=None, **options: learner(**options).fit(X, y, weights).model_


def assert_counts_are_of_the_rows_decided(model, X, y, weights=None):
    deciders, size = twins.deciders(model.cover(X)), len(model.classes)
    for position, counts in enumerate([*(rule.counts for rule in model.rules), model.otherwise_counts]):
        own = (deciders == position) * (1 if weights is None else weights)
        assert counts == pytest.approx(np.bincount(y, own, size), rel=1e-9)


@parametrize_with_checks([learner() for learner in LEARNERS])
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("n_classes", [2, 5])
def test_limits_on_conditions_and_rules(model_of, n_classes):
    X, y = twins.numbers(2000, n_classes)
    for limit in 0, 2, 3, 7:
        assert limit - 2 <= model_of(X, y, max_conditions=limit).n_conditions <= limit
        assert len(model_of(X, y, max_rules=limit).rules) == limit
    assert {len(rule.columns) for rule in model_of(X, y, max_rule_length=1).rules} == {1}


@pytest.mark.parametrize("limit", [1, 2, 5])
def test_max_listed_values(model_of, limit):
    X = pl.DataFrame({"c": list("abcdefghijklmnop") * 30})
    y = X["c"].is_in(list("acegi"))
    model = model_of(X, y, max_listed_values=limit)
    assert max(len(c.value) for rule in model.rules for c in rule.conditions) == limit
    assert (model.predict(X) == y.to_numpy()).all()


@pytest.mark.parametrize("option", [{"max_conditions": -1}, {"max_rules": "3"}, {"time_limit": 0}], ids=str)
def test_a_bad_option_is_named(model_of, option):
    with pytest.raises(rs.RulesureError, match=next(iter(option))):
        model_of(*twins.numbers(50), **option)


def test_class_weights_are_sample_weights_that_leave_the_counts_alone(model_of):
    X, y = twins.numbers(600, 6)
    y = (y == 5).astype(int)
    by_row = model_of(X, y, np.where(y, 3, 0.6))
    for class_weight in "balanced", {1: 3, 0: 0.6}:
        model = model_of(X, y, class_weight=class_weight)
        assert model.predict_proba(X) == pytest.approx(by_row.predict_proba(X))
        assert (model.predict(X) == by_row.predict(X)).all()
        assert_counts_are_of_the_rows_decided(model, X, y)
    assert by_row.predict(X).sum() > model_of(X, y).predict(X).sum()


@pytest.mark.parametrize("seed", range(12))
def test_answers_are_the_likeliest_class_of_the_deciding_rule(model_of, seed):
    random = np.random.default_rng(seed)
    X, y = twins.numbers(300, 2 + seed % 3, seed)
    X = np.where(random.random(X.shape) < 0.1, np.nan, X.round(seed % 2))
    weights = random.exponential(size=300) if seed % 2 else None
    model = model_of(X, y, weights, class_weight={0: 1 + seed % 4}, max_conditions=60)
    probabilities = model.predict_proba(X)
    assert probabilities == pytest.approx(twins.first_match_probabilities(model, model.cover(X)))
    assert (model.predict(X) == probabilities.argmax(axis=1)).all()
    assert_counts_are_of_the_rows_decided(model, X, y, weights)
    assert all(sum(rule.counts) > 0 for rule in model.rules)


@pytest.mark.parametrize("n_classes", [2, 3, 9])
def test_row_order_changes_nothing_with_uneven_weights(model_of, n_classes):
    X, y = twins.numbers(500, n_classes)
    random = np.random.default_rng(0)
    X, weights, order = X.round(), random.choice([0.1, 0.7, 2.3], 500), random.permutation(500)
    assert model_of(X[order], y[order], weights[order]).rules == model_of(X, y, weights).rules


@pytest.mark.parametrize("scale", [1e9, 1e15])
def test_huge_weights(model_of, scale):
    X, y = twins.numbers(200, 3)
    assert (model_of(X, y, np.full(200, scale)).predict(X) == y).mean() > 0.75
    X, y = np.array(list(itertools.product(range(7), range(3)))).T  # no split gains anything but rounding
    assert model_of(X[:, None], y, scale / (1.1 + y)).rules == ()


def test_a_fit_that_is_stopped_says_so(model_of, monkeypatch):
    X, y = twins.numbers()
    whole = model_of(X, y)
    monkeypatch.setattr(_clock, "monotonic", itertools.count().__next__)
    with pytest.warns(rs.Notice, match="time limit of 3.5 s") as caught:
        model = model_of(X, y, time_limit=3.5)
    assert caught[0].filename == __file__
    assert 0 < model.n_conditions < whole.n_conditions
    assert "time limit" in str(model)
    assert_counts_are_of_the_rows_decided(model, X, y)


def test_feature_importances(learner):
    X, y = twins.numbers(3000)
    importances = learner().fit(X, y).feature_importances_
    assert importances.sum() == pytest.approx(1)
    assert importances[:3].min() > 2 * importances[3:].max()
    assert not learner(max_conditions=0).fit(X, y).feature_importances_.any()
    X = np.array([[0, 0]] * 40 + [[0, 1]] * 40 + [[1, 0]] * 40 + [[1, 1]] * 40)
    model = learner().fit(X, X[:, 0] * (1 + X[:, 1]))
    text = "x0 <= 0 OR x0 IS NULL -> 0\nx0 > 0 AND (x1 <= 0 OR x1 IS NULL) -> 1\nx0 > 0 AND x1 > 0 -> 2"
    written = rs.parse_rules(text, X, model.predict(X)).replace(kind=model.model_.kind)
    model.model_ = written.recounted(X, model.predict(X))
    # The first test saves a bit a row, and the second half of one, which a list's rule shares between its columns.
    assert model.feature_importances_ == pytest.approx([2 / 3, 1 / 3] if written.kind == "tree" else [5 / 6, 1 / 6])


@pytest.mark.parametrize("n_classes", [2, 3, 6])
def test_a_stage_is_about_the_fit_with_that_budget(learner, n_classes):
    X, y = twins.numbers(800, n_classes)
    fitted = pickle.loads(pickle.dumps(learner().fit(X, y)))
    stages = list(fitted.staged_predict_proba(X))
    assert fitted.stage_sizes_ == sorted(set(fitted.stage_sizes_))
    assert stages[0] == pytest.approx(np.full((800, n_classes), np.bincount(y) / 800))
    assert (stages[-1] == fitted.predict_proba(X)).all()
    for stage, size in enumerate(fitted.stage_sizes_):
        assert fitted._stages.model(stage).n_conditions <= size
        alone = learner(max_conditions=size).fit(X, y)
        assert log_loss(y, stages[stage]) == pytest.approx(log_loss(y, alone.predict_proba(X)), rel=0.1)


def test_certified_it_finds_no_rules_in_noise_and_some_in_signal(learner):
    X, y = twins.numbers(1000)
    assert rs.CertifiedClassifier(learner()).fit(X, np.random.default_rng(0).permutation(y)).model_.rules == ()
    sure = rs.CertifiedClassifier(learner()).fit(X, y)
    assert sure.certificate_.error_high < 0.3
    assert "AUC" in str(sure.model_)
    assert sure.feature_importances_.argmax() < 3


def test_a_class_that_the_training_part_lacks_still_has_a_place(learner):
    X, y = twins.numbers(300, 3)
    labels = rs.table.labels.as_labels(y)
    for rows in y != 1, y == 2:
        fitted = learner().fit(X[rows], labels[rows])
        assert fitted.predict_proba(X).sum(axis=1) == pytest.approx(1)
        assert set(fitted.predict(X)) == set(y[rows])


@pytest.mark.parametrize("seed", range(3))
def test_a_planted_conjunction_is_found(model_of, seed):
    random = np.random.default_rng(seed)
    X = random.random((3000, 8))
    truth = (X[:, 0] > 0.7) & (X[:, 1] <= 0.4) & (X[:, 2] > 0.3)
    model = model_of(X, truth ^ (random.random(3000) < 0.05), max_conditions=9)
    assert (model.predict(X) == truth).mean() > 0.99


def test_one_bad_merchant_is_found(model_of):
    random = np.random.default_rng(0)
    merchants = random.integers(0, 200, 20_000)
    y = random.random(20_000) < np.where(merchants == 7, 0.95, 0.02)
    model = model_of(pl.DataFrame({"m": [f"m{number}" for number in merchants]}), y)
    assert [str(rule) for rule in model.rules if rule.label] == ["m = 'm7'"]


class TestLongTables:
    @pytest.fixture(autouse=True)
    def _short_limits(self, monkeypatch):
        for module in insertion, parts:
            monkeypatch.setattr(module, "SAMPLING_ROWS", 2000)
            monkeypatch.setattr(module, "SAMPLE_ROWS", 1000)
        monkeypatch.setattr(insertion, "ROWS_A_TERM", 1)
        monkeypatch.setattr(binning, "QUANTILE_ROWS", 2000)
        monkeypatch.setattr(beam, "_THREADED_CELLS", 0)

    @pytest.mark.parametrize("n_classes", [2, 6])
    @pytest.mark.parametrize("weighted", [False, True])
    def test_small_samples_do_nearly_as_well_and_counts_are_exact(self, model_of, monkeypatch, n_classes, weighted):
        X, y = twins.numbers(20_000, n_classes)
        weights = np.where(X[:, 1] > 0, 3.0, 1.0) if weighted else None
        sampled = model_of(X, y, weights)
        monkeypatch.undo()
        losses = [log_loss(y, m.predict_proba(X), sample_weight=weights) for m in (sampled, model_of(X, y, weights))]
        assert losses[0] < 1.12 * losses[1]
        assert_counts_are_of_the_rows_decided(sampled, X, y, weights)

    def test_the_seed_matters_and_the_threads_do_not(self, model_of):
        X, y = twins.numbers(20_000, n_columns=9)
        assert model_of(X, y, n_jobs=1) == model_of(X, y, n_jobs=3) != model_of(X, y, random_state=1)

    @pytest.mark.parametrize("n_common", [1, 2])
    def test_a_rare_class_survives(self, model_of, n_common):
        X, y = twins.numbers(30_000, n_common)
        X[:, 4] = np.arange(30_000) % 300 == 7
        y[X[:, 4] == 1] = 9
        for options in {"max_conditions": 200}, {"class_weight": "balanced"}:
            assert (model_of(X, y, **options).predict(X)[y == 9] == 9).mean() > 0.9

    def test_a_rare_exception_to_a_clean_rule_survives(self, model_of):
        X = twins.numbers(30_000)[0].round(1)
        X[:, 4] = np.arange(30_000) % 1000 == 7
        y = (X[:, 0] > 0) | (X[:, 4] == 1)
        assert (model_of(X, y).predict(X) == y).all()

    def test_what_only_the_sample_supports_is_left_out(self, model_of):
        X, y = twins.numbers(30_000)
        assert model_of(X, np.random.default_rng(0).permutation(y)).n_conditions <= 5


def test_a_probability_under_class_weights_is_labelled(model_of):
    X, y = twins.numbers()
    assert "training, weighted" in str(model_of(X, y, class_weight="balanced"))
    assert "weighted" not in str(model_of(X, y))
