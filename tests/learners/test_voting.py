import itertools
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
import twins
from sklearn.exceptions import NotFittedError
from sklearn.metrics import log_loss
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import rulesure as rs
from rulesure import RuleVotingClassifier, _clock
from rulesure.learners import boosting
from rulesure.search import beam, binning


def model_of(X, y, weights=None, **options):
    return RuleVotingClassifier(**options).fit(X, y, weights).model_


@parametrize_with_checks([RuleVotingClassifier()])
def test_scikit_learn_checks(estimator, check):
    check(estimator)


def test_in_a_pipeline_and_a_grid_search():
    X, y = twins.numbers()
    pipeline = make_pipeline(StandardScaler().set_output(transform="pandas"), RuleVotingClassifier())
    search = GridSearchCV(pipeline, {"rulevotingclassifier__max_conditions": [0, 1, 20]}, scoring="roc_auc", cv=3)
    search.fit(pd.DataFrame(X, columns=list("abcde")), y)
    assert search.best_params_ == {"rulevotingclassifier__max_conditions": 20}
    assert search.best_score_ > 0.9
    assert search.best_estimator_[-1].model_.used_columns[0].name == "a"


@pytest.mark.parametrize("n_classes", [2, 5])
def test_limits_on_conditions_and_rules(n_classes):
    X, y = twins.numbers(2000, n_classes)
    for limit in 0, 1, 2, 3, 7:
        assert limit - 1 <= model_of(X, y, max_conditions=limit).n_conditions <= limit
        assert len(model_of(X, y, max_rules=limit).rules) == limit


def test_the_default_budget_grows_with_the_classes():
    assert [RuleVotingClassifier().budget(n) for n in (2, 3, 4, 26)] == [30, 30, 40, 260]
    assert 30 < model_of(*twins.numbers(3000, 8)).n_conditions <= 80


def test_an_interval_is_one_column_and_two_conditions():
    x = np.arange(300) % 10
    model = model_of(x[:, None], (x > 2) & (x <= 5), max_rule_length=1)
    assert ([str(rule) for rule in model.rules], model.n_conditions) == (["x0 > 2 AND x0 <= 5"], 2)


@pytest.mark.parametrize("limit", [1, 2, 5])
def test_max_listed_values(limit):
    X = pl.DataFrame({"c": list("abcdefghijklmnop") * 30})
    model = model_of(X, X["c"].is_in(list("acegi")), max_listed_values=limit)
    assert max(len(c.value) for rule in model.rules for c in rule.conditions) == limit


def test_a_wide_beam_finds_a_pair_that_lacks_the_best_single_condition():
    random = np.random.default_rng(0)
    a, b = random.random((2, 4000)) < 0.3
    y = a & b
    decoys = [np.where(y, random.random(4000) < 0.6, random.random(4000) < 0.05) for _ in range(2)]
    X = np.column_stack([*decoys, a, b])
    assert model_of(X, y, max_conditions=1).rules[0].columns in (("x0",), ("x1",))
    assert model_of(X, y, max_rules=1, beam_width=1).rules[0].columns != ("x2", "x3")
    assert model_of(X, y, max_rules=1, beam_width=10).rules[0].columns == ("x2", "x3")


def test_a_stronger_ridge_gives_lighter_weights():
    X, y = twins.numbers()
    weights = [model_of(X, y, ridge=ridge, max_conditions=1).rules[0].weight for ridge in (0.1, 3, 100)]
    assert weights[0] > weights[1] > weights[2]


def test_class_weights_are_sample_weights_that_leave_the_counts_alone():
    X, y = twins.numbers(600, 6)
    y = (y == 5).astype(int)
    by_row = model_of(X, y, np.where(y, 3, 0.6))
    for class_weight in "balanced", {1: 3, 0: 0.6}:
        model = model_of(X, y, class_weight=class_weight)
        assert model.predict_proba(X) == pytest.approx(by_row.predict_proba(X), abs=0.002)
        assert model.counts == (500, 100)
        assert [sum(rule.counts) for rule in model.rules] == model.cover(X).sum(axis=0).tolist()
    assert by_row.predict(X).sum() > model_of(X, y).predict(X).sum()


@pytest.mark.parametrize(
    "option",
    [
        {"max_conditions": -1},
        {"max_conditions": 2.5},
        {"max_conditions": 10**9},
        {"max_rules": "3"},
        {"max_rule_length": 0},
        {"max_listed_values": 0},
        {"beam_width": 10**6},
        {"ridge": 0},
        {"ridge": np.nan},
        {"time_limit": -1},
        {"n_jobs": 0},
        {"random_state": -1},
        {"class_weight": "heavy"},
    ],
    ids=str,
)
def test_a_bad_option_is_named(option):
    with pytest.raises(rs.RulesureError, match=next(iter(option))):
        model_of(*twins.numbers(50), **option)


@pytest.mark.parametrize("weights", [[1] * 49, [-1] * 50, [np.nan] * 50, [0] * 50, [1e308] * 50, [1e-300] * 50])
def test_bad_weights_are_named(weights):
    with pytest.raises(rs.RulesureError, match="weight"):
        model_of(*twins.numbers(50), weights)


