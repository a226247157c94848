"""Applying a model to a table, a block of rows at a time. NumPy alone does it, so nothing is compiled."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from rulesure._threads import Threads
from rulesure.errors import RulesureError
from rulesure.rules.evaluation import conform, prepare
from rulesure.table import Column, Value, as_table, find_column
from rulesure.table.frames import column_names

if TYPE_CHECKING:
    from rulesure.rules.model import RuleModel

SCORE_UNIT = 1e-9  # scores are added as whole numbers of these, so a tie is a tie in any order
LEAST_EXPONENT = -700  # of a softmax, in exports too: further down, PostgreSQL's EXP raises an error

_BLOCK_ROWS = 2**15
_BLOCK_SCORES = 2**20
_BYTE_BITS = np.arange(256)[:, None] >> np.arange(8) & 1


class Scorer(ABC):
    """A model bound to one table."""

    def __init__(self, model: "RuleModel", X: Any, n_jobs: int | None = None) -> None:
        self.n_rows, columns = _bind(model, X, n_jobs)
        self._n_classes, self._threads = len(model.classes), Threads(n_jobs)
        self._tests = [[prepare(test, columns[test.column]) for test in rule.conditions] for rule in model.rules]

    def fires(self, rule: int, rows: slice = slice(None)) -> np.ndarray:
        first, *others = self._tests[rule]
        mask = first(rows)
        for test in others:
            mask = mask & test(rows)
        return mask

    def any_fires(self) -> np.ndarray:
        fired = np.zeros(self.n_rows, bool)
        for rule in range(len(self._tests)):
            fired |= self.fires(rule)
        return fired

    def cover(self) -> np.ndarray:
        def block(rows: slice) -> np.ndarray:
            masks = [self.fires(rule, rows) for rule in range(len(self._tests))]
            return np.reshape(masks, (len(masks), rows.stop - rows.start)).T

        return self._fill(np.empty((self.n_rows, len(self._tests)), bool, order="F"), block)

    def answers(self) -> np.ndarray:
        """Each row's class, as a position among the model's classes."""
        return self._fill(np.empty(self.n_rows, np.int16), self._answers)

    def probabilities(self) -> np.ndarray:
        return self._fill(np.empty((self.n_rows, self._n_classes)), self._probabilities)

    @abstractmethod
    def _answers(self, rows: slice) -> np.ndarray: ...

    @abstractmethod
    def _probabilities(self, rows: slice) -> np.ndarray: ...

    def _fill(self, result: np.ndarray, block: Callable[[slice], np.ndarray]) -> np.ndarray:
        step = min(_BLOCK_ROWS, _BLOCK_SCORES // self._n_classes)
        blocks = [slice(start, min(start + step, self.n_rows)) for start in range(0, self.n_rows, step)]
        self._threads.map(lambda rows: result.__setitem__(rows, block(rows)), blocks, worthwhile=len(blocks) > 2)
        return result


class VoteScorer(Scorer):
    def __init__(self, model: "RuleModel", X: Any, n_jobs: int | None = None) -> None:
        super().__init__(model, X, n_jobs)
        self._bias = np.rint(np.array(model.bias) / SCORE_UNIT).astype(np.int64)
        # Eight rules of a class fit in a byte, and a table gives the sum of their weights at once.
        by_class: dict[Value, list[int]] = {}
        for position, rule in enumerate(model.rules):
            by_class.setdefault(rule.label, []).append(position)
        weights = np.array([round(rule.weight / SCORE_UNIT) for rule in model.rules], np.int64)
        self._bytes = [
            (model.classes.index(label), group, _BYTE_BITS[:, : len(group)] @ weights[group])
            for label, positions in by_class.items()
            for group in (positions[start : start + 8] for start in range(0, len(positions), 8))
        ]

    def _answers(self, rows: slice) -> np.ndarray:
        best, *others = self._scores(rows)
        answers = np.zeros(len(best), np.int16)
        for label, scores in enumerate(others, 1):
            np.maximum(answers, (scores > best) * np.int16(label), out=answers)
            np.maximum(best, scores, out=best)
        return answers

    def _probabilities(self, rows: slice) -> np.ndarray:
        scores = self._scores(rows)
        scores -= scores.max(axis=0)
        odds = np.exp(np.maximum(scores * SCORE_UNIT, LEAST_EXPONENT))
        odds /= odds.sum(axis=0)
        return odds.T

    def _scores(self, rows: slice) -> np.ndarray:
        scores = np.repeat(self._bias[:, None], rows.stop - rows.start, axis=1)
        for label, group, sums in self._bytes:
            byte = np.zeros(scores.shape[1], np.uint8)
            for rule in reversed(group):
                byte += byte
                byte += self.fires(rule, rows).view(np.uint8)
            scores[label] += sums.take(byte, mode="clip")
        return scores


def outcomes(model: "RuleModel") -> tuple[np.ndarray, np.ndarray]:
    """Where the first rule that fires answers: each rule's class and probabilities, and last those of the default."""
    pairs = [*((rule.label, rule.counts) for rule in model.rules), (model.default, model.otherwise_counts)]
    positions = {label: position for position, label in enumerate(model.classes)}
    labels = np.array([positions[label] for label, _ in pairs], np.int16)
    counts = np.array([counts or (0,) * len(positions) for _, counts in pairs], float)
    shares = smoothed_shares(counts, model.counts, model.class_weights)
    # A rule that was written by hand has seen no rows. Nor do counts speak for one whose class was changed.
    by_hand = np.array([not counts for _, counts in pairs])
    if model.kind != "set":
        by_hand |= shares.argmax(axis=1) != labels
    shares[by_hand] = labels[by_hand, None] == np.arange(len(positions))
    return labels, shares


