"""The counts of a list or a tree are of the rows that each rule decides, so an edit to one rule can void another's."""

import warnings
from typing import Any

import numpy as np
from msgspec.structs import replace

from rulesure._text import plural
from rulesure.errors import Notice, RulesureError
from rulesure.rules.extents import box_of, may_overlap
from rulesure.rules.model import RuleModel
from rulesure.rules.rule import Rule
from rulesure.rules.scoring import FirstMatchScorer
from rulesure.rules.trees import branches
from rulesure.table import Value
from rulesure.table.examples import as_examples
from rulesure.table.labels import in_classes


def with_valid_counts(model: RuleModel, rules: list[Rule], otherwise: Value) -> RuleModel:
    """The list or tree with other rules, which come with their old counts. A tree that is no longer one is a list."""
    if tuple(rules) == model.rules and otherwise == model.otherwise:
        return model
    kinds, old = model.column_kinds, [rule.conditions for rule in model.rules]
    boxes = {rule.conditions: box_of(rule.conditions, kinds) for rule in (*model.rules, *rules)}
    positions, kept = {conditions: position for position, conditions in reversed(list(enumerate(old)))}, list[Rule]()
    earlier: set[tuple] = set()
    for rule in rules:
        moved = earlier.symmetric_difference(old[: positions[rule.conditions]]) if rule.counts else ()
        void = any(may_overlap(boxes[rule.conditions], boxes[other]) for other in moved)
        kept.append(replace(rule, counts=()) if void else rule)
        earlier.add(rule.conditions)

    edited = model.replace(rules=tuple(kept), otherwise=otherwise, otherwise_counts=None)
    if model.kind == "tree" and rules and branches(edited) is not None:
        edited = edited.replace(otherwise_counts=(0,) * len(model.classes))
    else:
        edited = edited.replace(kind="list", otherwise_counts=model.otherwise_counts if earlier == set(old) else None)
    if n_void := sum(not rule.counts for rule in kept) + (edited.otherwise_counts is None):
        message = (
            f"the edit leaves {plural(n_void, 'answer')} without training counts, and so with a probability of 1; "
            "model.recounted(X, y) counts again"
        )
        warnings.warn(Notice(message), stacklevel=4)
    return edited


def recounted(model: RuleModel, X: Any, y: Any) -> RuleModel:
    if model.kind not in ("list", "tree"):
        raise RulesureError(f"only a list or a tree can be recounted, not a {model.kind}")
    examples, n_classes = as_examples(X, y), len(model.classes)
    codes = in_classes(model.class_array(), examples.labels).codes
    keys = FirstMatchScorer(model, X).deciders() * np.intp(n_classes) + codes
    counts = np.bincount(keys, minlength=(len(model.rules) + 1) * n_classes).reshape(-1, n_classes)
    *own, rest = map(tuple, counts.tolist())
    rules = tuple(replace(rule, counts=row) for rule, row in zip(model.rules, own, strict=True))
    totals = tuple(counts.sum(axis=0).tolist())
    return model.replace(rules=rules, otherwise_counts=rest, counts=totals).fitted_on(examples)
