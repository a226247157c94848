"""Growing a tree past its budget, the most rewarding split first. docs/method.md gives the reasons."""

import heapq
import itertools
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from rulesure.learners.parts import Divider, Part, count_sides, explains_a_row, loss, select, term_price
from rulesure.learners.sized import Limits
from rulesure.learners.splitting import Splitter
from rulesure.learners.training import Training
from rulesure.rules import Condition
from rulesure.rules.extents import EVERYTHING, Extent
from rulesure.search.conditions import to_conditions
from rulesure.search.criteria import TIE
from rulesure.search.terms import COLUMN, CUT, MISSING, NEGATED

_OVERGROWTH = 1.5  # times the budget
_PATIENCE = 2  # splits in a row that do not pay, after which a branch stops


@dataclass(slots=True, eq=False)
class Node:
    extents: dict[int, Extent]  # by column, in the order in which the path tests them
    tests: dict[int, tuple[Condition, ...]]  # the same as conditions
    counts: np.ndarray
    children: tuple["Node", ...] = ()
    profit: float = 0.0  # of the split into `children`: its gain less its price

    @property
    def size(self) -> int:
        return sum(map(len, self.tests.values()))


@dataclass(slots=True)
class _Bud:
    """A leaf that may be split."""

    node: Node
    part: Part  # its parent's rows, until it has been searched
    mask: np.ndarray | None  # its own among those, and afterwards its first child's among its own
    beside: int  # conditions in the other leaves of the smallest tree that holds this one
    failures: int  # splits in a row above it that did not pay
    children: tuple[Node, ...] = ()
    profit: float = 0.0


class Grower:
    """`nodes` holds the root and then every other node, after its parent."""

    def __init__(self, training: Training, limits: Limits) -> None:
        self._binned, self._limits, self._divider = training.binned, limits, Divider(training, limits.seed)
        self._price = term_price(training)
        self._splitter = Splitter(self._divider, limits, self._price)
        self.nodes = [Node({}, {}, self._divider.whole.counts)]

    def grow(self) -> Iterator[float]:
        """Split leaves until a limit is reached or none is worth it, pausing before each search."""
        limits, order, queue = self._limits, itertools.count(), list[tuple[float, int, _Bud]]()
        size, room = 0, _OVERGROWTH * limits.max_terms

        def fits(bud: _Bud, cost: int) -> bool:
            return bud.beside + bud.node.size + cost <= limits.max_terms

        def offer(bud: _Bud) -> None:
            """A leaf waits with the most that it could gain, so that one which is nearly pure is never searched."""
            # One child may replace all the tests of a column, such as several NOT INs, with a single one.
            least_cost = bud.node.size + 1 - max(map(len, bud.node.tests.values()), default=0)
            most = float(loss(bud.node.counts))
            if fits(bud, least_cost) and most > self._price and bud.failures < _PATIENCE:
                heapq.heappush(queue, (-round(most / least_cost, 6), next(order), bud))

        offer(_Bud(self.nodes[0], self._divider.whole, None, 0, 0))
        while queue and size < room and len(self.nodes) + 3 <= 2 * limits.max_rules:
            bud = heapq.heappop(queue)[-1]
            if not bud.children:
                yield size / room
                if (gain := self._search(bud)) is not None:
                    cost = sum(child.size for child in bud.children) - bud.node.size
                    if fits(bud, cost):
                        heapq.heappush(queue, (-round(gain / max(cost, 1), 6), next(order), bud))
                continue
            assert bud.mask is not None
            first, second = bud.node.children = bud.children
            bud.node.profit, failures = bud.profit, 0 if bud.profit > 0 else bud.failures + 1
            self.nodes += bud.children
            size += first.size + second.size - bud.node.size
            offer(_Bud(first, bud.part, bud.mask, bud.beside + second.size, failures))
            offer(_Bud(second, bud.part, ~bud.mask, bud.beside + first.size, failures))

    def _search(self, bud: _Bud) -> float | None:
        """Find the bud's children, and return their gain."""
        node = bud.node
        part = bud.part = bud.part if bud.mask is None else select(bud.part, bud.mask, node.counts)
        term = self._splitter.split(part, {column: len(tests) for column, tests in node.tests.items()})
        if term is None:
            return None
        if term[0, NEGATED]:  # the first child gets the lower or the listed values
            term[0, NEGATED], term[0, MISSING] = 0, 1 - term[0, MISSING]
        bud.mask = self._divider.fires(part, term)
        sides = count_sides(bud.mask, part.labels, part.weights, len(node.counts))
        column, (first, second) = term.item(0, COLUMN), sides.sum(axis=1)
        if not self._divider.has_missing(part, column):  # future gaps go with the larger side, or with NOT IN
            term[0, MISSING] = term[0, CUT] > 0 and first > second * (1 + TIE)
        (condition,) = to_conditions(self._binned, term.tolist())
        extent = Extent.of(condition, self._binned.table.sources[column].kind)
        bud.children = (
            self._child(node, column, extent, sides[0]),
            self._child(node, column, extent.opposite(), sides[1]),
        )
        gain = float(loss(node.counts) - loss(sides).sum())
        bud.profit = gain * explains_a_row(sides) - self._price
        return gain

    def _child(self, parent: Node, column: int, extent: Extent, counts: np.ndarray) -> Node:
        source, extent = self._binned.table.sources[column], extent.within(parent.extents.get(column, EVERYTHING))
        longest = self._limits.max_values if self._binned.bins.nominal[column] else None
        tests = extent.conditions(source.name, source.kind, longest)
        return Node(parent.extents | {column: extent}, parent.tests | {column: tests}, counts)
