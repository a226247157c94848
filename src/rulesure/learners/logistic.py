"""Ridge logistic regression for the bias and rule weights of one class, the other classes held still.

With two classes that is the whole model: class 1 has all the rules, and a negative weight votes for class 0. With more,
fitting each class in turn is block coordinate descent on the multinomial loss.

A block is an array of `WEIGHT` records. The first is the bias, which fires everywhere and has no slot.
"""

import math

import numpy as np

from rulesure._compiled import kernel, summing_kernel
from rulesure.learners.patterns import Patterns

# `stiffness` multiplies the ridge, and `fitted` is the weight that the patterns' odds were computed with.
WEIGHT = np.dtype([("slot", "i8"), ("stiffness", "f8"), ("value", "f8"), ("fitted", "f8")])

_TILE = 256
_MAX_STEPS = 50


@kernel
def refit(patterns: Patterns, block: np.ndarray, label: int, ridge: float, tolerance: float) -> float:
    """Take Newton steps until one moves no score by more than `tolerance`. Returns the largest move of the first."""
    size, first = len(block), -1.0
    hessian, step, moves = np.empty((size, size)), np.empty(size), np.empty(patterns.count[0])
    _add_odds(patterns, block, -1.0)
    for _ in range(_MAX_STEPS):
        _differentiate(patterns, block, label, ridge, step, hessian)
        _solve(hessian, step)
        _score(patterns.fired, block, step, 0, moves)
        largest = 0.0
        for move in moves:
            largest = max(largest, abs(move))
        # The curvature changes at most e-fold for each unit of score, so a step shortened like this lowers the loss.
        length = 1.0 if largest <= 1 else (1 + math.log(largest)) / largest
        for position in range(size):
            block[position].value += length * step[position]
        first = largest if first < 0 else first
        if largest <= tolerance:
            break
    for pattern in range(len(moves)):
        patterns.slopes[pattern, 0] -= patterns.slopes[pattern, 1] * moves[pattern]  # the last step, to first order
    for position in range(size):
        block[position].fitted = block[position].value
    _add_odds(patterns, block, 1.0)
    return first


@kernel
def _add_odds(patterns: Patterns, block: np.ndarray, sign: float) -> None:
    """Put the block's class into the patterns' odds, or take it out. Two classes need none: the other's are 1."""
    if len(patterns.odds) == 0:
        return
    weights, scores = np.empty(len(block)), np.empty(patterns.count[0])
    for position in range(len(block)):
        weights[position] = block[position].fitted
    _score(patterns.fired, block, weights, 0, scores)
    for pattern in range(len(scores)):
        odds = patterns.odds[pattern]
        patterns.odds[pattern] = max(odds + sign * math.exp(scores[pattern]), 1e-14 * odds)


@kernel
def _score(fired: np.ndarray, block: np.ndarray, weights: np.ndarray, start: int, scores: np.ndarray) -> None:
    """The sum of the weights that fire, for the patterns from `start` on."""
    for pattern in range(len(scores)):
        scores[pattern] = weights[0]
    for position in range(1, len(block)):
        slot, weight = block[position].slot, weights[position]
        word, bit = fired[slot // 32, start:], np.uint32(1 << slot % 32)
        for pattern in range(len(scores)):
            scores[pattern] += weight if np.uint32(word[pattern] & bit) else 0.0


@summing_kernel
def _differentiate(
    patterns: Patterns, block: np.ndarray, label: int, ridge: float, gradient: np.ndarray, hessian: np.ndarray
) -> None:
    """The penalised loss's negative gradient and the lower half of its Hessian; also each pattern's slopes."""
    size, count = len(block), patterns.count[0]
    weights, scores, residuals, curvatures = np.empty(size), np.empty(_TILE), np.empty(_TILE), np.empty(_TILE)
    for i in range(size):
        weights[i], gradient[i] = block[i].value, -ridge * block[i].stiffness * block[i].value
        for j in range(i + 1):
            hessian[i, j] = ridge * block[i].stiffness if i == j else 0.0
    fires, weighted = np.empty((size, _TILE)), np.empty(_TILE)
    for start in range(0, count, _TILE):
        n = min(_TILE, count - start)
        _score(patterns.fired, block, weights, start, scores[:n])
        for k in range(n):
            own, rest = math.exp(min(scores[k], 200.0)), patterns.odds[start + k] if len(patterns.odds) else 1.0
            chance = own / (own + rest)
            residual, curvature = (patterns.label[start + k] == label) - chance, chance * rest / (own + rest)
            patterns.slopes[start + k, 0], patterns.slopes[start + k, 1] = residual, curvature
            residuals[k], curvatures[k] = residual * patterns.weight[start + k], curvature * patterns.weight[start + k]
        for i in range(size):
            word, bit, own_fires = patterns.fired[block[i].slot // 32, start:], 1 << block[i].slot % 32, fires[i]
            total = 0.0
            for k in range(n):
                own_fires[k] = 1.0 if i == 0 or word[k] & bit else 0.0
                weighted[k] = own_fires[k] * curvatures[k]
                total += own_fires[k] * residuals[k]
            gradient[i] += total
            for j in range(i + 1):
                total, other_fires = 0.0, fires[j]
                for k in range(n):
                    total += weighted[k] * other_fires[k]
                hessian[i, j] += total


@kernel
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
