"""`audit`: from a table and options to the runs, and from the runs to the result."""

import warnings
from collections.abc import Iterable
from typing import Any

import numpy as np

from rulesure import theory
from rulesure._arguments import check_seed, least_coverage, one_of, whole_number
from rulesure._text import plural
from rulesure._threads import Threads
from rulesure.errors import Notice, RulesureError
from rulesure.learners import requests
from rulesure.learners.training import as_training_examples
from rulesure.search.beam import Shape, checked_width
from rulesure.search.binning import MAX_BINS
from rulesure.search.exact.catalogue import count_items
from rulesure.search.exact.merit import CRITERIA
from rulesure.table.labels import find_class
from rulesure.trust.audit.effort import default_effort
from rulesure.trust.audit.estimates import Scale
from rulesure.trust.audit.outcomes import Outcomes, p_value
from rulesure.trust.audit.result import Audit, PermutationTest
from rulesure.trust.audit.runs import Schedule, Search, Tally
from rulesure.trust.audit.sample import Sample, draw_sample
from rulesure.trust.audit.text import verdict
from rulesure.validation.runner import run_splits
from rulesure.validation.splits import Splits

LEAST_SHUFFLES = 19
MAX_RULES = 100
MAX_RUNS = 200_000
MAX_MEASURED_RULES = 10_000_000


