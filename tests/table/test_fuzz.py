"""Seeded property tests of the parsers, against Python's own readers and formats."""

import contextlib
import csv
import datetime
import io

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import rulesure as rs
from rulesure.table.cells.dates import Dates
from rulesure.table.cells.numbers import Numbers
from rulesure.table.files import Reading, TableFile, delimited

pytestmark = pytest.mark.filterwarnings("ignore::rulesure.Notice")
AWKWARD = "a1,;\t\"'\\%{}? \r\né"
TABLES = st.lists(st.lists(st.text(AWKWARD, max_size=4), min_size=3, max_size=3), max_size=8)


def stripped(rows):
    return [[(cell or "").strip() for cell in row] for row in rows]


@settings(max_examples=100)
@given(TABLES, st.sampled_from(",;\t"), st.sampled_from(["\n", "\r\n"]), st.integers(1, 60), st.booleans())
def test_written_rows_come_back_in_batches_of_any_size(saved, monkeypatch, rows, separator, end, size, quote_all):
    monkeypatch.setattr(delimited, "BLOCK_BYTES", size)
    rows = [[*row, "z"] for row in rows]
    quoting = csv.QUOTE_ALL if quote_all or end == "\n" else csv.QUOTE_MINIMAL
    csv.writer(text := io.StringIO(), delimiter=separator, lineterminator=end, quoting=quoting).writerows(
        ["abcd", *rows]
    )
    file = TableFile(saved(text.getvalue()), Reading(header=True, skip_rows=0))
    assert [[cell or "" for cell in row] for row in file.cells().rows()] == rows
    assert [cell or "" for cell in file.cells(["b"])["b"]] == [row[1] for row in rows]


@settings(max_examples=300)
@given(st.text('aa11,,,""  \r\n\n', max_size=30), st.sampled_from(", "), st.integers(1, 40))
def test_the_fast_reader_agrees_with_the_slow_one_on_any_text(saved, monkeypatch, text, separator, size):
    def outcome():
        try:
            file = TableFile(path, Reading(separator=separator, header=True, skip_rows=0))
            return stripped(file.cells().rows()), stripped(file.cells(["y"]).rows())
        except rs.RulesureError as error:
            return str(error)

    path = saved(separator.join("xyz") + "\n" + text)
    with monkeypatch.context() as patch:
        patch.setattr(delimited, "BLOCK_BYTES", size)
        fast = outcome()
    with monkeypatch.context() as patch:
        patch.setattr(delimited.Delimited, "_parse_fast", lambda *_: None)
        assert fast == outcome()


PIECES = [
    "1",
    "0",
    "234",
    ".",
    ",",
    ";",
    "/",
    "-",
    ":",
    " ",
    "\t",
    '"',
    "\n",
    "\n",
    "\r",
    "$",
    "e",
    "NA",
    "Jan",
    "2024",
]
ARFF_START = "@attribute b string\n@attribute c real\n@data\n"
ARFF_PIECES = ["@attribute a ", "real\n", "{x,'y'}\n", "date\n", "@data\n", *AWKWARD, "0 ", "{0 1}\n"]


@settings(max_examples=200)
@given(
    st.tuples(st.just("t.csv"), st.lists(st.sampled_from(PIECES), max_size=30).map("".join) | st.binary(max_size=30))
    | st.tuples(
        st.just("t.arff"), st.lists(st.sampled_from(ARFF_PIECES)).map(lambda pieces: ARFF_START + "".join(pieces))
    ),
    st.sampled_from([None, True, False]),
)
def test_any_file_is_read_or_refused(read, file, header):
    with contextlib.suppress(rs.RulesureError):
        table = read(file[1], file[0], header=header)
        assert table.height <= len(file[1])


@given(TABLES)
def test_arff_rows_come_back(saved, rows):
    def quoted(cell):
        return "'" + cell.replace("\\", "\\\\").replace("'", "\\'").replace("\n", "\\n").replace("\r", "\\r") + "'"

    dense = [", ".join(map(quoted, row)) for row in rows]
    sparse = ["{" + ",".join(f"{j} {quoted(cell)}" for j, cell in enumerate(row)) + "}" for row in rows]
    path = saved("\n".join([*(f"@attribute {name} string" for name in "abc"), "@data", *dense, *sparse]), "t.arff")
    assert list(map(list, TableFile(path).cells().rows())) == rows * 2


@given(
    st.lists(st.decimals(-(10**12), 10**12, places=3), min_size=1),
    st.sampled_from([".,", ". ", ".'", ",.", ",\u00a0", ",\u202f"]),
    st.sampled_from(["-{}", "−{}", "({})", "{}-"]),
    st.sampled_from(["", ","]),
)
def test_formatted_numbers_come_back(values, marks, negative, grouping):
    sizes = [f"{abs(value):{grouping}f}".translate(str.maketrans(".,", marks)) for value in values]
    cells = [negative.format(size) if value < 0 else size for value, size in zip(values, sizes, strict=True)]
    assert Numbers(marks[0])(pl.Series(cells)).to_list() == list(map(float, values))


@given(st.lists(st.text("0123456789.,-+e( )", max_size=7), min_size=20))
def test_a_number_that_python_reads_has_that_value_and_the_marks_mirror_each_other(cells):
    cells = [cell.strip() for cell in cells]
    point = Numbers(".")(pl.Series(cells)).to_list()
    for cell, value in zip(cells, point, strict=True):
        with contextlib.suppress(ValueError):
            assert value == float(cell)
    assert Numbers(",")(pl.Series([cell.translate(str.maketrans(".,", ",.")) for cell in cells])).to_list() == point


@given(
    st.lists(st.datetimes(datetime.datetime(1969, 1, 1), datetime.datetime(2068, 12, 31)), min_size=1),
    st.sampled_from(["%Y-%m-%d", "%Y/%m/%d", "%d.%m.%Y", "%m/%d/%Y", "%d/%m/%y", "%d-%b-%y", "%A, %B %d, %Y"]),
    st.sampled_from(["", "T%H:%M:%S", " %H:%M", " %I:%M:%S %p", " %H:%M:%S.%f"]),
)
def test_formatted_dates_come_back(moments, day, time):
    cells = [moment.strftime(day + time) for moment in moments]
    expected = [datetime.datetime.strptime(cell, day + time) for cell in cells]
    assert Dates(day_first=not day.startswith("%m"))(pl.Series(cells)).to_list() == expected
