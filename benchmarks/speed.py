"""Speed and memory: the vote, the list and the tree beside their peers; from data frames, at scale, and as a command.

    python benchmarks/speed.py DATA --peers PYTHON [--only PART...]

Each time is the least of several warm runs; ours and the peer's alternate, so that both meet the same machine.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
import tracemalloc
import warnings
from pathlib import Path

import numpy as np
from common import Peers, as_matrix, best_time, folds, load, print_table, tables
from peers import PATIENCE
from sklearn.metrics import roc_auc_score

import rulesure as rs

HEADLINE = ["binary/spambase", "binary/magic", "binary/adult", "binary/credit_default", "large/flights"]
EXAMPLE = Path(__file__).parents[1] / "examples" / "thyroid.csv"


def fit(X, y, learner=rs.RuleVotingClassifier):
    return learner(max_conditions=30, n_jobs=2).fit(X, y)


def synthetic(n_rows, n_columns=50):
    """Every column matters a little, so almost every row has its own pattern of rules: the refit's worst case."""
    random = np.random.default_rng(0)
    X = random.standard_normal((n_columns, n_rows), np.float32).T
    scores = X @ random.standard_normal(n_columns, np.float32) / 4 + 2 * ((X[:, 0] > 0) & (X[:, 1] > 0.5))
    return X, (scores + random.logistic(size=n_rows) > 0).astype(np.int8)


def race(name, matrix, y, nominal, peers):
    """The ratio of the times, and a row of the table. Times are on the first fold, AUCs over all of them."""
    aucs, times = [], []
    for train, test in reversed(folds(y)):
        X, labels = np.asfortranarray(matrix[train]), y[train]
        peers.call("hold", X, labels, nominal, matrix[test])
        peers.call("fit", "boomer")
        ours = fit(X, labels).predict_proba(matrix[test])[:, 1]
        aucs.append([roc_auc_score(y[test], scores) for scores in (ours, peers.call("outcome")[0].ravel())])
    for _ in range(2 if len(y) > 100_000 else 10):
        time.sleep(0.05)  # the peer's threads spin for a while after a fit
        times.append([best_time(lambda: fit(X, labels), 2), min(peers.call("fit", "boomer") for _ in range(2))])
    ours, theirs = np.min(times, axis=0)
    cells = [f"{ours * 1000:,.1f}", f"{theirs * 1000:,.1f}", f"{theirs / ours:.2f}x"]
    return theirs / ours, [name, f"{X.shape[0]:,} x {X.shape[1]}", *cells, *(f"{a:.3f}" for a in np.mean(aucs, axis=0))]


def boomer(data, python):
    peers, results = Peers(python), {}
    for name in *HEADLINE, "binary/crx":
        X, y = load(data / f"{name}.csv.gz")
        (matrix, nominal), y = as_matrix(X), np.unique(y.to_numpy(), return_inverse=True)[1]
        results[name] = race(Path(name).name, matrix, y, nominal, peers)
    results["synthetic"] = race("synthetic", *synthetic(1_250_000), [], peers)
    mean = np.exp(np.mean([np.log(results[name][0]) for name in HEADLINE]))
    rows = [row for _, row in results.values()]
    rows.insert(len(HEADLINE), ["geometric mean of these", "", "", "", f"{mean:.2f}x", "", ""])
    print_table(["table", "fitted on", "ours, ms", "BOOMER, ms", "ratio", "our AUC", "BOOMER's AUC"], rows)


def duel(data, peers, learner, rivals, least_rows=0):
    """Times on each table's first fold. A rival is a list of settings, of which the fastest counts."""
    rows, ratios = [], []
    for name, path in (tables(data / "binary") | (tables(data / "large") if least_rows else {})).items():
        X, y = load(path)
        (matrix, nominal), y = as_matrix(X), np.unique(y.to_numpy(), return_inverse=True)[1]
        train, test = folds(y)[0]
        if len(train) < least_rows:
            continue
        X, y = np.asfortranarray(matrix[train]), y[train]
        peers.call("hold", X, y, nominal, matrix[test])
        ours, theirs = np.inf, dict.fromkeys(rivals, np.inf)
        for repeat in range(5):
            time.sleep(0.05)  # the peer's threads spin for a while after a fit
            ours = min(ours, best_time(lambda X=X, y=y: fit(X, y, learner), 2))
            for rival, settings in rivals.items():
                if repeat == 0 or theirs[rival] < 5:  # a fit that is stopped counts as the time that it was given
                    theirs[rival] = min(theirs[rival], *(peers.call("fit", *one) or PATIENCE for one in settings))
        ratios.append([seconds / ours for seconds in theirs.values()])
        cells = [
            cell
            for seconds in theirs.values()
            for cell in (f"{'over ' * (seconds == PATIENCE)}{seconds * 1000:,.1f}", f"{seconds / ours:,.2f}x")
        ]
        rows.append([name, f"{X.shape[0]:,} x {X.shape[1]}", f"{ours * 1000:,.1f}", *cells])
    means = [cell for mean in np.exp(np.log(ratios).mean(axis=0)) for cell in ("", f"{mean:,.2f}x")]
    titles = [title for rival in rivals for title in (f"{rival}, ms", "ratio")]
    print_table(["table", "fitted on", f"{learner.__name__}, ms", *titles], [*rows, ["geometric mean", "", "", *means]])


