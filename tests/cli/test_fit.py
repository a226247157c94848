import json

import numpy as np
import polars as pl
import pytest
import twins

import rulesure as rs
from rulesure.learners import boosting


@pytest.fixture
def table(tmp_path):
    X, y = twins.loans(900)
    X.drop("opened", "seen").with_columns(risk=y).write_csv(tmp_path / "loans.csv")
    return tmp_path / "loans.csv"


@pytest.fixture
def fitted(command, table, tmp_path):
    """The model that the command saves, with these options."""

    def call(*options):
        code, _, err = command("fit", table, "-t", "risk", "-o", tmp_path / "model.json", *options)
        assert code == 0, err
        return rs.load(tmp_path / "model.json")

    return call


def test_the_headline_run(command, tmp_path):
    code, out, _ = command("fit", twins.THYROID, "--target", "diagnosis", "-o", tmp_path / "model.json")
    model, table = rs.load(tmp_path / "model.json"), rs.read_table(twins.THYROID)
    assert (code, out) == (0, f"{model}\n")
    assert model == rs.CertifiedClassifier().fit(table.drop("diagnosis"), table["diagnosis"]).model_
    for words in "TSH >", "held out", "AUC", "precision", "recall", "always answering negative", "error is at most":
        assert words in out
    figures = model.certificate.performance
    assert figures.auc.value > 0.97
    assert figures.error.value < figures.error_high < figures.constant_error
    assert "no better" not in out


def test_noise_is_called_no_better_than_a_constant(command, table):
    pl.read_csv(table).with_columns(pl.col("risk").shuffle(0)).write_csv(table)
    assert "no better than a constant answer" in command("fit", table, "-t", "risk")[1]


def test_json_is_a_model_file(command, table, tmp_path, fitted):
    out = command("fit", table, "-t", "risk", "--json")[1]
    (tmp_path / "printed.json").write_text(out, "utf-8")
    assert rs.load(tmp_path / "printed.json") == fitted()
    assert [rule["rule"] for rule in json.loads(out)["rules"]] == list(map(str, fitted().rules))


def test_each_option_has_its_effect(fitted):
    plain = fitted()
    assert fitted("--max-conditions", 2).n_conditions == 2 < plain.n_conditions
    assert len(fitted("--max-rules", 1).rules) == 1
    assert {len(rule.columns) for rule in fitted("--max-rule-length", 1).rules} == {1}
    assert " IN (" in str(plain)
    assert " IN (" not in str(fitted("--max-listed-values", 1))
    assert fitted("--balanced").class_weights[0] > 1
    assert "amount" not in fitted("--exclude", "amount", "--exclude", "age").to_text()
    assert fitted("--holdout", 0.5).certificate.n_rows == 450
    assert fitted("--confidence", 0.999).certificate.error_high > plain.certificate.error_high
    assert fitted("--seed", 1) != plain == fitted("--jobs", 1)
    assert "time limit" in str(fitted("--time-limit", 1e-9, "--no-choose-size"))
    assert fitted("--no-choose-size").n_conditions >= plain.n_conditions


def test_weights_groups_and_times_are_not_features(fitted, table):
    frame = pl.read_csv(table)
    frame.with_columns(
        w=1 + (pl.col("risk") == "bad"), customer=np.arange(900) // 3, day=(np.arange(900) // 9).astype("M8[D]")
    ).write_csv(table)
    model = fitted("--weight", "w", "--group", "customer", "--time", "day")
    assert (model.certificate.weighted, model.certificate.group, model.certificate.time) == (True, "customer", "day")
    assert not {"w", "customer", "day"} & {column.name for column in model.used_columns}


def test_notices_go_to_standard_error_once(command, table):
    frame = pl.read_csv(table).with_row_index("id")
    frame.with_columns(risk=pl.when(pl.col("id") > 1).then("risk")).write_csv(table)
    code, out, err = command("fit", table, "-t", "risk")
    assert (code, err.count("left out 2 rows with no risk"), err.count("left out column 'id'")) == (0, 1, 1)
    assert "left out" not in out


