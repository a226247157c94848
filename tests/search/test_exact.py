"""Exact search and KORA against brute force on the table's own values."""

import math
from fractions import Fraction
from itertools import combinations, product

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import rulesure as rs
from rulesure.search.exact import merit, walk
from rulesure.search.exact.merit import Request, merit_of
from rulesure.search.exact.rowsets import row_sets
from rulesure.table.labels import Labels

CRITERIA = ["wracc", "entropy", "sqrt", "fisher"]


def slow_score(criterion, P, N, p, n):
    def bits(a, b):
        return -sum(part * math.log2(part / (a + b)) for part in (a, b) if part)

    if criterion == "wracc":
        return float(Fraction(p * N - n * P) / (P + N) ** 2)
    if criterion == "entropy":
        return (bits(P, N) - bits(p, n) - bits(P - p, N - n)) / (P + N)
    if criterion == "sqrt":
        return math.sqrt(p) - math.sqrt(n)
    ways = sum(math.comb(P, p + more) * math.comb(N, n - more) for more in range(n + 1))
    return math.log(math.comb(P + N, p + n)) - math.log(ways)


def slow_terms(column, weights, max_values):
    """The terms of docs/top-rules.md where each value has its own bin. A term is a list of its conditions' rows."""
    values = column.to_list()
    seen = sorted({value for value in values if value is not None})
    missing = np.array([value is None for value in values])

    def rows_of(chosen):
        return np.array([value in chosen for value in values])

    if column.dtype == pl.String:
        named = [value for value in seen if weights[rows_of([value])].sum() >= 2]
        lists = [rows_of(listed) for size in range(max_values) for listed in combinations(named, size + 1)]
        terms = [[rows] for listed in lists for rows in (listed, ~listed & ~missing)]
    else:
        below = [rows_of(seen[:end]) for end in range(1, len(seen))]
        terms = [[rows] for low in below for rows in (low, ~low & ~missing)]
        terms += [[~low & ~missing, high] for low, high in combinations(below, 2)]
    if missing.any():
        terms += [[rows | missing for rows in term] for term in terms] + [[missing], [~missing]]
    return terms


def brute_force(terms, wanted, weights, criterion, length, least=0, max_error=None):
    """For each set of rows that an allowed rule covers: its score, and the fewest conditions that describe it."""
    P, N = weights[wanted].sum(), weights[~wanted].sum()

    def counts(conditions):
        rows = np.logical_and.reduce(conditions)
        return rows, weights[rows & wanted].sum(), weights[rows & ~wanted].sum()

    def admissible(conditions):
        _, p, n = counts(conditions)
        return p * N > n * P and (max_error is None or n <= max_error * (p + n))

    found = {}
    for size in range(1, length + 1):
        for rule in (rule for columns in combinations(terms, size) for rule in product(*columns)):
            conditions = [rows for term in rule for rows in term]
            rows, p, n = counts(conditions)
            parts = (part for size in range(1, len(conditions)) for part in combinations(conditions, size))
            if p + n >= least and admissible(conditions) and (max_error is None or not any(map(admissible, parts))):
                entry = slow_score(criterion, P, N, p, n), len(conditions)
                found[rows.tobytes()] = min(entry, found.get(rows.tobytes(), entry))
    return found


def assert_is_top(best, X, found, k):
    expected = sorted(found.values(), key=lambda entry: (-round(entry[0], 9), entry[1]))[:k]
    assert [rule.score for rule in best] == pytest.approx([score for score, _ in expected], abs=1e-9)
    assert [len(rule.conditions) for rule in best] == [size for _, size in expected]
    covers = [rows.tobytes() for rows in best.to_model().cover(X).T]
    assert len(set(covers)) == len(best)
    for rule, rows in zip(best, covers, strict=True):
        assert (rule.score, len(rule.conditions)) == pytest.approx(found[rows], abs=1e-9)


