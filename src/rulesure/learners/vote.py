"""A weighted vote while it is being fitted: rules as terms, with one block of weights a class."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rulesure.learners.logistic import WEIGHT, refit, update_odds
from rulesure.learners.patterns import assign_slot, by_class
from rulesure.search.sampling import Rows
from rulesure.search.terms import ALL_ROWS, cover

_ROUGH = 1.0  # the last step of a score that is accepted while rules are still being added
_FINE = 0.03  # and at the end; the error left after a Newton step is about its square
_MAX_SWEEPS = 20


@dataclass(slots=True, eq=False)
class Member:
    terms: np.ndarray
    slot: int
    covered: np.ndarray  # weight, by class
    stiffness: float = 1.0


class Ballot(NamedTuple):
    """One class's part of a vote at some moment."""

    members: tuple[Member, ...]
    values: list[float]  # the bias, then the members' weights


class Vote:
    def __init__(self, rows: Rows, n_classes: int, room: int, ridge: float) -> None:
        """`room` is the most rules that the vote will hold at once."""
        voting = [1] if n_classes == 2 else range(n_classes)
        self.n_classes, self.n_rules, self.n_terms = n_classes, 0, 0
        self.members: dict[int, list[Member]] = {label: [] for label in voting}
        self.ridges = dict.fromkeys(voting, ridge)
        self._room, self._free = room, list(range(room))[::-1]
        self._blocks = {label: np.zeros(32, WEIGHT) for label in voting}
        self._use(rows)
        for block in self._blocks.values():
            block["value"] = block["fitted"]

    def add(self, label: int, terms: np.ndarray, weight: float) -> Member:
        """`weight` is a first guess."""
        member, position = Member(terms, self._free.pop(), np.zeros(self.n_classes)), len(self.members[label]) + 1
        self._place(member)
        if position == len(self._blocks[label]):
            self._blocks[label] = np.pad(self._blocks[label], (0, position))
        self._blocks[label][position] = (member.slot, 1.0, weight, 0.0)
        self.members[label].append(member)
        self.n_rules, self.n_terms = self.n_rules + 1, self.n_terms + len(terms)
        return member

    def loosen(self, label: int, member: Member, stiffness: float) -> None:
        """Give one rule this share of its class's ridge."""
        member.stiffness = self._blocks[label]["stiffness"][self.members[label].index(member) + 1] = stiffness

    def ballot(self, label: int) -> Ballot:
        return Ballot(tuple(self.members[label]), self._block(label)["value"].tolist())

    def refit(self, label: int, tolerance: float = _ROUGH) -> float:
        """Fit one class, and leave its slopes in the patterns. Returns how far its scores were from their best."""
        distance = refit(self.patterns, self._block(label), label, self.ridges[label], tolerance)
        # Among many classes a rule can only vote for one, never against it.
        if self.n_classes > 2 and (weights := self._block(label)["value"][1:]).min(initial=0) < 0:
            self._drop(label, int(weights.argmin()))
            self.refit(label, tolerance)
        return distance

    def polish(self) -> None:
        """Fit all the weights closely."""
        if self.n_classes == 2:
            self.refit(1, _FINE)
            return
        for _ in range(_MAX_SWEEPS):
            if max([self.refit(label) for label in self.members]) < _FINE:
                break

    def drop_lighter(self, least: float) -> bool:
        """Remove the rules whose weights are smaller. Returns whether there were any."""
        before = self.n_rules
        for label in self.members:
            for position, weight in reversed(list(enumerate(self.ballot(label).values[1:]))):
                if abs(weight) < least:
                    self._drop(label, position)
        return self.n_rules < before

    def move_to(self, rows: Rows) -> None:
        """Keep the rules and weights, and take one step of each class towards its best on other rows."""
        self._use(rows)
        for label, members in self.members.items():
            for member in members:
                self._place(member)
            self._update_odds(label)
        for label in self.members:
            self.refit(label)

    def _use(self, rows: Rows) -> None:
        self.rows, self.patterns = rows, by_class(rows.labels, rows.weights, self.n_classes, self._room)
        self._mask = np.empty(len(rows.labels), np.uint8)
        totals = self.patterns.weight[: self.n_classes].tolist()
        unit = totals[0] if self.n_classes == 2 else sum(totals)  # so that new patterns' odds are 1
        for label, block in self._blocks.items():
            block["fitted"] = 0.0
            block["fitted"][0] = math.log(totals[label] / unit)

    def _place(self, member: Member) -> None:
        cover(self.rows.codes, member.terms, -1, ALL_ROWS, self._mask)
        assign_slot(self.patterns, member.slot, self._mask, self.rows.weights, member.covered)

    def _block(self, label: int) -> np.ndarray:
        return self._blocks[label][: len(self.members[label]) + 1]

    def _update_odds(self, label: int) -> None:
        if self.n_classes > 2:
            update_odds(self.patterns, self._block(label))

    def _drop(self, label: int, position: int) -> None:
        block = self._block(label)
        block["value"][position + 1] = 0.0
        self._update_odds(label)
        block[position + 1 : -1] = block[position + 2 :]
        member = self.members[label].pop(position)
        self._free.append(member.slot)
        self.n_rules, self.n_terms = self.n_rules - 1, self.n_terms - len(member.terms)
