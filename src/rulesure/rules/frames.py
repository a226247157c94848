"""A model's rules, and its reasons for each answer, as Polars data frames."""

from typing import Any

import numpy as np
import polars as pl

from rulesure.rules.model import RuleModel
from rulesure.rules.scoring import FirstMatchScorer, Scorer, own_probabilities
from rulesure.rules.syntax import rule_line


def rules_frame(model: RuleModel) -> pl.DataFrame:
    rules, labels = model.rules, [model.classes.index(rule.label) for rule in model.rules]
    covered = [sum(rule.counts) if rule.counts else None for rule in rules]
    precision = [r.counts[label] / n if n else None for r, label, n in zip(rules, labels, covered, strict=True)]
    columns = [
        pl.Series("rule", map(str, rules), pl.String),
        pl.Series("class", model.classes).gather(labels),
        pl.Series("weight", [rule.weight for rule in rules], pl.Float64),
        pl.Series("n_conditions", [len(rule.conditions) for rule in rules], pl.Int64),
        pl.Series("training_rows", covered, pl.Float64),
        pl.Series("training_precision", precision, pl.Float64),
    ]
    if model.kind == "set":
        del columns[2]
    elif model.kind != "vote":
        columns[2] = pl.Series("probability", own_probabilities(model)[:-1], pl.Float64)
    if (certificate := model.certificate) is not None:
        seen, limit = certificate.label_of_measurements, certificate.label_of_limits
        for field in "coverage", "recall", "lift", "precision":
            if (name := f"{seen}_{field}") != "training_precision":
                columns.append(pl.Series(name, [getattr(rule, field) for rule in certificate.rules], pl.Float64))
        columns.append(
            pl.Series(f"{limit}_precision_low", [rule.precision_low for rule in certificate.rules], pl.Float64)
        )
    return pl.DataFrame(columns)


def explanations(model: RuleModel, X: Any) -> pl.DataFrame:
    scorer = model.scorer(X)
    answers, (pattern, fired) = scorer.answers(), _patterns(model, scorer)
    votes = [rule_line(rule, weighted=model.kind == "vote") for rule in model.rules]
    if model.bias is None:
        reasons = ["; ".join(votes[rule] for rule in rules) or "no rule fires" for rules in fired]
    else:
        start = ", ".join(f"{label} {bias:+g}" for label, bias in zip(model.classes, model.bias, strict=True) if bias)
        reasons = ["; ".join([*(votes[rule] for rule in rules), f"start: {start or 'even'}"]) for rules in fired]
    return pl.DataFrame(
        [
            pl.Series("prediction", model.classes).gather(answers),
            pl.Series("probability", scorer.probabilities()[np.arange(len(answers)), answers]),
            pl.Series("rules", fired, pl.List(pl.Int32)).gather(pattern),
            pl.Series("reason", reasons, pl.String).gather(pattern),
        ]
    )


def _patterns(model: RuleModel, scorer: Scorer) -> tuple[np.ndarray, list[list[int]]]:
    """Rows with the same rules share a reason, which is written once. Each row's pattern, and each pattern's rules."""
    if isinstance(scorer, FirstMatchScorer) and model.kind != "set":
        return scorer.deciders(), [*([rule] for rule in range(len(model.rules))), []]
    cover = scorer.cover()
    packed = np.packbits(np.column_stack([cover, np.ones(len(cover), bool)]), axis=1).copy()
    _, examples, pattern = np.unique(packed.view(f"V{packed.shape[1]}").ravel(), return_index=True, return_inverse=True)
    heaviest_first = np.argsort([-rule.weight for rule in model.rules], kind="stable")
    return pattern, [heaviest_first[row].tolist() for row in cover[examples][:, heaviest_first]]
