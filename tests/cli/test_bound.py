import json
import subprocess
import sys

import pytest

ANSWERS = [
    (
        "tail --total 10 --train 5 --errors 5 --train-errors 4 --exact",
        {"exact_upper_tail": "13/126"},
        "13/126 = 0.103175",
    ),
    (
        "overfit --total 300 --train 200 --errors 30 --eps 0.05",
        {"probability": 0.07857849, "tail_limit": 16},
        "0.0785785",
    ),
    (
        "overfit --total 20 --train 10 --errors 6 --eps 0.2 --inclusive --exact",
        {"exact_probability": "203/646"},
        ">= 0.2",
    ),
    ("overfit --total 20 --train 10 --errors 0 --eps 0.2", {"probability": 0, "log_probability": None}, "none"),
    ("gamma --total 6 --train 3 --eps 1/3", {"gamma": 0.2}, "P[gap > 1/3]"),
    ("method --total 6 --train 3 --growth 4 --eps 1/3", {"shatter_bound": 0.8, "vc_bound": 4.2991879}, "Theorem 1.4"),
    ("method --total 3 --train 1 --growth 3 --eps 0.5", {"shatter_bound": 1}, "Theorem 1.3"),
    ("gap --total 6 --train 3 --errors 3", {"eps": 1 / 3, "eta": 0.05}, "95%, at most  0.333334  (guarantee)"),
    ("next --train 6 --train-errors 0 --test 6", {"errors_high": 3}, "at most  3  (guarantee)"),
    ("risk --train 100 --train-errors 5 --growth 10", {"risk_high": 0.165}, "0.165"),
    ("srm --train 1000 --train-error 0.1 --capacity 10", {"test_error_high": 0.35686360}, "0.356864"),
    ("srm --train 1000 --train-error 0 --bits 10", {"test_error_high": 0.10164974}, "0.101650"),
    ("length --capacity 10 --eps 0.05 --eta 0.01", {"length": 41244}, "41,244  (guarantee)"),
    ("length --capacity 0 --eps 0.05 --eta 0.01 --formula published_table", {"length": 2404}, "2,404  (estimate)"),
    ("growth --total 10 --capacity 2", {"growth": 56, "sauer_bound": 75}, "56"),
    ("growth --total 4 --dimension 3", {"growth": 14}, "14"),
    ("growth --total 100000 --capacity 100000", {"growth": None, "log_growth": 69314.718}, "9.99e+30102"),
    ("conjunctions 2 3 4 --max-rank 2", {"growth": 35, "capacity_high": 5}, "35"),
]


@pytest.mark.parametrize(("arguments", "fields", "text"), ANSWERS)
def test_answers(command, arguments, fields, text):
    code, out, err = command("bound", *arguments.split())
    assert (code, err) == (0, "")
    assert text in out
    answer = json.loads(command("bound", *arguments.split(), "--json")[1])
    assert {name: answer[name] for name in fields} == pytest.approx(fields)


def test_a_probability_below_every_float_is_printed_and_written_in_full(command):
    arguments = ["bound", "tail", "--total", 20_000, "--train", 10_000, "--errors", 10_000, "--train-errors", 0]
    assert "4.45e-6019" in command(*arguments)[1]
    assert len(json.loads(command(*arguments, "--exact", "--json")[1])["exact_probability"]) == len("1/") + 6019


def test_table(command):
    assert ["10", "0.05", "0.01", "38,160", "41,244"] in [
        line.split()[:5] for line in command("bound", "table")[1].splitlines()
    ]
    assert "(estimate) (guarantee) (estimate)" in " ".join(command("bound", "table")[1].split())  # as `length` has them
    rows = json.loads(command("bound", "table", "--json")[1])["rows"]
    assert (len(rows), rows[0]["published_table"]) == (56, 60106)


def test_matrix(command, tmp_path):
    file = tmp_path / "errors.csv"
    file.write_text("a,b,c,d,e\n0,1,0,1,1\n0,0,1,1,1\n0,0,0,0,0\n")
    answer = json.loads(command("bound", "matrix", file, "--json")[1])
    assert answer == {"rows": 3, "algorithms": 5, "shatter_coefficient": 4, "vc_dimension": 2}
    assert "the shatter coefficient is 4" in command("bound", "matrix", file, "--max-work", 1)[2]


@pytest.mark.parametrize("text", ["a,b\n0,x\n", "a,b\n0,\n1,1\n", "a,b\n", "a,b\n0,2\n", "a,b\n2020-01-01,1\n"])
def test_a_table_of_anything_else_is_refused(command, tmp_path, text):
    (file := tmp_path / "errors.csv").write_text(text)
    code, out, err = command("bound", "matrix", file)
    assert (code, out, err.count("\n")) == (2, "", 1)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("gamma --total 10 --train 10 --eps 0.1", "train must be less than total"),
        ("gamma --total 10 --train 5", "--eps"),
        *[(f"gamma --total 10 --train 5 --eps {eps}", "--eps") for eps in ("x", "nan", "1e999", "1/0", "5", "-0.1")],
        ("gap --total 10 --train 5 --growth nan", "growth"),
        ("next --train 5 --train-errors 6 --test 3", "train_errors"),
        ("risk --train 5 --train-errors 1", "growth or capacity"),
        ("srm --train 5 --train-error 0.1 --bits 3 --capacity 2", "--capacity or --bits"),
        ("length --capacity 3 --eps 0.1 --formula other", "--formula"),
        ("conjunctions 0 0 --max-rank 2", "terms"),
        ("matrix absent.csv", "absent.csv"),
    ],
)
def test_bad_input_gets_one_line(command, arguments, cause):
    code, out, err = command("bound", *arguments.split())
    assert (code, out, err.count("\n")) == (2, "", 1)
    assert cause in err


def test_alone_it_lists_the_subcommands_without_numpy():
    code = "import sys; from rulesure.cli import run; sys.exit(run(['bound']) or 'numpy' in sys.modules)"
    assert "gamma" in subprocess.check_output([sys.executable, "-c", code], text=True)
