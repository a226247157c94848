"""The reading options, through the commands."""

import json

import polars as pl
import pytest
import twins

X, Y = twins.loans()
TABLE = X.with_columns(amount=pl.col("amount") * 3, risk=pl.Series(Y)).drop("seen")
GERMAN = {"separator": ";", "decimal_comma": True, "date_format": "%d.%m.%Y", "line_terminator": "\r\n"}


@pytest.fixture(autouse=True)
def _files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    TABLE.write_csv("clean.csv")
    (tmp_path / "german.csv").write_bytes(("Kredite im März\r\n\r\n" + TABLE.write_csv(**GERMAN)).encode("cp1252"))
    TABLE.write_excel("book.xlsx", worksheet="Loans")


@pytest.fixture
def fit(command, tmp_path):
    def call(*arguments):
        code, _, err = command("fit", *arguments, "--no-choose-size", "-o", "model.json")
        assert code == 0, err
        return json.loads((tmp_path / "model.json").read_text(encoding="utf-8"))

    return call


def test_other_forms_of_a_table_give_the_same_model(fit):
    clean = fit("clean.csv", "-t", "risk")
    assert fit("german.csv", "-t", "risk", "--encoding", "cp1252") == clean
    assert fit("german.csv", "-t", "risk", "--encoding", "cp1252", "--separator", ";", "--skip-rows", 2) == clean
    assert fit("book.xlsx", "-t", "risk", "--sheet", "loans") == clean


def test_a_short_file_is_scored_as_the_long_one_was_read_or_not_at_all(command, fit, tmp_path):
    fit("german.csv", "-t", "risk", "--encoding", "cp1252")
    header, cells = "AMOUNT;Age;city;opened;member;note", "7.500;30;Oslo;01.03.2023;true; 007"
    (tmp_path / "new.csv").write_text(f"{header}\n{cells}\n")
    (tmp_path / "plain.csv").write_text("amount,age,city,opened,member\n7500,30,Oslo,2023-03-01,true\n")
    options = ["--decimal", "comma"], ["--day-first"]
    for given, needed in options, options[::-1]:
        code, out, err = command("predict", "model.json", "new.csv", *given)
        assert (code, out, " ".join(needed) in err) == (2, "", True)
    answers = command("predict", "model.json", "plain.csv")[1].splitlines()[1].split(",")[-3:]
    assert command("predict", "model.json", "new.csv", *options[0], *options[1])[1].splitlines() == [
        f"{header};prediction;probability_bad;probability_good",
        ";".join([cells, *answers]).replace(";0.", ";0,"),
    ]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--type age", "as in age=text"),
        ("--type age=colour", "must be number, text"),
        ("--type agee=text", "did you mean 'age'"),
        ("--encoding klingon", "no encoding 'klingon'"),
        ("--separator ab", "one punctuation mark"),
        ("--missing -999", "is a number"),
        ("--no-header", "no column 'risk'"),
    ],
)
def test_a_bad_option_gets_one_line(command, options, message):
    code, out, err = command("fit", "clean.csv", "-t", "risk", *options.split())
    assert (code, out, err.count("\n"), message in err) == (2, "", 1, True)
