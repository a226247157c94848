"""Our classifiers' held-out accuracy beside their peers, on every table in the given folders.

    python benchmarks/accuracy.py FOLDER... [--peers PYTHON] [--only vote list tree]

A table is a CSV file whose last column is the target. Lists, and all learners of many classes, are scored by
accuracy; the others by AUC. A dash marks a table that a learner cannot fit, or not in time.
"""

import argparse
import warnings
from pathlib import Path

import numpy as np
from common import Peers, evaluate, print_table, tables

import rulesure as rs

CONTESTS = {
    "vote": {
        "30 conditions": rs.RuleVotingClassifier(max_conditions=30),
        "15 conditions": rs.RuleVotingClassifier(max_conditions=15),
        "BOOMER": ("boomer", 16),
        "RuleFit": ("rulefit", 14),
        "30 stumps": ("stumps", 30),
        "LightGBM": ("lightgbm",),
    },
    "list": {"list": rs.RuleListClassifier(max_conditions=30), "RIPPER": ("ripper",), "SeCo": ("seco",)},
    "tree": {"tree": rs.RuleTreeClassifier(max_conditions=30), "CART": ("cart", 9), "FIGS": ("figs", 9)},
}


def contest(name, folder, peers):
    learners = {title: learner for title, learner in CONTESTS[name].items() if peers or not isinstance(learner, tuple)}
    paths = tables(folder)
    results = np.array([[evaluate(path, learner, peers) for learner in learners.values()] for path in paths.values()])
    aucs, accuracies, sizes = results.transpose(2, 0, 1)
    scores = accuracies if name == "list" else np.where(np.isnan(aucs), accuracies, aucs)
    rows = [[table, *cells(own, 3)] for table, own in zip(paths, scores, strict=True)]
    rows.append(["mean", *cells(scores.mean(axis=0), 4)])
    if 0 < (complete := ~np.isnan(scores).any(axis=1)).sum() < len(scores):
        rows.append([f"mean of {complete.sum()}", *cells(scores[complete].mean(axis=0), 4)])
    print_table([folder.name, *learners], [*rows, ["mean conditions", *cells(np.nanmean(sizes, axis=0), 0)]])


def cells(numbers, decimals):
    return ["-" if np.isnan(number) else f"{number:.{decimals}f}" for number in numbers]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--peers", help="the Python of the peers' environment")
    parser.add_argument("--only", nargs="+", choices=CONTESTS, default=list(CONTESTS))
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    peers = arguments.peers and Peers(arguments.peers)
    for name in arguments.only:
        for folder in arguments.folders:
            contest(name, folder, peers)


if __name__ == "__main__":
    main()
