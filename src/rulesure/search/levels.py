"""The kernels of beam search. Level d holds the best rules of d terms, best first; level 0 holds the empty rule.

`expand` offers terms to a level's leading rules, for a range of columns, so that threads can share it. `select` makes
the next level from the offers.
"""

from typing import NamedTuple

import numpy as np

from rulesure._compiled import kernel, step
from rulesure.search.criteria import TIE, Goal, beats
from rulesure.search.histogram import Exceptions, fill, subtract
from rulesure.search.quantiles import N_CODES
from rulesure.search.scan import scan
from rulesure.search.terms import COLUMN, CUT, LISTED, NEGATED, Bins, copy_term, cover, narrow, same_term

# `value` is the gain less the price of the terms, and `parent` a position in the level before.
NODE = np.dtype([("value", "f8"), ("signal", "f8"), ("mass", "f8"), ("parent", "i8")])


class Beam(NamedTuple):
    nodes: np.ndarray  # level x position
    rules: np.ndarray  # level x position x term x field
    histograms: np.ndarray  # level % 2 x position x bin x 2
    offers: np.ndarray  # position x column x side
    offered: np.ndarray  # their terms
    max_length: int  # columns in a rule


@kernel
def expand(
    bins: Bins,
    exceptions: Exceptions,
    beam: Beam,
    goal: Goal,
    sums: np.ndarray,
    within: np.ndarray,
    level: int,
    count: int,
    first: int,
    last: int,
) -> None:
    mask, scratch = np.empty(len(sums), np.uint8), np.empty((3, N_CODES))
    histograms, parents = beam.histograms[level % 2], beam.histograms[1 - level % 2]
    start, stop = bins.starts[first], bins.starts[last]
    for position in range(count):
        node, rule, histogram = beam.nodes[level, position], beam.rules[level, position, :level], histograms[position]
        twin = _complement(beam, level, position, TIE * goal.mass)
        if twin >= 0:
            subtract(parents[node.parent], histograms[twin], start, stop, histogram)
        else:
            # Count the lighter of this rule and what it leaves of its parent.
            direct = level == 0 or 2 * node.mass <= beam.nodes[level - 1, node.parent].mass
            cover(bins.codes, rule, level - 1, within, mask)
            if level > 0:
                narrow(bins.codes, rule[level - 1], direct, mask)
            fill(bins, exceptions, first, last, mask, sums, histogram)
            if not direct:
                subtract(parents[node.parent], histogram, start, stop, histogram)
        has_room = _length(rule) < beam.max_length
        for column in range(first, last):
            offers, terms = beam.offers[position, column], beam.offered[position, column]
            if has_room or _uses(rule, column):
                own = histogram[bins.starts[column] : bins.starts[column + 1]]
                scan(goal, own, bins.nominal[column], offers, terms, scratch)
            else:
                offers[0].value = offers[1].value = -np.inf
                offers[0].scored = offers[1].scored = 0


@step
def _length(rule: np.ndarray) -> int:
    """In columns, so that an interval counts once."""
    length = 0
    for position in range(len(rule)):
        length += not _uses(rule[:position], rule[position, COLUMN])
    return length


@step
def _uses(rule: np.ndarray, column: int) -> bool:
    found = False
    for position in range(len(rule)):
        found |= rule[position, COLUMN] == column
    return found


@step
def _complement(beam: Beam, level: int, position: int, tolerance: float) -> int:
    """An earlier node that holds the rest of this node's parent, or -1."""
    node = beam.nodes[level, position]
    for other in range(position):
        sibling, whole = beam.nodes[level, other], beam.nodes[level - 1, node.parent].mass
        if sibling.parent == node.parent and abs(sibling.mass + node.mass - whole) <= tolerance:
            mine, theirs = beam.rules[level, position, level - 1], beam.rules[level, other, level - 1]
            if mine[COLUMN] == theirs[COLUMN] and mine[NEGATED] != theirs[NEGATED] and _mirrored(mine, theirs):
                return other
    return -1


@step
def _mirrored(first: np.ndarray, second: np.ndarray) -> bool:
    return first[CUT] == second[CUT] and same_term(first[LISTED:], second[LISTED:])


