import numpy as np
import pytest
from scipy.stats import binom

from rulesure import RulesureError
from rulesure.theory import binomial_high, binomial_low


@pytest.mark.parametrize("delta", [0.05, 1e-3, 1e-40])
@pytest.mark.parametrize("trials", [1, 7, 300])
def test_each_limit_leaves_exactly_delta_in_its_tail(trials, delta):
    successes = np.arange(1, trials + 1)
    low = binomial_low(successes=successes, trials=trials, delta=delta)
    assert binom.sf(successes - 1, trials, low) == pytest.approx(delta, rel=1e-8, abs=0)
    assert binomial_high(successes=trials - successes, trials=trials, delta=delta) == pytest.approx(1 - low)


def test_no_evidence_promises_nothing():
    assert binomial_low(successes=0, trials=0, delta=0.05) == binomial_low(successes=9, trials=9, delta=0) == 0
    assert binomial_high(successes=0, trials=0, delta=0.05) == 1


@pytest.mark.parametrize(
    ("successes", "delta", "name"), [(6, 0.1, "successes"), (-1, 0.1, "successes"), (1, 1, "delta")]
)
def test_impossible_arguments_are_named(successes, delta, name):
    with pytest.raises(RulesureError, match=name):
        binomial_low(successes=successes, trials=5, delta=delta)
