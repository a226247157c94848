import numpy as np
import pytest
import twins
from hypothesis import given, settings
from hypothesis import strategies as st

import rulesure as rs
from rulesure.learners.listing import Listing
from rulesure.search.sampling import Rows


def random_list(seed):
    """A list of random rules over 60 weighted rows, and a function that makes more rules."""
    random = np.random.default_rng(seed)
    codes, labels = random.integers(0, 5, (4, 60), np.uint8), random.integers(0, 3, 60, np.int16)
    listing = Listing(Rows(codes, labels, random.uniform(0.5, 3, 60)), 3)

    def rule():
        columns = random.permutation(4)[: random.integers(1, 4)]
        return np.array([[j, random.integers(1, 4), *random.integers(0, 2, 2), 0] for j in columns], np.int32)

    for size in range(random.integers(7)):
        listing.insert(int(random.integers(size + 1)), rule())
    return listing, rule


def owners_of(listing, rules):
    return twins.deciders(np.array([twins.term_cover(listing.rows.codes, terms) for terms in rules]).reshape(-1, 60).T)


def loss_of(listing, rules):
    return twins.partition_loss(owners_of(listing, rules), *listing.rows[1:])


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.integers(0, 10**6))
def test_the_gain_at_each_position_is_the_fall_in_log_loss(seed):
    listing, rule = random_list(seed)
    rules, new = listing.rules, rule()
    after = [loss_of(listing, [*rules[:at], new, *rules[at:]]) for at in range(len(rules) + 1)]
    assert listing.gains(new) == pytest.approx(loss_of(listing, rules) - np.array(after), abs=1e-5)


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.integers(0, 10**6), st.sampled_from([0.1, 1.0, 3.0]))
def test_pruning_leaves_no_rule_or_term_that_does_not_pay(seed, price):
    listing, _ = random_list(seed)

    def cost(rules):
        return loss_of(listing, rules) + price * sum(map(len, rules))

    costs = [cost(listing.rules)]
    while listing.prune(price):
        costs.append(cost(listing.rules))
    assert costs == sorted(costs, reverse=True)
    rules, (_, labels, weights) = listing.rules, listing.rows
    for at, terms in enumerate(rules):
        for rest in [[], *([np.delete(terms, j, axis=0)] for j in range(len(terms)) if len(terms) > 1)]:
            assert cost([*rules[:at], *rest, *rules[at + 1 :]]) > costs[-1]
    assert (listing.owners == owners_of(listing, rules)).all()
    assert listing.counts.ravel() == pytest.approx(
        np.bincount(3 * listing.owners + labels, weights, listing.counts.size)
    )


def test_a_wide_beam_finds_a_pair_that_lacks_the_best_single_condition():
    random = np.random.default_rng(0)
    a, b = random.random((2, 4000)) < 0.3
    y = a & b
    decoys = [np.where(y, random.random(4000) < 0.6, random.random(4000) < 0.05) for _ in range(2)]
    X = np.column_stack([*decoys, a, b])
    narrow, wide = (rs.RuleListClassifier(max_rules=1, beam_width=width).fit(X, y).model_ for width in (1, 10))
    assert narrow.rules[0].columns != wide.rules[0].columns == ("x2", "x3")
    with pytest.raises(rs.RulesureError, match="beam_width"):
        rs.RuleListClassifier(beam_width=0).fit(X, y)


def test_an_exception_goes_before_the_rule_that_was_found_first():
    X = np.random.default_rng(0).integers(0, 10, (3000, 3))
    y = np.where(X[:, 1] == 0, "exception", np.where(X[:, 0] > 4, "high", "low"))
    fitted = rs.RuleListClassifier().fit(X, y)
    assert fitted._stages.model(1).rules[0].columns == ("x0",)
    assert [rule.columns for rule in fitted.model_.rules] == [("x1",), ("x0",)]
    assert (fitted.predict(X) == y).all()


def test_either_of_two_but_not_both():
    X = np.random.default_rng(0).integers(0, 2, (2000, 3))
    fitted = rs.RuleListClassifier().fit(X, X[:, 0] ^ X[:, 2])
    assert fitted.score(X, X[:, 0] ^ X[:, 2]) == 1
    assert fitted.model_.n_conditions <= 4
