"""A model and its certificate as GitHub-flavoured Markdown."""

import itertools
import re
from collections.abc import Sequence

from rulesure._text import printable
from rulesure.rules.certificate import Certificate
from rulesure.rules.model import RuleModel
from rulesure.rules.rule import Rule
from rulesure.rules.text import at_least, model_lines, percent

# What could start markup, an entity, a formula, a mention, an emoji or a bare link; and a list, at a line's start.
_MARKUP = re.compile(r"[\\`*\[\]<>&|~#$@]|(?<![^\W_])_|_(?![^\W_])|:(?! |$)|(?i:(?<=www))\.|^[-+=]|(?<=\d)[.)](?= .)")


def to_markdown(model: RuleModel) -> str:
    """What `str(model)` says, with the rules as a table."""
    heading, *blocks = (list(lines) for filled, lines in itertools.groupby(model_lines(model), bool) if filled)
    parts = [f"## {_text(heading[0].removesuffix('.'))}", *map(_paragraph, filter(None, [heading[1:]]))]
    if model.rules:
        parts.append(_rule_table(model))
        del blocks[0]
    for lines in blocks:
        aligned = any(re.search(r"\S  ", line) for line in lines)
        parts.append(_fenced(lines) if aligned else _paragraph(lines))
    return "\n\n".join(parts) + "\n"


def _rule_table(model: RuleModel) -> str:
    rules = model.rules
    columns = {
        "No.": [str(number) for number in range(1, len(rules) + 1)],
        "Rule": [_code(str(rule)) for rule in rules],
        "Class": [_text(rule.label) for rule in rules],
    }
    if model.kind == "vote":
        columns["Weight"] = [str(rule.weight) for rule in rules]
    if any(rule.counts for rule in rules):
        columns["Precision (training)"] = [_training_precision(model, rule) for rule in rules]
    rows = [list(row) for row in zip(*columns.values(), strict=True)]
    titles = list(columns)
    if model.certificate is not None:
        if model.certificate.any_rule is not None and len(rules) > 1:
            rows.append(["", "Any rule", *[""] * (len(titles) - 2)])
        certified = _certified(model.certificate, with_reach=model.kind == "set")
        titles += certified
        rows = [[*row, *cells] for row, cells in zip(rows, zip(*certified.values(), strict=True), strict=False)]
    alignment = ["---" if title in ("Rule", "Class") else "--:" for title in titles]
    return "\n".join(f"| {' | '.join(row)} |" for row in [titles, alignment, *rows])


def _training_precision(model: RuleModel, rule: Rule) -> str:
    return percent(rule.counts[model.classes.index(rule.label)] / sum(rule.counts) if sum(rule.counts) else None)


def _certified(certificate: Certificate, *, with_reach: bool) -> dict[str, list[str]]:
    figures, seen = [*certificate.rules, *filter(None, [certificate.any_rule])], certificate.label_of_measurements
    rows = {"holdout": "held out", "new rows": "new rows", "description length": "training"}[certificate.method]
    columns = {f"Right of covered ({rows})": [f"{f.correct:,}/{f.covered:,}" for f in figures]}
    if with_reach:
        columns[f"Coverage ({seen})"] = [percent(f.coverage) for f in figures]
        columns[f"Recall ({seen})"] = [percent(f.recall) for f in figures]
    if seen != "training":
        columns[f"Precision ({seen})"] = [percent(f.precision) for f in figures]
    limit = "At least" if certificate.time is None else "Low end"
    return columns | {f"{limit} ({certificate.label_of_limits})": [at_least(f.precision_low) for f in figures]}


def _text(text: object) -> str:
    return _MARKUP.sub(r"\\\g<0>", printable(text).strip())


def _paragraph(lines: Sequence[str]) -> str:
    return "\n".join(map(_text, lines))


def _backticks(text: str, least: int) -> str:
    """More of them than the text has in a row."""
    return "`" * max(least, 1 + max(map(len, re.findall("`+", text)), default=0))


def _code(text: str) -> str:
    """For a table's cell, where a bar needs an escape even inside code."""
    text = printable(text)
    if "\\|" in text:  # renderers differ on this one, so it is written as plain text
        return _text(text)
    fence = _backticks(text, 1)
    return fence + text.replace("|", "\\|") + fence


def _fenced(lines: Sequence[str]) -> str:
    text = "\n".join(lines)
    return f"{_backticks(text, 3)}text\n{text}\n{_backticks(text, 3)}"
