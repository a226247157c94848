"""What `top_rules` and `KoraClassifier` share: from a user's options to a search, and from its winners to rules."""

from typing import Any

import numpy as np

from rulesure._arguments import least_coverage, one_of, share, whole_number
from rulesure._text import plural
from rulesure._threads import Threads
from rulesure.errors import RulesureError
from rulesure.learners.training import Training, as_counts, prepare
from rulesure.rules import Rule
from rulesure.search.binning import MAX_BINS, QUANTILE_ROWS, even_shares
from rulesure.search.conditions import to_conditions
from rulesure.search.exact.leaders import Winner
from rulesure.search.exact.merit import CRITERIA, Request
from rulesure.table import Column
from rulesure.table.examples import Examples
from rulesure.table.hashing import row_hashes

MAX_RULES = 10_000
MAX_RULE_LENGTH = 8
MAX_LISTED_VALUES = 10
MAX_FISHER_WEIGHT = 10**9
KORA_ODDS = 5  # by default, a KORA rule multiplies the odds of its class by this or more


def prepare_evenly(examples: Examples, max_bins: int, threads: Threads) -> Training:
    """Equal-frequency bins that do not depend on the order of the rows."""
    n_bins = whole_number("max_bins", max_bins, least=2, most=MAX_BINS)
    if len(examples) > QUANTILE_ROWS:  # the edges will come from a sample, drawn by position
        table, weights = examples.table, examples.weights
        columns = [table.column(j) for j in range(table.shape[1])]
        columns += [] if weights is None else [Column("weight", "number", weights)]
        examples = examples[row_hashes(columns, examples.labels).argsort()]
    return prepare(examples, None, threads, 0, shares=even_shares(n_bins))


def request_of(
    training: Training, label: int, k: int, max_length: Any, criterion: Any, min_coverage: Any, max_error: float | None
) -> Request:
    """The checked options of one search."""
    max_length = whole_number("max_rule_length", max_length, least=1, most=MAX_RULE_LENGTH)
    total = training.counts.sum()
    one_of("criterion", criterion, CRITERIA)
    if criterion == "fisher" and (total > MAX_FISHER_WEIGHT or (training.weights % 1).any()):
        raise RulesureError(
            f"criterion 'fisher' counts rows, so sample_weight must be whole numbers that add up to at most "
            f"{MAX_FISHER_WEIGHT:,}; 'entropy' ranks rules much alike and takes any weights"
        )
    least = least_coverage(min_coverage, total)
    return Request(label, k, min(max_length, training.examples.table.shape[1]), criterion, least, max_error)


def kora_error(training: Training, label: int, max_error: float | None) -> float:
    if max_error is not None:
        return share("max_error", max_error, zero=True)
    others = np.delete(training.counts, label).sum()
    return float(others / (others + KORA_ODDS * training.counts[label]))


def as_rule(training: Training, label: int, winner: Winner, weight: float = 1.0) -> Rule:
    classes = training.examples.labels.classes.tolist()
    return Rule(to_conditions(training.binned, winner.terms), classes[label], weight, as_counts(winner.counts))


def listed(max_listed_values: Any) -> int:
    return whole_number("max_listed_values", max_listed_values, least=1, most=MAX_LISTED_VALUES)


def stopped(time_limit: float | None, searched: int) -> str:
    return (
        f"the search was stopped by its time limit of {time_limit:g} s, so better rules of more than "
        f"{plural(searched, 'column')} may exist; raise time_limit, or lower max_rule_length or max_bins"
    )
