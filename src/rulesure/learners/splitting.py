"""The best way to divide a leaf in two, by the fall in log loss for each condition that the division adds."""

import math
from typing import NamedTuple

import numpy as np

from rulesure.learners.parts import Divider, Part, loss
from rulesure.learners.sized import Limits
from rulesure.search.beam import BeamSearch, Shape
from rulesure.search.criteria import ENTROPY, TIE, Goal
from rulesure.search.terms import COLUMN, Bins

_FINALISTS = 8  # both sides of the best four columns
_LONE_CLASSES = 6  # up to this many classes are each set against the rest


class Proposal(NamedTuple):
    worth: float
    term: np.ndarray  # as a rule of one term
    sides: np.ndarray | None  # class counts, if they were needed


class Splitter:
    def __init__(self, divider: Divider, limits: Limits, price: float) -> None:
        self._divider, self._limits, self._price = divider, limits, price
        self._shape = Shape(1, limits.max_values, 1, _FINALISTS)
        self._search = self._search_for(divider.bins)

    def split(self, part: Part, used: dict[int, int]) -> np.ndarray | None:
        """The term to split by, as a rule of one term. `used` holds the leaf's conditions by column."""
        columns = sorted(used) if len(used) == self._limits.max_length else None
        view = self._divider.view(part, columns)
        search = self._search if columns is None else self._search_for(view.bins)
        size = sum(used.values()) + 2
        saved = used if columns is None else {position: used[column] for position, column in enumerate(columns)}
        present, best, tried = view.counts.nonzero()[0], None, set()
        if len(present) < 2:
            return None

        def attempt(group: np.ndarray) -> None:
            nonlocal best
            if (key := (group[present] ^ group[present[0]]).tobytes()) in tried or not any(key):
                return
            tried.add(key)
            mass = float(view.counts.sum())
            nats = mass * math.log(2)  # in a unit of the criterion
            goal = Goal(ENTROPY, view.seek(group), mass, 0.0, two_sided=True, term_price=self._price / nats)
            search.run(view.bins, goal, view.sums, max_terms=1)
            seen = set()
            for found in search.finalists():
                if (column := found.terms.item(0, COLUMN)) in seen:  # the other side of the same division
                    continue
                seen.add(column)
                sides, gain = None, found.score * nats
                if len(present) > 2:
                    sides = view.sides(found.terms)
                    gain = float(loss(view.counts) - loss(sides).sum())
                worth = gain / (size - saved.get(column, 0))
                if best is None or worth > best.worth + TIE * mass:
                    best = Proposal(worth, found.terms, sides)

        for group in _first_groups(view.counts, present):
            attempt(group)
        if best is not None and best.sides is not None:  # the classes that lean the same way make a better group
            attempt(best.sides[0] * best.sides[1].sum() > best.sides[1] * best.sides[0].sum() * (1 + TIE))
        if best is None:
            return None
        if columns is not None:
            best.term[0, COLUMN] = columns[best.term[0, COLUMN]]
        return best.term

    def _search_for(self, bins: Bins) -> BeamSearch:
        """It is shown no rows, since every search is over other ones."""
        return BeamSearch(bins._replace(codes=bins.codes[:, :0]), self._shape, self._limits.threads)


def _first_groups(counts: np.ndarray, present: np.ndarray) -> np.ndarray:
    """Masks of classes to set against the rest. Among many, the commonest and enough halves to part every pair."""
    if len(present) <= _LONE_CLASSES:
        return present[len(present) == 2 :, None] == np.arange(len(counts))
    ranks = np.empty(len(counts), int)
    ranks[np.argsort(-counts.round(6), kind="stable")] = np.arange(len(counts))
    bits = np.arange((len(present) - 1).bit_length())
    return np.vstack([ranks == 0, ranks >> bits[:, None] & 1 == 1])
