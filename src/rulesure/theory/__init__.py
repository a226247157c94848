"""The combinatorial theory of overfitting, after Vorontsov's lectures: numbers in, numbers out.

See docs/theory.md for the account, and for the corrections to the published text.
"""

from typing import TYPE_CHECKING

from rulesure._lazy import lazy_names
from rulesure.theory.bounds import description_length_bound, layered_bound, shatter_bound, vc_bound, vc_error_bound
from rulesure.theory.growth import (
    conjunction_count,
    finite_capacity,
    linear_growth,
    sauer_bound,
    sauer_growth,
    sine_frequency,
    sine_labels,
)
from rulesure.theory.hypergeometric import hypergeometric_probability, lower_tail, upper_tail
from rulesure.theory.inversions import gap_bound, next_errors_bound, risk_bound
from rulesure.theory.length import LengthRow, length_table, sufficient_length
from rulesure.theory.overfitting import (
    combinatorial_factor,
    combinatorial_factor_asymptote,
    overfit_probability,
    tail_limit,
    worst_errors,
)
from rulesure.theory.shattering import shatter_coefficient, vc_dimension

if TYPE_CHECKING:
    from rulesure.theory.binomial import binomial_high, binomial_low

__all__ = [
    "LengthRow",
    "binomial_high",
    "binomial_low",
    "combinatorial_factor",
    "combinatorial_factor_asymptote",
    "conjunction_count",
    "description_length_bound",
    "finite_capacity",
    "gap_bound",
    "hypergeometric_probability",
    "layered_bound",
    "length_table",
    "linear_growth",
    "lower_tail",
    "next_errors_bound",
    "overfit_probability",
    "risk_bound",
    "sauer_bound",
    "sauer_growth",
    "shatter_bound",
    "shatter_coefficient",
    "sine_frequency",
    "sine_labels",
    "sufficient_length",
    "tail_limit",
    "upper_tail",
    "vc_bound",
    "vc_dimension",
    "vc_error_bound",
    "worst_errors",
]

# These alone need SciPy, which is slow to import.
__getattr__, _ = lazy_names(__name__, {"binomial_high": "binomial", "binomial_low": "binomial"})
