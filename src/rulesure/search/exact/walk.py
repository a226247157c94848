"""A depth-first walk over all the rules of one length, which can pause anywhere.

Level d has a *parent* of d items and a list of the items that may join it, each with the p and n of the two together.
Taking an entry makes the next level's list from the entries after it, so that each set of items is met once.

An entry is dropped when no rule that holds it can reach the frontier. Such a rule has at most the entry's p. And each
further item removes from n no more than it removes from the parent's, which gives a least n before anything is counted.
"""

from typing import NamedTuple

import numpy as np

from rulesure._compiled import kernel, small_step, step
from rulesure.search.exact.leaders import Bar
from rulesure.search.exact.merit import Merit, ceiling, is_admissible, may_reach
from rulesure.search.exact.rowsets import NO_TERM, RowSets, weigh
from rulesure.search.exact.sieve import Scratch, is_beaten, is_minimal

LOW, HIGH, COLUMN, P, N, LEAST_N = range(6)  # of an entry; LEAST_N is over it and all the later ones

_WORK = 2**23  # between pauses, in words read: a few milliseconds
_ENTRY_WORK = 8


class Walk(NamedTuple):
    lists: np.ndarray  # level x entry x field
    sizes: np.ndarray  # of the lists
    cursors: np.ndarray  # the entry taken at each level
    covers: np.ndarray  # the rows of each level's parent, and one more set to work in
    roots: np.ndarray  # the entries of the first list that this walk takes, in turn; then that list's length
    place: np.ndarray  # the level, which is below 0 once the walk is over, and the number of roots taken
    found: np.ndarray  # rules, since the last pause


def start_walk(rows: RowSets, entries: np.ndarray, length: int, roots: np.ndarray, room: int) -> Walk:
    """A walk from some of the entries, which pauses when it has found `room` rules."""
    walk = Walk(
        lists=np.empty((length, *entries.shape), np.int64),
        sizes=np.full(length, len(entries)),
        cursors=np.zeros(length, np.int64),
        covers=np.tile(rows.sets[NO_TERM], (length + 1, 1)),
        roots=np.append(roots, len(entries)),
        place=np.zeros(2, np.int64),
        found=np.empty((room, 2 * length), np.int64),
    )
    walk.lists[0] = entries
    return walk


@kernel
def advance(rows: RowSets, merit: Merit, frontier: np.ndarray, bar: Bar, walk: Walk) -> int:
    """Walk on for a moment, and return the number of rules found that may join the leaders."""
    terms = np.empty(walk.found.shape[1] + bar.rules.shape[1], np.int64)
    scratch = Scratch(terms, walk.covers[-1], np.empty(3, np.int64))
    level, turn, n_found, work = walk.place[0], walk.place[1], 0, 0
    while level >= 0 and n_found < len(walk.found) and work < _WORK:
        walk.cursors[level] = walk.cursors[level] + 1 if level else walk.roots[turn]
        turn += level == 0
        if walk.cursors[level] >= walk.sizes[level]:
            level -= 1
        elif level < len(walk.sizes) - 1:
            work += _extend(rows, merit, frontier, walk, level)
            level += 1
        else:
            p, n = walk.lists[level, walk.cursors[level], P], walk.lists[level, walk.cursors[level], N]
            most = ceiling(merit, p, n)
            if p + n >= merit.least and most > bar.floor:
                rule = walk.found[n_found, : _write_rule(walk, walk.found[n_found])]
                if not is_beaten(rows, merit, bar, rule, p, n, most, scratch):
                    n_found += is_minimal(rows, merit, rule, p + n, scratch)
                work += (_set_work(rows) << len(rule)) + len(bar.rules)
    walk.place[0], walk.place[1] = level, turn
    return n_found


@step
def _extend(rows: RowSets, merit: Merit, frontier: np.ndarray, walk: Walk, level: int) -> int:
    """Take the entry at the cursor and make the next level's list. Returns the work done."""
    taken, later = (
        walk.lists[level, walk.cursors[level]],
        walk.lists[level, walk.cursors[level] + 1 : walk.sizes[level]],
    )
    walk.sizes[level + 1], walk.cursors[level + 1] = 0, -1
    if len(later) == 0:
        return _ENTRY_WORK
    parent_n = walk.lists[level - 1, walk.cursors[level - 1], N] if level else merit.negatives
    further, most_removed = len(walk.sizes) - level - 2, parent_n - later[0, LEAST_N]
    slack = further * most_removed  # what the items after the next can remove
    if not may_reach(merit, frontier, taken[P], taken[N] - most_removed - slack):
        return _ENTRY_WORK

    cover, outer, low, high = walk.covers[level + 1], walk.covers[level], rows.sets[taken[LOW]], rows.sets[taken[HIGH]]
    for word in range(len(cover)):
        cover[word] = outer[word] & low[word] & high[word]
    out, size, counted = walk.lists[level + 1], 0, 1
    start, stop = merit.bounds[1], merit.bounds[2]
    for position in range(len(later)):
        entry = later[position]
        least_n = taken[N] - (parent_n - entry[N]) - slack
        if not may_reach(merit, frontier, min(taken[P], entry[P]), least_n) or entry[COLUMN] == taken[COLUMN]:
            continue
        low, high = rows.sets[entry[LOW]], rows.sets[entry[HIGH]]
        p, counted = weigh(rows, cover, low, high, start, stop), counted + 1
        if not may_reach(merit, frontier, p, least_n):
            continue
        n = weigh(rows, cover, low, high, merit.bounds[0], start) + weigh(rows, cover, low, high, stop, len(cover))
        if (
            may_reach(merit, frontier, p, n - slack)
            and merit.least <= p + n < min(taken[P] + taken[N], entry[P] + entry[N])  # or one of the two is idle
            and not (merit.kora and further and is_admissible(merit, p, n))
        ):
            new, size = out[size], size + 1
            new[LOW], new[HIGH], new[COLUMN], new[P], new[N] = entry[LOW], entry[HIGH], entry[COLUMN], p, n
    least_n = merit.negatives
    for position in range(size - 1, -1, -1):
        least_n = out[position, LEAST_N] = min(least_n, out[position, N])
    walk.sizes[level + 1] = size
    return len(later) * _ENTRY_WORK + counted * _set_work(rows)


@step
def _write_rule(walk: Walk, out: np.ndarray) -> int:
    """Write the terms of the entries taken, in order and padded, and return their number."""
    size = 0
    for level in range(len(walk.sizes)):
        entry = walk.lists[level, walk.cursors[level]]
        for term in entry[LOW : LOW + 1 + (entry[HIGH] != entry[LOW])]:
            position = size
            while position and out[position - 1] > term:
                out[position] = out[position - 1]
                position -= 1
            out[position], size = term, size + 1
    for position in range(size, len(out)):
        out[position] = NO_TERM
    return size


@small_step
def _set_work(rows: RowSets) -> int:
    return rows.sets.shape[1] * (8 if len(rows.weights) else 1) + _ENTRY_WORK
