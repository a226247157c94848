"""The searches of an audit: every split with the real labels, then a few of the same splits with each shuffle."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rulesure._arguments import Stream, generator
from rulesure.search.beam import Shape
from rulesure.search.criteria import Goal
from rulesure.search.exact.merit import CRITERIA
from rulesure.search.heldout.trial import TRAIN_COVERED, TRAIN_RIGHT, Trial
from rulesure.search.terms import Bins
from rulesure.theory import upper_tail
from rulesure.validation.splits import Batch, Splits

_FISHER_RIVALS = 100


class Tally(NamedTuple):
    """What some runs found. Each array starts with runs x classes."""

    counts: np.ndarray  # then rules x the four counts of `Trial`; zeros where a search found fewer rules
    train_own: np.ndarray  # training rows of the class
    scored: np.ndarray  # candidates

    def take(self, runs: slice | np.ndarray) -> "Tally":
        return Tally(*(part[runs] for part in self))


class Schedule:
    """Runs by number. The splits come first; after them, shuffle by shuffle, the `tested` ones again."""

    def __init__(self, splits: Splits, n_shuffles: int, n_tested: int) -> None:
        self.n_rows, self.n_shuffles, self.splits = splits.n_rows, n_shuffles, splits
        n_tested = min(n_tested, len(splits))
        # Listed splits are in order, and the first few hardly differ.
        self.tested = np.arange(n_tested) * (len(splits) // n_tested if splits.exact else 1)
        self._sets = np.concatenate([splits.batch(range(n, n + 1)).train_sets for n in self.tested.tolist()])

    def __len__(self) -> int:
        return len(self.splits) + self.n_shuffles * len(self.tested)

    def batch(self, numbers: range) -> Batch:
        real = range(len(self.splits))[numbers.start : numbers.stop]
        again = np.arange(numbers.start + len(real), numbers.stop) - len(self.splits)
        sets = [self.splits.batch(real).train_sets] if real else []
        return Batch(numbers, self.n_rows, np.concatenate([*sets, self._sets[again % len(self.tested)]]))

    def shuffle(self, number: int) -> int:
        """Which shuffle a run belongs to, from 0; negative for the real labels."""
        return max(-1, (number - len(self.splits)) // len(self.tested))


@dataclass(frozen=True, slots=True)
class Search:
    """The table and the search, as they are sent to a worker. The bins were chosen without the labels."""

    bins: Bins
    labels: np.ndarray
    classes: list[int]  # to find rules for
    shape: Shape
    criterion: str
    n_rules: int
    least_rows: float  # that a rule must cover in training
    schedule: Schedule

    def __call__(self, batch: Batch) -> list[Tally]:
        # Fisher's score has no cheap form, so it chooses among the best rules by entropy, which approaches it.
        fisher, shape = self.criterion == "fisher", self.shape
        n_kept = self.n_rules + _FISHER_RIVALS * fisher
        size = len(batch.numbers), len(self.classes)
        tally = Tally(np.zeros((*size, self.n_rules, 4), np.int32), np.zeros(size, np.int64), np.zeros(size, np.int64))
        labels, current = self.labels, -1
        for run, (train, test) in enumerate(batch):
            if (shuffle := self.schedule.shuffle(batch.numbers[run])) != current:
                labels, current = shuffled(self.labels, self.schedule.splits.seed, shuffle), shuffle
            trial, train_labels, test_labels = Trial(self.bins, train, test, shape), labels[train], labels[test]
            counts = np.zeros((len(self.classes), n_kept, 4), np.int32)
            for position, label in enumerate(self.classes):
                own = train_labels == label
                tally.train_own[run, position] = signal = np.count_nonzero(own)
                if 0 < signal < len(train):
                    goal = Goal(CRITERIA[self.criterion], float(signal), float(len(train)), self.least_rows)
                    tally.scored[run, position] = trial.count(goal, own, test_labels == label, counts[position])
            tally.counts[run] = _by_fisher(counts, tally.train_own[run], len(train), self.n_rules) if fisher else counts
        return [tally]


def shuffled(labels: np.ndarray, seed: int, shuffle: int) -> np.ndarray:
    return generator(seed, Stream.FIRST_SHUFFLE + shuffle).permutation(labels)


def _by_fisher(counts: np.ndarray, own: np.ndarray, n_rows: int, n_rules: int) -> np.ndarray:
    covered, right = counts[..., TRAIN_COVERED], counts[..., TRAIN_RIGHT]
    tails = upper_tail(total=n_rows, train=covered, errors=own[:, None], train_errors=right, log=True)
    best = np.argsort(np.where(covered > 0, tails, np.inf), axis=1, kind="stable")[:, :n_rules]
    return np.take_along_axis(counts, best[..., None], axis=1)
