"""The last checks on a rule that the walk has reached. A small table can hold millions of rules that tie."""

from typing import NamedTuple

import numpy as np

from rulesure._compiled import step
from rulesure.search.exact.leaders import Bar
from rulesure.search.exact.merit import Merit, is_admissible
from rulesure.search.exact.rowsets import NO_TERM, RowSets, weigh_rule


class Scratch(NamedTuple):
    terms: np.ndarray  # room for two rules
    cover: np.ndarray
    weights: np.ndarray  # before the class, in it, and after it


@step
def is_beaten(
    rows: RowSets, merit: Merit, bar: Bar, rule: np.ndarray, p: int, n: int, most: float, scratch: Scratch
) -> bool:
    """Whether a rule that scores at `most` this loses a tie to the k-th leader, or to one that covers the same rows."""
    if bar.tie > -np.inf:
        ties = most <= bar.tie or (p == bar.counts[-1, 0] and n == bar.counts[-1, 1])
        if ties and _precedes(bar.rules[-1], rule):
            return True
    both = scratch.terms[: len(rule) + bar.rules.shape[1]]
    for leader in range(len(bar.rules)):
        if p == bar.counts[leader, 0] and n == bar.counts[leader, 1] and _precedes(bar.rules[leader], rule):
            for position in range(len(both)):
                both[position] = rule[position] if position < len(rule) else bar.rules[leader, position - len(rule)]
            shared_p, shared_n = _count(rows, merit, both, scratch)
            if shared_p + shared_n == p + n:
                return True
    return False


@step
def is_minimal(rows: RowSets, merit: Merit, rule: np.ndarray, mass: int, scratch: Scratch) -> bool:
    """Whether no part of a rule covers the same rows or, for KORA, is pure enough already."""
    part = scratch.terms[: len(rule)]
    for dropped in range(1, (1 << len(rule)) - 1):
        if merit.kora or dropped & (dropped - 1) == 0:  # if several terms are idle together, so is each
            for position in range(len(rule)):
                part[position] = NO_TERM if dropped >> position & 1 else rule[position]
            p, n = _count(rows, merit, part, scratch)
            if p + n == mass or (merit.kora and is_admissible(merit, p, n)):
                return False
    return True


@step
def _precedes(padded: np.ndarray, rule: np.ndarray) -> bool:
    size = 0
    for term in padded:
        size += term != NO_TERM
    if size != len(rule):
        return size < len(rule)
    for position in range(size):
        if padded[position] != rule[position]:
            return padded[position] < rule[position]
    return False


@step
def _count(rows: RowSets, merit: Merit, rule: np.ndarray, scratch: Scratch) -> tuple[int, int]:
    weigh_rule(rows, rule, merit.bounds, scratch.cover, scratch.weights)
    return scratch.weights[1], scratch.weights[0] + scratch.weights[2]
