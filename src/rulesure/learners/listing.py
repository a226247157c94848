"""A decision list while it is being fitted: rules as terms, and for each row the rule that decides it.

A gain is a fall in the log loss, in nats, when every rule answers with the class shares of the rows that it decides.
"""

import math

import numpy as np

from rulesure._bits import list_rows
from rulesure._compiled import kernel, step
from rulesure.search.sampling import Rows
from rulesure.search.terms import ALL_ROWS, cover


class Listing:
    """`owners` holds positions in `rules`, or their number for the default. `counts` is owner x class."""

    def __init__(self, rows: Rows, n_classes: int) -> None:
        self.rows, self.rules, self.n_terms = rows, list[np.ndarray](), 0
        self.owners, self._mask = np.zeros(len(rows.labels), np.int16), np.zeros(len(rows.labels), np.uint8)
        self._taken = np.zeros((32, n_classes))
        self._reassign(0, 0)

    def gains(self, terms: np.ndarray) -> np.ndarray:
        """What a rule would gain at each position."""
        self._cover(terms)
        return self._appraise(self.owners, 1.0)

    def insert(self, position: int, terms: np.ndarray) -> None:
        self.rules.insert(position, terms)
        if len(self.rules) + 1 == len(self._taken):
            self._taken = np.vstack([self._taken] * 2)
        self._cover(terms)
        self._reassign(position, 1)

    def seek(self, label: int, sums: np.ndarray, *, anchored: bool) -> tuple[float, float]:
        """Write what each row stands to gain from a rule for a class, as signal and mass, or to lose, as mass alone.

        Both are its error in that class's probability. An `anchored` rule is to go just before the owner with the most
        such error: earlier owners' rows then have nothing at stake, and later ones' the probability of their own class.
        """
        errors = self.counts[:, label] * (1 - self.counts[:, label] / self._totals)
        anchor = int(errors.round(6).argmax()) if anchored else -1
        _, labels, weights = self.rows
        signal, against = _stakes(self.owners, labels, weights, self.counts, self._totals, label, anchor, sums)
        if anchored and against > signal:  # against heavier odds, the best first term would cover next to nothing
            sums[:, 1], against = sums[:, 0] + (sums[:, 1] - sums[:, 0]) * (signal / against), signal
        return signal, signal + against

    def prune(self, price: float) -> bool:
        """Remove the rules and terms that gain less than their price, last first. Returns whether there were any."""
        before, heirs = self.n_terms, np.full_like(self.owners, len(self.rules))  # a row's first rule after this one
        for position in reversed(range(len(self.rules))):
            owned = np.equal(self.owners, position, out=self._mask.view(bool))
            if self._appraise(heirs, -1.0)[0] > price * len(self.rules[position]):
                self._shorten(position, price)
                self._cover(self.rules[position])
                heirs -= (heirs - position) * self._mask
                continue
            del self.rules[position]
            np.copyto(self.owners, heirs, where=owned)
            heirs -= 1
            self._mask[:] = 0
            self._reassign(position, -1)
        return self.n_terms < before

    def _shorten(self, position: int, price: float) -> None:
        while len(terms := self.rules[position]) > 1:
            gains = np.empty(len(terms))
            for dropped in range(len(terms)):
                self._cover(terms, dropped)
                gains[dropped] = self._appraise(self.owners, 1.0)[position]
            if gains.max() < -price:
                return
            self.rules[position] = np.delete(terms, last_best(gains), axis=0)
            self._cover(self.rules[position])
            self._reassign(position, 0)

    def _cover(self, terms: np.ndarray, skip: int = -1) -> None:
        cover(self.rows.codes, terms, skip, ALL_ROWS, self._mask)

    def _appraise(self, owners: np.ndarray, sign: float) -> np.ndarray:
        gains, (_, labels, weights) = np.empty(len(self.counts)), self.rows
        _appraise(self._mask, owners, labels, weights, self.counts, self._totals, sign, self._taken, gains)
        return gains

    def _reassign(self, position: int, shift: int) -> None:
        self.counts = np.zeros((len(self.rules) + 1, self._taken.shape[1]))
        _hand_over(self._mask, self.owners, self.rows.labels, self.rows.weights, position, shift, self.counts)
        self.n_terms, self._totals = sum(map(len, self.rules)), self.counts.sum(axis=1) + 1e-300


