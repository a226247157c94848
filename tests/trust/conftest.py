import numpy as np
import polars as pl
import pytest


@pytest.fixture
def loans():
    """`loans(n, seed)` gives a table and labels with two planted rules; `broken` turns the second into noise."""

    def make(n=3000, seed=0, *, broken=False):
        random = np.random.default_rng(seed)
        X = pl.DataFrame(
            {
                "debt": random.random(n).round(3),
                "age": random.integers(18, 80, n),
                "home": random.choice(["own", "rent", "family", "none"], n),
                "noise": random.normal(size=n),
            }
        )
        first, second = (X["debt"] > 0.7) & (X["age"] <= 45), (X["home"] == "none") & (X["debt"] <= 0.5)
        bad = (first if broken else first | second).to_numpy() ^ (random.random(n) < 0.08)
        return X, pl.Series("status", np.where(bad, "bad", "good"))

    return make
