import json

import polars as pl
import pytest

import rulesure as rs


@pytest.fixture
def model():
    X = pl.DataFrame({"a\tb": ["x\ny", "\x1b[2J", "é"] * 60})
    with pytest.warns(rs.Notice, match="gives the target away"):
        return rs.CertifiedClassifier(choose_size=False).fit(X, ["one", "two", "[bold]"] * 60).model_


@pytest.fixture
def path(model, tmp_path):
    model.save(tmp_path / "model.json")
    return tmp_path / "model.json"


def test_it_prints_the_model_with_no_control_character(command, model, path):
    assert command("show", path) == (0, f"{model}\n", "")
    assert "[bold]" in str(model)
    assert all(line.isprintable() for line in str(model).split("\n"))


def test_rules_sent_to_a_file_read_back_as_the_same_model(command, model, path):
    assert model.with_rules(command("show", path, "--rules")[1]) == model


def test_rules_on_a_terminal_hold_no_control_character(command, path, monkeypatch):
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    out = command("show", path, "--rules")[1]
    assert "\x1b" not in out
    assert r"\x1b[2J" in out


def test_json_and_next(command, model, path):
    document = json.loads(command("show", path, "--json", "--next", 100)[1])
    assert document["model"] == json.loads(path.read_bytes())["model"]
    expected = [figures.correct_among_next(100) for figures in model.certificate.rules]
    assert [rule["correct_among_next"] for rule in document["rules"]] == expected


def test_a_damaged_model_gets_one_line(command, path):
    path.write_bytes(path.read_bytes()[:200])
    code, out, err = command("show", path)
    assert (code, out, err.count("\n")) == (2, "", 1)
    assert "damaged" in err
