"""A weighted vote while it is being fitted: rules as terms, with one block of weights a class."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rulesure.learners.logistic import WEIGHT, refit
from rulesure.learners.patterns import assign_slot, by_class
from rulesure.search.terms import ALL_ROWS, cover

_ROUGH = 1.0  # the last step of a score that is accepted while rules are still being added
_FINE = 1e-2  # and at the end; the error left after a Newton step is about its square
_MAX_SWEEPS = 20


@dataclass(slots=True, eq=False)
class Member:
    terms: np.ndarray
    covered: np.ndarray  # weight, by class
    slot: int


class Ballot(NamedTuple):
    """One class's part of a vote at some moment."""

    members: tuple[Member, ...]
    values: list[float]  # the bias, then the members' weights


class Vote:
    def __init__(self, codes: np.ndarray, labels: np.ndarray, weights: np.ndarray, n_classes: int, room: int) -> None:
        """`weights` is empty for equal weights, and `room` is the most rules that the vote will hold at once."""
        self.codes, self.weights, self.n_classes = codes, weights, n_classes
        self.patterns = by_class(labels, weights, n_classes, room)
        self.totals = self.patterns.weight[:n_classes].copy()
        self.n_rules = self.n_terms = 0
        self._free = list(range(room))[::-1]
        self._mask = np.empty(len(labels), np.uint8)

        voting = [1] if n_classes == 2 else range(n_classes)
        priors = np.log(self.totals / (self.totals[0] if n_classes == 2 else self.totals.sum())).tolist()
        self.members: dict[int, list[Member]] = {label: [] for label in voting}
        self._blocks = {label: np.array([(0, 0.0, priors[label], priors[label])], WEIGHT) for label in voting}

    def add(self, label: int, terms: np.ndarray, weight: float, stiffness: float = 1.0) -> None:
        """`weight` is a first guess, and `stiffness` multiplies the class's ridge for this rule."""
        member, position = Member(terms, np.zeros(self.n_classes), self._free.pop()), len(self.members[label]) + 1
        cover(self.codes, terms, -1, ALL_ROWS, self._mask)
        assign_slot(self.patterns, member.slot, self._mask, self.weights, member.covered)
        if position == len(self._blocks[label]):
            self._blocks[label] = np.resize(self._blocks[label], 32 + position)
        self._blocks[label][position] = (member.slot, stiffness, weight, 0.0)
        self.members[label].append(member)
        self.n_rules, self.n_terms = self.n_rules + 1, self.n_terms + len(terms)

    def block(self, label: int) -> np.ndarray:
        return self._blocks[label][: len(self.members[label]) + 1]

    def ballot(self, label: int) -> Ballot:
        return Ballot(tuple(self.members[label]), self.block(label)["value"].tolist())

    def refit(self, label: int, ridge: float, tolerance: float = _ROUGH) -> float:
        """Fit one class, and leave its slopes in the patterns. Returns how far its scores were from their best."""
        distance = refit(self.patterns, self.block(label), label, ridge, tolerance)
        # Among many classes a rule can only vote for one, never against it.
        while self.n_classes > 2 and (weights := self.block(label)["value"][1:]).min(initial=0) < 0:
            self._drop(label, int(weights.argmin()), ridge)
        return distance

    def polish(self, ridges: dict[int, float]) -> None:
        """Fit all the weights closely."""
        if self.n_classes == 2:
            self.refit(1, ridges[1], _FINE)
            return
        for _ in range(_MAX_SWEEPS):
            if max([self.refit(label, ridge) for label, ridge in ridges.items()]) < _FINE:
                break

    def _drop(self, label: int, position: int, ridge: float) -> None:
        block, member = self.block(label), self.members[label].pop(position)
        # One more fit with the weight pinned to 0 takes the rule out of the patterns' odds.
        block["value"][position + 1], block["stiffness"][position + 1] = 0.0, 1e30
        refit(self.patterns, block, label, ridge, _ROUGH)
        self._blocks[label] = np.delete(block, position + 1)
        self._free.append(member.slot)
        self.n_rules, self.n_terms = self.n_rules - 1, self.n_terms - len(member.terms)
