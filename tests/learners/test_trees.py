import datetime
import itertools

import numpy as np
import pandas as pd
import polars as pl
import pytest
import twins
from hypothesis import given, settings
from hypothesis import strategies as st

import rulesure as rs
from rulesure.learners.branching import Node
from rulesure.learners.pruning import Subtrees
from rulesure.rules.trees import branches


def texts(model):
    return [str(rule) for rule in model.rules]


@pytest.mark.parametrize("gaps", [True, False])
@pytest.mark.parametrize("seed", range(4))
def test_every_possible_row_is_in_exactly_one_leaf(seed, gaps):
    X, y = twins.loans(2000, seed)
    complete = X.select(pl.all_horizontal(pl.all().is_not_null())).to_series().to_numpy() | gaps
    model = rs.RuleTreeClassifier(max_conditions=300, max_rule_length=6).fit(X.filter(complete), y[complete]).model_
    strange = {
        "amount": [None, -np.inf, np.inf, 2000.0],
        "age": [None, 0, 39],
        "city": [None, "Atlantis", "Oslo", "Bern"],
        "opened": [None, datetime.date(1900, 1, 1), datetime.date(2100, 1, 1)],
        "member": [None, True, False],
        "seen": [None, datetime.datetime(2024, 3, 2)],
    }
    rows = pl.DataFrame(list(itertools.product(*strange.values())), X.schema, orient="row")
    assert len(model.rules) > 20
    assert (model.cover(pl.concat([X, rows])).sum(axis=1) == 1).all()
    assert [branch.rules[0] for branch in branches(model) if branch.is_leaf] == list(range(len(model.rules)))


def test_bounds_on_one_column_are_merged_and_gaps_follow_the_majority():
    x = np.repeat(np.arange(4), [20, 30, 90, 10])
    model = rs.RuleTreeClassifier().fit(x[:, None], x).model_
    assert texts(model) == ["x0 <= 0", "x0 > 0 AND x0 <= 1", "((x0 > 1 AND x0 <= 2) OR x0 IS NULL)", "x0 > 2"]
    assert model.n_conditions == 6


def test_missing_values_can_have_a_leaf():
    X = pl.DataFrame({"x": [1.0, 2.0, None] * 20})
    assert sorted(texts(rs.RuleTreeClassifier().fit(X, [0, 1, 2] * 20).model_)) == ["x <= 1", "x > 1", "x IS NULL"]


def test_an_unseen_value_has_a_leaf_beside_two_categories_or_ranked_ones():
    for values in ["F", "M"], pd.Categorical(["low", "mid", "high", "top"], ["low", "mid", "high", "top"], True):
        X = pd.DataFrame({"c": pd.Series(values).repeat(20)})
        model = rs.RuleTreeClassifier().fit(X, X["c"].astype(str)).model_
        assert (model.predict(X) == X["c"]).all()
        assert model.n_conditions == len(values)
        assert (model.cover(pl.DataFrame({"c": ["other", None]})).sum(axis=1) == 1).all()


def test_many_categories_of_one_column_can_all_be_parted():
    X = pl.DataFrame({"c": list("abcdefghij") * 20})
    model = rs.RuleTreeClassifier().fit(X, X["c"]).model_
    assert (model.predict(X) == X["c"].to_numpy()).all()
    assert model.n_conditions == 9 + 3  # the last leaf excludes nine values, three to a list
    assert model.with_rules(model.to_text()) == model
    assert {branch.depth for branch in branches(model)} == {0}


def test_a_split_that_gains_nothing_stays_if_those_below_it_pay():
    X = np.array(list(itertools.product([0, 1], repeat=2)) * 25)
    assert rs.RuleTreeClassifier().fit(X, X[:, 0] ^ X[:, 1]).score(X, X[:, 0] ^ X[:, 1]) == 1
    assert rs.RuleTreeClassifier(max_conditions=4).fit(X, X[:, 0] ^ X[:, 1]).model_.rules == ()


def test_a_very_deep_tree_needs_no_recursion():
    low = [f"x > {step} AND y > {step}" for step in range(600)]
    leaves = ["(x <= 0 OR x IS NULL)", "x > 0 AND (y <= 0 OR y IS NULL)"]
    for step, rest in enumerate(low[:-1], 1):
        leaves += [f"{rest} AND x <= {step}", f"{rest} AND x > {step} AND y <= {step}"]
    text = "\n".join(f"{leaf} -> 0" for leaf in [*leaves, low[-1]])
    model = rs.parse_rules(text, pl.DataFrame({"x": [0, 1], "y": [0, 1]}), [0, 1]).replace(kind="tree")
    assert max(branch.depth for branch in branches(model)) == 1199


def prunings(node):
    """Every subtree, as its leaves and its profit."""
    yield [node], 0.0
    if node.children:
        for (left, first), (right, second) in itertools.product(*map(prunings, node.children)):
            yield left + right, first + second + node.profit


@settings(max_examples=50, deadline=None, derandomize=True)
@given(st.integers(0, 10**6), st.integers(0, 40))
def test_pruning_finds_the_best_subtree_of_each_size(seed, budget):
    random, nodes = np.random.default_rng(seed), [Node({}, {}, np.empty(0))]
    for _ in range(random.integers(10)):
        leaf = random.choice([node for node in nodes if not node.children])
        sizes = np.maximum(leaf.size + random.integers(-1, 2, 2), 1)
        leaf.children = tuple(Node({}, {0: (None,) * size}, np.empty(0)) for size in sizes)
        leaf.profit = random.integers(-3, 9)
        nodes += leaf.children
    profits = {tuple(leaves): profit for leaves, profit in prunings(nodes[0])}
    subtrees = Subtrees(nodes, budget)
    for limit in range(budget + 1):
        size = max(size for size in subtrees.sizes if size <= limit)
        leaves = tuple(subtrees.leaves(size))
        assert sum(leaf.size for leaf in leaves) == size
        assert profits[leaves] == max(p for own, p in profits.items() if sum(leaf.size for leaf in own) <= limit)


def test_a_leaf_that_excludes_many_categories_is_still_split_at_the_chosen_size():
    codes = np.arange(6000) % 12
    X, y = pl.DataFrame({"code": [f"v{code}" for code in codes]}), codes % 5
    with pytest.warns(rs.Notice, match="gives the target away"):
        assert rs.CertifiedClassifier(rs.RuleTreeClassifier()).fit(X, y).score(X, y) == 1
