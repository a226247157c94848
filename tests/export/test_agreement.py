"""Every export, executed, gives what `predict` gives."""

import math
from contextlib import nullcontext
from decimal import Decimal

import numpy as np
import polars as pl
import pytest
import twins
from export import cases
from export.cases import model_of
from export.engines import check
from hypothesis import given, settings
from hypothesis import strategies as st

import rulesure as rs
from rulesure.rules import Condition, Rule
from rulesure.rules.evaluation import ColumnType

X = (ColumnType("x", "number"),)


def above(threshold, label, weight=1.0, counts=()):
    return Rule((Condition("x", ">", threshold),), label, weight, counts)


def loaded(engine, frame):
    engine.load(frame)
    return frame


@pytest.mark.parametrize("name", cases.COLUMNS)
def test_every_condition_on_every_value(engine, name):
    frame = loaded(engine, cases.table(engine.name)[[name]])
    check(engine, model_of([Rule((c,), "bad") for c in cases.conditions_on(name)]), frame, rule_columns=True)


@pytest.mark.parametrize("name", ["text", "grade", "code", "answer"])
def test_categories_of_which_rules_only_ask_whether_they_are_missing(engine, name):
    frame = loaded(engine, cases.table(engine.name)[[name]])
    check(engine, model_of([Rule((c,), "bad") for c in cases.conditions_on(name)[:2]]), frame, rule_columns=True)


@pytest.mark.parametrize(
    ("written", "stored"),
    [
        (["007", "12", "-3", "0042"], [7, 12, -3, 42]),
        (["007", "12", "2.50", "5"], [7.0, 12.0, 2.5, 5.0]),
        (["007", "12", "2.50", "5"], list(map(Decimal, ["7.00", "12.00", "2.50", "5.00"]))),
        (["Yes", "No"], [True, False]),
        (["t", "f"], [True, False]),
        (["007", "12", "2.50", "7", "12.0"], ["007", "12", "2.50", "7", "12.0"]),
        (["t", "f", "1", "true"], ["t", "f", "1", "true"]),
    ],
)
def test_categories_that_a_loader_took_for_numbers_or_booleans(engine, written, stored):
    if engine.name in ("mysql", "spark"):
        pytest.skip("its categories must be stored as text")
    engine.load(pl.DataFrame({"text": [*stored, None]}))
    listed = written[: 2 if written[0].isalpha() else 3]
    model = model_of([Rule((Condition("text", op, (text,)),), "bad") for text in listed for op in ("in", "not in")])
    check(engine, model, pl.DataFrame({"text": [*written, None]}), rule_columns=True)


def test_any_model_with_any_options(engine):
    frame = loaded(engine, cases.table(engine.name))

    @settings(max_examples=25)
    @given(cases.models(), st.booleans(), st.booleans(), st.data())
    def agrees(model, probabilities, rule_columns, data):
        options = {"probabilities": probabilities, "rule_columns": rule_columns}
        if data.draw(st.booleans()):
            position = data.draw(st.integers(0, len(model.classes) - 1))
            reached = [p for p in np.unique(model.predict_proba(frame)[:, position]).tolist() if 0 < p < 1]
            options |= {"cutoff": data.draw(st.sampled_from([*reached, 0.5])), "target_class": model.classes[position]}
        check(engine, model, frame, **options)

    agrees()


def test_any_double_as_a_threshold(engine):
    random = np.random.default_rng(0)
    thresholds = [
        *(round(n, places) for places in (2, 6, 9, 12) for n in random.normal(0, 50, 25).tolist()),
        *(random.normal(size=60) * 10.0 ** random.integers(-307, 307, 60)).tolist(),
        *(0.002877, 4.91e-06, 8.10e-28, 2.2250738585072014e-308),
    ]
    frame = loaded(engine, pl.DataFrame({"x": cases.around(thresholds)}))
    check(engine, model_of([above(t, "bad") for t in thresholds], columns=X), frame, rule_columns=True)


@pytest.mark.parametrize("kind", cases.KINDS)
@pytest.mark.parametrize("classes", [("bad", "good"), (1, 2, 3)])
def test_no_rules(engine, kind, classes):
    frame = loaded(engine, pl.DataFrame({"x": [1.0, None, 3.0]}))
    check(engine, model_of([], kind=kind, classes=classes, columns=X), frame, rule_columns=True)


@pytest.mark.parametrize("classes", [("a", "b"), ("a", "b", "c")])
def test_a_tie_goes_to_the_first_class(engine, classes):
    frame = loaded(engine, pl.DataFrame({"x": [0, 1, 2]}))
    model = model_of(
        [above(0, "a", 0.3), above(0, "b", 0.1), above(0, "b", 0.2), above(1, "b", 1e-9)], classes=classes, columns=X
    )
    assert model.predict(frame).tolist() == ["a", "a", "b"]
    check(engine, model, frame)


@pytest.mark.parametrize("classes", [("a", "b"), ("a", "b", "c")])
def test_scores_beyond_the_range_of_exp(engine, classes):
    frame = loaded(engine, pl.DataFrame({"x": [0, 1, 2, 3]}))
    model = model_of(
        [above(0, "a", 760.5), above(1, "b", 1e6), above(2, "a", 1e6), above(2, "a", 1e-9)], classes=classes, columns=X
    )
    for options in {}, {"cutoff": 1e-310, "target_class": "b"}, {"cutoff": 1 - 1e-16, "target_class": "a"}:
        check(engine, model, frame, **options)


