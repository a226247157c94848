"""One search and the count of its rules in a single call, so that threads seldom need the interpreter."""

import numpy as np

from rulesure._compiled import kernel, step
from rulesure._threads import Threads
from rulesure.search.beam import BeamSearch, Shape
from rulesure.search.criteria import Goal, beats
from rulesure.search.histogram import Exceptions
from rulesure.search.levels import Beam, expand, select
from rulesure.search.terms import Bins, cover, gather

TRAIN_COVERED, TRAIN_RIGHT, TEST_COVERED, TEST_RIGHT = range(4)


class Trial(BeamSearch):
    """Searches on the `train` rows of a table, without prices or thrift. Every row has weight 1."""

    def __init__(self, bins: Bins, train: np.ndarray, test: np.ndarray, shape: Shape) -> None:
        self._bins = bins._replace(codes=gather(bins.codes, train.astype(np.uint32)))
        self._held = gather(bins.codes, test.astype(np.uint32))
        super().__init__(self._bins, shape, Threads(1))

    def count(self, goal: Goal, train_own: np.ndarray, test_own: np.ndarray, counts: np.ndarray) -> int:
        """Fill `counts`, rules x 4, for the best rules, best first; and return the number of candidates scored.

        `train_own` and `test_own` say which rows are of the class. Each rule is richer in it than the training rows
        are, and covers other training rows than the rest. `counts` must come filled with zeros.
        """
        return _search_and_count(
            self._bins, self._exceptions, self._beam, goal, train_own, self._held, test_own, counts
        )


@kernel
def _search_and_count(
    bins: Bins,
    exceptions: Exceptions,
    beam: Beam,
    goal: Goal,
    train_own: np.ndarray,
    held: np.ndarray,
    test_own: np.ndarray,
    counts: np.ndarray,
) -> int:
    sums, every_row = np.empty((len(train_own), 2)), np.empty(0, np.uint8)
    zero = int(np.int64(0))  # a literal would have `expand` and `select` compiled again
    for row in range(len(train_own)):
        sums[row, 0], sums[row, 1] = train_own[row], 1.0
    waiting = np.empty((len(beam.nodes), 2), np.int64)  # by level: the next finalist, and their number
    for level in range(len(waiting)):
        waiting[level, 0] = waiting[level, 1] = 0
    beam.nodes[0, 0].signal, beam.nodes[0, 0].mass = goal.signal, goal.mass
    count, scored = zero + 1, 0
    for level in range(len(waiting) - 1):
        expand(bins, exceptions, beam, goal, sums, every_row, level, count, zero, len(bins.nominal))
        waiting[level + 1, 1], _, candidates = select(beam, goal, level, count)
        count, scored = min(waiting[level + 1, 1], len(beam.offers)), scored + candidates
        if count == 0:
            break

    masks, mask = np.empty((len(counts), len(train_own)), np.uint8), np.empty(len(test_own), np.uint8)
    found = 0
    while found < len(counts):
        level = _best_level(beam, waiting)
        if level == 0:
            break
        node, rule = beam.nodes[level, waiting[level, 0]], beam.rules[level, waiting[level, 0], :level]
        waiting[level, 0] += 1
        if node.signal * goal.mass <= node.mass * goal.signal:
            continue
        cover(bins.codes, rule, level, every_row, masks[found])
        counts[found, TRAIN_COVERED], counts[found, TRAIN_RIGHT] = node.mass, node.signal
        if _is_repeated(masks, counts, found):
            counts[found, TRAIN_COVERED] = counts[found, TRAIN_RIGHT] = 0
            continue
        cover(held, rule, level, every_row, mask)
        counts[found, TEST_COVERED], counts[found, TEST_RIGHT] = _tally(mask, test_own)
        found += 1
    return scored


@step
def _best_level(beam: Beam, waiting: np.ndarray) -> int:
    """The level whose next finalist is the best, the lowest of equals; 0 if none is left."""
    best, value = 0, -np.inf
    for level in range(1, len(waiting)):
        if waiting[level, 0] < waiting[level, 1] and beats(beam.nodes[level, waiting[level, 0]].value, value):
            best, value = level, beam.nodes[level, waiting[level, 0]].value
    return best


@step
def _is_repeated(masks: np.ndarray, counts: np.ndarray, last: int) -> bool:
    for earlier in range(last):
        if counts[earlier, TRAIN_COVERED] == counts[last, TRAIN_COVERED]:
            differences = 0
            for row in range(masks.shape[1]):
                differences += masks[earlier, row] ^ masks[last, row]
            if differences == 0:
                return True
    return False


@step
def _tally(mask: np.ndarray, own: np.ndarray) -> tuple[int, int]:
    covered = right = 0
    for row in range(len(mask)):
        covered, right = covered + mask[row], right + (mask[row] & own[row])
    return covered, right
