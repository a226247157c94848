import datetime

import numpy as np
import polars as pl
import pytest
import twins
from hypothesis import given, settings
from hypothesis import strategies as st

import rulesure as rs
from rulesure.rules import ColumnType, Condition, Rule, RuleModel, scoring

X, Y = twins.loans()


def single(kind, *test):
    return RuleModel(
        classes=(0, 1),
        counts=(1, 1),
        columns=(ColumnType("x", kind),),
        bias=(0.5, 0.0),
        rules=(Rule((Condition("x", *test),), 1),),
    )


def fires(model, values, dtype=None):
    return model.cover(pl.DataFrame({"x": pl.Series(values, dtype=dtype)}))[:, 0].tolist()


@pytest.fixture(scope="module")
def model():
    return rs.RuleVotingClassifier().fit(X, Y).model_


@pytest.mark.parametrize("n_classes", [2, 5])
def test_scores_in_blocks_and_threads_are_the_plain_sums(monkeypatch, n_classes):
    matrix, y = twins.numbers(700, n_classes)
    frame = pl.DataFrame(matrix)
    model = rs.RuleVotingClassifier(max_conditions=90).fit(frame, y).model_
    monkeypatch.setattr(scoring, "_BLOCK_ROWS", 64)
    cover = twins.cover(model.rules, frame)
    expected = twins.vote_probabilities(model, cover)
    assert len(model.rules) > 8 * n_classes
    assert (model.cover(frame) == cover).all()
    assert model.predict_proba(frame) == pytest.approx(expected)
    assert (model.predict(frame) == expected.round(9).argmax(axis=1)).all()


NUMBERS = [0, 1, 0.1, 0.5, -0.5, 255, 256, -129, 2**24 + 1, 2**53, 2**53 + 1, 2**63, -(2**63) - 1, 2**64, 1e39, 1e-46]


@settings(max_examples=400)
@given(
    st.sampled_from(["<=", "<", ">", ">=", "in", "not in"]),
    st.sampled_from(NUMBERS),
    st.booleans(),
    st.sampled_from(["f8", "f4", "i1", "u1", "i8", "u8"]),
    st.booleans(),
)
def test_comparisons_are_exact_in_every_type(operator, limit, or_missing, dtype, gaps):
    if dtype[0] == "f":
        with np.errstate(over="ignore"):
            near = np.array([*NUMBERS, np.inf, -np.inf], dtype)
            values = np.r_[near, np.nextafter(near, np.inf), np.nextafter(near, -np.inf)]
    else:
        bounds = np.iinfo(dtype)
        values = np.array([min(max(int(v) + d, bounds.min), bounds.max) for v in NUMBERS for d in (-1, 0, 1)], dtype)
    frame = pl.DataFrame({"x": pl.Series(values).scatter(0, None) if gaps else values})
    model = single("number", operator, (limit,) if "in" in operator else limit, or_missing)
    assert (model.cover(frame) == twins.cover(model.rules, frame)).all()


@pytest.mark.parametrize("operator", ["<=", "<", ">", ">="])
@pytest.mark.parametrize("limit", ["1969-12-31", "1969-12-31 12:00:00"])
def test_dates_and_moments(operator, limit):
    moments = [datetime.datetime(1969, 12, 30) + datetime.timedelta(hours=12 * k) for k in range(5)]
    for kind, values in ("datetime", moments), ("date", [moment.date() for moment in moments]):
        model = single(kind, operator, limit)
        expected = [twins.holds(model.rules[0].conditions[0], value) for value in [*values, None]]
        assert fires(model, [*values, None]) == fires(model, [*map(str, values), None]) == expected


@pytest.mark.parametrize(
    ("kind", "test", "values"),
    [
        ("number", (">", 0), [True, False, None]),
        ("number", (">", 0), ["1.5", "-2", "NA"]),
        ("boolean", ("in", (True,)), [1, 0, None]),
        ("boolean", ("in", (True,)), ["True", "false", None]),
        ("category", ("in", ("7",)), [7.0, 8.0, float("nan")]),
        ("category", ("in", (7,)), ["7", "8", None]),
        ("category", ("in", ("007", "A1")), [7, 8, None]),
        ("category", ("in", ("1.50",)), [1.5, 1.0, None]),
        ("category", ("in", ("007",)), ["007", "7", None]),
        ("category", ("in", ("True",)), [True, False, None]),
        ("datetime", (">", "2020-01-01 10:00:00"), [datetime.date(2020, 1, 2), datetime.date(2020, 1, 1), None]),
    ],
)
def test_a_column_that_arrives_in_another_type(kind, test, values):
    assert fires(single(kind, *test), values) == [True, False, False]
    for dtype in pl.Null, pl.String, pl.Float64, pl.Date:
        assert fires(single(kind, *test), [None], dtype) == [False]
        assert fires(single(kind, *test, True), [None], dtype) == [True]


