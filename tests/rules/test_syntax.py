"""Rules as text: SQLite selects the rows that they cover, and the parser reads them back."""

import random
from contextlib import suppress

import polars as pl
import pytest
import twins
from hypothesis import given, settings
from hypothesis import strategies as st
from sqlglot import Parser, Tokenizer

import rulesure as rs
from rulesure.rules import ColumnType, Condition, Rule, RuleModel

X, Y = twins.loans(100)

SQLITE_KEYWORDS = """
    ABORT ACTION ADD AFTER ALL ALTER ALWAYS ANALYZE AND AS ASC ATTACH AUTOINCREMENT BEFORE BEGIN BETWEEN BY CASCADE CASE
    CAST CHECK COLLATE COLUMN COMMIT CONFLICT CONSTRAINT CREATE CROSS CURRENT CURRENT_DATE CURRENT_TIME
    CURRENT_TIMESTAMP DATABASE DEFAULT DEFERRABLE DEFERRED DELETE DESC DETACH DISTINCT DO DROP EACH ELSE END ESCAPE
    EXCEPT EXCLUDE EXCLUSIVE EXISTS EXPLAIN FAIL FILTER FIRST FOLLOWING FOR FOREIGN FROM FULL GENERATED GLOB GROUP
    GROUPS HAVING IF IGNORE IMMEDIATE IN INDEX INDEXED INITIALLY INNER INSERT INSTEAD INTERSECT INTO IS ISNULL JOIN KEY
    LAST LEFT LIKE LIMIT MATCH MATERIALIZED NATURAL NO NOT NOTHING NOTNULL NULL NULLS OF OFFSET ON OR ORDER OTHERS OUTER
    OVER PARTITION PLAN PRAGMA PRECEDING PRIMARY QUERY RAISE RANGE RECURSIVE REFERENCES REGEXP REINDEX RELEASE RENAME
    REPLACE RESTRICT RETURNING RIGHT ROLLBACK ROW ROWS SAVEPOINT SELECT SET TABLE TEMP TEMPORARY THEN TIES TO
    TRANSACTION TRIGGER UNBOUNDED UNION UNIQUE UPDATE USING VACUUM VALUES VIEW VIRTUAL WHEN WHERE WINDOW WITH WITHOUT
    TRUE FALSE ROWID
"""


def vote(kinds, rules, classes=("a", "b")):
    columns = tuple(ColumnType(*pair) for pair in kinds.items())
    return RuleModel(classes=classes, counts=(1, 1), columns=columns, bias=(0.0, 1.5), rules=tuple(rules))


def parse(text):
    return rs.parse_rules(text, X, Y, target_class="bad")


def test_every_keyword_can_name_a_column():
    words = {*SQLITE_KEYWORDS.split(), *Tokenizer.KEYWORDS, *Parser.NO_PAREN_FUNCTION_PARSERS}
    names = sorted({word.lower() for word in words})
    tests = [(">", -1, True), ("not in", (1, 2))]
    model = vote(dict.fromkeys(names, "number"), [Rule((Condition(n, *test),), "a") for n in names for test in tests])
    frame = pl.DataFrame({name: [-1, 1, None] for name in names})
    assert (twins.sqlite_cover(model.rules, frame) == model.cover(frame)).all()
    assert model.with_rules(model.to_text()) == model


PIECES = [
    *"aZ1é '\"\\\n\r\t#;,.()%`[]{}$:+-*/",
    "--",
    "->",
    " +1",
    "/*",
    "*/",
    " AND ",
    "\ufeff",
    "\u2028",
    "TRUE",
    "NULL",
]
TEXT = st.lists(st.sampled_from(PIECES), max_size=5).map("".join)
NUMBER = st.floats(allow_nan=False, allow_infinity=False) | st.integers(-(2**63), 2**63 - 1)


@settings(max_examples=300)
@given(TEXT, st.lists(TEXT, min_size=2, max_size=3, unique=True), NUMBER, st.booleans(), st.floats(0, 1e6))
def test_any_rule_reads_back_and_runs_in_sqlite(name, values, limit, or_missing, weight):
    listed = Condition(name, "in", tuple(values[1:]), or_missing)
    rules = [
        Rule((listed, Condition("n", "<=", limit, or_missing)), values[0], weight),
        Rule((Condition(name, "not in", listed.value), Condition("n", "is not null")), values[1]),
    ]
    model = vote({name: "category", "n": "number"}, rules, tuple(values[:2]))
    assert model.with_rules(model.to_text()) == model
    frame = pl.DataFrame({name: [*values, None], "n": [limit] * len(values) + [None]})
    if not isinstance(limit, float) or 1e-20 < abs(limit) < 1e15:  # SQLite misreads other floats by their last digit
        assert (twins.sqlite_cover(rules, frame) == model.cover(frame)).all()


