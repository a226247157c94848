"""What the text in a column means."""

import datetime
import re

import polars as pl
import pytest

import rulesure as rs
from rulesure.table import match_column
from rulesure.table.cells import unify_labels
from rulesure.table.files import Reading, TableFile
from rulesure.table.identifiers import vouching_for

DAY, MOMENT = datetime.date(2024, 2, 29), datetime.datetime(2024, 2, 29, 15, 4)


@pytest.fixture
def column(read):
    def call(cells, separator=",", **options):
        content = pl.DataFrame({"c": cells, "other": 1}).write_csv(separator=separator)
        return read(content, header=True, **options)["c"].to_list()

    return call


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1", "NA", "?", "", "+2"], [1, None, None, None, 2]),
        (["1"] * 999 + ["1.5"], [1.0] * 999 + [1.5]),
        (["1e3", "-inf", "NaN"], [1000.0, float("-inf"), None]),
        (["9007199254740993"], [2**53 + 1]),
        (["1.234"], [1.234]),
        (["1,234.5", "12", "1,23,456"], [1234.5, 12.0, 123456.0]),
        (["1,234", "1,234,567"], [1234, 1234567]),
        (["1,234", "0,5", "1,5E+3"], [1.234, 0.5, 1500.0]),
        (["1 234,5", "1\u00a0000", "1'000"], [1234.5, 1000.0, 1000.0]),
        (["(12)", "12-", "−12"], [-12, -12, -12]),
        (["$1,200.50", "-$3", "($4)", "5"], [1200.5, -3.0, -4.0, 5.0]),
        (["12,5 €"], [12.5]),
        (["$5", "€5"], ["$5", "€5"]),
        (["01234", "90210"], ["01234", "90210"]),
        (["1" * 25, "2"], ["1" * 25, "2"]),
        (["TRUE", "false", "null"], [True, False, None]),
        (["NA", "US", "DE"], ["NA", "US", "DE"]),
        (["NA", "yes", "None"], [None, "yes", "None"]),
        (["1", "2", "many"], ["1", "2", "many"]),
        (["36 mo", "60 mo"], ["36 mo", "60 mo"]),
        (["e\u0301", "\u00e9"], ["\u00e9", "\u00e9"]),
        (["2024-02-29", ""], [DAY, None]),
        (["2024/2/29", "29.02.2024", "29 Feb 2024", "February 29th, 2024", "29FEB2024", "Thu, 29-feb-2024"], [DAY] * 6),
        (["2/29/2024", "2/3/2024"], [DAY, DAY.replace(day=3)]),
        (["29/2/2024", "3/2/2024"], [DAY, DAY.replace(day=3)]),
        (["01/01/2024"], [datetime.date(2024, 1, 1)]),
        (
            ["2024-02-29T15:04:00Z", "2024-02-29 17:04+02:00", "2024-02-29 17:04:00.0+02", "2/29/2024 3:04 PM"],
            [MOMENT] * 4,
        ),
        (["2024-02-29", "Feb 29, 2024, 12:00 am"], [MOMENT.replace(hour=0, minute=0)] * 2),
    ],
    ids=lambda cells: str(cells[-2:]),
)
def test_a_column_is_typed_by_all_of_its_cells(column, cells, expected):
    assert repr(column(cells)) == repr(expected)


@pytest.mark.parametrize(
    ("cells", "separator", "options", "meanings"),
    [
        (["5", "1,234"], ",", "decimal", {"point": 1234, "comma": 1.234}),
        (["5", "1.234"], ";", "decimal", {"point": 1.234, "comma": 1234}),
        (["5", "1.234"], "\t", "decimal", {"point": 1.234, "comma": 1234}),
        (["", "01/02/2024"], ",", "day_first", {True: DAY.replace(day=1), False: datetime.date(2024, 1, 2)}),
        (["", "01.02.2024"], ";", "day_first", {True: DAY.replace(day=1), False: datetime.date(2024, 1, 2)}),
    ],
)
def test_a_cell_with_two_meanings_is_never_guessed(column, cells, separator, options, meanings):
    with pytest.raises(rs.RulesureError, match=f"'c', row 2 holds '{cells[1]}'.* --{options.replace('_', '-')}"):
        column(cells, separator)
    assert {value: column(cells, separator, **{options: value})[1] for value in meanings} == meanings
    assert column(cells, separator, allow_text="C ")[1] == cells[1]


def test_other_columns_show_the_decimal_mark_but_not_the_order_of_a_date(read):
    assert read("a;b\n1.234;0,5\n").row(0) == (1234, 0.5)
    assert read("a;b\n1.234;0.5\n").row(0) == (1.234, 0.5)
    with pytest.raises(rs.RulesureError, match="column 'a'"):
        read("a;b\n01/02/2024;31/01/2024\n")


def test_an_option_that_the_cells_contradict(column):
    with pytest.raises(rs.RulesureError, match=r"row 1 holds '31/01/2024'.*--day-first"):
        column(["31/01/2024", "30/01/2024"], day_first=False)
    with pytest.raises(rs.RulesureError, match=r"row 1 holds '0,5'.*--decimal"):
        column(["0,5", "1,5"], decimal="point")


