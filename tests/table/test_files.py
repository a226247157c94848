"""The layout of text files."""

import gzip

import polars as pl
import pytest
import twins
from polars.testing import assert_frame_equal

import rulesure as rs
from rulesure.table.files import write_batches


@pytest.mark.parametrize("name", ["t.csv", "t.csv.gz", "t.tsv", "t.parquet", "t[1]*.csv", "t[1]*.parquet"])
def test_a_file_gives_back_its_frame(tmp_path, name):
    X, _ = twins.loans()
    assert write_batches([X[:99], X[99:]], tmp_path / name) == X.height
    assert_frame_equal(rs.read_table(tmp_path / name), X)


@pytest.mark.parametrize(
    "content",
    [
        "a,b,c\n1,x,0.5\n2,y,1.5",
        "\ufeffa,b,c\r\n1,x,0.5\r\n2,y,1.5\r\n",
        "a,b,c\r1,x,0.5\r2,y,1.5\r",
        "a,b,c\r\n1,x,0.5\r2,y,1.5\n",
        '"a","b","c"\n"1","x","0.5"\n"2","y","1.5"\n',
        ' a , b, "c"\n 1 , "x",0.5\n2,y , 1.5\n',
        "\n\na,b,c\n\n1,x,0.5\n  \n,,\n2,y,1.5\n\n,,\n\n",
        "a,b,c,\n1,x,0.5,\n2,y,1.5,\n",
        "a,b,c\n1,x,0.5,\n2,y,1.5,\n",
        ",a,,b,c\n,1,,x,0.5\n,2,,y,1.5\n",
        "a;b;c\n1;x;0,5\n2;y;1,5\n",
        'a,b,c\n1,x,"0,5"\n2,y,"1,5"\n',
        "sep=:\na:b:c\n1:x:0.5\n2:y:1.5\n",
        "a\tb\tc\n1\tx\t0,5\n2\ty\t1,5\n",
        "a|b|c\n1|x|0.5\n2|y|1.5\n",
        "  a  b c\n  1  x\t0.5 \n  2  y 1.5\n",
        '"a" "b" "c"\n1 "x" 0.5\n2  "y" 1.5\n',
        "a b c\n1 x 0,5\n2 y 1,5\n",
        "Loans in March\n\na,b,c\n1,x,0.5\n2,y,1.5\n",
        "Loans, March;;\n;;\na;b;c\n1;x;0,5\n2;y;1,5\n",
        '"Loans" of March\na,b,c\n1,x,0.5\n2,y,1.5\n',
        gzip.compress(b"a,b,c\n1,x,0.5\n2,y,1.5\n", mtime=0),
        *("\ufeffa\tb\tc\n1\tx\t0.5\n2\ty\t1.5\n".encode(name) for name in ("utf-16-le", "utf-16-be", "utf-32-le")),
    ],
)
def test_forms_of_one_table(read, content):
    assert read(content).to_dict(as_series=False) == {"a": [1, 2], "b": ["x", "y"], "c": [0.5, 1.5]}


@pytest.mark.parametrize(
    ("content", "message", "options"),
    [
        ("имя;b\nда;1\n".encode("cp1251"), "not UTF-8 .*--encoding", {"encoding": "cp1251"}),
        ("имя,b\nда,1\n".encode("utf-16-le"), "not UTF-8 .*--encoding", {"encoding": "utf-16-le"}),
        ("X1,X2\nимя,b\nда,1\n", r"line 1 \(X1, X2\) and line 2 .*--skip-rows 1", {"skip_rows": 1}),
    ],
)
def test_the_message_names_the_option_that_settles_it(read, content, message, options):
    with pytest.raises(rs.RulesureError, match=message):
        read(content)
    assert read(content, **options).to_dict(as_series=False) == {"имя": ["да"], "b": [1]}


@pytest.mark.parametrize(
    "content", ["85,x\n86,y\n", "?,x\n86,x\n", "p,x\ne,x\np,y\n", "1.5 2\n3 4\n", ",5\n1,2\n3,4\n"]
)
def test_a_first_line_that_may_be_data_is_not_taken_for_names(read, content):
    with pytest.raises(rs.RulesureError, match=r"line 1 .* --no-header .* --header"):
        read(content)
    table = read(content, header=False)
    assert (table.columns, table.height) == (["column_1", "column_2"], content.count("\n"))
    assert read(content, header=True).height == table.height - 1


@pytest.mark.parametrize("header", ["0,1,2,y", "2021,2022,2023,y", "a,2nd,3,y", ",a,b,c"])
def test_numbers_among_the_names(read, header):
    assert read(f"{header}\n5,6,7,8\n").rows() == [(5, 6, 7, 8)]


def test_names(read):
    assert read(',"a""b",^c$,*,\n1,2,3,4,5\n').columns == ["column_1", 'a"b', "^c$", "*", "column_5"]
    with pytest.warns(rs.Notice, match="several columns are named 'a'; the second is read as 'a_3'"):
        assert read("a, a,a_2,a\n1,2,3,4\n").columns == ["a", "a_3", "a_2", "a_4"]


