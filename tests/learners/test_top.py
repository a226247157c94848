import _thread
import pickle
import re
import sqlite3
import threading
from datetime import date, timedelta
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import rulesure as rs

SEARCHES = ["exact", "beam", "kora"]


def loans(n_rows=600, seed=0):
    random = np.random.default_rng(seed)
    age, region = random.integers(18, 80, n_rows), random.choice(["north", "south", "it's", "west"], n_rows)
    income = np.where(random.random(n_rows) < 0.1, np.nan, random.lognormal(10, 1, n_rows)).astype(np.float32)
    X = pl.DataFrame(
        {
            "age": age,
            "net income": pl.Series(income).fill_nan(None),
            "select": region,
            "owner": [[True, False, None][code] for code in random.integers(0, 3, n_rows)],
            "opened": [date(2020, 1, 1) + timedelta(int(days)) for days in random.integers(0, 300, n_rows)],
            "grade": pl.Series(random.choice(["low", "mid", "high"], n_rows), dtype=pl.Enum(["low", "mid", "high"])),
        }
    )
    risk = np.where((age > 30) & (age <= 55) & (region != "west") & ~(income > 30_000), 0.85, 0.08)
    return X, pl.Series("status", np.where(random.random(n_rows) < risk, "bad", "good"))


def noise(n_rows, n_columns):
    random = np.random.default_rng(0)
    return random.normal(size=(n_rows, n_columns)), random.integers(0, 2, n_rows)


@pytest.mark.parametrize("criterion", ["wracc", "entropy", "sqrt", "fisher"])
@pytest.mark.parametrize("search", SEARCHES)
def test_printed_rules_cover_the_counted_rows_and_have_no_idle_condition(search, criterion):
    X, y = loans()
    best = rs.top_rules(X, y, target_class="bad", search=search, criterion=criterion, max_listed_values=2)
    database = sqlite3.connect(":memory:")
    names = ", ".join(f'"{name}"' for name in X.columns)
    database.execute(f"CREATE TABLE loans ({names}, status)")
    database.executemany(
        "INSERT INTO loans VALUES (?, ?, ?, ?, ?, ?, ?)", X.cast({"opened": pl.String}).with_columns(y).rows()
    )

    def counts(conditions):
        where = rs.Rule(conditions, "bad") if conditions else "1"
        return database.execute(f"SELECT count(*), sum(status = 'bad') FROM loans WHERE {where}").fetchone()

    assert len(best) == 20
    assert [round(rule.score, 8) for rule in best] == sorted((round(rule.score, 8) for rule in best), reverse=True)
    for rule in best:
        assert counts(rule.conditions) == (rule.covered, rule.correct)
        assert len(rule.rule.columns) <= 3
        assert rule.lift == pytest.approx(rule.precision / (y == "bad").mean())
        assert rule.recall == rule.correct / (y == "bad").sum()
        for position in range(len(rule.conditions)):
            assert counts(rule.conditions[:position] + rule.conditions[position + 1 :])[0] > rule.covered
    database.close()


@pytest.mark.parametrize("criterion", ["wracc", "entropy", "sqrt", "fisher"])
def test_no_search_beats_the_exact_one(criterion):
    X, y = loans()
    exact, *others = (rs.top_rules(X, y, criterion=criterion, search=search) for search in SEARCHES)
    for other in others:
        assert all(found.score <= true.score + 1e-12 for found, true in zip(other, exact, strict=True))


@pytest.mark.parametrize("search", SEARCHES)
@pytest.mark.parametrize(("n_rows", "weighted"), [(600, False), (600, True), (40_000, False)])
def test_threads_and_row_order_change_nothing(search, n_rows, weighted):
    X, y = loans(n_rows)
    weights, order = np.random.default_rng(1).random(n_rows) + 0.5, np.random.default_rng(2).permutation(n_rows)
    first = rs.top_rules(X, y, search=search, sample_weight=weights if weighted else None, n_jobs=1)
    second = rs.top_rules(
        X[order], y[order], search=search, sample_weight=weights[order] if weighted else None, n_jobs=3
    )
    assert [(rule.rule, rule.score) for rule in first] == [(rule.rule, rule.score) for rule in second]


@pytest.mark.parametrize("search", SEARCHES)
def test_a_weight_is_a_number_of_repeats(search):
    X, y = loans(300)
    weights = np.random.default_rng(1).integers(0, 4, 300)
    rows = np.repeat(np.arange(300), weights)
    options = {"search": search, "criterion": "fisher", "min_coverage": 0.1}
    assert rs.top_rules(X, y, sample_weight=weights, **options).rules == rs.top_rules(X[rows], y[rows], **options).rules


