"""What is particular to databases: names, collations, settings, limits and the shape of the query."""

import sqlite3

import polars as pl
import pytest
import sqlglot
from export import cases, engines
from export.cases import model_of
from export.engines import check
from hypothesis import given, settings

from rulesure import RulesureError
from rulesure.rules import Condition, Rule
from rulesure.rules.evaluation import ColumnType

DIALECTS = ["sqlite", "postgres", "duckdb", "mysql", "spark", "bigquery", "snowflake"]
NUMBERS = pl.DataFrame({"x": [1.0, 7.0, None]})


def above(name="x", **fields):
    rule = Rule((Condition(name, ">", 6.25),), fields.get("classes", ("bad", "good"))[1])
    return model_of([rule], columns=(ColumnType(name, "number"),), **fields)


def each_condition(name):
    return model_of([Rule((condition,), "bad") for condition in cases.conditions_on(name)])


def test_a_collation_has_no_say(database):
    lenient = {
        "sqlite": ["TEXT COLLATE NOCASE", "TEXT COLLATE RTRIM"],
        "duckdb": ["TEXT COLLATE NOCASE.NOACCENT"],
        "postgres": ["TEXT COLLATE lenient"],
        "mysql": [
            "TEXT COLLATE utf8mb4_0900_ai_ci",
            "VARCHAR(50) COLLATE utf8mb4_general_ci",
            "TEXT COLLATE utf8mb4_bin",
        ],
        "spark": ["STRING COLLATE UNICODE_CI_AI", "STRING COLLATE UTF8_LCASE_RTRIM"],
    }
    if database.name == "postgres":
        database.run("CREATE COLLATION lenient (provider = icu, locale = 'und-u-ks-level1', deterministic = false)")
    frame = cases.table(database.name)[["text"]]
    for declared in lenient[database.name]:
        database.load(frame, types={"text": declared})
        assert len(database.run("SELECT id FROM loans AS t WHERE t.text IN ('a')")[1]) > (frame["text"] == "a").sum()
        check(database, each_condition("text"), frame, rule_columns=True)


@pytest.mark.parametrize(
    ("name", "setting", "usual"),
    [
        ("postgres", "SET standard_conforming_strings = off", "RESET standard_conforming_strings"),
        ("mysql", "SET sql_mode = 'ANSI,NO_BACKSLASH_ESCAPES'", "SET sql_mode = DEFAULT"),
        ("spark", "SET spark.sql.ansi.enabled = false", "RESET spark.sql.ansi.enabled"),
    ],
    ids=["postgres", "mysql", "spark"],
)
def test_nor_has_a_setting_for_escapes(start, name, setting, usual):
    database, frame = start(name), cases.table(name)[["text"]]
    database.load(frame)
    database.run(setting)
    try:
        check(database, each_condition("text"), frame, rule_columns=True)
    finally:
        database.run(usual)


@pytest.mark.parametrize("table", ["order", "my table", "inputs", "scores", "answers", "t", "it's; --"])
def test_any_name_for_the_table(database, table):
    if database.name == "spark" and not table.isidentifier():
        pytest.skip("Spark has no such tables")
    database.load(NUMBERS, table=database.quoted(table))
    check(database, above(), NUMBERS, table=table)


@pytest.mark.parametrize("name", ["sqlite", "duckdb", "postgres"])
def test_a_table_in_a_schema(start, name):
    database = start(name)
    database.run("ATTACH ':memory:' AS risk" if name == "sqlite" else "CREATE SCHEMA risk")
    database.load(NUMBERS, table='risk."Q1.""loans"""')
    for table in 'risk."Q1.""loans"""', 'RISK.`Q1."loans"`':
        check(database, above(), NUMBERS, table=table)


def test_a_view_of_the_query_can_be_filtered_and_scored_again(database):
    database.load(NUMBERS)
    kind = "TEMPORARY VIEW" if database.name == "spark" else "VIEW"
    database.run(f"CREATE {kind} once AS {database.query(above())}")
    twice = database.query(above(classes=("no", "yes")), table="once", prefix="new_")
    _, rows = database.run(f"SELECT id, prediction FROM ({twice}) AS twice WHERE new_prediction = 'yes'")
    database.run("DROP VIEW once")
    assert list(rows) == [(1, "good")]


@pytest.mark.parametrize("keep", [["id"], ["id", "prediction"]])
def test_columns_to_keep(database, keep):
    database.load(NUMBERS.with_columns(prediction=0))
    assert check(database, above(), NUMBERS, keep=keep)[0] == ("prediction_2" if len(keep) > 1 else "prediction")


