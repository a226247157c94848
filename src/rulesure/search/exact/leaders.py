"""The k best rules so far, one for each set of covered rows. They do not depend on the order in which rules arrive.

Among equal scores a rule *precedes* another if it has fewer terms or, term by term, an earlier one.
"""

import hashlib
import math
from typing import NamedTuple

import numpy as np

from rulesure.search.exact.merit import Merit, count, scores
from rulesure.search.exact.rowsets import NO_TERM, RowSets, weigh_rules


class Winner(NamedTuple):
    score: float
    terms: list[list[int]]
    counts: list[float]  # covered weight, by class


class Bar(NamedTuple):
    """The leaders as a kernel sees them, best first, so that it can discard most rules that would not join them."""

    floor: float  # no rule that scores this or less can join, even as a tie
    tie: float  # a score up to this at best ties with the k-th rule; minus infinity while there are fewer
    rules: np.ndarray
    counts: np.ndarray  # p and n


class _Entry(NamedTuple):
    """Entries sort best first."""

    demerit: float  # rounded, so that the last digits of a logarithm do not break a tie
    size: int
    rule: list[int]
    score: float
    counts: tuple[int, int]


class Leaders:
    """`terms` are in their order of precedence, and so are those of each rule that is offered."""

    def __init__(self, rows: RowSets, terms: np.ndarray, merit: Merit, k: int) -> None:
        self._rows, self._terms, self._merit, self._k = rows, terms, merit, k
        self._by_cover: dict[bytes, _Entry] = {}
        self._settle()

    def offer(self, rules: np.ndarray) -> None:
        p, n = count(self._merit, self._rows, rules)
        values = scores(self._merit, p, n)
        for position in np.argsort(-values).tolist():
            if (score := values.item(position)) <= self.bar.floor:
                break
            rule = [term for term in rules[position].tolist() if term != NO_TERM]
            entry = _Entry(-float(f"{score:.9e}"), len(rule), rule, score, (p.item(position), n.item(position)))
            cover = hashlib.sha256(np.bitwise_and.reduce(self._rows.sets[rule]).data).digest()
            self._by_cover[cover] = min(entry, self._by_cover.get(cover, entry))
            if len(self._by_cover) >= 2 * self._k:
                self._settle()
        self._settle()

    def floor_for(self, size: int) -> float:
        """The floor for rules of this many terms or more, which is higher if they would lose every tie."""
        bar = self.bar
        return bar.tie if len(bar.rules) and np.count_nonzero(bar.rules[-1] != NO_TERM) < size else bar.floor

    def winners(self) -> list[Winner]:
        counts = (weigh_rules(self._rows, self.bar.rules, self._rows.starts) * self._rows.unit).tolist()
        return [
            Winner(entry.score, self._terms[entry.rule].tolist(), own)
            for entry, own in zip(self._by_cover.values(), counts, strict=True)
        ]

    def _settle(self) -> None:
        self._by_cover = dict(sorted(self._by_cover.items(), key=lambda pair: pair[1])[: self._k])
        entries = list(self._by_cover.values())
        last = -entries[-1].demerit if len(entries) == self._k else -math.inf
        self.bar = Bar(
            floor=last - 1e-8 * abs(last) - 1e-13,  # below any tie, and any rounding in a bound
            tie=last * (1 + math.copysign(4e-11, last)),  # within half of the tenth digit
            rules=padded([entry.rule for entry in entries]),
            counts=np.array([entry.counts for entry in entries], np.int64).reshape(-1, 2),
        )


def padded(rules: list[list[int]]) -> np.ndarray:
    width = max(map(len, rules), default=1)
    return np.array([rule + [NO_TERM] * (width - len(rule)) for rule in rules], np.int64).reshape(-1, width)
