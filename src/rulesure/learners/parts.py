"""Parts of the training table: the rows that a leaf holds, or that a list's rules have left.

Searches may see a sample of a part, but its class counts are always of all its rows.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import xlogy

from rulesure._arguments import Stream, generator
from rulesure.learners.training import Training
from rulesure.search.sampling import SAMPLING_ROWS, thin_out
from rulesure.search.terms import COLUMN, Bins, fires, gather

SAMPLE_ROWS = 2**14  # a search sees about this many rows of a long table's part
LEAST_SIGNAL = 1 - 1e-9  # rows' worth of error that a rule or a split must explain, which one odd row never does

_PRICE = 0.6
_ROUNDING = 1e-12  # of the total weight: with huge weights, a smaller gain may be rounding alone


class Part(NamedTuple):
    rows: np.ndarray
    labels: np.ndarray
    weights: np.ndarray  # empty where all are 1
    counts: np.ndarray  # by class, with the class weights


class View(NamedTuple):
    """A part's rows, or a sample that stands for them, as the search takes them."""

    bins: Bins
    labels: np.ndarray
    weights: np.ndarray
    counts: np.ndarray
    sums: np.ndarray

    def seek(self, classes: np.ndarray) -> float:
        """Make the signal in `sums` that of a mask's classes, and return its total."""
        np.multiply(classes.take(self.labels), self.sums[:, 1], out=self.sums[:, 0])
        return float(self.counts @ classes)

    def sides(self, terms: np.ndarray) -> np.ndarray:
        return count_sides(fires(self.bins.codes, terms), self.labels, self.weights, len(self.counts))


class Divider:
    def __init__(self, training: Training, seed: int) -> None:
        self.bins = training.binned.bins
        labels, by_class = training.examples.labels.codes, training.class_weights
        counts = training.counts if by_class is None else training.counts * by_class
        self.whole = Part(np.arange(len(labels), dtype=np.uint32), labels, training.weights, counts)
        self._random = generator(seed, Stream.SEARCH) if len(labels) > SAMPLING_ROWS else None

    def view(self, part: Part, columns: list[int] | None = None) -> View:
        """With `columns`, its bins have those alone."""
        rows, labels, weights, counts = part
        if self._random is not None and len(rows) > SAMPLE_ROWS:
            kept, weights = thin_out(labels, weights, SAMPLE_ROWS, self._random)
            rows, labels = rows.take(kept), labels.take(kept)
            counts = np.bincount(labels, weights, len(counts))
        bins = self.bins
        if columns is not None:
            starts = np.append(0, np.diff(bins.starts)[columns].cumsum()).astype(bins.starts.dtype)
            bins = Bins(self._pick(columns, rows), starts, bins.nominal[columns])
        elif rows is not self.whole.rows:
            bins = bins._replace(codes=gather(bins.codes, rows))
        sums = np.empty((len(rows), 2))
        sums[:, 1] = weights if len(weights) else 1.0
        return View(bins, labels, weights, counts, sums)

    def fires(self, part: Part, terms: np.ndarray) -> np.ndarray:
        if 8 * len(part.rows) > len(self.whole.rows):  # testing every row is many times quicker than picking one
            mask = fires(self.bins.codes, terms)
            return mask if part is self.whole else mask.take(part.rows)
        own = terms.copy()
        own[:, COLUMN] = np.arange(len(terms))
        return fires(self._pick(terms[:, COLUMN].tolist(), part.rows), own)

    def has_missing(self, part: Part, column: int) -> bool:
        codes = self.bins.codes[column]
        return not (codes.all() or codes.take(part.rows).all())

    def _pick(self, columns: list[int], rows: np.ndarray) -> np.ndarray:
        return np.concatenate([gather(self.bins.codes[j : j + 1], rows) for j in columns])


def count_sides(mask: np.ndarray, labels: np.ndarray, weights: np.ndarray, n_classes: int) -> np.ndarray:
    """The class counts inside a mask, and outside it."""
    keys = labels + ~mask * np.int16(n_classes)
    return np.bincount(keys, weights if len(weights) else None, 2 * n_classes).reshape(2, -1).astype(float)


def select(part: Part, mask: np.ndarray, counts: np.ndarray) -> Part:
    kept = mask.nonzero()[0]
    weights = part.weights.take(kept) if len(part.weights) else part.weights
    return Part(part.rows.take(kept), part.labels.take(kept), weights, counts)


def loss(counts: np.ndarray) -> np.ndarray:
    """The log loss, in nats, of rows that are answered with their own class shares. Classes are the last axis."""
    total = counts.sum(axis=-1)
    return xlogy(total, total) - xlogy(counts, counts).sum(axis=-1)


def term_price(training: Training) -> float:
    """The nats that a term must gain. The best of n useless terms gains about log n, if they are independent."""
    terms = np.minimum(np.diff(training.binned.bins.starts), training.binned.census[:, 1]) - 1
    return _PRICE * math.log(max(terms.clip(0).sum(), 2)) + _ROUNDING * float(training.weights.sum())


def explains_a_row(sides: np.ndarray) -> bool:
    """Whether a split moves a whole row's worth of some class."""
    totals = sides.sum(axis=0)
    return bool(abs(sides[0] - totals * (sides[0].sum() / totals.sum())).max() >= LEAST_SIGNAL)
