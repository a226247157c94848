import numpy as np
import polars as pl
import pytest
from sklearn.datasets import load_breast_cancer, load_wine
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.utils.estimator_checks import parametrize_with_checks

import rulesure as rs


@parametrize_with_checks([rs.KoraClassifier()])
def test_scikit_learn_checks(estimator, check):
    check(estimator)


def test_each_class_has_the_rules_of_kora_with_one_weight():
    X, y = load_wine(return_X_y=True)
    options = {"max_rule_length": 2, "max_error": 0.1, "min_coverage": 10, "criterion": "fisher", "max_bins": 5}
    model = rs.KoraClassifier(rules_per_class=7, **options).fit(X, y).model_
    tops = [rs.top_rules(X, y, target_class=label, k=7, search="kora", **options) for label in range(3)]
    assert [(rule.conditions, rule.label, rule.counts) for rule in model.rules] == [
        (scored.conditions, top.target_class, scored.rule.counts) for top in tops for scored in top
    ]
    assert (model.kind, len(model.rules), len({rule.weight for rule in model.rules})) == ("vote", 21, 1)


def test_probabilities_are_a_logistic_regression_on_the_margin_of_votes():
    X, y = load_breast_cancer(return_X_y=True)
    kora = rs.KoraClassifier(max_rule_length=2).fit(X, y)
    margins = kora.model_.cover(X) @ np.array([[2 * rule.label - 1] for rule in kora.model_.rules])
    expected = LogisticRegression(tol=1e-10).fit(margins, y).predict_proba(margins)
    assert kora.predict_proba(X) == pytest.approx(expected, abs=0.003)


@pytest.mark.parametrize("load", [load_wine, load_breast_cancer])
def test_it_predicts_new_rows(load):
    assert cross_val_score(rs.KoraClassifier(), *load(return_X_y=True), cv=3).mean() > 0.88


def test_threads_and_row_order_change_nothing():
    X, y = load_breast_cancer(return_X_y=True)
    order = np.random.default_rng(0).permutation(len(y))
    assert rs.KoraClassifier(n_jobs=1).fit(X, y).model_ == rs.KoraClassifier(n_jobs=2).fit(X[order], y[order]).model_


def test_without_rules_it_answers_the_shares_of_the_classes():
    X, y = np.zeros((40, 2)), np.repeat(["no", "yes"], [39, 1])
    kora = rs.KoraClassifier().fit(X, y)
    assert (kora.model_.rules, kora.model_.default) == ((), "no")
    assert kora.predict_proba(X[:1])[0] == pytest.approx([0.975, 0.025], abs=1e-4)


def test_text_and_missing_values_are_used():
    X = pl.DataFrame({"colour": ["red", "green", "blue", "grey", None] * 10})
    y = np.tile([7, 7, 2, 2, -1], 10)
    kora = rs.KoraClassifier(max_listed_values=2, rules_per_class=1).fit(X, y)
    assert list(map(str, kora.model_.rules)) == [
        "colour IS NULL",
        "colour IN ('blue', 'grey')",
        "colour IN ('green', 'red')",
    ]
    assert kora.predict(X).tolist() == y.tolist()


def test_many_classes_and_a_class_of_one_row():
    y = np.append(np.repeat(np.arange(60), 5), 60)
    kora = rs.KoraClassifier(rules_per_class=2, max_bins=100).fit(y[:, None], y)
    assert kora.predict_proba(y[:, None]).sum(axis=1) == pytest.approx(1)
    assert kora.score(y[:, None], y) > 0.95


def test_a_time_limit_is_reported():
    X, y = load_wine(return_X_y=True)
    with pytest.warns(rs.Notice, match="time limit"):
        model = rs.KoraClassifier(time_limit=1e-9).fit(X, y).model_
    assert {len(rule.columns) for rule in model.rules} == {1}
    assert "time limit" in model.notices[-1]


def test_it_can_be_certified():
    X, y = load_breast_cancer(return_X_y=True)
    assert rs.CertifiedClassifier(rs.KoraClassifier(rules_per_class=5)).fit(X, y).certificate_.error_high < 0.25


@pytest.mark.parametrize(
    "options",
    [
        {"rules_per_class": 0},
        {"rules_per_class": 10_001},
        {"max_rule_length": 9},
        {"max_error": 1.5},
        {"criterion": "x"},
    ],
)
def test_bad_options_are_named(options):
    with pytest.raises(rs.RulesureError, match=next(iter(options))):
        rs.KoraClassifier(**options).fit(*load_wine(return_X_y=True))
