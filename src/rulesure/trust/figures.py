"""Counting a model's rules on independent rows, and the limits that the counts support."""

import math
from typing import Any, NamedTuple

import numpy as np

from rulesure.rules import Certificate, RuleFigures, RuleModel
from rulesure.theory.binomial import binomial_low
from rulesure.trust.performance import measure_performance
from rulesure.trust.rows import Evidence

_LEAST_LOG = -600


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
    """A model on rows whose label codes follow its classes."""

    def __init__(self, model: RuleModel, evidence: Evidence) -> None:
        self._model, self._evidence, self._scorer = model, evidence, model.scorer(evidence.rows.table)
        self._truth = evidence.rows.labels.codes
        self.counts = evidence.rows.labels[evidence.units].counts()  # of the independent rows, by class
        self.n_rows = int(self.counts.sum())

    def rule(self, position: int, allowance: Allowance) -> RuleFigures:
        label = self._model.classes.index(self._model.rules[position].label)
        return self._figures(self._scorer.fires(position), self._truth == label, [label], allowance)

    def any_rule(self, allowance: Allowance) -> RuleFigures | None:
        """A set's answers where any rule fires."""
        if self._model.kind != "set" or not self._model.rules:
            return None
        labels = list({self._model.classes.index(rule.label) for rule in self._model.rules})
        fires = self._scorer.any_fires()
        return self._figures(fires, self._scorer.answers() == self._truth, labels, allowance)

    def certificate(self, **fields: Any) -> Certificate:
        rows = self._evidence.rows
        return Certificate(
            n_rows=self.n_rows,
            group=None if rows.groups is None else rows.groups.name,
            time=None if rows.time is None else rows.time.name,
            weighted=rows.weights is not None,
            fingerprint=self._model.fingerprint,
            **fields,
        )

    def _figures(self, fires: np.ndarray, right: np.ndarray, labels: list[int], allowance: Allowance) -> RuleFigures:
        hits, units, sought = fires & right, self._evidence.units, int(self.counts[labels].sum())
        covered, correct = int(np.count_nonzero(fires[units])), int(np.count_nonzero(hits[units]))
        grouped = self._evidence.rows.groups is not None and fires.any()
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
            precision_over_rows=float(hits.sum() / fires.sum()) if grouped else None,
        )


def count_precisions(model: RuleModel) -> int:
    """A statement for each rule, and for a set of several, one for "any rule fires"."""
    return len(model.rules) + (model.kind == "set" and len(model.rules) > 1)


def measure(model: RuleModel, evidence: Evidence, confidence: float, **fields: Any) -> Certificate:
    """Certify a model that was fixed before these rows were seen. Its statements share 1 - confidence equally."""
    delta, tally, (rows, units) = 1 - confidence, Tally(model, evidence), evidence
    each, performance = Allowance(math.log(delta / (count_precisions(model) + 1))), None
    # Rules written by hand get their default from the table at hand, so it was not fixed unless there is no choice.
    if model.kind == "vote" or model.source is not None or len({*model.classes} - {r.label for r in model.rules}) == 1:
        performance = measure_performance(model, rows if isinstance(units, slice) else rows[units], delta, each.delta)
    return tally.certificate(
        confidence=confidence,
        rules=tuple(tally.rule(position, each) for position in range(len(model.rules))),
        any_rule=tally.any_rule(each),
        performance=performance,
        **fields,
    )
