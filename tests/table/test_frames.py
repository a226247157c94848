import datetime
import decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import scipy.sparse
import twins

import rulesure as rs
from rulesure.table import as_column, as_table
from rulesure.table.labels import as_labels, find_class

X, Y = twins.loans(400)
OBJECTS = np.array(X.rows(), object)
CITIES = ["Zürich", "Oslo", "unused", "Bern", "São Paulo", "New York"]


def fit(data, y=Y):
    return rs.RuleVotingClassifier().fit(data, y).model_


def wording(model):
    """The rules with their columns by position, so that arrays compare with frames."""
    names = [column.name for column in model.columns]
    return [
        (
            [(names.index(c.column), c.operator, c.value, c.or_missing) for c in r.conditions],
            r.label,
            r.weight,
            r.counts,
        )
        for r in model.rules
    ]


def pandas_frame():
    return X.to_pandas(date_as_object=True)


def in_chunks(table):
    return pa.concat_tables([table[:0], table[:7], table[7:]])


def city_dictionaries():
    """Each chunk has a dictionary of its own."""
    chunks = [pa.array(part.to_list()).dictionary_encode() for part in (X["city"][:3], X["city"][3:])]
    return X.to_arrow().set_column(2, "city", pa.chunked_array(chunks))


FORMS = {
    "lists": lambda: [list(row) for row in X.rows()],
    "object array": lambda: OBJECTS,
    "object array, Fortran order": lambda: np.asfortranarray(OBJECTS),
    "masked array": lambda: np.ma.array(np.where(pd.isna(OBJECTS), 0, OBJECTS), mask=pd.isna(OBJECTS)),
    "structured": lambda: np.array(
        X.rows(), list(zip(X.columns, ["f8", "f4", "O", "M8[D]", "O", "M8[s]"], strict=True))
    ),
    "pandas": pandas_frame,
    "pandas objects": lambda: pd.DataFrame(OBJECTS, columns=X.columns, dtype=object),
    "pandas nullable": lambda: pandas_frame().convert_dtypes(),
    "pandas Python strings": lambda: pandas_frame().astype({"city": "string[python]"}),
    "pandas categorical": lambda: pandas_frame().astype({"city": pd.CategoricalDtype(CITIES)}),
    "pandas on Arrow": lambda: X.to_pandas(use_pyarrow_extension_array=True),
    "pandas nanoseconds": lambda: pandas_frame().astype({"seen": "datetime64[ns]"}),
    "pandas time zone": lambda: pandas_frame().assign(
        seen=lambda frame: frame["seen"].dt.tz_localize("UTC").dt.tz_convert("Asia/Tokyo")
    ),
    "pandas repeated index": lambda: pandas_frame().set_axis(["a", "b"] * 200),
    "pandas two-level index": lambda: pandas_frame().set_axis(
        pd.MultiIndex.from_product([range(200, 0, -1), ["a", "b"]])
    ),
    "pandas integer names": lambda: pandas_frame().set_axis([9, 8, 7, 6, 5, 4], axis=1),
    "Polars lazy": X.lazy,
    "Polars categorical": lambda: X.cast({"city": pl.Categorical}),
    "Polars chunks": lambda: pl.concat([X[:5], X[5:]], rechunk=False),
    "Polars narrow types": lambda: X.cast({"age": pl.UInt8, "amount": pl.Decimal(10, 2), "seen": pl.Datetime("ms")}),
    "Polars time zone": lambda: X.with_columns(pl.col("seen").dt.convert_time_zone("America/Lima")),
    "Polars names like patterns": lambda: pl.DataFrame({f"^{column.name}.*$": column for column in X}),
    "Arrow": X.to_arrow,
    "Arrow batch": lambda: X.to_arrow().to_batches()[0],
    "Arrow chunks": lambda: in_chunks(X.to_arrow()),
    "Arrow dictionaries": city_dictionaries,
}


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_every_form_of_a_table_gives_the_same_model(form):
    expected, estimator = fit(X), rs.RuleVotingClassifier().fit(form(), Y)
    assert len(expected.used_columns) == X.width
    assert wording(estimator.model_) == wording(expected)
    assert (estimator.predict_proba(form()) == expected.predict_proba(X)).all()
    assert (estimator.model_.predict(form()) == expected.predict(X)).all()


@pytest.mark.parametrize("dtype", ["f2", "f4", ">f8", "i1", "u2", "i8", "u8", "g"])
def test_every_type_and_layout_of_a_matrix_gives_the_same_model(dtype):
    matrix, y = twins.numbers()
    matrix = (matrix * 4 + 20).round()
    expected, typed = fit(matrix, y), matrix.astype(dtype)
    for layout in typed, np.asfortranarray(typed), np.repeat(typed, 2, axis=1)[:, ::2], np.ma.array(typed):
        assert fit(layout, y).rules == expected.rules
        assert (expected.predict_proba(layout) == expected.predict_proba(matrix)).all()


SIZES, ORDER = ["M", "S", "XL", None, "L"] * 20, ["XS", "S", "M", "L", "XL"]
RANKED = pd.DataFrame({"size": pd.Categorical(SIZES, ORDER, ordered=True)})


@pytest.mark.parametrize(
    "data",
    [
        RANKED,
        pl.DataFrame({"size": pl.Series(SIZES, dtype=pl.Enum(ORDER))}),
        in_chunks(pa.table(RANKED)),
        pa.table(RANKED).to_pandas(types_mapper=pd.ArrowDtype),
    ],
    ids=["pandas", "Polars", "Arrow", "pandas on Arrow"],
)
def test_ordered_categories_are_cut_in_their_order(data):
    model = fit(data, [size in ("S", "M") for size in SIZES])
    assert [str(rule) for rule in model.rules] == ["size IN ('XS', 'S', 'M')"]


