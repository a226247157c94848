import numpy as np
import polars as pl
import pytest
from sklearn.utils.estimator_checks import parametrize_with_checks

import rulesure as rs
from rulesure._arguments import Stream, generator
from rulesure._threads import Threads
from rulesure.learners.sets import as_set
from rulesure.learners.training import as_training_examples, prepare
from rulesure.theory import binomial_low
from rulesure.trust import proposals

BOTH = pytest.mark.parametrize("holdout", [0.3, 0])


@BOTH
def test_finds_the_planted_rules_and_no_variants(loans, holdout):
    model = rs.RuleMiner(target_class="bad", holdout=holdout).fit(*loans()).model_
    assert sorted(rule.columns for rule in model.rules) == [("debt", "age"), ("debt", "home")]
    X, y = loans(20_000, seed=1)
    for rows, figures in zip(model.cover(X).T, model.certificate.rules, strict=True):
        assert 0.7 < figures.precision_low < (y.to_numpy()[rows] == "bad").mean()
    assert model.certificate.any_rule.recall > 0.7


def test_figures_follow_from_the_counts(loans):
    certificate = rs.RuleMiner(target_class="bad", confidence=0.9).fit(*loans()).certificate_
    assert certificate.n_rows == 900
    assert sum(figures.delta for figures in [*certificate.rules, certificate.any_rule]) <= 0.1
    for f in certificate.rules:
        assert f.precision_low == binomial_low(successes=f.correct, trials=f.covered, delta=f.delta)
        assert f.coverage == f.covered / 900
        assert f.lift == pytest.approx(f.recall / f.coverage)


def test_a_set_answers_where_any_rule_fires(loans):
    X, y = loans()
    miner = rs.RuleMiner(target_class="bad").fit(X, y)
    fires = miner.model_.cover(X).any(axis=1)
    assert miner.predict(X).tolist() == np.where(fires, "bad", "good").tolist()
    assert miner.predict_proba(X)[fires, 0].min() > 0.8 > 0.2 > miner.predict_proba(X)[~fires, 0].max()


@BOTH
def test_each_class(loans, holdout):
    model = rs.RuleMiner(holdout=holdout).fit(*loans()).model_
    assert {rule.label for rule in model.rules} == {"bad", "good"}


@BOTH
def test_a_lower_wanted_precision_buys_coverage(holdout):
    random = np.random.default_rng(0)
    X = random.random((20_000, 3))
    y = random.random(20_000) < X[:, 0]
    reach = []
    for wanted in 0.6, 0.75, 0.9:
        certificate = rs.RuleMiner(target_class=True, min_precision=wanted, holdout=holdout).fit(X, y).certificate_
        assert min(figures.precision_low for figures in certificate.rules) >= wanted
        reach.append(certificate.any_rule.coverage / (2 * (1 - wanted)))  # of the most that is that precise
    assert min(reach) > 0.55


def test_limits_hold(loans):
    X, y = loans()
    assert len(rs.RuleMiner(target_class="bad", max_rules=1).fit(X, y).model_.rules) == 1
    short = rs.RuleMiner(target_class="bad", max_rule_length=1).fit(X, y).model_
    assert {len(rule.columns) for rule in short.rules} == {1}
    without = rs.RuleMiner(target_class="bad", exclude=["home", "age"]).fit(X, y).model_
    assert {column.name for column in without.used_columns} == {"debt"}
    for holdout, least in (0.3, 0.25), (0, 750):
        wide = rs.RuleMiner(target_class="bad", min_coverage=least, holdout=holdout).fit(X, y).model_
        assert min(sum(rule.counts) for rule in wide.rules) >= 0.25 * sum(wide.counts)


def test_says_how_many_rows_would_do(loans):
    miner = rs.RuleMiner(target_class="bad", min_precision=0.87).fit(*loans(500, seed=1))
    assert miner.model_.rules == ()
    assert str(miner.model_).startswith("No reliable rules for status.")
    needed = int(miner.certificate_.findings[-1].split("about ")[1].split()[0].replace(",", ""))
    assert 600 < needed < 30_000
    assert rs.RuleMiner(target_class="bad", min_precision=0.87).fit(*loans(30_000)).model_.rules


def test_says_when_more_rows_would_not(loans):
    assert "unlikely to help" in str(rs.RuleMiner(target_class="bad", min_precision=0.99).fit(*loans(9000)).model_)
    constant = rs.RuleMiner().fit(np.ones((51, 2)), np.arange(51) % 2).model_
    assert "no candidate" in str(constant)


def test_held_out_rows_shape_no_rule(loans, monkeypatch):
    """Scrambling them changes the test's result, never what is tested."""
    tried = []
    original = rs.RuleMiner._test
    monkeypatch.setattr(
        rs.RuleMiner, "_test", lambda self, ladders, *rest: tried.append(ladders) or original(self, ladders, *rest)
    )
    X, y = loans()
    held = generator(0, Stream.HOLDOUT).permutation(len(y)) < 900
    other_X, other_y = loans(seed=5, broken=True)
    mixed = np.where(held, np.arange(len(y)) + len(y), np.arange(len(y)))
    for table, labels in (X, y), (pl.concat([X, other_X])[mixed], pl.concat([y, other_y])[mixed]):
        rs.RuleMiner(target_class="bad", min_precision=0.8).fit(table, labels)
    assert tried[0] == tried[1] != []


