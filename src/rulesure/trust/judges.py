"""The miner's two kinds of guarantee. Each predicts what it will make of a rule, and then decides which rules pass."""

import math
from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

import numpy as np
from scipy.special import ndtri

from rulesure.rules import Condition, RuleFigures, RuleModel
from rulesure.theory.binomial import binomial_high, binomial_low
from rulesure.theory.hypergeometric import upper_tail
from rulesure.trust.description import Price, price_of
from rulesure.trust.figures import Tally

_EXPECTED_STATEMENTS = 5
_OPTIMISM = 0.2  # by chance, each further condition sheds one wrong row and gains this many standard errors
_BASE_SHARE = _SET_SHARE = 0.1  # of delta, by description length; the rules have the rest

Rules: TypeAlias = Sequence[tuple[Condition, ...]]


class Trial(NamedTuple):
    figures: RuleFigures
    reliable: bool  # whether the rule is better than no rule


class ByHoldout:
    """Rules are fixed on one part of the table and tested on the other, sharing delta equally."""

    method = "holdout"
    pays_by_length = False
    # How far below its training precision a rule is expected to test, in standard errors. With a wanted precision,
    # each rule is tried in up to three variants, and the widest that passes is kept.
    caution = 0.25
    ladder: tuple[float, ...] = (-0.75, 0.25, 1.5)

    def __init__(self, delta: float, ratio: float) -> None:
        """`ratio` is the number of independent held-out rows for each training row."""
        self._delta, self._ratio = delta, ratio

    def limits(self, rules: Rules, hits: np.ndarray, covered: np.ndarray, caution: float) -> np.ndarray:
        """The lower limits on precision to expect, from training counts."""
        further = np.array([len(rule) - 1 for rule in rules])
        precision, trials = np.minimum((hits + 0.5) / (covered + 1 + further), 1), covered * self._ratio
        error = np.sqrt(precision * (1 - precision) * (1 + 1 / self._ratio) / (covered + 1))
        expected = np.clip(precision - error * (caution + _OPTIMISM * further), 0, 1)
        return binomial_low(successes=expected * trials, trials=trials, delta=self._delta / _EXPECTED_STATEMENTS)

    def evidence(self, caution: float) -> tuple[float, float]:
        """The `nats` and `term_nats` that make the search's stand-in for those limits about right."""
        z = -ndtri(self._delta / _EXPECTED_STATEMENTS) / math.sqrt(self._ratio) + caution * math.sqrt(
            1 + 1 / self._ratio
        )
        return float(max(z, 0) ** 2 / 2), 0.0

    def trials(self, model: RuleModel, tally: Tally) -> list[Trial]:
        """Each rule's guarantee, and Fisher's test of it against the rows that it does not cover."""
        figures = [tally.rule(position, self._each(model)) for position in range(len(model.rules))]
        tails = upper_tail(
            total=tally.n_rows,
            train=[rule.covered for rule in figures],
            errors=[tally.counts[model.classes.index(rule.label)] for rule in model.rules],
            train_errors=[rule.correct for rule in figures],
        )
        return [
            Trial(rule, bool(tail <= self._delta / len(figures))) for rule, tail in zip(figures, tails, strict=True)
        ]

    def any_rule(self, tried: RuleModel, ladders: Sequence[int], passed: RuleModel, tally: Tally) -> RuleFigures | None:
        """The survivors were not known beforehand, so every set that could have survived gets a share."""
        return tally.any_rule(self._each(tried) * math.exp(-sum(math.log(1 + size) for size in ladders)))

    def _each(self, tried: RuleModel) -> float:
        return self._delta / (len(tried.rules) + (len(tried.rules) > 1))


class ByDescription:
    """Rules are found and counted on all rows, and each pays for its length."""

    method = "description length"
    pays_by_length = True
    caution = 0.0  # the limit is known exactly
    ladder: tuple[float, ...] = (caution,)

    def __init__(self, delta: float, n_classes: int, n_columns: int, n_rows: int) -> None:
        """`n_classes` is how many classes are mined."""
        self._delta, self._n_classes, self._shape = delta, n_classes, (n_columns, n_rows)
        self._for_rules = delta * (1 - _BASE_SHARE - _SET_SHARE) / n_classes

    def limits(self, rules: Rules, hits: np.ndarray, covered: np.ndarray, caution: float) -> np.ndarray:
        nats, spent = np.array([price_of(rule, *self._shape) for rule in rules]).T
        hits, covered = np.maximum(hits - spent, 0), np.maximum(covered - spent, 0)
        return binomial_low(successes=np.minimum(hits, covered), trials=covered, delta=self._for_rules * np.exp(-nats))

    def evidence(self, caution: float) -> tuple[float, float]:
        # A typical condition has two digits. A likelihood ratio asks about two nats more than the exact limit does.
        return -math.log(self._for_rules) - 2, math.log(self._shape[0]) + 10.5

    def trials(self, model: RuleModel, tally: Tally) -> list[Trial]:
        """Each rule's guarantee, and whether that is above an upper limit on its class's base rate."""
        base = binomial_high(
            successes=tally.counts, trials=tally.n_rows, delta=self._delta * _BASE_SHARE / self._n_classes
        )
        trials = []
        for position, (rule, price) in enumerate(zip(model.rules, self._prices(model), strict=True)):
            figures = tally.rule(position, self._for_rules * math.exp(-price.nats), price.spent)
            trials.append(Trial(figures, bool(figures.precision_low > base[model.classes.index(rule.label)])))
        return trials

    def any_rule(self, tried: RuleModel, ladders: Sequence[int], passed: RuleModel, tally: Tally) -> RuleFigures | None:
        """A set pays for all of its rules, and for each one's class and whether another follows."""
        prices = self._prices(passed)
        nats = sum(price.nats + math.log(2 * self._n_classes) for price in prices)
        return tally.any_rule(self._delta * _SET_SHARE * math.exp(-nats), sum(price.spent for price in prices))

    def _prices(self, model: RuleModel) -> list[Price]:
        return [price_of(rule.conditions, *self._shape) for rule in model.rules]


Judge: TypeAlias = ByHoldout | ByDescription
