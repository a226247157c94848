"""The k best conjunctions for one class, by a chosen criterion and search."""

from collections.abc import Iterable
from typing import Any

from rulesure._arguments import one_of, whole_number
from rulesure._clock import deadline_of
from rulesure._progress import progress_bar
from rulesure._threads import Threads
from rulesure.errors import RulesureError
from rulesure.learners import requests
from rulesure.learners.ranking import ScoredRule, TopRules
from rulesure.learners.training import Training, as_training_examples
from rulesure.rules import Condition, rarer_of_two
from rulesure.search.beam import checked_width
from rulesure.search.conditions import to_conditions
from rulesure.search.exact.catalogue import catalogue
from rulesure.search.exact.enumeration import Enumeration
from rulesure.search.exact.finalists import best_of_beam
from rulesure.table.labels import find_class


def top_rules(
    X: Any,
    y: Any,
    *,
    target_class: Any = None,
    k: int = 20,
    max_rule_length: int = 3,
    criterion: str = "wracc",
    search: str = "exact",
    max_bins: int = 10,
    max_listed_values: int = 1,
    min_coverage: float = 0,
    max_error: float | None = None,
    beam_width: int = 20,
    exclude: str | Iterable[str] = (),
    sample_weight: Any = None,
    time_limit: float | None = 60.0,
    progress: bool | None = None,
    n_jobs: int | None = None,
) -> TopRules:
    """The `k` conjunctions that best tell one class from the rest, best first. All figures are training figures.

    Every rule is richer in the class than the table is, covers other rows than the rest, and has no idle condition.

    Parameters
    ----------
    target_class : a label
        None is the rarer of two classes.
    max_rule_length : int
        Columns in one rule. An interval is one column.
    criterion : "wracc", "entropy", "sqrt" or "fisher"
    search : "exact", "beam" or "kora"
        Exact search finds the best of all conjunctions of `list_terms`. KORA finds the best of those that are pure
        enough and have no part that is. Beam search is the fastest, and may miss some.
    max_bins : int
        Equal-frequency bins of a number or date; thresholds lie between them.
    max_listed_values : int
        Categories in one `IN` or `NOT IN`.
    min_coverage : int or float
        The rows that a rule must cover: a count, or a share below 1.
    max_error : float or None
        KORA only: the share of a rule's rows that may be of other classes. None asks for five times the table's odds.
    beam_width : int
        Beam search only: the rules that it extends at each step.
    exclude : column names
        Columns that no rule may use.
    sample_weight : array or None
        A row of weight 2 counts as two rows. Fisher's criterion needs whole weights.
    time_limit : float or None
        Seconds after which exact search or KORA warns and returns the best so far, with `complete` false.
    progress : bool or None
        None shows a bar in a terminal or notebook once a search has taken two seconds.
    n_jobs : int or None
        Threads; None is one a core. The result does not depend on it.
    """
    deadline, threads = deadline_of(time_limit), Threads(n_jobs)
    if one_of("search", search, ("exact", "beam", "kora")) != "kora" and max_error is not None:
        raise RulesureError(f"max_error applies to search='kora' only, not to {search!r}")
    k, max_values = whole_number("k", k, least=1, most=requests.MAX_RULES), requests.listed(max_listed_values)
    width = checked_width(beam_width)
    examples = as_training_examples(X, y, sample_weight, exclude=exclude, n_jobs=n_jobs)
    training = requests.prepare_evenly(examples, max_bins, threads)
    label = _label(training, target_class)
    if search == "kora":
        max_error = requests.kora_error(training, label, max_error)
    request = requests.request_of(training, label, k, max_rule_length, criterion, min_coverage, max_error)

    data = training.binned.bins, training.examples.labels, training.weights
    if search == "beam":
        winners, searched = best_of_beam(*data, request, max_values, width, threads), request.max_length
    else:
        with progress_bar("Searching", 1.0, show=progress) as show:
            winners, searched = Enumeration(*data, max_values, threads).run(request, deadline, show)
    if not (complete := searched == request.max_length):
        training.warn(requests.stopped(time_limit, searched))
    table = training.model_fields()
    rules = (
        ScoredRule.of(requests.as_rule(training, label, won), won.score, label, table["counts"]) for won in winners
    )
    return TopRules(tuple(rules), table["classes"][label], criterion, search, complete, table, training.examples)


def list_terms(
    X: Any, y: Any, *, max_bins: int = 10, max_listed_values: int = 1, sample_weight: Any = None
) -> list[tuple[Condition, ...]]:
    """The terms that `top_rules` joins, at most one a column. A term is one condition, or the two of an interval."""
    binned = requests.prepare_evenly(as_training_examples(X, y, sample_weight), max_bins, Threads()).binned
    terms, items = catalogue(binned.bins, requests.listed(max_listed_values))
    return [to_conditions(binned, terms[list({low, high})].tolist()) for low, high, _ in items.tolist()]


def _label(training: Training, target_class: Any) -> int:
    classes = training.examples.labels.classes.tolist()
    if target_class is not None:
        return find_class(classes, target_class)
    if len(classes) > 2:
        raise RulesureError(f"the target has {len(classes):,} classes, so target_class must name one of them")
    return rarer_of_two(training.counts)
