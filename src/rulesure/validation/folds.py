"""Folds for cross-validation, and the comparison of several models' losses on them.

A unit is what counts as independent: a row or, where there are groups, a group.
"""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from rulesure._arguments import Stream, check_seed, generator


def draw_folds(
    rows: np.ndarray, n_folds: int, strata: np.ndarray, groups: np.ndarray | None, random_state: Any
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """The training and test rows of each fold, in table order. There are no more folds than units, and none for one.

    Shuffled units are sorted by stratum (a group's is its first row's) and dealt like cards, so any class may be tiny.
    """
    unit_of_row: Any = slice(None)
    leaders = rows
    if groups is not None:
        _, first, unit_of_row = np.unique(groups[rows], return_index=True, return_inverse=True)
        leaders = rows[first]
    if len(leaders) < 2:
        return
    n_folds = min(n_folds, len(leaders))
    order = generator(check_seed(random_state), Stream.FOLDS).permutation(len(leaders))
    narrow = strata.astype(np.min_scalar_type(strata.max()))  # NumPy sorts short integers in linear time
    order = order[np.argsort(narrow[leaders[order]], kind="stable")]
    fold_of_unit = np.empty(len(leaders), np.int32)
    fold_of_unit[order] = np.arange(len(leaders)) % n_folds
    fold_of_row = fold_of_unit[unit_of_row]
    for fold in range(n_folds):
        held_out = fold_of_row == fold
        yield rows[~held_out], rows[held_out]


class PairedLosses:
    """Running sums that give each model's mean loss, and the standard error of its difference from the first's."""

    def __init__(self, n_models: int, n_rows: int, weights: np.ndarray | None, groups: np.ndarray | None) -> None:
        self._weights = np.ones(n_rows) if weights is None else weights / weights.max()
        self._groups = groups
        self._seen = np.zeros(n_rows, bool)  # by unit
        self._n_scored = 0  # exceeds n_units if folds overlap
        self._first_loss = self._weight = self._weight_squared = 0.0
        # With D a unit's weighted difference in loss and W its weight: the sums of D, D D and D W for each model.
        self._sums = np.zeros((n_models, 3))

    @property
    def n_units(self) -> int:
        """How many different units have been held out."""
        return int(np.count_nonzero(self._seen))

    def add(self, test: np.ndarray, losses: Iterable[np.ndarray]) -> None:
        """Count a fold, given each model's loss on each test row. Equal models may share one array."""
        weights = self._weights[test]
        units, unit_of_row = (
            (test, None) if self._groups is None else np.unique(self._groups[test], return_inverse=True)
        )

        def by_unit(values: np.ndarray) -> np.ndarray:
            return values if unit_of_row is None else np.bincount(unit_of_row, values)

        unit_weights = by_unit(weights)
        losses = iter(losses)
        first = previous = next(losses)
        sums = np.zeros(3)
        for model, loss in enumerate(losses, 1):
            if loss is not previous:
                difference = by_unit((loss - first) * weights)
                sums = np.array([difference.sum(), _dot(difference, difference), _dot(difference, unit_weights)])
            self._sums[model] += sums
            previous = loss
        self._first_loss += _dot(first, weights)
        self._weight += weights.sum()
        self._weight_squared += _dot(unit_weights, unit_weights)
        self._seen[units] = True
        self._n_scored += len(units)

    def means(self) -> np.ndarray:
        """NaN if nothing was held out."""
        if not self._n_scored:
            return np.full(len(self._sums), np.nan)
        return np.maximum(self._first_loss + self._sums[:, 0], 0) / self._weight

    def standard_errors(self) -> np.ndarray:
        """Of a ratio of sums over independent units; a unit that was held out several times counts once."""
        if self.n_units < 2:
            return np.full(len(self._sums), np.nan)
        total, squared, cross = self._sums.T
        mean = total / self._weight
        scatter = np.maximum(squared - 2 * mean * cross + mean**2 * self._weight_squared, 0)
        return np.sqrt(scatter * self._n_scored / (self.n_units - 1)) / self._weight


def _dot(left: np.ndarray, right: np.ndarray) -> float:
    return np.einsum("i,i", left, right)  # `@` would wake the BLAS threads, which then spin beside the next fit
