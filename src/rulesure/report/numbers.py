"""Figures that are no shares, in words."""

import math


def magnitude(number: float) -> str:
    """A figure that may be of any size, to about three digits."""
    if math.isnan(number):
        return "-"
    if 100 <= number < 1e6:
        return f"{number:,.0f}"
    digits, _, power = f"{number:.3g}".partition("e")
    return f"{digits}e{int(power)}" if power else digits.replace("inf", "over 1e308")


def points(difference: float) -> str:
    """A difference of two shares, in percentage points."""
    if math.isnan(difference):
        return "-"
    return f"{100 * difference:.{2 if abs(difference) < 0.01 else 1}f} points".replace("-", "−")