@st.composite
def problems(draw):
    random = np.random.default_rng(draw(st.integers(0, 10**6)))
    n_rows, columns = draw(st.sampled_from([6, 20, 64, 65, 150])), {}
    for position in range(draw(st.integers(1, 4))):
        n_values = draw(st.integers(1, 4))
        pool = [[-1.5, 0.25, 3.0, math.inf], list("abcd")][is_text := draw(st.booleans())][:n_values]
        pool += [None] * draw(st.sampled_from([0, 0, 1]))
        cells = [pool[code] for code in random.choice(len(pool), n_rows, p=random.dirichlet([2] * len(pool)))]
        columns[f"c{position}"] = pl.Series(cells, dtype=pl.String if is_text else pl.Float64)
    X = pl.DataFrame(columns)
    y = random.integers(0, n_classes := draw(st.integers(2, 3)), n_rows)
    if draw(st.booleans()):
        y[X["c0"].eq_missing(X["c0"][0]).to_numpy() & (random.random(n_rows) < 0.7)] = 1
    y[:n_classes] = range(n_classes)
    # Fractions keep the twin exact. The large weights make each stair of the frontier wider than one row.
    pool = draw(st.sampled_from([[1], [1], [1, 2, 5], [Fraction(n, 10) for n in range(3, 40)], [1009, 2003]]))
    return X, y, np.array([pool[position] for position in random.integers(len(pool), size=n_rows)], object)


@pytest.mark.parametrize("criterion", CRITERIA)
@pytest.mark.parametrize("search", ["exact", "kora"])
@settings(max_examples=30)
@given(problems(), st.sampled_from([1, 3, 20]), st.integers(1, 4), st.sampled_from([0, 0, 4]), st.integers(1, 2))
def test_equals_brute_force(search, criterion, problem, k, length, least, max_values):
    X, y, weights = problem
    if criterion == "fisher":
        weights = np.array([1 + int(weight) % 3 for weight in weights], object)
    terms = [slow_terms(column, weights, max_values) for column in X]
    while sum(math.prod(map(len, columns)) for columns in combinations(terms, length)) > 3000:
        length -= 1
    max_error = Fraction(2, 5) if search == "kora" else None
    best = rs.top_rules(
        X,
        y,
        target_class=1,
        k=k,
        max_rule_length=length,
        criterion=criterion,
        search=search,
        min_coverage=least,
        max_listed_values=max_values,
        max_error=max_error and float(max_error),
        sample_weight=None if set(weights) == {1} else weights.astype(float),
    )
    assert_is_top(best, X, brute_force(terms, y == 1, weights, criterion, length, least, max_error), k)


@given(problems(), st.sampled_from(["wracc", "entropy", "sqrt"]))
def test_a_beam_returns_only_rules_of_the_exact_search_with_their_true_scores(problem, criterion):
    X, y, weights = problem
    found = brute_force([slow_terms(column, weights, 1) for column in X], y == 1, weights, criterion, 2)
    options = {"criterion": criterion, "max_rule_length": 2, "sample_weight": weights.astype(float)}
    best = rs.top_rules(X, y, target_class=1, search="beam", **options)
    assert bool(best) == bool(found)
    for rule, rows in zip(best, best.to_model().cover(X).T, strict=True):
        assert rule.score == pytest.approx(found[rows.tobytes()][0], abs=1e-9)


@pytest.mark.parametrize("criterion", CRITERIA)
@pytest.mark.parametrize(("search", "max_error"), [("exact", None), ("kora", 0.25)])
def test_long_rules_equal_brute_force(criterion, search, max_error):
    random = np.random.default_rng(1)
    X = pl.DataFrame((random.random((200, 7)) < 0.7).astype(int))
    y = (X[:, :5].sum_horizontal() == 5).to_numpy() ^ (random.random(200) < 0.1)
    weights = np.ones(200, object)
    found = brute_force([slow_terms(column, weights, 1) for column in X], y, weights, criterion, 6, 0, max_error)
    best = rs.top_rules(
        X, y, target_class=True, max_rule_length=6, criterion=criterion, search=search, max_error=max_error
    )
    assert_is_top(best, X, found, 20)


