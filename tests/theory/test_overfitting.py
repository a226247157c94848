import math
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from theory.slow_theory import gaps, precise_log_tail, share

from rulesure import theory


@pytest.mark.parametrize("inclusive", [False, True])
@pytest.mark.parametrize("total", range(2, 9))
def test_equals_a_count_of_all_splits(total, inclusive):
    for train in range(1, total):
        units = 2 * train * (total - train)
        eps = [Fraction(step, units) for step in range(units + 1)]  # every possible gap, and between them
        expected = np.array(
            [
                [share(gap >= limit if inclusive else gap > limit for gap in each) for limit in eps]
                for each in (gaps(total, train, errors) for errors in range(total + 1))
            ]
        )
        event = {"total": total, "train": train, "eps": eps, "inclusive": inclusive}
        errors = np.arange(total + 1)[:, None]
        assert (theory.overfit_probability(**event, errors=errors, exact=True) == expected).all()
        assert (theory.combinatorial_factor(**event, exact=True) == expected.max(axis=0)).all()
        np.testing.assert_allclose(theory.overfit_probability(**event, errors=errors), expected.astype(float), 1e-13)
        np.testing.assert_allclose(theory.combinatorial_factor(**event), expected.max(axis=0).astype(float), 1e-13)


def test_the_strict_and_the_inclusive_event_differ_where_a_gap_equals_eps():
    event = {"total": 20, "train": 10, "errors": 6, "eps": 0.2, "exact": True}
    assert theory.overfit_probability(**event) == Fraction(91, 1292)
    assert theory.overfit_probability(**event, inclusive=True) == Fraction(203, 646)


@pytest.mark.parametrize("eps", [0.14, np.float64(0.14), np.float32(0.14), Decimal("0.14"), Fraction(7, 50)])
def test_eps_is_the_decimal_that_was_typed(eps):
    event = {"total": 100, "train": 50, "errors": [1, 7, 9], "eps": eps}
    assert theory.tail_limit(**event).tolist() == [-4, -1, 0]
    assert theory.tail_limit(**event, inclusive=True).tolist() == [-3, 0, 1]


def test_figure_1():
    event = {"total": 300, "train": 200, "errors": 30, "eps": 0.05}
    assert theory.tail_limit(**event) == 16
    assert theory.overfit_probability(**event) == pytest.approx(0.0785784904533, abs=1e-13)


def assert_walk_equals_separate_tails(total, train, eps, inclusive=False):
    event = {"total": total, "train": train, "eps": eps, "inclusive": inclusive}
    errors = np.arange(total + 1)
    limits = theory.tail_limit(**event, errors=errors)
    expected = theory.lower_tail(total=total, train=train, errors=errors, train_errors=limits, log=True)
    np.testing.assert_allclose(theory.overfit_probability(**event, errors=errors, log=True), expected, 1e-14, 1e-11)
    found = [theory.combinatorial_factor(**event, log=True), expected[theory.worst_errors(**event)]]
    np.testing.assert_allclose(found, expected.max(), 1e-14, 1e-11)


@given(st.data(), st.integers(2, 5000), st.fractions(0, 1, max_denominator=200), st.booleans())
def test_the_walk_equals_separate_tails(data, total, eps, inclusive):
    assert_walk_equals_separate_tails(total, data.draw(st.integers(1, total - 1)), eps, inclusive)


@pytest.mark.parametrize("train", [1, 30, 9_000, 20_000, 39_970])
@pytest.mark.parametrize("eps", [0, 0.01, 0.3, 0.97])
def test_the_walk_survives_cancellation_and_overflow(train, eps):
    assert_walk_equals_separate_tails(40_000, train, eps)


@pytest.mark.parametrize("train", [333_333, 500_000])
@pytest.mark.parametrize("eps", [0.001, 0.03])
def test_ten_digits_at_a_million_rows(train, eps):
    event = {"total": 10**6, "train": train, "eps": eps}
    logs = theory.overfit_probability(**event, errors=np.arange(10**6), log=True)
    for errors in [123_457, theory.worst_errors(**event), 876_543]:
        expected = precise_log_tail(10**6, train, errors, theory.tail_limit(**event, errors=errors))
        assert logs[errors] == pytest.approx(expected, rel=0, abs=1e-10)
    assert theory.combinatorial_factor(**event, log=True) == pytest.approx(logs.max(), rel=0, abs=1e-10)


@given(st.lists(st.integers(0, 500), max_size=300))
def test_an_answer_does_not_depend_on_the_other_error_counts(errors):
    event = {"total": 500, "train": 170, "eps": 0.11}
    expected = theory.overfit_probability(**event, errors=np.arange(501))[errors]
    np.testing.assert_allclose(theory.overfit_probability(**event, errors=errors), expected, rtol=1e-11)


@pytest.mark.parametrize(("total", "train"), [(10**6, 2 * 10**5), (2 * 10**9, 10**9)])
def test_gamma_follows_its_asymptote_in_the_exponent(total, train):
    event = {"total": total, "train": train, "eps": 0.05, "log": True}
    asymptote = theory.combinatorial_factor_asymptote(**event)
    assert asymptote == pytest.approx(-2 * 0.05**2 * train * (total - train) / total)
    assert theory.combinatorial_factor(**event) == pytest.approx(asymptote, rel=0.01)


def test_shapes():
    assert type(theory.combinatorial_factor(total=10, train=4, eps=0.1)) is float
    assert theory.combinatorial_factor(total=10, train=4, eps=1, log=True) == -math.inf
    assert theory.combinatorial_factor(total=10, train=4, eps=[]).shape == (0,)
    assert theory.overfit_probability(total=10, train=4, errors=3, eps=[]).shape == (0,)
    assert theory.overfit_probability(total=10, train=4, errors=[1, 2, 3], eps=[[0.1], [0.2]]).shape == (2, 3)
