"""Exact complete cross-validation of k nearest neighbours, without running a split (Mullin and Sukthankar, 2000).

Each row orders the others once. When it is a test row, its K voters are the first K training rows of that order, and
the chance that they lie deep in it falls geometrically: only the first few dozen ranks matter.
"""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from sklearn.neighbors import NearestNeighbors
from sklearn.utils import check_array

from rulesure import theory
from rulesure._arguments import whole_number
from rulesure._progress import progress_bar
from rulesure._threads import Threads
from rulesure.errors import RulesureError
from rulesure.validation import inputs, votes

_NEGLIGIBLE = 1e-17  # the chance of all the ranks that are left out
_CELLS = 1 << 19  # neighbours held at a time
_MAX_TABLE = 50_000_000
_SPARE_RANKS = 4  # fetched past the last that matters, to see whether it ends a run of equal distances


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class NeighborsCV:
    """The mean test error of k-NN over all splits. With several `n_neighbors`, the errors' last axis follows them."""

    n_neighbors: Any
    train_rows: int
    row_errors: np.ndarray  # each row's chance of an error when it is a test row
    profile: np.ndarray  # compactness: at j, the share of rows whose neighbour j + 1 has another label
    exact: bool = True

    @property
    def mean_test_error(self) -> Any:
        """Q_c: a float, or an array for several `n_neighbors`."""
        means = self.row_errors.mean(axis=0)
        return means if means.ndim else float(means)

    @property
    def best_n_neighbors(self) -> int:
        """The first of `n_neighbors` with the least error."""
        return int(np.ravel(self.n_neighbors)[np.argmin(self.mean_test_error)])

    def __repr__(self) -> str:
        error = np.min(self.mean_test_error)
        return f"<NeighborsCV, exact over all splits: test error {error:.4f} at n_neighbors={self.best_n_neighbors}>"

    def _repr_html_(self) -> str:
        from rulesure.report import notebook_view

        return notebook_view(self)


