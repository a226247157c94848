"""A sample of a long table's rows that stands for all of them."""

from typing import NamedTuple

import numpy as np

from rulesure.search.terms import gather


class Rows(NamedTuple):
    codes: np.ndarray
    labels: np.ndarray
    weights: np.ndarray  # empty where all are 1


def thin(rows: Rows, size: int, random: np.random.Generator) -> Rows:
    """About `size` rows, weighted to stand for all. Each class gets the same quota, so rare classes stay whole."""
    counts = np.bincount(rows.labels)
    ascending = np.sort(counts)
    quota = ((size - np.cumsum(ascending) + ascending) / np.arange(len(counts), 0, -1)).max()
    chances = np.minimum(1, quota / np.maximum(counts, 1)).astype(np.float32)
    kept = np.flatnonzero(random.random(len(rows.labels), np.float32) < chances[rows.labels]).astype(np.uint32)
    labels = rows.labels[kept]
    weights = (rows.weights[kept] if len(rows.weights) else 1.0) / chances[labels].astype(float)
    return Rows(gather(rows.codes, kept), labels, weights)