@pytest.mark.parametrize("name", ["sqlite", "duckdb", "postgres"])
def test_a_column_that_the_model_does_not_know_is_never_read(start, name):
    database = start(name)
    database.load(NUMBERS.with_columns(score_=-5, x_=0, odds_=0, prediction=0))
    _, rows = database.run(database.query(above(), probabilities=False))
    assert [row[-1] for row in rows] == ["bad", "good", "bad"]


def test_sqlite_does_not_take_a_missing_column_for_text(start):
    database = start("sqlite")
    database.load(NUMBERS)
    with pytest.raises(sqlite3.OperationalError, match=r"no such column: t\.a b"):
        database.score(above("a b"))


def test_sqlite_reads_a_table_that_was_imported_as_text(start):
    frame = pl.DataFrame(
        {
            "whole": ["10", "0.25", "", "NA", "9007199254740993", "-3", "1e3"],
            "flag": ["true", "True", "FALSE", "", "NA", "false", "TRUE"],
            "time": [
                *("2024-03-01", "2024-03-01T12:00", "2024-03-01 14:00+02:00", "2024-03-01T12:00:00.000001Z"),
                *("2024-03-02T01:59:59.999999+02:00", "1999-12-31 00:00:00.25", ""),
            ],
        }
    )
    database = start("sqlite")
    database.load(frame)
    for name in "flag", "time":
        check(database, each_condition(name), frame, rule_columns=True)
    rules = [Rule((Condition("whole", ">", cut),), "bad") for cut in (-3, 0.25, 6.5, 999)]
    check(database, model_of(rules), frame, rule_columns=True)


def test_duckdb_reads_a_file_by_its_own_guesses(start, tmp_path):
    database, written = start("duckdb"), pl.DataFrame({"text": ["yes", "no", None], "digits": ["1", "2.50", "3"]})
    written.with_row_index("id").write_csv(tmp_path / "guessed.csv")
    database.run(f"CREATE TABLE guessed AS FROM read_csv('{tmp_path / 'guessed.csv'}')")
    rules = [Rule((Condition(name, "in", (text,)),), "bad") for name in written.columns for text in written[name][:2]]
    check(database, model_of(rules), written, table="guessed", keep=["id"], rule_columns=True)


@pytest.mark.parametrize("declared", ["ENUM('007', '7')", "TEXT COLLATE NOCASE"])
def test_text_of_any_type_is_no_number_in_duckdb(start, declared):
    database, frame = start("duckdb"), pl.DataFrame({"text": ["007", "7"]})
    database.load(frame, types={"text": declared})
    check(database, model_of([Rule((Condition("text", "in", ("007",)),), "bad")]), frame, rule_columns=True)


@pytest.mark.parametrize("condition", cases.conditions_on("text")[:10], ids=str)
def test_the_head_says_where_a_blank_must_be_null(condition):
    model = model_of([Rule((condition,), "bad")])
    missing, unseen = model.cover(pl.DataFrame({"text": [None, "?"]}))[:, 0]
    assert ("-- Load gaps as nulls in text:" in model.to_sql()) == (missing != unseen)


def test_the_head_names_the_class_of_a_cutoff():
    assert "The answer is bad exactly where its probability reaches 0.2." in above().to_sql(cutoff=0.2)


def test_postgres_folds_names_that_were_not_quoted(start):
    database, frame = start("postgres"), NUMBERS.rename({"x": "TSH"})
    database.load(frame.rename({"TSH": "tsh"}))
    assert check(database, above("TSH", classes=("A", "B")), frame, fold_case=True, table="LOANS")[1] == "probability_a"
    with pytest.raises(Exception, match=r"column t\.TSH does not exist"):
        database.score(above("TSH"))


def test_snowflake_folds_names_upwards():
    assert 't."amount"' in above("amount").to_sql(dialect="snowflake")
    assert "t.AMOUNT " in above("AMOUNT").to_sql(dialect="snowflake")
    assert "t.amount " in above("amount").to_sql(dialect="snowflake", fold_case=True)
    assert 't."ORDER"' in above("order").to_sql(dialect="snowflake", fold_case=True)


