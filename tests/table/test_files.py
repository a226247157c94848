import datetime
import gzip
import re

import polars as pl
import pytest
import twins
from polars.testing import assert_frame_equal

import rulesure as rs
from rulesure.table.files import write_batches


@pytest.fixture
def read(tmp_path):
    def call(content, name="table.csv", **options):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return rs.read_table(tmp_path / name, **options)

    return call


def one_column(cells):
    return pl.DataFrame({"c": cells, "other": 1}).write_csv()


@pytest.mark.parametrize("name", ["t.csv", "t.csv.gz", "t.parquet", "t[1]*.csv"])
def test_a_file_gives_the_same_model_as_its_frame(tmp_path, name):
    X, y = twins.loans()
    write_batches([X[:99], X[99:]], tmp_path / name)
    assert_frame_equal(rs.read_table(tmp_path / name), X)
    assert (
        rs.RuleVotingClassifier().fit(rs.read_table(tmp_path / name), y).model_
        == rs.RuleVotingClassifier().fit(X, y).model_
    )


@pytest.mark.parametrize(
    "content",
    [
        "a,b\n1,x\n2,y",
        "\ufeffa,b\r\n1,x\r\n2,y\r\n",
        '"a","b"\n"1","x"\n"2","y"\n',
        " a , b\n 1 , x\n2,y \n",
        "a,b\n1,x\n2,y\n\n,\n\n",
        "\n\na,b\n1,x\n2,y\n",
        gzip.compress(b"a,b\n1,x\n2,y\n"),
    ],
)
def test_forms_of_one_csv_file(read, content):
    assert read(content).to_dict(as_series=False) == {"a": [1, 2], "b": ["x", "y"]}


def test_names(read):
    assert read(',"a""b",^c$,*,\n1,2,3,4,5\n').columns == ["column_1", 'a"b', "^c$", "*", "column_5"]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1", "NA", "?", "", "+2"], [1, None, None, None, 2]),
        (["1"] * 999 + ["1.5"], [1.0] * 999 + [1.5]),
        (["1e3", "-inf"], [1000.0, float("-inf")]),
        (["9007199254740993"], [2**53 + 1]),
        (["TRUE", "false", "null"], [True, False, None]),
        (["NA", "US", "DE"], ["NA", "US", "DE"]),
        (["NA", "yes", "None"], [None, "yes", "None"]),
        (["1", "2", "many"], ["1", "2", "many"]),
        (["36 mo", "60 mo"], ["36 mo", "60 mo"]),
        (["2024-02-29", ""], [datetime.date(2024, 2, 29), None]),
        (
            ["2024-02-29", "2024-02-29T00:00:00Z", "2024-02-29 02:00+02:00", "2024-02-29 02:00:00.0+02"],
            [datetime.datetime(2024, 2, 29)] * 4,
        ),
    ],
    ids=lambda cells: str(cells[-2:]),
)
def test_a_column_is_typed_by_all_of_its_cells(read, cells, expected):
    assert repr(read(one_column(cells))["c"].to_list()) == repr(expected)


@pytest.mark.parametrize(
    "form", ["{},234.50", "{},5", "1.{:03},5", "{} 000", "${}", "{} €", "{}%", "({})", "{}-", "−{}", "{} kg"]
)
def test_formatted_numbers_are_not_taken_for_text(read, form):
    content = one_column(["5", *map(form.format, range(1, 29))])
    with pytest.raises(
        rs.RulesureError, match=f"'c' should hold a number .* row 2 holds '{re.escape(form.format(1))}'"
    ):
        read(content)
    assert read(content, allow_text="c")["c"][1] == form.format(1)


@pytest.mark.parametrize(
    "form", ["{}/01/2024", "1/{}/24 9:30", "{}.01.2024", "2024/01/{}", "{}-Jan-24", "March {}, 2024"]
)
def test_formatted_dates_are_not_taken_for_text(read, form):
    with pytest.raises(rs.RulesureError, match="'c' should hold a date written as 2024-01-31, but row 1"):
        read(one_column([form.format(day) for day in range(1, 29)]))


@pytest.mark.parametrize("form", ["A{}", "{}A", "{}-99", "555-01{}", "10.0.0.{}", "1.2.{}", "{} Main Street", "{}:30"])
def test_codes_are_text(read, form):
    assert read(one_column([form.format(k) for k in range(100)]))["c"].dtype == pl.String


@pytest.mark.parametrize(("form", "wanted"), [("{}", "a number"), ("2024-01-{:02}", "a date")])
def test_a_stray_cell_is_named(read, form, wanted):
    with pytest.raises(rs.RulesureError, match=f"'c' should hold {wanted}, but row 31 holds 'unknown'"):
        read(one_column([*map(form.format, range(1, 31)), "unknown"]))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("\n\n", "is empty"),
        ("a;b\n1;2\n", "separated by semicolons"),
        ('"a";"b"\n1;2\n', "semicolons|commas between"),
        ("a\tb\n1\t2\n", "separated by tabs"),
        ("a;b\n1,5;2\n", "commas between cells"),
        ("Loans in March\na,b\n1,2\n", "names on its first line"),
        ("a,b\r1,2\r", "carriage return"),
        ("a, a\n1,2\n", "2 columns are named 'a'"),
        ('a,b\n5" nail,2\n3,4\n', "double quote"),
        ('a,b\n"x,2\n3,4\n', "double quote"),
        ("é,b\n1,2\n".encode("latin-1"), "not UTF-8"),
        ("a,b\né,2\n".encode("latin-1"), "not UTF-8"),
        ("a,b\n1,2\n".encode("utf-16"), "not UTF-8"),
        ("a,b\n1,2\n".encode("utf-16-le"), "not UTF-8"),
        (b"PK\x03\x04\x14\x00\x00\x00\x08\x00\x93\xfe\n,,,\xff", "not UTF-8"),
        (gzip.compress(b"a,b\n1,2\n" * 99, mtime=0)[:-20], "cannot read"),
    ],
)
def test_a_file_that_cannot_be_read_gets_one_line_with_the_cause(read, content, message):
    with pytest.raises(rs.RulesureError, match=message) as caught:
        read(content)
    assert "\n" not in str(caught.value)


def test_a_damaged_parquet_file(read):
    with pytest.raises(rs.RulesureError, match="cannot read"):
        read(b"PAR1" + b"x" * 30 + b"PAR1", "table.parquet")