@pytest.mark.parametrize(
    ("data", "kind", "first"),
    [
        ([decimal.Decimal("1.5"), None], "number", 1.5),
        ([2**62 + 1, None], "number", 2**62 + 1),
        ([np.True_, pd.NA], "boolean", 1),
        ([datetime.timedelta(minutes=1), pd.NaT], "number", 60),
        ([np.timedelta64(1, "m"), None], "number", 60),
        (pd.Series(pd.to_timedelta([60, None], "s")), "number", 60),
        (pl.Series([datetime.timedelta(minutes=1), None]), "number", 60),
        ([datetime.time(0, 1), None], "number", 60),
        (pl.Series([datetime.time(0, 1), None]), "number", 60),
        ([datetime.datetime.fromisoformat("1970-01-01T02:00:01+02:00"), None], "datetime", 10**6),
        (pd.Series(pd.PeriodIndex(["1970-01", None], freq="M")), "datetime", 0),
        (np.array([1, "NaT"], "M8[ns]"), "datetime", 1),
        (np.ma.array(np.array([1, 2], "M8[D]"), mask=[0, 1]), "date", 1),
        (np.ma.array(np.array([1000, 2], "M8[ns]"), mask=[0, 1]), "datetime", 1),
        (np.ma.array([7, 2], mask=[0, 1]), "number", 7),
        (pd.Series(pd.arrays.SparseArray([2.5, np.nan])), "number", 2.5),
    ],
)
def test_kinds_of_cell(data, kind, first):
    column = as_column("c", data)
    assert (column.kind, column.values[0], column.is_missing().tolist()) == (kind, first, [False, True])


def test_masked_records():
    records = np.ma.array(np.array([(1, 2.0), (3, 4.0)], [("a", "i4"), ("b", "f8")]), mask=[(0, 1), (1, 0)])
    assert [column.is_missing().tolist() for column in as_table(records).sources] == [[False, True], [True, False]]


def test_numbers_beside_text_are_text():
    column = as_column("c", [7, "7", "seven", 7.0, None])
    assert (column.levels, column.values.tolist()) == (("7", "seven"), [0, 0, 1, 0, -1])


def test_numbers_are_not_copied():
    matrix = np.zeros((10, 2))
    for data in matrix, pd.DataFrame(matrix, copy=False):
        assert np.shares_memory(as_table(data).sources[0].values, matrix)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ([1, 2], "Reshape"),
        ([[1, 2], [3]], "differ in length"),
        (np.zeros((0, 2)), "no rows"),
        (pd.DataFrame(index=[0, 1]), "no columns"),
        (np.zeros((3, 2)), "y has 2 rows, but the table has 3"),
        (scipy.sparse.eye(2), "sparse"),
        (np.zeros((2, 2), complex), "Complex"),
        (np.zeros(2, [("a", "f8", (2,))]), "'a' holds arrays"),
        (pd.DataFrame({"a": [[1], [2]]}), "'a' holds"),
        (pl.DataFrame({"a": [[1], [2]]}), "'a' holds"),
        (pd.DataFrame(np.eye(2), columns=["a", "a"]), "2 columns are named 'a'"),
        (pa.table([[1, 2], [3, 4]], names=["a", "a"]), "2 columns are named 'a'"),
    ],
)
def test_a_bad_table_is_named(data, message):
    with pytest.raises(rs.RulesureError, match=message):
        fit(data, [0, 1])


@pytest.mark.parametrize(
    "form", [list, tuple, np.array, pd.Series, pd.Index, pd.Categorical, pl.Series, pa.array], ids=lambda f: f.__name__
)
@pytest.mark.parametrize("values", [["b", "a", "b"], [7, 2, 7], [True, False, True]])
def test_labels_in_any_form(form, values):
    labels = as_labels(form(values))
    assert (repr(labels.classes.tolist()), labels.codes.tolist()) == (repr(values[1:]), [1, 0, 1])


def test_a_class_that_the_first_look_misses():
    y = np.zeros(5000, int)
    y[[1, 4999]] = -3, 9
    assert (np.asarray(as_labels(y)) == y).all()


@pytest.mark.parametrize(
    ("y", "message"),
    [
        (None, "1d array"),
        ([1, 1], "only one class, 1"),
        ([0.5, 1], "continuous"),
        ([1, np.inf], "continuous"),
        (pd.Series(["a", None], name="risk"), "'risk' is missing in 1 of 2"),
        (np.array([1, 2], "M8[D]"), "dates"),
        (np.arange(100), "identifier"),
    ],
)
def test_a_bad_target_is_named(y, message):
    with pytest.raises(rs.RulesureError, match=message):
        fit(np.zeros((2 if y is None else len(y), 1)), y)


def test_a_class_is_found_as_typed():
    assert [find_class([0.0, 1.0], "1"), find_class(["Bad", "good"], "bad "), find_class([False, True], "True")] == [
        1,
        0,
        1,
    ]
    with pytest.raises(rs.RulesureError, match="no class 'aB'; the classes are 'ab', 'AB'"):
        find_class(["ab", "AB"], "aB")


def test_text_with_more_values_than_hash_slots_is_read_whole():
    numbers = np.random.default_rng(0).integers(0, 100_000, 150_000).tolist()
    cells = [None if number % 50 == 0 else f"v{number}" for number in numbers]
    column = as_column("c", pl.Series(cells))
    assert len(set(column.levels)) == len(column.levels)
    assert [None if code < 0 else column.levels[code] for code in column.values] == cells