def test_an_excluded_column_may_hold_anything(command, table):
    pl.read_csv(table).with_columns(due=pl.format("{}/01/2024", pl.int_range(900) % 32 + 1)).write_csv(table)
    assert "--exclude" in command("fit", table, "-t", "risk")[2]
    assert command("fit", table, "-t", "risk", "--exclude", "due")[0] == 0


@pytest.mark.parametrize("name", ["^r.*$", "*", "a b", "[red]\x1b[2J"])
def test_any_name_and_label_stay_text(command, table, name):
    pl.DataFrame({name + "x": [1, 2, 3] * 40, name: [name, "b", None] * 40}).write_csv(table)
    code, out, err = command("fit", table, "-t", name)
    assert code == 0
    assert "1 rule" in out
    assert "\x1b" not in out + err


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (None, ["-t", "riks"], "no column 'riks'; did you mean 'risk'?"),
        (None, [], "--target"),
        (None, ["-t", "amount"], "continuous"),
        (None, ["-t", "risk", "--exclude", "nothing"], "no column 'nothing'"),
        (None, ["-t", "risk", "--weight", "city"], "'city' must hold a number"),
        (None, ["-t", "risk", "--group", "city"], "'city' is missing"),
        (None, ["-t", "risk", "--holdout", "30"], "holdout"),
        (None, ["-t", "risk", "--max-conditions", "-1"], "max_conditions"),
        (None, ["-t", "risk", "--max-conditions", "many"], "--max-conditions"),
        (None, ["-t", "risk", "--jobs", "0"], "n_jobs"),
        (None, ["-t", "risk", "-o", "no/such/model.json"], "no such folder"),
        ("x,y\n1,a\n2,a\n", ["-t", "y"], "only one class"),
        ("x,y\n1,\n2,\n", ["-t", "y"], "empty in every row"),
        ("x,y\n", ["-t", "y"], "no rows"),
        ("", ["-t", "y"], "is empty"),
        ("y\na\nb\n", ["-t", "y"], "no column besides"),
        ("x;y\n1.234;a\n", ["-t", "y"], "--decimal"),
    ],
)
def test_bad_input_gets_one_line(command, table, content, options, message):
    if content is not None:
        table.write_text(content)
    code, out, err = command("fit", table, *options)
    *notices, error = err.splitlines()
    assert (code, out) == (2, "")
    assert error.startswith("error: ")
    assert message in error
    assert all(line.startswith("notice: ") for line in notices)


@pytest.mark.parametrize("n_rows", [2, 3, 4, 7, 12])
def test_a_tiny_table(command, table, n_rows):
    pl.DataFrame({"x": range(n_rows), "y": np.arange(n_rows) % 2}).write_csv(table)
    code, out, err = command("fit", table, "-t", "y")
    assert code == 0, err
    assert "no better than a constant" in out


def test_a_missing_file_and_an_output_that_is_the_input(command, table, tmp_path):
    assert command("fit", tmp_path / "no.csv", "-t", "y") == (
        2,
        "",
        f"error: {tmp_path}/no.csv: No such file or directory\n",
    )
    assert "is an input" in command("fit", table, "-t", "risk", "-o", table)[2]


@pytest.mark.parametrize(("stop", "code", "lines"), [(KeyboardInterrupt, 130, 0), (MemoryError, 2, 1)])
def test_an_interrupted_fit_saves_nothing(command, table, tmp_path, monkeypatch, stop, code, lines):
    def interrupt(*_):
        raise stop

    monkeypatch.setattr(boosting.Booster, "_accept", interrupt)
    result = command("fit", table, "-t", "risk", "-o", tmp_path / "model.json")
    assert (result[0], result[1], len(result[2].strip().splitlines())) == (code, "", lines)
    assert list(tmp_path.iterdir()) == [table]
