"""The verdict is seldom wrong on noise, whatever else is wrong with the table, and finds rules where there are some."""

import numpy as np
import polars as pl
import pytest
import twins
from scipy.stats import binom

import rulesure as rs
from rulesure.trust.audit import auditor
from rulesure.trust.audit.estimates import Gaps, Scale

QUICK = {"n_splits": 3, "n_shuffles": 19, "splits_per_shuffle": 3, "max_rule_length": 2, "beam_width": 2, "n_jobs": 1}


def audit(X, y, **options):
    return rs.audit(X, y, **QUICK | options)


def independent(random):
    return random.normal(size=(40, 3)), random.permutation(np.arange(40) % 3), None


def customers(random):
    """Each customer has one label and several rows that are almost alike."""
    groups = np.repeat(np.arange(24), random.integers(1, 12, 24))
    X = random.normal(size=(24, 3))[groups] + 0.01 * random.normal(size=(len(groups), 3))
    return X, random.permutation(np.arange(24) % 2)[groups], groups


@pytest.mark.parametrize("make", [independent, customers])
def test_p_values_on_noise_are_uniform(make):
    tables = [make(np.random.default_rng(seed)) for seed in range(120)]
    p = np.array([audit(X, y, groups=g, random_state=seed).p_value for seed, (X, y, g) in enumerate(tables)])
    for level in 0.05, 0.2, 0.5:
        assert np.count_nonzero(p <= level) <= binom.ppf(0.995, len(p), level)
    assert p.mean() == pytest.approx(0.525, abs=0.08)


@pytest.mark.parametrize(
    ("n_shuffles", "rivals", "opening"),
    [
        (19, 0, "The table holds rules: on held-out rows they beat all 19 "),
        (19, 1, "No evidence"),
        (39, 0, "The table holds rules"),
        (39, 1, "Weak evidence of rules, too little to be sure: on held-out rows they beat 38 of 39 "),
        (None, 1, "The table holds rules: on held-out rows they beat 98 of 99 "),
        (None, 2, "Weak evidence"),
        (None, 4, "Weak evidence"),
        (None, 5, "No evidence"),
        (199, 4, "The table holds rules"),
        (199, 5, "Weak evidence"),
    ],
)
def test_holding_rules_takes_half_of_five_percent_where_the_shuffles_can_show_it(
    monkeypatch, n_shuffles, rivals, opening
):
    monkeypatch.setattr(auditor, "p_value", lambda _, shuffles: (1 + rivals) / (1 + len(shuffles)))
    result = audit(*twins.numbers(60), n_splits=1, n_shuffles=n_shuffles)
    assert result.verdict.startswith(opening)
    assert result.holds_rules is opening.startswith("The table holds rules")


def test_unnamed_groups_do_fool_the_verdict():
    assert all(audit(*customers(np.random.default_rng(seed))[:2]).holds_rules for seed in range(5))


def test_a_doubled_export_is_audited_once():
    random = np.random.default_rng(0)
    X, y = random.normal(size=(50, 3)), random.random(50) < 0.5
    with pytest.warns(rs.Notice, match="left out 100 rows"):
        tripled = audit(np.tile(X, (3, 1)), np.tile(y, 3))
    assert tripled.real.overall == audit(X, y).real.overall
    assert (tripled.n_rows, tripled.train_rows) == (150, 25)


def test_a_row_number_in_a_sorted_table_is_no_rule_even_in_a_sample():
    X = pl.DataFrame({"id": np.arange(5000), "x": np.random.default_rng(0).normal(size=5000)})
    with pytest.warns(rs.Notice, match="'id'.*identifier"):
        result = audit(X, np.arange(5000) < 2000, max_rows=60)
    assert result.terms["id"] == 0
    assert not result.holds_rules


def test_a_column_that_gives_the_target_away_is_named():
    X, y = twins.numbers(200)
    with pytest.warns(rs.Notice, match="'x5' alone gives the target away"):
        assert audit(np.column_stack([X, y]), y).real.overall.test_precision == 1


