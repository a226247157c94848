"""From the counts of the runs to each class's figures, and to the permutation test."""

import math
from typing import Any

import numpy as np
from scipy.special import xlogy

from rulesure.search.heldout.trial import TEST_COVERED, TEST_RIGHT, TRAIN_COVERED, TRAIN_RIGHT
from rulesure.table import Value
from rulesure.trust.audit.estimates import Gaps, Scale, gap_units
from rulesure.trust.audit.result import Figures, Measurement
from rulesure.trust.audit.runs import Tally

_ROUNDING = 1e-12


class Outcomes:
    """Runs on one kind of labels, `per_unit` in a row for each split or shuffle. Arrays are runs x classes x rules."""

    def __init__(
        self, tally: Tally, own: np.ndarray, train: int, test: int, *, per_unit: int = 1, exact: bool = False
    ) -> None:
        """`own` is each class's rows in both halves. If `exact`, the runs are all the splits that there are."""
        self._exact = exact
        self._tally, self._own, self._train, self._test, self._per_unit = tally, own, train, test, per_unit
        counts, train_own = tally.counts, tally.train_own[..., None]
        self._test_own = own[:, None] - train_own
        self._found = counts[..., TRAIN_COVERED] > 0
        self._train_errors = counts[..., TRAIN_COVERED] + train_own - 2 * counts[..., TRAIN_RIGHT]
        self._test_errors = counts[..., TEST_COVERED] + self._test_own - 2 * counts[..., TEST_RIGHT]

    def greatest_gap(self) -> int:
        gaps = gap_units(self._train_errors, self._test_errors, self._train, self._test)
        return int(gaps.max(initial=0, where=self._found))

    def informativity(self) -> np.ndarray:
        """Units x classes: the rules' mean entropy gain on held-out rows. A rule that was not found gains nothing."""
        covered, right = (self._tally.counts[..., field].astype(float) for field in (TEST_COVERED, TEST_RIGHT))
        own, rows = self._test_own, self._test
        gain = (_bits(own, rows) - _bits(right, covered) - _bits(own - right, rows - covered)) / rows
        return self._by_unit((gain * np.sign(right * rows - covered * own)).mean(axis=2)) / self._per_unit

    def measurement(self, scale: Scale, labels: list[Value], p_values: list[Any]) -> Measurement:
        """`p_values` has one for each class, and last that of all."""
        positions = np.arange(len(labels))
        classes = tuple(self._figures(scale, positions[[j]], labels[j], p_values[j]) for j in range(len(labels)))
        overall, gaps = self._figures(scale, positions, None, p_values[-1]), self._gaps(scale, positions)
        (exceeding, delta), (distinct, counts) = gaps.curves(exact=self._exact), gaps.distribution()
        return Measurement(
            overall=overall,
            classes=classes,
            exceeding=exceeding,
            delta=delta,
            gaps=distinct,
            gap_counts=counts,
            factors=gaps.factors(overall.local),
        )

    def _gaps(self, scale: Scale, classes: np.ndarray) -> Gaps:
        found = self._found[:, classes]
        errors = self._train_errors[:, classes][found], self._test_errors[:, classes][found]
        return Gaps(scale, *errors, found.nonzero()[0] // self._per_unit)

    def _figures(self, scale: Scale, classes: np.ndarray, label: Value | None, p_value: float | None) -> Figures:
        found, gaps, scored = self._found[:, classes], self._gaps(scale, classes), self._tally.scored[:, classes]
        counts = self._by_unit(self._tally.counts[:, classes].sum(axis=2, dtype=float))  # units x classes x 4
        totals, n_rules = counts.sum(axis=0), found.sum(axis=(0, 2))
        tested = totals[:, TEST_COVERED] > 0
        rates = self._own[classes] / (self._train + self._test)
        # Training and held-out precision are means over the same classes, or their difference would mean nothing.
        compared = tested if tested.any() else n_rules > 0
        error = _standard_error(counts[:, tested, TEST_RIGHT], counts[:, tested, TEST_COVERED])
        return Figures(
            label=label,
            n_rules=int(n_rules.sum()),
            local=min(float(scored.sum() / max(1, np.count_nonzero(scored))), scale.theoretical),
            empirical=gaps.empirical,
            empirical_peak=gaps.empirical_peak,
            base_rate=_mean(rates[compared] if compared.any() else rates),
            train_precision=_mean(totals[compared, TRAIN_RIGHT] / totals[compared, TRAIN_COVERED]),
            test_precision=_mean(totals[tested, TEST_RIGHT] / totals[tested, TEST_COVERED]),
            test_precision_error=0.0 if self._exact else error,
            train_coverage=_mean(totals[compared, TRAIN_COVERED] / n_rules[compared]) / self._train,
            test_coverage=_mean(totals[compared, TEST_COVERED] / n_rules[compared]) / self._test,
            train_error=_mean(self._train_errors[:, classes][found]) / self._train,
            test_error=_mean(self._test_errors[:, classes][found]) / self._test,
            gap_95=gaps.gap_95,
            p_value=p_value,
        )

    def _by_unit(self, values: np.ndarray) -> np.ndarray:
        return values.reshape(-1, self._per_unit, *values.shape[1:]).sum(axis=1)


def p_value(statistic: float, shuffles: np.ndarray) -> float:
    """A tie counts against the real labels, even one that rounding broke."""
    return (1 + int(np.count_nonzero(shuffles >= statistic - _ROUNDING))) / (1 + len(shuffles))


def _bits(own: np.ndarray, rows: np.ndarray | int) -> np.ndarray:
    return (xlogy(rows, rows) - xlogy(own, own) - xlogy(rows - own, rows - own)) / math.log(2)


def _mean(values: np.ndarray) -> float:
    return float(values.mean()) if values.size else math.nan


def _standard_error(right: np.ndarray, covered: np.ndarray) -> float:
    """Of the mean over classes of a ratio of sums over units, to first order."""
    if len(right) < 2 or not right.size:
        return math.nan
    totals = covered.sum(axis=0)
    influence = ((right - covered * (right.sum(axis=0) / totals)) / totals).mean(axis=1)
    return math.sqrt((influence**2).sum() * len(right) / (len(right) - 1))
