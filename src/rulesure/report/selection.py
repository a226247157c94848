"""A model selection on the terminal, as text or JSON."""

import math
from typing import Any

from rulesure._text import tabulate
from rulesure.report.terminal import write, write_json

BOUNDS = {
    "connectivity_bound": "splitting-connectivity bound",
    "layered_bound": "layered bound",
    "shatter_bound": "distinct models x Gamma",
    "vc_bound": "Vapnik-Chervonenkis bound",
}


def write_selection(summary: dict[str, Any], *, as_json: bool, top: int) -> None:
    """`summary` is that of `rulesure.validation.Selection`; `top` is how many candidates the text lists."""
    if as_json:
        write_json(summary)
        return
    sizes = (
        "of whole groups" if summary["grouped"] else f"that pick on {summary['train_rows']:,} rows and test on the rest"
    )
    write(
        f"Models: {len(summary['candidates']):,} ({summary['shatter_coefficient']:,} distinct). "
        f"Rows: {summary['n_rows']:,}. Measured over {splits_of(summary)} {sizes}.",
        "",
        f"Winner: {summary['winner']}",
        *_indented(_errors(summary), "lrll"),
        *_candidates(summary, top),
        "",
        *_overfitting(summary),
        *([] if summary["exact"] else ["", "± and the range cover the choice of splits, not the drawing of the rows."]),
    )


def splits_of(summary: dict[str, Any]) -> str:
    count = summary["n_splits"]
    return f"all {count:,} splits" if summary["exact"] else f"{count:,} random splits"


def ranked_candidates(summary: dict[str, Any]) -> list[dict[str, Any]]:
    return sorted(summary["candidates"], key=lambda candidate: (-candidate["pick_probability"], candidate["error"]))


def _errors(summary: dict[str, Any]) -> list[tuple[str, ...]]:
    error = summary["standard_error"]
    spread = f"± {error:.3%} (standard error)" if error > 0 else ""
    others = {rule: mean for rule, mean in summary["mean_test_error_by_ties"].items() if rule != summary["ties"]}
    return [
        ("its error on the rows it was picked on", f"{summary['apparent_error']:.2%}", "training", ""),
        (
            f"a pick's error on other rows, ties {summary['ties']}",
            f"{summary['mean_test_error']:.2%}",
            "estimate",
            spread,
        ),
        *((f"  with ties {rule}", f"{mean:.2%}", "estimate", "") for rule, mean in others.items()),
        ("optimism of the training figure", f"{summary['optimism']:+.2%}", "estimate", ""),
    ]


def _candidates(summary: dict[str, Any], top: int) -> list[str]:
    if not top:
        return []
    ranked = ranked_candidates(summary)
    rows = [("model", "picked (estimate)", "error (training)")]
    rows += [(each["name"], f"{each['pick_probability']:.1%}", f"{each['error']:.2%}") for each in ranked[:top]]
    if rest := ranked[top:]:
        rows.append((f"({len(rest):,} more)", f"{sum(each['pick_probability'] for each in rest):.1%}", ""))
    return ["", *tabulate(rows, "lrr")]


def _overfitting(summary: dict[str, Any]) -> list[str]:
    figures = summary["overfitting"]
    spread = "" if summary["exact"] else f"{figures['low']:.3g} to {figures['high']:.3g} (95% range)"
    rows = [("measured", f"{figures['overfit_probability']:.3g}", "estimate", spread)]
    rows += [(title, f"{figures[key]:.3g}", "diagnostic", "") for key, title in BOUNDS.items() if key in figures]
    lines = [
        f"Share of splits where the pick is over {figures['eps'] * 100:.4g} points worse on the other rows",
        *_indented(rows, "lrll"),
    ]
    effective = figures.get("effective_shatter_coefficient", math.nan)
    if effective > 0:
        lines.append(f"Effective number of models: {effective:.3g} (estimate).")
    return lines


def _indented(rows: Any, align: str) -> list[str]:
    return [f"  {line}" for line in tabulate(rows, align)]
