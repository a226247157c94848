import json

import numpy as np
import polars as pl
import pytest

from rulesure.validation import selection_cv


@pytest.fixture
def save(tmp_path):
    def write(columns):
        pl.DataFrame(columns).write_csv(tmp_path / "predictions.csv")
        return tmp_path / "predictions.csv"

    return write


def predictions():
    rng = np.random.default_rng(0)
    y = rng.random(200) < 0.4
    errors = rng.random((200, 15)) < 0.3
    columns = {f"model {n}": np.where(y ^ wrong, "bad", "good") for n, wrong in enumerate(errors.T)}
    return columns | {"truth": np.where(y, "bad", "good")}, errors


def test_json_has_the_librarys_figures(command, save):
    columns, errors = predictions()
    options = ["--train-size", 120, "--splits", 300, "--ties", "pessimistic", "--seed", 4, "--eps", 0.05, "--json"]
    code, out, err = command("select", save(columns), "--target", "truth", *options)
    expected = selection_cv(errors, train_size=120, n_splits=300, ties="pessimistic", random_state=4)
    found = json.loads(out)
    assert (code, err, found["winner"], found["exact"]) == (0, "", f"model {expected.winner}", False)
    assert (found["apparent_error"], found["mean_test_error"]) == (expected.apparent_error, expected.mean_test_error)
    assert [each["pick_probability"] for each in found["candidates"]] == expected.pick_probability.tolist()
    assert found["overfitting"] == expected.compare(0.05)


def test_text_labels_its_figures(command, save):
    columns, errors = predictions()
    code, out, _ = command("select", save(columns), "--target", "truth", "--top", 3)
    expected = selection_cv(errors)
    assert code == 0
    assert f"{expected.apparent_error:.2%}  training" in out
    assert f"{expected.mean_test_error:.2%}  estimate  ±" in out
    assert all(text in out for text in ("10,000 random splits", "(12 more)", "splitting-connectivity", "pessimistic"))


def test_a_small_table_of_errors_is_exact_and_names_stay_text(command, save):
    path = save({"[b]it's\x1b[2J": [1, 0, 0, 0, 0, 0], "возраст": [1, 1, 1, 0, 0, 0]})
    code, out, _ = command("select", path, "--errors", "--ties", "pessimistic")
    assert code == 0
    assert all(text in out for text in ("all 20 splits", "Winner: [b]it's\\x1b[2J", "30.00%", "возраст"))
    assert "±" not in out


def test_scores_amounts_groups_and_ignored_columns(command, save):
    path = save({"id": list("abcdef"), "who": list("xxyyzz"), "y": [0, 1] * 3, "p": [0.1, 0.9, 0.6, 0.8, 0.2, 0.3]})
    options = ["select", path, "--target", "y", "--exclude", "id", "--group", "who"]
    for reading, wrong in [(["--cutoff", 0.5], 2), (["--tolerance", 0.65], 1)]:
        found = json.loads(command(*options, *reading, "--json")[1])
        assert (found["apparent_error"], found["n_splits"], found["grouped"]) == (wrong / 6, 3, True)
        assert "of whole groups" in command(*options, *reading)[1]


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ([], "--target"),
        (["--target", "y", "--errors"], "--target"),
        (["--target", "truth"], "no column 'truth'"),
        (["--target", "y", "--exclude", "idd"], "did you mean 'id'"),
        (["--target", "y"], "column 'id' mostly holds"),
        (["--errors"], "column 'id' holds 11"),
        (["--target", "y", "--exclude", "id"], "column 'gaps' has missing"),
        (["--target", "gaps"], "target has missing"),
        (["--target", "y", "--exclude", "id", "--exclude", "gaps", "--exclude", "m"], "no candidates"),
        (["--target", "y", "--exclude", "id", "--exclude", "gaps", "--train-size", 4], "train_size"),
        (["--target", "y", "--eps", 5], "--eps"),
        (["--target", "y", "--ties", "first"], "--ties"),
    ],
)
def test_bad_input_gets_one_line(command, save, options, named):
    path = save({"id": [11, 12, 13, 14], "y": [0, 1, 0, 1], "m": [0, 1, 1, 1], "gaps": [0, None, 0, 1]})
    code, out, err = command("select", path, *options)
    assert (code, out, err.count("\n")) == (2, "", 1)
    assert named in err
