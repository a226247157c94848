import numpy as np
import polars as pl
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss, precision_score, recall_score, roc_auc_score

import rulesure as rs
from rulesure._arguments import Stream, generator
from rulesure.theory import binomial_high, binomial_low


def test_the_model_is_the_one_that_was_measured(loans, tmp_path):
    X, y = loans()
    sure = rs.CertifiedClassifier().fit(X, y)
    held = generator(0, Stream.HOLDOUT).permutation(len(y)) < 900
    sure.model_.save(tmp_path / "model.json")
    model = rs.load(tmp_path / "model.json")
    assert model == sure.model_
    assert model.certificate == sure.certificate_
    assert sum(model.counts) == 2100
    assert model.certificate.performance.n_errors == (model.predict(X.filter(held)) != y.filter(held).to_numpy()).sum()


@pytest.mark.parametrize("n_classes", [2, 4])
def test_figures_agree_with_scikit_learn(n_classes):
    random = np.random.default_rng(0)
    X = random.random((3000, 3))
    y = np.clip((X[:, 0] + random.normal(0, 0.2, 3000)) * n_classes, 0, n_classes - 1).astype(int)
    model = rs.RuleVotingClassifier().fit(X[:1500], y[:1500]).model_
    X, y = X[1500:], y[1500:]
    certificate, answers, chances = rs.certify(model, X, y), model.predict(X), model.predict_proba(X)
    figures, each = certificate.performance, 0.05 / (len(model.rules) + 1)

    assert figures.auc.value == pytest.approx(
        roc_auc_score(y, chances[:, 1] if n_classes == 2 else chances, multi_class="ovr")
    )
    assert figures.log_loss == pytest.approx(log_loss(y, chances))
    assert [c.precision.value for c in figures.classes] == pytest.approx(precision_score(y, answers, average=None))
    assert [c.recall.value for c in figures.classes] == pytest.approx(recall_score(y, answers, average=None))
    assert figures.constant_error == pytest.approx((y != np.argmax(model.counts)).mean())
    assert certificate.error_high == pytest.approx(
        binomial_high(successes=(answers != y).sum(), trials=1500, delta=each)
    )
    for rule, rows, f in zip(model.rules, model.cover(X).T, certificate.rules, strict=True):
        right = (y[rows] == rule.label).sum()
        assert f.precision_low == pytest.approx(binomial_low(successes=right, trials=rows.sum(), delta=each))


def test_the_auc_interval_is_as_wide_as_the_auc_varies(loans):
    model = rs.RuleVotingClassifier().fit(*loans()).model_
    estimates = [rs.certify(model, *loans(500, seed)).performance.auc for seed in range(1, 200)]
    truth = np.mean([auc.value for auc in estimates])
    assert 0.9 < np.mean([auc.low < truth < auc.high for auc in estimates]) < 0.99


@pytest.mark.parametrize("class_weight", [None, "balanced"])
def test_a_good_model_of_a_rare_class_beats_the_constant(class_weight):
    random = np.random.default_rng(0)
    X = random.random((20_000, 3))
    y = random.random(20_000) < np.where(X[:, 0] > 0.9, 0.15, 0.005)
    sure = rs.CertifiedClassifier(rs.RuleVotingClassifier(class_weight=class_weight)).fit(X, y)
    figures = sure.certificate_.performance
    assert figures.error.value >= figures.constant_error - 1e-12
    assert figures.beats_constant
    assert "no better" not in str(sure.model_)


def test_the_size_is_chosen_within_the_budget(loans):
    X, y = loans()
    chosen = rs.CertifiedClassifier(rs.RuleVotingClassifier(max_conditions=25)).fit(X, y)
    full = rs.CertifiedClassifier(rs.RuleVotingClassifier(max_conditions=25), choose_size=False).fit(X, y)
    assert len(chosen.size_curve_) == 26
    assert 4 <= chosen.model_.n_conditions < full.model_.n_conditions <= 25


@pytest.mark.parametrize("seed", range(6))
def test_a_class_of_one_row_may_land_on_either_side(seed):
    X, y = np.random.default_rng(0).random((40, 3)), np.arange(40) == 7
    sure = rs.CertifiedClassifier(random_state=seed).fit(X, y)
    assert sure.model_.rules == ()
    assert sure.model_.classes == (False, True)
    assert not sure.predict(X).any()
    assert sure.predict_proba(X).sum(axis=1) == pytest.approx(1)


def test_a_leak_and_an_identifier_are_raised_once(loans):
    X, y = loans()
    X = X.with_columns(written_off=y == "bad", loan=pl.int_range(len(y)))
    with pytest.warns(rs.Notice) as raised:
        model = rs.CertifiedClassifier().fit(X, y).model_
    assert [str(notice.message) for notice in raised] == list(model.notices)
    assert ["'loan'" in model.notices[0], "'written_off'" in model.notices[1]] == [True, True]


def test_only_plain_rule_classifiers_can_be_certified(loans):
    for estimator in LogisticRegression(), rs.RuleMiner(), rs.CertifiedClassifier():
        with pytest.raises(rs.RulesureError, match="plain rulesure classifier"):
            rs.CertifiedClassifier(estimator).fit(*loans(100))


def test_a_time_limit_covers_the_choice_of_size(loans):
    hurried, relaxed = (rs.CertifiedClassifier(rs.RuleVotingClassifier(time_limit=limit)) for limit in (1e-9, 1e6))
    with pytest.warns(rs.Notice, match="time limit"):
        hurried.fit(*loans())
    assert "stopped by its time limit" in str(hurried.model_)
    assert hurried.size_curve_ is None
    assert relaxed.fit(*loans()).model_ == rs.CertifiedClassifier().fit(*loans()).model_


def test_class_weights_do_not_make_noise_look_like_rules():
    sure = rs.CertifiedClassifier(rs.RuleVotingClassifier(class_weight="balanced"))
    random = np.random.default_rng(0)
    models = [sure.fit(random.random((2000, 5)), random.random(2000) < 0.05).model_ for _ in range(10)]
    assert sum(not model.rules for model in models) >= 8


def test_a_leak_of_a_rare_class_is_pointed_out():
    amount, y = np.random.default_rng(0).random(50_000) * 100, np.arange(50_000) % 700 == 0
    with pytest.warns(rs.Notice, match="'chargeback' alone gives"):
        rs.CertifiedClassifier().fit(pl.DataFrame({"amount": amount, "chargeback": amount * y}), y)


def test_a_common_value_among_unique_ones_is_kept():
    random = np.random.default_rng(0)
    unknown = random.random(2000) < 0.25
    X = pl.DataFrame({"device": np.where(unknown, "unknown", np.arange(2000).astype(str)), "x": random.random(2000)})
    model = rs.CertifiedClassifier().fit(X, random.random(2000) < np.where(unknown, 0.6, 0.05)).model_
    assert "'unknown'" in str(model.rules[0])