def lists(data, python):
    rivals = {"SeCo": [("seco", "true{num_preferred_threads=2}"), ("seco",)], "RIPPER": [("ripper",)]}
    duel(data, Peers(python), rs.RuleListClassifier, rivals)


def trees(data, python):
    duel(data, Peers(python), rs.RuleTreeClassifier, {"CART": [("bare_cart",)]}, least_rows=10_000)


def frames(data, _):
    rows = []
    for name in "binary/adult", "binary/bank", "large/flights":
        X, y = load(data / f"{name}.csv.gz")
        matrix, codes = as_matrix(X)[0], np.unique(y.to_numpy(), return_inverse=True)[1]
        forms = [(matrix, codes), (X, y), (X.to_pandas(), y.to_pandas()), (X.to_arrow(), y.to_arrow())]
        base, *others = (best_time(lambda form=form: fit(*form)) for form in forms)
        rows.append([Path(name).name, f"{base * 1000:.0f}", *(f"{seconds / base:.2f}x" for seconds in others)])
    print_table(["table", "matrix, ms", "Polars", "pandas", "Arrow"], rows)


def scale(*_):
    rows = []
    for shape in (100_000, 50), (1_000_000, 50), (10_000_000, 50), (10_000, 500), (10_000, 5000):
        X, y = synthetic(*shape)
        seconds = best_time(lambda X=X, y=y: fit(X, y), 1)
        tracemalloc.start()
        fit(X, y)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        allowed = X.size + 32 * 2 * len(y)
        rows.append([f"{shape[0]:,} x {shape[1]:,}", f"{seconds:.2f}", f"{peak / 1e6:,.0f}", f"{allowed / 1e6:,.0f}"])
    print_table(["table", "seconds", "peak MB beside the input", "a byte a cell and 32 a row and class"], rows)


def predict(*_):
    X, y = synthetic(2_000_000)
    vote, rows = fit(X[:100_000], y[:100_000]), []
    for name, table in ("column order", X), ("row order", np.ascontiguousarray(X)):
        seconds = [best_time(lambda m=method, t=table: m(t), 3) for method in (vote.predict, vote.predict_proba)]
        rows.append([name, *(f"{len(y) / s / 1e6:.0f}" for s in seconds)])
    print_table(["30 conditions, million rows a second", "predict", "predict_proba"], rows)


def command(*_):
    with tempfile.TemporaryDirectory() as folder:

        def run(*arguments):
            start, environment = time.perf_counter(), os.environ | {"NUMBA_CACHE_DIR": folder}
            subprocess.run(
                [sys.executable, "-m", "rulesure", *arguments], env=environment, check=True, capture_output=True
            )
            return time.perf_counter() - start

        learn, model = [EXAMPLE, "--target", "diagnosis"], Path(folder, "model.json")
        rows = [["fit, first run", f"{run('fit', *learn, '-o', model):.1f}"]]
        for arguments in ["--help"], ["fit", *learn], ["mine", *learn], ["predict", model, EXAMPLE], ["show", model]:
            rows.append([arguments[0], f"{min(run(*arguments) for _ in range(4)):.2f}"])
    print_table(["command", "seconds"], rows)


def main():
    parts = {part.__name__: part for part in (boomer, lists, trees, frames, scale, predict, command)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--peers", help="the Python of the peers' environment")
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", rs.Notice)
    for name in arguments.only:
        if name not in ("boomer", "lists", "trees") or arguments.peers:
            parts[name](arguments.data, arguments.peers)


if __name__ == "__main__":
    main()
