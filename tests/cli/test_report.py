import html
import os
import subprocess
import sys
from contextlib import nullcontext

import numpy as np
import polars as pl
import pytest
import twins

from rulesure import load, read_table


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


def into_a_closed_pipe(*arguments, streams):
    """The exit code, where the reader of these streams has gone, as `head` does."""
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer) as pipe:
        return subprocess.call([sys.executable, "-m", "rulesure", *map(str, arguments)], **dict.fromkeys(streams, pipe))


@pytest.mark.parametrize("name", ["fit", "mine", "audit", "check", "select"])
def test_a_closed_pipe_costs_neither_the_page_nor_the_model(arguments, tmp_path, name):
    page, model = tmp_path / "page.html", tmp_path / "model.json"
    saving = [] if name in ("audit", "select") else ["-o", model]
    assert into_a_closed_pipe(name, *arguments[name], *saving, "--report", page, streams=["stdout"]) == 1
    assert page.read_text().endswith("</html>")
    assert not saving or load(model).rules


@pytest.mark.parametrize(("streams", "code"), [(["stderr"], 0), (["stdout", "stderr"], 1)])
def test_a_notice_that_nobody_reads_does_not_stop_the_work(tmp_path, streams, code):
    table, model = tmp_path / "table.csv", tmp_path / "model.json"
    read_table(twins.THYROID).with_row_index("id").write_csv(table)
    assert into_a_closed_pipe("fit", table, "--target", "diagnosis", "-o", model, streams=streams) == code
    assert "left out column 'id'" in " ".join(load(model).notices)


def test_a_report_replaces_neither_an_input_nor_the_model(command, arguments, tmp_path):
    rules, same = arguments["check"][0], tmp_path / "out"
    assert "is an input" in command("check", *arguments["check"], "--report", rules)[2]
    assert "is an input" in command("select", *arguments["select"], "--report", arguments["select"][0])[2]
    assert "the same file" in command("fit", *arguments["fit"], "-o", same, "--report", same)[2]
    assert (rules.read_text(), same.exists()) == ("TSH > 6 -> hypothyroid", False)


@pytest.mark.parametrize("option", [["--scheduler", "private-address"], ["--scheduler=private-address"]])
def test_a_report_does_not_pass_on_the_scheduler(command, arguments, monkeypatch, tmp_path, option):
    monkeypatch.setattr("rulesure.validation.runner._on_cluster", lambda job, _: nullcontext(job))
    page = tmp_path / "page.html"
    assert command("audit", *arguments["audit"], "--max-rows", 100, *option, "--report", page)[0] == 0
    assert "--max-rows 100 --report" in page.read_text()
    assert "private-address" not in page.read_text()
