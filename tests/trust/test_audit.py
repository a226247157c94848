"""The audit's figures against a slow twin, and its behaviour on every kind of table."""

import dataclasses
import itertools
import logging
import math
import pickle
from fractions import Fraction

import msgspec
import numpy as np
import polars as pl
import pytest
import twins
from hypothesis import given, settings
from hypothesis import strategies as st

import rulesure as rs
from rulesure._text import magnitude, points
from rulesure._threads import Threads
from rulesure.search.beam import BeamSearch, Shape
from rulesure.search.criteria import ENTROPY, Goal
from rulesure.search.exact.merit import CRITERIA
from rulesure.trust.audit import effort
from rulesure.trust.audit.runs import shuffled
from rulesure.validation import Splits

QUICK = {"n_splits": 20, "n_shuffles": 19, "splits_per_shuffle": 2, "max_rule_length": 2, "beam_width": 3}


def audit(X, y, **options):
    return rs.audit(X, y, **QUICK | options)


def plain(result):
    return msgspec.json.encode(result.summary(), enc_hook=lambda value: value.tolist())


def slow_rules(bins, own, train, criterion, n_rules):
    """The covers, on all rows, of the best rules that the ordinary beam search finds; and its count of candidates."""
    half = bins._replace(codes=np.ascontiguousarray(bins.codes[:, train]))
    sums = np.column_stack([own[train], np.ones(len(train))])
    search = BeamSearch(half, Shape(2, 2, 3, 2 * n_rules), Threads(1))
    search.run(half, Goal(CRITERIA[criterion], *sums.sum(axis=0).tolist(), 0.0), sums)
    covers = {}
    for found in sorted(search.finalists(), key=lambda found: -round(found.score, 10)):
        cover = twins.term_cover(bins.codes, found.terms)
        if own[train][cover[train]].mean() > own[train].mean():
            covers.setdefault(cover[train].tobytes(), cover)
    return list(covers.values())[:n_rules], search.n_scored


def slow_runs(X, y, splits, criterion="entropy", n_rules=1):
    """One record a rule."""
    bins, records = twins.binned(X, n_bins=20).bins, []
    for (train, test), label in itertools.product(splits, np.unique(y)):
        own = y == label
        covers, scored = slow_rules(bins, own, train, criterion, n_rules)
        for cover in covers:
            errors = [int((cover != own)[rows].sum()) for rows in (train, test)]
            goal = Goal(ENTROPY, float(own[test].sum()), float(len(test)), 0.0)
            counts = (
                [(cover[rows] & own[rows]).sum() for rows in (train, test)],
                [cover[train].sum(), cover[test].sum()],
            )
            records.append(
                {
                    "label": label,
                    "gap": Fraction(errors[1], len(test)) - Fraction(errors[0], len(train)),
                    "errors": sum(errors),
                    "counts": np.array(counts),
                    "scored": scored,
                    "gain": twins.gain(goal, counts[0][1], counts[1][1]) if 0 < counts[1][1] < len(test) else 0,
                }
            )
    return records


