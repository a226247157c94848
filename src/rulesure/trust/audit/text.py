"""An audit in words."""

import math

from rulesure._text import plural, printable, tabulate
from rulesure.rules.text import percent
from rulesure.trust.audit.result import LEVEL, Audit, Factors, Figures

MAX_LISTED_CLASSES = 20

_MEANINGS = {
    "theoretical": "conjunctions that exist",
    "local": "candidates that one search scored",
    "empirical": "as the measured gaps imply",
    "trivial": "as if the search chose nothing",
}


def verdict(overall: Figures, n_shuffles: int, *, scant: int | None) -> str:
    """`scant` is the number of rows on the smaller side, if they are too few for a "no" to mean much."""
    if overall.p_value is None:
        return "No verdict: the labels were not shuffled, so the rules were not compared with chance."
    p, rivals = f"p = {overall.p_value:.2g}", round(overall.p_value * (n_shuffles + 1)) - 1
    if overall.p_value <= LEVEL:
        beaten = f"{n_shuffles - rivals:,} of" if rivals else "all"
        return (
            f"The table holds rules: on held-out rows they beat {beaten} {n_shuffles:,} shuffles of the labels ({p})."
        )
    if scant is not None:
        return f"Too few rows to tell whether the table holds rules: the rarer answer has only {scant} ({p})."
    if not overall.n_rules:
        return f"No evidence of rules: the search found none ({p})."
    return (
        f"No evidence of rules, so the search may be fitting noise: on held-out rows, {rivals:,} of {n_shuffles:,} "
        f"shuffles of the labels did as well ({p})."
    )


def describe(audit: Audit, *, notices: bool = True) -> list[str]:
    parts = [
        [audit.verdict],
        _setting(audit),
        _precision(audit),
        _growth(audit),
        _by_class(audit),
        _factors(audit.real.factors),
        [
            "Nothing here is a guarantee. Estimates are for a search on half of the audited rows; ± is a standard "
            "error over the splits."
        ],
        [f"Note: {notice}." for notice in audit.notices if notices],
    ]
    return [printable(line) for part in parts if part for line in [*part, ""]][:-1]


def _setting(audit: Audit) -> list[str]:
    options, used = audit.options, audit.train_rows + audit.test_rows
    table = (
        f"Table: {plural(audit.n_rows, 'row')}, {plural(audit.n_columns, 'column')}, {plural(audit.n_terms, 'term')}."
    )
    if audit.n_groups is not None:
        groups = f"{used:,} of" if used < audit.n_groups else "each of"
        table += f" Audited: one random row from {groups} the {audit.n_groups:,} groups by {options['groups']}."
    elif used < audit.n_rows:
        table += f" Audited: {used:,} of the rows."
    splits = f"all {audit.n_splits:,}" if audit.exact else f"{audit.n_splits:,} random"
    runs = f"Splits: {splits}, of {audit.train_rows:,} training and {audit.test_rows:,} held-out rows"
    if audit.test is not None:
        runs += f"; {audit.test.n_splits:,} of them again for each of {len(audit.test.shuffles):,} shuffles"
    best = "rule" if options["n_rules"] == 1 else f"{options['n_rules']} rules"
    subject = "each class" if options["target_class"] is None else f"class {options['target_class']}"
    search = (
        f"Search: the best {best} of {subject} by {options['criterion']}, up to "
        f"{plural(options['max_rule_length'], 'column')} long, beam {options['beam_width']}."
    )
    return [table, f"{runs}. Seed {audit.seed}.", search]


