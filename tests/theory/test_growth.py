import math
from itertools import combinations, product

import mpmath
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linprog

from rulesure import theory
from rulesure.errors import RulesureError


@given(st.integers(0, 600), st.integers(0, 600))
def test_sauers_function_is_a_sum_of_binomial_coefficients(total, capacity):
    expected = sum(math.comb(total, size) for size in range(capacity + 1))
    assert theory.sauer_growth(total=total, capacity=capacity) == expected
    assert theory.sauer_growth(total=total, capacity=capacity, log=True) == pytest.approx(math.log(expected), rel=1e-14)


@pytest.mark.parametrize(("total", "capacity"), [(3 * 10**9, 1), (10**9, 100), (10_000, 4990), (10_000, 5001)])
def test_the_logarithm_of_sauers_function_at_large_sizes(total, capacity):
    expected = math.log(theory.sauer_growth(total=total, capacity=capacity))
    assert theory.sauer_growth(total=total, capacity=capacity, log=True) == pytest.approx(expected, rel=0, abs=1e-11)


def test_lemma_1_7_fails_four_times_and_the_bound_never():
    failures = []
    for total in range(1, 40):
        for capacity in range(total + 1):
            growth = theory.sauer_growth(total=total, capacity=capacity)
            lemma = 1.5 * total**capacity / math.factorial(capacity)
            failures += [(total, capacity)] * (growth > lemma)
            assert theory.sauer_bound(total=total, capacity=capacity) == pytest.approx(max(lemma, growth))
    assert failures == [(1, 1), (2, 2), (3, 2), (3, 3)]


def test_finite_capacity():
    assert [theory.finite_capacity(size=size) for size in (1, 2, 3, 4, 2**900 - 1)] == [0, 1, 1, 2, 899]


@given(st.lists(st.integers(0, 10**12), max_size=8), st.integers(1, 9))
def test_conjunctions_are_counted_exactly(terms, max_rank):
    expected = sum(math.prod(chosen) for rank in range(1, max_rank + 1) for chosen in combinations(terms, rank))
    assert theory.conjunction_count(terms=np.array(terms, dtype=np.int64), max_rank=max_rank) == expected


@pytest.mark.parametrize(("total", "dimension"), [(4, 1), (6, 2), (6, 3), (3, 5)])
def test_linear_growth_counts_the_separable_labellings(total, dimension):
    points = np.random.default_rng(0).normal(size=(total, dimension))
    labellings = np.array(list(product([-1, 1], repeat=total)))
    separable = [
        linprog(np.zeros(dimension), -signs[:, None] * points, -np.ones(total), bounds=(None, None)).success
        for signs in labellings
    ]
    assert theory.linear_growth(total=total, dimension=dimension) == sum(separable)
    assert theory.linear_growth(total=total, dimension=dimension, log=True) == pytest.approx(math.log(sum(separable)))
    assert theory.vc_dimension(labellings[separable].T > 0) == min(total, dimension)


@given(st.lists(st.integers(0, 1), max_size=60))
def test_one_sine_gives_any_labels(labels):
    frequency = theory.sine_frequency(labels=labels)
    assert theory.sine_labels(frequency=frequency, total=len(labels)).tolist() == labels
    with mpmath.workdps(150):
        assert [mpmath.sin(mpmath.pi * frequency / 10 ** (i + 1)) < 0 for i in range(len(labels))] == labels


@given(st.integers(1, 9), st.integers(1, 70), st.floats(0.05, 0.95), st.integers(0, 1000))
def test_shattering_equals_a_look_at_every_set_of_rows(n_rows, n_columns, density, seed):
    matrix = np.random.default_rng(seed).random((n_rows, n_columns)) < density

    def patterns(rows):
        return len({tuple(column) for column in matrix[list(rows)].T.tolist()})

    sets = (rows for size in range(n_rows + 1) for rows in combinations(range(n_rows), size))
    dimension = max(len(rows) for rows in sets if patterns(rows) == 2 ** len(rows))
    assert theory.vc_dimension(matrix) == dimension
    assert theory.shatter_coefficient(matrix.astype(float)) == patterns(range(n_rows))
    assert patterns(range(n_rows)) <= theory.sauer_growth(total=n_rows, capacity=dimension)


def test_intervals_have_capacity_two_and_reach_sauers_function():
    x = np.arange(25)
    matrix = np.array([(low <= x) & (x < high) for low in range(26) for high in range(26)]).T
    assert theory.vc_dimension(matrix) == 2
    assert theory.shatter_coefficient(matrix) == theory.sauer_growth(total=25, capacity=2)


def test_a_search_past_its_limit_says_what_it_knows():
    with pytest.raises(RulesureError, match=r"too large .* between [5-8] and 9"):
        theory.vc_dimension(np.random.default_rng(0).random((100, 1000)) < 0.5, max_work=10**7)
