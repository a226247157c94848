import math
from fractions import Fraction
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from theory.slow_theory import gap_of, gaps, share, term

from rulesure import theory

families = st.lists(st.frozensets(st.integers(0, 7)), min_size=1, max_size=6, unique=True)
chances = st.fractions(Fraction(1, 100), Fraction(99, 100), max_denominator=100)


@pytest.mark.parametrize(
    ("total", "errors", "eps", "expected"),
    [(6, [1, 2, 2, 3], "1/3", "9/20"), (8, [2, 3, 2, 3, 2], "1/2", "1/7"), (6, [1, 3], "1/3", "1/20")],
)
def test_worked_layered_bounds(total, errors, eps, expected):
    event = {"total": total, "train": total // 2, "eps": Fraction(eps)}
    counts = np.bincount(errors)
    assert theory.layered_bound(**event, errors=errors, exact=True) == Fraction(expected)
    assert theory.layered_bound(**event, errors=range(len(counts)), counts=counts) == pytest.approx(Fraction(expected))


@given(families, st.integers(1, 7), st.fractions(0, 1, max_denominator=12), st.booleans())
def test_theorem_1_3_bounds_the_method_that_overfits_most(family, train, eps, inclusive):
    worst = [max(gap_of(wrong, rows, 8) for wrong in family) for rows in combinations(range(8), train)]
    event = {"total": 8, "train": train, "eps": eps, "inclusive": inclusive}
    errors = [len(wrong) for wrong in family]
    layered = theory.layered_bound(**event, errors=errors, exact=True)
    plain = theory.shatter_bound(**event, growth=len(family), exact=True)
    assert share(gap >= eps if inclusive else gap > eps for gap in worst) <= layered <= plain
    assert theory.layered_bound(**event, errors=errors) == pytest.approx(layered)
    assert theory.shatter_bound(**event, growth=len(family)) == pytest.approx(plain)


def test_theorem_1_3_is_reached_so_its_sign_is_not_strict():
    event = {"total": 2, "train": 1, "eps": 0.5, "exact": True}
    assert theory.shatter_bound(**event, growth=1) == share(gap > 0.5 for gap in gaps(2, 1, 1))


@pytest.mark.parametrize("train", [1, 2, 3, 4, 7, 20, 101])
def test_theorem_1_4_is_above_gamma(train):
    eps = [Fraction(lead, train) for lead in range(train + 1)]  # the inclusive event is the strict one just before
    gamma = theory.combinatorial_factor(total=2 * train, train=train, eps=eps, inclusive=True)
    assert (gamma <= theory.vc_bound(train=train, growth=1, eps=eps)).all()


def test_a_growth_beyond_every_float():
    assert theory.vc_bound(train=10**5, growth=2**2000, eps=0.1, log=True) == pytest.approx(
        2000 * math.log(2) + math.log(1.5) - 1000
    )
    assert theory.vc_bound(train=10, growth=2**2000, eps=0.1) == math.inf
    event = {"total": 10**5, "train": 50_000, "growth": 2**2000}
    assert 0.04 < theory.shatter_bound(**event, eps=theory.gap_bound(**event, eta=0.1)) <= 0.1


def test_bound_1_9():
    bound = theory.vc_error_bound(train=1000, capacity=10, eta=0.05, train_error=0.1)
    assert bound == pytest.approx(0.1 + math.sqrt(10 / 1000 * (math.log(200) + 1) - math.log(0.05) / 1000))


@given(st.integers(1, 500), st.integers(0, 40), chances)
def test_bound_1_9_follows_from_theorem_1_4_at_every_capacity(train, capacity, eta):
    eps = theory.vc_error_bound(train=train, capacity=capacity, eta=eta)
    growth = theory.sauer_growth(total=2 * train, capacity=capacity)
    assert eps >= 1 or theory.vc_bound(train=train, growth=growth, eps=eps) <= eta * (1 + 1e-12)


def test_the_description_length_bound_inverts_theorem_1_4():
    eps = theory.description_length_bound(train=5000, bits=40, eta=0.01, train_error=0.2) - 0.2
    assert theory.vc_bound(train=5000, growth=2**40, eps=eps) == pytest.approx(0.01)


@given(st.data(), st.integers(2, 9), chances | st.sampled_from([1, Fraction(1, 2), Fraction(1, 20)]), st.integers(1, 3))
def test_gap_bound_is_a_quantile_of_all_splits(data, total, eta, growth):
    train, errors = data.draw(st.integers(1, total - 1)), data.draw(st.integers(0, total))

    def quantile(each):
        return min(eps for eps in {0, *each} if eps >= 0 and growth * share(gap > eps for gap in each) <= eta)

    expected = [quantile(gaps(total, train, count)) for count in range(total + 1)]
    arguments = {"total": total, "train": train, "eta": eta, "growth": growth, "exact": True}
    assert theory.gap_bound(**arguments, errors=errors) == expected[errors]
    assert theory.gap_bound(**arguments) == max(expected)


@pytest.mark.parametrize(("total", "train"), [(6, 3), (9, 6), (1001, 17), (300_001, 100_000), (10**8, 5 * 10**7)])
def test_gap_bound_is_the_least_eps_even_as_a_float(total, train):
    split = {"total": total, "train": train}
    eps, exact = theory.gap_bound(**split, eta=0.06), theory.gap_bound(**split, eta=0.06, exact=True)
    assert eps == pytest.approx(exact, rel=1e-15)
    assert theory.combinatorial_factor(**split, eps=eps) <= 0.06
    assert theory.combinatorial_factor(**split, eps=exact, inclusive=True) > 0.06


@pytest.mark.parametrize(
    ("seen", "train", "test", "delta", "expected"),
    [
        (0, 6, 6, 0.05, 3),
        (1, 8, 4, 0.1, 2),
        (0, 3, 3, 0.05, 2),
        (4, 4, 9, 0.05, 9),
        (0, 0, 9, 0.05, 9),
        (1, 5, 0, 0.05, 0),
    ],
)
def test_worked_bounds_on_the_next_rows(seen, train, test, delta, expected):
    assert theory.next_errors_bound(train=train, train_errors=seen, test=test, delta=delta) == expected


@given(st.integers(0, 15), st.integers(0, 15), chances)
def test_the_bound_on_the_next_rows_is_its_definition_and_covers(train, test, delta):
    total = train + test
    bounds = theory.next_errors_bound(train=train, train_errors=np.arange(train + 1), test=test, delta=delta)
    for seen in range(train):
        tails = [sum(term(total, train, errors, count) for count in range(seen + 1)) for errors in range(total + 1)]
        assert bounds[seen] == [tail <= delta for tail in tails].index(True) - 1 - seen
    for errors in range(total + 1):
        assert (
            sum(term(total, train, errors, seen) for seen in range(train + 1) if errors - seen > bounds[seen]) <= delta
        )


@given(families, chances)
def test_the_bound_on_the_next_rows_covers_a_whole_family(family, delta):
    bounds = theory.next_errors_bound(train=4, train_errors=range(5), test=4, delta=delta, growth=len(family))
    splits = map(set, combinations(range(8), 4))
    assert share(any(len(wrong - rows) > bounds[len(wrong & rows)] for wrong in family) for rows in splits) <= delta


def test_the_bound_on_the_next_rows_tends_to_the_binomial_limit():
    rate = theory.next_errors_bound(train=200, train_errors=7, test=10**9, delta=0.05) / 10**9
    assert rate == pytest.approx(theory.binomial_high(successes=7, trials=200, delta=0.05), rel=1e-6)


def test_worked_risk_bounds():
    assert theory.risk_bound(train=100, train_errors=5, growth=10, delta=0.05, ghost=400) == 33 / 200
    assert theory.risk_bound(train=100, train_errors=5, growth=10, delta=0.05) == 33 / 200
    assert theory.risk_bound(train=100, train_errors=100, growth=10, delta=0.05) == 1
    family = {"train": 2000, "ghost": 6970, "delta": 0.05, "growth": (math.e * 8970 / 50) ** 50}
    assert theory.risk_bound(**family, train_errors=0) == pytest.approx(0.164993, abs=1e-6)
    assert theory.risk_bound(**family, train_errors=200) == pytest.approx(0.370875, abs=1e-6)


def test_the_risk_bound_covers_all_thresholds_at_once():
    # The rule "x < t" errs where a uniform x is below t, so its risk is t. With s train errors, t is below x[s].
    bounds = [theory.risk_bound(train=40, train_errors=seen, capacity=1, delta=0.2) for seen in range(40)]
    assert bounds[3] == theory.risk_bound(train=40, train_errors=3, growth=201, delta=0.2) < 0.5
    x = np.sort(np.random.default_rng(0).random((5000, 40)), axis=1)
    assert (x > bounds).any(axis=1).mean() <= 0.2
