"""The formulas work in logarithms. These lead into them, and back to a result in the form that was asked for."""

import math
from fractions import Fraction
from typing import Any

import numpy as np


def log_of(value: Fraction) -> float:
    """The logarithm of a positive fraction, however small."""
    return math.log(value) if value > 1e-300 else math.log(value.numerator) - math.log(value.denominator)


def plain(values: Any) -> Any:
    """An array as it is, and a single value as a Python number."""
    array = np.asarray(values)
    return array if array.ndim else array.item()


def from_logs(logs: Any, *, log: bool) -> Any:
    """A result from its logarithm, in the form that was asked for."""
    with np.errstate(over="ignore", under="ignore"):
        return plain(logs if log else np.exp(logs))