def test_ties_go_to_fewer_conditions_then_the_earlier_column_then_the_lower_threshold():
    x = np.arange(8)
    X = pl.DataFrame({"z": x, "copy": x, "flag": np.isin(x, [0, 4]).astype(int)})
    best = rs.top_rules(X, np.isin(x, [0, 2, 4, 6]), target_class=True, max_rule_length=1)
    assert list(map(str, best))[:6] == ["flag > 0", "z <= 0", "z <= 2", "z <= 4", "z <= 6", "z > 1 AND z <= 2"]


def test_only_a_wide_beam_finds_a_pair_without_the_best_single_condition():
    random = np.random.default_rng(0)
    a, b = random.integers(0, 2, (2, 400))
    y = a & b
    X = pl.DataFrame({"decoy": y ^ (random.random(400) < 0.15), "a": a, "b": b})
    narrow, wide = (rs.top_rules(X, y, search="beam", beam_width=width, max_rule_length=2) for width in (1, 5))
    assert str(wide[0]) == str(rs.top_rules(X, y)[0]) == "a > 0 AND b > 0" != str(narrow[0])


@pytest.mark.parametrize("search", SEARCHES)
def test_least_coverage_is_a_count_or_a_share(search):
    X, y = loans()
    free, count, share = (rs.top_rules(X, y, search=search, criterion="sqrt", min_coverage=c) for c in (0, 150, 0.25))
    assert min(rule.covered for rule in free) < 150 <= min(rule.covered for rule in count)
    assert count == share
    assert not rs.top_rules(X, y, search=search, min_coverage=10**12)


def test_kora_rules_are_pure_enough():
    X, y = loans()
    odds = (y == "bad").sum() / (y == "good").sum()
    assert 5 * odds / (1 + 5 * odds) <= min(rule.precision for rule in rs.top_rules(X, y, search="kora")) < 0.9
    assert {rule.precision for rule in rs.top_rules(X, y, search="kora", max_error=0)} == {1.0}


def test_the_terms_are_as_documented():
    X = pl.DataFrame(
        {"x": [1, 2, 3, 3, 1, 2, 1], "c": list("aabbccd"), "b": [True, False, None, True, True, False, True]}
    )
    assert {str(rs.Rule(term, 1)) for term in rs.list_terms(X, [0, 1, 0, 1, 0, 1, 1])} == {
        *("x <= 1", "x > 1", "x <= 2", "x > 2", "x > 1 AND x <= 2"),
        *(f"c {operator} '{value}'" for operator in ("=", "<>") for value in "abc"),
        *("b IS NULL", "b IS NOT NULL", "b = TRUE", "b = FALSE", "(b = TRUE OR b IS NULL)", "(b = FALSE OR b IS NULL)"),
    }


def test_bins_hold_equal_numbers_of_rows():
    x = np.arange(100)[:, None]
    thresholds = {condition.value for term in rs.list_terms(x, x[:, 0] % 2, max_bins=4) for condition in term}
    assert thresholds == {24, 49, 74}


@pytest.mark.parametrize("search", SEARCHES)
def test_a_table_without_terms_has_no_rules(search):
    X = pl.DataFrame({"constant": [1.0] * 6, "empty": pl.Series([None] * 6, dtype=pl.Float64)})
    best = rs.top_rules(X, [0, 0, 0, 0, 1, 1], search=search)
    assert (len(best), best.complete, best.to_frame().height) == (0, True, 0)
    assert str(best).startswith("No rules for 1 by wracc")
    assert best.to_model().predict(X).tolist() == [0] * 6


def test_the_printout_and_the_frame_label_their_figures():
    X = pl.DataFrame({"a\nb": [1, 1, 1, 1, 0, 1, 0, 0, 0, 0]})
    best = rs.top_rules(X, pl.Series("status", ["bad"] * 5 + ["good"] * 5), target_class="bad")
    assert str(best).splitlines()[:6] == [
        "The best 1 rule for status = bad by wracc, from exact search.",
        "The class has 5 of 10 training rows (50.0%).",
        "",
        "training     training   training  training",
        "   wracc  right/fires  precision    recall  rule",
        '  0.1500          4/5      80.0%     80.0%  "a\\nb" > 0',
    ]
    figures = {"score": 0.15, "rows": 5, "correct": 4, "precision": 0.8, "recall": 0.8, "lift": 1.6}
    expected = {"rule": '"a\nb" > 0', "n_conditions": 1} | {f"training_{name}": n for name, n in figures.items()}
    assert best.to_frame().to_dicts() == [pytest.approx(expected)]
    assert pickle.loads(pickle.dumps(best)) == best


