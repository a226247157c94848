"""Lists and trees as data: their extents, text, edits and explanations."""

import numpy as np
import polars as pl
import pytest
import twins
from hypothesis import given, settings
from hypothesis import strategies as st

import rulesure as rs
from rulesure.rules.extents import EVERYTHING, Extent, box_of

X = pl.DataFrame({"x": [1, 1, 1, 2, 2, 3, 3, 3, 3, None], "c": list("aabababbba")})
Y = ["no", "no", "yes", "no", "yes", "yes", "yes", "yes", "no", "no"]
LIST = "x <= 1 AND c = 'a' -> no\nx > 2 -> yes\nc = 'a' -> yes\nELSE -> no\n"
TREE = """x <= 1 AND c = 'a' -> no
x <= 1 AND (c <> 'a' OR c IS NULL) -> yes
x > 1 AND x <= 2 -> no
x > 2 OR x IS NULL -> yes
ELSE -> no
"""


def model_of(kind):
    return rs.parse_rules({"list": LIST, "tree": TREE}[kind], X, Y).replace(kind=kind).recounted(X, Y)


def counts_of(model):
    return [*(rule.counts for rule in model.rules), model.otherwise_counts]


def conditions(operators, values):
    tests = st.builds(rs.Condition, st.just("x"), st.sampled_from(operators), values, st.booleans())
    return tests | st.builds(rs.Condition, st.just("x"), st.sampled_from(["is null", "is not null"]))


def lists(values):
    return st.lists(st.sampled_from(values), min_size=1, unique=True).map(tuple)


KINDS = {
    "number": (conditions(["<", "<=", ">", ">="], st.integers(0, 3)), np.arange(-1, 4, 0.5).tolist()),
    "category": (conditions(["in", "not in"], lists("abc")), list("abcd")),
    "boolean": (conditions(["in", "not in"], lists([True, False])), [True, False]),
}


@pytest.mark.parametrize("kind", KINDS)
@settings(max_examples=150, deadline=None, derandomize=True)
@given(data=st.data())
def test_extents_are_the_sets_that_their_conditions_let_through(kind, data):
    strategy, values = KINDS[kind]

    def passing(tests):
        return {value for value in [*values, None] if all(twins.holds(test, value) for test in tests)}

    def members(extent):
        return passing(extent.conditions("x", kind, 2)) if extent.missing or extent.has_values else set()

    first, second = (data.draw(st.lists(strategy, min_size=1, max_size=3)) for _ in range(2))
    one, other = (box_of(tests, {"x": kind})["x"] for tests in (first, second))
    assert members(one) == passing(first)
    assert one.overlaps(other) == bool(passing(first) & passing(second))
    if (union := one.joined(other)) is not None:
        assert members(union) == passing(first) | passing(second)
    lone = Extent.of(first[0], kind)
    assert members(lone.opposite()) == passing(()) - passing(first[:1])
    assert lone.joined(lone.opposite()) == EVERYTHING


def test_a_list_prints_as_if_and_else():
    assert str(model_of("list")).splitlines() == [
        "A decision list: 3 rules, 4 conditions.",
        "The first rule that fires decides. Where none does, the answer is no.",
        "",
        "          training       training",
        "class  probability  right/decides  rule",
        "no           83.3%            2/2  IF x <= 1 AND c = 'a'",
        "yes          70.0%            3/4  ELSE IF x > 2",
        "yes         100.0%            0/2  ELSE IF c = 'a'",  # its class was not taken from its counts
        "no          100.0%            0/2  ELSE",
    ]


def test_a_tree_prints_as_a_tree():
    assert str(model_of("tree")).splitlines()[3:] == [
        "          training       training",
        "class  probability  right/decides  rule",
        "                                   x <= 1",
        "no           83.3%            2/2  |   c = 'a'",
        "yes          75.0%            1/1  |   c <> 'a' OR c IS NULL",
        "no           50.0%            1/2  x > 1 AND x <= 2",
        "yes          58.3%            3/5  x > 2 OR x IS NULL",
    ]


@pytest.mark.parametrize("kind", ["list", "tree"])
def test_explanations_and_frames(kind):
    model = model_of(kind)
    deciders, reasons = twins.deciders(model.cover(X)), model.explain(X)
    assert reasons["rules"].to_list() == [[rule] * (rule < len(model.rules)) for rule in deciders.tolist()]
    assert reasons["reason"][0] == "x <= 1 AND c = 'a' -> 'no'"
    assert (model.predict_proba(X).max(axis=1) == reasons["probability"].to_numpy()).all()
    assert (model.decides(X) == (deciders[:, None] == np.arange(len(model.rules)))).all()
    assert model.to_frame().row(0) == ("x <= 1 AND c = 'a'", "no", pytest.approx(5 / 6), 2, 2, 1)


def test_an_edit_to_a_list_voids_only_the_counts_that_it_may_change():
    model = model_of("list")
    with pytest.warns(rs.Notice, match="3 answers without training counts"):
        edited = model.with_rules(model.to_text().replace("x <= 1", "x <= 2"))
    assert (edited.kind, counts_of(edited)) == ("list", [(), (1, 3), (), None])
    assert counts_of(edited.recounted(X, Y)) == [(3, 0), (1, 3), (1, 0), (0, 2)]
    first, second, *rest = model.to_text().splitlines()
    swapped = model.with_rules("\n".join([second, first, *rest]))
    assert counts_of(swapped) == counts_of(swapped.recounted(X, Y))


@pytest.mark.parametrize("kind", ["list", "tree"])
def test_made_into_a_vote_it_keeps_only_counts_of_the_rows_that_a_rule_fires_on(kind):
    model = model_of(kind)
    vote = model.with_rules(model.to_text().replace("ELSE", "TRUE"))
    assert vote.kind == "vote"
    expected = vote.cover(X).sum(axis=0).tolist() if kind == "tree" else [None] * 3
    assert vote.to_frame()["training_rows"].to_list() == expected


def test_an_edited_tree_is_a_tree_only_while_its_leaves_fit_together():
    model = model_of("tree")
    with pytest.warns(rs.Notice, match="2 answers"):
        moved = model.with_rules(model.to_text().replace("2", "2.5"))
    assert (moved.kind, counts_of(moved)) == ("tree", [(2, 0), (0, 1), (), (), (0, 0)])
    for old, new in ("x > 2", "x > 3"), ("x > 2", "x >= 2"), ("OR x IS NULL", ""), ("x > 1 AND x <= 2 -> 'no'", ""):
        with pytest.warns(rs.Notice, match="without training counts"):
            assert model.with_rules(model.to_text().replace(old, new)).kind == "list"


@pytest.mark.parametrize("kind", ["list", "tree"])
def test_the_certificate_goes_with_the_counts(kind):
    model = model_of(kind)
    model = model.replace(certificate=rs.certify(model, X[1:], Y[1:]))
    assert model.with_rules(model.to_text()) == model
    assert model.certificate is not None
    assert model.replace(class_weights=(1.0, 2.0)).certificate is None
    assert model.recounted(X[2:], Y[2:]).certificate is None
    with pytest.raises(rs.RulesureError, match="use new rows"):
        rs.certify(model.recounted(X[2:], Y[2:]), X[2:], Y[2:])


def test_recounting_refuses_other_kinds_and_classes():
    with pytest.raises(rs.RulesureError, match="not a set"):
        rs.parse_rules(LIST, X, Y).recounted(X, Y)
    with pytest.raises(rs.RulesureError, match="maybe"):
        model_of("list").recounted(X, ["maybe", *Y[1:]])
