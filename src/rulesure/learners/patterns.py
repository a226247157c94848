"""Rows grouped by their class and by which rules fire on them.

Such rows have the same scores, so weights are fitted on patterns, which are often ten times fewer. Each rule of a vote
has a slot: one bit in every pattern. Patterns are numbered in an order that does not depend on the order of the rows.
"""

from typing import NamedTuple

import numpy as np

from rulesure._bits import list_rows
from rulesure._compiled import kernel, step


class Patterns(NamedTuple):
    """Arrays by pattern have room for one pattern a row. `size[0]` of them are in use."""

    of_row: np.ndarray
    size: np.ndarray
    label: np.ndarray
    n_rows: np.ndarray
    weight: np.ndarray
    fired: np.ndarray  # uint32, slot // 32 x pattern
    odds: np.ndarray  # with more than two classes, the sum of exp(score) over them
    slopes: np.ndarray  # the negative gradient and the curvature of one row's loss, for the class fitted last


def by_class(labels: np.ndarray, weights: np.ndarray, n_classes: int, n_slots: int) -> Patterns:
    """The patterns before any rule. `weights` is empty for equal weights."""
    room = max(len(labels), n_classes)
    patterns = Patterns(
        of_row=labels.astype(np.uint32),
        size=np.array([n_classes]),
        label=np.empty(room, np.int16),
        n_rows=np.empty(room, np.int32),
        weight=np.empty(room),
        fired=np.zeros((n_slots // 32 + 1, room), np.uint32),
        odds=np.ones(room if n_classes > 2 else 0),
        slopes=np.empty((room, 2)),
    )
    patterns.label[:n_classes] = np.arange(n_classes)
    patterns.n_rows[:n_classes] = np.bincount(labels, minlength=n_classes)
    patterns.weight[:n_classes] = (
        np.bincount(labels, weights, n_classes) if len(weights) else patterns.n_rows[:n_classes]
    )
    return patterns


@kernel
def assign_slot(patterns: Patterns, slot: int, mask: np.ndarray, weights: np.ndarray, by_label: np.ndarray) -> None:
    """Let `slot` fire on the rows of `mask`, splitting the patterns that it covers in part.

    Writes the covered weight of each class to `by_label`.
    """
    of_row, count = patterns.of_row, patterns.size[0]
    rows = np.empty(len(mask), np.uint32)
    rows = rows[: list_rows(mask, rows)]
    inside, weight = np.empty(count, np.uint32), np.empty(count if len(weights) else 0)
    for pattern in range(count):
        inside[pattern] = 0
    for label in range(len(by_label)):
        by_label[label] = 0.0
    for pattern in range(len(weight)):
        weight[pattern] = 0.0
    for row in rows:
        inside[of_row[row]] += 1
        if len(weights):
            weight[of_row[row]] += weights[row]

    word, bit = patterns.fired[slot // 32], np.uint32(1 << slot % 32)
    for pattern in range(patterns.size[0]):
        word[pattern] &= ~bit
        if inside[pattern] == 0:
            continue
        target, covered = pattern, weight[pattern] if len(weights) else float(inside[pattern])
        if inside[pattern] < patterns.n_rows[pattern]:
            target, count = count, count + 1
            _split_off(patterns, pattern, target, inside[pattern], covered)
        word[target] |= bit
        by_label[patterns.label[pattern]] += covered
        inside[pattern] = target
    patterns.size[0] = count
    for row in rows:
        of_row[row] = inside[of_row[row]]


@step
def _split_off(patterns: Patterns, source: int, target: int, n_rows: int, weight: float) -> None:
    patterns.label[target] = patterns.label[source]
    patterns.n_rows[target], patterns.weight[target] = n_rows, weight
    patterns.n_rows[source] -= n_rows
    patterns.weight[source] = max(patterns.weight[source] - weight, 0.0)
    for word in range(len(patterns.fired)):
        patterns.fired[word, target] = patterns.fired[word, source]
    if len(patterns.odds):
        patterns.odds[target] = patterns.odds[source]


@kernel
def spread(patterns: Patterns, weights: np.ndarray, sums: np.ndarray) -> tuple[float, float]:
    """Write every row's weighted slopes to `sums`, and return their totals."""
    slopes, signal, mass = patterns.slopes, 0.0, 0.0
    for row in range(len(sums)):
        pattern, weight = patterns.of_row[row], weights[row] if len(weights) else 1.0
        sums[row, 0], sums[row, 1] = weight * slopes[pattern, 0], weight * slopes[pattern, 1]
    for pattern in range(patterns.size[0]):
        signal += patterns.weight[pattern] * slopes[pattern, 0]
        mass += patterns.weight[pattern] * slopes[pattern, 1]
    return signal, mass


@kernel
def sample(
    patterns: Patterns, weights: np.ndarray, start: float, rows: np.ndarray, sums: np.ndarray
) -> tuple[int, float, float]:
    """Draw at most `len(rows)` rows, by chances that grow with the gradient; return their number and totals.

    Their slopes in `sums` are divided by those chances, so every sum over the sample is unbiased. It favours the rows
    that the vote gets wrong, such as a rare class or what a rare rule would cover. The draw is systematic from `start`.
    """
    slopes, gradient, total = patterns.slopes, 0.0, 0.0
    for pattern in range(patterns.size[0]):
        gradient += patterns.weight[pattern] * abs(slopes[pattern, 0])
        total += patterns.weight[pattern]
    floor = 0.2 * gradient / total
    rate, count, due = (len(rows) - 2) / (1.2 * gradient), 0, start
    for row in range(len(patterns.of_row)):
        weight = weights[row] if len(weights) else 1.0
        due += min(1.0, (abs(slopes[patterns.of_row[row], 0]) + floor) * weight * rate)
        rows[count] = row
        count = min(int(due), len(rows) - 1)
    signal = mass = 0.0
    for position in range(count):
        pattern, weight = patterns.of_row[rows[position]], weights[rows[position]] if len(weights) else 1.0
        weight /= min(1.0, (abs(slopes[pattern, 0]) + floor) * weight * rate)
        sums[position, 0], sums[position, 1] = weight * slopes[pattern, 0], weight * slopes[pattern, 1]
        signal, mass = signal + sums[position, 0], mass + sums[position, 1]
    return count, signal, mass