@pytest.mark.parametrize("n_classes", [2, 3])
@pytest.mark.parametrize(("scale", "ridge"), [(1e9, 3), (1e15, 3), (1, 1e-12), (1, 1e-300)])
def test_next_to_no_ridge_does_not_diverge(n_classes, scale, ridge):
    X, y = twins.numbers(200, n_classes)
    for labels in y, np.digitize(X[:, 0], [0, 1][: n_classes - 1]):
        model = model_of(X, labels, np.full(200, scale), ridge=ridge)
        assert (model.predict(X) == labels).mean() > 0.8
        # With weights of 1e15 among three classes, rounding sets the size, which has reached 1,122.
        assert max(rule.weight for rule in model.rules) < (10_000 if (scale, n_classes) == (1e15, 3) else 1000)


def test_tiny_weights_get_a_notice():
    with pytest.warns(rs.Notice, match="weights add up to 1,"):
        model_of(*twins.numbers(), np.full(500, 1 / 500))


def test_a_fit_that_is_stopped_says_so(monkeypatch):
    monkeypatch.setattr(_clock, "monotonic", itertools.count().__next__)
    with pytest.warns(rs.Notice, match="time limit of 3.5 s"):
        model = model_of(*twins.numbers(), time_limit=3.5)
    assert len(model.rules) == 3
    assert "time limit" in str(model)
    assert model_of(*twins.numbers(), time_limit=1000).notices == ()


@pytest.mark.parametrize("progress", [True, False, None])
def test_progress_goes_to_standard_error(capsys, progress):
    model_of(*twins.numbers(), progress=progress)
    out, err = capsys.readouterr()
    assert (out, "Fitting" in err) == ("", bool(progress))
    assert not progress or "100%" in err


