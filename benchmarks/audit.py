"""How long an audit takes or, with --verdicts, how often its verdict is right.

Run: python benchmarks/audit.py DATA [--verdicts RUNS]

DATA holds crx, german, hepatitis, liver, spambase, adult and letter as .csv.gz files, in any subfolder, with the
target last. Time on a quiet machine; the verdicts do not depend on it.
"""

import argparse
import time
import warnings
from functools import partial
from pathlib import Path

import numpy as np
from common import best_time, load, print_table

import rulesure as rs

PAPER = ("crx", "german", "hepatitis", "liver")
LARGER = ("spambase", "adult", "letter")
TARGETS = {"crx": 1.0, "adult": 30.0}  # seconds: for 1,000 splits without shuffles, and for a default audit
LIGHT = {"n_splits": 1, "n_shuffles": 39, "splits_per_shuffle": 1}  # the least that the defaults ever shuffle


def timings(tables):
    rows = []
    for n_jobs in 1, -1:
        seconds = best_time(partial(rs.audit, *tables("crx"), n_splits=1000, n_shuffles=0, n_jobs=n_jobs), 3)
        rows.append(["one" if n_jobs == 1 else "all", f"{seconds:.2f}", f"{seconds / TARGETS['crx']:.2f}"])
    print_table(["Threads, 1,000 splits of crx", "Seconds", "Of the target"], rows)

    rows = []
    for name, (X, y) in ({name: tables(name) for name in (*PAPER, *LARGER)} | awkward_tables()).items():
        start = time.perf_counter()
        audit = rs.audit(X, y)
        seconds, options = time.perf_counter() - start, audit.options
        effort = f"{options['max_rows']:,}", f"{audit.n_splits:,}", f"{options['n_shuffles']} x {audit.test.n_splits}"
        share = f"{seconds / TARGETS[name]:.2f}" if name == "adult" else ""
        rows.append(
            [name, f"{X.shape[0]:,} x {X.shape[1]:,}", *effort, f"{audit.p_value:.2g}", f"{seconds:.1f}", share]
        )
    print_table(["Default audit", "Shape", "Rows audited", "Splits", "Shuffled", "p", "Seconds", "Of the target"], rows)


def awkward_tables():
    random = np.random.default_rng(0)
    long, wide, plain = (random.normal(size=shape) for shape in [(1_000_000, 10), (200, 5000), (6000, 10)])
    rare = random.random(len(long)) < np.where((long[:, 0] > 1.3) & (long[:, 1] > 1.3), 0.05, 0.0005)
    return {
        "a 0.1% class": (long, rare),
        "wide": (wide, (wide[:, 0] > 0) ^ (random.random(len(wide)) < 0.15)),
        "300 classes": (plain, plain[:, 0].argsort().argsort() // 20),
    }


def shuffled(X, y, random):
    return X, random.permutation(y.to_numpy()), None


def rare_noise(random):
    return random.normal(size=(2000, 5)), random.permutation(2000) < 10, None


def customers(random, *, named):
    """Each customer has one random label and up to 20 rows that are almost alike."""
    groups = np.repeat(np.arange(100), random.integers(1, 21, 100))
    X = random.normal(size=(100, 5))[groups] + 0.05 * random.normal(size=(len(groups), 5))
    return X, (random.random(100) < 0.4)[groups], groups if named else None


def doubled(random):
    X, y = random.normal(size=(150, 5)), random.random(150) < 0.4
    return np.tile(X, (2, 1)), np.tile(y, 2), None


def verdicts(tables, n_runs):
    noise = {f"{name}, labels shuffled": partial(shuffled, *tables(name)) for name in PAPER}
    noise |= {
        "a random class of 10 rows in 2,000": rare_noise,
        "noise, exported twice": doubled,
        "noise by customer, with `groups`": partial(customers, named=True),
        "noise by customer, without": partial(customers, named=False),
    }
    rows = []
    for case, (title, make) in enumerate(noise.items()):
        draws = (make(np.random.default_rng([run, 1000 + case])) for run in range(n_runs))
        found = sum(
            rs.audit(X, y, groups=groups, random_state=run, n_jobs=1, **LIGHT).holds_rules
            for run, (X, y, groups) in enumerate(draws)
        )
        rows.append([title, *_rate(found, n_runs)])
    for name in PAPER:
        runs = range(max(1, n_runs // 20))
        found = sum(rs.audit(*tables(name), n_splits=10, random_state=run).holds_rules for run in runs)
        rows.append([f"{name}, real labels", *_rate(found, len(runs))])
    print_table(["Table", "Said to hold rules", "Share", "95% limits"], rows)


def _rate(count, n_runs):
    sample = {"successes": count, "trials": n_runs, "delta": 0.025}
    limits = f"{rs.theory.binomial_low(**sample):.1%} to {rs.theory.binomial_high(**sample):.1%}"
    return f"{count} of {n_runs}", f"{count / n_runs:.1%}", limits


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--verdicts", type=int, metavar="RUNS", help="audits of each table of noise")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", rs.Notice)

    def tables(name):
        return load(next(arguments.data.rglob(f"{name}.csv.gz")))

    if arguments.verdicts:
        verdicts(tables, arguments.verdicts)
    else:
        timings(tables)


if __name__ == "__main__":
    main()
