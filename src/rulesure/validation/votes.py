"""The chance that a row's nearest training rows vote against its label.

Suppose that K of a row's j nearest neighbours train. All such sets are equally likely, so the votes are multivariate
hypergeometric. That law is also the law of independent binomial counts, one a class, given that they sum to K, whatever
their common chance. Products of binomial probabilities stay within floats where binomial coefficients would not.
"""

import numpy as np

from rulesure._compiled import kernel

_NEGLIGIBLE = 1e-22


@kernel
def binomial_table(most_trials: int, most_successes: int, chance: float) -> np.ndarray:
    """Binomial probabilities, trials x successes, by Pascal's rule."""
    table = np.zeros((most_trials + 1, most_successes + 1))
    table[0, 0] = 1
    for trials in range(1, most_trials + 1):
        table[trials, 0] = table[trials - 1, 0] * (1 - chance)
        for won in range(1, most_successes + 1):
            table[trials, won] = table[trials - 1, won] * (1 - chance) + table[trials - 1, won - 1] * chance
    return table


@kernel
def add_losses(
    labels: np.ndarray, ranked: np.ndarray, sizes: np.ndarray, scales: np.ndarray, binomial: np.ndarray, out: np.ndarray
) -> None:
    """Add to `out[row, i]` the row's chance of an error with `sizes[i]` neighbours.

    `ranked[row]` has its neighbours' labels, nearest first. `scales[j, i]` is the chance that the voters are the
    training rows among the j nearest and the next row trains too, divided by `binomial[j, sizes[i]]`.
    """
    depth = ranked.shape[1]
    rivals = np.empty((depth, 2), np.int64)  # each other label met so far, and its count
    harmless = np.empty(binomial.shape[1])
    for row in range(len(labels)):
        n_rivals = own = 0
        for j in range(1, depth + 1):
            label = ranked[row, j - 1]
            if label == labels[row]:
                own += 1
            else:
                place = 0
                while place < n_rivals and rivals[place, 0] != label:
                    place += 1
                if place == n_rivals:
                    rivals[place, 0], rivals[place, 1] = label, 0
                    n_rivals += 1
                rivals[place, 1] += 1

            if own < j:
                _add_rank(rivals[:n_rivals], labels[row], own, j - own, sizes, scales[j], binomial, harmless, out[row])


@kernel
def _add_rank(
    rivals: np.ndarray,
    label: int,
    own: int,
    others: int,
    sizes: np.ndarray,
    scales: np.ndarray,
    binomial: np.ndarray,
    harmless: np.ndarray,
    out: np.ndarray,
) -> None:
    """One rank's term of the sum, where `own` of the neighbours so far have the row's label and `others` do not."""
    for votes in range(max(sizes[0] - others, 0), min(own, sizes[-1] // 2) + 1):  # a majority cannot lose
        least, most = sizes[-1], -1  # votes against, over the sizes for which this case matters
        for i in range(len(sizes)):
            against = sizes[i] - votes
            if against >= votes and scales[i] * binomial[own, votes] * binomial[others, against] > _NEGLIGIBLE:
                least, most = min(least, against), against
        if most < 0:
            continue
        top = _harmless_votes(rivals, label, votes, binomial, least, harmless[: most + 1])
        for i in range(len(sizes)):
            against = sizes[i] - votes
            if least <= against <= most:
                losing = binomial[others, against] - (harmless[against] if against <= top else 0.0)
                out[i] += scales[i] * binomial[own, votes] * max(losing, 0.0)


@kernel
def _harmless_votes(
    rivals: np.ndarray, label: int, votes: int, binomial: np.ndarray, least: int, out: np.ndarray
) -> int:
    """`out[n]` becomes the chance that the rivals cast n votes and none beats `votes`. Lower labels win ties.

    Only n from `least` to the number returned are set; for greater n the chance is 0.
    """
    free = spare = 0  # the rows of the rivals that are too few to win; the votes that the others may cast
    for place in range(len(rivals)):
        count, cap = rivals[place, 1], votes - (rivals[place, 0] < label)
        if count <= cap:
            free += count
        else:
            spare += cap
    if votes == 0 or free + spare < least:
        return -1
    top = min(free, len(out) - 1)
    for total in range(top + 1):
        out[total] = binomial[free, total]
    for place in range(len(rivals)):
        count, cap = rivals[place, 1], votes - (rivals[place, 0] < label)
        if count > cap:
            spare -= cap
            before, top = top, min(top + cap, len(out) - 1)
            for total in range(top, max(least - spare, 0) - 1, -1):
                chance = 0.0
                for cast in range(max(total - before, 0), min(cap, total) + 1):
                    chance += out[total - cast] * binomial[count, cast]
                out[total] = chance
    return top
