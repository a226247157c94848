"""Slow, obvious twins of the theory's functions: every split in fractions, and every term in mpmath."""

from fractions import Fraction
from itertools import combinations
from math import comb

import mpmath


def gaps(total, train, errors):
    """The gap on every split, of the algorithm that errs on the first rows."""
    return [gap_of(set(range(errors)), rows, total) for rows in combinations(range(total), train)]


def gap_of(wrong, rows, total):
    seen = len(wrong.intersection(rows))
    return Fraction(len(wrong) - seen, total - len(rows)) - Fraction(seen, len(rows))


def share(flags):
    flags = list(flags)
    return Fraction(sum(flags), len(flags))


def term(total, train, errors, seen):
    if not 0 <= seen <= train:
        return Fraction(0)
    return Fraction(comb(errors, seen) * comb(total - errors, train - seen), comb(total, train))


def precise_log_tail(total, train, errors, seen, step=-1):
    """The logarithm of the tail from `seen` in the direction `step`, with 50 digits; with step 0, of one term."""
    with mpmath.workdps(50):
        binomial = mpmath.binomial
        tail = last = binomial(errors, seen) * binomial(total - errors, train - seen) / binomial(total, train)
        while step and last > tail * 1e-20:
            a, b, c, d = seen, errors - seen, train - seen, total - train - errors + seen
            last = last * a * d / ((b + 1) * (c + 1)) if step < 0 else last * b * c / ((a + 1) * (d + 1))
            tail, seen = tail + last, seen + step
        return float(mpmath.log(tail))
