"""A model and its certificate in words. Every figure is labelled training, estimate or guarantee."""

import math
from collections.abc import Callable, Sequence

from rulesure._text import plural, printable, tabulate
from rulesure.rules.certificate import Certificate, Estimate, Performance, RuleFigures
from rulesure.rules.model import RuleModel
from rulesure.rules.rule import Rule
from rulesure.rules.scoring import own_probabilities
from rulesure.rules.trees import branches

TableColumn = tuple[str, str, Sequence[str]]  # a label such as "estimate", a title, and a cell a rule


def model_lines(model: RuleModel, extra: Sequence[TableColumn] = ()) -> list[str]:
    """`extra` columns go just before the rules themselves."""
    table = _case_table if model.kind in ("list", "tree") else _rule_table
    lines, certificate = [*_heading(model), *(table(model, extra) if model.rules else ())], model.certificate
    if certificate is not None:
        if certificate.performance is not None and model.kind != "set":
            lines += _estimates(model, certificate, certificate.performance)
        lines += _promise(model, certificate)
        if certificate.performance is not None and model.kind != "set":
            lines += _verdict(certificate.performance)
    if notes := [*(certificate.findings if certificate else ()), *model.notices]:
        lines += ["", *(note if note.endswith(".") else f"Note: {note}." for note in notes)]
    return [printable(line) for line in lines]


def _heading(model: RuleModel) -> list[str]:
    subject = "" if model.target is None else f" for {model.target}"
    size = f"{plural(len(model.rules), 'rule')}, {plural(model.n_conditions, 'condition')}"
    if not model.rules:
        return [
            f"No reliable rules{subject}."
            if model.kind == "set"
            else f"No rules{subject}: the answer is always {model.default}."
        ]
    if model.kind == "list":
        return [
            f"A decision list{subject}: {size}.",
            f"The first rule that fires decides. Where none does, the answer is {model.default}.",
        ]
    if model.kind == "tree":
        return [
            f"A decision tree{subject}: {size}.",
            "Each leaf is a rule, made of the tests on its path, and decides the rows that reach it.",
        ]
    if model.bias is None:
        shares = {label: count / sum(model.counts) for label, count in zip(model.classes, model.counts, strict=True)}
        base = ", ".join(f"{label} {percent(shares[label])}" for label in dict.fromkeys(r.label for r in model.rules))
        return [
            f"A set of rules{subject}: {size}. Where none fires, the answer is {model.default}.",
            f"Base rate{' (training)' * (model.source is not None)}: {base}.",
        ]
    start = ", ".join(f"{label} {bias:g}" for label, bias in zip(model.classes, model.bias, strict=True))
    return [
        f"A weighted vote{subject}: {size}.",
        "Each rule that fires adds its weight to its class, and the highest score wins.",
        f"Scores start at: {start}. Where no rule fires, the answer is {model.default}.",
    ]


def _rule_table(model: RuleModel, extra: Sequence[TableColumn]) -> list[str]:
    rules, certificate = model.rules, model.certificate
    columns: list[TableColumn] = [("", "class", [str(rule.label) for rule in rules])]
    if model.kind == "vote":
        columns.append(
            ("", "weight", [f"{r.weight:.3f}" if round(r.weight, 3) == r.weight else str(r.weight) for r in rules])
        )
    counts = [_training_counts(model, rule) for rule in rules]
    trained = ("training", "precision", [percent(right / covered if covered else None) for right, covered in counts])
    if certificate is None:
        columns += [("training", "right/fires", [_fraction(*pair) for pair in counts]), trained]
    else:
        if model.kind == "set" and certificate.label_of_measurements != "training" and any(r.counts for r in rules):
            columns.append(trained)
        columns += _certified_columns(certificate, with_reach=model.kind == "set")
    texts = [*map(str, rules), *(["(any rule)"] if certificate and len(_figures(certificate)) > len(rules) else [])]
    return _table([*columns, *extra], list(enumerate(texts)))


def _case_table(model: RuleModel, extra: Sequence[TableColumn]) -> list[str]:
    """A list or a tree. Cells are for the rules and then the default."""
    labels = [*(rule.label for rule in model.rules), model.default]
    counts = [*(rule.counts for rule in model.rules), model.otherwise_counts]
    shares = [share if own else None for share, own in zip(own_probabilities(model), counts, strict=True)]
    columns: list[TableColumn] = [
        ("", "class", list(map(str, labels))),
        ("training", "probability", list(map(percent, shares))),
    ]
    if model.certificate is None:
        pairs = zip(map(model.classes.index, labels), counts, strict=True)
        cells = [_fraction(own[label], sum(own)) if own else "-" for label, own in pairs]
        columns.append(("training", "right/decides", cells))
    else:
        columns += _certified_columns(model.certificate, with_reach=False, verb="decides")
    return _table([*columns, *extra], outline(model))


def outline(model: RuleModel) -> list[tuple[int | None, str]]:
    """A list or a tree, line by line. An answer comes with its rule's position, or the default's after the last."""
    if model.kind == "tree" and (found := branches(model)):
        return [(branch.rules[0] if branch.is_leaf else None, "|   " * branch.depth + str(branch)) for branch in found]
    lines = [f"{'ELSE IF' if position else 'IF'} {rule}" for position, rule in enumerate(model.rules)]
    return list(enumerate([*lines, "ELSE"]))


def _table(columns: list[TableColumn], lines: list[tuple[int | None, str]]) -> list[str]:
    """Each line has its text and, from every column that has one, the cell at its position."""
    rows = [[*(label for label, _, _ in columns), ""], [*(title for _, title, _ in columns), "rule"]]
    for at, text in lines:
        rows.append([*("" if at is None or at >= len(cells) else cells[at] for _, _, cells in columns), text])
    return ["", *tabulate(rows, "l" + "r" * (len(columns) - 1) + "l")]