@pytest.mark.parametrize(
    "classes", [(-1, 1), (False, True), (0.0, 1e22), (-0.5, 1.5), ("1", "1.0"), ("a", "A"), ("", " ")]
)
def test_any_class_reads_back(classes):
    model = vote({"x": "number"}, [Rule((Condition("x", ">", 0),), label) for label in classes], classes)
    as_set = model.replace(kind="set", bias=None, otherwise=classes[0])
    assert model.with_rules(model.to_text()) == model
    assert as_set.with_rules(as_set.to_text()) == as_set


@pytest.mark.parametrize(
    ("written", "printed"),
    [
        ("200 < amount AND amount < 750", "amount > 200 AND amount < 750"),
        ("200 < amount <= 750", "amount > 200 AND amount <= 750"),
        ("AGE between 20 and 30", "age >= 20 AND age <= 30"),
        ("age > 20 AND age > 30 AND age >= 30", "age > 30"),
        ("(age < 5 OR age IS NULL) AND age <= 9", "age < 5"),
        ("opened > '2023-01-05' AND opened > '2023-02-01'", "opened > '2023-02-01'"),
        ("NOT (age > 20) AND member", "age <= 20 AND member = TRUE"),
        ("NOT member", "member <> TRUE"),
        ("city != 'Oslo' -- a comment -> good", "city <> 'Oslo'"),
        ("city is null or city not in ('a', 'b')", "(city NOT IN ('a', 'b') OR city IS NULL)"),
        ("opened >= DATE '2023-02-01'", "opened >= '2023-02-01'"),
        ("amount > -1.5e3", "amount > -1500.0"),
    ],
)
def test_rules_as_people_write_them(written, printed):
    (rule,) = parse(written).rules
    assert (str(rule), rule.label) == (printed, "bad")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("age > 1\n\namuont > 5", "line 3 .* no column 'amuont'; did you mean 'amount'"),
        ("# nothing", "no rules"),
        ("city = Oslo", "single quotes"),
        ("city > 'M'", "does not fit column 'city'"),
        ("age = 'old'", "does not fit column 'age'"),
        ("opened > '01/02/2023'", "does not fit"),
        ("opened > '2023-02-01 10:00 UTC'", "does not fit"),
        ("opened > '2023-02-01T10:00-02:00'", "does not fit"),
        ("age > 1 OR amount > 1", "OR can only"),
        ("age + 1 > 5", "not a condition"),
        ("NOT (age > 1 AND age < 5)", "not a condition"),
        ("age > 1e999", "not a value"),
        ("age > 1; DROP TABLE t", "cannot read|not a condition"),
        ("age > 1 -> awful", "no class 'awful'"),
        ("age > 1 -> bad -2", "weight"),
        ("age > 1 -> bad +1\nELSE -> good", "no ELSE"),
        ("age > 1 -> bad -> good", "more than one ->"),
        ("-> bad", "line 1"),
        pytest.param("(" * 5000 + "age > 1" + ")" * 5000, "cannot read", id="deep"),
        pytest.param("age > 1 AND " * 5000, "limit", id="long"),
    ],
)
def test_a_bad_rule_is_named(text, message):
    with pytest.raises(rs.RulesureError, match=message):
        parse(text)


WORDS = """age amount city opened member seen t.age "age" * AND AND OR NOT IN IS NULL BETWEEN TRUE ELSE DATE CAST AS
    LIKE
    SELECT FROM CASE WHEN INTERVAL ANY ( ( ) ) [ ] { } , < <= > = <> == - + -> :: ; . ? @ $ ' " 'Oslo' '2023-01-01' ''
    1 2.5 1e 1e999 0x1F 1_0 ² ٣ 99999999999999999999999 bad good +1 -1 +1e999 /* */ # \\ \0"""


def test_damaged_rules_are_read_or_refused():
    model, draw, words = rs.RuleVotingClassifier().fit(X, Y).model_, random.Random(0), WORDS.split()
    lines = [
        *model.to_text().splitlines(),
        "age BETWEEN 1 AND 2 AND city IN ( 'a' , 'b' ) -> bad",
        "1 < age < 2 -> bad",
    ]
    read = 0
    for _ in range(2500):
        tokens = draw.choice(lines).split()
        for _ in range(draw.randint(1, 3)):
            start = draw.randrange(len(tokens) + 1)
            tokens[start : start + draw.randint(0, 2)] = draw.choices(words, k=draw.randint(0, 2))
        with suppress(rs.RulesureError):
            edited = model.with_rules(" ".join(tokens))
            read += len(edited.predict(X)) == len(X)
            assert edited.with_rules(edited.to_text()) == edited
    assert read > 50
