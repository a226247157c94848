import subprocess
import sys
from collections import Counter
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chisquare

from rulesure.errors import RulesureError
from rulesure.validation import Splits, bitsets
from rulesure.validation.runner import run_splits


def trains(splits):
    return [tuple(train.tolist()) for train, _ in splits]


@pytest.mark.parametrize(("n_rows", "train"), [(2, 1), (7, 3), (10, 5), (65, 64), (66, 2), (129, 1)])
def test_few_splits_are_all_listed_once(n_rows, train):
    expected = list(combinations(range(n_rows), train))
    splits = Splits(n_rows, train_size=train, n_splits=len(expected))
    assert splits.exact
    assert trains(splits) == expected
    assert not Splits(n_rows, train_size=train, n_splits=len(expected) - 1).exact


@given(st.sampled_from([9, 63, 64, 65, 128, 129, 1000]), st.data())
def test_a_split_has_its_size_and_depends_on_its_number_alone(n_rows, data):
    train = data.draw(st.integers(1, n_rows - 1))
    splits = Splits(n_rows, train_size=train, n_splits=8, random_state=data.draw(st.integers(0, 2**64)))
    for first, second in splits:
        assert len(first) == train
        assert sorted([*first, *second]) == list(range(n_rows))
    assert (bitsets.sizes(splits.batch(range(8)).train_sets) == train).all()
    assert trains(splits.batch(range(3, 6))) == trains(splits)[3:6]


def test_every_split_is_equally_likely():
    seen = Counter(
        train for seed in range(300) for train in trains(Splits(7, train_size=3, n_splits=34, random_state=seed))
    )
    assert len(seen) == 35
    assert chisquare(list(seen.values())).pvalue > 0.001


@pytest.mark.parametrize("train", [1, 43, 65, 128])
def test_every_row_is_equally_likely_to_train(train):
    drawn = [
        rows for seed in range(30) for rows in trains(Splits(130, train_size=train, n_splits=100, random_state=seed))
    ]
    share = train / 130
    scores = (np.bincount(np.concatenate(drawn), minlength=130) - 3000 * share) / np.sqrt(3000 * share * (1 - share))
    assert 0.8 < scores.std() < 1.2
    assert np.abs(scores).max() < 4.5


def test_groups_stay_whole():
    groups = np.random.default_rng(0).choice([f"g{number}" for number in range(70)], 1000).tolist()
    for train, test in Splits(1000, train_size=0.3, n_splits=20, groups=groups):
        sides = {groups[row] for row in train}, {groups[row] for row in test}
        assert (len(sides[0]), len(sides[1]), sides[0] & sides[1]) == (21, 49, set())


def test_a_share_is_rounded_down_as_typed():
    assert [len(trains(Splits(100, train_size=share, n_splits=1))[0]) for share in (0.29, 0.299, 0.57)] == [29, 29, 57]


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("n_rows", [1, 7, 64, 65, 130])
def test_packed_sets_count_as_a_matrix_product_does(order, n_rows):
    flags = np.asarray(np.random.default_rng(0).random((n_rows, 11)) < 0.5, order=order)
    counts = np.empty((5, 11), np.int32)
    bitsets.count_common(bitsets.pack(flags[:, :5]), bitsets.pack(flags), counts)
    np.testing.assert_array_equal(counts, flags[:, :5].T.astype(int) @ flags)


def test_the_runner_joins_results_in_order_and_shows_progress(capsys):
    splits = Splits(30, n_splits=150)
    found = run_splits(lambda batch: list(zip(batch.numbers, trains(batch), strict=True)), splits, progress=True)
    assert found == list(enumerate(trains(splits)))
    assert "100%" in capsys.readouterr().err


@pytest.mark.parametrize(
    "options",
    [
        *({"train_size": size} for size in (0, 10, 1.0, 0.01, -0.5, float("nan"), True, "half")),
        *({"n_splits": count} for count in (0, 2.5, 10**9)),
        *({"groups": groups} for groups in ([1, 2], [1] * 10, [1.0] * 9 + [np.nan], np.array([1, "a"] * 5, object))),
        {"random_state": "seed"},
    ],
)
def test_impossible_arguments_are_named(options):
    with pytest.raises(RulesureError, match=next(iter(options))):
        Splits(10, **options)


@pytest.mark.parametrize(
    ("use", "absent"), [("ComplexitySearch", "numba"), ("selection_cv([[0, 1], [1, 0]]).summary()", "sklearn")]
)
def test_imports_are_light(use, absent):
    code = f"import sys, rulesure; rulesure.validation.{use}; assert {absent!r} not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)
