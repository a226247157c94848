"""Every command and main function on awkward shapes of table, and again on ten times the rows.

    python benchmarks/shapes.py [--only library sources commands] [--shapes usual wide ...] [--jobs NAME ...]

A cell is warm seconds on the smaller table, then in brackets how many times longer the larger one takes.
A command's cell also has its peak memory on the larger.
"""

import argparse
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np
import polars as pl
from common import print_table
from large import run

import rulesure as rs

SHAPES = {  # rows, numeric columns, and what is odd about it
    "usual": (50_000, 18, {}),
    "wide": (500, 4998, {}),
    "300 classes": (10_000, 18, {"n_classes": 300}),
    "50,000 values": (100_000, 18, {"n_values": 50_000}),
    "0.1% class": (50_000, 18, {"rare": 0.001}),
    "90% missing": (50_000, 18, {"missing": 0.9}),
}


def make(n_rows, n_numbers, *, n_classes=2, n_values=30, rare=0.3, missing=0.0):
    random = np.random.default_rng(1)
    numbers = random.normal(size=(n_numbers, n_rows)).round(3)
    codes = {"shop": random.integers(0, n_values, n_rows), "region": random.integers(0, 6, n_rows)}
    score = numbers[0] + 0.5 * numbers[1] + 2 * ((numbers[2] > 0.5) & (numbers[3] < 0)) + (codes["shop"] % 10 == 0)
    if n_classes == 2:
        score += random.logistic(size=n_rows) / 2
        y = score > np.quantile(score, 1 - rare)
    else:
        y = (score + random.normal(size=n_rows) / 10).argsort().argsort() * (n_classes // 6) // n_rows * 6
        y += codes["region"]
    numbers[random.random(numbers.shape) < missing] = np.nan
    X = pl.DataFrame({f"x{j}": column for j, column in enumerate(numbers)}, nan_to_null=True)
    words = [(name + " " + pl.Series(name, code).cast(pl.String)).alias(name) for name, code in codes.items()]
    return X.hstack(words), "class " + pl.Series("y", y.astype(int)).cast(pl.String)


def seconds(function):
    """Quick calls are repeated, and the best is taken."""
    times = []
    while sum(times) < 0.5 and len(times) < 5:
        start = time.perf_counter()
        function()
        times.append(time.perf_counter() - start)
    return min(times)


def functions(X, y, folder):
    path, page = folder / "table.csv", folder / "page.html"
    X.hstack([y.alias("y")]).write_csv(path)
    model, rarest = rs.RuleVotingClassifier(max_conditions=30).fit(X, y).model_.replace(source=None), "class 1"
    certified = model.replace(certificate=rs.certify(model, X, y))
    return {
        "read_table": lambda: rs.read_table(path),
        "vote": lambda: rs.RuleVotingClassifier().fit(X, y),
        "list": lambda: rs.RuleListClassifier().fit(X, y),
        "tree": lambda: rs.RuleTreeClassifier().fit(X, y),
        "CertifiedClassifier": lambda: rs.CertifiedClassifier().fit(X, y),
        "RuleMiner, one class": lambda: rs.RuleMiner(target_class=rarest).fit(X, y),
        "top_rules, beam": lambda: rs.top_rules(X, y, target_class=rarest, search="beam"),
        "audit": lambda: rs.audit(X, y),
        "predict": lambda: model.predict(X),
        "explain": lambda: model.explain(X),
        "certify": lambda: rs.certify(model, X, y),
        "to_sql": model.to_sql,
        "write_report": lambda: rs.report.write_report(certified, page),
    }


def library(X, y, folder, wanted):
    return {name: (seconds(job),) for name, job in functions(X, y, folder).items() if wanted(name)}


def sources(X, y, _folder, _wanted):
    matrix = X.with_columns(pl.col("shop", "region").rank("dense")).to_numpy()
    times = {}
    for name, table in {"Polars": X, "pandas": X.to_pandas(), "NumPy": matrix}.items():
        vote = rs.RuleVotingClassifier(max_conditions=30)
        times[f"fit, {name}"] = (seconds(lambda vote=vote, table=table: vote.fit(table, y)),)
        times[f"predict, {name}"] = (seconds(lambda vote=vote, table=table: vote.predict(table)),)
    return times


def commands(X, y, folder, wanted):
    table, other, model = folder / "table.csv", folder / "other.csv", folder / "model.json"
    X.hstack([y.alias("y")]).write_csv(table)
    X.hstack([y.alias("y")])[1:].write_csv(other)
    jobs = {
        "fit": [table, "-t", "y", "-o", model],
        "mine": [table, "-t", "y", "-c", "class 1"],
        "check": [model, other],
        "predict": [model, table, "-o", folder / "out.csv"],
        "export": [model],
    }
    return {name: run("-m", "rulesure", name, *rest) for name, rest in jobs.items() if name == "fit" or wanted(name)}


def cell(small, large):
    return f"{small[0]:.{2 if small[0] < 10 else 3}g} ({large[0] / small[0]:.1f}x)" + "".join(
        f", {gb:.1f} GB" for gb in large[1:]
    )


def main():
    parts = {part.__name__: part for part in (library, sources, commands)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    parser.add_argument("--shapes", nargs="+", choices=SHAPES, default=list(SHAPES))
    parser.add_argument("--jobs", nargs="+", help="the first letters of some rows' names")
    options = parser.parse_args()
    warnings.simplefilter("ignore", rs.Notice)

    def wanted(name):
        return options.jobs is None or name.startswith(tuple(options.jobs))

    with tempfile.TemporaryDirectory() as name:
        library(*make(2000, 4), Path(name), wanted)  # compiles
        for part in options.only:
            columns = []
            for n_rows, n_numbers, oddity in map(SHAPES.get, options.shapes):
                small, large = (
                    parts[part](*make(n_rows * k, n_numbers, **oddity), Path(name), wanted) for k in (1, 10)
                )
                columns.append({job: cell(small[job], large[job]) for job in small})
            titles = [f"{shape}: {SHAPES[shape][0]:,} x {SHAPES[shape][1] + 2:,}" for shape in options.shapes]
            print_table([part, *titles], [[job, *(column[job] for column in columns)] for job in columns[0]])


if __name__ == "__main__":
    main()
