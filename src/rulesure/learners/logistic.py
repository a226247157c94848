"""Ridge logistic regression for the bias and rule weights of one class, the other classes held still.

With two classes that is the whole model: class 1 has all the rules, and a negative weight votes for class 0. With more,
fitting each class in turn is block coordinate descent on the multinomial loss.

A block is an array of `WEIGHT` records. The first is the bias, which fires everywhere and has no slot.
"""

import math

import numpy as np

from rulesure._compiled import kernel, reducing_step, small_step, step
from rulesure.learners.patterns import Patterns

# `stiffness` multiplies the ridge, and `fitted` is the value that the patterns' odds were computed with.
WEIGHT = np.dtype([("slot", "i8"), ("stiffness", "f8"), ("value", "f8"), ("fitted", "f8")])

_TILE = 512
_MAX_STEPS = 50


@kernel
def refit(patterns: Patterns, block: np.ndarray, label: int, ridge: float, tolerance: float) -> float:
    """Take Newton steps until one moves no score by more than `tolerance`. Returns the largest move of the first."""
    size, first = len(block), -1.0
    hessian, vector, scores = np.empty((size, size)), np.empty(size), np.empty(patterns.size[0])
    tile = np.empty((size + 1, _TILE), np.float32)
    _add_odds(patterns, block, -1.0, vector, scores)
    for _ in range(_MAX_STEPS):
        for position in range(size):
            vector[position] = block[position].value
        _score(patterns.fired, block, vector, scores)
        _find_slopes(patterns, label, scores)
        _differentiate(patterns, block, ridge, vector, hessian, scores, tile)
        _solve(hessian, vector)
        _score(patterns.fired, block, vector, scores)
        largest = 0.0
        for move in scores:
            largest = max(largest, abs(move))
        # The curvature changes at most e-fold for each unit of score, so a step shortened like this lowers the loss.
        length = 1.0 if largest <= 1 else (1 + math.log(largest)) / largest
        for position in range(size):
            block[position].value += length * vector[position]
        first = largest if first < 0 else first
        if largest <= tolerance:
            break
    for pattern in range(len(scores)):
        patterns.slopes[pattern, 0] -= patterns.slopes[pattern, 1] * scores[pattern]  # the last step, to first order
    _settle(patterns, block, vector, scores)
    return first


@kernel
def update_odds(patterns: Patterns, block: np.ndarray) -> None:
    """Bring the patterns' odds up to date with the block's values."""
    weights, scores = np.empty(len(block)), np.empty(patterns.size[0])
    _add_odds(patterns, block, -1.0, weights, scores)
    _settle(patterns, block, weights, scores)


@step
def _settle(patterns: Patterns, block: np.ndarray, weights: np.ndarray, scores: np.ndarray) -> None:
    for position in range(len(block)):
        block[position].fitted = block[position].value
    _add_odds(patterns, block, 1.0, weights, scores)


@step
def _add_odds(patterns: Patterns, block: np.ndarray, sign: float, weights: np.ndarray, scores: np.ndarray) -> None:
    """Put the block's class into the patterns' odds, or take it out. Two classes need none: the other's are 1."""
    if len(patterns.odds) == 0:
        return
    for position in range(len(block)):
        weights[position] = block[position].fitted
    _score(patterns.fired, block, weights, scores)
    for pattern in range(len(scores)):
        odds = patterns.odds[pattern]
        patterns.odds[pattern] = max(odds + sign * _odds_of(scores[pattern]), 1e-14 * odds)


@small_step
def _odds_of(score: float) -> float:
    """Kept within single precision's range, whatever weights that diverge may do."""
    return math.exp(min(max(score, -80.0), 80.0))


@step
def _score(fired: np.ndarray, block: np.ndarray, weights: np.ndarray, scores: np.ndarray) -> None:
    """For each pattern, the sum of the weights that fire."""
    for start in range(0, len(scores), _TILE):
        part = scores[start : start + _TILE]
        for k in range(len(part)):
            part[k] = weights[0]
        for position in range(1, len(block)):
            word, bit = _locate(fired, block[position].slot, start)
            weight = weights[position]
            for k in range(len(part)):
                part[k] += weight if np.uint32(word[k] & bit) else 0.0