def test_ctrl_c_leaves_no_model_and_the_next_fit_works(monkeypatch):
    X, y = twins.numbers()
    estimator = RuleVotingClassifier().fit(X, y)
    before = estimator.model_

    def interrupt(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(beam, "select", interrupt)
        with pytest.raises(KeyboardInterrupt):
            estimator.fit(X[:, :3], y)
    with pytest.raises(NotFittedError):
        estimator.predict(X)
    assert estimator.fit(X, y).model_ == before


def test_feature_importances():
    X, y = twins.numbers(3000)
    importances = RuleVotingClassifier().fit(X, y).feature_importances_
    assert importances.sum() == pytest.approx(1)
    assert importances.argmax() == 0
    assert importances[:3].min() > 2 * importances[3:].max()
    assert not RuleVotingClassifier(max_conditions=0).fit(X, y).feature_importances_.any()


@pytest.mark.parametrize("n_classes", [2, 3, 6])
def test_a_stage_is_the_fit_with_that_budget(n_classes):
    X, y = twins.numbers(800, n_classes)
    fitted = pickle.loads(pickle.dumps(RuleVotingClassifier().fit(X, y)))
    stages = list(fitted.staged_predict_proba(X))
    assert fitted.stage_sizes_ == sorted(set(fitted.stage_sizes_))
    assert stages[0] == pytest.approx(np.full((800, n_classes), np.bincount(y) / 800), abs=1e-3)
    assert (stages[-1] == fitted.predict_proba(X)).all()
    for stage, size in enumerate(fitted.stage_sizes_):
        # Only a fit's last stage has its weights fitted closely, which can also keep or drop a rule of no weight.
        alone, staged = model_of(X, y, max_conditions=size), fitted._stages.model(stage)
        assert staged.n_conditions <= size
        assert log_loss(y, stages[stage]) == pytest.approx(log_loss(y, alone.predict_proba(X)), rel=0.008 * n_classes)
        assert len({r.conditions for r in alone.rules} ^ {r.conditions for r in staged.rules}) <= 2


def test_stages_take_whatever_predict_takes():
    X, y = twins.numbers()
    frame = pd.DataFrame(X, columns=list("edcba"))
    fitted = RuleVotingClassifier().fit(frame, y)
    with pytest.warns(UserWarning, match="feature names"):
        assert (list(fitted.staged_predict_proba(X))[-1] == fitted.predict_proba(frame)).all()


def test_a_frame_with_numbered_columns_is_read_by_position_as_in_scikit_learn():
    X, y = twins.numbers()
    fitted = RuleVotingClassifier().fit(pd.DataFrame(X, columns=[4, 3, 2, 1, 0]), y)
    assert (fitted.predict(pd.DataFrame(X)) == fitted.predict(X)).all()


class TestLongTables:
    @pytest.fixture(autouse=True, params=[10**6, 5000], ids=["fresh samples", "and a fixed one"])
    def _short_limits(self, monkeypatch, request):
        monkeypatch.setattr(boosting, "SAMPLING_ROWS", 2000)
        monkeypatch.setattr(boosting, "SAMPLE_ROWS", 1000)
        monkeypatch.setattr(boosting, "GROWING_ROWS", request.param)
        monkeypatch.setattr(binning, "QUANTILE_ROWS", 2000)
        monkeypatch.setattr(beam, "_THREADED_CELLS", 0)

    @pytest.mark.parametrize("n_classes", [2, 6])
    @pytest.mark.parametrize("weighted", [False, True])
    def test_small_samples_do_nearly_as_well_as_all_rows_and_counts_are_exact(self, monkeypatch, n_classes, weighted):
        X, y = twins.numbers(20_000, n_classes)
        weights = np.where(X[:, 1] > 0, 3.0, 1.0) if weighted else None
        sampled = model_of(X, y, weights)
        monkeypatch.undo()
        losses = [log_loss(y, m.predict_proba(X), sample_weight=weights) for m in (sampled, model_of(X, y, weights))]
        assert losses[0] < 1.12 * losses[1]
        counts = [tuple(np.bincount(y, fires * (1 if weights is None else weights))) for fires in sampled.cover(X).T]
        assert [rule.counts for rule in sampled.rules] == counts

    def test_the_seed_matters_and_the_threads_do_not(self):
        X, y = twins.numbers(20_000, n_columns=9)
        assert model_of(X, y, n_jobs=1) == model_of(X, y, n_jobs=3) != model_of(X, y, random_state=1)

    @pytest.mark.parametrize("n_common", [1, 2])
    def test_a_rare_class_survives(self, n_common):
        X, y = twins.numbers(30_000, n_common)
        X[:, 4] = np.arange(30_000) % 1000 == 7
        y[X[:, 4] == 1] = 9
        model = model_of(X, y)
        assert (str(model.rules[0]), model.rules[0].counts[-1]) == ("x4 > 0", 30)
        assert model.predict_proba(X)[y == 9, -1].mean() > 0.25  # against a share of 0.001

    def test_a_rare_strong_rule_survives(self):
        X, y = twins.numbers(30_000, 10)
        rare = np.arange(30_000) % 500 == 7
        X[:, 4], y = rare, (y == 9) | rare
        assert model_of(X, y).predict(X)[rare].mean() > 0.8

    def test_rare_heavy_rows_survive(self):
        X, y = twins.numbers(30_000)
        heavy = np.arange(30_000) % 3000 == 7
        X[:, 4], X[heavy, 0], X[heavy, 1], y[heavy] = heavy, -2, -1, 1
        for seed in range(3):
            model = model_of(X, y, np.where(heavy, 1000.0, 1.0), random_state=seed)
            assert model.predict(X)[heavy].all()

    def test_rows_sorted_by_class(self):
        X, y = twins.numbers(20_000)
        order = np.argsort(y)
        assert (model_of(X[order], y[order]).predict(X) == y).mean() > 0.85


@pytest.mark.parametrize("seed", range(3))
def test_planted_conjunctions_come_first_and_whole(seed):
    random = np.random.default_rng(seed)
    X = random.random((3000, 8))
    y = ((X[:, 0] > 0.7) & (X[:, 1] <= 0.4) | (X[:, 2] > 0.75) & (X[:, 3] <= 0.5)) ^ (random.random(3000) < 0.08)
    model = model_of(X, y, max_conditions=4)
    assert sorted(rule.columns for rule in model.rules) == [("x0", "x1"), ("x2", "x3")]
    assert min(rule.weight for rule in model.rules) > 3.5  # the truth is 4.9


def test_a_very_rare_class_is_not_held_back_by_the_ridge():
    X = np.random.default_rng(0).random((30_000, 3))
    y = (X[:, 0] > 0.5).astype(int)
    X[:15, 1], y[:15] = 2, 2
    assert (model_of(X, y).predict(X[:15]) == 2).all()


@pytest.mark.parametrize("n_rows", [150, 5000, 30_000])
def test_a_rule_that_is_never_wrong_is_found_exactly(n_rows):
    X = np.random.default_rng(0).random((n_rows, 3)).round(5)
    for y in X[:, 1] > 0.37, (X[:, 0] <= 0.61) & (X[:, 2] > 0.52):
        model = model_of(X, y)
        assert (model.predict(X) == y).all()
        assert len(model.rules) == 1


@pytest.mark.parametrize(("n_rows", "n_merchants"), [(20_000, 200), (150_000, 1500)])
def test_one_bad_merchant_is_named_alone(n_rows, n_merchants):
    random = np.random.default_rng(0)
    merchants = random.integers(0, n_merchants, n_rows)
    merchants[np.flatnonzero(merchants == 7)[60:]] = 8  # rarer than most
    y = random.random(n_rows) < np.where(merchants == 7, 0.95, 0.02)
    model = model_of(pl.DataFrame({"m": [f"m{number}" for number in merchants]}), y)
    assert [str(rule) for rule in model.rules if "'m7'" in str(rule)] == ["m = 'm7'"]
    assert model.predict_proba(pl.DataFrame({"m": ["m7"]}))[0, 1] > 0.85


def test_rules_that_later_ones_made_idle_are_dropped():
    X = np.random.default_rng(0).integers(0, 2, (5000, 12))
    model = model_of(X, X[:, 7] ^ X[:, 3])
    assert (model.predict(X) == X[:, 7] ^ X[:, 3]).all()
    assert min(rule.weight for rule in model.rules) > 0.05
