"""The best next term on one column, from that column's histogram over a parent rule's rows.

A scan finds one plain and one negated term. Each is an `OFFER`, with its term beside it; a value of minus infinity
means that there is none. Among equals the first wins: missing values failing, the lower cut, and the shorter list.

A plain term starts from no rows and a negated one from all that are not missing. Each candidate then moves some rows:
the bins up to a cut, or one more listed bin. `scratch` holds, by code, the signal and the mass moved, and the gain.
"""

from typing import Any

import numpy as np

from rulesure._compiled import reducing_step, small_step, step
from rulesure.search.criteria import BOOSTING, SQRT, TIE, Goal, beats, gain
from rulesure.search.terms import CUT, FIRST_LISTED_CODE, LISTED, MISSING, MISSING_CODE, NEGATED

_LEAST_SHARE = 0.05  # of the first listed value's gain, which each further one must have by itself

OFFER = np.dtype([("value", "f8"), ("signal", "f8"), ("mass", "f8"), ("scored", "i8")])


@step
def scan(
    goal: Goal, histogram: np.ndarray, nominal: bool, offers: np.ndarray, terms: np.ndarray, scratch: np.ndarray
) -> None:
    empty, signal, mass = TIE * goal.mass, 0.0, 0.0
    occupied = int(np.int64(0))  # a literal 0 would have `_list_codes` compiled twice
    for code in range(1, len(histogram)):
        signal, mass = signal + histogram[code, 0], mass + histogram[code, 1]
        scratch[0, code], scratch[1, code] = signal, mass
        occupied += histogram[code, 1] > empty
    has_missing = histogram[MISSING_CODE, 1] > empty

    for side in range(2):
        offer, term = offers[side], terms[side]
        offer.scored, term[NEGATED] = has_missing and mass > empty, side
        _test_gaps(goal, histogram, signal, mass, offer, term)
        if occupied < 2:
            continue
        if nominal:
            _list_codes(goal, histogram, signal * side, mass * side, mass, occupied, offer, term, scratch)
        else:
            offer.scored += (occupied - 1) * (1 + has_missing)
            cut = _move(goal, histogram, np.int64(1), signal * side, mass * side, mass, offer, term, scratch)
            if cut:
                after = cut + 1
                while histogram[after, 1] <= empty and after < len(histogram) - 1:
                    after += 1
                term[CUT] = (cut + after - 1) // 2  # in the middle of the bins that these rows leave empty
        if has_missing and goal.term_price > 0:
            # Where gaps tell much, values must pay to be named, or a few extreme ones would ride with the gaps.
            bare = _gain_of_gaps(goal, histogram, signal, mass, term[MISSING])[0]
            if goal.term_price < bare and offer.value < bare + goal.term_price:
                _test_gaps(goal, histogram, signal, mass, offer, term)


@step
def _test_gaps(goal: Goal, histogram: np.ndarray, signal: float, mass: float, offer: Any, term: np.ndarray) -> None:
    """Offer IS NULL or, negated, IS NOT NULL. `signal` and `mass` are of the rows that are not missing."""
    for field in range(LISTED, len(term)):
        term[field] = 0
    offer.value, term[CUT], term[MISSING] = -np.inf, 0, 0
    if min(mass, histogram[MISSING_CODE, 1]) > TIE * goal.mass:
        term[MISSING] = 1 - term[NEGATED]
        offer.value, offer.signal, offer.mass = _gain_of_gaps(goal, histogram, signal, mass, term[MISSING])


@step
def _gain_of_gaps(
    goal: Goal, histogram: np.ndarray, signal: float, mass: float, missing: int
) -> tuple[float, float, float]:
    """Of the missing rows, or else of the others; and their two sums."""
    if missing:
        signal, mass = histogram[MISSING_CODE, 0], histogram[MISSING_CODE, 1]
    return gain(goal, signal, mass) if mass >= goal.least_mass - TIE * goal.mass else -np.inf, signal, mass


