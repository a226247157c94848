import html

import numpy as np
import polars as pl
import pytest
import twins

from rulesure import read_table


@pytest.fixture
def arguments(tmp_path):
    (rules := tmp_path / "rules.txt").write_text("TSH > 6 -> hypothyroid")
    errors = pl.DataFrame(np.random.default_rng(0).integers(0, 2, (3163, read_table(twins.THYROID).width)))
    errors.write_csv(tmp_path / "errors.csv", separator=";")
    table = [twins.THYROID, "--target", "Diagnosis"]
    return {
        "fit": [*table, "--model", "tree"],
        "mine": [*table, "--next", 50],
        "audit": [*table, "--splits", 20, "--shuffles", 19],
        "check": [rules, *table],
        "select": [tmp_path / "errors.csv", "--errors", "--splits", 100],
    }


@pytest.mark.parametrize("name", ["fit", "mine", "audit", "check", "select"])
def test_a_report_ends_with_what_makes_it_again(command, arguments, tmp_path, name):
    page, plain = tmp_path / "page.html", command(name, *arguments[name], "--seed", 7)
    assert command(name, *arguments[name], "--seed", 7, "--report", page) == plain
    text = html.unescape(page.read_text())
    assert " ".join(map(str, ["rulesure", name, *arguments[name], "--seed", 7])) in text
    assert f"3,163 rows, {read_table(twins.THYROID).width} columns" in text


def test_a_report_replaces_neither_an_input_nor_the_model(command, arguments, tmp_path):
    rules, same = arguments["check"][0], tmp_path / "out"
    assert "is an input" in command("check", *arguments["check"], "--report", rules)[2]
    assert "is an input" in command("select", *arguments["select"], "--report", arguments["select"][0])[2]
    assert "the same file" in command("fit", *arguments["fit"], "-o", same, "--report", same)[2]
    assert (rules.read_text(), same.exists()) == ("TSH > 6 -> hypothyroid", False)