@pytest.mark.parametrize(
    ("n_rows", "criterion", "n_rules"), [(120, "entropy", 1), (121, "entropy", 4), (120, "wracc", 2), (91, "sqrt", 3)]
)
def test_every_figure_is_that_of_a_slow_twin(n_rows, criterion, n_rules):
    X, y = twins.loans(n_rows)
    result = audit(X, y, criterion=criterion, n_rules=n_rules, max_listed_values=2, n_shuffles=0, random_state=5)
    records = slow_runs(X, y, Splits(n_rows, train_size=n_rows // 2, n_splits=20, random_state=5), criterion, n_rules)
    sizes = {"total": n_rows, "train": n_rows // 2}
    grid = [Fraction(step, result.test_rows) for step in range(len(result.eps))]
    gamma = rs.theory.combinatorial_factor(**sizes, eps=grid)
    assert result.gamma == pytest.approx(gamma)

    for figures in *result.real.classes, result.real.overall:
        own = [record for record in records if figures.label in (None, record["label"])]
        gaps = sorted(record["gap"] for record in own)
        exceeding = np.array([np.mean([gap > eps for gap in gaps]) for eps in grid])
        assert figures.n_rules == len(own) == 20 * n_rules * (1 if figures.label else 2)
        assert figures.local == pytest.approx(np.mean([record["scored"] for record in own]))
        assert figures.empirical == pytest.approx((exceeding / gamma)[exceeding >= 0.05].max())
        assert figures.empirical_peak == pytest.approx((exceeding / gamma).max())
        assert figures.gap_95 == pytest.approx(gaps[math.ceil(0.95 * len(gaps)) - 1])
        assert figures.test_error - figures.train_error == pytest.approx(float(np.mean(gaps)))
        if figures.label:
            right, covered = sum(record["counts"] for record in own)
            assert (figures.train_precision, figures.test_precision) == pytest.approx(right / covered)
            assert figures.test_coverage == pytest.approx(covered[1] / len(own) / result.test_rows)
            assert figures.base_rate == np.mean(y == figures.label)
    assert result.real.delta.value == pytest.approx(exceeding / gamma)
    assert np.repeat(result.real.gaps, result.real.gap_counts) == pytest.approx(gaps)
    assert result.real.overall.overstatement == pytest.approx(np.mean([c.overstatement for c in result.real.classes]))

    factors, last = result.real.factors, np.flatnonzero(exceeding >= 0.05)[-1]
    over = [record["errors"] for record in records if record["gap"] > grid[last]]
    chances = rs.theory.overfit_probability(**sizes, errors=over, eps=grid[last])
    assert (factors.eps, factors.exceeding) == pytest.approx((grid[last], exceeding[last]))
    assert factors.effective == pytest.approx((1 / chances).sum() / len(records))
    vc = rs.theory.vc_bound(train=n_rows // 2, growth=result.theoretical, eps=grid[last])
    assert factors.product == pytest.approx(vc / exceeding[last])


def test_each_shuffle_permutes_the_labels_once_and_repeats_the_same_splits():
    X, y = twins.loans(60)
    result, splits = audit(X, y, max_listed_values=2), list(Splits(60, n_splits=2))
    labels = [y, *(shuffled(y, 0, number) for number in range(19))]
    gains = [np.mean([record["gain"] for record in slow_runs(X, own, splits)]) for own in labels]
    assert [result.test.statistic, *result.test.shuffles] == pytest.approx(gains)
    assert result.p_value == np.mean(np.array(gains) >= gains[0])
    assert len({own.tobytes() for own in labels}) == 20


@pytest.mark.parametrize("criterion", CRITERIA)
def test_the_rules_are_those_of_top_rules(criterion):
    random = np.random.default_rng(1)
    X = random.integers(0, 4, (400, 5))
    y = random.random(400) < 0.1 + 0.1 * X[:, 0] + 0.2 * (X[:, 1] > 1)
    options = {"criterion": criterion, "target_class": True, "max_rule_length": 2, "beam_width": 10}
    result = audit(X, y, n_splits=4, n_shuffles=0, n_rules=3, **options).real.overall
    rules = [
        rule
        for train, _ in Splits(400, n_splits=4)
        for rule in rs.top_rules(X[train], y[train], k=3, search="beam", **options)
    ]
    assert result.train_precision == pytest.approx(sum(r.correct for r in rules) / sum(r.covered for r in rules))


@pytest.mark.parametrize("max_values", [1, 3])
def test_terms_are_those_that_exact_search_lists(max_values):
    X, y = twins.loans(300)
    X = X.with_columns(constant=1, empty=None, rare=pl.Series(["a", "b", "c"] * 99 + ["x", "y", "z"]))
    result = audit(X, y, n_splits=1, n_shuffles=0, max_bins=6, max_listed_values=max_values)
    listed = [term[0].column for term in rs.list_terms(X, y, max_bins=6, max_listed_values=max_values)]
    assert result.terms == {name: listed.count(name) for name in X.columns}
    assert result.theoretical == len(listed) + sum(a * b for a, b in itertools.combinations(result.terms.values(), 2))


def test_the_bounds_follow_the_estimates_and_the_theoretical_one_holds():
    result = audit(*twins.numbers(200), n_splits=200)
    assert 1 < result.empirical <= result.empirical_peak
    assert result.empirical < result.local < result.theoretical
    for bound in result.bounds:
        assert bound.exceeding == pytest.approx(getattr(result, bound.name) * result.gamma)
        assert bound.gap_95 == pytest.approx(rs.theory.gap_bound(total=200, train=100, eta=0.05, growth=bound.growth))
    for measured in result.real, result.shuffled:
        assert (measured.exceeding.value <= result.bounds[0].exceeding).all()
        assert measured.exceeding.value[-1] == 0
        assert ((measured.delta.low <= measured.delta.value) & (measured.delta.value <= measured.delta.high)).all()


def test_a_search_without_a_choice_has_an_empirical_growth_of_one_or_less():
    x = np.repeat([0, 1], 7)
    result = audit(x[:, None], x ^ np.isin(np.arange(14), [0, 13]), n_splits=4000, n_shuffles=0, target_class=1)
    assert (result.exact, result.n_splits) == (True, math.comb(14, 7))
    assert 0 < result.empirical_peak < 1.01
    assert (result.real.delta.low == result.real.delta.high).all()
    assert result.real.overall.test_precision_error == 0


def test_the_result_depends_on_the_seed_alone_and_its_options_reproduce_it():
    X, y = twins.loans(300)
    X = X.with_columns(customer=np.arange(300) % 140)
    options = {"groups": "customer", "exclude": "age", "max_rows": 101, "n_splits": 150, "random_state": 3}
    first = audit(X, y, n_jobs=1, **options)
    assert plain(first) == plain(audit(X.to_pandas(), y, n_jobs=3, **options))
    assert plain(first) == plain(rs.audit(X, y, random_state=first.seed, **first.options))
    assert plain(first) == plain(pickle.loads(pickle.dumps(first)))
    assert plain(first) != plain(audit(X, y, **options | {"random_state": 4}))
    assert (first.n_rows, first.n_groups, first.train_rows, first.test_rows) == (300, 140, 50, 51)
    assert first.terms["age"] == first.terms["customer"] == 0
    assert "one random row from 101 of the 140 values of customer" in str(first)


def test_a_cluster_gives_the_same_result():
    from distributed import LocalCluster

    X, y = twins.numbers(80, n_classes=3)
    expected = audit(X, y)
    with LocalCluster(
        n_workers=1,
        threads_per_worker=2,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        silence_logs=logging.CRITICAL,
    ) as cluster:
        assert plain(audit(X, y, scheduler=cluster.scheduler_address)) == plain(expected)


def test_each_option_has_its_effect():
    X, y = twins.loans(200)
    base = audit(X, y, n_shuffles=0)
    assert (base.p_value, base.holds_rules, base.shuffled, base.test) == (None,) * 4
    assert base.verdict.startswith("No verdict")
    for larger in {"max_rule_length": 4}, {"beam_width": 9}, {"max_bins": 50}, {"max_listed_values": 3}:
        assert audit(X, y, n_shuffles=0, **larger).local > base.local
    assert min(c.train_coverage for c in base.real.classes) < 0.6
    assert min(c.train_coverage for c in audit(X, y, n_shuffles=0, min_coverage=0.7).real.classes) >= 0.7
    assert audit(X, y, n_shuffles=0, target_class="good").real.classes == base.real.classes[1:]


def test_defaults_shrink_as_a_table_grows_but_keep_a_rare_class():
    shape = Shape(5, 1, 10)
    assert effort.default_effort(700, 15, 200, 2, shape, None) == (1000, 99, 10)
    assert effort.default_effort(20_000, 100, 2000, 30, shape, None) == (10, 39, 1)
    assert effort.default_effort(700, 15, 200, 2, shape, 999).n_shuffles == 999
    assert effort.default_rows(np.array([600_000, 400_000]), 15, None) == 20_000
    assert effort.default_rows(np.array([600_000, 400_000]), 1000, None) == 2000
    assert effort.default_rows(np.array([999_000, 1000]), 15, None) == 200_000
    assert effort.default_rows(np.array([500_000, 499_000, 1000]), 15, 2) == 200_000


def test_the_text_gives_the_figures_and_keeps_a_label_as_text():
    X, y = twins.numbers(200)
    result = audit(X, np.array(["<b>\x1b[31m", "it's\nfine"])[y])
    text = str(result)
    assert text.startswith(
        "The table holds rules: on held-out rows they beat all 19 shuffles of the labels (p = 0.05)."
    )
    assert "Splits: 20 random, of 100 training and 100 held-out rows; 2 of them again for each of 19 shuffles" in text
    assert f"{result.real.classes[0].train_precision:.1%}" in text
    assert "<b>\\x1b[31m" in text
    assert "it's\\nfine" in text
    assert "at least" not in text
    assert "at most" not in text
    assert "Note: hello." in str(dataclasses.replace(result, notices=("hello",)))


def test_figures_of_any_size_in_words():
    numbers = {2e-5: "2e-5", 0.0432: "0.043", 9.96: "10", 11144.4: "11,100", 99_960: "1.0e5", math.inf: "over 1e308"}
    assert {number: magnitude(number) for number in numbers} == numbers
    differences = {0: "0.0 points", -1e-9: "0.00 points", 0.0013: "0.13 points", -0.25: "-25.0 points"}
    assert {difference: points(difference) for difference in differences} == differences
    assert magnitude(math.nan) == points(math.nan) == "-"


def test_the_local_estimate_counts_no_more_than_could_be_chosen():
    X = np.array(list(itertools.product([0, 1], repeat=4)) * 10)
    y = X.sum(axis=1) > 1
    single = audit(X, y, max_rule_length=1, n_shuffles=0)
    assert (single.theoretical, single.local, single.real.factors.unsearched) == (8, 8, 1)
    pairs = audit(X, y, max_rule_length=2, beam_width=1, n_shuffles=0)
    assert (pairs.theoretical, pairs.local) == (8 + 6 * 4, 8 + 6)  # a rule of two columns is offered no third


def test_a_table_without_terms_has_no_rules():
    result = audit(np.ones((60, 2)), np.arange(60) % 2)
    assert (result.theoretical, result.local, result.p_value, result.real.factors) == (0, 0, 1, None)
    assert math.isnan(result.empirical)
    assert str(result).startswith("No evidence of rules: the search found none (p = 1).")


@settings(max_examples=40)
@given(
    st.lists(st.tuples(st.sampled_from([None, 0.0, 1.0, math.inf]), st.integers(0, 2)), min_size=1, max_size=12),
    st.sampled_from(list(CRITERIA)),
    st.integers(1, 3),
)
def test_any_tiny_table_gets_an_answer(rows, criterion, n_rules):
    x, y = zip((2.0, 3), *rows, strict=True)
    result = audit(pl.DataFrame({"x": x}), y, criterion=criterion, n_rules=n_rules)
    assert 0 < result.p_value <= 1
    assert result.real.gap_counts.sum() == result.real.overall.n_rules
    assert np.isfinite([result.real.delta.high, result.shuffled.delta.high]).all()
    assert "nan" not in str(result)


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ({"n_splits": 0}, "n_splits"),
        ({"n_splits": 10**7}, "limits are 200,000"),
        ({"n_shuffles": 10**12}, "limits are 200,000"),
        ({"n_shuffles": 5}, "19 or more"),
        ({"splits_per_shuffle": 0.5}, "splits_per_shuffle"),
        ({"max_rows": 1}, "max_rows"),
        ({"criterion": "gini"}, "criterion"),
        ({"max_rule_length": 9}, "max_rule_length"),
        ({"beam_width": 0}, "beam_width"),
        ({"n_rules": 101}, "n_rules"),
        ({"max_bins": 1}, "max_bins"),
        ({"min_coverage": 1.5}, "min_coverage"),
        ({"target_class": 7}, "no class 7"),
        ({"groups": np.zeros(50)}, "only one group"),
        ({"exclude": "z"}, "no column 'z'"),
        ({"n_jobs": 0}, "n_jobs"),
        ({"scheduler": ""}, "scheduler"),
        ({"y": np.zeros(50)}, "only one class"),
    ],
)
def test_bad_input_is_named(options, named):
    X, y = twins.numbers(50)
    with pytest.raises(rs.RulesureError, match=named):
        audit(**{"X": X, "y": y} | options)
