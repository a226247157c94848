import inspect
import math

import numpy as np
import pytest

from rulesure import theory
from rulesure.errors import RulesureError

GOOD = {
    "total": 20,
    "train": 10,
    "test": 5,
    "errors": 6,
    "train_errors": 2,
    "train_error": 0.1,
    "counts": 2,
    "eps": 0.2,
    "eta": 0.1,
    "delta": 0.1,
    "growth": 3,
    "capacity": 2,
    "bits": 8,
    "ghost": 30,
    "size": 4,
    "dimension": 2,
    "terms": [2, 3],
    "max_rank": 2,
    "labels": [0, 1],
    "frequency": 11,
    "formula": "vc",
    "matrix": [[0, 1]],
    "max_work": 10**6,
}
FUNCTIONS = [
    function
    for name in theory.__all__
    if inspect.isfunction(function := getattr(theory, name)) and not name.startswith("binomial")
]


def good_arguments(function):
    names = inspect.signature(function).parameters.keys() & GOOD.keys()
    return {name: GOOD[name] for name in names - ({"capacity"} if function is theory.risk_bound else set())}


@pytest.mark.parametrize("function", FUNCTIONS)
@pytest.mark.parametrize("bad", [-(10**5000), math.nan, math.inf, "3", 1j, [[1], [1, 2]], [None], {}], ids=range(8))
def test_every_argument_is_checked_and_named(function, bad):
    arguments = good_arguments(function)
    for name in arguments.keys() - ({"terms"} if bad == {} else set()):
        with pytest.raises(RulesureError, match=f"^{name} ") as caught:
            function(**arguments | {name: bad})
        assert "\n" not in str(caught.value)


@pytest.mark.parametrize(
    ("function", "changes", "message"),
    [
        (theory.lower_tail, {"train": [5, 21]}, r"train must be at most total \(20\), not 21"),
        (theory.lower_tail, {"errors": 2.5}, "errors must be a whole number, not 2.5"),
        (theory.lower_tail, {"errors": True}, "errors must be a whole number"),
        (theory.lower_tail, {"total": 10**10}, "total must be at most 3,000,000,000"),
        (theory.lower_tail, {"train": [1, 2], "errors": [1, 2, 3]}, r"train \(2,\), errors \(3,\)"),
        (theory.lower_tail, {"log": True, "exact": True}, "log and exact"),
        (theory.lower_tail, {"total": 10**6, "exact": True}, "too large for exact"),
        (theory.overfit_probability, {"errors": 21}, "errors must be at most total"),
        (theory.overfit_probability, {"train": 20}, "train must be less than total"),
        (theory.overfit_probability, {"train": 0}, "train must be at least 1"),
        (theory.overfit_probability, {"eps": 5}, r"eps must be a number in \[0, 1\], not 5"),
        (theory.overfit_probability, {"total": 9000, "errors": np.arange(9000), "exact": True}, "too large for exact"),
        (theory.combinatorial_factor, {"total": 10**9}, "total must be at most 200,000,000"),
        (theory.gap_bound, {"eta": 0}, r"eta must be a number in \(0, 1\]"),
        (theory.layered_bound, {"errors": []}, "at least one algorithm"),
        (theory.shatter_bound, {"growth": 0.5}, "growth must be"),
        (theory.next_errors_bound, {"train_errors": 11}, "train_errors must be at most train"),
        (theory.next_errors_bound, {"test": 3 * 10**9}, r"train \+ test must be at most"),
        (theory.risk_bound, {"capacity": 2}, "either growth or capacity"),
        (theory.risk_bound, {"growth": None, "capacity": 30_000}, "capacity must be at most 20,000"),
        (theory.sauer_growth, {"total": 10**6, "capacity": 10**5}, "ask for log"),
        (theory.sufficient_length, {"eps": 1e-300}, "eps is too small"),
        (theory.sufficient_length, {"eps": 1e-5, "formula": "exact"}, "too many for formula 'exact'"),
        (theory.sufficient_length, {"eps": 0.99, "eta": 1, "formula": "published_table"}, "no root"),
        (theory.vc_dimension, {"matrix": [[0, 2]]}, "only 0 and 1"),
    ],
)
def test_impossible_arguments(function, changes, message):
    with pytest.raises(RulesureError, match=message):
        function(**good_arguments(function) | changes)
