import json

import numpy as np
import polars as pl
import pytest
from twins import THYROID

import rulesure as rs

QUICK = ["--target", "diagnosis", "--splits", 10, "--shuffles", 19, "--splits-per-shuffle", 1]


def test_the_command_is_the_library(command):
    options = {
        "max_rows": 1000,
        "criterion": "wracc",
        "max_rule_length": 2,
        "beam_width": 4,
        "max_bins": 8,
        "max_listed_values": 2,
        "min_coverage": 5,
        "exclude": "TSH",
    }
    flags = [part for name, value in options.items() for part in (f"--{name.replace('_', '-')}", value)]
    flags += ["--class", "hypothyroid", "--rules", 2, "--seed", 7, "--jobs", 2]
    options |= {"target_class": "hypothyroid", "n_rules": 2, "random_state": 7}
    table = rs.read_table(THYROID)
    result = rs.audit(table[:, :-1], table[:, -1], n_splits=10, n_shuffles=19, splits_per_shuffle=1, **options)
    assert command("audit", THYROID, *QUICK, *flags)[:2] == (0, f"{result}\n")

    shown = json.loads(command("audit", THYROID, *QUICK, *flags, "--json")[1])
    for name in "verdict", "p_value", "theoretical", "local", "empirical", "empirical_peak", "options", "terms":
        assert shown[name] == getattr(result, name)
    assert shown["real"]["delta"]["high"] == result.real.delta.high.tolist()
    assert (shown["holds_rules"], shown["target"], shown["seed"]) == (True, "diagnosis", 7)


def test_noise_is_called_noise_and_a_notice_is_given_once(command, tmp_path):
    random = np.random.default_rng(0)
    columns = {"id": np.arange(300), "patient": np.arange(300) // 3, "x": random.normal(size=300)}
    pl.DataFrame(columns | {"diagnosis": random.integers(0, 2, 300)}).write_csv(tmp_path / "noise.csv")
    code, out, err = command("audit", tmp_path / "noise.csv", *QUICK, "--group", "patient")
    assert code == 0
    assert out.startswith("No evidence of rules, so the search may be fitting noise")
    assert "one random row from each of the 100 values of patient" in out
    assert (out + err).count("left out column 'id'") == 1


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        (["--shuffles", 3], "19 or more"),
        (["--criterion", "gini"], "--criterion"),
        (["--group", "nobody"], "no column 'nobody'"),
        (["--class", "well"], "no class 'well'"),
        (["--min-coverage", "nan"], "min_coverage"),
        (["--scheduler", " "], "scheduler must be an address"),
    ],
)
def test_bad_input_is_one_line(command, arguments, named):
    code, out, err = command("audit", THYROID, *QUICK, *arguments)
    assert (code, out, err.count("\n")) == (2, "", 1)
    assert named in err
