"""Patterns and the ridge refit."""

import numpy as np
import pytest
import twins
from sklearn.linear_model import LogisticRegression

from rulesure.learners.patterns import sample, spread
from rulesure.learners.vote import Vote
from rulesure.search.sampling import Rows

RIDGE = 2.0


def planted(n_classes, n_rules, *, weighted, n_rows=3000, strength=1.5):
    """An unfitted vote in which rule j is `column j <= 1` and helps class `voted[j]`."""
    random = np.random.default_rng(n_rules)
    codes = random.integers(1, 4, (n_rules, n_rows), np.uint8)
    fires, voted = (codes == 1).T, np.arange(n_rules) % n_classes
    scores = strength * fires @ np.eye(n_classes)[voted] + random.gumbel(size=(n_rows, n_classes))
    labels = scores.argmax(axis=1).astype(np.int16)
    weights = random.uniform(0.2, 3, n_rows) if weighted else np.ones(n_rows)
    vote = Vote(Rows(codes, labels, weights if weighted else np.empty(0)), n_classes, n_rules, RIDGE)
    for j in range(n_rules):
        vote.add(1 if n_classes == 2 else int(voted[j]), np.array([[j, 1, 0, 0, 0, 0, 0]], np.int32), 0.1)
    return vote, fires, voted, labels, weights


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("n_rules", [3, 40])
def test_patterns_are_the_distinct_rows(n_rules, weighted):
    vote, fires, _, labels, weights = planted(3, n_rules, weighted=weighted)
    patterns, size = vote.patterns, vote.patterns.size[0]
    assert size == len(np.unique(np.column_stack([fires, labels]), axis=0))
    assert (patterns.label[patterns.of_row] == labels).all()
    assert (patterns.n_rows[:size] == np.bincount(patterns.of_row)).all()
    assert patterns.weight[:size] == pytest.approx(np.bincount(patterns.of_row, weights))
    for member in (member for members in vote.members.values() for member in members):
        own = fires[:, member.terms[0, 0]]
        assert (patterns.fired[member.slot // 32, patterns.of_row] >> member.slot % 32 & 1 == own).all()
        assert member.covered == pytest.approx(np.bincount(labels, weights * own))


@pytest.mark.filterwarnings("ignore:'C' was deprecated")  # its successor is unknown before scikit-learn 1.10
@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize(("n_rules", "strength"), [(1, 1.5), (6, 1.5), (40, 1.5), (4, 50)])
def test_two_classes_are_ridge_logistic_regression(n_rules, strength, weighted):
    vote, fires, _, labels, weights = planted(2, n_rules, weighted=weighted, strength=strength)
    vote.polish()
    twin = LogisticRegression(C=1 / RIDGE, solver="newton-cholesky", tol=1e-10).fit(fires * 1.0, labels, weights)
    assert vote.ballot(1).values == pytest.approx([*twin.intercept_, *twin.coef_[0]], abs=1e-3)

    sums, chance = np.empty((len(labels), 2)), twin.predict_proba(fires * 1.0)[:, 1]
    totals = spread(vote.patterns, vote.rows.weights, sums)
    assert sums[:, 0] == pytest.approx(weights * (labels - chance), abs=1e-3)
    assert sums[:, 1] == pytest.approx(weights * chance * (1 - chance), abs=0.02)
    assert totals == pytest.approx(sums.sum(axis=0), abs=1e-6)


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("n_classes", [3, 5])
def test_many_classes_are_multinomial_regression(n_classes, weighted):
    vote, fires, voted, labels, weights = planted(n_classes, 10, weighted=weighted)
    vote.polish()
    _, expected = twins.ridge_vote(fires, voted, labels, weights, RIDGE, n_classes)
    for label in range(n_classes):
        assert vote.ballot(label).values[1:] == pytest.approx(expected[voted == label], abs=0.02)


def test_a_rule_against_one_of_many_classes_is_dropped_and_its_slot_reused():
    vote, fires, voted, labels, weights = planted(3, 6, weighted=False)
    vote._drop(0, 1)
    vote.add(1, np.array([[3, 1, 0, 0, 0, 0, 0]], np.int32), 0.1)  # it helps class 0
    vote.polish()
    assert (vote.n_rules, vote.n_terms) == (5, 5)
    kept = np.arange(6) != 3
    _, expected = twins.ridge_vote(fires[:, kept], voted[kept], labels, weights, RIDGE, 3)
    assert vote.ballot(1).values[1:] == pytest.approx(expected[voted[kept] == 1], abs=0.02)


@pytest.mark.parametrize("weighted", [False, True])
def test_sums_over_a_gradient_sample_are_unbiased(weighted):
    vote, fires, *_ = planted(2, 4, weighted=weighted)
    vote.polish()
    whole, sums, rows = np.empty((3000, 2)), np.empty((500, 2)), np.empty(500, np.uint32)
    spread(vote.patterns, vote.rows.weights, whole)
    estimates = []
    for start in np.arange(0.5, 400) / 400:
        count, *totals = sample(vote.patterns, vote.rows.weights, start, rows, sums)
        assert 450 < count < 500
        assert (np.diff(rows[:count].astype(int)) > 0).all()
        assert totals == pytest.approx(sums[:count].sum(axis=0))
        estimates.append(fires[rows[:count]].T @ sums[:count])
    assert np.mean(estimates, axis=0) == pytest.approx(fires.T @ whole, abs=1)
