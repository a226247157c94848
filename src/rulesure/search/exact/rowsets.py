"""The rows of each term as bits, and their weight in whole numbers.

Rows are laid out by class, each class from a new word, so a class is counted over a range of words. Weights are whole
multiples of one unit, so a sum is exact and does not depend on its order.
"""

import math
from typing import NamedTuple

import numpy as np

from rulesure._bits import popcount
from rulesure._compiled import kernel, small_step, step
from rulesure.errors import RulesureError
from rulesure.search.terms import gather, narrow
from rulesure.table.labels import Labels

NO_TERM = -1  # selects the last set, which holds every row
MAX_BYTES = 2**31

_WEIGHT_BITS = 58  # leaves room for a total times a rule's length
_ONE = np.uint64(1)


class RowSets(NamedTuple):
    sets: np.ndarray  # uint64, term x word
    starts: np.ndarray  # the first word of each class; the last entry is the number of words
    weights: np.ndarray  # by bit; empty where all are 1
    word_weights: np.ndarray  # the weight that all of a word's rows have, or 0 if they differ
    unit: float  # the sample weight that 1 stands for


def row_sets(codes: np.ndarray, terms: np.ndarray, labels: Labels, weights: np.ndarray) -> RowSets:
    """`weights` is empty for equal weights."""
    sizes = labels.counts()
    starts = np.append(0, np.cumsum(-(-sizes // 64)))
    if (needed := 8 * len(terms) * int(starts[-1])) > MAX_BYTES:
        raise RulesureError(
            f"{len(terms):,} conditions on {len(labels):,} rows need {needed / 2**30:.1f} GB, and the limit is "
            f"{MAX_BYTES >> 30} GB; lower max_bins, max_listed_values or k, or pass fewer rows or columns"
        )
    # A class's last word is filled up with copies of its last row, which no set holds.
    room = 64 * np.diff(starts)
    within = np.arange(64 * starts[-1]) - np.repeat(64 * starts[:-1], room)
    last = np.repeat(sizes - 1, room)
    order = np.lexsort((weights, labels.codes)) if len(weights) else np.argsort(labels.codes, kind="stable")
    rows = order[np.repeat(np.cumsum(sizes) - sizes, room) + np.minimum(within, last)].astype(np.uint32)

    sets = np.empty((len(terms) + 1, starts[-1]), np.uint64)
    _fill(gather(codes, rows), terms, (within <= last).view(np.uint8), sets)
    if not len(weights):
        return RowSets(sets, starts, np.empty(0, np.int64), np.empty(0, np.int64), 1.0)
    unit = _unit(weights)
    whole = np.maximum(1, np.rint(weights[rows] / unit)).astype(np.int64)
    return RowSets(sets, starts, whole, np.where(whole[::64] == whole[63::64], whole[::64], 0), unit)


def _unit(weights: np.ndarray) -> float:
    """1 for whole weights, and otherwise the least power of two with which every sum fits."""
    exponent = math.frexp(weights.max())[1] + len(weights).bit_length() - _WEIGHT_BITS
    return 1.0 if exponent <= 0 and not (weights % 1).any() else math.ldexp(1.0, max(exponent, -1074))


@kernel
def _fill(codes: np.ndarray, terms: np.ndarray, real: np.ndarray, sets: np.ndarray) -> None:
    mask = np.empty(len(real), np.uint8)
    for term in range(len(sets)):
        for row in range(len(mask)):
            mask[row] = real[row]
        if term < len(terms):
            narrow(codes, terms[term], term >= 0, mask)
        for word in range(sets.shape[1]):
            flags, bits = mask[64 * word :], np.uint64(0)
            for bit in range(64):
                bits |= np.uint64(flags[bit]) << np.uint64(bit)
            sets[term, word] = bits


@small_step
def weigh(rows: RowSets, first: np.ndarray, second: np.ndarray, third: np.ndarray, start: int, stop: int) -> int:
    """The weight of the rows that are in all three sets, over a range of words."""
    if len(rows.weights):
        return _weigh_unequal(rows, first, second, third, start, stop)
    total = 0
    for word in range(np.uint64(start), np.uint64(stop)):
        total += popcount(first[word] & second[word] & third[word])
    return total


@step
def _weigh_unequal(
    rows: RowSets, first: np.ndarray, second: np.ndarray, third: np.ndarray, start: int, stop: int
) -> int:
    total = 0
    for word in range(start, stop):
        bits = first[word] & second[word] & third[word]
        if rows.word_weights[word]:
            total += rows.word_weights[word] * popcount(bits)
            continue
        while bits:
            total += rows.weights[np.uint64(64 * word + popcount(~bits & (bits - _ONE)))]
            bits &= bits - _ONE
    return total


@step
def weigh_rule(rows: RowSets, rule: np.ndarray, bounds: np.ndarray, cover: np.ndarray, out: np.ndarray) -> None:
    """Write a rule's rows to `cover`, and to `out` their weight between each two neighbouring `bounds`."""
    everything = rows.sets[NO_TERM]
    for word in range(len(cover)):
        cover[word] = everything[word]
    for term in rule:
        if term != NO_TERM:
            own = rows.sets[term]
            for word in range(len(cover)):
                cover[word] &= own[word]
    for part in range(len(out)):
        out[part] = weigh(rows, cover, cover, cover, bounds[part], bounds[part + 1])


@kernel
def weigh_rules(rows: RowSets, rules: np.ndarray, bounds: np.ndarray) -> np.ndarray:
    """Rules x ranges of words. With `rows.starts` as the bounds, the ranges are the classes."""
    cover, out = np.empty(rows.sets.shape[1], np.uint64), np.empty((len(rules), len(bounds) - 1), np.int64)
    for position in range(len(rules)):
        weigh_rule(rows, rules[position], bounds, cover, out[position])
    return out
