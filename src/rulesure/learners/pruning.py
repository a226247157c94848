"""The most profitable subtree for every number of conditions, exactly, from the leaves upwards."""

from typing import NamedTuple

import numpy as np

from rulesure.learners.branching import Node


class _Frontier(NamedTuple):
    """A node's subtrees that beat all smaller ones, by size. The first is the node as a leaf."""

    sizes: np.ndarray
    profits: np.ndarray
    choices: np.ndarray  # for the others, a position in the product of the children's frontiers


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
            first, second = node.children
            left, right = divmod(self._frontiers[node].choices.item(position - 1), len(self._frontiers[second].sizes))
            waiting += (second, right), (first, left)
        return leaves

    def _frontier(self, node: Node, max_size: int) -> _Frontier:
        if not node.children:
            return _Frontier(np.array([node.size]), np.zeros(1), np.empty(0, int))
        first, second = (self._frontiers[child] for child in node.children)
        sizes = np.add.outer(first.sizes, second.sizes).ravel()
        profits = (np.add.outer(first.profits, second.profits).ravel() + node.profit).round(6)
        order = np.lexsort((-profits, sizes))
        order = order[sizes[order] <= max_size]
        records = np.maximum.accumulate(np.append(0.0, profits[order]))
        choices = order[records[1:] > records[:-1]]
        return _Frontier(np.append(node.size, sizes[choices]), np.append(0.0, profits[choices]), choices)