@small_step
def _locate(fired: np.ndarray, slot: int, start: int) -> tuple[np.ndarray, np.uint32]:
    return fired[slot >> 5, start:], np.uint32(1 << (slot & 31))


@step
def _find_slopes(patterns: Patterns, label: int, scores: np.ndarray) -> None:
    """Write each pattern's slopes, and replace its score by its weighted residual."""
    for pattern in range(len(scores)):
        own, rest = _odds_of(scores[pattern]), patterns.odds[pattern] if len(patterns.odds) else 1.0
        scale = 1 / (own + rest)
        residual = (patterns.label[pattern] == label) - own * scale
        patterns.slopes[pattern, 0], patterns.slopes[pattern, 1] = residual, own * scale * rest * scale
        scores[pattern] = residual * patterns.weight[pattern]


@reducing_step
def _differentiate(
    patterns: Patterns,
    block: np.ndarray,
    ridge: float,
    gradient: np.ndarray,
    hessian: np.ndarray,
    residuals: np.ndarray,
    tile: np.ndarray,
) -> None:
    """The penalised loss's negative gradient, and the lower half of its Hessian.

    The Hessian only sets the path to the optimum, so its products are in single precision.
    """
    size, roots = len(block), tile[-1]
    for i in range(size):
        gradient[i] = -ridge * block[i].stiffness * block[i].value
        for j in range(i + 1):
            hessian[i, j] = ridge * block[i].stiffness if i == j else 0.0
    for start in range(0, len(residuals), _TILE):
        part, slopes, weights = residuals[start : start + _TILE], patterns.slopes[start:], patterns.weight[start:]
        for k in range(len(part)):
            roots[k] = math.sqrt(slopes[k, 1] * weights[k])
        for i in range(size):
            word, bit = _locate(patterns.fired, block[i].slot, start)
            own, total = tile[i], 0.0
            for k in range(len(part)):
                fires = (np.uint32(word[k] & bit) != 0) | (i == 0)
                own[k] = roots[k] if fires else np.float32(0)
                total += part[k] if fires else 0.0
            gradient[i] += total
            _add_products(tile, i, len(part), hessian[i])
    for i in range(size):
        hessian[i, i] *= 1 + 1e-5  # more than the rounding, so that it stays positive definite


@reducing_step
def _add_products(tile: np.ndarray, i: int, length: int, totals: np.ndarray) -> None:
    """Add row i's dot product with each row up to it, four at a time."""
    own = tile[i]
    for j in range(0, i + 1, 4):
        row0, row1, row2, row3 = tile[j], tile[min(j + 1, i)], tile[min(j + 2, i)], tile[min(j + 3, i)]
        sum0 = sum1 = sum2 = sum3 = np.float32(0)
        for k in range(length):
            sum0, sum1 = sum0 + own[k] * row0[k], sum1 + own[k] * row1[k]
            sum2, sum3 = sum2 + own[k] * row2[k], sum3 + own[k] * row3[k]
        sums = sum0, sum1, sum2, sum3
        for offset in range(min(4, i + 1 - j)):
            totals[j + offset] += sums[offset]


@step
def _solve(matrix: np.ndarray, vector: np.ndarray) -> None:
    """Solve in place, by Cholesky's method on the lower half of `matrix`. LAPACK would start threads of its own."""
    for i in range(len(vector)):
        for j in range(i + 1):
            rest = matrix[i, j]
            for k in range(j):
                rest -= matrix[i, k] * matrix[j, k]
            matrix[i, j] = math.sqrt(max(rest, 1e-12)) if i == j else rest / matrix[j, j]
            vector[i] = vector[i] / matrix[i, i] if i == j else vector[i] - matrix[i, j] * vector[j]
    for i in range(len(vector) - 1, -1, -1):
        vector[i] /= matrix[i, i]
        for j in range(i):
            vector[j] -= matrix[i, j] * vector[i]