def neighbors_cv(
    X: Any,
    y: Any,
    *,
    n_neighbors: Any = 5,
    train_size: float = 0.5,
    metric: Any = "euclidean",
    profile_length: int = 0,
    n_jobs: int | None = None,
    progress: bool | None = None,
) -> NeighborsCV:
    """The test error of an unweighted vote of `n_neighbors` (a number, or several), averaged over all splits.

    Equally distant rows rank in table order, and a tied vote goes to the lowest label. `metric` is scikit-learn's,
    "precomputed" included. The profile covers the ranks that affect the result, and at least `profile_length`.
    """
    n_rows = inputs.count_rows(X, y=y)
    labels = inputs.encode("y", y)[1]
    train = inputs.count_train(train_size, n_rows)
    asked = [whole_number("n_neighbors", size, least=1) for size in np.ravel(n_neighbors).tolist()]
    if not asked or max(asked) > train:
        raise RulesureError(f"n_neighbors must be from 1 to the {train:,} training rows, not {n_neighbors!r}")
    sizes, place = np.unique(asked, return_inverse=True)
    scales, binomial = _rank_scales(n_rows, train, sizes)
    depth = min(max(len(scales) - 1, whole_number("profile_length", profile_length, least=0)), n_rows - 1)

    row_errors, differing = np.zeros((n_rows, len(sizes))), np.zeros(depth)
    threads = Threads(n_jobs)
    with progress_bar("Rows", n_rows, show=progress) as update:
        try:
            X = check_array(
                X, accept_sparse="csr" if metric != "precomputed" else False, dtype=np.float64, input_name="X"
            )
            index = NearestNeighbors(metric=metric, n_jobs=threads.count).fit(X)
        except (TypeError, ValueError) as error:
            raise RulesureError(f"cannot measure distances: {str(error).splitlines()[0]}") from None
        for rows in _slices(n_rows, min(_CELLS // depth, 4096)):
            queries, copy_of = _distinct(X[rows])
            ranked = labels[_others(_nearest(index, queries, depth + 1, depth + 1 + _SPARE_RANKS)[copy_of], rows)]
            differing += (ranked != labels[rows, None]).sum(axis=0)
            voters = np.ascontiguousarray(ranked[:, : len(scales) - 1])
            add = partial(_add_losses, labels[rows], voters, sizes, scales, binomial, row_errors[rows])
            threads.map(add, _slices(len(ranked), 64))
            update(rows.stop)

    several = np.ndim(n_neighbors) > 0
    return NeighborsCV(
        n_neighbors=np.array(asked) if several else asked[0],
        train_rows=train,
        row_errors=np.minimum(row_errors[:, place if several else 0], 1),
        profile=differing / n_rows,
    )


def _rank_scales(n_rows: int, train: int, sizes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The `scales` and `binomial` of `votes.add_losses`, down to the last rank that matters."""
    others, depth = n_rows - 1, int(sizes[-1])
    while (
        depth < others
        and theory.lower_tail(total=others, train=train, errors=depth + 1, train_errors=sizes[-1]) > _NEGLIGIBLE
    ):
        depth = min(depth + 1 + depth // 8, others)
    if depth * int(sizes[-1]) > _MAX_TABLE:
        raise RulesureError(
            f"n_neighbors of {sizes[-1]:,} among {train:,} of {n_rows:,} rows is too large to sum exactly"
        )
    ranks = np.arange(depth + 1)[:, None]
    chances = theory.hypergeometric_probability(total=others, train=train, errors=ranks, train_errors=sizes)
    chances *= np.where(ranks < others, (train - sizes) / np.maximum(others - ranks, 1), 1)  # the next row trains
    binomial = votes.binomial_table(depth, int(sizes[-1]), train / n_rows)
    return np.divide(chances, binomial[:, sizes], out=np.zeros_like(chances), where=chances > _NEGLIGIBLE**2), binomial


def _distinct(queries: Any) -> tuple[Any, Any]:
    """The distinct rows, and each row's place among them. Copies are slow to search, and need only one search."""
    if not isinstance(queries, np.ndarray):
        return queries, slice(None)
    as_bytes = np.ascontiguousarray(queries).view(f"V{queries[0].nbytes}").ravel()
    _, first, copy_of = np.unique(as_bytes, return_index=True, return_inverse=True)
    return queries[first], copy_of


def _nearest(index: NearestNeighbors, queries: Any, count: int, fetch: int) -> np.ndarray:
    """The `count` nearest rows of each query, by distance and then row number."""
    fetch = min(fetch, index.n_samples_fit_)
    nearest = np.empty((queries.shape[0], count), np.intp)
    for part in _slices(len(nearest), 2 * _CELLS // fetch):
        distances, rows = index.kneighbors(queries[part], fetch)
        tied = np.flatnonzero((distances[:, 1:] == distances[:, :-1]).any(axis=1))
        rows[tied] = np.take_along_axis(rows[tied], np.lexsort((rows[tied], distances[tied])), axis=1)
        nearest[part] = rows[:, :count]
        # Where a run of equal distances goes past what was fetched, its first rows may be missing.
        cut = part.start + np.flatnonzero(distances[:, count - 1] == distances[:, -1])
        if len(cut) and fetch < index.n_samples_fit_:
            nearest[cut] = _nearest(index, queries[cut], count, 4 * fetch)
    return nearest


def _others(nearest: np.ndarray, rows: slice) -> np.ndarray:
    """Each row's nearest without the row itself or, if its copies crowded it out, without the last."""
    dropped = nearest == np.arange(rows.start, rows.stop)[:, None]
    dropped[:, -1] |= ~dropped.any(axis=1)
    return nearest[~dropped].reshape(len(nearest), -1)


def _add_losses(
    labels: np.ndarray, ranked: np.ndarray, sizes: Any, scales: Any, binomial: Any, out: np.ndarray, part: slice
) -> None:
    votes.add_losses(labels[part], ranked[part], sizes, scales, binomial, out[part])


def _slices(length: int, size: int) -> list[slice]:
    size = max(size, 1)
    return [slice(start, min(start + size, length)) for start in range(0, length, size)]
