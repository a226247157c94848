"""What every learner starts from: a checked table, its labels and weights, and its bins."""

import unicodedata
import warnings
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from rulesure._arguments import positive
from rulesure._threads import Threads
from rulesure.errors import Notice, RulesureError
from rulesure.rules import ColumnType
from rulesure.search.binning import Binned, bin_table, fine_shares
from rulesure.search.screening import drop_identifiers, find_leaks
from rulesure.table.examples import Examples, as_examples
from rulesure.table.labels import Labels, find_class

_WEIGHT_RANGE = 1e15  # of a row, and its inverse of a class: beyond, sums of weights lose whole rows


def as_training_examples(X: Any, y: Any, sample_weight: Any = None, **options: Any) -> Examples:
    """`as_examples` with two or more classes. `Labels` are taken as checked, and keep classes that these rows lack."""
    examples = as_examples(X, y, sample_weight, **options)
    if not isinstance(y, Labels):
        examples.labels = examples.labels.without_absent_classes()
        if len(examples.labels.classes) < 2:
            only = examples.labels.classes.tolist()[0]
            raise RulesureError(f"the target has only one class, {only!r}; rules need two or more to tell apart")
    return examples


@dataclass(slots=True)
class Training:
    examples: Examples
    binned: Binned
    weights: np.ndarray  # sample weights times class weights; empty where all are 1
    class_weights: np.ndarray | None
    counts: np.ndarray  # of each class, by sample weight
    notices: list[str] = field(default_factory=list)

    def warn(self, message: str, depth: int = 0) -> None:
        """`depth` is how many calls further from the user's line than usual this one is."""
        self.notices.append(message)
        warnings.warn(Notice(message), stacklevel=4 + depth)

    def model_fields(self) -> dict[str, Any]:
        """What every kind of `RuleModel` knows of its table."""
        table, labels = self.examples.table, self.examples.labels
        return {
            "target": labels.name,
            "classes": tuple(labels.classes.tolist()),
            "counts": as_counts(self.counts.tolist()),
            "class_weights": None if self.class_weights is None else tuple(self.class_weights.tolist()),
            "columns": tuple(map(ColumnType.of, table.sources)),
            "named_columns": table.named,
            "notices": tuple(self.notices),
        }


def as_counts(weights: list[float]) -> tuple[int | float, ...]:
    """Sums of weights without the noise of their rounding, and as integers where they are whole."""
    if not all(map(float.is_integer, weights)):
        weights = [max(0.0, float(f"{weight:.10g}")) for weight in weights]
    elif max(weights) < 2**53:
        return tuple(map(int, weights))
    return tuple([int(weight) if weight.is_integer() and weight < 2**53 else weight for weight in weights])


def prepare(
    examples: Examples, class_weight: Any, threads: Threads, seed: int, *, shares: np.ndarray | None = None
) -> Training:
    """Bin the table and screen its columns. `shares` is where bins end, if not at `fine_shares`."""
    labels, weights = examples.labels, examples.weights
    counts = np.bincount(labels.codes, weights, len(labels.classes)).astype(float)
    class_weights = class_weights_of(class_weight, labels, counts)
    if class_weights is not None:
        weights = class_weights[labels.codes] * (1.0 if weights is None else weights)
    if weights is not None:
        totals = np.bincount(labels.codes, weights, len(counts))[counts > 0]
        if weights.max() > _WEIGHT_RANGE or totals.min() < 1 / _WEIGHT_RANGE:
            raise RulesureError("the weights are too large or too small to count as rows; scale them to a mean of 1")
    total = len(labels) if weights is None else weights.sum()
    if shares is None:
        binned = bin_table(examples.table, weights, fine_shares(total), threads, seed, labels)
    else:
        binned = bin_table(examples.table, weights, shares, threads, seed)
    training = Training(examples, binned, np.empty(0) if weights is None else np.array(weights), class_weights, counts)

    if total < 0.1 * len(labels):
        training.warn(f"the weights add up to {total:.3g}, and count as that many rows; scale them to a mean of 1")
    if alike := _spelled_alike(labels.classes.tolist()):
        training.warn(f"{alike[0]!r} and {alike[1]!r} count as two classes; if they are one, spell them the same way")
    if identifiers := drop_identifiers(binned):
        reason = "it looks like an identifier" if len(identifiers) == 1 else "they look like identifiers"
        training.warn(f"left out {_listed(identifiers)}: {reason}")
    if leaks := find_leaks(binned, labels.codes, len(labels.classes)):
        training.notices.append(
            f"{_listed(leaks)} {'alone gives' if len(leaks) == 1 else 'each give'} the target away; "
            "leave out any column that is not known at the time of prediction"
        )
    return training


def _spelled_alike(classes: list[Any]) -> tuple[str, str] | None:
    """Two labels that differ only in case, in Unicode form, or by spaces or a full stop at an end."""
    seen: dict[str, str] = {}
    for label in classes:
        if isinstance(label, str) and len(key := unicodedata.normalize("NFKC", label).casefold().strip(" .")) > 1:
            if key in seen:
                return seen[key], label
            seen[key] = label
    return None


def _listed(names: list[str]) -> str:
    more = f" and {len(names) - 10:,} more" if len(names) > 10 else ""
    return f"column{'s' * (len(names) > 1)} {', '.join(map(repr, names[:10]))}{more}"


def class_weights_of(class_weight: Any, labels: Labels, counts: np.ndarray) -> np.ndarray | None:
    if class_weight is None:
        return None
    if isinstance(class_weight, str) and class_weight == "balanced":
        return np.divide(counts.sum() / np.count_nonzero(counts), counts, out=np.ones(len(counts)), where=counts > 0)
    if not isinstance(class_weight, Mapping):
        raise RulesureError(f"class_weight must be None, 'balanced' or a dict of class to weight, not {class_weight!r}")
    weights = np.ones(len(counts))
    for label, weight in class_weight.items():
        weights[find_class(labels.classes.tolist(), label)] = positive(f"the weight of class {label!r}", weight)
    return weights
