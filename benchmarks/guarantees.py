"""How often the miner's guarantees are false, how tight they are, and what it finds.

    python benchmarks/guarantees.py DATA [--runs 200]

Samples are drawn with replacement from whole tables, so the whole table gives each rule's true precision.
"""

import argparse
import warnings
from collections import defaultdict
from pathlib import Path

import numpy as np
import polars as pl
from common import best_time, load, print_table

import rulesure as rs
from rulesure.table import as_table
from rulesure.table.labels import as_labels

TABLES = ["binary/adult", "binary/bank", "binary/credit_default", "binary/magic", "large/flights"]
SIZES = [500, 2000, 10_000]
KINDS = {"holdout": 0.3, "description length": 0.0}


class Population:
    def __init__(self, path):
        X, y = load(path)
        self.table, self.labels = as_table(X), as_labels(y)
        rarer = self.labels.counts().argmin()
        self.sought, self.own = self.labels.classes[rarer], self.labels.codes == rarer

    def mine(self, size, seed, *, shuffled=False, **options):
        random = np.random.default_rng([size, seed])
        rows, others = random.integers(len(self.table), size=(2, size))
        miner = rs.RuleMiner(target_class=self.sought, random_state=seed, n_jobs=1, **options)
        return miner.fit(self.table[rows], self.labels[others if shuffled else rows]).model_

    def judge(self, model):
        """Whether any guarantee is false, each rule's true precision less its guarantee, and the true recall."""
        if not model.rules:
            return False, [], 0.0
        cover, certificate = model.cover(self.table), model.certificate
        fires = cover.any(axis=1)
        gaps = [self.own[rows].mean() - f.precision_low for rows, f in zip(cover.T, certificate.rules, strict=True)]
        false = min(gaps) < 0 or self.own[fires].mean() < certificate.any_rule.precision_low
        return false, gaps, fires[self.own].mean()


def coverage(populations, runs):
    rows = []
    for kind, holdout in KINDS.items():
        for size in SIZES:
            found = defaultdict(list)
            for population in populations:
                # A third of the way from the base rate to certainty: some rules reach it, and some just miss.
                wanted = round((1 + 2 * population.own.mean()) / 3, 2)
                for seed in range(runs):
                    false, gaps, recall = population.judge(population.mine(size, seed, holdout=holdout))
                    demanding = population.judge(population.mine(size, seed, holdout=holdout, min_precision=wanted))
                    noise = population.mine(size, seed, holdout=holdout, shuffled=True)
                    found["gaps"] += gaps
                    found["runs"].append([false, demanding[0], bool(noise.rules), len(gaps), recall, demanding[2]])
            means = np.mean(found["runs"], axis=0)
            gap = f"{np.mean(found['gaps']):.3f}" if found["gaps"] else "-"
            shares = [f"{share:.1%}" for share in means]
            rows.append([kind, size, len(found["runs"]), *shares[:3], f"{means[3]:.1f}", gap, *shares[4:]])
    header = ["guarantee", "rows", "runs", "false", "false*", "shuffled: any rule", "rules", "gap", "recall", "recall*"]
    print_table(header, rows)
    print("* with min_precision")


def planted_table(seed):
    """Three random rules over numbers and categories, 10 to 20 columns of noise, and a tenth of the labels flipped."""
    random, X, rules = np.random.default_rng(seed), {}, []
    for rule in range(3):
        length, coverage = random.integers(2, 4), random.uniform(0.07, 0.16)
        fires = np.ones(2000, bool)
        for position, share in enumerate(coverage ** random.dirichlet([6] * length)):
            values = random.random(2000)
            fires &= values < share
            categories = np.where(values < share, "a", random.choice(list("bcd"), 2000))
            X[f"x{rule}{position}"] = [values, -values, categories][random.integers(3)]
        rules.append(fires)
    for j in range(random.integers(10, 21)):
        X[f"noise{j}"] = random.normal(size=2000) if j % 3 else random.choice(list("uvwxyz"), 2000)
    return pl.DataFrame(X), np.any(rules, axis=0) ^ (random.random(2000) < 0.1), rules


def planted(runs):
    """A planted rule is found if a mined one shares nine tenths of the rows that either covers."""
    rows = []
    for kind, holdout in KINDS.items():
        complete, extra = 0, 0
        for seed in range(runs):
            X, y, rules = planted_table(seed)
            cover = rs.RuleMiner(target_class=True, holdout=holdout).fit(X, y).model_.cover(X).T
            found = [any((mined & rule).sum() >= 0.9 * (mined | rule).sum() for mined in cover) for rule in rules]
            complete, extra = complete + all(found), extra + len(cover) - sum(found)
        rows.append([kind, runs, f"{complete / runs:.0%}", f"{extra / runs:.2f}"])
    print_table(["guarantee", "runs", "all three found", "other rules a run"], rows)


def speed(path):
    X, y = load(path)
    options = [{}, {"min_precision": 0.6}, {"holdout": 0}]
    seconds = [best_time(lambda o=o: rs.RuleMiner(target_class="late", **o).fit(X, y), repeats=3) for o in options]
    print_table(
        ["RuleMiner on flights", "seconds"],
        [[o or "defaults", f"{s:.2f}"] for o, s in zip(options, seconds, strict=True)],
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--runs", type=int, default=200, help="for each table and size")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", rs.Notice)
    speed(arguments.data / "large/flights.csv.gz")
    planted(arguments.runs)
    coverage([Population(arguments.data / f"{name}.csv.gz") for name in TABLES], arguments.runs)


if __name__ == "__main__":
    main()
