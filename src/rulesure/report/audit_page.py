"""The page of an audit."""

import math
from typing import TYPE_CHECKING, Any

from rulesure._text import magnitude, percent, plural, points
from rulesure.report.opening import Tile, Tone, Verdict
from rulesure.report.rule_rows import axis_end

if TYPE_CHECKING:
    from rulesure.trust.audit.result import Audit

_MOST_COLUMNS = 60


def describe(audit: "Audit") -> dict[str, Any]:
    """What audit.html shows."""
    splits = f"all {plural(audit.n_splits, 'split')}" if audit.exact else plural(audit.n_splits, "random split")
    sizes = f"{audit.train_rows:,} training and {audit.test_rows:,} held-out rows"
    detail = f"The search was run on {splits} into {sizes}"
    if audit.test is not None:
        detail += f", and again on {plural(len(audit.test.shuffles), 'shuffle')} of the labels"
    shuffled = [None] * len(audit.real.classes) if audit.shuffled is None else audit.shuffled.classes
    every = [figures for figures in (*audit.real.classes, *shuffled) if figures is not None and figures.n_rules]
    facts = {} if audit.target is None else {"Target": audit.target}
    if audit.n_groups is not None:
        facts["Groups"] = f"{audit.n_groups:,}, with one random row of each"
    return {
        "template": "audit.html",
        "subject": "Audit of a rule search" + ("" if audit.target is None else f" for {audit.target}"),
        "verdict": Verdict(_tone(audit), audit.verdict, [f"{detail}."]),
        "tiles": _tiles(audit),
        "notes": audit.notices,
        "audit": audit,
        "classes": list(zip(audit.real.classes, shuffled, strict=True)),
        "end": axis_end([share for f in every for share in (f.train_precision, f.test_precision) if share >= 0]),
        "terms": sorted(audit.terms.items(), key=lambda pair: -pair[1])[:_MOST_COLUMNS],
        "diagnostics": True,
        "facts": facts | {"Splits": splits, "Rows in each": f"{audit.train_rows:,} + {audit.test_rows:,}"},
    }


def _tone(audit: "Audit") -> Tone:
    """Weak evidence, too few rows and no shuffles all leave the question open."""
    if audit.holds_rules:
        return "good"
    return "bad" if audit.verdict.startswith("No evidence") else "plain"


def _tiles(audit: "Audit") -> list[Tile]:
    real, tiles = audit.real.overall, []
    if audit.p_value is not None:
        tiles.append(Tile("p-value", f"{audit.p_value:.3g}", "estimate", "against shuffled labels"))
    if not math.isnan(real.test_precision):
        mean = "class mean; " * (len(audit.real.classes) > 1)
        tiles += [
            Tile("Precision", percent(real.test_precision), "estimate", f"{mean}base rate: {percent(real.base_rate)}"),
            Tile("Overstated", points(real.overstatement), "estimate", f"training: {percent(real.train_precision)}"),
            Tile("Growth", magnitude(audit.empirical), "estimate", f"in theory: {magnitude(audit.theoretical)}"),
        ]
    return tiles