def own_probabilities(model: "RuleModel") -> list[float]:
    """The probability that each rule, and last the default, gives to its own class."""
    labels, shares = outcomes(model)
    return shares[np.arange(len(labels)), labels].tolist()


def smoothed_shares(counts: np.ndarray, totals: Sequence[float], class_weights: Sequence[float] | None) -> np.ndarray:
    """Probabilities from rows of class counts, each with one more row that is spread as the whole table is."""
    weights = np.array(class_weights or 1.0)
    counts, prior = counts * weights, np.multiply(totals, weights)
    return (counts + prior / prior.sum()) / (counts.sum(axis=1, keepdims=True) + 1)


class FirstMatchScorer(Scorer):
    def __init__(self, model: "RuleModel", X: Any, n_jobs: int | None = None) -> None:
        super().__init__(model, X, n_jobs)
        self._labels, self._shares = outcomes(model)

    def deciders(self) -> np.ndarray:
        """The position of the rule that answers on each row; the number of rules where the default does."""
        return self._fill(np.empty(self.n_rows, np.int32), self._first)

    def _answers(self, rows: slice) -> np.ndarray:
        return self._labels.take(self._first(rows))

    def _probabilities(self, rows: slice) -> np.ndarray:
        return self._shares.take(self._first(rows), axis=0)

    def _first(self, rows: slice) -> np.ndarray:
        """The first rule that fires on each row, or the number of rules."""
        first, waiting = np.zeros(rows.stop - rows.start, np.int32), np.ones(rows.stop - rows.start, bool)
        for rule in range(len(self._tests)):
            waiting &= ~self.fires(rule, rows)
            first += waiting
        return first


def _bind(model: "RuleModel", X: Any, n_jobs: int | None) -> tuple[int, dict[str, Column]]:
    """The number of rows, and the columns that the rules use, as the kinds that the model knows."""
    used, names, given = model.used_columns, [column.name for column in model.columns], column_names(X)
    if given is not None and model.reads_by_name(given):
        table = as_table(X, only={find_column(given, column.name) for column in used}, n_jobs=n_jobs)
        names = table.names
    else:
        table = as_table(X, n_jobs=n_jobs)
        if table.shape[1] != len(names):
            raise RulesureError(f"the table has {table.shape[1]} columns, but the model was fitted on {len(names)}")
    positions = {name: position for position, name in enumerate(names)}
    return len(table), {column.name: conform(table.column(positions[column.name]), column.kind) for column in used}
