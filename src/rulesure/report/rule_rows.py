"""A model's figures, gathered rule by rule for a page or a plot."""

from typing import Any, NamedTuple

from rulesure.errors import RulesureError
from rulesure.rules import Certificate, RuleFigures, RuleModel
from rulesure.rules.text import training_counts
from rulesure.table.column import Value

MEASURED_ROWS = {"holdout": "held out", "new rows": "new rows", "description length": "all rows"}  # by method

_AXIS_ENDS = (0.001, 0.002, 0.004, 0.01, 0.02, 0.04, 0.1, 0.2, 0.4, 0.6, 1.0)


class RuleRow(NamedTuple):
    number: int | None  # from 1; None on the line for a whole set, or for a list's default
    text: str
    label: Value | None  # None for a set of rules for several classes
    weight: float | None  # in a vote
    trained: tuple[float, float]  # right and covered among the training rows; zeros where they are not shown
    figures: RuleFigures | None
    base_rate: float | None
    coverage: float | None  # on the certificate's rows, or else on the training rows

    @property
    def training_precision(self) -> float | None:
        right, covered = self.trained
        return right / covered if covered else None

    @property
    def below_base_rate(self) -> bool:
        precision = self.training_precision if self.figures is None else self.figures.precision
        return precision is not None and self.base_rate is not None and precision < self.base_rate

    @property
    def shares(self) -> list[float]:
        """All that a chart of precision draws for this rule."""
        measured = [] if self.figures is None else [self.figures.precision, self.figures.precision_low]
        return [share for share in (self.training_precision, self.base_rate, *measured) if share is not None]


def model_of(result: Any) -> RuleModel:
    model = getattr(result, "model_", result)
    if not isinstance(model, RuleModel):
        raise RulesureError(f"this needs a RuleModel or a fitted rulesure estimator, not {type(result).__name__}")
    return model


def rule_rows(model: RuleModel) -> list[RuleRow]:
    """One row a rule, and a last one for a list's default or for a certified set of several rules."""
    certificate, (rates, _), rows, total = model.certificate, base_rates(model), [], sum(model.counts)
    # By description length the certificate's rows are the training rows, and need no second column.
    apart = certificate is None or certificate.label_of_measurements != "training"
    for position, rule in enumerate(model.rules):
        figures = None if certificate is None else certificate.rules[position]
        trained = training_counts(model, rule) if apart else (0, 0)
        coverage = figures.coverage if figures else trained[1] / total if rule.counts else None
        weight = rule.weight if model.kind == "vote" else None
        rows.append(RuleRow(position + 1, str(rule), rule.label, weight, trained, figures, rates[rule.label], coverage))
    if certificate is not None and (whole := certificate.any_rule) is not None and len(rows) > 1:
        label = rows[0].label if len({row.label for row in rows}) == 1 else None
        rate = None if label is None else rates[label]
        rows.append(RuleRow(None, "Any rule fires", label, None, (0, 0), whole, rate, whole.coverage))
    if model.kind == "list" and rows:
        label, counts, rest = model.default, model.otherwise_counts, certificate.otherwise if certificate else None
        trained = (counts[model.classes.index(label)], sum(counts)) if counts else (0, 0)
        coverage = rest.coverage if rest else trained[1] / total if counts else None
        rows.append(RuleRow(None, "Otherwise", label, None, trained, rest, rates[label], coverage))
    return rows


def base_rates(model: RuleModel) -> tuple[dict[Value, float], str]:
    """Each class's share of the certificate's rows if it tells, and otherwise of the training rows; and their label."""
    if (certificate := model.certificate) is not None:
        if certificate.performance is not None:
            classes = certificate.performance.classes
            return {each.label: each.n_rows / certificate.n_rows for each in classes}, "estimate"
        pairs = zip(model.rules, certificate.rules, strict=True)
        rates = {rule.label: f.precision / f.lift for rule, f in pairs if f.precision and f.lift}
        if model.kind == "set" and all(rule.label in rates for rule in model.rules):
            return rates, certificate.label_of_measurements
    total = sum(model.counts)
    rates = {label: count / total for label, count in zip(model.classes, model.counts, strict=True)}
    # New rows give no `performance` only to rules by hand, whose counts are those rows' own.
    return rates, "estimate" if certificate and certificate.method == "new rows" else "training"


def overlap_shares(certificate: Certificate) -> list[list[float | None]]:
    """Of the rows that each rule fires on, the share on which each rule fires too."""
    counts = certificate.overlap or ()
    return [[both / row[own] if row[own] else None for both in row] for own, row in enumerate(counts)]


def axis_end(shares: list[float]) -> float:
    """A round share that none of these exceeds, so that the rules for a rare class do not crowd at zero."""
    return next((end for end in _AXIS_ENDS if end >= max(shares, default=1)), 1.0)
