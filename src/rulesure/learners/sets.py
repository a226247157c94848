"""Rules as a model of the kind "set"."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from rulesure.learners.training import as_counts
from rulesure.rules import Rule, RuleModel
from rulesure.rules.scoring import smoothed_shares
from rulesure.rules.syntax import likeliest_other
from rulesure.table import Value
from rulesure.table.examples import Examples


def as_set(rules: Iterable[Rule], sought: set[Value], examples: Examples, fields: dict[str, Any]) -> RuleModel:
    """`fields` are `Training.model_fields`, and `examples` the training rows."""
    model = RuleModel(kind="set", rules=tuple(rules), otherwise=fields["classes"][0], **fields)
    counts = class_counts(examples, ~model.scorer(examples.table).any_fires())
    (shares,) = smoothed_shares(np.array([counts]), model.counts, None)
    return model.replace(otherwise=likeliest_other(model.classes, tuple(shares), sought), otherwise_counts=counts)


def class_counts(examples: Examples, mask: np.ndarray) -> tuple[int | float, ...]:
    labels, weights = examples.labels, examples.weights
    counts = np.bincount(labels.codes[mask], None if weights is None else weights[mask], len(labels.classes))
    return as_counts(counts.astype(float).tolist())
