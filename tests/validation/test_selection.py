from collections import Counter
from fractions import Fraction
from itertools import combinations
from math import comb

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from rulesure.errors import RulesureError
from rulesure.validation import Splits, selection_cv
from rulesure.validation.selection import TIE_RULES

matrices = arrays(bool, st.tuples(st.integers(2, 8), st.integers(1, 7)), fill=st.nothing())
shares = st.fractions(0, 1, max_denominator=12)


def matrix(vectors):
    return np.array([[int(bit) for bit in vector] for vector in vectors.split()]).T


def outcomes(errors, trains, ties):
    """The chance of each (candidate, test error, gap), one split at a time."""
    chances = Counter()
    for train in trains:
        seen = errors[list(train)].sum(axis=0).tolist()
        unseen = (errors.sum(axis=0) - seen).tolist()
        tied = [candidate for candidate, count in enumerate(seen) if count == min(seen)]
        if ties != "random":
            extreme = (min if ties == "optimistic" else max)(unseen[candidate] for candidate in tied)
            tied = [candidate for candidate in tied if unseen[candidate] == extreme]
        for candidate in tied:
            test = Fraction(unseen[candidate], len(errors) - len(train))
            chances[candidate, test, test - Fraction(seen[candidate], len(train))] += Fraction(
                1, len(tied) * len(trains)
            )
    return chances


def slow_connectivity_bound(errors, train, eps):
    family, total, bound = {frozenset(np.flatnonzero(column)) for column in errors.T}, len(errors), 0
    for a in family:
        m, q = len(a), sum(a | {row} in family for row in set(range(total)) - a)
        r = len(set().union(*(a - b for b in family if b < a)))
        for s in range(min(m - r, train - q) + 1):
            if Fraction(m - s, total - train) - Fraction(s, train) > eps:
                bound += Fraction(comb(m - r, s) * comb(total - m - q, train - q - s), comb(total, train))
    return bound


def assert_agrees(found, errors, chances, eps):
    def chance(event):
        return pytest.approx(float(sum(weight for outcome, weight in chances.items() if event(*outcome))))

    assert found.mean_test_error == pytest.approx(float(sum(test * w for (_, test, _), w in chances.items())))
    assert found.mean_gap == pytest.approx(float(sum(gap * w for (_, _, gap), w in chances.items())))
    assert found.overfit_probability(eps) == chance(lambda _, test, gap: gap > eps)
    assert found.overfit_probability(-eps, inclusive=True) == chance(lambda _, test, gap: gap >= -eps)
    assert found.test_error_probability(eps) == chance(lambda _, test, gap: test > eps)
    assert found.pick_probability.tolist() == [chance(lambda won, *_, c=c: won == c) for c in range(errors.shape[1])]
    assert found.local_shatter_coefficient == len({errors[:, won].tobytes() for won, _, _ in chances})
    for quantile, field in [(found.test_error_quantile, 1), (found.gap_quantile, 2)]:
        values = sorted({outcome[field] for outcome in chances})
        least = next(v for v in values if sum(w for outcome, w in chances.items() if outcome[field] <= v) >= eps)
        assert quantile(eps) == pytest.approx(float(least))
    assert found.overfit_probability(found.gap_quantile(eps)) <= 1 - eps + 1e-12


@pytest.mark.parametrize(
    ("vectors", "train", "eps", "expected"),
    [
        ("100000 110000 101000 111000", 3, "1/3", "1/2 43/80 13/20 13/20 7/20 7/20 9/20 1/2"),
        ("11000000 11100000 01100000 01110000 00110000", 4, "1/2", "1/2 1/2 1/2 18/35 9/70 1/7 1/7 25/56"),
        ("100000 111000", 3, "1/3", "1/2 23/40 13/20 7/10 1/20 1/20 1/20 3/10"),
    ],
)
def test_worked_values(vectors, train, eps, expected):
    eps = Fraction(eps)
    by_ties = [selection_cv(matrix(vectors), train_size=train, ties=ties) for ties in TIE_RULES]
    worst = by_ties[-1]
    found = [each.overfit_probability(eps, inclusive=True) for each in by_ties]
    found += [worst.connectivity_bound(eps, inclusive=True), worst.overfit_probability(eps)]
    found += [worst.connectivity_bound(eps), worst.layered_bound(eps), worst.mean_test_error]
    assert found == pytest.approx([float(Fraction(value)) for value in expected.split()], rel=1e-12)
    assert (worst.exact, worst.standard_error, worst.interval(0.35)) == (True, 0, (0.35, 0.35))


