"""The code's weights must add up to at most 1, or the bound by description length is false."""

import itertools
import math

import numpy as np
import polars as pl
import pytest

import rulesure as rs
from rulesure import Condition
from rulesure.theory import binomial_low
from rulesure.trust.description import price_of


def weight(*conditions, n_columns=1, n_rows=3):
    return math.exp(-price_of(conditions, n_columns, n_rows).nats)


def test_numbers_spend_their_share():
    digits = [n for n in range(1, 1000) if n % 10]
    numbers = [float(f"{sign}{n}e{e}") for sign in "+-" for n in digits for e in range(-14, 10)]
    total = sum(weight(Condition("x", "<=", number)) for number in [0, *numbers]) / (1 / 2 * 1 / 4 * 3 / 4)
    assert 0.75 < total < 15 / 16


def test_moments_spend_their_share():
    days = np.arange("2024", "2025", dtype="datetime64[D]").astype(str).tolist()
    minutes = np.arange("2024-03-05", "2024-03-06", dtype="datetime64[m]").astype("datetime64[s]").astype(str).tolist()
    year = sum(weight(Condition("x", "<=", day)) for day in days)
    year += 366 * sum(weight(Condition("x", "<=", minute)) for minute in minutes)
    assert 0 < year * 10_000 / (1 / 2 * 1 / 4 * 3 / 4) < 1 / 16


def test_one_condition_spends_at_most_a_half():
    lists = [values for size in range(1, 7) for values in itertools.product("abc", repeat=size)]
    listed = sum(
        weight(Condition("x", op, v, flag)) for op in ("in", "not in") for v in lists for flag in (False, True)
    )
    nulls = weight(Condition("x", "is null")) + weight(Condition("x", "is not null"))
    zero = sum(weight(Condition("x", op, 0, flag)) for op in ("<=", ">") for flag in (False, True))
    assert listed + nulls + zero / (2 / 16) == pytest.approx(0.5, abs=0.005)
    assert listed + nulls + zero / (2 / 16) <= 0.5


def test_prices_multiply_and_count_every_column():
    first, second = Condition("x", "<=", 64), Condition("y", "in", ("a", "b"))
    assert weight(first, second) == pytest.approx(weight(first) * weight(second))
    assert weight(first, n_columns=10) == pytest.approx(weight(first) / 10)
    assert price_of([first, second], 5, 100).spent == 2
    assert weight(Condition("x", "<=", 60)) > weight(first) > weight(Condition("x", "<=", 64.5))
    assert weight(Condition("x", "<=", 64.0)) == weight(first)


def test_the_certificate_is_the_bound_of_the_printed_rule():
    random = np.random.default_rng(0)
    X = pl.DataFrame({"x": random.normal(size=2000), "c": random.choice(list("abc"), 2000), "unused": 1})
    y = ((X["x"] > 0.2) & (X["c"] == "a")).to_numpy() ^ (random.random(2000) < 0.05)
    model = rs.RuleMiner(target_class=True, holdout=0, exclude="unused").fit(X, y).model_
    (rule,), (figures,) = model.rules, model.certificate.rules
    fires, price = model.cover(X)[:, 0], price_of(rule.conditions, 3, 2000)
    expected = binomial_low(successes=y[fires].sum() - 1, trials=fires.sum() - 1, delta=0.04 * math.exp(-price.nats))
    assert str(rule) == "x > 0.2 AND c = 'a'"
    assert figures.precision_low == pytest.approx(expected)


def test_a_ranked_list_names_only_values_that_some_row_holds():
    sizes = pl.Enum(["xs", "s", "m", "l", "xl"])
    X = pl.DataFrame({"size": pl.Series(["xs", "m", "l", "xl"] * 300, dtype=sizes)})
    y = X["size"].is_in(["xs", "m"]).to_numpy() ^ (np.arange(1200) % 7 == 0)
    (rule,) = rs.RuleMiner(target_class=True, holdout=0).fit(X, y).model_.rules
    assert str(rule) == "size IN ('xs', 'm')"
