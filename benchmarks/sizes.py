"""Held-out AUC against the number of conditions, for our classifiers and their peers, as a table and a plot.

    python benchmarks/sizes.py FOLDER --peers PYTHON [-o docs/images/auc-by-size.png]

Each point is a setting of a learner: its mean AUC and mean size over the folder's tables, which have two classes.
"""

import argparse
import warnings
from pathlib import Path

import numpy as np
from common import Peers, evaluate, print_table, tables
from matplotlib.figure import Figure

import rulesure as rs

BUDGETS = [3, 5, 8, 12, 18, 30, 45, 70]
OURS = {"vote": rs.RuleVotingClassifier, "list": rs.RuleListClassifier, "tree": rs.RuleTreeClassifier}
CURVES = {f"rulesure {name}": [learner(max_conditions=n) for n in BUDGETS] for name, learner in OURS.items()} | {
    "rulesure KORA": [rs.KoraClassifier(rules_per_class=n) for n in (1, 2, 5, 12)],
    "boosted stumps": [("stumps", n) for n in (3, 6, 12, 30, 60)],
    "RuleFit": [("rulefit", n) for n in (3, 7, 14)],
    "BOOMER": [("boomer", n) for n in (3, 5, 9, 16, 32)],
    "FIGS": [("figs", n) for n in (2, 3, 5, 9, 14)],
    "CART": [("cart", n) for n in (3, 4, 6, 9, 14)],
    "SeCo": [("seco",)],
}
COLOURS = ["#0b5cad", "#d1495b", "#00876c", "#e69f00", "#7a7a7a", "#8c8c2a", "#8e6bb0", "#4f9fb5", "#a3684a", "black"]


def draw(points, ceiling, n_tables):
    figure = Figure(figsize=(8, 4.8), dpi=150, layout="constrained")
    axes = figure.subplots()
    for (name, curve), colour, marker in zip(points.items(), COLOURS, "oooos^vDPX", strict=True):
        style = {"linewidth": 2.5, "zorder": 3} if name.startswith("rulesure") else {"linewidth": 1, "linestyle": "--"}
        axes.plot(*np.transpose(curve), color=colour, marker=marker, markersize=4.5, label=name, **style)
    axes.axhline(ceiling, color="black", linewidth=1, linestyle=":", label="LightGBM\n(thousands of conditions)")
    axes.set_xscale("log")
    axes.set_xticks(ticks := [2, 3, 5, 10, 20, 30, 50, 70], map(str, ticks))
    axes.minorticks_off()
    axes.set(xlabel="Conditions in the model (mean)", ylabel=f"Held-out AUC (estimate; mean of {n_tables} tables)")
    axes.grid(color="#ececec")
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside right center", frameon=False)
    return figure


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--peers", required=True, help="the Python of the peers' environment")
    parser.add_argument("-o", "--output", type=Path, default=Path("auc-by-size.png"))
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    peers, paths = Peers(arguments.peers), tables(arguments.folder).values()

    def point(learner):
        auc, _, conditions = np.mean([evaluate(path, learner, peers) for path in paths], axis=0)
        return conditions, auc

    points = {name: list(map(point, settings)) for name, settings in CURVES.items()}
    rows = [[name, ", ".join(f"{auc:.3f} at {size:.0f}" for size, auc in curve)] for name, curve in points.items()]
    print_table(["learner", "mean AUC at mean conditions"], rows)
    draw(points, point(("lightgbm",))[1], len(paths)).savefig(arguments.output)


if __name__ == "__main__":
    main()