def test_weights_say_which_rows_matter_but_are_not_evidence(loans):
    X, y = loans()
    for column, heavy in ("home", X["home"] == "none"), ("age", X["debt"] > 0.7):
        miner = rs.RuleMiner(target_class="bad", max_rules=1, min_precision=0.75)
        model = miner.fit(X, y, sample_weight=np.where(heavy, 50.0, 1.0)).model_
        assert column in model.rules[0].columns
        assert (model.certificate.n_rows, sum(model.counts)) == (900, 2100)
        assert "whatever its weight" in str(model)
    by_class = rs.RuleMiner(target_class="bad", min_precision=0.75).fit(X, y, np.where(y == "bad", 5.0, 1.0))
    assert by_class.certificate_.any_rule.recall > 0.7


@BOTH
def test_a_precise_core_is_not_hidden_by_a_wide_rule(holdout):
    random = np.random.default_rng(0)
    X = random.random((20_000, 4))
    y = random.random(20_000) < np.select([(X[:, 0] > 0.7) & (X[:, 1] > 0.9), X[:, 0] > 0.7], [0.98, 0.25], 0.02)
    wide, core = rs.RuleMiner(target_class=True, holdout=holdout).fit(X, y).certificate_.rules
    assert wide.recall > 0.8
    assert core.precision_low > 0.85


def test_each_class_without_a_rule_is_explained(loans):
    X, y = loans()
    model = rs.RuleMiner().fit(X, y.scatter([5, 6, 7], "rare")).model_
    assert {rule.label for rule in model.rules} == {"bad", "good"}
    assert "for rare" in model.certificate.findings[0]


def test_noise_is_promised_no_number_of_rows():
    random = np.random.default_rng(0)
    texts = [
        str(rs.RuleMiner(holdout=0).fit(random.random((500, 5)), random.random(500) < 0.3).model_) for _ in range(20)
    ]
    assert sum("would certify it (estimate)" in text for text in texts) <= 4


@pytest.mark.filterwarnings("ignore::rulesure.errors.Notice")
def test_a_large_set_keeps_a_limit_although_its_delta_underflows():
    X = np.random.default_rng(0).random((12_000, 2))
    any_rule = rs.RuleMiner(holdout=0).fit(X, (X[:, 0] * 40).astype(int)).certificate_.any_rule
    assert any_rule.delta == 0
    assert 0.6 < any_rule.precision_low < any_rule.precision


def test_a_long_table_is_searched_in_a_sample_that_keeps_a_rare_class(monkeypatch):
    monkeypatch.setattr(proposals, "SAMPLING_ROWS", 1000)
    X = np.random.default_rng(0).random((40_000, 5))
    y = (X[:, 1] > 0.95) & (X[:, 3] <= 0.1)
    models = [rs.RuleMiner(target_class=True, n_jobs=n_jobs).fit(X, y).model_ for n_jobs in (1, 2)]
    assert models[0] == models[1]
    assert models[0].rules[0].columns == ("x1", "x3")
    assert models[0].certificate.rules[0].precision_low > 0.7


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"target_class": "fraud"}, "no class 'fraud'"),
        ({"min_precision": 70}, "min_precision"),
        ({"confidence": 95}, "confidence"),
        ({"holdout": 1}, "holdout"),
        ({"max_rules": 0}, "max_rules"),
        ({"exclude": ["agee"]}, "did you mean 'age'"),
    ],
)
def test_bad_options_are_named(loans, options, message):
    with pytest.raises(rs.RulesureError, match=message):
        rs.RuleMiner(**options).fit(*loans(100))


def random_splits(estimator):
    return {"check_sample_weight_equivalence_on_dense_data": "a weight is not evidence, and a repeated row is"}


@pytest.mark.filterwarnings("ignore::rulesure.errors.Notice")
@parametrize_with_checks([rs.RuleMiner(), rs.CertifiedClassifier()], expected_failed_checks=random_splits)
def test_estimator_checks(estimator, check):
    check(estimator)


def test_where_classes_compete_the_more_precise_rule_answers():
    random = np.random.default_rng(0)
    X = random.random((6000, 2)).round(2)
    y = np.where((X[:, 0] > 0.5) & (random.random(6000) < 0.6), "a", "b")
    y[inner := (X[:, 0] > 0.5) & (X[:, 1] > 0.9)] = "z"
    model = rs.RuleMiner(max_rule_length=2, max_rules=1).fit(X, y).model_
    assert model.rules[-1].label == "a"
    assert (model.predict(X[inner]) == "z").mean() > 0.95


@pytest.mark.parametrize("commoner", ["a", "b"])
def test_a_tied_default_is_the_class_with_the_higher_probability(commoner):
    X, y = np.arange(9.0)[:, None], np.array(["a", "b", *[commoner] * 7])
    training = prepare(as_training_examples(X, y), None, Threads(1), 0)
    rule = rs.Rule((rs.Condition("x0", ">", 1),), commoner)
    model = as_set([rule], {"a", "b"}, training.examples, training.model_fields())
    assert model.otherwise_counts == (1, 1)
    assert model.otherwise == model.classes[model.predict_proba(X)[0].argmax()] == commoner