@pytest.mark.parametrize("criterion", ["wracc", "entropy", "sqrt"])
def test_a_binned_table_on_two_threads_equals_brute_force_over_its_listed_terms(criterion):
    random = np.random.default_rng(2)
    X = random.normal(size=(12_000, 4))
    y = X[:, 0] * X[:, 1] + random.normal(size=len(X)) > 0.2
    best = rs.top_rules(X, y, target_class=True, criterion=criterion, max_bins=8, max_rule_length=2, n_jobs=2)
    rules = tuple(rs.Rule(term, True) for term in rs.list_terms(X, y, max_bins=8))
    assert len(rules) == 4 * (2 * 7 + math.comb(7, 2))
    covers = best.to_model().replace(rules=rules).cover(X).astype(float)
    p, n = ((covers[rows].T @ covers[rows]).astype(int).tolist() for rows in (y, ~y))
    P, N = int(y.sum()), int((~y).sum())
    pairs = [(a, b) for a in range(len(rules)) for b in range(a + 1) if a == b or rules[a].columns != rules[b].columns]
    scores = [slow_score(criterion, P, N, p[a][b], n[a][b]) for a, b in pairs if p[a][b] * N > n[a][b] * P]
    assert [rule.score for rule in best] == pytest.approx(sorted(scores, reverse=True)[:20], abs=1e-12)


def merit_for(criterion, P, N):
    labels = Labels(np.array([0, 1]), np.repeat(np.array([0, 1], np.int16), [N, P]))
    rows = row_sets(np.ones((1, P + N), np.uint8), np.empty((0, 5), np.int32), labels, np.empty(0))
    return merit_of(Request(1, 1, 1, criterion), rows)


@pytest.mark.parametrize(
    ("counts", "expected"),
    [
        ((5, 5, 4, 1), [0.15, 0.278072, 1, -math.log(13 / 126)]),
        ((6, 4, 3, 0), [0.12, 0.281291, 1.732051, -math.log(1 / 6)]),
    ],
)
def test_worked_values(counts, expected):
    P, N, p, n = counts
    X, y = np.repeat([1, 0, 1, 0], [p, P - p, n, N - n])[:, None], np.repeat([1, 0], [P, N])
    for search in "exact", "beam":
        scores = [rs.top_rules(X, y, target_class=1, criterion=name, search=search)[0].score for name in CRITERIA]
        assert scores == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("criterion", CRITERIA)
def test_what_the_pruning_assumes_holds_for_every_pair_of_counts(criterion):
    P, N = 23, 41
    own = merit_for(criterion, P, N)
    p, n = (axis.ravel() for axis in np.mgrid[: P + 1, : N + 1])
    scores = merit.scores(own, p, n)
    assert (merit.ceilings(own, p, n) >= scores).all()
    grid = scores.reshape(P + 1, N + 1)
    assert (grid[1:] >= grid[:-1]).all()
    assert (grid[:, 1:] <= grid[:, :-1]).all()
    frontier = merit.open_frontier(own)
    for floor in np.quantile(scores[scores > -np.inf], [0.1, 0.5, 0.99]):
        merit.raise_frontier(own, floor, frontier)
        excluded = p < frontier[n]
        assert (scores[excluded] <= floor).all()
        assert excluded.sum() >= 0.9 * (scores <= floor).sum()


def test_a_walk_may_pause_after_every_rule(monkeypatch):
    random = np.random.default_rng(3)
    X, y = random.integers(0, 4, (300, 6)), random.integers(0, 2, 300)
    expected, pauses = rs.top_rules(X, y), []

    def start(rows, entries, length, roots, room):
        pauses.append(room)
        return walk.start_walk(rows, entries, length, roots, 1)

    monkeypatch.setattr("rulesure.search.exact.enumeration.start_walk", start)
    assert rs.top_rules(X, y) == expected
    assert pauses
