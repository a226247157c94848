"""The most profitable subtree for every number of conditions, exactly, from the leaves upwards."""

from typing import NamedTuple

import numpy as np

from rulesure.learners.branching import Node


class _Frontier(NamedTuple):
    """A node's subtrees that beat all smaller ones, by size. The first is the node as a leaf."""

    sizes: np.ndarray
    profits: np.ndarray
    choices: np.ndarray  # for the others, a position in each child's frontier


class Subtrees:
    """`nodes` starts with the root, and has each node after its parent."""

    def __init__(self, nodes: list[Node], max_size: int) -> None:
        self._root, self._frontiers = nodes[0], dict[Node, _Frontier]()
        for node in reversed(nodes):
            self._frontiers[node] = self._frontier(node, max_size)
        self.sizes: list[int] = self._frontiers[self._root].sizes.tolist()

    def leaves(self, size: int) -> list[Node]:
        """From left to right, for one of `sizes`."""
        leaves, waiting = [], [(self._root, self.sizes.index(size))]
        while waiting:
            node, position = waiting.pop()
            if position == 0:
                leaves.append(node)
                continue
            waiting += reversed(list(zip(node.children, self._frontiers[node].choices[position - 1], strict=True)))
        return leaves

    def _frontier(self, node: Node, max_size: int) -> _Frontier:
        if not node.children:
            return _Frontier(np.array([node.size]), np.zeros(1), np.empty((0, 2), np.int32))
        first, second = (self._frontiers[child] for child in node.children)
        # Each subtree of the child that has fewer is paired with all of the other's at once.
        swapped = len(first.sizes) > len(second.sizes)
        few, many = (second, first) if swapped else (first, second)
        best = np.zeros(few.sizes[-1] + many.sizes[-1] + 1)
        pairs = np.zeros((len(best), 2), np.int32)
        for position, (size, profit) in enumerate(zip(few.sizes.tolist(), few.profits.tolist(), strict=True)):
            sizes, profits = many.sizes + size, (many.profits + (profit + node.profit)).round(6)
            better = (profits > best[sizes]).nonzero()[0]
            sizes = sizes[better]
            best[sizes], pairs[sizes, 0], pairs[sizes, 1] = profits[better], position, better
        sizes = np.diff(np.maximum.accumulate(best[: max_size + 1])).nonzero()[0] + 1
        choices = pairs[sizes, ::-1] if swapped else pairs[sizes]
        return _Frontier(np.append(node.size, sizes), np.append(0.0, best[sizes]), choices)
