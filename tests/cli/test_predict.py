import csv
import io
import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import polars as pl
import pytest
import twins

import rulesure as rs

X, Y = twins.loans()
MODEL_FIELDS = ["prediction", "probability_bad", "probability_good"]


@pytest.fixture(scope="module")
def model():
    return rs.RuleVotingClassifier().fit(X, Y).model_


@pytest.fixture(autouse=True)
def _files(model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    model.save("model.json")
    X.write_csv("new.csv")
    X.write_parquet("new.parquet")


@pytest.mark.parametrize("table", ["new.csv", "new.parquet"])
@pytest.mark.parametrize("output", ["out.csv", "out.csv.gz", "out.parquet"])
def test_it_agrees_with_the_library(command, model, table, output):
    assert command("predict", "model.json", table, "-o", output) == (0, "", f"wrote 600 rows to {output}\n")
    result = rs.read_table(output)
    assert result.columns == [*X.columns, *MODEL_FIELDS]
    assert result["prediction"].to_list() == model.predict(X).tolist()
    assert (result[MODEL_FIELDS[1:]].to_numpy() == model.predict_proba(X)).all()


def test_cells_are_kept_as_they_are_and_columns_are_matched_by_name(command, model):
    odd = ["007", "1.50", "NA", "", " x ", "a,b", 'say "hi"', "two\nlines", "1e5", "TRUE", "\x1b[2J", "2" * 30] * 50
    cells = pl.read_csv("new.csv", infer_schema=False).with_columns(
        pl.col("amount") + "0", pl.col("age").fill_null("?")
    )
    cells = pl.DataFrame({"^id$": odd, "prediction": odd, **dict(reversed(cells.to_dict().items()))})
    cells.write_csv("odd.csv")
    header, *rows = csv.reader(io.StringIO(command("predict", "model.json", "odd.csv")[1]))
    assert header == [*cells.columns, *(f"{name}_2" for name in MODEL_FIELDS)]
    assert [row[:-3] for row in rows] == [[cell or "" for cell in row] for row in cells.rows()]
    assert [row[-3] for row in rows] == model.predict(X).tolist()


@pytest.mark.parametrize(
    "values", [["007", "7", "A1"], ["NA", "US", "DE"], ["True", "False", "maybe"], [" a", "b", "c"]]
)
def test_a_category_is_never_guessed_afresh(command, values):
    train = pl.DataFrame({"c": values * 30})
    rs.RuleVotingClassifier().fit(train, [0, 1, 2] * 30).model_.save("model.json")
    train[:2].write_csv("new.csv")
    assert [row["prediction"] for row in json.loads(command("predict", "model.json", "new.csv", "--json")[1])] == [0, 1]


def test_a_model_of_an_array_reads_columns_by_position(command):
    matrix, y = twins.numbers()
    model = rs.RuleVotingClassifier().fit(matrix, y).model_
    model.save("model.json")
    pl.DataFrame(matrix).write_csv("new.csv")
    assert command("predict", "model.json", "new.csv", "-o", "out.csv")[0] == 0
    assert (pl.read_csv("out.csv")["prediction"].to_numpy() == model.predict(matrix)).all()


def test_a_cutoff(command, model):
    rows = json.loads(command("predict", "model.json", "new.csv", "--cutoff", 0.9, "--class", "good", "--json")[1])
    assert [row["prediction"] for row in rows] == model.predict(X, cutoff=0.9, target_class="good").tolist()
    assert [row["prediction"] for row in rows] != model.predict(X).tolist()


def test_json_beside_a_file_is_a_summary(command):
    out = command("predict", "model.json", "new.csv", "-o", "out.csv", "--json")[1]
    assert json.loads(out) == {"output": "out.csv", "n_rows": 600, "added_columns": MODEL_FIELDS}


def test_no_rows(command):
    X[:0].write_csv("new.csv")
    assert command("predict", "model.json", "new.csv") == (0, ",".join(X.columns + MODEL_FIELDS) + "\n", "")


def test_a_class_that_a_spreadsheet_would_run_stays_text(command):
    rs.RuleVotingClassifier().fit(X, np.where(Y == "bad", "=1+1", "-1")).model_.save("model.json")
    rows = csv.DictReader(io.StringIO(command("predict", "model.json", "new.csv")[1]))
    assert {row["prediction"] for row in rows} == {"'=1+1", "-1"}


def test_an_input_is_never_replaced(command, tmp_path):
    (tmp_path / "link.csv").symlink_to("new.csv")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    for output in "new.csv", "link.csv", "model.json":
        code, _, err = command("predict", "model.json", "new.csv", "-o", output)
        assert (code, "is an input" in err) == (2, True)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("model.json short.csv", "no column 'age'"),
        ("model.json stray.csv", "'age' should hold a number, but row 3 holds 'old'"),
        ("model.json nested.parquet", "cannot print"),
        ("model.json nested.parquet -o out.csv", "cannot write"),
        ("new.csv model.json", "not a rulesure model"),
        ("none.json new.csv", "none.json: No such file"),
        ("model.json new.csv --class bad", "give both"),
        ("model.json new.csv --cutoff 2", "cutoff"),
        ("model.json new.csv --cutoff 0.5 --class ugly", "no class 'ugly'"),
    ],
)
def test_bad_input_gets_one_line(command, tmp_path, arguments, message):
    X.drop("age").write_csv("short.csv")
    X.with_columns(X["age"].cast(str).scatter(2, "old")).write_csv("stray.csv")
    X.with_columns(tags=pl.lit([1, 2])).write_parquet("nested.parquet")
    code, out, err = command("predict", *arguments.split())
    assert (code, out, err.count("\n")) == (2, "", 1)
    assert message in err
    assert not (tmp_path / "out.csv").exists()


def in_a_process(*arguments, encoding="utf-8", **options):
    environment = os.environ | {"PYTHONIOENCODING": encoding, "PYTHONUNBUFFERED": ""}
    command = [sys.executable, "-m", "rulesure", *arguments]
    return subprocess.run(command, env=environment, stderr=subprocess.PIPE, timeout=60, **options)


@pytest.mark.parametrize("arguments", ["predict model.json new.csv", "show model.json"])
def test_a_closed_pipe_ends_quietly(arguments):
    reading, writing = os.pipe()
    os.close(reading)
    with os.fdopen(writing, "wb") as pipe:
        result = in_a_process(*arguments.split(), stdout=pipe)
    assert (result.returncode, result.stderr) == (1, b"")


def test_without_utf8_text_is_escaped_and_data_is_still_utf8(tmp_path):
    shown = in_a_process("show", "model.json", encoding="ascii", stdout=subprocess.PIPE)
    assert (shown.returncode, shown.stderr) == (0, b"")
    assert rb"Z\xfcrich" in shown.stdout
    content = (tmp_path / "new.csv").read_bytes()
    piped = in_a_process("predict", "model.json", "/dev/stdin", encoding="ascii", input=content, stdout=subprocess.PIPE)
    assert pl.read_csv(piped.stdout)["city"].equals(X["city"])


def test_a_terminated_run_leaves_no_draft(tmp_path):
    script = """
import os, signal
from rulesure import cli
from rulesure.rules import batches
batches.scored = lambda *_, **__: os.kill(os.getpid(), signal.SIGTERM)
cli.main()
"""
    arguments = ["predict", Path(__file__).parents[1] / "rules" / "vote_version_1.json", twins.THYROID]
    before = set(tmp_path.iterdir())
    code = subprocess.run([sys.executable, "-c", script, *arguments, "-o", tmp_path / "out.csv"]).returncode
    assert (code, set(tmp_path.iterdir())) == (143, before)