@small_step
def _list_codes(
    goal: Goal,
    histogram: np.ndarray,
    signal: float,
    mass: float,
    movable: float,
    occupied: int,
    offer: Any,
    term: np.ndarray,
    scratch: np.ndarray,
) -> None:
    """Lengthen the list by its best code for as long as that pays, and keep it sorted."""
    sign, first = 1 - 2 * term[NEGATED], np.int64(FIRST_LISTED_CODE)
    for code in range(len(histogram)):
        scratch[0, code], scratch[1, code] = histogram[code, 0], histogram[code, 1]
    for length in range(min(len(term) - LISTED, occupied - 1)):
        offer.scored += (occupied - length) * (1 + (histogram[MISSING_CODE, 1] > TIE * goal.mass))
        code = _move(goal, histogram, first, signal, mass, movable, offer, term, scratch)
        if code == 0:
            break
        signal, mass = signal + sign * histogram[code, 0], mass + sign * histogram[code, 1]
        movable, scratch[1, code] = movable - histogram[code, 1], 0.0
        position = LISTED + length
        while position > LISTED and term[position - 1] > code:
            term[position] = term[position - 1]
            position -= 1
        term[position] = code
        if length == 0 and goal.term_price > 0:  # or a strong value would carry innocent ones into its list
            least = max(goal.term_price, _LEAST_SHARE * offer.value)
            for other in range(first, len(histogram)):
                scratch[1, other] *= abs(gain(goal, histogram[other, 0], histogram[other, 1])) >= least


@step
def _move(
    goal: Goal,
    histogram: np.ndarray,
    first: np.int64,
    signal: float,
    mass: float,
    movable: float,
    offer: Any,
    term: np.ndarray,
    scratch: np.ndarray,
) -> int:
    """Try each code's move, without and with the missing rows. Returns the code that became the offer, or 0."""
    signals, masses, gains = scratch[0, first : len(histogram)], scratch[1, first:], scratch[2]
    sign, empty, winner = 1.0 - 2 * term[NEGATED], TIE * goal.mass, 0
    for missing in range(1 + (histogram[MISSING_CODE, 1] > empty)):
        if goal.criterion == BOOSTING:  # noqa: SIM114  knowing the criterion, the compiler vectorises these two calls
            top = _gains(goal, signal, mass, sign, movable, signals, masses, gains)
        elif goal.criterion == SQRT:
            top = _gains(goal, signal, mass, sign, movable, signals, masses, gains)
        else:
            top = _gains(goal, signal, mass, sign, movable, signals, masses, gains)
        if beats(top, offer.value):
            best = 0
            while beats(top, gains[best]):
                best += 1
            offer.value, term[MISSING], winner = gains[best], missing, int(first + best)
            offer.signal, offer.mass = signal + sign * signals[best], mass + sign * masses[best]
        signal, mass = signal + histogram[MISSING_CODE, 0], mass + histogram[MISSING_CODE, 1]
    return winner


@small_step
def _gains(
    goal: Goal,
    signal: float,
    mass: float,
    sign: float,
    movable: float,
    signals: np.ndarray,
    masses: np.ndarray,
    gains: np.ndarray,
) -> float:
    """Fill `gains` and return the greatest. A move must take some rows and leave some."""
    empty = TIE * goal.mass
    for code in range(len(signals)):
        covered = mass + sign * masses[code]
        value = gain(goal, signal + sign * signals[code], covered)
        allowed = (masses[code] > empty) & (masses[code] < movable - empty) & (covered >= goal.least_mass - empty)
        gains[code] = value if allowed else -np.inf
    return _greatest(gains[: len(signals)])


@reducing_step
def _greatest(values: np.ndarray) -> float:
    top = -np.inf
    for code in range(len(values)):
        top = values[code] if values[code] > top else top
    return top
