"""An audit: the growth function as the paper measures it, and the test against shuffled labels."""

from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes

from rulesure._text import magnitude
from rulesure.report.plots.axes import BLUE, GREY, ORANGE, VIOLET, in_hundredths, in_powers, legend, needs, prepare

if TYPE_CHECKING:
    from rulesure.trust.audit.result import Audit, Measurement

GAP = "ε: held-out less training error, in points"


def measurements(audit: "Audit") -> list[tuple[str, "Measurement", str, str]]:
    """The name, figures, colour and line style of the real labels, and of the shuffled ones if there are any."""
    real = [("real labels", needs(audit, "real", "the result of audit"), BLUE, "-")]
    return real + ([] if audit.shuffled is None else [("shuffled labels", audit.shuffled, ORANGE, "--")])


def plot_growth_curve(audit: "Audit", ax: Axes | None = None) -> Axes:
    """The paper's Figure 1: Delta(eps) for real and shuffled labels, with its pointwise 95% limits."""
    ax, drawn = prepare(ax, x=GAP, y="Δ(ε), an estimate"), [1.0]
    for name, measured, colour, style in measurements(audit):
        seen = (measured.delta.value > 0) & np.isfinite(measured.delta.value)
        eps, delta = audit.eps[seen], measured.delta.value[seen]
        ax.plot(eps, delta, style, color=colour, marker="." * (len(eps) == 1), label=name)
        ax.fill_between(eps, measured.delta.low[seen], measured.delta.high[seen], color=colour, alpha=0.16, lw=0)
        drawn += delta.tolist()
    if audit.empirical > 0:
        ax.axhline(audit.empirical, color=BLUE, ls=":", lw=1.2, label=f"empirical: {magnitude(audit.empirical)}")
    ax.axhline(1, color=GREY, lw=1, label="trivial: 1")
    in_powers(ax, "y", min(*drawn, 0.9), max(*drawn, 1.1))
    in_hundredths(ax.xaxis, "")
    ax.set_xlim(left=0)
    return legend(ax)


def plot_estimates(audit: "Audit", ax: Axes | None = None) -> Axes:
    """The four estimates of the growth function, on a logarithmic scale."""
    _, *shuffled = measurements(audit)
    values = {bound.name: bound.growth for bound in audit.bounds}
    colours = [BLUE if name == "empirical" else GREY if name == "trivial" else VIOLET for name in values]
    ax, ends = prepare(ax, x="number of rules"), np.minimum(list(values.values()), 1e200)
    finite = ends[ends > 0]
    in_powers(ax, "x", min(finite.min(), 0.9), finite.max() ** 1.2 * 3)
    start = ax.get_xlim()[0]
    ax.barh(range(len(ends)), np.where(ends > 0, ends, start) - start, 0.5, left=start, color=colours)
    for line, (end, value) in enumerate(zip(ends, values.values(), strict=True)):
        place = end if end > 0 else start
        ax.annotate(magnitude(value), (place, line), (4, 0), textcoords="offset points", va="center")
    for name, measured, colour, _ in shuffled:
        if (value := measured.overall.empirical) > 0:
            below, label = list(values).index("empirical") + 0.4, f"empirical, on {name}: {magnitude(value)}"
            ax.barh(below, min(value, ax.get_xlim()[1]) - start, 0.16, left=start, color=colour, label=label)
    ax.set_yticks(range(len(values)), list(values))
    ax.set_ylim(len(values) - 0.4, -0.6)
    ax.tick_params(axis="y", length=0)
    return legend(ax, loc="lower right")


def plot_shuffles(audit: "Audit", ax: Axes | None = None) -> Axes:
    """The permutation test: how informative the rules are on held-out rows, for the real labels and each shuffle."""
    test = needs(audit, "test", "an audit with shuffles")
    ax = prepare(ax, x="held-out entropy gain, in bits (estimate)", y="shuffles")
    low, high = min(test.shuffles.min(), test.statistic, 0), max(test.shuffles.max(), test.statistic)
    counts, edges = np.histogram(test.shuffles, 36, (low, high if high > low else low + 0.01))
    ax.stairs(counts, edges, fill=True, color=ORANGE, alpha=0.8, label="shuffled labels")
    ax.axvline(test.statistic, color=BLUE, lw=2.5, label="real labels")
    ax.locator_params(axis="x", nbins=6)
    ax.locator_params(axis="y", integer=True, nbins=5)
    return legend(ax)
