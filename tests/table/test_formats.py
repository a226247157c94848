"""Excel and ARFF."""

import datetime
import gzip
from pathlib import Path

import polars as pl
import pytest
import twins
import xlsxwriter
from polars.testing import assert_frame_equal

import rulesure as rs

DAY = datetime.date(2024, 2, 29)


@pytest.fixture
def workbook(tmp_path):
    def call(corner=(0, 0), **sheets):
        with xlsxwriter.Workbook(tmp_path / "t.xlsx", {"default_date_format": "yyyy-mm-dd"}) as book:
            for name, rows in sheets.items():
                sheet = book.add_worksheet(name)
                for number, row in enumerate(rows, corner[0]):
                    sheet.write_row(number, corner[1], row)
        return tmp_path / "t.xlsx"

    return call


def test_a_sheet_gives_back_its_frame(workbook):
    X, _ = twins.loans()
    rows = [["Loans in March"], [], X.columns, *X[:9].rows(), [], *X[9:].rows()]
    assert_frame_equal(rs.read_table(workbook((2, 1), Loans=rows, Notes=[["Read me"]])), X, rel_tol=1e-15, abs_tol=0)


def test_cells_of_a_sheet(workbook):
    rows = [
        ["day", "moment", "time", "zip", "mixed", "text", "^none$"],
        [DAY, datetime.datetime(2024, 2, 29, 3, 4), datetime.time(3, 4), "01234", 1.5e-12, "1 234", None],
        [DAY, DAY, None, 90210, "n/a", " 5", None],
        ["Total", None, None, None, 7],
    ]
    with pytest.warns(rs.Notice, match="left out the last row"):
        assert rs.read_table(workbook(Sheet=rows)).rows() == [
            (DAY, rows[1][1], rows[1][2], "01234", 1.5e-12, 1234, None),
            (DAY, datetime.datetime(2024, 2, 29), None, "90210", None, 5, None),
        ]


def test_the_old_format_of_excel():
    rows = rs.read_table(Path(__file__).with_name("loans.xls")).rows()
    assert rows == [(1.5, "Zürich", DAY), (2, "Омск", datetime.date(2024, 3, 1))]


def test_a_sheet_is_never_guessed(workbook):
    path = workbook(Old=[["a", "b"], [1, 2]], New=[["a", "b"], [3, 4]], Empty=[])
    with pytest.raises(rs.RulesureError, match=r"several sheets; pass --sheet with one of 'Old', 'New'$"):
        rs.read_table(path)
    assert [rs.read_table(path, sheet=sheet).row(0) for sheet in ("new", 2, "1")] == [(3, 4), (3, 4), (1, 2)]
    for sheet, message in ("Newer", "no sheet 'Newer'"), (0, "no sheet 0"), ("Empty", "is empty"):
        with pytest.raises(rs.RulesureError, match=message):
            rs.read_table(path, sheet=sheet)


def test_the_header_of_a_sheet(workbook):
    path = workbook((1, 0), Sheet=[["X1", "X2"], ["a", "b"], [1, 2], [3, 4]])
    with pytest.raises(rs.RulesureError, match="--skip-rows 2"):
        rs.read_table(path)
    assert rs.read_table(path, skip_rows=2).to_dict(as_series=False) == {"a": [1, 3], "b": [2, 4]}
    assert rs.read_table(path, skip_rows=3, header=False).rows() == [(1, 2), (3, 4)]
    assert rs.read_table(workbook(Sheet=[["a", "b"]])).shape == (0, 2)


ARFF = r"""% a comment
@RELATION loans
@attribute 'the amount' REAL
@attribute grade{1, 2,'3 +'} % nominal
@attribute note string
@attribute opened date "yyyy-MM-dd"

@data
1.234, 2, 'it\'s, 5%', 2024-02-29
% another
?,'3 +',"x",? % the end
{2 'a, b', 3 2024-02-29}
"""


@pytest.mark.parametrize(
    ("name", "content"), [("t.arff", ARFF), ("t.ARFF.gz", gzip.compress(ARFF.encode()))], ids=[0, 1]
)
def test_arff(read, name, content):
    table = read(content, name)
    assert table.schema == {"the amount": pl.Float64, "grade": pl.String, "note": pl.String, "opened": pl.Date}
    assert table.rows() == [(1.234, "2", "it's, 5%", DAY), (None, "3 +", "x", None), (0, "1", "a, b", DAY)]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("@data", "", "line 9 should be @relation, @attribute or @data"),
        ("note string", "note relational", "line 5 .* relational"),
        ("1.234, ", "", "line 9 has 3 cells, but 4 are declared"),
        ('"x"', '"x', "quote is out of place on line 11"),
        ("{2", "{4", "line 12 is not a sparse row"),
        ("1.234", "many", "'the amount' should hold a number, but row 1 holds 'many'"),
    ],
)
def test_a_damaged_arff_file(read, old, new, message):
    with pytest.raises(rs.RulesureError, match=message):
        read(ARFF.replace(old, new), "t.arff")


def test_a_word_among_a_sheets_numbers_is_no_gap(workbook):
    rows = [["children", "n"], *([n, 1] for n in range(20)), ["NA", 1]]
    assert rs.read_table(workbook(Sheet=rows))["children"].to_list() == [*range(20), None]
    with pytest.raises(rs.RulesureError, match="row 22 holds 'None'"):
        rs.read_table(workbook(Sheet=[*rows, ["None", 1]]))


def test_a_sheets_last_row_of_the_category_total_stays(workbook):
    rows = [["loss", "amount"], ["total", 1], ["partial", 2], ["total", 3]]
    assert rs.read_table(workbook(Sheet=rows)).height == 3


def test_numbers_beside_text_stay_exact_in_a_table_that_starts_further_right(workbook):
    rows = [["a", "b", "c"], [5, 7, 1.5e-12], [6, 8, "?"]]
    assert rs.read_table(workbook((0, 2), Sheet=rows)).rows() == [(5, 7, 1.5e-12), (6, 8, None)]
