"""Identifiers, leaks and misspelled classes. Warnings are errors, so a fit that returns raised no false alarm."""

import numpy as np
import polars as pl
import pytest
import twins

import rulesure as rs


def fit_with(column, y=None):
    X, labels = twins.numbers(len(column))
    frame = pl.DataFrame(X).with_columns(extra=pl.Series(column))
    return rs.RuleVotingClassifier(max_conditions=5).fit(frame, labels if y is None else y).model_


IDENTIFIERS = {
    "row numbers": lambda n, random: np.arange(n),
    "shuffled": lambda n, random: 10**6 + random.permutation(n),
    "as floats": lambda n, random: np.arange(n) * 1.0,
    "with gaps": lambda n, random: np.sort(random.choice(2 * n, n, replace=False)),
    "huge": lambda n, random: 2**60 + np.arange(n),
    "text": lambda n, random: [f"C{k}" for k in range(n)],
}
ORDINARY = {
    "measurements": lambda n, random: random.normal(size=n),
    "ages": lambda n, random: random.integers(18, 90, n),
    "incomes": lambda n, random: random.lognormal(10, 1, n).astype(int),
    "uniform counts": lambda n, random: random.integers(0, 2 * n, n),
    "wide counts": lambda n, random: random.integers(0, 10**9, n),
    "days": lambda n, random: np.arange(n).astype("M8[D]"),
    "towns": lambda n, random: [f"T{k}" for k in random.integers(0, n // 5, n)],
    "rare notes": lambda n, random: [f"N{k}" if k % 10 == 0 else None for k in range(n)],
}


@pytest.mark.parametrize("n_rows", [200, 40_000])
@pytest.mark.parametrize("make", IDENTIFIERS.values(), ids=IDENTIFIERS)
def test_an_identifier_is_left_out(make, n_rows):
    with pytest.warns(rs.Notice, match="left out column 'extra': it looks like an identifier"):
        model = fit_with(make(n_rows, np.random.default_rng(0)), np.arange(n_rows) < n_rows // 2)
    assert "extra" not in [column.name for column in model.used_columns]
    assert len(model.notices) == 1


@pytest.mark.parametrize("n_rows", [20, 60, 300, 5000])
@pytest.mark.parametrize("make", ORDINARY.values(), ids=ORDINARY)
def test_an_ordinary_column_raises_no_alarm(make, n_rows):
    for seed in range(5):
        assert fit_with(make(n_rows, np.random.default_rng(seed))).notices == ()


@pytest.mark.parametrize("n_rows", [1000, 9000])
@pytest.mark.parametrize(
    "make",
    [
        lambda y: np.where(y, "closed", "open"),
        lambda y: np.where(y, np.linspace(1, 2, len(y)), np.nan),
        lambda y: y * np.linspace(1, 2, len(y)),
    ],
    ids=["a copy", "known for one class", "zero for one class"],
)
def test_a_column_that_gives_the_target_away_is_pointed_out(make, n_rows):
    for y in np.random.default_rng(0).random(n_rows) < 0.2, np.arange(n_rows) % 3 == 1:
        assert "column 'extra' alone gives the target away" in str(fit_with(make(y), y))


def test_a_strong_column_is_no_leak():
    y = np.arange(2000) % 2
    assert fit_with(y ^ (np.random.default_rng(0).random(2000) < 0.05), y).notices == ()


@pytest.mark.parametrize("other", ["Réglé", "réglé.", "réglé ", "re\u0301gle\u0301"])
def test_two_spellings_of_a_class_are_pointed_out(other):
    with pytest.warns(rs.Notice, match="count as two classes"):
        fit_with(np.zeros(99), ["réglé", "ouvert"] * 49 + [other])
    assert fit_with(np.zeros(100), ["a", "A", "A+", "A-"] * 25).notices == ()