def _precision(audit: Audit) -> list[str]:
    def row(title: object, figures: Figures) -> list[object]:
        error = (
            "" if audit.exact or math.isnan(figures.test_precision_error) else f"± {figures.test_precision_error:.1%}"
        )
        rates = (_share(rate) for rate in (figures.base_rate, figures.train_precision, figures.test_precision))
        return [title, *rates, error, _points(figures.overstatement), _share(figures.test_coverage)]

    rows: list[list[object]] = [
        ["Precision of the rules", "base", "", "held out", "", "overstated", "coverage"],
        ["", "rate", "training", "estimate", "", "estimate", "estimate"],
    ]
    for title, measured in ("real labels", audit.real), ("shuffled labels", audit.shuffled):
        if measured is None:
            continue
        several = len(measured.classes) > 1
        rows.append(row(f"{title}, mean of classes" if several else title, measured.overall))
        if several and (measured is audit.real or len(measured.classes) == 2):
            rows += [row(f"  {figures.label}", figures) for figures in measured.classes[:MAX_LISTED_CLASSES]]
    return [*tabulate(rows, "lrrrlrr"), *_unlisted(audit)]


def _growth(audit: Audit) -> list[str]:
    real, noise = audit.real.overall, audit.shuffled and audit.shuffled.overall
    rows: list[list[object]] = [
        ["Growth function", "real", "shuffled", "gap that it", ""],
        ["(estimates)", "labels", "labels", "allows at 95%", ""],
    ]
    for bound in audit.bounds:
        other = getattr(noise, bound.name, bound.growth) if noise else math.nan
        rows.append(
            [f"  {bound.name}", number(bound.growth), number(other), _points(bound.gap_95), _MEANINGS[bound.name]]
        )
    peak = (
        f"Far in the tail, where a rule or two decide, the empirical estimate peaks at {number(real.empirical_peak)}."
    )
    measured = f"Measured: 95% of the rules had a gap of {_points(real.gap_95)} or less"
    measured += f", and {_points(noise.gap_95)} or less on shuffled labels." if noise and noise.n_rules else "."
    notes = ["A gap is a rule's error on held-out rows less that on training rows.", measured]
    return [
        *tabulate(rows, "lrrrl"),
        *(notes + [peak] * (real.empirical_peak > real.empirical) if real.n_rules else []),
    ]


def _by_class(audit: Audit) -> list[str]:
    if len(audit.real.classes) < 2:
        return []
    rows: list[list[object]] = [["By class (estimates)", "local", "empirical", "peak", "gap at 95%", "p, class alone"]]
    for own in audit.real.classes[:MAX_LISTED_CLASSES]:
        growths = map(number, (own.local, own.empirical, own.empirical_peak))
        rows.append(
            [f"  {own.label}", *growths, _points(own.gap_95), "-" if own.p_value is None else f"{own.p_value:.2g}"]
        )
    return [*tabulate(rows, "lrrrrr"), *_unlisted(audit)]


def _factors(factors: Factors | None) -> list[str]:
    if factors is None:
        return []
    rows = [
        (number(factors.unsearched), "most conjunctions are never scored"),
        (number(factors.unchosen), f"the scored ones overfit like {number(factors.effective)} fixed rules"),
        (number(factors.worst_case), "the bound takes the worst error count, not the rules' own"),
        (number(factors.exponential), "an exponential stands in for the exact tail"),
    ]
    return [
        f"{percent(factors.exceeding)} of the rules had a gap above {_points(factors.eps)}. The Vapnik-Chervonenkis "
        f"bound is {number(factors.product)} times that, in four factors (estimates):",
        *(f"  {line}" for line in tabulate(rows, "rl")),
    ]


def _unlisted(audit: Audit) -> list[str]:
    more = len(audit.real.classes) - MAX_LISTED_CLASSES
    return [f"({more:,} more are in the JSON, and in `real.classes`)"] if more > 0 else []


def number(value: float) -> str:
    """Two or three significant digits, for a figure that may be 0.5 or 1e15."""
    if math.isnan(value):
        return "-"
    if value >= 99_950:
        return f"{value:.1e}".replace("e+0", "e").replace("e+", "e")
    return f"{float(f'{value:.3g}'):,.0f}" if value >= 9.95 else f"{value:.2g}"


def _share(value: float) -> str:
    return percent(None if math.isnan(value) else value)


def _points(value: float) -> str:
    if math.isnan(value):
        return "-"
    return f"{100 * value:.{1 if abs(value) >= 0.01 or not value else 2}f} points"
