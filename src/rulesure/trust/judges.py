"""The miner's two kinds of guarantee. Each predicts what it will make of a rule, and shares out delta."""

import math
from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

import numpy as np
from scipy.special import ndtri

from rulesure.rules import Condition, RuleModel
from rulesure.theory.binomial import binomial_high, binomial_low
from rulesure.theory.hypergeometric import upper_tail
from rulesure.trust.description import price_of
from rulesure.trust.figures import Allowance, count_precisions

_EXPECTED_STATEMENTS = 5
_OPTIMISM = 0.2  # by chance, each further condition sheds one wrong row and gains this many standard errors
_BASE_SHARE = _SET_SHARE = 0.1  # of delta, by description length; the rules have the rest

Rules: TypeAlias = Sequence[tuple[Condition, ...]]


class Counts(NamedTuple):
    """A rule on some rows. Each field may be an array."""

    correct: np.ndarray
    covered: np.ndarray
    of_class: np.ndarray
    n_rows: np.ndarray


class ByHoldout:
    """Rules are fixed on one part of the table and tested on the other, sharing delta equally."""

    method = "holdout"
    pays_by_length = False
    # How far below its training precision a rule is expected to test, in standard errors. With a wanted precision,
    # each rule is tried in up to four variants, and the widest that passes is kept.
    caution = 0.25
    ladder: tuple[float, ...] = (-0.75, 0.25, 1.5, 3.5)

    def __init__(self, delta: float, ratio: float) -> None:
        """`ratio` is the number of independent held-out rows for each training row."""
        self._delta, self._ratio = delta, ratio

    def limits(self, rules: Rules, hits: np.ndarray, covered: np.ndarray, caution: float) -> np.ndarray:
        """The lower limits on precision to expect, from training counts."""
        further = np.array([len(rule) - 1 for rule in rules])
        precision, trials = (hits + 0.5) / (covered + 1 + further), covered * self._ratio
        error = np.sqrt(precision * (1 - precision) * (1 + 1 / self._ratio) / (covered + 1))
        expected = np.clip(precision - error * (caution + _OPTIMISM * further), 0, 1)
        return binomial_low(successes=expected * trials, trials=trials, delta=self._delta / _EXPECTED_STATEMENTS)

    def evidence(self, caution: float) -> tuple[float, float]:
        """The `nats` and `term_nats` that make the search's stand-in for those limits about right."""
        z = (caution * math.sqrt(1 + self._ratio) - ndtri(self._delta / _EXPECTED_STATEMENTS)) / math.sqrt(self._ratio)
        return float(max(z, 0) ** 2 / 2), 0.0

    def allowances(self, tried: RuleModel) -> list[Allowance]:
        return [Allowance(math.log(self._delta / count_precisions(tried))) for _ in tried.rules]

    def set_allowance(self, tried: RuleModel, n_sets: int, _passed: RuleModel) -> Allowance:
        """The survivors were not known beforehand, so each of the `n_sets` that could have survived gets a share."""
        return Allowance(math.log(self._delta / count_precisions(tried)) - math.log(n_sets))

    def reliable(self, counts: Counts, _limits: np.ndarray, n_tried: int) -> np.ndarray:
        """Fisher's test of a rule against the rows that it does not cover.

        A lone candidate, which is what noise gives, gets half of delta, so that noise stays well below it.
        """
        correct, covered, of_class, n_rows = counts
        return upper_tail(total=n_rows, train=covered, errors=of_class, train_errors=correct) <= self._delta / max(
            2, n_tried
        )


class ByDescription:
    """Rules are found and counted on all rows, and each pays for its length."""

    method = "description length"
    pays_by_length = True
    caution = 0.0  # the limit is known exactly
    ladder: tuple[float, ...] = (caution,)

    def __init__(self, delta: float, n_classes: int, n_columns: int, n_rows: int) -> None:
        """`n_classes` is how many classes are mined."""
        self._delta, self._n_classes, self._shape = delta, n_classes, (n_columns, n_rows)
        self._log_for_rules = math.log(delta * (1 - _BASE_SHARE - _SET_SHARE) / n_classes)

    def limits(self, rules: Rules, hits: np.ndarray, covered: np.ndarray, _caution: float) -> np.ndarray:
        nats, spent = np.array([price_of(rule, *self._shape) for rule in rules]).T
        return Allowance(self._log_for_rules - nats, spent).limit(hits, covered)

    def evidence(self, _caution: float) -> tuple[float, float]:
        # A typical condition has two digits. A likelihood ratio asks about two nats more than the exact limit does.
        return -self._log_for_rules - 2, math.log(self._shape[0]) + 10.5

    def allowances(self, tried: RuleModel) -> list[Allowance]:
        prices = (price_of(rule.conditions, *self._shape) for rule in tried.rules)
        return [Allowance(self._log_for_rules - nats, spent) for nats, spent in prices]

    def set_allowance(self, _tried: RuleModel, _n_sets: int, passed: RuleModel) -> Allowance:
        """A set pays for all of its rules, and for each one's class and whether another follows."""
        nats, spent = price_of((condition for rule in passed.rules for condition in rule.conditions), *self._shape)
        return Allowance(
            math.log(self._delta * _SET_SHARE) - nats - len(passed.rules) * math.log(2 * self._n_classes), spent
        )

    def reliable(self, counts: Counts, limits: np.ndarray, _n_tried: int) -> np.ndarray:
        """Whether a rule's limit is above an upper limit on its class's base rate."""
        delta = self._delta * _BASE_SHARE / self._n_classes
        return limits > binomial_high(successes=counts.of_class, trials=counts.n_rows, delta=delta)


Judge: TypeAlias = ByHoldout | ByDescription
