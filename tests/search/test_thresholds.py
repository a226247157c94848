import math
from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal

import numpy as np
import pytest
import twins
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from rulesure.search.conditions import to_conditions
from rulesure.search.thresholds import roundest_moment, shortest_decimal, shortest_integer


def digits(number):
    return len("".join(map(str, Decimal(repr(number)).as_tuple().digits)).strip("0"))


def fewest_digits(low, high, convert=float):
    if low <= 0 < high:
        return 0
    for count in range(1, 30):
        for rounding in ROUND_FLOOR, ROUND_CEILING:
            if low <= convert(Context(count, rounding).plus(Decimal(low))) < high:
                return count
    raise AssertionError


@pytest.mark.parametrize(
    ("low", "high", "expected"),
    [
        (6.4, 6.6, 6.5),
        (64.0, 65.0, 64),
        (0.95, 1.3, 1),
        (-3.0, 8.0, 0),
        (-1.0, 0.0, -1),
        (1999.0, 2404.0, 2000),
        (0.1, math.nextafter(0.1, 1), 0.1),
        (-math.inf, math.inf, 0),
    ],
)
def test_worked_thresholds(low, high, expected):
    assert repr(shortest_decimal(low, high)) == repr(expected)


@settings(max_examples=500)
@given(st.floats(allow_nan=False), st.floats(allow_nan=False) | st.integers(1, 3))
def test_a_threshold_is_finite_and_splits_any_two_floats(low, high):
    if isinstance(high, int):
        steps, high = high, low
        for _ in range(steps):
            high = math.nextafter(high, math.inf)
    low, high = sorted([low, high])
    assume(low < high and high > -1.797e308)
    threshold = shortest_decimal(low, high)
    assert low <= threshold < high
    assert math.isfinite(threshold)


@settings(max_examples=500)
@given(st.integers(-(10**6), 10**6), st.integers(1, 10**4), st.integers(-12, 12))
def test_no_threshold_has_fewer_digits(start, gap, exponent):
    low, high = float(f"{start}e{exponent}"), float(f"{start + gap}e{exponent}")
    assert digits(shortest_decimal(low, high)) == fewest_digits(low, high)


@settings(max_examples=300)
@given(st.integers(-(2**63), 2**64), st.integers(1, 2**64))
def test_huge_integers_are_split_exactly(low, gap):
    threshold = shortest_integer(low, low + gap)
    assert low <= threshold < low + gap
    assert digits(threshold) <= max(1, fewest_digits(low, low + gap, int))


@given(st.floats(-1e6, 1e6, width=32), st.integers(1, 3))
def test_float32_is_split_both_as_stored_and_as_written(low, steps):
    low = high = np.float32(low)
    for _ in range(steps):
        high = np.nextafter(high, np.float32(np.inf))
    (condition,) = to_conditions(twins.binned(np.array([[low], [high]])), [[0, 1, 0, 0]])
    assert max(float(low), float(str(low))) <= condition.value < min(float(high), float(str(high)))


@pytest.mark.parametrize(
    ("low", "high", "unit", "expected"),
    [
        ("2022-11-20", "2023-02-11", "D", "2023-01-01"),
        ("2023-01-20", "2023-02-11", "D", "2023-02-01"),
        ("2023-01-20", "2023-01-21", "D", "2023-01-20"),
        ("1931-05-20", "1931-06-02", "D", "1931-06-01"),
        ("2023-01-20T23:10", "2023-01-21T04:00", "us", "2023-01-21 00:00:00"),
        ("2023-01-20T10:10:10.25", "2023-01-20T10:10:10.250001", "us", "2023-01-20 10:10:10.250000"),
    ],
)
def test_the_roundest_moment(low, high, unit, expected):
    ticks = np.array([low, high], f"datetime64[{unit}]").view(np.int64).tolist()
    assert roundest_moment(*ticks, f"datetime64[{unit}]") == expected


@given(st.integers(-(10**16), 10**17), st.integers(1, 10**15))
def test_a_moment_splits_any_two(low, gap):
    assert low <= np.datetime64(roundest_moment(low, low + gap, "datetime64[us]"), "us").astype(int) < low + gap
