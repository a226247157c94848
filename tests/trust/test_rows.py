import datetime

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import rulesure as rs
from rulesure.table.examples import as_examples
from rulesure.trust.copies import collapse_copies
from rulesure.trust.rows import hold_out

LEARNERS = pytest.mark.parametrize("learner", [rs.CertifiedClassifier, rs.RuleMiner])


def split(groups=None, time=None, n=None, seed=0):
    """The row numbers of the training part, the held-out part and its independent rows."""
    n = n or len(groups if time is None else time)
    examples = as_examples(np.arange(n)[:, None] + 0.5, np.arange(n) % 2, groups=groups, time=time)
    train, (held, units) = hold_out(examples, 0.3, np.random.default_rng(seed))
    return train.table.rows, held.table.rows, held.table.rows[units]


@given(st.lists(st.integers(0, 12), min_size=2).filter(lambda groups: len(set(groups)) > 1), st.integers(0, 9))
def test_groups_stay_whole_and_give_one_row_each(groups, seed):
    groups = np.array(groups)
    train, held, units = split(groups, seed=seed)
    assert sorted([*train, *held]) == list(range(len(groups)))
    assert not set(groups[train]) & set(groups[held])
    assert sorted(groups[units]) == sorted(set(groups[held]))


def test_each_row_of_a_group_is_as_likely_to_stand_for_it():
    positions = np.concatenate([split(np.arange(400) // 4, seed=seed)[2] % 4 for seed in range(40)])
    assert np.bincount(positions) / len(positions) == pytest.approx(0.25, abs=0.04)


@given(st.lists(st.integers(0, 8), min_size=2).filter(lambda times: len(set(times)) > 1))
def test_the_latest_rows_are_held_out_and_equal_times_stay_together(times):
    times = np.array(times)
    train, held, _ = split(time=times)
    assert len(train) + len(held) == len(times)
    assert times[train].max() < times[held].min()


def test_groups_and_time_together_share_neither():
    groups, times = np.arange(1200) % 100, np.arange(1200) // 100
    train, held, _ = split(groups, times)
    assert times[train].max() < times[held].min()
    assert not set(groups[train]) & set(groups[held])


@pytest.mark.parametrize(("options", "what"), [({"groups": [1] * 9}, "groups"), ({"time": [5] * 9}, "times")])
def test_too_little_to_split(options, what):
    with pytest.raises(rs.RulesureError, match=f"too few different {what}"):
        split(**options)


@LEARNERS
@pytest.mark.parametrize("role", ["groups", "time"])
@pytest.mark.parametrize("spell", [lambda X: "batch", lambda X: X["batch"], lambda X: X["batch"].to_numpy()])
def test_group_and_time_columns_are_never_features(loans, learner, role, spell):
    X, _ = loans(1500)
    X = X.with_columns(batch=pl.int_range(1500) // 5 % 150)
    y = ((X["batch"] % 50 < 20) | (X["debt"] > 0.8)).to_numpy()
    model = learner().fit(X, y, **{role: spell(X)}).model_
    assert model.rules
    assert "batch" not in [column.name for column in model.used_columns]


@LEARNERS
def test_only_a_guarantee_says_at_least(loans, learner):
    X, y = loans()
    X = X.with_columns(customer=pl.int_range(3000) // 3, day=pl.int_range(3000) // 50)
    assert "per customer" in str(learner().fit(X, y, groups="customer").model_)
    back_test = str(learner().fit(X, y, time="day", groups="customer").model_)
    assert "back-test" in back_test
    assert not any(word in back_test.lower() for word in ("at least", "at most", "guarantee"))


@LEARNERS
def test_a_rule_on_a_date_brings_a_notice(learner):
    random = np.random.default_rng(0)
    offsets = random.integers(0, 300, 1000)
    X = pl.DataFrame({"day": [datetime.date(2024, 1, 1) + datetime.timedelta(int(d)) for d in offsets], "x": 1})
    with pytest.warns(rs.Notice, match="--time"):
        learner().fit(X, (offsets > 200) ^ (random.random(1000) < 0.1))


@LEARNERS
def test_rows_of_weight_zero_are_dropped_before_the_split(loans, learner):
    X, y = loans()
    kept = np.arange(3000) % 4 > 0
    weighted, dropped = learner().fit(X, y, sample_weight=kept * 1.0), learner().fit(X.filter(kept), y.filter(kept))
    assert weighted.model_.rules == dropped.model_.rules
    assert weighted.certificate_.rules == dropped.certificate_.rules


def test_a_missing_group_or_time_is_refused(loans):
    X, y = loans(100)
    with pytest.raises(rs.RulesureError, match="'who' is missing in 1 row"):
        rs.RuleMiner().fit(X.with_columns(who=pl.Series([None, *range(99)])), y, groups="who")
    with pytest.raises(rs.RulesureError, match="needs a holdout"):
        rs.RuleMiner(holdout=0).fit(X, y, time="age")


def rows_left(X, y):
    examples, notices = collapse_copies(as_examples(X, y))
    notices = [notice for notice in notices if notice.startswith("left out")]
    assert bool(notices) == (len(examples) < len(y))
    assert all(f"{len(y) - len(examples):,} rows" in notice for notice in notices)
    return len(examples)


@pytest.mark.parametrize("copies", [2, 3, 5])
@pytest.mark.parametrize("identifier", [None, "copied", "renumbered"])
def test_a_multiplied_export_is_collapsed(loans, copies, identifier):
    X, y = loans(200)
    X = X.with_columns(loan=pl.int_range(200)) if identifier == "copied" else X
    X, y = pl.concat([X] * copies), pl.concat([y] * copies)
    assert rows_left(X.with_row_index() if identifier == "renumbered" else X, y) == 200


def test_a_doubled_table_keeps_its_own_equal_rows():
    X = np.random.default_rng(0).integers(0, 7, (500, 2))
    assert rows_left(np.tile(X, (2, 1)), np.tile(X[:, 0] > 3, 2)) == 500


@pytest.mark.parametrize("name", [lambda n: n, lambda n: f"L{n:05}"])
@pytest.mark.parametrize("n_copied", [60, 299])
def test_some_copies_are_collapsed_only_if_they_share_an_identifier(loans, name, n_copied):
    X, y = loans(300)
    rows = np.r_[:300, :n_copied]
    assert rows_left(X[rows], y[rows]) == 300 + n_copied
    assert rows_left(X.with_columns(loan=pl.Series([name(n) for n in range(300)]))[rows], y[rows]) == 300


def test_few_distinct_rows_with_even_counts_are_chance():
    X = np.repeat(np.arange(20), 4)[:, None] * [1, 2]
    assert rows_left(X, X[:, 0] > 9) == 80


@pytest.mark.parametrize("n_values", [100, 400, 1500])
@pytest.mark.parametrize("name", [int, str])
def test_independent_draws_from_a_lookup_table_are_kept(n_values, name):
    """Every column is a function of one key, so the key is distinct among distinct rows without naming any."""
    keys = np.random.default_rng(0).integers(0, n_values, 1000)
    X = pl.DataFrame({"key": [name(key) for key in keys], "size": keys % 7})
    assert rows_left(X, keys % 3 == 0) == 1000


@LEARNERS
def test_an_oversampled_class_brings_a_notice(loans, learner):
    X, y = loans(1000)
    rows = np.r_[:1000, np.flatnonzero(y == "bad")]
    with pytest.warns(rs.Notice, match="oversampling"):
        learner().fit(X[rows], y[rows])
    assert learner().fit(X[rows], y[rows], groups=rows).model_.notices == ()
