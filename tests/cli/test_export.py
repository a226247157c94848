import json
import runpy
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import polars as pl
import pytest
import twins

import rulesure as rs

MODEL = Path(__file__).parents[1] / "rules" / "vote_version_1.json"


@pytest.fixture(scope="module")
def table():
    return rs.read_table(twins.THYROID)


@pytest.mark.parametrize("cutoff", [[], ["--cutoff", 0.02], ["--cutoff", 0.999, "--class", "negative"]])
def test_the_query_gives_what_predict_writes(command, table, tmp_path, cutoff):
    assert command("predict", MODEL, twins.THYROID, "-o", tmp_path / "out.csv", *cutoff)[0] == 0
    expected = rs.read_table(tmp_path / "out.csv")
    code, sql, told = command("export", MODEL, "--to", "sql", "--table", "patients", *cutoff)
    assert (code, told) == (0, "")
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute(f"CREATE TABLE patients ({', '.join(map(json.dumps, table.columns))})")
        database.executemany(f"INSERT INTO patients VALUES ({', '.join('?' * table.width)})", table.rows())
        found = pl.read_database(sql, database, infer_schema_length=None)
    assert found.columns == expected.columns
    assert found["prediction"].to_list() == expected["prediction"].to_list()
    assert (found[:, -1] - expected[:, -1]).abs().max() < 1e-12


def test_python_and_polars_files_run(command, table, tmp_path):
    expected = rs.load(MODEL).predict(table).tolist()
    for to in "python", "polars":
        path = tmp_path / f"as_{to}.py"
        assert command("export", MODEL, "--to", to, "-o", path) == (0, "", f"wrote {path}\n")
    predict, answers = (
        runpy.run_path(tmp_path / "as_python.py")["predict"],
        runpy.run_path(tmp_path / "as_polars.py")["answers"],
    )
    assert [predict(row)["prediction"] for row in table.to_dicts()] == expected
    assert table.with_columns(answers()).unnest("answers")["prediction"].to_list() == expected


def test_every_option_reaches_the_query(command):
    flags = (
        "--dialect postgres --table a.b --keep age --keep TSH --fold-case --no-probabilities --rule-columns --prefix p_"
    )
    options = {"keep": ["age", "TSH"], "fold_case": True, "probabilities": False, "rule_columns": True, "prefix": "p_"}
    assert command("export", MODEL, *flags.split())[1] == rs.load(MODEL).to_sql(
        dialect="postgres", table="a.b", **options
    )


def test_json(command, tmp_path):
    text, path = rs.load(MODEL).to_markdown(), tmp_path / "model.md"
    printed = json.loads(command("export", MODEL, "--to", "markdown", "--json")[1])
    assert printed == {"to": "markdown", "output": None, "text": text}
    assert json.loads(command("export", MODEL, "--to", "markdown", "--json", "-o", path)[1])["output"] == str(path)
    assert path.read_text(encoding="utf-8") == text


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--to", "java"], "'java' is not one of"),
        (["--dialect", "oracle"], "there is no dialect 'oracle'"),
        (["--to", "python", "--table", "t"], "--table does not apply to --to python"),
        (["--to", "markdown", "--no-probabilities"], "--no-probabilities does not apply to --to markdown"),
        (["--class", "negative"], "give both"),
        (["--cutoff", "0"], "cutoff must be above 0"),
        (["--cutoff", "0.5", "--class", "nope"], "there is no class 'nope'"),
    ],
)
def test_a_refusal_is_one_line_and_leaves_the_output_alone(command, tmp_path, arguments, message):
    (tmp_path / "out").write_text("before")
    code, printed, told = command("export", MODEL, "-o", tmp_path / "out", *arguments)
    assert (code, printed, told.count("\n")) == (2, "", 1)
    assert message in told
    assert (tmp_path / "out").read_text() == "before"


def test_the_model_is_never_replaced(command, tmp_path):
    path = shutil.copy(MODEL, tmp_path / "model.json")
    (tmp_path / "link").symlink_to(path)
    code, _, told = command("export", path, "-o", tmp_path / "link")
    assert code == 2
    assert "is an input" in told
    assert path.read_bytes() == MODEL.read_bytes()


def test_export_is_light():
    script = (
        "import sys; from rulesure.cli import run\n"
        "for to in 'sql', 'python', 'polars', 'markdown': assert run(['export', sys.argv[1], '--to', to]) == 0\n"
        "print(*sys.modules)"
    )
    modules = subprocess.check_output([sys.executable, "-c", script, MODEL]).splitlines()[-1].decode().split()
    assert "rulesure.rules.export.sql" in modules
    assert not {"numba", "sklearn", "scipy", "polars", "pandas"}.intersection(modules)
