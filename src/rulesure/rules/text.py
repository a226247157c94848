"""A model and its certificate as plain text. Every figure is labelled training, estimate or guarantee."""

from collections.abc import Sequence

from rulesure._text import at_least, fraction, percent, printable, tabulate
from rulesure.rules import wording
from rulesure.rules.certificate import Certificate, RuleFigures
from rulesure.rules.model import RuleModel
from rulesure.rules.rule import Rule
from rulesure.rules.scoring import own_probabilities
from rulesure.rules.trees import branches

TableColumn = tuple[str, str, Sequence[str]]  # a label such as "estimate", a title, and a cell a rule


def model_lines(model: RuleModel, extra: Sequence[TableColumn] = ()) -> list[str]:
    """`extra` columns go just before the rules themselves."""
    table = _case_table if model.kind in ("list", "tree") else _rule_table
    lines, certificate = [*wording.heading(model), *(table(model, extra) if model.rules else ())], model.certificate
    if certificate is not None:
        promise = wording.promise(model, certificate)
        if (figures := certificate.performance) is None or model.kind == "set":
            lines += promise
        else:
            lines += [*wording.estimates(model, certificate, figures), *promise, *wording.verdict(figures)]
    if notes := wording.notes(model):
        lines += ["", *notes]
    return [printable(line) for line in lines]


def _rule_table(model: RuleModel, extra: Sequence[TableColumn]) -> list[str]:
    rules, certificate = model.rules, model.certificate
    columns: list[TableColumn] = [("", "class", [str(rule.label) for rule in rules])]
    if model.kind == "vote":
        columns.append(
            ("", "weight", [f"{r.weight:.3f}" if round(r.weight, 3) == r.weight else str(r.weight) for r in rules])
        )
    counts = [training_counts(model, rule) for rule in rules]
    trained = ("training", "precision", [percent(right / covered if covered else None) for right, covered in counts])
    if certificate is None:
        columns += [("training", "right/fires", [fraction(*pair) for pair in counts]), trained]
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
        ("training" + ", weighted" * bool(model.class_weights), "probability", list(map(percent, shares))),
    ]
    if model.certificate is None:
        pairs = zip(map(model.classes.index, labels), counts, strict=True)
        cells = [fraction(own[label], sum(own)) if own else "-" for label, own in pairs]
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
    rows = wording.rows_title(certificate)
    columns: list[TableColumn] = [(rows, f"right/{verb}", [fraction(f.correct, f.covered) for f in figures])]
    if with_reach:
        columns += [
            (seen, "coverage", [percent(f.coverage) for f in figures]),
            (seen, "recall", [percent(f.recall) for f in figures]),
            (seen, "lift", ["-" if f.lift is None else f"{f.lift:.1f}" for f in figures]),
        ]
    if certificate.group is not None and seen == "estimate":
        columns.append((seen, "over all rows", [percent(f.precision_over_rows) for f in figures]))
    return [
        *columns,
        (seen, "precision", [percent(f.precision) for f in figures]),
        (certificate.label_of_limits, wording.limit_title(certificate), [at_least(f.precision_low) for f in figures]),
    ]


def training_counts(model: RuleModel, rule: Rule) -> tuple[float, float]:
    return (rule.counts[model.classes.index(rule.label)], sum(rule.counts)) if rule.counts else (0, 0)