def test_dates_in_a_form_that_is_not_read_are_not_taken_for_text(column):
    with pytest.raises(rs.RulesureError, match="should hold a date, but row 1 holds '2024-01-01 10:00 CET'"):
        column([f"2024-01-{day:02} 10:00 CET" for day in range(1, 31)])


def test_years_of_two_digits(column):
    with pytest.raises(rs.RulesureError, match="the day, and not the year, comes first"):
        column(["29/02/24"])
    with pytest.warns(rs.Notice, match="1969 to 2068"):
        assert column(["29/02/24", "1-Mar-99"], day_first=True) == [DAY, datetime.date(1999, 3, 1)]


@pytest.mark.parametrize("form", ["A{}", "{}A", "{}-99", "555-01{}", "10.0.0.{}", "1.2.{}", "{} Main Street", "{}:30"])
def test_codes_are_text(column, form):
    cells = [form.format(k) for k in range(100)]
    assert column(cells) == cells


@pytest.mark.parametrize(("form", "kind"), [("{}", "number"), ("{},5", "number"), ("{:02}/01/2024", "date")])
@pytest.mark.parametrize("n_strays", [1, 900])
def test_stray_cells_are_named_and_options_settle_them(column, form, kind, n_strays):
    cells = [*map(form.format, range(1, 31))]
    dirty = [*cells, *["unknown"] * n_strays]
    with pytest.raises(
        rs.RulesureError, match=f"'c' should hold a {kind}, but row 31 holds 'unknown'.*--type c={kind}"
    ):
        column(dirty)
    clean = column(cells) + [None] * n_strays
    assert column(dirty, missing="unknown") == clean
    with pytest.warns(rs.Notice, match="as missing: row 31 holds 'unknown'"):
        assert column(dirty, types={"c": kind}) == clean
    assert column(dirty, types={"c": "text"}) == column(dirty, allow_text=True) == dirty


@pytest.mark.parametrize("unit", ["%", " kg"])
def test_a_unit_is_dropped_only_when_asked(column, unit):
    cells = [f"{k}{unit}" for k in range(30)]
    with pytest.raises(rs.RulesureError, match=f"--type c=number to read the numbers without '{unit.strip()}'"):
        column(cells)
    assert column(cells, types={"c": "number"}) == list(range(30))


@pytest.mark.parametrize(
    ("cells", "notice"),
    [
        (["0", "1"] * 20 + ["x"], "read column 'c' as text, since row 41 holds 'x'"),
        (["5", "17", "3", "n.a."], "read column 'c' as text, since row 4 holds 'n.a.'"),
        (["5", "17", "007"], "read column 'c' as codes, since row 3 holds '007'"),
        (["Rome", "ROME", "Lyon"], "'Rome' and 'ROME' count as two values"),
    ],
)
def test_a_column_does_not_turn_into_categories_unnoticed(column, cells, notice):
    with pytest.warns(rs.Notice, match=re.escape(notice)):
        assert column(cells) == cells


@pytest.mark.parametrize("content", ["a;b\n0,5;0.5\n", 'a,b\n"1.234,5",1\n'])
def test_a_spelling_that_a_few_rows_would_not_show_brings_a_notice(read, content):
    with pytest.warns(rs.Notice, match="file to score"):
        read(content)


def test_forced_types(read, tmp_path):
    types = {"A": "text", "b": "number", "c": "boolean", "d": "date"}
    assert read("a,b,c,d\n7,007,Yes,20240229\n", types=types).row(0) == ("7", 7, True, DAY)
    with pytest.raises(rs.RulesureError, match="no cell of column 'b' is a number"):
        read("a,b\n1,x\n", types={"b": "number"})
    pl.DataFrame({"a": 7.0, "b": "007", "c": 1, "d": "29.02.2024", "e": "1"}).write_parquet(tmp_path / "t.parquet")
    assert rs.read_table(tmp_path / "t.parquet", types=types).row(0) == ("7", 7, True, DAY, "1")


def test_a_column_that_is_vouched_for_is_no_identifier():
    X, y = pl.DataFrame({"rank": range(100), "other": [0, 1] * 50}), [0] * 30 + [1] * 70
    model = rs.RuleVotingClassifier().fit(vouching_for(X, ["rank"]), y).model_
    assert [column.name for column in model.used_columns] == ["rank"]


def test_labels_in_another_case_or_spacing_are_one_class(saved):
    with pytest.warns(rs.Notice, match="counted 'BAD' as 'bad', 'Very  good.' as 'very good'.* --type y=text"):
        labels = unify_labels(pl.Series("y", ["BAD", "bad", "bad", "very good", "very good", "Very  good.", " ", None]))
    assert labels.to_list() == ["bad"] * 3 + ["very good"] * 3 + [None] * 2
    assert unify_labels(pl.Series(["BAD", "A", "new"]), ["bad", "a", "A"]).to_list() == ["bad", "A", "new"]
    file = TableFile(saved("x,y\n1,a\n2,A\n"), Reading(types={"y": "text"}))
    assert file.labels(file.cells()["y"]).to_list() == ["a", "A"]


def test_a_name_in_another_case_finds_the_only_column_like_it():
    assert [match_column(["Risk", "ab", "AB"], name) for name in (" risk", "AB")] == ["Risk", "AB"]
    with pytest.raises(rs.RulesureError, match="no column 'Ab'"):
        match_column(["ab", "AB"], "Ab")
