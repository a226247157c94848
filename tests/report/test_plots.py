"""Each plot draws the result's own figures, on the axis that it is given."""

import io
import subprocess
import sys

import numpy as np
import pytest
from matplotlib.figure import Figure

import rulesure as rs
from rulesure.report import plots
from rulesure.report.plots.axes import name_lines


def drawn(ax, label):
    return next(artist for artist, name in zip(*ax.get_legend_handles_labels(), strict=True) if name.startswith(label))


@pytest.mark.parametrize(
    ("name", "which"),
    [
        *(("plot_precision", which) for which in ["awkward", "description", "uncertified", "empty set", "long"]),
        ("plot_coverage", "uncertified"),
        ("plot_overlap", "set"),
        ("plot_picks", "selection"),
        ("plot_growth_curve", "empty audit"),
        ("plot_estimates", "empty audit"),
        ("plot_gaps", "empty audit"),
        ("plot_bounds", "empty audit"),
    ],
)
def test_it_renders_without_a_warning(name, which, made):
    getattr(plots, name)(made(which)[0]).figure.savefig(image := io.BytesIO(), format="png", dpi=30)
    assert image.getvalue().startswith(b"\x89PNG")


def test_names_stay_text(names):
    name_lines(ax := Figure().add_subplot(), [*names, "\U000f0000", "x" * 200])
    ax.figure.savefig(io.BytesIO(), format="png", dpi=30)  # `$x^$` is no valid formula, and a missing glyph warns
    labels = [label.get_text() for label in ax.get_yticklabels()]
    assert labels[:3] == names[:3]
    assert labels[3].startswith("_")
    assert "возраст" in labels[3]
    assert labels[4].endswith("\\u202e\\x1b[31m")
    assert labels[6] == "x" * 45 + "..."


def test_precision_and_coverage(made):
    sure, ax = made("vote")[0], Figure().add_subplot()
    figures = sure.certificate_.rules
    assert plots.plot_precision(sure, ax) is ax
    assert [bar.get_width() for bar in drawn(ax, "at least (guarantee)")] == [f.precision_low for f in figures]
    assert drawn(ax, "held out").get_xdata().tolist() == [f.precision for f in figures]
    assert drawn(ax, "training").get_xdata().tolist() == sure.model_.to_frame()["training_precision"].to_list()
    assert drawn(ax, "base rate").get_xdata() == pytest.approx([f.precision / f.lift for f in figures])
    assert [bar.get_width() for bar in plots.plot_coverage(sure).patches] == [f.coverage for f in figures]
    assert "guarantee" not in str(plots.plot_precision(made("back-test")[0]).get_legend_handles_labels()[1])


def test_many_rules_are_cut_and_it_says_so(made):
    ax = plots.plot_precision(made("huge")[0], top=5)
    assert (len(ax.get_yticks()), ax.get_xlabel()) == (5, "precision, for the first 5 of 300 rules")


def test_overlap(made):
    counts = np.array(made("pairs")[0].certificate.overlap)
    assert np.allclose(plots.plot_overlap(made("pairs")[0]).images[0].get_array(), counts / counts.diagonal()[:, None])


def test_size_curve(made):
    ax = plots.plot_size_curve(sure := made("vote")[0])
    assert np.array_equal(drawn(ax, "cross-validated").get_ydata(), sure.size_curve_)
    assert drawn(ax, "this model").get_xdata()[0] == sure.model_.n_conditions


def test_the_audits_plots(made):
    audit = made("audit")[0]
    curve, bounds = plots.plot_growth_curve(audit), plots.plot_bounds(audit)
    for name, measured in ("real", audit.real), ("shuffled", audit.shuffled):
        assert drawn(curve, name).get_ydata().max() == pytest.approx(measured.overall.empirical_peak)
    assert drawn(bounds, "local").get_ydata()[0] == pytest.approx(audit.local * audit.gamma[0])
    ax = plots.plot_estimates(audit)
    assert ax.get_xscale() == "log"
    ends = [bar.get_x() + bar.get_width() for bar in ax.patches[:4]]
    assert ends == pytest.approx([audit.theoretical, audit.local, audit.empirical, 1])
    assert drawn(plots.plot_shuffles(audit), "shuffled").get_data().values.sum() == 19


@pytest.mark.parametrize("which", ["selection", "exact selection", "grouped selection", "cv"])
def test_gaps_and_their_tail(which, made):
    cv = made(which)[0]
    gaps, shares = cv.gap_distribution()
    assert gaps @ shares == pytest.approx(cv.mean_gap)
    assert shares[gaps > 0.0123].sum() == pytest.approx(cv.overfit_probability(0.0123))
    assert drawn(plots.plot_gaps(cv), "measured").get_data().values.sum() == pytest.approx(1)
    eps, tail = drawn(plots.plot_bounds(cv), "measured").get_data()
    assert np.array_equal(tail, cv.overfit_probability(eps))


def test_neighbors(made):
    cv = made("neighbors")[0]
    assert np.array_equal(plots.plot_compactness(cv).lines[0].get_ydata(), cv.profile)
    assert np.array_equal(plots.plot_neighbors(cv).lines[-1].get_ydata(), cv.mean_test_error[[1, 2, 0]])


def test_the_lectures_figure():
    ax = plots.plot_hypergeometric()
    tail, rest = drawn(ax, "gap above 0.05, s ≤ 16: 0.0786").get_data(), drawn(ax, "the other").get_data()
    assert (tail.edges[0], tail.edges[-1], rest.edges[-1]) == (-0.5, 16.5, 30.5)
    assert (tail.values.sum(), rest.values.sum()) == pytest.approx((0.0785784904533, 1 - 0.0785784904533))
    large = plots.plot_hypergeometric(total=10**6, train=10**5, errors=10**5, eps=0.002)
    assert sum(patch.get_data().values.sum() for patch in large.patches) == pytest.approx(1)


@pytest.mark.parametrize(
    ("name", "which"),
    [
        ("plot_size_curve", "set"),
        ("plot_overlap", "huge"),
        ("plot_overlap", "empty set"),
        ("plot_shuffles", "bare audit"),
        ("plot_precision", "audit"),
        *((name, "vote") for name in ["plot_gaps", "plot_bounds", "plot_estimates", "plot_picks", "plot_compactness"]),
    ],
)
def test_a_plot_says_what_it_needs(name, which, made):
    with pytest.raises(rs.RulesureError, match="needs"):
        getattr(plots, name)(made(which)[0])


def test_no_pyplot_and_no_change_of_settings():
    script = """
import sys, matplotlib
before = dict(dict.items(matplotlib.rcParams))
import rulesure as rs
rs.report.plots.plot_hypergeometric()
assert dict(dict.items(matplotlib.rcParams)) == before
print(*sys.modules)
"""
    modules = set(subprocess.check_output([sys.executable, "-c", script], text=True).split())
    assert not modules & {"matplotlib.pyplot", "numba", "sklearn", "jinja2"}
