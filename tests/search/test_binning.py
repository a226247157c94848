import numpy as np
import polars as pl
import pytest
import twins
from hypothesis import given
from hypothesis import strategies as st

from rulesure.rules import Rule
from rulesure.search import binning
from rulesure.search.conditions import to_conditions
from rulesure.search.quantiles import N_CODES, assign_codes


def assert_ordered(values, codes, extremes):
    """Code 0 is missing, equal values share a code, codes rise with values, and extremes are each bin's own."""
    missing = values != values
    assert ((codes == 0) == missing).all()
    order = np.argsort(values[~missing])
    steps = np.diff(codes[~missing][order].astype(int))
    assert (steps >= 0).all()
    assert not steps[values[~missing][order][1:] == values[~missing][order][:-1]].any()
    for code in np.unique(codes[~missing]):
        assert extremes[code].tolist() == [values[codes == code].min(), values[codes == code].max()]


@given(st.lists(st.floats() | st.integers(-3, 3).map(float), min_size=1, max_size=80), st.integers(1, 254))
def test_bins_keep_the_order_of_any_floats(values, n_bins):
    values = np.array(values)
    result = twins.binned(values[:, None], n_bins=n_bins)
    codes, distinct = result.bins.codes[0], len(np.unique(values[values == values]))
    assert_ordered(values, codes, result.extremes[0])
    assert codes.max() < result.bins.starts[1] <= N_CODES
    assert result.census[0].tolist() == [np.count_nonzero(values == values), distinct]
    used = len(set(codes.tolist()) - {0})
    assert used == distinct if distinct <= n_bins else used <= n_bins


@pytest.mark.parametrize("n_edges", [0, 1, 2, 3, 4, 127, 128, 254])
def test_codes_are_a_binary_search(n_edges):
    values = np.r_[np.arange(-2, 600) / 2, np.nan, np.inf, -np.inf][None]
    edges, codes = np.full((1, N_CODES), np.inf), np.zeros((1, values.size), np.uint8)
    edges[0, :n_edges] = np.arange(n_edges)
    assign_codes(values, edges, np.zeros((1, N_CODES, 2)), codes, np.array([0]), 0)
    assert (codes[0] == np.where(np.isnan(values[0]), 0, 1 + np.searchsorted(edges[0], values[0]))).all()


def test_bins_end_at_their_shares():
    codes = twins.binned(np.arange(1000.0)[:, None], n_bins=10).bins.codes[0]
    assert np.bincount(codes).tolist() == [0] + [100] * 10


def test_a_heavy_value_leaves_the_bins_to_the_others():
    codes = twins.binned(np.r_[np.zeros(5000), np.arange(1, 901)][:, None], n_bins=10).bins.codes[0]
    assert codes.max() >= 8


def test_weights_bin_as_repeated_rows():
    X, _ = twins.loans(300)
    weights = np.random.default_rng(0).integers(1, 4, 300)
    repeats = np.repeat(np.arange(300), weights)
    weighted, repeated = twins.binned(X, weights.astype(float), n_bins=20), twins.binned(X[repeats], n_bins=20)
    assert (weighted.bins.codes[:, repeats] == repeated.bins.codes).all()


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("dtype", [np.float64, np.float32, np.int16])
def test_blocks_threads_and_samples_change_nothing_but_the_edges(monkeypatch, order, dtype):
    X = np.array(np.random.default_rng(0).normal(0, 100, (1500, 70)), dtype, order=order)
    monkeypatch.setattr(binning, "QUANTILE_ROWS", 400)
    whole = twins.binned(X)
    monkeypatch.setattr(binning, "_BLOCK_CELLS", 1000)
    pieces = twins.binned(X, n_jobs=3)
    assert (whole.bins.codes == pieces.bins.codes).all()
    assert (pieces.bins.codes.max(axis=1) < np.diff(pieces.bins.starts)).all()
    for j in 0, 63, 64, 69:
        assert_ordered(X[:, j], pieces.bins.codes[j], pieces.extremes[j])


@pytest.mark.parametrize("rare", [1, -1])
def test_a_flag_that_the_sample_missed_gets_its_own_bin(monkeypatch, rare):
    monkeypatch.setattr(binning, "QUANTILE_ROWS", 20)
    X = np.zeros((5000, 1))
    X[[7, 2500]] = rare
    codes = twins.binned(X).bins.codes[0]
    assert np.flatnonzero(codes != codes[0]).tolist() == [7, 2500]


def test_only_the_commonest_categories_are_listed():
    values = [f"v{k:03}" for k in range(400) for _ in range(3 if k >= 146 else 2)] + ["once", None]
    result = twins.binned(pl.DataFrame({"c": values}))
    assert result.levels[0][2:] == [f"v{k:03}" for k in range(146, 400)]
    assert result.bins.codes[0][[0, -3, -2, -1]].tolist() == [1, 255, 1, 0]


def test_every_term_prints_as_conditions_that_cover_the_same_rows():
    X, _ = twins.loans(80)
    random = np.random.default_rng(0)
    X = X.with_columns(
        single=random.random(80).astype(np.float32),
        huge=pl.Series(2**62 + random.integers(0, 9, 80)).scatter(3, None),
        unsigned=np.uint64(2**64 - 9) + random.integers(0, 9, 80).astype(np.uint64),
        wild=random.choice([-np.inf, -1e308, -5e-324, 0, 5e-324, 1, np.nextafter(1, 2), 1.7e308, np.inf, np.nan], 80),
        size=pl.Series(random.choice(["S", "M", "L"], 80), dtype=pl.Enum(["XS", "S", "M", "L"])).scatter(5, None),
        rare=pl.Series(["a", "b"] * 39 + ["once", "only"]),
    )
    result, checked = twins.binned(X, n_bins=10), 0
    for term in twins.all_terms(result.bins, 2):
        rows, present = twins.term_cover(result.bins.codes, [term]), result.bins.codes[term[0]] > 0
        if 0 < rows[present].sum() < present.sum() or (len(term) == 4 and term[1] == 0):
            rule, checked = Rule(to_conditions(result, [term]), "any"), checked + 1
            assert (twins.cover([rule], X.select(rule.columns))[:, 0] == rows).all(), rule
    assert checked > 300


@pytest.mark.parametrize(("low", "high"), [(0, 0), (0, 1), (1, 0), (1, 1)])
def test_missing_values_are_in_an_interval_only_if_they_pass_both_ends(low, high):
    X = pl.DataFrame({"x": [1, 2, 3, None]})
    rule = Rule(to_conditions(twins.binned(X), [[0, 2, 0, high], [0, 1, 1, low]]), "any")
    assert str(rule) == ("((x > 1 AND x <= 2) OR x IS NULL)" if low and high else "x > 1 AND x <= 2")
