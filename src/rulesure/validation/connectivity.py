"""The splitting-connectivity bound (Vorontsov, 2010) for exact minimisation of training errors over a family.

Take a vector of m errors, with q vectors that are it plus one error, and with r errors that some vector with a subset
of its errors avoids. Under the pessimistic tie rule it can be picked only if those q rows are all in training and those
r rows all in test; and the pessimistic rule overfits at least as often as any other.
"""

from typing import Any

import numpy as np

from rulesure import theory
from rulesure.validation import bitsets

_PAIRS = 1 << 24  # compared between two chances for Ctrl-C


def count_links(vectors: np.ndarray, errors: np.ndarray) -> np.ndarray:
    """q and r, as vectors x 2, for distinct error vectors in the order of their error counts."""
    links = np.empty((len(vectors), 2), np.int64)
    step = max(1, _PAIRS // len(vectors))
    for first in range(0, len(vectors), step):
        bitsets.count_links(vectors, errors, first, links[first : first + step])
    return links


def connectivity_bound(total: int, train: int, errors: np.ndarray, links: np.ndarray, eps: Any, inclusive: bool) -> Any:
    """The sum over vectors of P[q rows in training, r rows in test] * P[gap > eps, given that]."""
    possible = (links <= [train, total - train]).all(axis=1)
    kinds, counts = np.unique(np.column_stack([errors, links])[possible], axis=0, return_counts=True)
    m, q, r = kinds.T
    placed = theory.hypergeometric_probability(total=total, train=train, errors=q, train_errors=q, log=True)
    placed += theory.hypergeometric_probability(total=total - q, train=train - q, errors=r, train_errors=0, log=True)
    limits = theory.tail_limit(total=total, train=train, errors=m, eps=np.asarray(eps)[..., None], inclusive=inclusive)
    tails = theory.lower_tail(total=total - q - r, train=train - q, errors=m - r, train_errors=limits, log=True)
    with np.errstate(under="ignore"):
        bound = (counts * np.exp(placed + tails)).sum(axis=-1)
    return bound if bound.ndim else float(bound)
