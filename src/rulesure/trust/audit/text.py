"""An audit in words."""

import math

from rulesure._text import magnitude, percent, plural, points, printable, tabulate
from rulesure.trust.audit.result import Audit, Factors, Figures, PermutationTest

MAX_LISTED_CLASSES = 20

_WEAK_P = 0.05
_CAVEAT = "None of this is a guarantee. It is about a search on half of the audited rows; ± is a standard error."
_MEANINGS = {
    "theoretical": "conjunctions that exist",
    "local": "candidates that one search scored",
    "empirical": "as the measured gaps imply",
    "trivial": "as if the search chose nothing",
}


def verdict(overall: Figures, test: PermutationTest | None, *, scant: int | None) -> str:
    """`scant` is the number of rows on the smaller side, if they are too few for a "no" to mean much."""
    if test is None or overall.p_value is None:
        return "No verdict: the labels were not shuffled, so the rules were not compared with chance."
    n_shuffles = len(test.shuffles)
    p, rivals = f"p = {overall.p_value:.3g}", round(overall.p_value * (n_shuffles + 1)) - 1
    beaten = f"{n_shuffles - rivals:,} of {n_shuffles:,}" if rivals else f"all {n_shuffles:,}"
    evidence = f"on held-out rows they beat {beaten} shuffles of the labels ({p})"
    if overall.p_value <= test.level:
        return f"The table holds rules: {evidence}."
    if overall.p_value <= _WEAK_P:
        return f"Weak evidence of rules, too little to be sure: {evidence}."
    if scant is not None:
        return f"Too few rows to tell whether the table holds rules: the minority has {scant} of those audited ({p})."
    if not overall.n_rules:
        return f"No evidence of rules: the search found none ({p})."
    return (
        f"No evidence of rules, so the search may be fitting noise: on held-out rows, {rivals:,} of {n_shuffles:,} "
        f"shuffles of the labels did as well ({p})."
    )


def describe(audit: Audit, *, notices: bool = True) -> list[str]:
    parts = [[audit.verdict], _setting(audit)]
    if audit.real.overall.n_rules:
        parts += [_precision(audit), _growth(audit), _by_class(audit), _factors(audit.real.factors), [_CAVEAT]]
    parts.append([f"Note: {notice}." for notice in audit.notices if notices])
    return [printable(line) for part in parts if part for line in [*part, ""]][:-1]


def _setting(audit: Audit) -> list[str]:
    options, used = audit.options, audit.train_rows + audit.test_rows
    sizes = plural(audit.n_rows, "row"), plural(audit.n_columns, "column"), plural(audit.n_terms, "term")
    table = f"Table: {', '.join(sizes)}."
    if audit.n_groups is not None:
        groups = f"{used:,} of" if used < audit.n_groups else "each of"
        table += f" Audited: one random row from {groups} the {audit.n_groups:,} values of {options['groups']}."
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
    def row(title: str, figures: Figures) -> list[str]:
        error = figures.test_precision_error
        spread = "" if math.isnan(error) or not error else f"± {error:.{1 if error >= 0.00095 else 2}%}"
        rates = map(_share, (figures.base_rate, figures.train_precision, figures.test_precision))
        return [title, *rates, spread, points(figures.overstatement), _share(figures.test_coverage)]

    rows = [
        ["", "base", "training", "held out", "", "overstated", "coverage"],
        ["Precision of the rules", "rate", "", "(estimate)", "", "(estimate)", "(estimate)"],
    ]
    for title, measured in ("real labels", audit.real), ("shuffled labels", audit.shuffled):
        if measured is not None:
            rows.append(row(f"{title}, class mean" if len(measured.classes) > 1 else title, measured.overall))
            if len(measured.classes) == 2 or (measured is audit.real and len(measured.classes) > 2):
                rows += [row(f"  {own.label}", own) for own in measured.classes[:MAX_LISTED_CLASSES]]
    return [*tabulate(rows, "lrrrlrr"), *_unlisted(audit)]


def _growth(audit: Audit) -> list[str]:
    real, noise = audit.real.overall, None if audit.shuffled is None else audit.shuffled.overall
    rows = [
        ["Growth function", "real", "shuffled", "implied gap", ""],
        ["(estimates)", "labels", "labels", "at 95%", ""],
    ]
    for bound in audit.bounds:
        shuffled = "-" if noise is None else magnitude(getattr(noise, bound.name, bound.growth))
        rows.append([f"  {bound.name}", magnitude(bound.growth), shuffled, points(bound.gap_95), _MEANINGS[bound.name]])
    beside = f" ({points(noise.gap_95)} on shuffled labels)" if noise is not None and noise.n_rules else ""
    lines = [
        *tabulate(rows, "lrrrl"),
        "A rule's gap is its error rate on held-out rows less that on training rows.",
        f"Measured, 95% of the gaps were {points(real.gap_95)} or less{beside}.",
    ]
    if real.empirical_peak > real.empirical:
        lines.append(
            f"In the tail, where a few rules decide, the empirical estimate is {magnitude(real.empirical_peak)}."
        )
    return lines


def _by_class(audit: Audit) -> list[str]:
    if len(audit.real.classes) < 2:
        return []
    rows = [["By class (estimates)", "local", "empirical", "in the tail", "gap at 95%", "p, class alone"]]
    for own in audit.real.classes[:MAX_LISTED_CLASSES]:
        growths = map(magnitude, (own.local, own.empirical, own.empirical_peak))
        p = "-" if own.p_value is None else f"{own.p_value:.3g}"
        rows.append([f"  {own.label}", *growths, points(own.gap_95), p])
    return [*tabulate(rows, "lrrrrr"), *_unlisted(audit)]


def _factors(factors: Factors | None) -> list[str]:
    if factors is None:
        return []
    rows = [
        (magnitude(factors.unsearched), "most conjunctions are never scored"),
        (magnitude(factors.unchosen), f"the scored ones overfit like {magnitude(factors.effective)} fixed rules"),
        (magnitude(factors.worst_case), "the bound takes the worst error count, not the rules' own"),
        (magnitude(factors.exponential), "an exponential stands in for the exact tail"),
    ]
    return [
        f"{percent(factors.exceeding)} of the gaps were above {points(factors.eps)}.",
        f"The Vapnik-Chervonenkis bound on that share is {magnitude(factors.product)} times too high, in four factors "
        "(estimates):",
        *(f"  {line}" for line in tabulate(rows, "rl")),
    ]


def _unlisted(audit: Audit) -> list[str]:
    more = len(audit.real.classes) - MAX_LISTED_CLASSES
    return [f"({more:,} more are in the JSON, and in `real.classes`)"] if more > 0 else []


def _share(value: float) -> str:
    return percent(None if math.isnan(value) else value)