def _figures(certificate: Certificate) -> list[RuleFigures]:
    shown = certificate.any_rule is not None and len(certificate.rules) > 1
    return [*certificate.rules, *filter(None, [certificate.any_rule if shown else certificate.otherwise])]


def _certified_columns(certificate: Certificate, *, with_reach: bool, verb: str = "fires") -> list[TableColumn]:
    figures, seen = _figures(certificate), certificate.label_of_measurements
    rows = {"holdout": "held out", "new rows": "new rows", "description length": "training"}[certificate.method]
    columns: list[TableColumn] = [(rows, f"right/{verb}", [_fraction(f.correct, f.covered) for f in figures])]
    if with_reach:
        columns += [
            (seen, "coverage", [percent(f.coverage) for f in figures]),
            (seen, "recall", [percent(f.recall) for f in figures]),
            (seen, "lift", ["-" if f.lift is None else f"{f.lift:.1f}" for f in figures]),
        ]
    if certificate.group is not None and seen == "estimate":
        columns.append((seen, "over all rows", [percent(f.precision_over_rows) for f in figures]))
    limit = "at least" if certificate.time is None else "low end"
    return [
        *columns,
        (seen, "precision", [percent(f.precision) for f in figures]),
        (certificate.label_of_limits, limit, [at_least(f.precision_low) for f in figures]),
    ]


def _training_counts(model: RuleModel, rule: Rule) -> tuple[float, float]:
    return (rule.counts[model.classes.index(rule.label)], sum(rule.counts)) if rule.counts else (0, 0)


def _estimates(model: RuleModel, certificate: Certificate, figures: Performance) -> list[str]:
    commonest = model.classes[model.counts.index(max(model.counts))]
    overall = [
        ["AUC", _interval(figures.auc, "{:.3f}".format), ""],
        ["error", _interval(figures.error), f"always answering {commonest}: {percent(figures.constant_error)}"],
        [
            "log loss" + ", weighted" * bool(model.class_weights or certificate.weighted),
            f"{figures.log_loss:.3f}",
            f"a constant answer: {figures.constant_log_loss:.3f}",
        ],
    ]
    by_class = [[c.label, f"{c.n_rows:,}", _interval(c.precision), _interval(c.recall)] for c in figures.classes]
    return [
        "",
        f"Estimates on {_rows(certificate)}, with {_confidence(certificate)} intervals:",
        *(f"  {line}" for line in tabulate(overall, "lll")),
        "",
        *(f"  {line}" for line in tabulate([["class", "rows", "precision", "recall"], *by_class], "lrll")),
    ]


def _promise(model: RuleModel, certificate: Certificate) -> list[str]:
    error = None if certificate.error_high is None else at_most(certificate.error_high)
    if not model.rules and (error is None or model.kind == "set"):
        return []
    if certificate.time is not None:
        return [
            "",
            f"This is a back-test on the latest {_rows(certificate)}, by {certificate.time}. The future may differ,",
            f"so its {_confidence(certificate)} limits are estimates"
            + ("." if error is None else f"; the high end for the error is {error}."),
        ]
    claims = [f"the error is at most {error}"] * (error is not None)
    claims += ["every precision is at least as shown"] * bool(model.rules)
    new = "new rows drawn independently from the same source"
    if certificate.group is not None:
        new = f"a random row of a new {certificate.group} from the same source (per {certificate.group})"
    lines = ["", f"Guarantee, with {_confidence(certificate)} confidence, for {new}:", f"  {' and '.join(claims)}."]
    if model.kind == "set":
        price = ", each rule paying for its description" * (certificate.method == "description length")
        lines.append(f"  It rests on {_rows(certificate)}{price}.")
    return lines + ["  It counts every row alike, whatever its weight."] * certificate.weighted


def _verdict(figures: Performance) -> list[str]:
    if figures.beats_constant:
        return []
    if figures.log_loss_gain.value > 0:
        return [
            "",
            "This model may be no better than a constant answer: its gain in held-out log loss is within chance.",
        ]
    return ["", "This model is no better than a constant answer, judged by held-out log loss."]


def _rows(certificate: Certificate) -> str:
    kind = {"holdout": "held-out row", "new rows": "new row", "description length": "row"}[certificate.method]
    return plural(certificate.n_rows, kind) + ("" if certificate.group is None else f" (one per {certificate.group})")


def _confidence(certificate: Certificate) -> str:
    return f"{100 * certificate.confidence:.10g}%"


def _fraction(right: float, covered: float) -> str:
    return f"{round(right, 1):,}/{round(covered, 1):,}"


def _interval(estimate: Estimate | None, form: Callable[[float], str] | None = None) -> str:
    if estimate is None:
        return "-"
    return "{} ({} to {})".format(*map(form or percent, (estimate.value, estimate.low, estimate.high)))


def percent(share: float | None) -> str:
    return "-" if share is None else f"{share:.{_decimals(share)}%}"


def at_least(share: float) -> str:
    """A lower limit, rounded down so that it stays true."""
    scale = 100 * 10 ** _decimals(share)
    return percent(math.floor(share * scale) / scale)


def at_most(share: float) -> str:
    scale = 100 * 10 ** _decimals(share)
    return percent(math.ceil(share * scale) / scale)


def _decimals(share: float) -> int:
    """More near 0 and 1, where a rare class lives."""
    return 3 if 0 < min(share, 1 - share) < 0.001 else 1