@pytest.mark.parametrize(
    ("content", "rows"),
    [
        ('a,b\n5" nail,2\n3" nail,4\n', [('5" nail', 2), ('3" nail', 4)]),
        ('a,b\n"x\n\ny",2\n\nz,4\n', [("x\n\ny", 2), ("z", 4)]),
        ("a,b\nx^,2\ny\n", [("x^", 2), ("y", None)]),
        ("a,b,c\np|q,2,3\nr|s,4\n", [("p|q", 2, 3), ("r|s", 4, None)]),
        ("city\nNew York\n\nLyon\nRome\n", [("New York",), (None,), ("Lyon",), ("Rome",)]),
        ("a,b\n", []),
        ("a,b\nTotal,1\nPart,2\nTotal,3\n", [("Total", 1), ("Part", 2), ("Total", 3)]),
    ],
)
def test_awkward_rows(read, content, rows):
    assert read(content).rows() == rows


@pytest.mark.parametrize("footer", ["Total,3", '"TOTAL:","3"\n,\n', "```", "\n(2 rows affected)"])
def test_a_footer_is_left_out(read, footer):
    with pytest.warns(rs.Notice, match="left out the last row"):
        assert read(f"a,b\nx,1\ny,2\n{footer}\n").rows() == [("x", 1), ("y", 2)]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("\n\n", "is empty"),
        ('a,b\n1,2\n"x,2\n3,4\n', "double quote .* line 3;"),
        ("a,b\n" + "1,2\n" * 200 + "1,2,3\n", "line 202 has 3 cells, but the table has 2 columns"),
        ("a,b\n" + "1,2\n" * 200 + "1,2,\n", "line 202 has 3 cells"),
        ("a b\n" + "1 2\n" * 200 + "1\n", "line 202 has 1 cell,"),
        (b"a,b\n" + b"1,2\n" * 50_000 + b"caf\xe9,2\n", r"not UTF-8 text near .*caf\\xe9"),
        (b"PK\x03\x04\x14\x00\x00\x00\x08\x00\x93\xfe\n,,,\xff", "not a workbook"),
        (gzip.compress(b"a,b\n1,2\n" * 99, mtime=0)[:-20], "cut short"),
        (b"PAR1\x15" + b"x" * 30 + b"PAR1", "cannot read"),
        ('[{"a": 1}]', "is JSON"),
        ("a," * 100_000 + "b\n", "100,001 columns; the limit is 100,000"),
    ],
    ids=lambda given: str(given)[-30:],
)
def test_a_file_that_cannot_be_read_gets_one_line_with_the_cause(read, content, message):
    with pytest.raises(rs.RulesureError, match=message) as caught:
        read(content)
    assert "\n" not in str(caught.value)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"separator": "::"}, "one punctuation mark"),
        ({"decimal": "dot"}, "point or comma"),
        ({"encoding": "klingon"}, "no encoding"),
        ({"encoding": "base64"}, "no encoding"),
        ({"header": 0}, "True or False"),
        ({"skip_rows": -1}, "whole number"),
        ({"skip_rows": 9}, "is empty below"),
        ({"missing": ["-999"]}, "is a number"),
        ({"types": {"a": "colour"}}, "number, text"),
        ({"types": {"aa": "text"}}, "did you mean 'a'"),
    ],
)
def test_bad_options(read, options, message):
    with pytest.raises(rs.RulesureError, match=message):
        read("a,b\n1,2\n", **options)


def test_a_long_cell(read):
    assert read(pl.DataFrame({"a": [1, 2], "b": ["x" * 200_000, "y"]}).write_csv())["b"].str.len_chars()[0] == 200_000


@pytest.mark.parametrize(
    "content",
    [
        "shop,sum\nTotal Wine,1\nDeli,2\nTotal,3\n",
        'shop,sum\nBar,"1,000.5"\nDeli,2\nTotal,"1,002.5"\n',
        "shop;sum\nBar;1,5\nDeli;2\nSumme;3,5\n",
        "shop,city,mean\nBar,Bern,1\nDeli,Oslo,2\nTotal,,1.5\n",
        "id,mean\n1,1\n2,2\nTotal,1.5\n",
    ],
)
@pytest.mark.parametrize("block_bytes", [8, 2**23])
def test_totals_are_known_by_a_sum_a_gap_or_their_place(read, content, block_bytes, monkeypatch):
    monkeypatch.setattr("rulesure.table.files.delimited.BLOCK_BYTES", block_bytes)
    with pytest.warns(rs.Notice, match="left out the last row"):
        assert read(content).height == 2


@pytest.mark.parametrize("above", ["", "partial,900\npartial,700\n"])
def test_a_last_claim_for_a_total_loss_is_a_row(read, above):
    with pytest.warns(rs.Notice, match="kept the last row"):
        assert read(f"loss,amount\n{above}total,8000\n").row(-1) == ("total", 8000)


def test_a_stray_cell_does_not_make_namibia_missing(read):
    table = read("country,n\n" + "DE,1\nNA,1\nUS,1\n" * 10 + "us.,1\nunknown,1\n", allow_text=True)
    assert (table["country"] == "NA").sum() == 10
    assert read("answer,n\n" + "OK,1\nNA,1\nlate,1\n" * 10)["answer"].null_count() == 10


def test_decimals_with_zeros_in_front_get_a_notice(read):
    with pytest.warns(rs.Notice, match="row 2 holds '038.9'; pass --type icd=text"):
        assert read("icd,n\n0.5,1\n038.9,1\n")["icd"].to_list() == [0.5, 38.9]


def test_a_folder_loses_no_part_unnoticed(saved):
    for name, content in {"1.csv": "a,b\n1,2\n", "2.txt": "a,b\n3,4\n", "README.md": "# Loans", "log": "ok"}.items():
        folder = saved(content, f"parts/{name}").parent
    with pytest.warns(rs.Notice, match="not like its tables: 'log'$"):
        assert rs.read_table(folder).rows() == [(1, 2), (3, 4)]
