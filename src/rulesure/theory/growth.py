"""Growth functions and capacities of families of algorithms (section 1.1.4 of the lectures), in exact integers."""

from collections.abc import Iterable

from rulesure.errors import RulesureError
from rulesure.theory import _arguments as check


def conjunction_count(*, terms: Iterable[int], max_rank: int) -> int:
    """The number of conjunctions of 1 to `max_rank` terms on distinct features, which bounds their growth function.

    `terms` has the number of terms (elementary conditions) of each feature.
    """
    if not isinstance(terms, Iterable):
        raise RulesureError("terms must be a list with one count for each feature")
    sizes = [check.whole("terms", size, most=None) for size in terms]
    of_rank = [1] + [0] * min(check.whole("max_rank", max_rank, least=1), len(sizes))
    for size in sizes:
        for rank in range(len(of_rank) - 1, 0, -1):
            of_rank[rank] += size * of_rank[rank - 1]
    return sum(of_rank[1:])