@pytest.mark.parametrize(
    ("kind", "test", "values"),
    [("number", (">", 0), ["many"]), ("boolean", ("in", (True,)), [2]), ("date", (">", "2020-01-01"), [5])],
)
def test_a_column_of_the_wrong_type_is_named(kind, test, values):
    with pytest.raises(rs.RulesureError, match="column 'x'"):
        fires(single(kind, *test), values)


def test_an_array_needs_every_column(model):
    with pytest.raises(rs.RulesureError, match="has 2 columns, but the model was fitted on 6"):
        model.predict(np.zeros((1, 2)))


def test_a_tie_goes_to_the_first_class_whatever_the_rounding(model):
    tied = model.with_rules("age > 0 -> good +0.1\nage > 1 -> good +0.2\nage > 2 -> bad +0.3")
    assert set(tied.predict(X)) == {"bad"}


def test_in_a_set_the_first_rule_that_fires_answers(model):
    rules = model.with_rules("age > 60 -> good\nage > 30 -> bad\nELSE -> good")
    ages = pl.DataFrame({"age": [70, 40, 20, None]})
    assert rules.predict(ages).tolist() == ["good", "bad", "good", "good"]
    assert rules.predict_proba(ages)[:, 0].tolist() == [0, 1, 0, 0]


def test_a_cutoff(model):
    chance = model.predict_proba(X)[:, 0]
    assert ((model.predict(X, cutoff=chance[3]) == "bad") == (chance >= chance[3])).all()
    assert ((model.predict(X, cutoff=0.9, target_class="good") == "good") == (1 - chance >= 0.9)).all()
    with pytest.raises(rs.RulesureError, match="cutoff"):
        model.predict(X, cutoff=50)


def test_a_class_without_a_cutoff_is_refused_for_a_file_too(model, tmp_path):
    X.write_parquet(tmp_path / "loans.parquet")
    with pytest.raises(rs.RulesureError, match="cutoff must be"):
        model.predict(X, target_class="good")
    with pytest.raises(rs.RulesureError, match="cutoff must be"):
        rs.predict_file(model, tmp_path / "loans.parquet", tmp_path / "scored.csv", target_class="good")
    assert not (tmp_path / "scored.csv").exists()


def test_explain_and_to_frame(model):
    explained, cover = model.explain(X), model.cover(X)
    assert explained["prediction"].to_list() == model.predict(X).tolist()
    assert explained["probability"].to_list() == model.predict_proba(X).max(axis=1).tolist()
    for row, (rules, reason) in enumerate(explained.select("rules", "reason").rows()):
        assert sorted(rules) == np.flatnonzero(cover[row]).tolist()
        assert all(f"{model.rules[rule]} -> " in reason for rule in rules)
    frame = model.to_frame()
    assert frame["rule"].to_list() == list(map(str, model.rules))
    assert frame["training_rows"].to_list() == cover.sum(axis=0).tolist()
    assert frame["training_precision"][0] == (Y[cover[:, 0]] == model.rules[0].label).mean()


def test_no_rules_and_no_rows(model):
    empty = model.replace(rules=())
    assert empty.to_frame().height == 0
    assert empty.cover(X).shape == (600, 0)
    assert set(empty.explain(X)["prediction"]) == {model.default}
    assert model.explain(X[:0]).height == empty.explain(X[:0]).height == 0


@pytest.mark.parametrize("words", [("yes", "no"), ("t", "f"), ("Y", "N")])
def test_booleans_match_the_words_that_a_loader_took_for_them(words):
    model = rs.parse_rules(f"a = '{words[0]}' -> 1", pl.DataFrame({"a": words}), [1, 0])
    assert model.predict(pl.DataFrame({"a": [True, False, None]})).tolist() == [1, 0, 0]
