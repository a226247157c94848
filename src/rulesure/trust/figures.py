"""Counting a model's rules on independent rows, and the limits that the counts support."""

from typing import Any

import numpy as np

from rulesure.rules import Certificate, RuleFigures, RuleModel
from rulesure.theory.binomial import binomial_low
from rulesure.trust.performance import measure_performance
from rulesure.trust.rows import Evidence


class Tally:
    """A model on rows whose label codes follow its classes."""

    def __init__(self, model: RuleModel, evidence: Evidence) -> None:
        self._model, self._evidence, self._scorer = model, evidence, model.scorer(evidence.rows.table)
        self._truth = evidence.rows.labels.codes
        self.counts = evidence.rows.labels[evidence.units].counts()  # of the independent rows, by class
        self.n_rows = int(self.counts.sum())

    def rule(self, position: int, delta: float, spent: int = 0) -> RuleFigures:
        label = self._model.classes.index(self._model.rules[position].label)
        return self._figures(self._scorer.fires(position), self._truth == label, [label], delta, spent)

    def any_rule(self, delta: float, spent: int = 0) -> RuleFigures | None:
        """A set's answers where any rule fires."""
        if self._model.kind != "set" or not self._model.rules:
            return None
        labels = list({self._model.classes.index(rule.label) for rule in self._model.rules})
        fires = self._scorer.any_fires()
        return self._figures(fires, self._scorer.answers() == self._truth, labels, delta, spent)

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

    def _figures(
        self, fires: np.ndarray, right: np.ndarray, labels: list[int], delta: float, spent: int
    ) -> RuleFigures:
        hits, units, sought = fires & right, self._evidence.units, int(self.counts[labels].sum())
        covered, correct = int(np.count_nonzero(fires[units])), int(np.count_nonzero(hits[units]))
        low = binomial_low(successes=max(0, correct - spent), trials=max(0, covered - spent), delta=delta)
        grouped = self._evidence.rows.groups is not None and fires.any()
        return RuleFigures(
            covered=covered,
            correct=correct,
            precision_low=float(low),
            delta=delta,
            spent=spent,
            precision=correct / covered if covered else None,
            coverage=covered / self.n_rows,
            recall=correct / sought if sought else None,
            lift=correct / covered * self.n_rows / sought if covered and sought and len(labels) == 1 else None,
            precision_over_rows=float(hits.sum() / fires.sum()) if grouped else None,
        )


def measure(model: RuleModel, evidence: Evidence, confidence: float, **fields: Any) -> Certificate:
    """Certify a model that was fixed before these rows were seen. Its statements share 1 - confidence equally."""
    delta, tally = 1 - confidence, Tally(model, evidence)
    several = model.kind == "set" and len(model.rules) > 1  # with one rule, "any rule" is the same statement
    each = delta / (len(model.rules) + several + 1)
    rows, units = evidence
    return tally.certificate(
        confidence=confidence,
        rules=tuple(tally.rule(position, each) for position in range(len(model.rules))),
        any_rule=tally.any_rule(each),
        performance=measure_performance(model, rows if isinstance(units, slice) else rows[units], delta, each),
        **fields,
    )
