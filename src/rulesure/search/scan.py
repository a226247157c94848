"""The best next term on one column, from that column's histogram over a parent rule's rows.

A scan finds one plain and one negated term. Each is an `OFFER`, with its term beside it; a value of minus infinity
means that there is none. Among equals the first wins: the lower cut, the shorter list, and missing values failing.
"""

import numpy as np

from rulesure._compiled import kernel
from rulesure.search.criteria import TIE, Goal, beats, gain
from rulesure.search.terms import CUT, FIRST_LISTED_CODE, LISTED, MISSING, MISSING_CODE, NEGATED

OFFER = np.dtype([("value", "f8"), ("signal", "f8"), ("mass", "f8"), ("scored", "i8")])


@kernel
def scan(goal: Goal, histogram: np.ndarray, nominal: bool, offers: np.ndarray, terms: np.ndarray) -> None:
    signal = mass = 0.0
    for code in range(1, len(histogram)):
        signal, mass = signal + histogram[code, 0], mass + histogram[code, 1]
    for side in range(2):
        offer, term = offers[side], terms[side]
        offer.value, offer.scored = -np.inf, 0
        for field in range(CUT, len(term)):
            term[field] = 0
        term[NEGATED] = side
        if nominal:
            _scan_lists(goal, histogram, signal * side, mass * side, mass, offer, term)
        else:
            _scan_cuts(goal, histogram, signal * side, mass * side, mass, offer, term)


@kernel
def _scan_cuts(
    goal: Goal, histogram: np.ndarray, signal: float, mass: float, present: float, offer: np.void, term: np.ndarray
) -> None:
    """`signal` and `mass` start as the sums under cut 0, and `present` is the mass that is not missing."""
    sign, empty = 1 - 2 * term[NEGATED], TIE * goal.mass
    if histogram[MISSING_CODE, 1] > empty:
        _try(goal, histogram, signal, mass, present, 0.0, offer, term)
    cut = 0
    for code in range(1, len(histogram)):
        if histogram[code, 1] > empty:
            if cut and _try(goal, histogram, signal, mass, present, 0.0, offer, term):
                term[CUT] = (cut + code - 1) // 2  # in the middle of the bins that these rows leave empty
            signal, mass = signal + sign * histogram[code, 0], mass + sign * histogram[code, 1]
            cut = code


@kernel
def _scan_lists(
    goal: Goal,
    histogram: np.ndarray,
    signal: float,
    mass: float,
    present: float,
    offer: np.void,
    term: np.ndarray,
) -> None:
    """Lengthen the list by its best code for as long as that pays."""
    sign, empty = 1 - 2 * term[NEGATED], TIE * goal.mass
    if histogram[MISSING_CODE, 1] > empty:
        _try(goal, histogram, signal, mass, present, 0.0, offer, term)
    moved = 0.0
    for end in range(LISTED, len(term)):
        best, surcharge = 0, goal.value_price * (end - LISTED)
        for code in range(FIRST_LISTED_CODE, len(histogram)):
            usable = empty < histogram[code, 1] < present - moved - empty
            for position in range(LISTED, end):
                usable &= term[position] != code
            with_signal, with_mass = signal + sign * histogram[code, 0], mass + sign * histogram[code, 1]
            if usable and _try(goal, histogram, with_signal, with_mass, present, surcharge, offer, term):
                best = code
        if best == 0:
            break
        signal, mass = signal + sign * histogram[best, 0], mass + sign * histogram[best, 1]
        moved += histogram[best, 1]
        position = end
        while position > LISTED and term[position - 1] > best:
            term[position] = term[position - 1]
            position -= 1
        term[position] = best


@kernel
def _try(
    goal: Goal,
    histogram: np.ndarray,
    signal: float,
    mass: float,
    present: float,
    surcharge: float,
    offer: np.void,
    term: np.ndarray,
) -> bool:
    """Score a candidate without and with the missing values; whether it became the offer."""
    won, empty = False, TIE * goal.mass
    for missing in range(1 + (histogram[MISSING_CODE, 1] > empty)):
        if mass >= max(goal.least_mass - empty, empty) and mass < present + histogram[MISSING_CODE, 1] - empty:
            value = gain(goal, signal, mass) - surcharge
            offer.scored += 1
            if beats(value, offer.value):
                offer.value, offer.signal, offer.mass, term[MISSING], won = value, signal, mass, missing, True
        signal, mass = signal + histogram[MISSING_CODE, 0], mass + histogram[MISSING_CODE, 1]
    return won
