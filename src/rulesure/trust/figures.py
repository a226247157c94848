"""Counting a model's rules on independent rows, and the limits that the counts support."""

import math
from typing import Any, NamedTuple

import numpy as np

from rulesure.rules import Certificate, RuleFigures, RuleModel
from rulesure.rules.scoring import Scorer
from rulesure.theory.binomial import binomial_low
from rulesure.trust.performance import Scores
from rulesure.trust.rows import Evidence

_LEAST_LOG = -600
_MOST_OVERLAPS = 100


class Allowance(NamedTuple):
    """One statement's part of delta, and the rows that its description has spent."""

    log_delta: Any
    spent: Any = 0

    def limit(self, correct: Any, covered: Any) -> np.ndarray:
        correct, covered = np.maximum(correct - self.spent, 0), np.maximum(covered - self.spent, 0)
        exact = binomial_low(successes=correct, trials=covered, delta=self.delta)
        # Hoeffding's limit is lower than the exact one, but survives a delta that is too small for a float.
        return np.maximum(exact, (correct - np.sqrt(-self.log_delta * covered / 2)) / np.maximum(covered, 1))

    @property
    def delta(self) -> Any:
        return np.exp(self.log_delta) * (self.log_delta > _LEAST_LOG)


class Tally:
    """A model on rows whose label codes follow its classes. It reads them once, and keeps only sums."""

    def __init__(self, model: RuleModel, evidence: Evidence, scores: Scores | None = None) -> None:
        """`scores` is fed the independent rows too."""
        self._model, self._labels = model, [model.classes.index(rule.label) for rule in model.rules]
        n_rules = len(model.rules)
        self.counts = np.zeros(len(model.classes), np.int64)  # of the independent rows, by class
        # Rows covered and rows right: for each rule, then for "any rule fires" and for the default.
        self._hits, self._hits_over_rows = np.zeros((2, n_rules + 2, 2), np.int64)
        self._overlap = np.zeros((n_rules, n_rules), np.int64) if n_rules <= _MOST_OVERLAPS else None
        for part in evidence.parts(model):
            self._last, independent = part.rows, part.independent
            if part.rows.groups is not None:
                self._hits_over_rows += self._count(model.scorer(part.rows.table), part.rows.labels.codes)
            if len(independent):
                scorer = model.scorer(independent.table)
                self._hits += self._count(scorer, independent.labels.codes, self._overlap)
                self.counts += independent.labels.counts()
                if scores is not None:
                    scores.add(scorer, independent)
        self.n_rows = int(self.counts.sum())

    def rule(self, position: int, allowance: Allowance) -> RuleFigures:
        return self._figures(position, [self._labels[position]], allowance)

    def any_rule(self, allowance: Allowance) -> RuleFigures | None:
        """A set's answers where any rule fires."""
        if self._model.kind != "set" or not self._model.rules:
            return None
        return self._figures(-2, list(set(self._labels)), allowance)

    def otherwise(self, allowance: Allowance) -> RuleFigures | None:
        """A list's answer where no rule fires."""
        if self._model.kind != "list" or not self._model.rules:
            return None
        return self._figures(-1, [self._model.classes.index(self._model.default)], allowance)

    def certificate(self, **fields: Any) -> Certificate:
        rows = self._last
        return Certificate(
            n_rows=self.n_rows,
            group=None if rows.groups is None else rows.groups.name,
            time=None if rows.time is None else rows.time.name,
            weighted=rows.weights is not None,
            overlap=None if self._overlap is None else tuple(map(tuple, self._overlap.tolist())),
            fingerprint=self._model.fingerprint,
            **fields,
        )

    def _count(self, scorer: Scorer, truth: np.ndarray, overlap: np.ndarray | None = None) -> np.ndarray:
        default = self._model.classes.index(self._model.default)
        of_class = {label: _pack(truth == label) for label in {*self._labels, default}}
        hits, waiting = np.zeros_like(self._hits), _pack(np.ones(len(truth), bool))
        earlier = []
        for position, label in enumerate(self._labels):
            fires = _pack(scorer.fires(position))
            first, waiting = fires & waiting, waiting & ~fires
            judged = first if self._model.kind in ("list", "tree") else fires
            hits[position] = _size(judged), _size(judged & of_class[label])
            hits[-2] += _size(first), _size(first & of_class[label])
            if overlap is not None:
                earlier.append(fires)
                overlap[position, : position + 1] += _size(earlier & fires)
                overlap[:position, position] = overlap[position, :position]
        hits[-1] = _size(waiting), _size(waiting & of_class[default])
        return hits

    def _figures(self, position: int, labels: list[int], allowance: Allowance) -> RuleFigures:
        (covered, correct), sought = self._hits[position].tolist(), int(self.counts[labels].sum())
        all_covered, all_correct = self._hits_over_rows[position].tolist()
        return RuleFigures(
            covered=covered,
            correct=correct,
            precision_low=float(allowance.limit(correct, covered)),
            delta=float(allowance.delta),
            spent=allowance.spent,
            precision=correct / covered if covered else None,
            coverage=covered / self.n_rows,
            recall=correct / sought if sought else None,
            lift=correct / covered * self.n_rows / sought if covered and sought and len(labels) == 1 else None,
            precision_over_rows=all_correct / all_covered if all_covered else None,
        )


def _pack(mask: np.ndarray) -> np.ndarray:
    """A mask as bits, 64 to a word."""
    return np.concatenate([np.packbits(mask), np.zeros(-len(mask) % 64 // 8, np.uint8)]).view(np.uint64)


def _size(bits: np.ndarray) -> Any:
    return np.bitwise_count(bits).sum(axis=-1, dtype=np.int64)


def count_precisions(model: RuleModel) -> int:
    """A statement for each rule; one more for a list's default, and for "any rule fires" in a set of several."""
    return len(model.rules) + (model.kind == "list" or (model.kind == "set" and len(model.rules) > 1))


def measure(model: RuleModel, evidence: Evidence, confidence: float, **fields: Any) -> Certificate:
    """Certify a model that was fixed before these rows were seen. Its statements share 1 - confidence equally."""
    # Rules written by hand get their default from the table at hand, so it was not fixed unless there is no choice.
    fixed = (
        model.kind != "set" or model.source is not None or len({*model.classes} - {r.label for r in model.rules}) == 1
    )
    delta, scores = 1 - confidence, Scores(model) if fixed else None
    tally, each = Tally(model, evidence, scores), Allowance(math.log(delta / (count_precisions(model) + 1)))
    return tally.certificate(
        confidence=confidence,
        rules=tuple(tally.rule(position, each) for position in range(len(model.rules))),
        any_rule=tally.any_rule(each),
        otherwise=tally.otherwise(each),
        performance=None if scores is None else scores.performance(delta, each.delta),
        **fields,
    )
