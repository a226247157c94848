"""Everything that a rule may say of one column. docs/top-rules.md lists the same in words."""

import math
from collections.abc import Iterable
from itertools import combinations
from typing import NamedTuple

import numpy as np

from rulesure.errors import RulesureError
from rulesure.search.terms import (
    COLUMN,
    CUT,
    FIRST_LISTED_CODE,
    LISTED,
    MISSING,
    MISSING_CODE,
    NEGATED,
    UNLISTED_CODE,
    Bins,
)

MAX_ITEMS = 500_000

Term = tuple[int, ...]  # without the unused places of its list


class Catalogue(NamedTuple):
    terms: np.ndarray
    items: np.ndarray  # each row: two positions in `terms`, equal unless they are an interval's ends; and the column


def catalogue(bins: Bins, max_values: int) -> Catalogue:
    """All the items of a table, with at most `max_values` categories in a list. The terms are in order."""
    terms: list[Term] = []
    intervals: list[tuple[Term, Term]] = []
    for column, codes in enumerate(bins.codes):
        occupied = np.bincount(codes).nonzero()[0].tolist()
        flags = (0, 1) if occupied[0] == MISSING_CODE else (0,)  # whether missing values pass
        present = occupied[len(flags) - 1 :]
        if present and len(flags) == 2:
            terms += [(column, 0, 0, 1), (column, 0, 1, 0)]
        for missing in flags:
            if bins.nominal[column]:
                terms += [(column, 0, negated, missing, *listed) for negated, listed in _lists(present, max_values)]
            else:
                cuts = present[:-1]
                terms += [(column, cut, negated, missing) for cut in cuts for negated in (0, 1)]
                intervals += [((column, a, 1, missing), (column, b, 0, missing)) for a, b in combinations(cuts, 2)]
        _check_count(len(terms) + len(intervals))
    array, positions = in_order(terms, max_values)
    items = [(position, position, term[COLUMN]) for term, position in positions.items()]
    items += [(positions[low], positions[high], low[COLUMN]) for low, high in intervals]
    return Catalogue(array, np.array(items, np.int64).reshape(-1, 3))


def count_items(bins: Bins, max_values: int) -> list[int]:
    """By column, the number of items in the catalogue, however great."""
    counts = []
    for nominal, codes in zip(bins.nominal.tolist(), bins.codes, strict=True):
        occupied = np.bincount(codes).nonzero()[0].tolist()
        missing = occupied[0] == MISSING_CODE
        present = occupied[missing:]
        if nominal:
            named = sum(code >= FIRST_LISTED_CODE for code in present)
            tests = sum(math.comb(named, size) for size, _ in _list_kinds(present, max_values))
        else:
            cuts = len(present[1:])
            tests = 2 * cuts + math.comb(cuts, 2)
        counts.append(2 * tests + 2 if missing and present else tests)
    return counts


def in_order(terms: Iterable[Term], max_values: int) -> tuple[np.ndarray, dict[Term, int]]:
    """An array of the terms by column, then threshold, then plainness, and the position of each."""
    ordered = sorted(terms, key=lambda t: (t[COLUMN], t[CUT], len(t), t[NEGATED], t[LISTED:], t[MISSING]))
    fields = LISTED + max_values
    array = np.array([term + (0,) * (fields - len(term)) for term in ordered], np.int32).reshape(-1, fields)
    return array, {term: position for position, term in enumerate(ordered)}


def _lists(present: list[int], max_values: int) -> list[tuple[int, tuple[int, ...]]]:
    """Whether negated, and the listed codes."""
    named, kinds = [code for code in present if code >= FIRST_LISTED_CODE], _list_kinds(present, max_values)
    _check_count(sum(math.comb(len(named), size) for size, _ in kinds))
    return [(negated, listed) for size, negated in kinds for listed in combinations(named, size)]


def _list_kinds(present: list[int], max_values: int) -> list[tuple[int, int]]:
    """Lengths, and whether negated. No `NOT IN` is made where an `IN` that is no longer says the same."""
    return [
        (size, negated)
        for size in range(1, min(max_values + 1, len(present)))
        for negated in range(1 + (UNLISTED_CODE in present or 2 * size < len(present)))
    ]


def _check_count(n_items: int) -> None:
    if n_items > MAX_ITEMS:
        raise RulesureError(
            f"the table has over {MAX_ITEMS:,} terms, too many to enumerate; "
            "lower max_bins or max_listed_values, or use beam search"
        )