@kernel
def select(beam: Beam, goal: Goal, level: int, count: int) -> tuple[int, float, int]:
    """Fill level + 1 with the best distinct offers that improve on their parents.

    Returns their number, the best value, and the number of candidates that were scored.
    """
    nodes, rules = beam.nodes[level + 1], beam.rules[level + 1]
    size = scored = 0
    for column in range(beam.offers.shape[1]):
        for position in range(count):
            parent, rule = beam.nodes[level, position], beam.rules[level, position, :level]
            for side in range(2):
                offer, term = beam.offers[position, column, side], beam.offered[position, column, side]
                value, slot = offer.value - goal.term_price * level, size
                scored += offer.scored
                while slot > 0 and beats(value, nodes[slot - 1].value):
                    slot -= 1
                if slot == len(nodes) or not beats(value, parent.value if level else -np.inf):
                    continue
                if _clashes(rule, term) or _is_listed(rule, term, rules[:size]):
                    continue
                size = min(size + 1, len(nodes))
                for later in range(size - 1, slot, -1):
                    nodes[later] = nodes[later - 1]
                    _write(rules[later - 1, :level], rules[later - 1, level], rules[later])
                node = nodes[slot]
                node.value, node.signal, node.mass, node.parent = value, offer.signal, offer.mass, position
                _write(rule, term, rules[slot])
    return size, nodes[0].value, scored


@kernel
def rate_lengths(offers: np.ndarray, costs: np.ndarray) -> None:
    """From the empty rule's offers: how many times the best term's gain a rule of 1, 2, 3... terms must gain.

    Each further term must add a little more than the next best column would gain alone. So a table whose columns add up
    gets single terms, and one that holds a conjunction gets it whole.
    """
    for level in range(len(costs)):
        costs[level] = 0.0
    for column in range(offers.shape[1]):  # first, the columns' gains in descending order
        value = max(offers[0, column, 0].value, offers[0, column, 1].value)
        for level in range(len(costs)):
            costs[level], value = max(costs[level], value), min(costs[level], value)
    best, costs[0] = max(costs[0], 1e-300), 1.0
    for level in range(1, len(costs)):
        costs[level] = costs[level - 1] + min(max(1.3 * costs[level] / best, 0.4), 1.0)


@step
def _clashes(rule: np.ndarray, term: np.ndarray) -> bool:
    """A column appears once, or twice as the two ends of an interval."""
    for position in range(len(rule)):
        other_end = rule[position, NEGATED] != term[NEGATED] and rule[position, CUT] != 0 and term[CUT] != 0
        if rule[position, COLUMN] == term[COLUMN] and not other_end:
            return True
    return False


@step
def _is_listed(rule: np.ndarray, term: np.ndarray, others: np.ndarray) -> bool:
    """Whether one of the others is the rule with the term, in any order."""
    for other in range(len(others)):
        shared = 0
        for position in range(len(rule) + 1):
            shared += same_term(others[other, position], term)
            for own in range(len(rule)):
                shared += same_term(others[other, position], rule[own])
        if shared > len(rule):
            return True
    return False


@step
def _write(rule: np.ndarray, term: np.ndarray, target: np.ndarray) -> None:
    for position in range(len(rule)):
        copy_term(rule[position], target[position])
    copy_term(term, target[len(rule)])


@kernel
def retune(
    bins: Bins,
    exceptions: Exceptions,
    beam: Beam,
    goal: Goal,
    sums: np.ndarray,
    within: np.ndarray,
    rule: np.ndarray,
    count: int,
) -> None:
    """Choose each of the first `count` terms again, on its own column and side, now that the others are known."""
    mask, scratch = np.empty(len(sums), np.uint8), np.empty((3, N_CODES))
    histogram = beam.histograms[0, 0]
    for position in range(count):
        column, side = int(np.int64(rule[position, COLUMN])), rule[position, NEGATED]
        cover(bins.codes, rule, position, within, mask)
        fill(bins, exceptions, column, column + 1, mask, sums, histogram)
        own = histogram[bins.starts[column] : bins.starts[column + 1]]
        offers, terms = beam.offers[0, column], beam.offered[0, column]
        scan(goal, own, bins.nominal[column], offers, terms, scratch)
        if offers[side].value > -np.inf and (terms[side, CUT] == 0) == (rule[position, CUT] == 0):
            copy_term(terms[side], rule[position])
