"""The Python and Polars exports take values as they come, and stand alone."""

import datetime
import subprocess
import sys
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pytest
import twins
from export import cases
from export.cases import model_of
from export.engines import Polars, Python, check

from rulesure.rules import Condition, Rule
from rulesure.rules.evaluation import ColumnType


def each_condition(name):
    return model_of([Rule((condition,), "bad") for condition in cases.conditions_on(name)])


def test_python_needs_no_package(tmp_path):
    model = model_of([Rule(tuple(cases.conditions_on(name)[-1:]), "good") for name in cases.COLUMNS])
    frame = cases.table("python")[:1]
    script = f"{model.to_python()}\nprint(predict({frame.cast(pl.String).row(0, named=True)!r})['prediction'])"
    (tmp_path / "model.py").write_text(script, encoding="utf-8")
    printed = subprocess.check_output([sys.executable, "-I", "-S", tmp_path / "model.py"], text=True)
    assert printed.strip() == model.predict(frame)[0]


def test_only_what_is_needed_is_imported():
    model = model_of([Rule((Condition("text", "in", ("a",)),), "good")], kind="list")
    assert "import" not in model.to_python()


NANOSECONDS = pd.to_datetime(["2024-03-01 12:00:00.000000001", "2024-03-01 12:00:00.000000000", None])


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("single", pd.array([0.1, 0.3, None], "Float32")),
        ("whole", pd.array([2**53 + 1, 2**53, None], "Int64")),
        ("flag", pd.array([True, False, None], "boolean")),
        ("text", pd.array(["a", "A", None], "string")),
        ("digits", pd.array([1.0, 7.0, np.nan])),
        ("time", NANOSECONDS),
        ("time", NANOSECONDS.tz_localize("UTC").tz_convert("Asia/Tokyo")),
        ("double", pd.to_timedelta(["1s", "100ms", None])),
        ("double", [Decimal("0.1"), Decimal("NaN"), None]),
        ("double", [datetime.time(0, 0, 1), datetime.time(0, 0, 7), None]),
    ],
)
def test_python_takes_the_scalars_of_pandas_and_numpy(name, values):
    engine = Python()
    engine.rows = [{name: value} for value in values]
    check(engine, each_condition(name), pd.DataFrame({name: values}), rule_columns=True)


@pytest.mark.parametrize("engine", [Python(), Polars()], ids=["python", "polars"])
@pytest.mark.parametrize(
    "column",
    [
        pl.Series("double", [" 0.1", "6.55", "", "NA", "nan", "inf", None]),
        pl.Series("whole", ["9007199254740993", "9007199254740992", "-3", "?"]),
        pl.Series("flag", ["true", "False", "", None]),
        pl.Series("day", ["2024-03-01", "2024-03-02", "NA"]),
        pl.Series(
            "time", ["2024-03-01T12:00", "2024-03-01 14:00:00.000001+02:00", "2024-03-01", "2024-03-01T12:00:00Z", ""]
        ),
        pl.Series("text", ["a", "A", None], pl.Categorical),
        pl.Series("text", ["a", "A", None], pl.Enum(["A", "a"])),
        pl.Series("digits", [1.0, 7.0, 7.5, float("nan")]),
        pl.Series("double", [True, False, None]),
        pl.Series("double", [datetime.timedelta(seconds=n) for n in (0.1, 0.3, 1, 7)]),
        pl.Series("double", [datetime.time(0, 0, 1), datetime.time(0, 0, 7)]),
        *(pl.Series(name, [None, None]) for name in ("double", "text", "flag", "day", "time")),
    ],
    ids=lambda column: f"{column.name}-{column.dtype.base_type()}",
)
def test_columns_in_other_types(engine, column):
    engine.load(column.to_frame())
    check(engine, each_condition(column.name), column.to_frame(), rule_columns=True)


@pytest.mark.parametrize("kind", ["vote", "list"])
@pytest.mark.parametrize("classes", [(1, 2**40), (2, 0, 2**40), (2**63, 2**64 - 1), (1, 2**40, 2**63)])
@pytest.mark.parametrize("cutoff", [None, 0.5])
def test_polars_takes_classes_of_any_size(kind, classes, cutoff):
    engine, frame = Polars(), pl.DataFrame({"double": [0, 1, 2]})
    engine.load(frame)
    rules = [Rule((Condition("double", "in", (n,)),), label) for n, label in enumerate(classes)]
    options = {"cutoff": cutoff, "target_class": classes[0]} if cutoff else {}
    check(engine, model_of(rules, kind=kind, classes=classes), frame, **options)


def test_polars_takes_nanoseconds():
    engine, frame = Polars(), pl.from_pandas(pd.DataFrame({"time": NANOSECONDS}))
    engine.load(frame)
    check(engine, each_condition("time"), frame, rule_columns=True)


def test_polars_streams_a_file(tmp_path):
    frame, _ = twins.loans()
    frame.write_parquet(tmp_path / "loans.parquet")
    model = model_of([Rule((Condition("age", ">", 40),), "good")], columns=(ColumnType("age", "number"),))
    scored = pl.scan_parquet(tmp_path / "loans.parquet").with_columns(model.to_polars()).unnest("answers")
    result = scored.collect(engine="streaming")
    assert result.columns == [*frame.columns, "prediction", "probability_bad", "probability_good"]
    assert result["prediction"].to_list() == model.predict(frame).tolist()
    assert frame.clear().select(model.to_polars()).height == 0


@pytest.mark.parametrize("engine", [Python(), Polars()], ids=["python", "polars"])
@pytest.mark.parametrize("name", ["", "a\0b", "^.*$", "*", "a"])
def test_names_that_sql_cannot_take_and_missing_columns(engine, name):
    rules = [Rule((Condition(column, ">", 1),), "good") for column in (name, "A")]
    model = model_of(rules, columns=(ColumnType(name, "number"), ColumnType("A", "number")))
    frame = pl.DataFrame({name: [1, 2], "A": [2, 0]})
    engine.load(frame)
    check(engine, model, frame, rule_columns=True)
    engine.load(pl.DataFrame({"A": [2, 0]}))
    with pytest.raises((KeyError, pl.exceptions.PolarsError)):
        engine.score(model)
