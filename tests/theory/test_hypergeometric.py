import math
import subprocess
import sys
from fractions import Fraction
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from theory.slow_theory import precise_log_tail, share

from rulesure.theory import hypergeometric_probability, lower_tail, upper_tail

FUNCTIONS = {hypergeometric_probability: int.__eq__, lower_tail: int.__le__, upper_tail: int.__ge__}


@pytest.mark.parametrize("function", FUNCTIONS)
@pytest.mark.parametrize("total", range(9))
def test_equals_a_count_of_all_splits(function, total):
    asked = range(-2, total + 3)
    for train in range(total + 1):
        for errors in range(total + 1):
            seen = [sum(row < errors for row in rows) for rows in combinations(range(total), train)]
            expected = [share(FUNCTIONS[function](count, limit) for count in seen) for limit in asked]
            counts = {"total": total, "train": train, "errors": errors, "train_errors": asked}
            assert function(**counts, exact=True).tolist() == expected
            np.testing.assert_allclose(function(**counts), np.array(expected, float), rtol=1e-13)


@given(st.data(), st.integers(1, 2000), st.sampled_from(list(FUNCTIONS)))
def test_logarithms_equal_those_of_the_fractions(data, total, function):
    train, errors = data.draw(st.integers(0, total)), data.draw(st.integers(0, total))
    seen = data.draw(st.integers(max(0, errors + train - total), min(errors, train)))
    counts = {"total": total, "train": train, "errors": errors, "train_errors": seen}
    exact = function(**counts, exact=True)
    assert function(**counts, log=True) == pytest.approx(
        math.log(exact.numerator) - math.log(exact.denominator), rel=0, abs=1e-11
    )


@pytest.mark.parametrize(
    ("total", "train", "errors"),
    [(10**4, 5000, 5000), (10**7, 5 * 10**6, 10**6), (10**7, 1000, 4 * 10**6), (3 * 10**9, 10**9, 2 * 10**9 + 1)],
)
@pytest.mark.parametrize("deviations", [2, 8, 25])
def test_tails_have_ten_digits_at_any_size(total, train, errors, deviations):
    mean = train * errors / total
    distance = deviations * math.sqrt(mean * (1 - errors / total) * (1 - train / total))
    for function, step in [(lower_tail, -1), (hypergeometric_probability, 0), (upper_tail, 1)]:
        seen = round(mean + (step or 1) * distance)
        value = function(total=total, train=train, errors=errors, train_errors=seen)
        assert value == pytest.approx(math.exp(precise_log_tail(total, train, errors, seen, step)), rel=1e-10, abs=0)


@pytest.mark.parametrize("counts", [(10**4, 5000, 5000, 950), (10**7, 5 * 10**6, 10**6, 0), (10**9, 10**8, 10**8, 7)])
def test_a_tail_below_every_float_has_a_finite_logarithm(counts):
    named = dict(zip(["total", "train", "errors", "train_errors"], counts, strict=True))
    assert lower_tail(**named) == 0
    assert lower_tail(**named, log=True) == pytest.approx(precise_log_tail(*counts), rel=1e-14)


def test_fishers_test():
    tails = upper_tail(total=10, train=[5, 3], errors=[5, 6], train_errors=[4, 3], exact=True)
    assert tails.tolist() == [Fraction(13, 126), Fraction(1, 6)]


def test_shapes():
    assert type(lower_tail(total=10, train=5, errors=4, train_errors=1)) is float
    assert type(lower_tail(total=10, train=5, errors=4, train_errors=1, exact=True)) is Fraction
    assert lower_tail(total=10, train=[[4], [5]], errors=4, train_errors=[0, 1, 2]).shape == (2, 3)
    assert lower_tail(total=10, train=5, errors=4, train_errors=[]).shape == (0,)


def test_a_long_array_sums_to_one_and_to_its_tails():
    counts = {"total": 30_000, "train": 12_000, "errors": 10_000, "train_errors": np.arange(10_001, dtype=np.int16)}
    sums = hypergeometric_probability(**counts).cumsum()
    assert sums[-1] == pytest.approx(1, rel=1e-12)
    np.testing.assert_allclose(lower_tail(**counts), sums, rtol=1e-10, atol=1e-300)


def test_the_theory_loads_no_compiler_and_no_scipy():
    code = "import sys, rulesure.theory; print({'numba', 'scipy', 'sklearn'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
