"""Columns that should not be trusted: identifiers, and columns that give the target away."""

import numpy as np

from rulesure._arguments import Stream, generator
from rulesure._compiled import kernel, step
from rulesure.search.binning import Binned
from rulesure.search.sampling import Rows, thin
from rulesure.search.terms import MISSING_CODE
from rulesure.table.identifiers import DISTINCT_SHARE, LEAST_ROWS, is_identifier

_SCREENED_ROWS = 4000
_LEAK_ENTROPY = 0.06  # a leak leaves less than this share of the target's entropy


def drop_identifiers(binned: Binned) -> list[str]:
    """Blank the columns that name rows instead of describing them, and return their names.

    A table's only column stays: there is nothing else that its user could have meant.
    """
    if len(binned.census) == 1:
        return []
    values, distinct = binned.census.T
    suspects = np.flatnonzero((distinct >= DISTINCT_SHARE * values) & (values >= LEAST_ROWS)).tolist()
    found = [j for j in suspects if _may_be_whole(binned, j) and is_identifier(binned.table.column(j))]
    binned.bins.codes[found] = MISSING_CODE
    return [binned.table.sources[j].name for j in found]


def _may_be_whole(binned: Binned, j: int) -> bool:
    return j not in binned.extremes or all(map(float.is_integer, binned.extremes[j][1:4, 0].tolist()))


def find_leaks(binned: Binned, labels: np.ndarray, n_classes: int) -> list[str]:
    """The columns whose bins alone all but settle the class."""
    if len(labels) < 2 * LEAST_ROWS:
        return []
    codes = binned.bins.codes
    if len(labels) > _SCREENED_ROWS:
        codes, labels, _ = thin(Rows(codes, labels, np.empty(0)), _SCREENED_ROWS, generator(0, Stream.LEAKS))
    counts = np.bincount(labels, minlength=n_classes)
    prior = counts / counts.sum()
    allowed = _LEAK_ENTROPY * -(counts @ np.log(prior + 1e-300))
    leaks = np.empty(len(binned.census), bool)
    _mark_leaks(codes, binned.bins.nominal, labels, prior, allowed, leaks)
    return [binned.table.sources[j].name for j in leaks.nonzero()[0].tolist()] if allowed > 1 else []


@kernel
def _mark_leaks(
    table: np.ndarray, nominal: np.ndarray, labels: np.ndarray, prior: np.ndarray, allowed: float, leaks: np.ndarray
) -> None:
    """Mark the columns whose bins predict the labels with a total log loss below `allowed`.

    Each row is predicted from the others in its bin, so that small bins gain nothing by chance. Neighbouring bins that
    hold one and the same class count as one.
    """
    counts = np.empty((256, len(prior)), np.int32)
    for column in range(len(leaks)):
        codes, loss, run, run_label = table[column], 0.0, 0, 0
        for code in range(256):
            for label in range(len(prior)):
                counts[code, label] = 0
        for row in range(len(labels)):
            counts[codes[row], labels[row]] += 1
        for code in range(256):
            size = 0
            for label in range(len(prior)):
                size += counts[code, label]
            for label in range(len(prior) if size and loss <= allowed else 0):
                count = counts[code, label]
                joins = count == size and label == run_label and run > 0 and not nominal[column]
                if joins:  # undo the run's loss, and count it with this bin
                    loss -= _loss(run, run, prior[label])
                if count:
                    run, run_label = (count + run * joins) * (count == size), label
                    loss += _loss(max(run, count), max(run, size), prior[label])
        leaks[column] = loss <= allowed


@step
def _loss(count: int, size: int, prior: float) -> float:
    return -count * np.log((count - 1 + 0.1 * prior) / (size - 0.9))