def audit(
    X: Any,
    y: Any,
    *,
    n_splits: int | None = None,
    n_shuffles: int | None = None,
    splits_per_shuffle: int | None = None,
    max_rows: int | None = None,
    target_class: Any = None,
    criterion: str = "entropy",
    max_rule_length: int = 5,
    beam_width: int = 10,
    n_rules: int = 1,
    max_bins: int = 20,
    max_listed_values: int = 1,
    min_coverage: float = 0,
    groups: Any = None,
    exclude: str | Iterable[str] = (),
    random_state: Any = 0,
    n_jobs: int | None = None,
    scheduler: str | None = None,
    progress: bool | None = None,
) -> Audit:
    """Measure how much a rule search overfits on a table, and test whether the table holds rules at all.

    The table is halved many times. A beam search finds each class's best rules on one half, and they are measured on
    the other. The same is then done with shuffled labels. See docs/audit.md.

    Parameters
    ----------
    n_splits : int or None
        Halvings with the real labels. None is 1,000, or fewer for a large table.
    n_shuffles : int or None
        19 or more; 0 skips the test. None is 99, or 39 for a large table. With under 39, up to 5% of verdicts on
        noise are wrong, instead of 2.5%.
    splits_per_shuffle : int or None
        How many of the halvings each shuffle repeats. None is 10, or fewer for a large table.
    max_rows : int or None
        A longer table is sampled. None is 20,000: fewer for wide tables and many classes, more for a rare class.
    target_class : a label
        The class to find rules for. None is each.
    criterion : "entropy", "fisher", "sqrt" or "wracc"
    max_rule_length : int
        Columns in one rule, the paper's rank.
    beam_width : int
        The rules that the search extends at each step.
    n_rules : int
        The best rules to take from each search, the paper's T.
    max_bins : int
        Equal-frequency bins of a number or date; thresholds lie between them.
    max_listed_values : int
        Categories in one `IN` or `NOT IN`.
    min_coverage : int or float
        The training rows that a rule must cover: a count, or a share below 1.
    groups : a column, or the name of one
        Rows that share a value are not independent. The audit keeps one random row of each group.
    exclude : column names
        Columns that no rule may use.
    n_jobs : int or None
        Threads; None is one a core. The result depends neither on this nor on `scheduler`.
    scheduler : str or None
        The address of a Dask scheduler, whose workers then run the searches.
    progress : bool or None
        None shows a bar in a terminal or notebook once an audit has taken two seconds.
    """
    seed, threads = check_seed(random_state), Threads(n_jobs)
    one_of("criterion", criterion, CRITERIA)
    rank = whole_number("max_rule_length", max_rule_length, least=1, most=requests.MAX_RULE_LENGTH)
    width = checked_width(beam_width)
    n_rules = whole_number("n_rules", n_rules, least=1, most=MAX_RULES)
    max_bins = whole_number("max_bins", max_bins, least=2, most=MAX_BINS)
    shape = Shape(rank, requests.listed(max_listed_values), width, keep=2 * n_rules)  # some will cover the same rows
    n_splits, splits_per_shuffle = _given("n_splits", n_splits, 1), _given("splits_per_shuffle", splits_per_shuffle, 1)
    n_shuffles, max_rows = _given("n_shuffles", n_shuffles, 0), _given("max_rows", max_rows, 2)
    if n_shuffles and n_shuffles < LEAST_SHUFFLES:
        raise RulesureError(f"n_shuffles must be 0, or {LEAST_SHUFFLES} or more for p to reach 0.05, not {n_shuffles}")

    examples = as_training_examples(X, y, groups=groups, exclude=exclude, n_jobs=n_jobs)
    names = examples.labels.classes.tolist()
    target = None if target_class is None else find_class(names, target_class)
    classes = list(range(len(names))) if target is None else [target]
    sample = draw_sample(examples, target, max_rows, max_bins, threads, seed)
    bins, n_rows = sample.bins, len(sample.labels)

    effort = default_effort(n_rows, len(bins.nominal), int(bins.starts[-1]), len(classes), shape, n_shuffles)
    splits = Splits(n_rows, train_size=n_rows // 2, n_splits=n_splits or effort.n_splits, random_state=seed)
    n_tested = min(splits_per_shuffle or effort.splits_per_shuffle, len(splits))
    _check_size(len(splits) + effort.n_shuffles * n_tested, len(classes) * n_rules)
    schedule, least = Schedule(splits, effort.n_shuffles, n_tested), least_coverage(min_coverage, n_rows // 2)
    search = Search(bins, sample.labels, classes, shape, criterion, n_rules, least, schedule)
    parts = run_splits(
        search, schedule, threads=True, n_jobs=threads.count, scheduler=scheduler, progress=progress, title="Auditing"
    )

    terms = dict(zip(examples.table.names, count_items(bins, shape.max_values), strict=True))
    theoretical = float(theory.conjunction_count(terms=terms.values(), max_rank=rank))
    group = None if examples.groups is None else examples.groups.name
    options = {
        "n_splits": len(splits),
        "n_shuffles": effort.n_shuffles,
        "splits_per_shuffle": n_tested,
        "max_rows": n_rows,
        "target_class": None if target is None else names[target],
        "criterion": criterion,
        "max_rule_length": rank,
        "beam_width": width,
        "n_rules": n_rules,
        "max_bins": max_bins,
        "max_listed_values": shape.max_values,
        "min_coverage": int(min_coverage) if isinstance(min_coverage, int | np.integer) else float(min_coverage),
        "groups": group,
        "exclude": sorted(name for name in examples.table.hidden if name != group),
    }
    tally = Tally(*map(np.concatenate, zip(*parts, strict=True)))
    result = Audit(
        **_findings(tally, search, sample, [names[label] for label in classes], theoretical),
        theoretical=theoretical,
        terms=terms,
        target=examples.labels.name,
        n_rows=len(examples),
        n_columns=len(terms),
        n_groups=sample.n_groups,
        train_rows=n_rows // 2,
        test_rows=n_rows - n_rows // 2,
        n_splits=len(splits),
        exact=splits.exact,
        options=options,
        seed=seed,
        notices=sample.notices,
    )
    for notice in result.notices:
        warnings.warn(Notice(notice), stacklevel=2)
    return result


def _findings(tally: Tally, search: Search, sample: Sample, names: list[Any], theoretical: float) -> dict[str, Any]:
    """The fields of `Audit` that are measured."""
    schedule, n_rows = search.schedule, len(search.labels)
    n_splits, n_tested = len(schedule.splits), len(schedule.tested)
    sizes = sample.class_counts[search.classes], n_rows // 2, n_rows - n_rows // 2
    real = Outcomes(tally.take(slice(n_splits)), *sizes, exact=schedule.splits.exact)
    noise = Outcomes(tally.take(slice(n_splits, None)), *sizes, per_unit=n_tested)
    scale = Scale(*sizes[1:], theoretical, max(real.greatest_gap(), noise.greatest_gap()))

    untested: list[Any] = [None] * (len(names) + 1)
    p_values, test, shuffled = untested, None, None
    if schedule.n_shuffles:
        tested = Outcomes(tally.take(schedule.tested), *sizes, per_unit=n_tested)
        statistics = np.vstack([tested.informativity(), noise.informativity()])  # the real labels first
        statistics = np.column_stack([statistics, statistics.mean(axis=1)])
        p_values = [p_value(column[0], column[1:]) for column in statistics.T]
        test = PermutationTest(statistic=statistics.item(0, -1), shuffles=statistics[1:, -1].copy(), n_splits=n_tested)
        shuffled = noise.measurement(scale, names, untested)
    measured = real.measurement(scale, names, p_values)
    overall = measured.overall
    growths = {"theoretical": theoretical, "local": overall.local, "empirical": overall.empirical, "trivial": 1.0}
    return {
        "verdict": verdict(overall, test, scant=sample.scant),
        "holds_rules": None if test is None else p_values[-1] <= test.level,
        "real": measured,
        "shuffled": shuffled,
        "test": test,
        "eps": scale.eps,
        "gamma": scale.gamma,
        "bounds": tuple(scale.bound(name, growth) for name, growth in growths.items()),
    }


def _given(name: str, value: Any, least: int) -> int | None:
    return None if value is None else whole_number(name, value, least=least)


def _check_size(n_runs: int, rules_a_run: int) -> None:
    if n_runs > MAX_RUNS or n_runs * rules_a_run > MAX_MEASURED_RULES:
        raise RulesureError(
            f"the audit would take {plural(n_runs, 'split')}, shuffled ones included, and measure "
            f"{plural(n_runs * rules_a_run, 'rule')}; the limits are {MAX_RUNS:,} and {MAX_MEASURED_RULES:,}"
        )
