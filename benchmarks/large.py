"""A Parquet file larger than memory need be: seconds and peak memory of each command, beside a copy by Polars.

    python benchmarks/large.py FOLDER [--rows 50000000] [--csv]

The file is made in FOLDER, once. It has 15 numeric columns, 4 of text, and a target with a 3% class.
"""

import argparse
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import polars as pl
from common import print_table

from rulesure.table.files import write_batches

BATCH_ROWS = 250_000
COPY = """
import sys, polars as pl
kind = sys.argv[1].rpartition(".")[2]
getattr(getattr(pl, "scan_" + kind)(sys.argv[1]), "sink_" + kind)(sys.argv[2])
"""
# A child's peak starts at its parent's, so each job gets a small parent.
WATCH = """
import resource, subprocess, sys
subprocess.run([sys.executable, *sys.argv[1:]], stdout=subprocess.DEVNULL, check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def batch(n_rows, random):
    floats = {f"x{j}": random.normal(size=n_rows).round(3) for j in range(10)}
    counts = {f"n{j}": random.integers(0, 10 ** (1 + j), n_rows) for j in range(5)}
    codes = {f"c{j}": random.integers(0, 3 * 4**j, n_rows) for j in range(4)}
    odds = -5 + floats["x0"] + 2.5 * ((floats["x1"] > 1) & (counts["n1"] < 40)) + 2 * (codes["c1"] == 3)
    words = {name: pl.Series([f"kind {k}" for k in range(200)]).gather(code) for name, code in codes.items()}
    label = pl.Series(["ok", "fraud"]).gather((random.logistic(size=n_rows) < odds).astype(np.int8))
    return pl.DataFrame(floats | counts | words | {"label": label})


def make(path, n_rows):
    random = np.random.default_rng(0)
    sizes = (min(BATCH_ROWS, n_rows - start) for start in range(0, n_rows, BATCH_ROWS))
    write_batches((batch(size, random) for size in sizes), path)


def run(*arguments):
    """Seconds, and peak resident memory in GB."""
    start = time.perf_counter()
    done = subprocess.run([sys.executable, "-c", WATCH, *map(str, arguments)], capture_output=True, check=True)
    return time.perf_counter() - start, int(done.stdout) * 1024 / 1e9


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--rows", type=int, default=50_000_000)
    parser.add_argument("--csv", action="store_const", const="csv", default="parquet", dest="kind")
    options = parser.parse_args()
    table, out = (options.folder / f"{name}.{options.kind}" for name in (options.rows, "out"))
    model, rules = options.folder / "model.json", options.folder / "rules.txt"
    if not table.exists():
        make(table, options.rows)
    rules.write_text("x1 > 1 AND n1 < 40 -> fraud\nc1 = 'kind 3' AND x0 > 1 -> fraud\n")

    jobs = {
        "copy by Polars": ["-c", COPY, table, out],
        "fit": ["-m", "rulesure", "fit", table, "-t", "label", "-o", model],
        "mine": ["-m", "rulesure", "mine", table, "-t", "label", "-c", "fraud"],
        "check": ["-m", "rulesure", "check", rules, table, "-t", "label"],
        "predict": ["-m", "rulesure", "predict", model, table, "-o", out],
    }
    results = {name: run(*arguments) for name, arguments in jobs.items()}
    out.unlink()
    copy = results["copy by Polars"][0]
    print_table(
        [f"{options.rows:,} x 20, {options.kind}", "seconds", "speed against the copy", "peak GB"],
        [[name, f"{seconds:.1f}", f"{copy / seconds:.2f}", f"{peak:.2f}"] for name, (seconds, peak) in results.items()],
    )


if __name__ == "__main__":
    main()