def test_a_slice_becomes_a_model_that_can_be_saved_and_certified(tmp_path):
    X, y = loans()
    best = rs.top_rules(X, y)
    model = best[:3].to_model()
    fires = model.cover(X).any(axis=1)
    assert model.rules == tuple(scored.rule for scored in best[:3])
    assert model.predict(X).tolist() == np.where(fires, "bad", "good").tolist()
    assert model.otherwise_counts == tuple((y.filter(~fires) == label).sum() for label in ("bad", "good"))
    model.save(tmp_path / "top.json")
    assert rs.load(tmp_path / "top.json") == model
    assert all(0.5 < rule.precision_low < 0.85 for rule in rs.certify(model, *loans(seed=1)).rules)
    with pytest.raises(rs.RulesureError, match="new rows"):
        rs.certify(model, X, y)


def test_a_time_limit_returns_the_best_so_far_and_says_so():
    X, y = noise(500, 30)
    with pytest.warns(rs.Notice, match="time limit of 1e-09 s, so better rules of more than 1 column may exist"):
        best = rs.top_rules(X, y, time_limit=1e-9)
    assert not best.complete
    assert best.rules == rs.top_rules(X, y, max_rule_length=1).rules
    assert "time limit" in str(best)


def test_ctrl_c_stops_an_endless_search():
    rs.top_rules(*noise(50, 3))
    timer = threading.Timer(0.3, _thread.interrupt_main)
    timer.start()
    with pytest.raises(KeyboardInterrupt):
        rs.top_rules(*noise(2000, 100), max_rule_length=8, n_jobs=2)
    timer.join()


def test_progress_goes_to_standard_error(capsys):
    rs.top_rules(*noise(200, 5), progress=True)
    printed = capsys.readouterr()
    assert not printed.out
    assert "Searching" in printed.err


def test_an_enumeration_that_cannot_fit_is_refused(monkeypatch):
    X = pl.DataFrame({"code": [f"c{row % 200}" for row in range(1000)]})
    with pytest.raises(rs.RulesureError, match="too many to enumerate"):
        rs.top_rules(X, np.arange(1000) % 3 == 0, max_listed_values=10)
    monkeypatch.setattr("rulesure.search.exact.rowsets.MAX_BYTES", 1000)
    with pytest.raises(rs.RulesureError, match="conditions on 1,000 rows need"):
        rs.top_rules(X, np.arange(1000) % 3 == 0)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"target_class": "ugly"}, "there is no class 'ugly'"),
        ({"k": 0}, "k must be a whole number"),
        ({"max_rule_length": 9}, "max_rule_length must be a whole number from 1 to 8"),
        ({"criterion": "gini"}, "criterion must be one of 'wracc', 'entropy', 'sqrt', 'fisher'"),
        ({"search": ["exact"]}, "search must be one of"),
        ({"max_bins": 1}, "max_bins must be"),
        ({"max_listed_values": 0}, "max_listed_values must be"),
        ({"min_coverage": 2.5}, "min_coverage"),
        ({"min_coverage": -1}, "min_coverage"),
        ({"max_error": 0.1}, "max_error applies to search='kora' only"),
        ({"max_error": 1, "search": "kora"}, "max_error must be"),
        ({"beam_width": 0}, "beam_width must be"),
        ({"time_limit": 0}, "time_limit must be"),
        ({"criterion": "fisher", "sample_weight": np.full(50, 1.5)}, "must be whole numbers"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(rs.RulesureError, match=message):
        rs.top_rules(*loans(50), **options)


def test_one_of_many_classes_must_be_named():
    x = np.arange(30)
    with pytest.raises(rs.RulesureError, match="3 classes, so target_class must name one"):
        rs.top_rules(x[:, None], x // 10)
    best = rs.top_rules(x[:, None], x // 10, target_class=1)[0]
    assert (str(best), best.rule.counts) == ("x0 > 8 AND x0 <= 20", (1, 10, 1))


def test_the_examples_in_the_manual_run(monkeypatch, capsys):
    root = Path(__file__).parents[2]
    monkeypatch.chdir(root)
    page = (root / "docs/top-rules.md").read_text(encoding="utf-8")
    exec("\n".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL)), {})
    assert re.search(r"```text\n(.*?)```", page, re.DOTALL)[1] in capsys.readouterr().out
