"""What the benchmarks share: tables, folds, timing, printing, and the peers' process."""

import pickle
import subprocess
import time
import warnings
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold

import rulesure as rs


def load(path):
    """A table whose last column is the target. Amounts with zeros in front, as crx has, are numbers."""
    with warnings.catch_warnings(action="ignore", category=rs.Notice):
        frame = rs.read_table(path)
    padded = [c.name for c in frame[:, :-1] if c.dtype == pl.String and c.str.contains(r"^\d+$").all()]
    frame = frame.cast(dict.fromkeys(padded, pl.Int64))
    return frame[:, :-1], frame[:, -1]


def as_matrix(X):
    """The table as peers take it: float32 in column order with categories as codes, and which columns those are."""
    nominal = [j for j, column in enumerate(X) if not column.dtype.is_numeric()]
    columns = [(column.rank("dense") - 1 if j in nominal else column).cast(pl.Float32) for j, column in enumerate(X)]
    return np.array([column.to_numpy() for column in columns]).T, nominal


def folds(y):
    """Five stratified folds; only the first above 5,000 rows."""
    splits = list(StratifiedKFold(5, shuffle=True, random_state=0).split(y, y))
    return splits[:1] if len(y) > 5000 else splits


class Result(NamedTuple):
    """Held-out means over a table's folds; NaN where a learner cannot run, and for the AUC of many classes."""

    auc: float = np.nan
    accuracy: float = np.nan
    conditions: float = np.nan


def evaluate(path, learner, peers=None):
    """`learner` is one of our estimators, or a peer's name and perhaps its size, as a tuple."""
    X, labels = load(path)
    y, results = np.unique(labels.to_numpy(), return_inverse=True)[1], []
    matrix, nominal = as_matrix(X)
    for train, test in folds(y):
        if not isinstance(learner, tuple):
            scores = learner.fit(X[train], y[train]).predict_proba(X[test])
            n_conditions = learner.model_.n_conditions
        elif learner[0] in ("rulefit", "ripper") and (y.max() > 1 or len(y) > 100_000):
            return Result()
        else:
            peers.call("hold", np.asfortranarray(matrix[train]), y[train], nominal, matrix[test])
            if peers.call("fit", *learner) is None:
                return Result()
            scores, n_conditions = peers.call("outcome")
        answers = scores.argmax(axis=1) if scores.shape[1] > 1 else scores[:, 0] > 0
        auc = roc_auc_score(y[test], scores[:, -1]) if y.max() == 1 else np.nan
        results.append((auc, (answers == y[test]).mean(), n_conditions))
    return Result(*np.mean(results, axis=0))


def tables(folder):
    return {path.name.split(".")[0]: path for path in sorted(folder.glob("*.csv*"))}


def best_time(function, repeats=5):
    """The least time of several warm calls, in seconds."""
    function()
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        function()
        times.append(time.perf_counter() - start)
    return min(times)


def print_table(header, rows):
    """A Markdown table."""
    for row in header, ["---"] * len(header), *rows:
        print("| " + " | ".join(map(str, row)) + " |")
    print(flush=True)


class Peers:
    """Other learners, in a process of their own environment's Python."""

    def __init__(self, python):
        script = Path(__file__).with_name("peers.py")
        self._process = subprocess.Popen([python, script], stdin=subprocess.PIPE, stdout=subprocess.PIPE)

    def call(self, function, *arguments):
        pickle.dump((function, arguments), self._process.stdin)
        self._process.stdin.flush()
        return pickle.load(self._process.stdout)
