"""The experiment of Vorontsov and Ivakhnenko on the growth function of a rule search.

Run: python benchmarks/paper.py FOLDER [--figure FILE.png] [--splits N] [--vote-splits N]

FOLDER holds crx.data, german.data-numeric, hepatitis.data and bupa.data, as the UCI repository publishes them.
Prints the tables of docs/paper.md. No figure depends on the machine's speed or load.
"""

import argparse
import warnings
from fractions import Fraction
from pathlib import Path

import numpy as np
import polars as pl
from common import print_table

import rulesure as rs
from rulesure._text import magnitude

FILES = {"crx": "crx.data", "german": "german.data-numeric", "hepatitis": "hepatitis.data", "liver": "bupa.data"}

# The paper's table: features, terms, training and test rows; the theoretical, local and empirical estimates.
PUBLISHED = {
    "crx": (15, 1552, 344, 346, 1.1e11, 3.5e4, 3.9),
    "german": (24, 531, 500, 500, 5.7e9, 3.1e4, 1.5),
    "hepatitis": (19, 134, 77, 78, 1.2e8, 1.8e4, 2.6),
    "liver": (6, 885, 172, 173, 7.9e10, 2.9e4, 12.1),
}

VARIANTS = {
    "defaults": {},
    **{f"rank {rank}": {"max_rule_length": rank} for rank in (1, 2, 3, 4)},
    **{f"beam {width}": {"beam_width": width} for width in (1, 3, 30)},
    **{criterion: {"criterion": criterion} for criterion in ("fisher", "wracc", "sqrt")},
    **{f"{count} rules a class": {"n_rules": count} for count in (10, 50)},
    **{f"{count} bins": {"max_bins": count} for count in (4, 10)},
}
SEEDS = range(5)
VOTES = {"weighted": rs.RuleVotingClassifier(n_jobs=1), "KORA": rs.KoraClassifier(n_jobs=1, time_limit=None)}


def read(folder, task):
    """No file has a header, and `?` is missing. The class is the last column, but in hepatitis the first."""
    rows = [line.replace(",", " ").split() for line in (folder / FILES[task]).read_text().splitlines() if line.strip()]
    columns = []
    for position, cells in enumerate(zip(*rows, strict=True), 1):
        text = pl.Series(f"A{position}", [None if cell == "?" else cell for cell in cells])
        numbers = text.cast(pl.Float64, strict=False)
        columns.append(numbers if numbers.null_count() == text.null_count() else text)
    y = columns.pop(0 if task == "hepatitis" else -1)
    return pl.DataFrame(columns), y


def beside_the_paper(audits):
    rows = []
    for task, audit in audits.items():
        ours = audit.n_columns, audit.n_terms, audit.train_rows, audit.test_rows
        ours += audit.theoretical, audit.local, audit.empirical
        for source, (features, terms, train, test, *estimates) in ("paper", PUBLISHED[task]), ("ours", ours):
            empirical = estimates[2] if source == "paper" else magnitude(estimates[2])
            rows.append(
                [task, source, features, f"{terms:,}", f"{train}, {test}", *map(magnitude, estimates[:2]), empirical]
            )
    print_table(["Task", "", "Features", "Terms", "Train, test", "Theoretical", "Local", "Empirical"], rows)


def beyond_the_paper(audits, tasks, n_splits):
    rows = []
    for task, audit in audits.items():
        seeds = [rs.audit(*tasks[task], n_splits=n_splits, n_shuffles=0, random_state=seed) for seed in SEEDS]
        ranges = [[getattr(run, name) for run in seeds] for name in ("empirical", "empirical_peak")]
        real, noise = audit.real.overall, audit.shuffled.overall
        rows.append(
            [
                task,
                *(f"{magnitude(min(values))} to {magnitude(max(values))}" for values in ranges),
                magnitude(noise.empirical),
                f"{real.train_precision:.1%}, {real.test_precision:.1%}",
                f"{noise.train_precision:.1%}, {noise.test_precision:.1%}",
                f"{audit.p_value:.2g}",
            ]
        )
    header = ["Task", f"Empirical, {len(SEEDS)} seeds", "Peak", "Empirical, shuffled"]
    print_table([*header, "Precision: training, held out", "The same, shuffled", "p"], rows)

    rows = [
        [task, *(f"{gap:.3f}" for gap in (*(bound.gap_95 for bound in audit.bounds), audit.real.overall.gap_95))]
        for task, audit in audits.items()
    ]
    print_table(["Gap at 95%", "Theoretical", "Local", "Empirical", "Trivial", "Measured"], rows)

    names = "effective", "unsearched", "unchosen", "worst_case", "exponential"
    rows = [
        [task, f"{audit.real.factors.eps:.3f}", *(magnitude(getattr(audit.real.factors, name)) for name in names)]
        for task, audit in audits.items()
    ]
    print_table(
        ["Task", "eps", "Deff", "Theoretical / local", "Local / Deff", "Deff Gamma / Q", "Exponential / Gamma"], rows
    )


def variants(tasks, n_splits):
    rows = [
        [
            title,
            *(
                magnitude(rs.audit(*data, n_splits=n_splits, n_shuffles=0, **options).empirical)
                for data in tasks.values()
            ),
        ]
        for title, options in VARIANTS.items()
    ]
    print_table(["Search", *tasks], rows)


def votes(tasks, n_splits):
    """The audit's `empirical` and `empirical_peak`, of a whole classifier's errors."""
    rows = []
    for task, (X, y) in tasks.items():
        for title, vote in VOTES.items():
            cv = rs.validation.complete_cv(vote, X, y, n_splits=n_splits, n_jobs=1)
            test = len(y) - len(y) // 2
            eps = [Fraction(step, test) for step in range(int(cv.gap_quantile(1) * test) + 1)]
            delta = cv.effective_shatter_coefficient(eps)
            common = delta[cv.overfit_probability(eps) >= 0.05]
            errors = f"{cv.mean_train_error:.1%}", f"{cv.mean_test_error:.1%}"
            rows.append([task, title, *errors, magnitude(common.max()), magnitude(np.max(delta))])
    print_table(["Task", "Vote", "Training error", "Held-out error", "Empirical", "Peak"], rows)


def draw(audits, path):
    from matplotlib.figure import Figure

    from rulesure.report.plots import plot_growth_curve

    figure = Figure(figsize=(11, 7.5), layout="constrained")
    for ax, (task, audit) in zip(figure.subplots(2, 2).flat, audits.items(), strict=True):
        plot_growth_curve(audit, ax)
        ax.set_title(f"{task} (the paper's estimate: {PUBLISHED[task][-1]})", loc="left")
    figure.savefig(path, dpi=100)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--figure", type=Path, default="paper-figure-1.png", help="where to save Figure 1")
    parser.add_argument("--splits", type=int, default=1000)
    parser.add_argument("--vote-splits", type=int, default=500)
    arguments = parser.parse_args()
    if missing := [name for name in FILES.values() if not (arguments.folder / name).is_file()]:
        parser.error(f"{arguments.folder} lacks {', '.join(missing)}")
    warnings.simplefilter("ignore", rs.Notice)

    tasks = {task: read(arguments.folder, task) for task in FILES}
    audits = {task: rs.audit(*data, n_splits=arguments.splits) for task, data in tasks.items()}
    beside_the_paper(audits)
    draw(audits, arguments.figure)
    print(f"Figure 1 is in {arguments.figure}.\n")
    beyond_the_paper(audits, tasks, arguments.splits)
    variants(tasks, arguments.splits)
    votes(tasks, arguments.vote_splits)


if __name__ == "__main__":
    main()
