"""A model and its certificate as GitHub-flavoured Markdown."""

import itertools
import re
from collections.abc import Sequence

from rulesure._text import at_least, percent, printable
from rulesure.rules import wording
from rulesure.rules.certificate import Certificate
from rulesure.rules.model import RuleModel
from rulesure.rules.text import outline
from rulesure.rules.trees import branches

# What could start markup, an entity, a formula, a mention, an emoji or a bare link; and a list, at a line's start.
_MARKUP = re.compile(r"[\\`*\[\]<>&|~#$@]|(?<![^\W_])_|_(?![^\W_])|:(?! |$)|(?i:(?<=www))\.|^[-+=]")
_NUMBERED = re.compile(r"^(\d+)([.)])(?= |$)")


def to_markdown(model: RuleModel) -> str:
    """What `str(model)` says, with the rules as a table."""
    (title, *lead), certificate = wording.heading(model), model.certificate
    parts = [f"## {_text(title.removesuffix('.'))}", _paragraph(lead)]
    if model.kind == "tree" and branches(model):
        parts.append(_fenced([line for _, line in outline(model)]))
    if model.rules:
        parts.append(_rule_table(model))
    if certificate is not None:
        promise = _paragraph(wording.promise(model, certificate))
        if (figures := certificate.performance) is None or model.kind == "set":
            parts.append(promise)
        else:
            parts += [
                _fenced(wording.estimates(model, certificate, figures)),
                promise,
                _paragraph(wording.verdict(figures)),
            ]
    parts += map(_text, wording.notes(model))
    return "\n\n".join(filter(None, parts)) + "\n"


def _rule_table(model: RuleModel) -> str:
    """A row a rule, and then one for a list's default or for a set as a whole, where there is something to say."""
    rules, certificate = model.rules, model.certificate
    answers = [(rule.label, rule.counts) for rule in rules]
    texts = [_code(str(rule)) for rule in rules]
    if model.kind == "list" or (model.kind == "tree" and not branches(model)):
        answers.append((model.default, model.otherwise_counts or ()))
        texts.append("Otherwise")
    elif certificate and certificate.any_rule and len(rules) > 1:
        texts.append("Any rule")
    columns = {
        "No.": [str(number) for number in range(1, len(rules) + 1)],
        "Rule": texts,
        "Class": [_text(label) for label, _ in answers],
    }
    if model.kind == "vote":
        columns["Weight"] = [str(rule.weight) for rule in rules]
    if any(counts for _, counts in answers):
        shares = (
            counts[model.classes.index(label)] / sum(counts) if sum(counts) else None for label, counts in answers
        )
        columns["Precision (training)"] = list(map(percent, shares))
    if certificate is not None:
        columns |= _certified(certificate, model.kind)
    alignment = ["---" if title in ("Rule", "Class") else "--:" for title in columns]
    rows = list(itertools.zip_longest(*columns.values(), fillvalue=""))[: len(texts)]
    return "\n".join(f"| {' | '.join(row)} |" for row in [columns, alignment, *rows])


def _certified(certificate: Certificate, kind: str) -> dict[str, list[str]]:
    figures = [*certificate.rules, *filter(None, [certificate.any_rule or certificate.otherwise])]
    seen, counted = certificate.label_of_measurements, "decided" if kind in ("list", "tree") else "covered"
    rows = wording.rows_title(certificate)
    columns = {f"Right of {counted} ({rows})": [f"{f.correct:,}/{f.covered:,}" for f in figures]}
    if kind == "set":
        columns[f"Coverage ({seen})"] = [percent(f.coverage) for f in figures]
        columns[f"Recall ({seen})"] = [percent(f.recall) for f in figures]
    if seen != "training":
        columns[f"Precision ({seen})"] = [percent(f.precision) for f in figures]
    limit = wording.limit_title(certificate).capitalize()
    return columns | {f"{limit} ({certificate.label_of_limits})": [at_least(f.precision_low) for f in figures]}


def _text(text: object) -> str:
    return _NUMBERED.sub(r"\1\\\2", _MARKUP.sub(r"\\\g<0>", printable(text).strip()))


def _paragraph(lines: Sequence[str]) -> str:
    return "\n".join(map(_text, filter(None, lines)))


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
    text = "\n".join(map(printable, lines)).strip("\n")
    return f"{_backticks(text, 3)}text\n{text}\n{_backticks(text, 3)}"
