"""A model and its certificate in words. Every figure is labelled training, estimate or guarantee."""

import math

from rulesure._text import plural, printable, tabulate
from rulesure.rules.certificate import Certificate, Estimate
from rulesure.rules.model import RuleModel
from rulesure.rules.rule import Rule


def model_lines(model: RuleModel) -> list[str]:
    lines = [*_heading(model), *_rule_table(model)]
    if model.certificate is not None:
        lines += _figures(model, model.certificate)
    if model.notices:
        lines += ["", *(f"Note: {notice}." for notice in model.notices)]
    return [printable(line) for line in lines]


def _heading(model: RuleModel) -> list[str]:
    subject = "" if model.target is None else f" for {model.target}"
    if not model.rules:
        return [f"No rules{subject}: the answer is always {model.default}."]
    start = ", ".join(f"{label} {bias:g}" for label, bias in zip(model.classes, model.bias, strict=True))
    return [
        f"A weighted vote{subject}: {plural(len(model.rules), 'rule')}, {plural(model.n_conditions, 'condition')}.",
        "Each rule that fires adds its weight to its class, and the highest score wins.",
        f"Scores start at: {start}. Where no rule fires, the answer is {model.default}.",
    ]


def _rule_table(model: RuleModel) -> list[str]:
    if not model.rules:
        return []
    header = [["", ""], ["class", "weight"]]
    rows = [
        [str(rule.label), f"{rule.weight:.3f}" if round(rule.weight, 3) == rule.weight else str(rule.weight)]
        for rule in model.rules
    ]
    if model.certificate is None:
        header[0] += ["training", "training"]
        header[1] += ["right/fires", "precision"]
        for row, rule in zip(rows, model.rules, strict=True):
            row += _training(model, rule)
    else:
        header[0] += ["held out", "estimate", "guarantee"]
        header[1] += ["right/fires", "precision", "at least"]
        for row, figures in zip(rows, model.certificate.rules, strict=True):
            row += [
                f"{figures.correct:,}/{figures.covered:,}",
                percent(figures.precision),
                at_least(figures.precision_low),
            ]
    table = [
        [*header[0], ""],
        [*header[1], "rule"],
        *([*row, rule] for row, rule in zip(rows, model.rules, strict=True)),
    ]
    return ["", *tabulate(table, "l" + "r" * (len(header[0]) - 1) + "l")]


def _training(model: RuleModel, rule: Rule) -> list[str]:
    if not rule.counts:
        return ["-", "-"]
    right, covered = rule.counts[model.classes.index(rule.label)], sum(rule.counts)
    return [f"{round(right, 1):,}/{round(covered, 1):,}", percent(right / covered if covered else None)]


def _figures(model: RuleModel, certificate: Certificate) -> list[str]:
    confidence = f"{100 * certificate.confidence:g}%"
    commonest = model.classes[model.counts.index(max(model.counts))]
    overall = [
        ["AUC", _interval(certificate.auc, "{:.3f}"), ""],
        [
            "error",
            _interval(certificate.error),
            f"always answering {commonest}: {percent(certificate.constant_error.value)}",
        ],
        ["log loss", f"{certificate.log_loss:.3f}", f"a constant answer: {certificate.constant_log_loss:.3f}"],
    ]
    by_class = [[c.label, f"{c.n_rows:,}", _interval(c.precision), _interval(c.recall)] for c in certificate.classes]
    and_rules = " and each rule's precision is at least as shown" if model.rules else ""
    return [
        "",
        f"Estimates on {plural(certificate.n_rows, 'held-out row')}, with {confidence} intervals:",
        *(f"  {line}" for line in tabulate(overall, "lll")),
        "",
        *(f"  {line}" for line in tabulate([["class", "rows", "precision", "recall"], *by_class], "lrll")),
        "",
        f"Guarantee, with {confidence} confidence, for new rows drawn independently from the same source:",
        f"  the error is at most {at_most(certificate.error_high)}{and_rules}.",
        *_verdict(certificate),
    ]


def _verdict(certificate: Certificate) -> list[str]:
    if certificate.beats_constant:
        return []
    if certificate.log_loss_gain.value > 1e-3 * certificate.constant_log_loss:
        return [
            "",
            "This model may be no better than a constant answer: its gain in held-out log loss is within chance.",
        ]
    return ["", "This model is no better than a constant answer, judged by held-out log loss."]


def _interval(estimate: Estimate | None, form: str = "{:.1%}") -> str:
    return "-" if estimate is None else f"{form} ({form} to {form})".format(estimate.value, estimate.low, estimate.high)


def percent(share: float | None) -> str:
    return "-" if share is None else f"{share:.1%}"


def at_least(share: float) -> str:
    """A lower limit, rounded down so that it stays true."""
    return percent(math.floor(share * 1000) / 1000)


def at_most(share: float) -> str:
    return percent(math.ceil(share * 1000) / 1000)
