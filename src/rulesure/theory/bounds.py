"""Bounds for a learning method, which may return another algorithm on each split.

Nothing here is cut off at 1: how far above 1 a bound lies shows how far it is from saying anything.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from rulesure.errors import RulesureError
from rulesure.theory import _arguments as check
from rulesure.theory._logs import from_logs, log_of, plain
from rulesure.theory.overfitting import combinatorial_factor, overfit_probability

LOG_VC_CONSTANT = math.log(1.5)


def layered_bound(
    *,
    total: int,
    train: int,
    errors: ArrayLike,
    eps: Any,
    counts: ArrayLike = 1,
    inclusive: bool = False,
    log: bool = False,
    exact: bool = False,
) -> Any:
    """Theorem 1.3 by layers: P[gap > eps] is at most the sum of the `overfit_probability` of each distinct algorithm.

    `errors` has the error count of every distinct error vector that the method can return, or of every layer of
    them if `counts` says how many vectors each layer holds. `eps` may be an array.
    """
    errors, counts = check.broadcast(
        errors=check.wholes("errors", errors), counts=check.wholes("counts", counts, most=2**63 - 1)
    )
    if not counts.any():
        raise RulesureError("errors and counts must describe at least one algorithm")
    layers, layer_of = np.unique(errors[counts > 0], return_inverse=True)
    sizes = np.zeros(len(layers), dtype=object if exact else float)
    np.add.at(sizes, layer_of, counts[counts > 0].astype(sizes.dtype))
    eps = check.shares("eps", eps)[..., None]
    options = {"inclusive": inclusive, "log": log or not exact, "exact": exact}
    tails = overfit_probability(total=total, train=train, errors=layers, eps=eps, **options)
    if exact:
        return plain((tails * sizes).sum(axis=-1))
    return from_logs(np.logaddexp.reduce(tails + np.log(sizes), axis=-1), log=log)


def shatter_bound(
    *, total: int, train: int, growth: float, eps: Any, inclusive: bool = False, log: bool = False, exact: bool = False
) -> Any:
    """Theorem 1.3: P[gap > eps] <= growth * Gamma, if the method returns at most `growth` distinct error vectors."""
    growth = check.whole("growth", growth, least=1, most=None) if exact else check.number("growth", growth, least=1)
    factor = combinatorial_factor(
        total=total, train=train, eps=eps, inclusive=inclusive, log=log or not exact, exact=exact
    )
    return growth * factor if exact else from_logs(math.log(growth) + factor, log=log)


def vc_bound(*, train: int, growth: float, eps: Any, log: bool = False) -> Any:
    """Theorem 1.4: P[gap > eps] <= growth * 1.5 exp(-eps² train), with as many test rows as train rows.

    `growth` is the family's growth function at 2 * train rows; an integer may be of any size.
    """
    train, growth = check.whole("train", train, least=1), check.number("growth", growth, least=1)
    exponent = check.shares("eps", eps).astype(float) ** 2 * train
    return from_logs(math.log(growth) + LOG_VC_CONSTANT - exponent, log=log)


def vc_error_bound(*, train: int, capacity: int, eta: Any, train_error: Any = 0) -> float:
    """Bound (1.9): a test error rate that is exceeded on at most a share `eta` of the splits into equal halves.

    It is train_error + sqrt((h (ln(2 train / h) + 1) - ln eta) / train) for a family of capacity h.
    """
    train, capacity = check.whole("train", train, least=1), check.whole("capacity", capacity)
    capacity = min(capacity, 2 * train)  # no more can show on 2 * train rows
    # From capacity 1 on, (2 e train / h)^h has room for the constant of Theorem 1.4. At 0 it has none.
    price = capacity * (math.log(2 * train / capacity) + 1) if capacity else LOG_VC_CONSTANT
    return _error_bound(train, train_error, price, eta)


def description_length_bound(*, train: int, bits: float, eta: Any, train_error: Any = 0) -> float:
    """As `vc_error_bound`, for a model written in `bits` bits: Theorem 1.4 with growth 2^bits, solved for eps.

    It is train_error + sqrt((bits ln 2 + ln(1.5 / eta)) / train). If the lengths come from one prefix code, fixed
    before the rows are seen, it holds for the models of all lengths at once.
    """
    train, bits = check.whole("train", train, least=1), check.number("bits", bits, least=0, most=10**18)
    return _error_bound(train, train_error, bits * math.log(2) + LOG_VC_CONSTANT, eta)


def _error_bound(train: int, train_error: Any, price: float, eta: Any) -> float:
    log_eta = log_of(check.share("eta", eta, zero=False))
    return float(check.share("train_error", train_error)) + math.sqrt((price - log_eta) / train)
