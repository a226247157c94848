import json
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import rulesure as rs

THYROID = Path(__file__).parents[2] / "examples" / "thyroid.csv"
MINE = ["--target", "diagnosis", "--class", "hypothyroid"]


@pytest.fixture
def files(tmp_path, command, monkeypatch):
    """A model of old.csv, and new.csv, in the working folder."""
    monkeypatch.chdir(tmp_path)
    cells = pl.read_csv(THYROID, infer_schema=False)
    cells[:2000].write_csv("old.csv")
    cells[2000:].write_csv("new.csv")
    assert command("mine", "old.csv", *MINE, "-o", "rules.json")[0] == 0
    return cells[2000:]


def test_mine_is_the_library(command):
    code, out, _ = command("mine", THYROID, *MINE, "--min-precision", 0.7, "--next", 50, "--json")
    table = rs.read_table(THYROID)
    model = rs.RuleMiner(target_class="hypothyroid", min_precision=0.7).fit(table[:, :-1], table[:, -1]).model_
    (rule,) = json.loads(out)["rules"]
    assert code == 0
    assert (rule["rule"], rule["precision_low"]) == (str(model.rules[0]), model.certificate.rules[0].precision_low)
    assert rule["correct_among_next"] == model.certificate.rules[0].correct_among_next(50) > 30


def test_no_reliable_rules_is_an_answer_not_an_error(command, tmp_path):
    table = rs.read_table(THYROID)
    table.with_columns(pl.col("diagnosis").shuffle(seed=0)).write_csv(tmp_path / "shuffled.csv")
    code, out, _ = command("mine", tmp_path / "shuffled.csv", *MINE, "-o", tmp_path / "none.json")
    assert (code, out.splitlines()[0]) == (0, "No reliable rules for diagnosis.")
    assert "The best candidate" in out
    assert command("show", tmp_path / "none.json")[1] == out
    assert command("check", tmp_path / "none.json", THYROID)[0] == 0


def test_check_passes_new_rows_and_refuses_the_old(files, command):
    code, out, _ = command("check", "rules.json", "new.csv")
    assert code == 0
    assert "No decay" in out
    assert "taken to be new" in out
    code, out, error = command("check", "rules.json", "old.csv")
    assert (code, out, error.count("\n")) == (2, "", 1)


def test_decay_has_its_own_exit_code(files, command):
    files.with_columns(pl.col("diagnosis").shuffle(seed=0)).write_csv("drifted.csv")
    code, out, _ = command("check", "rules.json", "drifted.csv")
    assert code == 3
    assert "DECAYED" in out
    code, out, _ = command("check", "rules.json", "drifted.csv", "--json")
    assert (code, json.loads(out)["decayed"], json.loads(out)["decay"]["rules"][0]) == (3, True, True)


def test_rules_can_be_shown_edited_and_certified(files, command):
    text = command("show", "rules.json", "--rules")[1]
    Path("mine.txt").write_text("-- tighter\n" + text.replace(" -> ", " AND age > 20 -> ", 1))
    code, out, _ = command("check", "mine.txt", "new.csv", "--target", "diagnosis", "-o", "edited.json")
    model = rs.load("edited.json")
    assert code == 0
    assert str(model.rules[0]).endswith("age > 20")
    assert f"{model.certificate.rules[0].correct}/{model.certificate.rules[0].covered}" in out
    assert model.certificate.rules[0].precision_low > 0.6


def test_an_edited_model_file_loses_its_certificate(files, command):
    document = json.loads(Path("rules.json").read_text())
    document["model"]["rules"][0]["conditions"][0]["value"] += 1
    Path("rules.json").write_text(json.dumps(document))
    code, out, error = command("show", "rules.json")
    assert code == 0
    assert "certificate is dropped" in error
    assert "guarantee" not in out.lower()


@pytest.mark.parametrize(
    ("text", "arguments", "message"),
    [
        ("TSH > 6", [], "--target"),
        ("TSH > 6", ["-t", "diagnosis"], "names no class"),
        ("\nTHS > 6 -> hypothyroid", ["-t", "diagnosis"], "line 2 of the rules: the table has no column 'THS'"),
        ("TSH > 6 OR FTI < 60 -> hypothyroid", ["-t", "diagnosis"], "write two rules"),
    ],
)
def test_bad_rules_get_one_line(files, command, text, arguments, message):
    Path("mine.txt").write_text(text)
    code, out, error = command("check", "mine.txt", "new.csv", *arguments)
    assert (code, out, error.count("\n")) == (2, "", 1)
    assert message in error


@pytest.mark.parametrize("name", ["fit", "mine"])
def test_groups_and_time_are_remembered_by_check(command, tmp_path, name):
    table = rs.read_table(THYROID).with_columns(
        patient=pl.format("P{}", pl.int_range(3163) // 2),
        seen=pl.Series(np.datetime64("2020-01-01") + np.arange(3163) // 4),
    )
    table[:2000].write_csv(tmp_path / "old.csv")
    table.write_csv(tmp_path / "all.csv")
    arguments = ["-t", "diagnosis", "--group", "patient", "--time", "seen", "-o", tmp_path / "model.json"]
    assert command(name, tmp_path / "old.csv", *arguments)[0] == 0
    code, out, _ = command("check", tmp_path / "model.json", tmp_path / "all.csv", "--json")
    certificate = json.loads(out)["model"]["certificate"]
    assert (code, certificate["n_rows"], certificate["group"], certificate["time"]) == (0, 582, "patient", "seen")


def test_a_class_of_numbers_is_found_as_typed(command, tmp_path):
    table = rs.read_table(THYROID).with_columns((pl.col("diagnosis") == "hypothyroid").cast(pl.Int8))
    table[:2000].write_csv(tmp_path / "old.csv")
    table[2000:].with_columns(pl.col("diagnosis").cast(pl.Float64)).write_csv(tmp_path / "new.csv")
    assert command("mine", tmp_path / "old.csv", "-t", "diagnosis", "-c", "1", "-o", tmp_path / "model.json")[0] == 0
    assert rs.load(tmp_path / "model.json").rules[0].label == 1
    assert command("check", tmp_path / "model.json", tmp_path / "new.csv")[0] == 0


def test_a_renewed_model_says_what_it_lost_and_remembers_its_rows(files, command):
    files[:200].write_csv("few.csv")
    code, _, error = command("check", "rules.json", "few.csv", "-o", "renewed.json")
    assert code == 0
    assert "lower limits" in error
    assert [command("check", "renewed.json", name)[0] for name in ("old.csv", "few.csv", "new.csv")] == [2, 2, 0]


@pytest.mark.parametrize("name", ["fit", "mine"])
def test_a_whole_number_amount_is_no_target(command, name):
    code, out, error = command(name, THYROID, "--target", "age")
    assert (code, out) == (2, "")
    assert "looks continuous" in error


def test_many_numbers_can_be_classes(command, tmp_path):
    pl.DataFrame({"x": np.arange(900) % 30 + 0.5, "y": np.arange(900) % 30 * 7}).write_csv(tmp_path / "codes.csv")
    assert command("fit", tmp_path / "codes.csv", "-t", "y")[0] == 2
    assert command("fit", tmp_path / "codes.csv", "-t", "y", "--many-classes")[0] == 0


def test_an_output_that_would_lie_about_its_format_is_refused(files, command):
    assert command("predict", "rules.json", "new.csv", "-o", "scores.xlsx")[0] == 2
    assert not Path("scores.xlsx").exists()
