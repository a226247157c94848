"""What the benchmarks share: tables, folds, timing, printing, and the peers' process."""

import pickle
import subprocess
import time
from pathlib import Path

import numpy as np
import polars as pl
from sklearn.model_selection import StratifiedKFold

import rulesure as rs


def load(path):
    """A table whose last column is the target."""
    frame = rs.read_table(path)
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
