"""The gap between held-out and training error: how it is distributed, and what the theory says of it."""

import math
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes

from rulesure import theory
from rulesure.report.plots.axes import (
    BLUE,
    GREY,
    ORANGE,
    VIOLET,
    in_hundredths,
    in_powers,
    in_wholes,
    legend,
    needs,
    prepare,
)
from rulesure.report.plots.growth import GAP, measurements

if TYPE_CHECKING:
    from rulesure.trust.audit.result import Audit
    from rulesure.validation import CrossValidation

_BINS = 36
_POINTS = 25
_DASHES: list[Any] = ["-", (0, (5, 2)), (0, (5, 1.5, 1, 1.5)), (0, (1, 1.5))]
_BOUNDS = {
    "vc_bound": "VC",
    "shatter_bound": "models × Γ",
    "layered_bound": "layered",
    "connectivity_bound": "splitting-connectivity",
}


def plot_gaps(result: "Audit | CrossValidation", ax: Axes | None = None) -> Axes:
    """The distribution of the gap: over an audit's rules, or over the splits of a cross-validation."""
    ax = prepare(
        ax, x=GAP.removeprefix("ε: "), y="rules (estimate)" if hasattr(result, "real") else "splits (estimate)"
    )
    if hasattr(result, "real"):
        audit: Any = result
        series = [(name, m.gaps, m.gap_counts, colour) for name, m, colour, _ in measurements(audit) if len(m.gaps)]
        step, most = 1 / audit.train_rows + 1 / audit.test_rows, audit.real.overall.gap_95
    else:
        gaps, shares = needs(result, "gap_distribution", "an audit or a cross-validation")()
        series, train = [("measured", gaps, shares, BLUE)], result.outcomes.train_rows[0]
        step, most = 1 / train + 1 / (result.n_rows - train), result.gap_quantile(0.95)
    if series:
        # An error that changes sides moves a gap by one step. Bins of whole steps show no comb that is not there.
        low, high = min(gaps[0] for _, gaps, _, _ in series), max(gaps[-1] for _, gaps, _, _ in series)
        width = step * max(1, math.ceil((high - low) / _BINS / step))
        edges = np.arange(math.floor(low / width) - 1, math.ceil(high / width) + 2) * width - step / 4
        for name, gaps, weights, colour in series:
            heights = np.histogram(gaps, edges, weights=weights / weights.sum())[0]
            ax.stairs(heights, edges, fill=True, facecolor=(colour, 0.3), edgecolor=colour, lw=1.2, label=name)
    if not math.isnan(most):
        ax.axvline(most, color=BLUE, ls=":", lw=1.4, label=f"95% are up to {100 * most:.3g}")
    in_hundredths(ax.xaxis, "")
    in_hundredths(ax.yaxis)
    return legend(ax)


def plot_bounds(result: "Audit | CrossValidation", ax: Axes | None = None) -> Axes:
    """The share of the gaps that are above eps, with its 95% limits, against the bounds that the theory puts on it."""
    if hasattr(result, "real"):
        audit: Any = result
        curve, count = audit.real.exceeding, audit.real.overall.n_rules
        eps, share, low, high = audit.eps, curve.value, curve.low, curve.high
        *bounds, trivial = [(f"{bound.name} × Γ", bound.exceeding) for bound in audit.bounds]
        fixed = "trivial: Γ alone", trivial[1]
    else:
        figures = needs(result, "compare", "an audit or a cross-validation")(_grid(result))
        eps, share, low, high = (figures[key] for key in ("eps", "overfit_probability", "low", "high"))
        short = "" if result.bounds_hold else " (undercount)"  # sampled splits miss some of the models
        bounds = [(name + short, figures[key]) for key, name in _BOUNDS.items() if key in figures]
        count = result.n_splits
        fixed = "one fixed model: Γ", figures.get("combinatorial_factor")

    ax, seen = prepare(ax, x=GAP, y="share with a gap above ε"), share > 0
    in_powers(ax, "y", min(max(1 / max(count, 1), 1e-4), 0.01), 10)
    marker = "." if seen.sum() == 1 else ""
    ax.plot(eps[seen], share[seen], color=BLUE, lw=2.2, zorder=3, marker=marker, label="measured (estimate)")
    ax.fill_between(eps[seen], low[seen], high[seen], color=BLUE, alpha=0.16, lw=0)
    for (name, bound), dashes in zip(bounds, _DASHES, strict=False):
        ax.plot(eps, np.clip(bound, 1e-30, 1e30), color=VIOLET, ls=dashes, lw=1.3, label=name)
    if fixed[1] is not None:
        ax.plot(eps, np.maximum(fixed[1], 1e-30), color=GREY, lw=1.3, label=fixed[0])
    ax.axhspan(1, 10, color=GREY, alpha=0.1, lw=0)  # a bound above 1 says nothing
    in_hundredths(ax.xaxis, "")
    ax.set_xlim(0, eps[-1] or 1)
    return legend(ax)


def _grid(cv: Any) -> np.ndarray:
    """Gaps from 0 to past the greatest that was seen, and to about where the loosest bound falls to a hundredth."""
    end = 1.2 * cv.gap_quantile(1)
    if not cv.grouped:
        train, count = int(cv.outcomes.train_rows[0]), getattr(cv, "shatter_coefficient", cv.local_shatter_coefficient)
        end = max(end, math.sqrt(math.log(150 * count) * cv.n_rows / (2 * train * (cv.n_rows - train))))
    return np.linspace(0, min(max(end, 0.001), 1), _POINTS).round(6)


def plot_hypergeometric(
    ax: Axes | None = None, *, total: int = 300, train: int = 200, errors: int = 30, eps: Any = 0.05
) -> Axes:
    """How a fixed algorithm's errors fall into the training rows, and the tail in which its gap is above `eps`.

    The defaults give Figure 1 of the lectures.
    """
    sizes: dict[str, Any] = {"total": total, "train": train, "errors": errors}
    limit, tail = theory.tail_limit(**sizes, eps=eps), theory.overfit_probability(**sizes, eps=eps)
    middle, reach = errors * train // total, 30 + 3 * math.isqrt(min(errors, train))  # six standard deviations or more
    counts = np.arange(max(0, errors - (total - train), middle - reach), min(errors, train, middle + reach) + 1)
    chances = theory.hypergeometric_probability(**sizes, train_errors=counts)
    ax = prepare(ax, x=f"training errors s, of {errors:,} errors in {total:,} rows", y="share of the splits")
    for part, colour, name in [
        (counts <= limit, ORANGE, f"gap above {eps}" + f", s ≤ {limit:,}" * (limit >= 0) + f": {tail:.3g}"),
        (counts > limit, BLUE, "the other splits"),
    ]:
        if part.any():
            edges = np.append(counts[part], counts[part][-1] + 1) - 0.5
            ax.stairs(chances[part], edges, fill=True, color=colour, label=name)
    in_wholes(ax.xaxis)
    in_hundredths(ax.yaxis)
    return legend(ax, loc="upper left")
