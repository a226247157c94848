"""A program pays only for the parts that it calls."""

import subprocess
import sys
from pathlib import Path

import pytest
import twins

import rulesure as rs

MODEL = Path(__file__).parent / "rules" / "vote_version_1.json"
TRAINING = {"numba", "sklearn", "scipy", "rulesure.learners", "rulesure.search", "rulesure.trust"}


def modules_of(*arguments):
    script = "import sys; from rulesure.cli import run; assert run(sys.argv[1:]) == 0; print('\\n', *sys.modules)"
    printed = subprocess.check_output([sys.executable, "-c", script, *arguments])
    return set(printed.decode().splitlines()[-1].split())


@pytest.mark.parametrize("arguments", [["--help"], ["fit", "--help"]])
def test_help_is_light(arguments):
    assert not modules_of(*arguments) & {*TRAINING, "numpy", "polars", "sqlglot"}


def test_predict_loads_no_training_code(tmp_path):
    modules = modules_of("predict", MODEL, twins.THYROID, "-o", tmp_path / "out.csv")
    assert "rulesure.rules.scoring" in modules
    assert not modules & {*TRAINING, "pandas", "sqlglot"}


def test_every_public_name_resolves():
    assert all(getattr(rs, name).__name__.endswith(name) for name in dir(rs))
    assert not hasattr(rs, "no_such_name")
