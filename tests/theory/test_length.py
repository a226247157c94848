import math
from fractions import Fraction

import numpy as np
import pytest

from rulesure import theory

# Table 1 as printed: capacities 0, 2, 5, 10, 20, 50, 100 down; eta 0.01 then 1, each with four eps, across.
PRINTED = [
    [60106, 2404, 601, 150, 14054, 562, 140, 35],
    [295074, 9012, 1946, 408, 245330, 6963, 1423, 273],
    [673222, 19884, 4192, 848, 623320, 17823, 3664, 711],
    [1307418, 38160, 7974, 1589, 1257471, 36095, 7444, 1452],
    [2579359, 74855, 15572, 3082, 2529396, 72789, 15043, 2944],
    [6401335, 185193, 38433, 7575, 6351365, 183127, 37903, 7437],
    [12775769, 369275, 76581, 15075, 12725798, 367208, 76051, 14937],
]


def test_table_1():
    rows = sorted(theory.length_table(), key=lambda row: (row.capacity, row.eta, row.eps))
    np.testing.assert_allclose([row.published_table for row in rows], np.ravel(PRINTED), rtol=0, atol=10)
    assert all(row.exact < row.vc for row in rows)
    assert all(row.published_table < row.vc for row in rows if row.capacity)


def test_worked_length():
    assert theory.sufficient_length(capacity=10, eps=0.05, eta=0.01) == 41_244


@pytest.mark.parametrize("capacity", [0, 1, 4, 30])
@pytest.mark.parametrize("eps", [0.3, Fraction(1, 3), 0.55, 0.9, 0.99])
def test_lengths_equal_a_scan_of_every_length(capacity, eps):
    lengths = np.arange(1, 20 + 2 * theory.sufficient_length(capacity=capacity, eps=eps, eta=1e-6))
    growth = np.array([theory.sauer_growth(total=2 * length, capacity=capacity, log=True) for length in lengths])
    # Gamma of equal halves at every length in one call: its peak is at one of the two middle error counts.
    errors = np.array([lengths - 1, lengths])
    limits = (errors - [math.floor(Fraction(str(eps)) * int(length)) + 1 for length in lengths]) // 2
    gamma = theory.lower_tail(total=2 * lengths, train=lengths, errors=errors, train_errors=limits, log=True).max(
        axis=0
    )
    bounds = {"vc": growth + math.log(1.5) - float(eps) ** 2 * lengths, "exact": growth + gamma}
    for formula, bound in bounds.items():
        for eta in (1, 0.5, 0.05, 1e-6):
            expected = lengths[bound > math.log(eta) + 1e-12].max(initial=0) + 1
            assert theory.sufficient_length(capacity=capacity, eps=eps, eta=eta, formula=formula) == expected


def test_a_length_of_trillions():
    length = theory.sufficient_length(capacity=0, eps=1e-6, eta=0.05)
    assert length == math.ceil(math.log(30) * 10**12)
