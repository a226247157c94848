"""Rules as text that people write and edit: one a line, as `WHERE clause -> class`, with `+weight` in a vote.

`TRUE -> class +bias` is a vote's start, and `ELSE -> class` the default of the other kinds.
`--` and `#` begin comments.
"""

import re
from collections.abc import Iterator
from typing import Any

from msgspec.structs import replace

from rulesure.errors import RulesureError
from rulesure.rules.counts import with_valid_counts
from rulesure.rules.evaluation import ColumnType
from rulesure.rules.model import RuleModel
from rulesure.rules.quoting import quote_value
from rulesure.rules.rule import Rule
from rulesure.table import Value
from rulesure.table.examples import as_examples
from rulesure.table.labels import find_class

MAX_TEXT = 2_000_000

_QUOTED = r"""'[^']*'|"[^"]*\""""
_TOKEN = re.compile(rf"{_QUOTED}|(?:--|#)[^\n]*|->|\n|[^'\"\n#-]+|.")
_WEIGHT = re.compile(r"\s([+-](?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?)$", re.IGNORECASE)


def rule_line(rule: Rule, *, weighted: bool) -> str:
    return f"{rule} -> {quote_value(rule.label)}" + (f" {rule.weight:+}" if weighted else "")


def write_rules(model: RuleModel) -> str:
    lines = [rule_line(rule, weighted=model.bias is not None) for rule in model.rules]
    if model.bias is None:
        lines.append(f"ELSE -> {quote_value(model.default)}")
    else:
        lines += [
            f"TRUE -> {quote_value(label)} {bias:+}" for label, bias in zip(model.classes, model.bias, strict=True)
        ]
    return "\n".join(lines) + "\n"


def parse_rules(text: str, X: Any, y: Any, *, target_class: Value | None = None) -> RuleModel:
    """Rules that you wrote, as a model to `certify`. The table only supplies the columns' types and the classes.

    A line with no `-> class` is a rule for `target_class`.
    """
    examples = as_examples(X, y)
    classes, counts = tuple(examples.labels.classes.tolist()), tuple(examples.labels.counts().tolist())
    if len(classes) < 2:
        raise RulesureError(
            f"the target has only one class, {classes[0]!r}; rules in text need a table that shows the others"
        )
    blank = RuleModel(
        kind="set",
        target=examples.labels.name,
        classes=classes,
        counts=counts,
        columns=tuple(map(ColumnType.of, examples.table.sources)),
        named_columns=examples.table.named,
        otherwise=classes[0],
        rules=(),
    )
    model = edit(blank, text, target_class)
    if not model.rules:
        raise RulesureError("the text holds no rules")
    return model


def edit(model: RuleModel, text: str, target_class: Value | None = None) -> RuleModel:
    from rulesure.rules.where import parse_where

    if len(text) > MAX_TEXT:
        raise RulesureError(f"the rules take {len(text):,} characters; the limit is {MAX_TEXT:,}")
    kinds = model.column_kinds
    known = {(rule.conditions, rule.label): rule.counts for rule in model.rules}
    rules, bias, otherwise, is_vote = [], dict.fromkeys(model.classes, 0.0), None, False
    for number, clause, outcome in _lines(text):
        try:
            label, weight = _outcome(outcome, model.classes, target_class)
            is_vote |= weight is not None
            if clause.upper() == "TRUE":
                bias[label], is_vote = bias[label] + (1.0 if weight is None else weight), True
            elif clause.upper() == "ELSE":
                otherwise = label
            else:
                conditions = parse_where(clause, kinds)
                old_counts = known.get((conditions, label), ())
                rules.append(Rule(conditions, label, 1.0 if weight is None else weight, old_counts))
        except RulesureError as error:
            raise RulesureError(f"line {number} of the rules: {error}") from error

    if is_vote and otherwise is not None:
        raise RulesureError("rules with weights make a vote, which starts with TRUE -> class +weight and has no ELSE")
    if is_vote:
        if model.kind == "list":  # its counts are of the rows that a rule decides, not of all that it fires on
            rules = [replace(rule, counts=()) for rule in rules]
        return model.replace(
            kind="vote", rules=tuple(rules), bias=tuple(bias.values()), otherwise=None, otherwise_counts=None
        )
    if model.kind in ("list", "tree"):
        return with_valid_counts(model, rules, model.default if otherwise is None else otherwise)
    if otherwise is None:
        otherwise = likeliest_other(model.classes, model.counts, {rule.label for rule in rules})
    counts = model.otherwise_counts if tuple(rules) == model.rules else None
    return model.replace(kind="set", rules=tuple(rules), bias=None, otherwise=otherwise, otherwise_counts=counts)


def likeliest_other(classes: tuple[Value, ...], counts: tuple[float, ...], sought: set[Value]) -> Value:
    """A set's default: the commonest class that its rules do not look for, or the commonest of all."""
    return max(zip(classes, counts, strict=True), key=lambda pair: (pair[0] not in sought, pair[1]))[0]


def _lines(text: str) -> Iterator[tuple[int, str, str]]:
    """Each rule's line number, clause and outcome. Nothing inside quotes ends a line or starts a comment."""
    number, parts = 1, [""]
    for token in _TOKEN.findall(text.removeprefix("\ufeff") + "\n"):
        if token == "\n":
            if len(parts) > 2:
                raise RulesureError(f"line {number} of the rules has more than one ->")
            if "".join(parts).strip():
                yield number, parts[0].strip(), "".join(parts[1:]).strip()
            parts = [""]
        elif token == "->":
            parts.append("")
        elif not token.startswith(("--", "#")):
            parts[-1] += token
        number += token.count("\n")


def _outcome(text: str, classes: tuple[Value, ...], target_class: Value | None) -> tuple[Value, float | None]:
    weight = _WEIGHT.search(text)
    name: Any = text[: weight.start()].strip() if weight else text
    if not name and target_class is None:
        raise RulesureError("the rule names no class; end it with -> and a class, or name one for all the rules")
    if len(name) > 1 and name[0] == name[-1] and name[0] in "'\"":
        name = name[1:-1].replace(2 * name[0], name[0])
    elif not name:
        name = target_class
    return classes[find_class(classes, name)], float(weight[1]) if weight else None
