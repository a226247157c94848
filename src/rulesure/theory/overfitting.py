"""How often one fixed algorithm overfits: Theorem 1.2 of the lectures and the combinatorial factor Gamma.

`total` rows are split at random into `train` rows and test rows. The gap is the test error rate less the train error
rate. The event is gap > eps, or gap >= eps with `inclusive`. A float `eps` is read as the decimal that was typed;
pass a `Fraction` for a third.
"""

from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from rulesure.theory import _arguments as check
from rulesure.theory._logs import from_logs, plain
from rulesure.theory._walk import Event, log_probabilities, peak
from rulesure.theory.hypergeometric import ROUNDING


def tail_limit(*, total: int, train: int, errors: ArrayLike, eps: Any, inclusive: bool = False) -> Any:
    """S(m): the most train errors with which an algorithm of `errors` errors has a gap above `eps`.

    It is negative where even none is too many. Computed in whole numbers; `errors` and `eps` broadcast.
    """
    events, errors, which = _checked(total, train, errors, eps, inclusive)
    least = np.array([event.least for event in events], dtype=np.int64)
    return plain((errors * int(train) - least[which]) // int(total))


def overfit_probability(
    *,
    total: int,
    train: int,
    errors: ArrayLike,
    eps: Any,
    inclusive: bool = False,
    log: bool = False,
    exact: bool = False,
) -> Any:
    """The share of splits on which an algorithm with `errors` errors on all rows has a gap above `eps` (Theorem 1.2).

    `errors` and `eps` broadcast. `log` gives the natural logarithm, which never underflows; `exact` gives fractions.
    """
    events, errors, which = _checked(total, train, errors, eps, inclusive)
    if exact:
        check.exact_form(np.full(errors.size, total), log=log)
    results = np.empty(errors.size, dtype=object if exact else float)
    order = np.argsort(which, axis=None, kind="stable")
    for event, places in zip(events, order.reshape(len(events), -1 if events else 0), strict=True):
        distinct, inverse = np.unique(errors.flat[places], return_inverse=True)
        results[places] = (event.exact(distinct) if exact else log_probabilities(event, distinct))[inverse]
    results = results.reshape(errors.shape)
    return plain(results) if exact else from_logs(results, log=log)


def combinatorial_factor(
    *, total: int, train: int, eps: Any, inclusive: bool = False, log: bool = False, exact: bool = False
) -> Any:
    """Gamma: the greatest `overfit_probability` over all error counts, and so a bound for any fixed algorithm.

    `eps` may be an array. Each value takes time linear in `total`, or a single tail if `train` is half of it.
    """
    total, train = check.split(total, train)
    eps = check.shares("eps", eps)
    events = [Event.beyond(total, train, value, inclusive=inclusive) for value in eps.flat]
    if exact:
        check.exact_form(total, log=log)
        return plain(np.array([_exact_peak(event) for event in events], dtype=object).reshape(eps.shape))
    return from_logs(np.reshape([peak(event)[0] for event in events], eps.shape), log=log)


def worst_errors(*, total: int, train: int, eps: Any, inclusive: bool = False) -> int:
    """An error count whose `overfit_probability` is Gamma."""
    return peak(Event.beyond(*check.split(total, train), check.share("eps", eps), inclusive=inclusive))[1]


def combinatorial_factor_asymptote(*, total: int, train: int, eps: Any, log: bool = False) -> Any:
    """exp(-2 eps² train test / total), which Gamma follows in its exponent as the sizes grow (Remark 1.2)."""
    total, train = check.split(total, train)
    return from_logs(-2 * check.shares("eps", eps).astype(float) ** 2 * (train * (total - train) / total), log=log)


def _exact_peak(event: Event) -> Fraction:
    """Gamma as a fraction. Floats rule out all but the few error counts that are within rounding of the top."""
    errors = np.array(event.contenders())
    logs = log_probabilities(event, errors)
    return max(event.exact(errors[logs > logs.max() - ROUNDING]), default=Fraction(0))


def _checked(total: Any, train: Any, errors: Any, eps: Any, inclusive: bool) -> tuple[list[Event], Any, Any]:
    """The event of each eps; and in one shape, the error counts and the index of each one's event."""
    total, train = check.split(total, train)
    errors, eps = check.wholes("errors", errors), check.shares("eps", eps)
    check.within("errors", errors, "total", total)
    events = [Event.beyond(total, train, value, inclusive=inclusive) for value in eps.flat]
    errors, which = check.broadcast(errors=errors, eps=np.arange(eps.size).reshape(eps.shape))
    return events, errors, which
