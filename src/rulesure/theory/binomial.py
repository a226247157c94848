"""Exact one-sided confidence limits on a proportion (Clopper and Pearson, 1934).

Both assume that the trials are independent and that the statement was fixed before they were seen.
"""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import betainccinv, betaincinv

from rulesure.errors import RulesureError


def binomial_low(*, successes: ArrayLike, trials: ArrayLike, delta: ArrayLike) -> np.ndarray:
    """The limit that the true proportion is below with probability at most `delta`; 0 without a success."""
    successes, trials, delta = _checked(successes, trials, delta)
    return np.where(successes > 0, betaincinv(np.maximum(successes, 1), trials - successes + 1, delta), 0.0)[()]


def binomial_high(*, successes: ArrayLike, trials: ArrayLike, delta: ArrayLike) -> np.ndarray:
    """The limit that the true proportion is above with probability at most `delta`; 1 without a failure."""
    successes, trials, delta = _checked(successes, trials, delta)
    failures = trials - successes
    return np.where(failures > 0, betainccinv(successes + 1, np.maximum(failures, 1), delta), 1.0)[()]


def _checked(successes: ArrayLike, trials: ArrayLike, delta: ArrayLike) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    successes, trials, delta = np.asarray(successes), np.asarray(trials), np.asarray(delta)
    if not np.all((successes >= 0) & (successes <= trials)):
        raise RulesureError(f"successes must be between 0 and trials ({trials}), not {successes}")
    if not np.all((delta >= 0) & (delta < 1)):
        raise RulesureError(f"delta must be at least 0 and below 1, not {delta}")
    return successes, trials, delta