@pytest.mark.parametrize(
    ("name", "listing"),
    [("postgres", "SELECT word FROM pg_get_keywords()"), ("duckdb", "SELECT keyword_name FROM duckdb_keywords()")],
    ids=["postgres", "duckdb"],
)
def test_every_keyword_as_a_name(start, name, listing):
    database = start(name)
    words = sorted({word for (word,) in database.run(listing)[1]} - {"id"})
    frame = pl.DataFrame(dict.fromkeys(words, (1.0, 7.0)))
    database.load(frame)
    rules = [Rule((Condition(word, ">", 6),), "good") for word in words]
    model = model_of(rules, columns=tuple(ColumnType(word, "number") for word in words))
    check(database, model, frame, keep=["id", *words], probabilities=False)


@pytest.mark.parametrize("classes", [("bad", "Bad"), ("x" * 70 + "a", "x" * 70 + "b")])
def test_classes_that_make_no_distinct_names_are_numbered(start, classes):
    database = start("postgres")
    database.load(NUMBERS)
    assert check(database, above(classes=classes), NUMBERS) == ["prediction", "probability_1", "probability_2"]


@pytest.mark.parametrize("dialect", DIALECTS)
@pytest.mark.parametrize("kind", ["vote", "list"])
@pytest.mark.parametrize("rule_columns", [False, True])
def test_one_select_that_holds_each_rule_once(dialect, kind, rule_columns):
    model = above(kind=kind, classes=("a", "b", "c"), notices=("*/ x; DROP TABLE t; \\", "\n;"))
    sql = model.to_sql(dialect=dialect, rule_columns=rule_columns, cutoff=0.4, target_class="a")
    assert [type(statement) for statement in sqlglot.parse(sql, dialect)] == [sqlglot.exp.Select]
    assert sql.count("6.25") == 1


def test_planners_do_not_copy_the_rules(start):
    model = above(classes=("a", "b", "c"))
    for name, explain in ("postgres", "EXPLAIN VERBOSE"), ("sqlite", "EXPLAIN"):
        database = start(name)
        database.load(NUMBERS)
        assert str(database.run(f"{explain} {database.query(model)}")).count("6.25") == 1


@pytest.mark.parametrize("dialect", ["bigquery", "snowflake"])
def test_dialects_without_an_engine_agree_once_translated(start, dialect):
    """Only on numbers and booleans: sqlglot has no translation for the collations and the tests of a type."""
    database = engines.Translated(start("duckdb").connection, dialect)
    frame = cases.table("duckdb")
    database.load(frame)

    @settings(max_examples=10)
    @given(cases.models(columns=("double", "whole", "flag", "grade")))
    def agrees(model):
        check(database, model, frame, rule_columns=True)

    agrees()
    for name in cases.COLUMNS:
        rule = Rule(tuple(cases.conditions_on(name)[-6:]), "bad")
        assert sqlglot.parse_one(model_of([rule]).to_sql(dialect=dialect), dialect).find(sqlglot.exp.Case)


@pytest.mark.parametrize(
    ("model", "options", "message"),
    [
        (above(), {"dialect": "oracle"}, "there is no dialect 'oracle'; the dialects are sqlite, postgres"),
        (above(), {"table": ""}, "table must be a name"),
        (above(), {"table": 'a"b'}, "table must be a name"),
        (above(), {"table": "a..b"}, "table must be a name"),
        (above(), {"cutoff": 1.5}, "cutoff must be above 0 and below 1"),
        (above(), {"target_class": "bad"}, "cutoff must be"),
        (above(), {"cutoff": 0.5, "target_class": "ugly"}, "there is no class 'ugly'"),
        (above(classes=(1, 2, 3)), {"cutoff": 0.5}, "needs the class"),
        (above(), {"prefix": "x" * 70, "dialect": "PostgreSQL"}, "prefix"),
        (above(""), {}, "cannot take the name ''"),
        (above("a\0"), {}, "cannot take the name"),
        (above("${x}"), {"dialect": "spark"}, "cannot take the name"),
        (above(classes=("a", "b\0")), {}, "NUL"),
        (model_of([Rule((Condition("day", ">", "10000-01-01"),), "bad")]), {}, "years 1 to 9999"),
        (above().replace(rules=above().rules * 1700), {"dialect": "postgres", "rule_columns": True}, "allows 1,664"),
        (
            model_of([*above("a").rules, *above("A").rules], columns=(*above("a").columns, *above("A").columns)),
            {},
            "SQLite cannot tell the columns 'a' and 'A' apart",
        ),
    ],
)
def test_refusals(model, options, message):
    with pytest.raises(RulesureError, match=message):
        model.to_sql(**options)
