"""The splits of a table into training and test rows: all of them where they are few, otherwise a random sample."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from rulesure._arguments import check_seed, whole_number
from rulesure.errors import RulesureError
from rulesure.validation.inputs import count_train, encode

_MAX_SPLITS = 100_000_000


@dataclass(frozen=True)
class Batch:
    """Consecutive splits. Iterating gives each one's training and test row numbers, in table order."""

    numbers: range
    n_rows: int
    train_sets: np.ndarray  # splits x words, as in `bitsets`

    def __iter__(self) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        for words in self.train_sets:
            in_train = np.unpackbits(words.view(np.uint8), count=self.n_rows, bitorder="little").view(bool)
            yield np.flatnonzero(in_train), np.flatnonzero(~in_train)


class Splits:
    """Splits of `n_rows` rows, every one equally likely. They serve as the `cv` of scikit-learn's functions too.

    If there are at most `n_splits` different splits, each comes once and `exact` is true. Otherwise `n_splits` are
    drawn independently, and each depends on its number and the seed alone. `train_size` is a share or a count:
    of the rows or, given `groups`, of the groups, which stay whole.
    """

    def __init__(
        self, n_rows: int, *, train_size: float = 0.5, n_splits: int = 1000, groups: Any = None, random_state: Any = 0
    ) -> None:
        self.n_rows = self._n_units = whole_number("n_rows", n_rows, least=0)
        self.groups = None
        if groups is not None:
            names, self.groups = encode("groups", groups)
            if len(self.groups) != n_rows:
                raise RulesureError(f"groups has {len(self.groups):,} rows, but the table has {n_rows:,}")
            self._n_units = len(names)
        self._n_train = count_train(train_size, self._n_units, "rows" if groups is None else "groups")
        n_splits = whole_number("n_splits", n_splits, least=1, most=_MAX_SPLITS)
        possible = _count_subsets(self._n_units, self._n_train, n_splits)
        self.exact = possible <= n_splits
        self.n_splits = min(possible, n_splits)
        self.seed = check_seed(random_state)
        self._key = np.random.SeedSequence(self.seed).generate_state(1, np.uint64)[0]

    def __len__(self) -> int:
        return self.n_splits

    def __iter__(self) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        for numbers in ranges(self.n_splits, 64):
            yield from self.batch(numbers)

    def batch(self, numbers: range) -> Batch:
        """The splits with these consecutive numbers."""
        from rulesure.validation import bitsets  # a worker that only reads batches needs no Numba

        sets = np.zeros((len(numbers), -(-self._n_units // 64)), np.uint64)
        if self.exact:
            bitsets.list_subsets(self.n_splits, numbers.start, self._n_units, self._n_train, sets)
        else:
            bitsets.draw_subsets(self._key, numbers.start, self._n_units, self._n_train, sets)
        if self.groups is not None:
            group_sets, sets = sets, np.zeros((len(numbers), -(-self.n_rows // 64)), np.uint64)
            bitsets.spread_to_rows(group_sets, self.groups, sets)
        return Batch(numbers, self.n_rows, sets)


def ranges(n_splits: int, size: int) -> list[range]:
    """The splits' numbers, `size` at a time, or singly if that is 0."""
    size = max(size, 1)
    return [range(first, min(first + size, n_splits)) for first in range(0, n_splits, size)]


def _count_subsets(n_units: int, size: int, limit: int) -> int:
    """C(n_units, size), or some number above the limit if it is."""
    count = 1
    for taken in range(min(size, n_units - size)):
        count = count * (n_units - taken) // (taken + 1)
        if count > limit:
            break
    return count
