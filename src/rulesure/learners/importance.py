"""Each column's share in what a fitted model does on its training rows."""

from collections.abc import Iterator

import numpy as np

from rulesure.learners.parts import loss
from rulesure.rules import RuleModel
from rulesure.rules.trees import branches

Credit = tuple[tuple[str, ...], float]  # shared equally among the columns


def importances(model: RuleModel) -> np.ndarray:
    totals = dict.fromkeys((column.name for column in model.columns), 0.0)
    for columns, credit in {"list": _of_list, "tree": _of_tree}.get(model.kind, _of_vote)(model):
        for name in columns:
            totals[name] += max(credit, 0.0) / len(columns)
    shares = np.array(list(totals.values()))
    return shares / (shares.sum() or 1.0)


def _of_vote(model: RuleModel) -> Iterator[Credit]:
    """How much each rule spreads the scores."""
    for rule in model.rules:
        coverage = min(1.0, sum(rule.counts) / sum(model.counts))
        yield rule.columns, rule.weight * (coverage * (1 - coverage)) ** 0.5


def _of_list(model: RuleModel) -> Iterator[Credit]:
    """How much log loss each rule saves by parting its rows from those that it leaves."""
    counts = _counts(model)
    reaching = loss(counts[::-1].cumsum(axis=0)[::-1])
    gains = reaching[:-1] - reaching[1:] - loss(counts[:-1])
    return zip((rule.columns for rule in model.rules), gains.tolist(), strict=True)


def _of_tree(model: RuleModel) -> Iterator[Credit]:
    """How much log loss each branch saves, against its parent's class shares."""
    counts = _counts(model)
    path = [counts.sum(axis=0)]
    for branch in branches(model) or ():
        path[branch.depth + 1 :] = [counts[branch.rules].sum(axis=0)]
        parent, own = path[-2:]
        before = -own[own > 0] @ np.log(parent[own > 0] / parent.sum())
        yield (branch.conditions[0].column,), float(before - loss(own))


def _counts(model: RuleModel) -> np.ndarray:
    counts = np.array([*(rule.counts for rule in model.rules), model.otherwise_counts], float)
    return counts * (model.class_weights or 1.0)
