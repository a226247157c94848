"""Slow, obvious twins of the kernels and fast paths, and the tables that several test files share."""

import datetime
import itertools
import math
import operator
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import polars as pl
import sklearn
from scipy.optimize import minimize
from scipy.special import logsumexp, softmax

from rulesure._threads import Threads
from rulesure.search.binning import bin_table, fine_shares
from rulesure.search.criteria import BOOSTING, ENTROPY, SQRT, WRACC
from rulesure.table import as_table

THYROID = Path(__file__).parents[1] / "examples" / "thyroid.csv"
SCIKIT_LEARN_SEES_POLARS_NAMES = not sklearn.__version__.startswith("1.7.")


def loans(n_rows=600, seed=0):
    """A Polars frame with a column of each kind, all with gaps, and labels that depend on every column."""
    random = np.random.default_rng(seed)
    amount, age = random.uniform(0, 4000, n_rows).round(2), random.integers(18, 80, n_rows)
    city = random.choice(["Bern", "New York", "Oslo", "São Paulo", "Zürich"], n_rows)
    day, member = random.integers(0, 90, n_rows), random.random(n_rows) < 0.5
    hour = random.integers(0, 100, n_rows)
    risk = sum([amount > 2000, age < 40, np.isin(city, ["Oslo", "Zürich"]), day > 45, member, hour > 30])
    columns = {
        "amount": amount.tolist(),
        "age": age.tolist(),
        "city": city.tolist(),
        "opened": [datetime.date(2023, 1, 1) + datetime.timedelta(d) for d in day.tolist()],
        "member": member.tolist(),
        "seen": [datetime.datetime(2024, 3, 1) + datetime.timedelta(hours=h) for h in hour.tolist()],
    }
    gappy = {name: [None if random.random() < 0.05 else v for v in values] for name, values in columns.items()}
    return pl.DataFrame(gappy), np.where(risk >= 4, "bad", "good")


def numbers(n_rows=500, n_classes=2, seed=0, n_columns=5):
    """A matrix, and noisy labels that depend on its first three columns."""
    random = np.random.default_rng(seed)
    X = random.normal(size=(n_rows, n_columns))
    score = X[:, 0] + 2 * ((X[:, 1] > 0) & (X[:, 2] > 0)) + 0.5 * random.normal(size=n_rows)
    return X, np.searchsorted(np.quantile(score, np.arange(1, n_classes) / n_classes), score)


def binned(X, weights=None, *, n_jobs=1, n_bins=None):
    table = as_table(X)
    shares = fine_shares(len(table)) if n_bins is None else np.arange(1, n_bins + 1) / n_bins + 1e-9
    return bin_table(table, weights, shares, Threads(n_jobs), 0)


def holds(condition, value):
    """One condition on one Python value."""
    missing = value is None or value != value
    if condition.operator in ("is null", "is not null"):
        return missing == (condition.operator == "is null")
    if missing:
        return condition.or_missing
    if condition.operator in ("in", "not in"):
        return (value in condition.value) == (condition.operator == "in")
    limit = condition.value
    if isinstance(value, datetime.date):
        value, limit = datetime.datetime.fromisoformat(str(value)), datetime.datetime.fromisoformat(limit)
    return {"<=": operator.le, "<": operator.lt, ">": operator.gt, ">=": operator.ge}[condition.operator](value, limit)


def cover(rules, frame):
    """Rows x rules, for a Polars frame."""
    rows = frame.to_dicts()
    fires = [[all(holds(c, row[c.column]) for c in rule.conditions) for rule in rules] for row in rows]
    return np.array(fires, bool).reshape(len(rows), len(rules))


def vote_probabilities(model, fires):
    votes = np.array([[rule.weight * (rule.label == label) for label in model.classes] for rule in model.rules])
    return softmax(model.bias + fires @ votes.reshape(len(model.rules), len(model.classes)), axis=1)


def deciders(fires):
    """For rows x rules, each row's first rule that fires, or the number of rules."""
    return np.array([[*row, True].index(True) for row in fires.tolist()], int)