@pytest.mark.parametrize("kind", ["vote", "list"])
def test_a_cutoff_on_a_probability_and_one_ulp_beside_it(engine, kind):
    frame = loaded(engine, pl.DataFrame({"x": [0, 1, 2]}))
    model = model_of([above(1, "bad", 1 / 3, (5, 1)), above(0, "good", 0.7, (2, 9))], kind=kind, columns=X)
    for cutoff in cases.around(model.predict_proba(frame)[1:, 0]):
        check(engine, model, frame, cutoff=cutoff, probabilities=False)


@pytest.mark.parametrize("kind", ["vote", "list"])
def test_300_classes(engine, kind):
    frame, classes = loaded(engine, pl.DataFrame({"x": range(0, 310, 7)})), tuple(range(300))
    counts = np.eye(300, dtype=int).tolist()
    rules = [above(n, n, n / 8, tuple(counts[n])) for n in range(299, 0, -1 if kind == "vote" else -100)]
    check(engine, model_of(rules, kind=kind, classes=classes, columns=X), frame, cutoff=0.2, target_class=98)


@pytest.mark.parametrize("kind", ["vote", "list"])
def test_thousands_of_conditions(engine, kind):
    frame = loaded(engine, pl.DataFrame({"x": [None, *range(0, 1600, 99)]}))
    rules = [above(n, ("bad", "good")[n % 2], 0.001 * (n % 7)) for n in range(1500, 0, -1)]
    long = Rule(tuple(Condition("x", "not in", (n,)) for n in range(1100)), "bad")
    with engine.interpreting() if engine.name == "spark" else nullcontext():
        check(engine, model_of([*rules, long], kind=kind, columns=X), frame)


@pytest.fixture(scope="module", params=["RuleVotingClassifier", "RuleListClassifier", "RuleTreeClassifier"])
def fitted(request):
    frame, labels = twins.loans()
    return frame, getattr(rs, request.param)().fit(frame, labels).model_


def test_a_fitted_model(engine, fitted):
    frame, model = fitted
    assert len(model.used_columns) > 2
    assert check(engine, model, loaded(engine, frame)) == ["prediction", "probability_bad", "probability_good"]


NAMES = [
    *(
        "a b",
        "x and y",
        "возраст",
        "it's",
        "select",
        "order",
        "user",
        "true",
        "<b>",
        'a"b',
        "a`b",
        "a\\",
        "a\nb",
        "100%",
    ),
    *(
        "a.b",
        "TSH",
        "t",
        "value",
        "key",
        "answers",
        "score",
        "score_",
        "rule_1_",
        "top",
        "a-b",
        "1st",
        "_latin1",
        "row",
    ),
    *("--", "/*", "'); DROP TABLE loans; --", "^a$", "*", "{x}", "ﬁ", "fi", "n" * 62 + "a", "n" * 62 + "b", "exp", "²"),
]


@pytest.mark.parametrize("classes", [("bad", "good"), ("a", "b", "c")])
def test_names_are_only_labels(engine, classes):
    frame = loaded(engine, pl.DataFrame({name: np.roll(np.arange(9.0), n) for n, name in enumerate(NAMES)}))
    rules = [Rule((Condition(name, ">", n % 8),), classes[n % len(classes)], n / 10) for n, name in enumerate(NAMES)]
    model = model_of(rules, classes=classes, columns=tuple(ColumnType(name, "number") for name in NAMES))
    check(engine, model, frame, rule_columns=True)


@pytest.mark.parametrize("kind", ["vote", "list"])
def test_classes_targets_and_notices_stay_text(engine, kind):
    frame = loaded(engine, pl.DataFrame({"x": range(len(cases.TEXTS) + 1)}))
    rules = [above(n, label, n + 1.0) for n, label in reversed(list(enumerate(cases.TEXTS)))]
    hostile = ("coding: utf-7 +AAo-1/0", '"""\n1/0', "x\rDROP TABLE loans;", "a\0b", *cases.TEXTS, "ends in \\")
    model = model_of(
        rules, kind=kind, classes=tuple(cases.TEXTS), columns=X, target="\n".join(hostile), notices=hostile
    )
    check(engine, model, frame)


def test_a_table_that_has_a_prediction(engine):
    frame = loaded(engine, pl.DataFrame({"x": [1, 2], "prediction": [5, 0]}))
    reads_it = model_of(
        [Rule((Condition("prediction", ">", 1),), "good")], columns=(ColumnType("prediction", "number"),)
    )
    assert check(engine, reads_it, frame) == ["prediction_2", "probability_bad_2", "probability_good_2"]
    unaware = model_of([above(1, "good")], columns=X)
    assert check(engine, unaware, frame, prefix="new_") == [
        "new_prediction",
        "new_probability_bad",
        "new_probability_good",
    ]


def test_infinity_is_not_missing(engine):
    frame = loaded(engine, pl.DataFrame({"x": cases.storable(engine.name, [math.inf, -math.inf, math.nan, None, 0.0])}))
    rules = [above(1.7976931348623157e308, "bad"), Rule((Condition("x", "is null"),), "good")]
    check(engine, model_of(rules, columns=X), frame, rule_columns=True)
