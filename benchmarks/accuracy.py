"""The vote's held-out accuracy beside its peers, on every table in the given folders.

    python benchmarks/accuracy.py FOLDER... [--peers PYTHON]

A table is a CSV file whose last column is the target. Two classes are scored by AUC, more by accuracy.
"""

import argparse
import warnings
from pathlib import Path

import numpy as np
from common import Peers, as_matrix, folds, load, print_table
from sklearn.metrics import roc_auc_score

import rulesure as rs

BUDGETS = [30, 15]
PEERS = {"BOOMER": "boomer", "RuleFit": "rulefit", "30 stumps": "stumps", "LightGBM": "lightgbm"}


def score(y, scores, n_classes):
    return roc_auc_score(y, scores[:, -1]) if n_classes == 2 else (scores.argmax(axis=1) == y).mean()


def evaluate(path, peers):
    """Each learner's mean score over the folds; NaN where it cannot run."""
    X, labels = load(path)
    classes, y = np.unique(labels.to_numpy(), return_inverse=True)
    (matrix, nominal), results = as_matrix(X), []
    for train, test in folds(y):
        row = []
        for budget in BUDGETS:
            vote = rs.RuleVotingClassifier(max_conditions=budget).fit(X[train], y[train])
            row.append(score(y[test], vote.predict_proba(X[test]), len(classes)))
        if peers:
            peers.call("hold", np.asfortranarray(matrix[train]), y[train], nominal, matrix[test])
        for name in PEERS.values() if peers else ():
            if name == "rulefit" and (len(classes) > 2 or len(y) > 100_000):
                row.append(np.nan)
                continue
            peers.call("fit", name)
            row.append(score(y[test], peers.call("scores"), len(classes)))
        results.append(row)
    return len(classes), np.mean(results, axis=0)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--peers", help="the Python of the peers' environment")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    peers = arguments.peers and Peers(arguments.peers)
    for folder in arguments.folders:
        results = {path.name.split(".")[0]: evaluate(path, peers) for path in sorted(folder.glob("*.csv*"))}
        mean = np.mean([scores for _, scores in results.values()], axis=0)
        rows = [[name, n, *(f"{s:.3f}".replace("nan", "-") for s in scores)] for name, (n, scores) in results.items()]
        header = [folder.name, "classes", *(f"{budget} conditions" for budget in BUDGETS), *(PEERS if peers else ())]
        print_table(header, [*rows, ["mean", "", *(f"{s:.4f}".replace("nan", "-") for s in mean)]])


if __name__ == "__main__":
    main()
