"""Each plot takes a result and a Matplotlib axis, draws on the axis and returns it.

Without an axis it makes a figure of its own, `ax.figure`, which pyplot does not know of. None changes `rcParams`.
"""

from rulesure.report.plots.gaps import plot_bounds, plot_gaps, plot_hypergeometric
from rulesure.report.plots.growth import plot_estimates, plot_growth_curve, plot_shuffles
from rulesure.report.plots.rules import plot_coverage, plot_overlap, plot_precision
from rulesure.report.plots.validation import plot_compactness, plot_neighbors, plot_picks, plot_size_curve

__all__ = [
    "plot_bounds",
    "plot_compactness",
    "plot_coverage",
    "plot_estimates",
    "plot_gaps",
    "plot_growth_curve",
    "plot_hypergeometric",
    "plot_neighbors",
    "plot_overlap",
    "plot_picks",
    "plot_precision",
    "plot_shuffles",
    "plot_size_curve",
]
