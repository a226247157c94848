"""How hard a growing vote's weights are pulled to zero: hard on noisy tables, and hardly at all on strong rules.

A rule's pull is its class's ridge times its own stiffness. At the optimum, pull times weight is the signal that the
rule leaves unexplained, and on which further rules would be wasted.
"""

from rulesure.learners.vote import Ballot, Member, Vote
from rulesure.search.beam import Found
from rulesure.search.terms import LISTED

LOOSENING = 0.65  # of a rule's stiffness, each time that the ridge proves to hold it back

_PRIOR_RULES = 3  # how many rules of weight 1 the first ridge stands for
_TYPICAL_SQUARE = 2.5**2  # a heavier rule says no more about the others' weights than this
_HEAVY = 2.0  # a heavier rule's stiffness falls as the square of its weight
_WORTH_A_REFIT = 0.7  # a stiffness changes only if it falls below this share
_LEAST_STIFFNESS = 0.004
_EARLY_RULES = 10


def adapted_ridge(first: float, ballot: Ballot) -> float:
    """Empirical Bayes: the ridge is inversely as the mean square of the weights found so far."""
    squares = [square if (square := w * w) < _TYPICAL_SQUARE else _TYPICAL_SQUARE for w in ballot.values[1:]]
    return first * (_PRIOR_RULES + len(squares)) / (_PRIOR_RULES + sum(squares))


def loosen_heavy(vote: Vote, label: int, ballot: Ballot) -> bool:
    """Returns whether any stiffness changed."""
    changed = False
    for member, weight in _heavy(vote, ballot):
        if _LEAST_STIFFNESS < (stiffness := (_HEAVY / weight) ** 2) < _WORTH_A_REFIT * member.stiffness:
            vote.loosen(label, member, stiffness)
            changed = True
    return changed


def held_back(vote: Vote, label: int, ballot: Ballot, found: Found) -> Member | None:
    """A heavy conjunction that leaves as much unexplained as the found rule would explain.

    The search cannot find it again by itself, since it would charge for its length again.
    """
    least = abs(found.signal) / vote.ridges[label]
    return next(
        (m for m, weight in _heavy(vote, ballot) if len(m.terms) > 1 and m.stiffness * abs(weight) >= least), None
    )


def _heavy(vote: Vote, ballot: Ballot) -> list[tuple[Member, float]]:
    heavy = [(ballot.members[i], w) for i, w in enumerate(ballot.values[1:]) if w > _HEAVY or w < -_HEAVY]
    if vote.n_classes > 2 or vote.n_rules >= _EARLY_RULES:
        return heavy
    # A lone threshold at its full weight would leave its other side too flat for the search to see rules there.
    return [(member, weight) for member, weight in heavy if len(member.terms) > 1 or member.terms[0, LISTED]]
