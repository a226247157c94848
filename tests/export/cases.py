"""A table of every kind of column, with values on and beside each threshold, and models of it."""

import datetime
import math
from decimal import Decimal
from functools import cache

import numpy as np
import polars as pl
from hypothesis import strategies as st

from rulesure.rules import Condition, Rule, RuleModel
from rulesure.rules.evaluation import ColumnType

KINDS = ["vote", "list", "tree", "set"]
TEXTS = [
    *("a", "A", "a ", " a", "á", "a\u0301", "", "ß", "ss", "NA", "NaN", "null", "7", "возраст", "😀", "😁"),
    *("it's", 'say "x"', "`", "\\", "a\\", "\\'", "\\n", "a\nb", "a\r\nb", "\t", "100%", "%s", "\\%", "_", ":x", "?"),
    *("'); DROP TABLE loans; --", "*/ 1 /*", "${java.version}", "{x}", "$$", "__SQLGLOT__LB__", "\u2028", '["a"]'),
]
CUTS = [0, 1, -3, 0.1, 0.3, 6.55, 1e-7, 1 / 3, 0.1 + 0.2, 16777217, 1234567.891, 2.5e15, 1e22, 1e23, -1e300, 5e-324]
BIG = [2**53 - 1, 2**53, 2**53 + 1, 2**53 + 3, -(2**53) - 1, 2**60 + 100, 2**60 + 200, 2**63 - 1, -(2**63), 2.0**60]
HUGE = [2**63, 2**63 + 1025, 2**64 - 1, 2**64, 2**64 + 1, 10**30]
MOMENTS = [
    "2024-03-01",
    "2024-03-01T12:00",
    "2024-03-01 23:59:59.999999",
    "2024-10-27 01:30:00",
    "1999-12-31 00:00:00.25",
]


def around(numbers):
    return [math.nextafter(float(n), towards) for n in numbers for towards in (-math.inf, float(n), math.inf)]


def _times():
    steps = [datetime.timedelta(microseconds=n) for n in (-1, 0, 1, 3_600_000_000, -86_400_000_000)]
    return [datetime.datetime.fromisoformat(moment) + step for moment in MOMENTS for step in steps]


_WHOLE = [int(n) + step for n in [*BIG, *HUGE, 0, 1, -3, 16777217] for step in (-1, 0, 1)]
_SPECIAL = [math.nan, math.inf, -math.inf, -0.0]
_ZONED = [moment.replace(tzinfo=datetime.UTC) for moment in _times()]
_SINGLES = np.float32([n for n in [*CUTS, *BIG] if abs(n) < 1e38])

# name: the model's kind, the stored type, its values, and what conditions compare it with
COLUMNS = {
    "double": ("number", pl.Float64, [*around([*CUTS, *BIG, *HUGE]), *_SPECIAL], [*CUTS, *BIG, *HUGE]),
    "single": (
        "number",
        pl.Float32,
        [*np.r_[_SINGLES, np.nextafter(_SINGLES[_SINGLES != 0], np.float32(0))].tolist(), *_SPECIAL],
        [*CUTS, *BIG, float(np.float32(0.1))],
    ),
    "money": (
        "number",
        pl.Decimal(12, 3),
        [Decimal(text) for text in ("0.1", "0.101", "0.3", "6.55", "6.549", "1234567.891", "-3", "0")],
        [0.1, 0.3, 0.1 + 0.2, 6.55, 1234567.891, -3, *around([6.55])],
    ),
    "whole": ("number", pl.Int64, [n for n in _WHOLE if -(2**63) <= n < 2**63], [*CUTS, *BIG, *HUGE]),
    "unsigned": ("number", pl.UInt64, [n for n in _WHOLE if 0 <= n < 2**64], [*BIG, *HUGE]),
    "text": ("category", pl.String, [*TEXTS, "unseen"], TEXTS),
    "code": ("category", pl.Int64, [0, 1, 7, -2, 2**53, 2**53 + 1], [0, 7, -2, 2**53 + 1]),
    "grade": ("category", pl.Float64, [0.5, 1.0, 7.0, 0.1, math.nan], [0.5, 7, 1.0, 0.1]),
    "digits": ("category", pl.Int16, [1, 7, 12], ["1", "7", "x"]),
    "answer": ("category", pl.Boolean, [True, False], [True, False]),
    "flag": ("boolean", pl.Boolean, [True, False], [True, False]),
    "bit": ("boolean", pl.Int16, [0, 1], [True, False]),
    "day": ("date", pl.Date, [moment.date() for moment in _times()], MOMENTS),
    "time": ("datetime", pl.Datetime("us"), _times(), MOMENTS),
    "zoned": ("datetime", pl.Datetime("us", "Europe/Berlin"), _ZONED, MOMENTS),
    "day_as_time": ("date", pl.Datetime("us", "America/New_York"), _ZONED, MOMENTS),
    "time_as_day": ("datetime", pl.Date, [moment.date() for moment in _times()], MOMENTS),
}
_TYPES = tuple(ColumnType(name, kind, ("NA", "NaN") * (name == "text")) for name, (kind, *_) in COLUMNS.items())