def test_bins_and_category_lists_never_see_the_labels(monkeypatch):
    random, seen, search = np.random.default_rng(0), [], auditor.Search
    monkeypatch.setattr(auditor, "Search", lambda bins, *rest: seen.append(bins.codes) or search(bins, *rest))
    shop = np.concatenate([random.integers(0, 400, 39_980), np.full(20, 999)])  # more than can be listed
    X = pl.DataFrame({"x": random.normal(size=40_000), "shop": shop.astype(str)})
    for y in (shop == 999) | (X["x"].to_numpy() > 2.345), np.arange(40_000) % 2:
        audit(X, y ^ (np.arange(40_000) % 50 == 0), n_shuffles=0, max_rows=5000)
    assert (seen[0] == seen[1]).all()


def test_training_precision_overstates_and_held_out_precision_on_noise_is_the_base_rate():
    result = audit(*twins.numbers(200), n_shuffles=99, max_rule_length=4)
    for real, noise in zip(result.real.classes, result.shuffled.classes, strict=True):
        assert real.test_precision > real.base_rate + 0.25
        assert noise.overstatement > 0.2
        assert noise.test_precision == pytest.approx(noise.base_rate, abs=3 * noise.test_precision_error)


def test_a_class_of_one_row_in_a_thousand():
    random = np.random.default_rng(0)
    X, luck = random.normal(size=(60_000, 3)), random.random(60_000)
    y = luck < np.where((X[:, 0] > 1.3) & (X[:, 1] > 1.3), 0.07, 0.0003)
    result = audit(X, y, splits_per_shuffle=1)
    assert (result.holds_rules, result.train_rows) == (True, 30_000)
    assert result.real.classes[1].test_precision > 20 * y.mean()
    assert not audit(X, luck < 0.001, splits_per_shuffle=1).holds_rules


def test_one_class_with_a_rule_among_many_and_one_useful_column_among_many():
    random = np.random.default_rng(0)
    X = random.normal(size=(900, 3))
    result = audit(X, np.where(X[:, 0] > 1.5, 0, random.integers(1, 30, 900)), splits_per_shuffle=1)
    assert result.holds_rules
    assert result.real.classes[0].p_value == 0.05
    assert np.mean([own.p_value for own in result.real.classes[1:]]) > 0.25
    assert "10 more are in the JSON" in str(result)
    X = random.normal(size=(80, 1000))
    assert audit(X, (X[:, 500] > 0) ^ (random.random(80) < 0.1), splits_per_shuffle=1).holds_rules


def test_a_small_table_holds_a_perfect_rule_but_a_lone_row_proves_nothing():
    x = np.arange(20.0)[:, None]
    assert audit(x, x[:, 0] < 10).holds_rules
    lone = audit(x, x[:, 0] < 1)
    assert (lone.holds_rules, lone.p_value) == (False, 1)
    assert (
        lone.verdict
        == "Too few rows to tell whether the table holds rules: the minority has 1 of those audited (p = 1)."
    )


@pytest.mark.parametrize("alike", [0.0, 0.9, 1.0])
def test_the_limits_of_the_curve_cover_it_however_alike_a_splits_rules_are(alike):
    random, scale, covered = np.random.default_rng(0), Scale(20, 20, 1, 0), []
    truth = binom.sf(scale.steps, 10, 0.3)[:8]
    for _ in range(150):
        errors = np.where(
            random.random((60, 8)) < alike, random.binomial(10, 0.3, (60, 1)), random.binomial(10, 0.3, (60, 8))
        )
        curve = Gaps(scale, np.zeros(480, int), errors.ravel(), np.arange(480) // 8).curves(exact=False)[0]
        covered.append((curve.low[:8] <= truth) & (truth <= curve.high[:8]))
    assert np.mean(covered, axis=0).min() > 0.91
    assert np.mean(covered) > 0.945
