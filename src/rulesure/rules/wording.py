"""What there is to say of a model and its certificate, as lines that the terminal, Markdown and a page share."""

from collections.abc import Callable

from rulesure._text import at_most, percent, plural, tabulate
from rulesure.rules.certificate import Certificate, Estimate, Performance
from rulesure.rules.model import RuleModel

_KINDS = {"vote": "A weighted vote", "list": "A decision list", "tree": "A decision tree", "set": "A set of rules"}


def title(model: RuleModel) -> str:
    size = f"{plural(len(model.rules), 'rule')}, {plural(model.n_conditions, 'condition')}"
    return f"{_KINDS[model.kind]}{_subject(model)}: {size}"


def _subject(model: RuleModel) -> str:
    return "" if model.target is None else f" for {model.target}"


def heading(model: RuleModel) -> list[str]:
    if not model.rules and model.kind == "set":
        return [f"No reliable rules{_subject(model)}."]
    if not model.rules:
        return [f"No rules{_subject(model)}: the answer is always {model.default}."]
    first = f"{title(model)}."
    if model.kind == "list":
        return [first, f"The first rule that fires decides. Where none does, the answer is {model.default}."]
    if model.kind == "tree":
        return [first, "Each leaf is a rule, made of the tests on its path, and decides the rows that reach it."]
    if model.bias is None:
        shares = {label: count / sum(model.counts) for label, count in zip(model.classes, model.counts, strict=True)}
        base = ", ".join(f"{label} {percent(shares[label])}" for label in dict.fromkeys(r.label for r in model.rules))
        return [
            f"{first} Where none fires, the answer is {model.default}.",
            f"Base rate{' (training)' * (model.source is not None)}: {base}.",
        ]
    start = ", ".join(f"{label} {bias:g}" for label, bias in zip(model.classes, model.bias, strict=True))
    return [
        first,
        "Each rule that fires adds its weight to its class, and the highest score wins.",
        f"Scores start at: {start}. Where no rule fires, the answer is {model.default}.",
    ]


def estimates(model: RuleModel, certificate: Certificate, figures: Performance) -> list[str]:
    overall = [
        ["AUC", _interval(figures.auc, "{:.3f}".format), ""],
        ["error", _interval(figures.error), f"always answering {model.commonest}: {percent(figures.constant_error)}"],
        [
            "log loss" + ", weighted" * bool(model.class_weights or certificate.weighted),
            f"{figures.log_loss:.3f}",
            f"a constant answer: {figures.constant_log_loss:.3f}",
        ],
    ]
    by_class = [[c.label, f"{c.n_rows:,}", _interval(c.precision), _interval(c.recall)] for c in figures.classes]
    return [
        "",
        f"Estimates on {measured_rows(certificate)}, with {confidence(certificate)} intervals:",
        *(f"  {line}" for line in tabulate(overall, "lll")),
        "",
        *(f"  {line}" for line in tabulate([["class", "rows", "precision", "recall"], *by_class], "lrll")),
    ]


def promise(model: RuleModel, certificate: Certificate) -> list[str]:
    error = None if certificate.error_high is None else at_most(certificate.error_high)
    if not model.rules and (error is None or model.kind == "set"):
        return []
    if certificate.time is not None:
        rows = measured_rows(certificate)
        return [
            "",
            f"This is a back-test on the latest {rows}, by {certificate.time}. The future may differ,",
            f"so its {confidence(certificate)} limits are estimates"
            + ("." if error is None else f"; the high end for the error is {error}."),
        ]
    claims = [f"the error is at most {error}"] * (error is not None)
    claims += ["every precision is at least as shown"] * bool(model.rules)
    new = "new rows drawn independently from the same source"
    if certificate.group is not None:
        new = f"a random row of a new {certificate.group} from the same source (per {certificate.group})"
    lines = ["", f"Guarantee, with {confidence(certificate)} confidence, for {new}:", f"  {' and '.join(claims)}."]
    if model.kind == "set":
        price = ", each rule paying for its description" * (certificate.method == "description length")
        lines.append(f"  It rests on {measured_rows(certificate)}{price}.")
    return lines + ["  It counts every row alike, whatever its weight."] * certificate.weighted


def verdict(figures: Performance) -> list[str]:
    if figures.beats_constant:
        return []
    if figures.log_loss_gain.value > 0:
        return [
            "",
            "This model may be no better than a constant answer: its gain in held-out log loss is within chance.",
        ]
    return ["", "This model is no better than a constant answer, judged by held-out log loss."]


def measured_rows(certificate: Certificate) -> str:
    kind = {"holdout": "held-out row", "new rows": "new row", "description length": "row"}[certificate.method]
    return plural(certificate.n_rows, kind) + ("" if certificate.group is None else f" (one per {certificate.group})")


def rows_title(certificate: Certificate) -> str:
    """For a column of counts: the rows that they are of."""
    return {"holdout": "held out", "new rows": "new rows", "description length": "training"}[certificate.method]


def limit_title(certificate: Certificate) -> str:
    """For a column of `precision_low`. Only a guarantee may say "at least"."""
    return "at least" if certificate.time is None else "low end"


def confidence(certificate: Certificate) -> str:
    return f"{100 * certificate.confidence:.10g}%"


def _interval(estimate: Estimate | None, form: Callable[[float], str] | None = None) -> str:
    if estimate is None:
        return "-"
    return "{} ({} to {})".format(*map(form or percent, (estimate.value, estimate.low, estimate.high)))


def notes(model: RuleModel) -> list[str]:
    found = [*(model.certificate.findings if model.certificate else ()), *model.notices]
    return [note if note.endswith(".") else f"Note: {note}." for note in found]
