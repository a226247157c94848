"""A model's rules. Each plot takes a `RuleModel` or a fitted estimator."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, to_rgba

from rulesure.errors import RulesureError
from rulesure.report.plots.axes import BLUE, COLOURS, GREY, ORANGE, in_hundredths, legend, name_lines, prepare
from rulesure.report.rule_rows import MEASURED_ROWS, RuleRow, axis_end, base_rates, model_of, overlap_shares, rule_rows
from rulesure.rules import RuleModel
from rulesure.rules.wording import limit_title

_MOST_LINES = 40


def plot_precision(model: Any, ax: Axes | None = None, *, top: int = _MOST_LINES) -> Axes:
    """The first `top` rules' training, held-out and guaranteed precision, against the base rate of their classes."""
    model = model_of(model)
    ax, rows = _lines(model, ax, "precision", top)
    places, certificate = np.arange(len(rows)), model.certificate
    if certificate is not None and rows:
        limit, seen = certificate.label_of_limits, certificate.label_of_measurements
        lows, measured = _floats(
            [(r.figures.precision_low, r.figures.precision) if r.figures else (0, None) for r in rows]
        ).T
        ax.barh(places, lows, 0.5, color=COLOURS[limit], alpha=0.45, label=f"{limit_title(certificate)} ({limit})")
        name = MEASURED_ROWS[certificate.method]
        ax.plot(measured, places, "o", color=COLOURS[seen], clip_on=False, zorder=4, label=f"{name} ({seen})")
    if any(row.trained[1] for row in rows):
        trained = _floats([row.training_precision for row in rows])
        ax.plot(trained, places, "o", color=GREY, mfc="none", ms=9, clip_on=False, label="training")
    if rows:
        rates, name = _floats([row.base_rate for row in rows]), f"base rate ({base_rates(model)[1]})"
        ax.plot(rates, places, "|", color=ORANGE, ms=14, mew=2, clip_on=False, label=name)
    ax.set_xlim(0, axis_end([share for row in rows for share in row.shares]))
    return legend(ax, loc="lower right", bbox_to_anchor=(1, 1), ncols=2)


def plot_coverage(model: Any, ax: Axes | None = None, *, top: int = _MOST_LINES) -> Axes:
    """The share of the rows that each of the first `top` rules covers."""
    model = model_of(model)
    seen = "training" if model.certificate is None else model.certificate.label_of_measurements
    ax, rows = _lines(model, ax, f"coverage ({seen})", top)
    ax.barh(range(len(rows)), [row.coverage or 0 for row in rows], 0.6, color=COLOURS[seen])
    ax.set_xlim(left=0)
    return ax


def plot_overlap(model: Any, ax: Axes | None = None, *, top: int = _MOST_LINES) -> Axes:
    """Along each line: of the rows that this rule fires on, the share on which each other rule fires too."""
    model = model_of(model)
    if model.certificate is None or not model.certificate.overlap:
        raise RulesureError("this plot needs a certificate with overlaps, which are counted for 1 to 100 rules")
    shares = _floats(overlap_shares(model.certificate))[:top, :top]
    ax = prepare(ax, x=f"share that also meets rule ({model.certificate.label_of_measurements})", lines=len(shares))
    shades = LinearSegmentedColormap.from_list("overlap", [to_rgba(BLUE, 0.04), to_rgba(BLUE, 0.8)])
    ax.imshow(shares, cmap=shades, vmin=0, vmax=1, aspect="auto", interpolation="nearest")
    if len(shares) <= 12:
        for line, column in np.argwhere(shares >= 0.005):
            ax.text(column, line, f"{shares[line, column]:.0%}", ha="center", va="center", size="small", usetex=False)
    ax.set_xticks(range(len(shares)), map(str, range(1, len(shares) + 1)), size="small")
    name_lines(ax, [_name(row) for row in rule_rows(model)[: len(shares)]])
    return ax


def _lines(model: RuleModel, ax: Axes | None, title: str, top: int) -> tuple[Axes, list[RuleRow]]:
    rows = [row for row in rule_rows(model) if row.number is None or row.number <= top]
    cut = f", for the first {top:,} of {len(model.rules):,} rules" * (len(model.rules) > top)
    ax = prepare(ax, x=title + cut, lines=len(rows))
    name_lines(ax, [_name(row) for row in rows])
    in_hundredths(ax.xaxis)
    if not rows:
        ax.text(0.5, 0.5, "no rules", ha="center", transform=ax.transAxes)
    return ax, rows


def _name(row: RuleRow) -> str:
    return f"{row.number}. " * bool(row.number) + f"{row.label}: " * (row.label is not None) + row.text


def _floats(values: list[Any]) -> np.ndarray:
    """None becomes NaN, which is not drawn."""
    return np.array(values, float)