@given(matrices, st.sampled_from(TIE_RULES), shares, st.data())
def test_all_splits_agree_with_fractions_and_obey_the_bounds(errors, ties, eps, data):
    train = data.draw(st.integers(1, len(errors) - 1))
    found = selection_cv(errors, train_size=train, ties=ties)
    assert_agrees(found, errors, outcomes(errors, list(combinations(range(len(errors)), train)), ties), eps)
    for rule, mean in found.mean_test_error_by_ties.items():
        assert mean == pytest.approx(selection_cv(errors, train_size=train, ties=rule).mean_test_error)
    assert found.connectivity_bound(eps) == pytest.approx(float(slow_connectivity_bound(errors, train, eps)))
    for inclusive in (False, True):
        figures = found.compare([eps, 0], inclusive=inclusive)
        chain = [
            figures[name] for name in ("overfit_probability", "connectivity_bound", "layered_bound", "shatter_bound")
        ]
        assert (np.diff(chain, axis=0) >= -1e-12).all()


@pytest.mark.parametrize("ties", TIE_RULES)
@pytest.mark.parametrize("groups", [None, np.arange(150) ** 2 // 900])
def test_sampled_splits_agree_with_fractions(ties, groups):
    errors = np.random.default_rng(0).random((150, 12)) < 0.1
    errors[:, 5] = errors[:, errors.sum(axis=0).argmin()]
    options = {"train_size": 0.3, "n_splits": 200, "groups": groups, "random_state": 7}
    found = selection_cv(errors, ties=ties, **options)
    assert not found.exact
    assert_agrees(
        found, errors, outcomes(errors, [train for train, _ in Splits(150, **options)], ties), Fraction(1, 20)
    )
    assert found.bounds_hold == ("layered_bound" in found.compare(0.05)) == (groups is None)


def test_the_connectivity_bound_is_exact_for_a_long_chain():
    errors = np.arange(200)[:, None] < np.arange(50, 90)
    found = selection_cv(errors, ties="pessimistic", n_splits=20_000)
    low, high = found.interval(found.overfit_probability(0.05), confidence=0.999)
    assert low < found.connectivity_bound(0.05) < high < found.layered_bound(0.05)


def test_monte_carlo_uncertainty_covers_the_exact_values():
    errors = np.random.default_rng(0).random((16, 6)) < 0.4
    truth = selection_cv(errors, n_splits=20_000)
    samples = [selection_cv(errors, n_splits=200, random_state=seed, n_jobs=1) for seed in range(200)]
    means = [abs(each.mean_test_error - truth.mean_test_error) < 1.96 * each.standard_error for each in samples]
    limits = np.array([each.interval(each.overfit_probability(0.2)) for each in samples])
    assert truth.exact
    assert np.mean(means) >= 0.92
    assert (
        np.mean((limits[:, 0] <= truth.overfit_probability(0.2)) & (truth.overfit_probability(0.2) <= limits[:, 1]))
        >= 0.92
    )


def test_the_best_of_many_coins_looks_good_and_is_not():
    errors = np.random.default_rng(0).random((300, 3000)) < 0.5
    one, two = (selection_cv(errors, n_splits=3000, n_jobs=jobs) for jobs in (1, 2))
    assert one.summary() == two.summary()
    assert one.apparent_error == errors[:, one.winner].mean() < 0.42
    assert one.mean_test_error == pytest.approx(0.5, abs=0.03)
    assert one.effective_shatter_coefficient(0.2) == pytest.approx(
        one.overfit_probability(0.2) / one.combinatorial_factor(0.2)
    )
    assert "estimated from 3,000 random splits" in repr(one)


def test_a_gap_equal_to_eps_is_not_above_it():
    found = selection_cv(np.arange(20)[:, None] < 6, n_splits=200_000)
    assert found.overfit_probability(0.2) == pytest.approx(91 / 1292)
    assert found.overfit_probability(np.float32(0.2), inclusive=True) == pytest.approx(203 / 646)
    assert np.isnan(found.effective_shatter_coefficient(1))


@pytest.mark.parametrize("kind", [pd.DataFrame, pl.DataFrame, pa.table])
def test_predictions_of_every_kind_become_errors(kind):
    expected = selection_cv(matrix("1001 0100")).summary()["candidates"]
    for columns, y, options in [
        ([[1, 0, 0, 1], [False, True, False, False]], None, {}),
        ([["b", "b", "a", "c"], ["a", "a", "a", "b"]], ["a", "b", "a", "b"], {}),
        ([[1.0, 1.0, 0.0, 0.0], [0, 0, 0, 1]], [False, True, False, True], {}),
        ([[0.5, 0.9, 0.1, 0.4], [0.2, 0.3, 0.4, 0.6]], ["no", "yes", "no", "yes"], {"cutoff": 0.5}),
        ([[1.5, 2.0, 3.4, np.inf], [1, 3, 3, 4]], [1, 2, 3, 4], {"tolerance": 0.5}),
    ]:
        assert (
            selection_cv(kind(dict(zip("01", columns, strict=True))), y, **options).summary()["candidates"] == expected
        )


@pytest.mark.parametrize(
    ("errors", "options", "named"),
    [
        ([0, 1], {}, "rows x candidates"),
        ([[0, 1], [0]], {}, "rows x candidates"),
        (np.zeros((4, 0)), {}, "no candidates"),
        (np.zeros((0, 4)), {}, "at least 2 rows"),
        ([[0, 1], [0, 2]], {}, "column '1' holds 2"),
        ([["a"], ["b"]], {}, "column '0' holds 'a'"),
        ([[0], [np.nan]], {}, "column '0' has missing"),
        (pd.DataFrame({"m": pd.array([True, None])}), {}, "column 'm' has missing"),
        ([[0], [1]], {"ties": "first"}, "ties"),
        ([[0], [1]], {"n_jobs": 0}, "n_jobs"),
        ([[0], [1]], {"tolerance": 1}, "target"),
        ([[0], [1]], {"y": [0, 1, 1]}, "y has 3 rows"),
        ([[0], [1]], {"y": [0, None]}, "target has missing"),
        ([[0], [1]], {"y": [0, 1], "tolerance": 0}, "tolerance"),
        ([[0], [1]], {"y": ["a", "b"], "tolerance": 1}, "target must hold numbers"),
        ([[0], [1]], {"y": [1, 1], "cutoff": 0.5}, "2 classes"),
        ([[0.2], [0.7]], {"y": [0, 1]}, "such as 0.2"),
        ([["0"], ["1"]], {"y": [0, 1]}, "such as '0'"),
    ],
)
def test_bad_input_is_named(errors, options, named):
    with pytest.raises(RulesureError, match=named):
        selection_cv(errors, **options)


def test_a_result_refuses_what_it_cannot_answer():
    found = selection_cv(matrix("100000"), train_size=2)
    for call, named in [
        (lambda: found.overfit_probability(5), "eps"),
        (lambda: found.overfit_probability(np.nan), "eps"),
        (lambda: found.gap_quantile(95), "level"),
        (lambda: found.interval(0.5, confidence=1), "confidence"),
        (lambda: found.vc_bound(0.1), "as many test rows"),
        (lambda: selection_cv(matrix("1000"), groups=[0, 0, 1, 1]).layered_bound(0.1), "groups"),
    ]:
        with pytest.raises(RulesureError, match=named):
            call()
