"""Reading and writing in batches."""

import datetime
import errno
import io

import numpy as np
import polars as pl
import pytest
import twins
from polars.testing import assert_frame_equal

import rulesure as rs
from rulesure.rules.files import typed_for
from rulesure.table.files import Reading, TableFile, parquet, write_batches, write_stream

X, _ = twins.loans()


@pytest.mark.parametrize("name", ["t.csv", "t.csv.gz", "t.parquet"])
def test_batches_cover_the_table_in_order(tmp_path, monkeypatch, name):
    monkeypatch.setattr("rulesure.table.files.delimited.BLOCK_BYTES", 2000)
    monkeypatch.setattr(parquet, "_BATCH_BYTES", 1000)
    write_batches([X], tmp_path / name)
    file = TableFile(tmp_path / name)
    for columns in None, ["city", "AGE"]:
        cells, first_rows, done = zip(*file.batches(columns), strict=True)
        assert len(cells) > 3
        assert list(first_rows) == np.cumsum([0, *map(len, cells)])[:-1].tolist()
        assert (list(done), done[-1]) == (sorted(done), 1)
        assert_frame_equal(file.infer(pl.concat(cells)), X if columns is None else X["age", "city"])


@pytest.mark.parametrize("name", ["t.csv", "t.parquet"])
def test_no_rows_are_one_empty_batch(tmp_path, name):
    write_batches([X[:0]], tmp_path / name)
    assert [(cells.shape, *rest) for cells, *rest in TableFile(tmp_path / name).batches()] == [((0, X.width), 0, 1)]


def test_a_long_row_is_noticed_whichever_columns_are_read(saved):
    with pytest.raises(rs.RulesureError, match="line 202 has 4 cells"):
        TableFile(saved("a,b,c\n" + "1,2,3\n" * 200 + "1,2,3,4\n")).cells(["a"])


def test_a_folder_and_a_glob(saved, tmp_path):
    for name, content in {"p10.csv": "b;a\nz;3\n", "p2.csv": "a,b\n1,x\n2,y\n", "p3.csv": "a,b\n"}.items():
        saved(content, f"in/{name}")
    for name in "README.md", "_SUCCESS", ".p1.csv", "_temporary/p1.csv":
        saved("junk", f"in/{name}")
    for path in "in", "in/p*.csv", "i?":
        assert rs.read_table(tmp_path / path).rows() == [(1, "x"), (2, "y"), (3, "z")]
    with pytest.raises(rs.RulesureError, match="no file matches"):
        TableFile(tmp_path / "in/*.parquet")
    saved("a,c\n1,2\n", "in/p4.csv")
    with pytest.raises(rs.RulesureError, match=r"p2.csv and .*p4.csv .* only the first has a column 'b'"):
        TableFile(tmp_path / "in")


def test_hive_partitions_and_types_that_differ(tmp_path):
    parts = {"year=2023/city=New%20York": 1, "year=2024/city=__HIVE_DEFAULT_PARTITION__": 0.5, "year=2025/city=X": None}
    for folder, value in parts.items():
        (tmp_path / folder).mkdir(parents=True)
        pl.DataFrame({"x": [value]}).write_parquet(tmp_path / folder / "0.parquet")
    assert rs.read_table(tmp_path).rows() == [(1.0, 2023, "New York"), (0.5, 2024, None), (None, 2025, "X")]
    assert TableFile(tmp_path).cells(["year"]).rows() == [(2023,), (2024,), (2025,)]
    pl.DataFrame({"x": ["a"]}).write_parquet(tmp_path / "z.parquet")
    with pytest.raises(rs.RulesureError, match="'x' is of type Float64 in one and String in the other"):
        TableFile(tmp_path)


def model_of(**columns):
    return rs.parse_rules(
        " AND ".join(f"{name} IS NULL" for name in columns) + " -> b", pl.DataFrame(columns), ["a", "b"]
    )


def typed(model, path, **options):
    file = TableFile(path, Reading(**options))
    return pl.concat(
        [typed_for(model, file, b.cells, range(b.first_row, b.first_row + b.cells.height)) for b in file.batches()],
        how="vertical_relaxed",
    )