def storable(engine, values):
    """MySQL has no infinity, and SQLite no integer of 64 bits without a sign. Elsewhere those are stored as DECIMAL."""
    values = [v for v in values if engine != "mysql" or v not in (math.inf, -math.inf)]
    return [v for v in values if engine != "sqlite" or not isinstance(v, int) or v < 2**63]


def table(engine, n_rows=128):
    """Every value of every column, and a null, in a seeded order."""
    random = np.random.default_rng(0)
    columns = {}
    for name, (_, dtype, values, _) in COLUMNS.items():
        values = [None, *storable(engine, values)]
        assert len(values) <= n_rows
        columns[name] = pl.Series([values[n % len(values)] for n in random.permutation(n_rows)], dtype=dtype)
    return pl.DataFrame(columns)


@cache
def conditions_on(name):
    """Each operator with each of the column's thresholds or categories."""
    kind, _, _, values = COLUMNS[name]
    found = [Condition(name, "is null"), Condition(name, "is not null")]
    for position, value in enumerate(values):
        tests = [(operator, value) for operator in ("<=", "<", ">", ">=") if kind not in ("category", "boolean")]
        if kind not in ("date", "datetime"):
            listed = tuple(values[position : position + 1 + position % 3])
            tests += [("in", (value,)), ("not in", listed)]
        found += [Condition(name, *test, or_missing=(position + n) % 3 == 0) for n, test in enumerate(tests)]
    return found


def model_of(rules, *, kind="vote", classes=("bad", "good"), columns=_TYPES, **fields):
    rest = {"bias": (0.0,) * len(classes)} if kind == "vote" else {"otherwise": classes[-1]}
    counts = tuple(range(1, len(classes) + 1))
    return RuleModel(kind=kind, classes=classes, counts=counts, columns=columns, rules=tuple(rules), **rest | fields)


_CLASSES = st.sampled_from(
    [("bad", "good"), (False, True), (-1, 1), (0.0, 1.0), (2, 0, 2**40), ("a", "it's", "x\\", "a\nb"), ("x", "y", "z")]
)
_WEIGHTS = st.sampled_from([0.1, 0.2, 0.3, 1.0, 0.0]) | st.sampled_from([1e-9, 1.5e-9, 1 / 3, 745.2, 1e6])


@st.composite
def models(draw, columns=tuple(COLUMNS)):
    """Weights of 0.1, 0.2 and 0.3 make ties that floating point would break."""
    kind, classes = draw(st.sampled_from(["vote", "vote", *KINDS])), draw(_CLASSES)
    conditions = st.sampled_from(columns).flatmap(lambda name: st.sampled_from(conditions_on(name)))
    counts = st.tuples(*[st.integers(0, 3)] * len(classes))
    rules = st.builds(
        Rule,
        st.lists(conditions, min_size=1, max_size=3).map(tuple),
        st.sampled_from(classes),
        _WEIGHTS,
        counts | st.just(()),
    )
    if kind == "vote":
        fields = {"bias": draw(st.tuples(*[st.sampled_from([0.0, 0.3, -0.1, -800.0])] * len(classes)))}
    else:
        fields = {"otherwise": draw(st.sampled_from(classes)), "otherwise_counts": draw(counts | st.none())}
    return model_of(draw(st.lists(rules, min_size=1, max_size=8)), kind=kind, classes=classes, **fields)