def first_match_probabilities(model, fires):
    weights = np.array(model.class_weights or [1] * len(model.classes))
    prior = weights * model.counts / (weights @ model.counts)
    counts = [weights * own for own in (*(rule.counts for rule in model.rules), model.otherwise_counts)]
    return np.array([(counts[rule] + prior) / (counts[rule].sum() + 1) for rule in deciders(fires)])


def partition_loss(parts, labels, weights):
    """The log loss, in nats, of answering each row with the class shares of its part."""
    shares = [
        weights[(parts == p) & (labels == c)].sum() / weights[parts == p].sum()
        for p, c in zip(parts, labels, strict=True)
    ]
    return -weights @ np.log(shares)


def sqlite_cover(rules, frame):
    """Rows x rules, from running each rule's text as a WHERE clause."""
    names = ", ".join('"' + name.replace('"', '""') + '"' for name in frame.columns)
    rows = [[str(v) if isinstance(v, datetime.date) else v for v in row] for row in frame.rows()]
    fires = np.zeros((frame.height, len(rules)), bool)
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute(f"CREATE TABLE t (the_row, {names})")
        database.executemany(f"INSERT INTO t VALUES (?{', ?' * frame.width})", [[i, *r] for i, r in enumerate(rows)])
        for position, rule in enumerate(rules):
            fires[[row for (row,) in database.execute(f"SELECT the_row FROM t WHERE {rule}")], position] = True
    return fires


def term_cover(codes, terms):
    """The rows that satisfy terms on bin codes."""
    mask = np.ones(codes.shape[1], bool)
    for column, cut, negated, missing, *listed in terms:
        named = (codes[column] <= cut) | np.isin(codes[column], listed)
        mask &= np.where(codes[column] == 0, bool(missing), named != bool(negated))
    return mask


def all_terms(bins, max_values):
    """Every term of a binned table."""
    for column, size in enumerate(np.diff(bins.starts).tolist()):
        tests = [(cut, ()) for cut in range(1, size - 1)]
        if bins.nominal[column]:
            lists = (itertools.combinations(range(2, size), length) for length in range(1, max_values + 1))
            tests = [(0, listed) for listed in itertools.chain(*lists)]
        for negated in 0, 1:
            yield [column, 0, negated, 1 - negated]
            yield from ([column, cut, negated, missing, *listed] for cut, listed in tests for missing in (0, 1))


def gain(goal, signal, mass):
    """A criterion as the textbooks write it."""
    rest_signal, rest_mass = goal.signal - signal, goal.mass - mass
    excess = signal - mass * goal.signal / goal.mass
    if goal.criterion == SQRT:
        return math.sqrt(max(signal, 0)) - math.sqrt(max(mass - signal, 0))
    if goal.criterion == BOOSTING:
        size = excess**2 / (mass + goal.ridge) + excess**2 / (rest_mass + goal.ridge)
    elif goal.criterion == WRACC:
        size = abs(excess) / goal.mass
    else:
        assert goal.criterion == ENTROPY
        after = mass * _entropy(signal, mass) + rest_mass * _entropy(rest_signal, rest_mass)
        size = _entropy(goal.signal, goal.mass) - after / goal.mass
    return size if goal.two_sided or excess > 0 else -size


def _entropy(part, whole):
    return -sum(share * math.log2(share) for share in (part / whole, 1 - part / whole) if share > 0) if whole else 0


def ridge_vote(fires, voted, labels, weights, ridge, n_classes):
    """Each row's probabilities, and the rules' weights, at the least penalised multinomial loss."""
    votes, truth = np.eye(n_classes)[voted], np.eye(n_classes)[labels]

    def scores_of(x):
        return x[:n_classes] + (fires * x[n_classes:]) @ votes

    def loss(x):
        scores, own = scores_of(x), x[n_classes:]
        slopes = (softmax(scores, axis=1) - truth) * weights[:, None]
        value = weights @ (logsumexp(scores, axis=1) - (scores * truth).sum(axis=1)) + ridge * own @ own / 2
        return value, np.r_[slopes.sum(axis=0), (fires * (slopes @ votes.T)).sum(axis=0) + ridge * own]

    best = minimize(loss, np.zeros(n_classes + len(voted)), jac=True, method="BFGS", options={"gtol": 1e-7}).x
    return softmax(scores_of(best), axis=1), best[n_classes:]
