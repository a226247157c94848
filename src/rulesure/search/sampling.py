"""A sample of a long table's rows that stands for all of them."""

from typing import NamedTuple

import numpy as np

from rulesure.search.terms import gather


class Rows(NamedTuple):
    codes: np.ndarray
    labels: np.ndarray
    weights: np.ndarray  # empty where all are 1


def spaced_rows(n_rows: int, size: int, seed: int) -> np.ndarray:
    """One random row from each of `size` equal stretches. A fixed step could keep time with a pattern in the rows."""
    return ((np.arange(size) + np.random.default_rng(seed).random(size)) * (n_rows / size)).astype(np.intp)


def thin(rows: Rows, size: int, random: np.random.Generator) -> Rows:
    """About `size` rows, weighted to stand for all. Each class gets the same quota, so rare classes stay whole.

    Within a class, half of the quota goes by weight, so heavy rows stay too.
    """
    counts = np.bincount(rows.labels)
    ascending = np.sort(counts)
    quota = ((size - np.cumsum(ascending) + ascending) / np.arange(len(counts), 0, -1)).max()
    chances = (quota / np.maximum(counts, 1)).astype(np.float32)[rows.labels]
    if len(rows.weights):
        means = np.bincount(rows.labels, rows.weights) / np.maximum(counts, 1)
        np.multiply(chances, (1 + rows.weights / means[rows.labels]) / 2, out=chances, where=chances < 1)
    kept = np.flatnonzero(random.random(len(chances), np.float32) < chances).astype(np.uint32)
    weights = (rows.weights[kept] if len(rows.weights) else 1.0) / np.minimum(chances[kept], 1, dtype=float)
    return Rows(gather(rows.codes, kept), rows.labels[kept], weights)