def last_best(gains: np.ndarray) -> int:
    return len(gains) - 1 - int(gains[::-1].argmax())


@kernel
def _appraise(
    mask: np.ndarray,
    owners: np.ndarray,
    labels: np.ndarray,
    weights: np.ndarray,
    counts: np.ndarray,
    totals: np.ndarray,
    sign: float,
    taken: np.ndarray,
    gains: np.ndarray,
) -> None:
    """What a rule at each position gains by taking the mask's rows from all the owners there or later.

    With a `sign` of -1, it has them already and `counts` lacks them. `taken` has more rows than `counts`, and is all
    zeros before and after.
    """
    rows, won = np.empty(len(mask), np.uint32), taken[-1]
    for owner in range(len(counts)):
        gains[owner] = 0.0
    for position in range(list_rows(mask, rows)):
        row = rows[position]
        weight = weights[row] if len(weights) else 1.0
        taken[owners[row], labels[row]] += weight
        gains[owners[row]] += weight
    # A part's loss is n log n of its total less that of each class, so only the cells that rows leave need counting.
    nats = total = gain = 0.0
    for owner in range(len(counts) - 1, -1, -1):
        if gains[owner]:
            nats, total = nats - sign * _growth(totals[owner], -sign * gains[owner]), total + gains[owner]
            for label in range(len(won)):
                moved = taken[owner, label]
                if moved:
                    nats += sign * _growth(counts[owner, label], -sign * moved) + _growth(won[label], moved)
                    won[label], taken[owner, label] = won[label] + moved, 0.0
            gain = np.rint(1e6 * (nats - _growth(0.0, total))) / 1e6  # the order of a sum must not decide
        gains[owner] = gain
    for label in range(len(won)):
        won[label] = 0.0


@step
def _growth(count: float, change: float) -> float:
    """The change in n log n."""
    after = count + change
    return (after * math.log(after) if after > 0 else 0.0) - (count * math.log(count) if count > 0 else 0.0)


@kernel
def _hand_over(
    mask: np.ndarray,
    owners: np.ndarray,
    labels: np.ndarray,
    weights: np.ndarray,
    position: int,
    shift: int,
    counts: np.ndarray,
) -> None:
    """From `position` on, give the mask's rows to that position and renumber the other owners. Count all afresh."""
    for row in range(len(owners)):
        owner = owners[row]
        owners[row] = owner + (owner >= position) * (shift + mask[row] * (position - owner - shift))
    for row in range(len(owners)):
        counts[owners[row], labels[row]] += weights[row] if len(weights) else 1.0


@kernel
def _stakes(
    owners: np.ndarray,
    labels: np.ndarray,
    weights: np.ndarray,
    counts: np.ndarray,
    totals: np.ndarray,
    label: int,
    anchor: int,
    sums: np.ndarray,
) -> tuple[float, float]:
    """See `Listing.seek`; an `anchor` of -1 is none. Returns the stakes of the class's rows, and of the others."""
    signal = against = 0.0
    for row in range(len(owners)):
        owner, own = owners[row], labels[row] == label
        stake = abs(own - counts[owner, label] / totals[owner])
        if anchor >= 0 and owner != anchor:
            stake = 0.0 if owner < anchor else stake if own else max(stake, counts[owner, labels[row]] / totals[owner])
        stake *= weights[row] if len(weights) else 1.0
        sums[row, 0], sums[row, 1] = stake * own, stake
        signal, against = signal + sums[row, 0], against + (stake - sums[row, 0])
    return signal, against