@pytest.mark.usefixtures("short_batches")
@pytest.mark.parametrize(
    ("unclear", "clear", "meaning", "contrary"),
    [
        ("1.234", "0,5", 1234, "0.5"),
        ("1.234", "0.5", 1.234, "0,5"),
        ("01/02/2024", "31/01/2024", datetime.date(2024, 2, 1), "01/31/2024"),
        ("01/02/2024", "01/31/2024", datetime.date(2024, 1, 2), "31/01/2024"),
    ],
)
def test_a_spelling_means_the_same_in_every_batch(saved, monkeypatch, unclear, clear, meaning, contrary):
    monkeypatch.setattr("rulesure.table.files.lines.HEAD_ROWS", 5)
    model = model_of(x=[meaning] * 2)

    def scored(*cells):
        return typed(model, saved("".join(f"{cell};note on it\n" for cell in ["X", *cells])), header=True)["x"]

    assert set(scored(*[unclear] * 12, clear, *[unclear] * 9).to_list()[::21]) == {meaning}
    with pytest.raises(rs.RulesureError, match=r"row 1 holds .* pass --d"):
        scored(*[unclear] * 3)
    with pytest.raises(rs.RulesureError, match=f"row 21 holds '{contrary}'.* --d"):
        scored(*[clear] * 20, contrary)


@pytest.mark.parametrize("form", ["csv", "parquet"])
@pytest.mark.parametrize(
    ("listed", "cell"), [("01234", "1234"), ("1234", "01234"), ("01234", "1234.0"), ("Köln", "KÖLN")]
)
def test_a_category_that_is_nearly_the_models_brings_a_notice(tmp_path, form, listed, cell):
    model = rs.parse_rules(f"zip = '{listed}' -> b", pl.DataFrame({"zip": [listed, "other"]}), ["a", "b"])
    getattr(pl.DataFrame({"zip": [cell, "5"], "x": [1, 2]}), f"write_{form}")(path := tmp_path / f"new.{form}")
    with pytest.warns(rs.Notice, match=f"column 'zip' holds '{cell}', which is not the model's '{listed}'"):
        assert model.cover(typed(model, path)).tolist() == [[False], [False]]
    if listed.isdigit():
        assert model.cover(typed(model, path, types={"zip": "number"})).tolist() == [[True], [False]]


DAY = datetime.date(2024, 1, 31)


@pytest.mark.parametrize(
    ("form", "cell", "meaning"),
    [
        ("csv", 1.0, True),
        ("csv", True, 1),
        ("parquet", 20240131, DAY),
        ("parquet", DAY, "2024-01-31"),
        ("parquet", datetime.time(12), datetime.time(12)),
        ("parquet", datetime.timedelta(1), datetime.timedelta(1)),
    ],
)
def test_a_column_saved_as_another_type_is_read_as_the_models(tmp_path, form, cell, meaning):
    getattr(pl.DataFrame({"x": [cell], "n": [1]}), f"write_{form}")(path := tmp_path / f"new.{form}")
    assert typed(model_of(x=[meaning] * 2), path)["x"].to_list() == [meaning]


def test_a_forced_type_never_empties_a_column(saved):
    serials = saved("x,n\n" + "".join(f"{45000 + day},1\n" for day in range(20)))
    with pytest.raises(rs.RulesureError, match="no cell of column 'x' is a date"):
        typed(model_of(x=[DAY] * 2), serials, types={"x": "date"})


@pytest.mark.parametrize(
    ("content", "encoding", "added"),
    [
        (";имя ;x\r\n0;Я;1,50\r\n1;;2\r\n", "cp1251", ";0,25"),
        ("\ufeffa\tx\n007\t1.50\n 7 \t2\n", "utf-16-le", "\t0.25"),
        ('\ufeffa,x\n"p,q",1.50\n"""",2\n', "utf-8", ",0.25"),
    ],
)
@pytest.mark.usefixtures("short_batches")
def test_the_output_is_written_as_the_input_was(saved, tmp_path, content, encoding, added):
    file = TableFile(saved(content.encode(encoding)), Reading(encoding=encoding))
    frames = [batch.cells.with_columns(p=0.25) for batch in file.batches()]
    header, *lines = content.splitlines()
    expected = [f"{header}{added[0]}p", *(line + added for line in lines)]
    write_batches(frames, tmp_path / "out.csv", like=file)
    assert (tmp_path / "out.csv").read_bytes().decode(encoding).splitlines() == expected
    write_stream(frames, stream := io.BytesIO(), like=file)
    assert stream.getvalue().decode() == "\n".join([*expected, ""]).lstrip("\ufeff")


@pytest.mark.parametrize("name", ["out.csv", "out.parquet"])
@pytest.mark.parametrize("stop", [rs.RulesureError("a stray cell"), KeyboardInterrupt()], ids=repr)
def test_an_output_appears_whole_or_not_at_all(tmp_path, name, stop):
    def frames():
        yield from [X] * 3
        raise stop

    with pytest.raises(type(stop)) as caught:
        write_batches(frames(), tmp_path / name)
    assert (caught.value, list(tmp_path.iterdir())) == (stop, [])


def test_a_full_disk_is_blamed_on_the_output(tmp_path, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("os.fsync", full)
    with pytest.raises(OSError, match=r"No space left on device: .*out\.csv"):
        write_batches([X], tmp_path / "out.csv")
    assert list(tmp_path.iterdir()) == []
