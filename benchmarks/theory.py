"""Gamma beside SciPy, and the theory's other slow jobs alone. Run: python benchmarks/theory.py [--total 100000]"""

import argparse
import subprocess
import sys
import time
import tracemalloc
from functools import partial

import numpy as np
from scipy.stats import hypergeom

from rulesure import theory
from rulesure._text import tabulate
from rulesure.report.terminal import write


def timed(job, repeats=5):
    """The job's result and its least time in seconds."""
    seconds = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = job()
        seconds.append(time.perf_counter() - start)
    return result, min(seconds)


def peak_megabytes(job):
    tracemalloc.start()
    job()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def beside_scipy(total):
    """Equal halves need one tail, so only the unequal split measures the walk over all error counts."""
    rows = [["job", "total", "train", "SciPy, s", "rulesure, s", "ratio", "relative difference"]]
    errors = np.arange(total + 1)
    for train in (total // 2, total * 7 // 10):
        event = {"total": total, "train": train, "eps": 0.01}
        limits = theory.tail_limit(**event, errors=errors)
        tails, baseline = timed(partial(hypergeom.cdf, limits, total, errors, train), repeats=1)
        for name, job in [
            ("Gamma", partial(theory.combinatorial_factor, **event)),
            ("all tails", partial(theory.overfit_probability, **event, errors=errors)),
        ]:
            ours, seconds = timed(job)
            times = [f"{baseline:.3g}", f"{seconds:.3g}", f"{baseline / seconds:,.0f}x"]
            rows.append([name, f"{total:,}", f"{train:,}", *times, f"{abs(np.max(ours) / tails.max() - 1):.0e}"])
    return tabulate(rows, "lrrrrrr")


def alone():
    large = {"total": 10**7, "train": 7 * 10**6}
    gamma, fisher = theory.combinatorial_factor, {"total": 5000, "train": 300, "errors": 900, "train_errors": 120}
    jobs = {
        "Gamma, 10 million rows, equal halves": partial(gamma, total=10**7, train=5 * 10**6, eps=0.001),
        "Gamma, 10 million rows, 70% train": partial(gamma, **large, eps=0.001),
        "the same, far below any float": partial(gamma, **large, eps=0.1, log=True),
        "eps from eta, 10 million rows, 70% train": partial(theory.gap_bound, **large, eta=0.05),
        "one Fisher test": partial(theory.upper_tail, **fisher, log=True),
        "Table 1 by three formulas": theory.length_table,
    }
    rows = [[name, f"{timed(job, repeats=2)[1]:.3g}", f"{peak_megabytes(job):.1f}"] for name, job in jobs.items()]
    command = [sys.executable, "-m", "rulesure", "bound", "gamma", "--total=100000", "--train=70000", "--eps=0.01"]
    rows.append(["rulesure bound gamma, new process", f"{timed(partial(subprocess.check_output, command))[1]:.3g}", ""])
    return tabulate([["job", "seconds", "peak MB"], *rows], "lrr")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--total", type=int, default=100_000, help="rows in the comparison with SciPy")
    write(*beside_scipy(parser.parse_args().total), "")
    write(*alone())
