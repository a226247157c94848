"""What cross-validation chose among: sizes of a model, candidates, and numbers of neighbours."""

from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes

from rulesure.report.plots.axes import BLUE, GREY, ORANGE, in_hundredths, in_wholes, legend, name_lines, needs, prepare

if TYPE_CHECKING:
    from rulesure.validation import NeighborsCV, Selection


def plot_size_curve(classifier: Any, ax: Axes | None = None) -> Axes:
    """A fitted `CertifiedClassifier`'s cross-validated log loss against the number of conditions allowed."""
    curve = needs(classifier, "size_curve_", "a CertifiedClassifier that was fitted with choose_size=True")
    ax, size = prepare(ax, x="conditions allowed", y="log loss"), classifier.model_.n_conditions
    ax.plot(curve, color=BLUE, marker="o" if len(curve) <= 40 else "", ms=3, label="cross-validated (estimate)")
    ax.axhline(curve[0], color=GREY, ls=":", label="a constant answer")
    ax.axvline(size, color=ORANGE, ls="--", lw=1.2, label=f"this model: {size:,}")
    ax.set_ylim(0, 1.08 * curve.max() or 1)
    in_wholes(ax.xaxis)
    return legend(ax)


def plot_picks(selection: "Selection", ax: Axes | None = None, *, top: int = 15) -> Axes:
    """How often each of the `top` most picked candidates wins a split."""
    shares = needs(selection, "pick_probability", "the result of selection_cv")
    order = np.lexsort((selection.candidate_errors, -shares))[:top]
    ax = prepare(ax, x="splits won (estimate)", lines=len(order))
    ax.barh(range(len(order)), shares[order], 0.6, color=BLUE)
    name_lines(ax, [selection.names[place] for place in order])
    in_hundredths(ax.xaxis)
    return ax


def plot_compactness(neighbors: "NeighborsCV", ax: Axes | None = None) -> Axes:
    """The compactness profile: the share of rows whose first, second, third... neighbour has another label."""
    profile = needs(neighbors, "profile", "the result of neighbors_cv")
    ax = prepare(ax, x="rank of the neighbour", y="rows with another label there")
    return _error_curve(ax, np.arange(1, len(profile) + 1), profile)


def plot_neighbors(neighbors: "NeighborsCV", ax: Axes | None = None) -> Axes:
    """The test error over all splits against the number of neighbours that vote."""
    best = needs(neighbors, "best_n_neighbors", "the result of neighbors_cv")
    sizes, first = np.unique(neighbors.n_neighbors, return_index=True)
    ax = prepare(ax, x="neighbours that vote", y="test error (estimate)")
    ax.axvline(best, color=ORANGE, ls="--", lw=1.2, label=f"least error: {best:,}")
    return legend(_error_curve(ax, sizes, np.ravel(neighbors.mean_test_error)[first]))


def _error_curve(ax: Axes, wholes: np.ndarray, shares: np.ndarray) -> Axes:
    ax.plot(wholes, shares, color=BLUE, marker="o" if len(shares) <= 60 else "", ms=3, clip_on=False)
    ax.set_ylim(0, 1.1 * shares.max() or 0.01)
    in_wholes(ax.xaxis)
    in_hundredths(ax.yaxis)
    return ax
