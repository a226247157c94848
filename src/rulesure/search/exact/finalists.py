"""The best of the rules that a beam search keeps, judged exactly as the enumeration judges its own."""

import numpy as np

from rulesure._threads import Threads
from rulesure.search.beam import BeamSearch, Shape
from rulesure.search.exact.catalogue import Term, in_order
from rulesure.search.exact.leaders import Leaders, Winner, padded
from rulesure.search.exact.merit import Request, merit_of
from rulesure.search.exact.rowsets import NO_TERM, RowSets, row_sets, weigh_rules
from rulesure.search.terms import COLUMN, LISTED, MISSING, Bins
from rulesure.table.labels import Labels


def best_of_beam(
    bins: Bins, labels: Labels, weights: np.ndarray, request: Request, max_values: int, width: int, threads: Threads
) -> list[Winner]:
    """`weights` is empty for equal weights."""
    sums = np.empty((len(labels), 2))
    sums[:, 1] = weights if len(weights) else 1.0
    sums[:, 0] = sums[:, 1] * (labels.codes == request.label)
    # Some finalists will turn out to cover the same rows, and a criterion may start below zero.
    search = BeamSearch(bins, Shape(request.max_length, max_values, width, 2 * request.k), threads)
    search.run(bins, request.goal(*sums.sum(axis=0).tolist()), sums)

    finalists = [_as_printed(found.terms) for found in search.finalists()]
    terms, positions = in_order({term for rule in finalists for term in rule}, max_values)
    rules = padded([sorted(positions[term] for term in rule) for rule in finalists])
    rows = row_sets(bins.codes, terms, labels, weights)
    _drop_idle_terms(rows, rules)
    leaders = Leaders(rows, terms, merit_of(request, rows), request.k)
    leaders.offer(rules)
    return leaders.winners()


def _as_printed(rule: np.ndarray) -> list[Term]:
    """Missing values pass both ends of an interval or neither."""
    terms = rule.tolist()
    failing = {term[COLUMN] for term in terms if not term[MISSING]}
    return [(*term[:MISSING], int(term[COLUMN] not in failing), *filter(None, term[LISTED:])) for term in terms]


def _drop_idle_terms(rows: RowSets, rules: np.ndarray) -> None:
    """A term that a beam chose early may be implied by those that followed."""
    everything = rows.starts[[0, -1]]
    masses = weigh_rules(rows, rules, everything)[:, 0]
    for position in reversed(range(rules.shape[1])):
        shorter = rules.copy()
        shorter[:, position] = NO_TERM
        rules[weigh_rules(rows, shorter, everything)[:, 0] == masses, position] = NO_TERM
