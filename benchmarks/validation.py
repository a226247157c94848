"""`rulesure.validation` beside the usual way to do each job. Run: python benchmarks/validation.py [JOB...]

Each time is the least of a few warm runs, taken in turn with its baseline's. Memory is the peak that `tracemalloc`
sees, which covers NumPy's arrays.
"""

import argparse
import tracemalloc
from collections.abc import Callable
from functools import partial
from time import perf_counter

import numpy as np
from sklearn.datasets import load_breast_cancer, load_digits
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import ShuffleSplit, cross_val_score, cross_validate
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier
from threadpoolctl import threadpool_limits

from rulesure.validation import Splits, complete_cv, neighbors_cv, selection_cv


def race(title: str, ours: Callable, baseline: Callable, *, target: float, repeats: int = 3) -> None:
    """Print both times and their ratio. Each function returns its mean test error, which shows that they agree."""
    errors, times = [ours(), baseline()], []
    for _ in range(repeats):
        times.append([seconds(ours), seconds(baseline)])
    mine, theirs = np.min(times, axis=0)
    verdict = "met" if theirs / mine >= target else "MISSED"
    print(title)
    print(f"  rulesure {mine:.3f} s, baseline {theirs:.3f} s: {theirs / mine:.1f}x (target {target:g}x, {verdict})")
    print(f"  test error {errors[0]:.5f}, baseline {errors[1]:.5f}")


def seconds(function: Callable) -> float:
    start = perf_counter()
    function()
    return perf_counter() - start


def peak_megabytes(function: Callable) -> float:
    tracemalloc.start()
    function()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def selection() -> None:
    errors = np.random.default_rng(0).random((10_000, 1_000)) < 0.2
    # The baseline is handed its splits and its float32 matrices; rulesure draws and packs its own on the clock.
    in_train, as_floats, totals = np.zeros((10_000, 10_000), np.float32), errors.astype(np.float32), errors.sum(axis=0)
    for number, (train, _) in enumerate(Splits(10_000, n_splits=10_000)):
        in_train[number, train] = 1

    def product() -> float:
        with threadpool_limits(1):
            counts = in_train @ as_floats
        return np.mean(totals[counts.argmin(axis=1)] - counts.min(axis=1)) / 5_000

    race(
        "selection_cv on two threads, 10,000 rows x 1,000 candidates x 10,000 splits; float32 product on one",
        lambda: selection_cv(errors, n_splits=10_000, n_jobs=2).mean_test_error,
        product,
        target=6,
    )
    for n_splits in (1_000, 10_000, 100_000):
        peak = peak_megabytes(partial(selection_cv, errors, n_splits=n_splits, n_jobs=2))
        print(f"  {n_splits:,} splits: {peak:.0f} MB")


def neighbors() -> None:
    X, y = load_digits(return_X_y=True)
    splits = ShuffleSplit(1_000, train_size=0.8, random_state=0)
    race(
        "neighbors_cv, 5 neighbours on digits; cross_val_score on 1,000 splits",
        lambda: neighbors_cv(X, y, n_neighbors=5, train_size=0.8).mean_test_error,
        lambda: 1 - cross_val_score(KNeighborsClassifier(5), X, y, cv=splits).mean(),
        target=30,
        repeats=2,
    )
    rng = np.random.default_rng(0)
    for columns in (3, 20):
        X = rng.normal(size=(100_000, columns))
        run = partial(neighbors_cv, X, X[:, 0] + rng.normal(size=len(X)) > 0, n_neighbors=5, train_size=0.8)
        print(f"  100,000 x {columns}: {seconds(run):.1f} s, {peak_megabytes(run):.0f} MB (all distances: 80,000 MB)")


def complete() -> None:
    X, y = load_breast_cancer(return_X_y=True)
    splits = list(Splits(len(y), n_splits=300))

    def ours(estimator: object, n_jobs: int) -> float:
        return complete_cv(estimator, X, y, n_splits=len(splits), n_jobs=n_jobs).mean_test_error

    def theirs(estimator: object, n_jobs: int) -> float:
        return (
            1 - cross_validate(estimator, X, y, cv=splits, return_train_score=True, n_jobs=n_jobs)["test_score"].mean()
        )

    estimators = {
        "a tree": DecisionTreeClassifier(max_depth=3, random_state=0),
        "scaled logistic regression": make_pipeline(StandardScaler(), LogisticRegression()),
    }
    for name, estimator in estimators.items():
        for n_jobs in (1, 2):
            race(
                f"complete_cv of {name} on breast cancer, n_jobs={n_jobs}; cross_validate on the same 300 splits",
                partial(ours, estimator, n_jobs),
                partial(theirs, estimator, n_jobs),
                target=1,
            )


if __name__ == "__main__":
    jobs = {job.__name__: job for job in (selection, neighbors, complete)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="*", metavar="JOB", help=f"any of {', '.join(jobs)}; all by default")
    chosen = parser.parse_args().jobs or jobs
    if unknown := set(chosen) - set(jobs):
        parser.error(f"no such job: {', '.join(unknown)}")
    for name in chosen:
        jobs[name]()
