"""A sample of a long table's rows that stands for all of them."""

from typing import NamedTuple

import numpy as np

from rulesure._arguments import Stream, generator
from rulesure.search.terms import gather

SAMPLING_ROWS = 2**15  # up to this many, bins and searches see every row, and the rows' order does not matter


class Rows(NamedTuple):
    codes: np.ndarray
    labels: np.ndarray
    weights: np.ndarray  # empty where all are 1


def spaced_rows(n_rows: int, size: int, seed: int) -> np.ndarray:
    """One random row from each of `size` equal stretches. A fixed step could keep time with a pattern in the rows."""
    return ((np.arange(size) + generator(seed, Stream.BINS).random(size)) * (n_rows / size)).astype(np.intp)


def thin(rows: Rows, size: int, random: np.random.Generator) -> Rows:
    kept, weights = thin_out(rows.labels, rows.weights, size, random)
    return Rows(gather(rows.codes, kept), rows.labels[kept], weights)


def thin_out(
    labels: np.ndarray, weights: np.ndarray, size: int, random: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """About `size` rows, and the weights with which they stand for all.

    Each class gets the same quota, so rare classes stay whole. Half of a quota goes by weight, so heavy rows stay too.
    """
    counts = np.bincount(labels)
    ascending = np.sort(counts)
    quota = ((size - np.cumsum(ascending) + ascending) / np.arange(len(counts), 0, -1)).max()
    chances = (quota / np.maximum(counts, 1)).astype(np.float32)[labels]
    if len(weights):
        means = np.bincount(labels, weights) / np.maximum(counts, 1)
        np.multiply(chances, (1 + weights / means[labels]) / 2, out=chances, where=chances < 1)
    kept = np.flatnonzero(random.random(len(chances), np.float32) < chances).astype(np.uint32)
    return kept, (weights[kept] if len(weights) else 1.0) / np.minimum(chances[kept], 1, dtype=float)
