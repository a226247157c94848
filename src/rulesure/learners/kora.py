"""KORA's rules for every class, with one vote each, as a scikit-learn classifier."""

from typing import Any, Self

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from rulesure._arguments import whole_number
from rulesure._clock import deadline_of, working_time
from rulesure._progress import progress_bar
from rulesure._threads import Threads
from rulesure.learners import requests
from rulesure.learners.base import RuleClassifier
from rulesure.learners.training import Training
from rulesure.rules import RuleModel
from rulesure.search.exact.enumeration import Enumeration
from rulesure.search.exact.leaders import Winner
from rulesure.search.terms import fires
from rulesure.table.labels import Labels

_WEIGHT_RIDGE = 1.0
_BIAS_RIDGE = 0.01


class KoraClassifier(RuleClassifier):
    """A simple vote of the rules that KORA finds, for two or many classes.

    KORA enumerates the conjunctions that are pure enough and have no part that is, and keeps the most informative.
    All rules have one weight. That weight and each class's starting score are fitted to give probabilities.

    Parameters
    ----------
    rules_per_class : int
    max_rule_length : int
        Columns in one rule.
    max_error : float or None
        The share of a rule's rows that may be of other classes. None asks for five times the table's odds.
    min_coverage : int or float
        The rows that a rule must cover: a count, or a share below 1.
    criterion : "wracc", "entropy", "sqrt" or "fisher"
    max_bins : int
        Equal-frequency bins of a number or date; thresholds lie between them.
    max_listed_values : int
        Categories in one `IN` or `NOT IN`.
    time_limit : float or None
        Seconds, shared among the classes. A fit that is stopped says so.
    progress : bool or None
        None shows a bar in a terminal or notebook once a fit has taken two seconds.
    n_jobs : int or None
        Threads; None is one a core. The model does not depend on it.

    Attributes
    ----------
    model_ : RuleModel
    classes_, n_features_in_, feature_names_in_, feature_importances_
    """

    def __init__(
        self,
        *,
        rules_per_class: int = 20,
        max_rule_length: int = 3,
        max_error: float | None = None,
        min_coverage: float = 3,
        criterion: str = "entropy",
        max_bins: int = 10,
        max_listed_values: int = 1,
        time_limit: float | None = 60.0,
        progress: bool | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.rules_per_class = rules_per_class
        self.max_rule_length = max_rule_length
        self.max_error = max_error
        self.min_coverage = min_coverage
        self.criterion = criterion
        self.max_bins = max_bins
        self.max_listed_values = max_listed_values
        self.time_limit = time_limit
        self.progress = progress
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Find the rules. A row of weight 2 counts as two rows, and one of weight 0 as none."""
        deadline, threads = deadline_of(self.time_limit), Threads(self.n_jobs)
        training = requests.prepare_evenly(self._read(X, y, sample_weight), self.max_bins, threads)
        winners, searched = self._search(training, deadline, threads)
        if searched is not None:
            training.warn(requests.stopped(self.time_limit, searched))
        weight, bias = _calibrate(training, _votes(training, winners))
        rules = [requests.as_rule(training, label, won, weight) for label, own in enumerate(winners) for won in own]
        model = RuleModel(bias=bias, rules=tuple(rules), **training.model_fields())
        self.model_ = model if isinstance(y, Labels) else model.fitted_on(training.examples)
        return self

    def _search(self, training: Training, deadline: float, threads: Threads) -> tuple[list[list[Winner]], int | None]:
        """Each class's rules and, if time ran out, the length up to which all were searched."""
        n_classes = len(training.counts)
        k = whole_number(
            "rules_per_class", self.rules_per_class, least=1, most=10 * requests.MAX_RULES // max(n_classes, 10)
        )
        options = k, self.max_rule_length, self.criterion, self.min_coverage
        wanted = [
            requests.request_of(training, label, *options, requests.kora_error(training, label, self.max_error))
            for label in range(n_classes)
        ]
        data = training.binned.bins, training.examples.labels, training.weights
        enumeration = Enumeration(*data, requests.listed(self.max_listed_values), threads)
        winners: list[list[Winner]] = []
        unfinished = []
        with progress_bar("Fitting", n_classes, show=self.progress) as show:
            for request in wanted:
                due = working_time() + (deadline - working_time()) / (n_classes - request.label)
                own, searched = enumeration.run(request, due, lambda done: show(len(winners) + done))
                winners.append(own)
                unfinished += [searched] * (searched < request.max_length)
        return winners, min(unfinished, default=None)


def _votes(training: Training, winners: list[list[Winner]]) -> np.ndarray:
    """Classes x rows."""
    codes = training.binned.bins.codes
    votes = np.zeros((len(winners), codes.shape[1]), np.uint16)
    for own_votes, own in zip(votes, winners, strict=True):
        for winner in own:
            own_votes += fires(codes, np.array(winner.terms, np.int32))
    return votes


def _calibrate(training: Training, votes: np.ndarray) -> tuple[float, tuple[float, ...]]:
    """The weight of a vote and the classes' starting scores, by ridge logistic regression."""
    labels, counts = training.examples.labels.codes, training.counts
    # Rows with the same label and votes count as one, which also makes their order irrelevant.
    hashes = labels.astype(np.uint64)
    for own_votes in votes:
        hashes = (hashes ^ hashes >> 32) * 0x9E3779B97F4A7C15 + own_votes
    _, rows, patterns = np.unique(hashes, return_index=True, return_inverse=True)
    total, scale = counts.sum(), max(1.0, float(votes.max()))
    shares = np.bincount(patterns, training.examples.weights) / total
    own, tallies = labels[rows] == np.arange(len(counts))[:, None], votes[:, rows] / scale
    start = np.append(0.0, np.log(np.maximum(counts / total, 1e-12)))
    ridges = np.append(_WEIGHT_RIDGE / scale**2, np.full(len(counts), _BIAS_RIDGE)) / total

    def loss(point: np.ndarray) -> tuple[float, np.ndarray]:
        logs, pull = log_softmax(point[0] * tallies + point[1:, None], axis=0), ridges * (point - start)
        residuals = (np.exp(logs) - own) * shares
        gradient = np.append((residuals * tallies).sum(), residuals.sum(axis=1))
        return pull @ (point - start) / 2 - (logs * own * shares).sum(), gradient + pull

    bounds = [(0, None), *[(None, None)] * len(counts)]
    best = minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds, options={"ftol": 1e-15, "gtol": 1e-10}).x
    return float(f"{best[0] / scale:.3g}"), tuple(round(bias, 3) + 0.0 for bias in (best[1:] - best[1:].max()).tolist())
