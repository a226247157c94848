"""From the gaps of the rules to the paper's estimates. docs/audit.md defines each figure."""

import math
from fractions import Fraction
from typing import Any

import numpy as np

from rulesure import theory
from rulesure.trust.audit.result import LEVEL, Bound, Curve, Factors

_FINE_STEPS = 40  # a rare class's gaps are a few rows, however long the table is


class Scale:
    """The values of eps for one size of split, and Gamma at each. Each eps is a whole number of held-out rows.

    A gap is kept as a whole number of units of 1 / (train * test), so that one equal to eps never counts as above it.
    """

    def __init__(self, train: int, test: int, theoretical: float, greatest_gap: int) -> None:
        self.train, self.test, self.theoretical = train, test, theoretical
        self.sizes: dict[str, Any] = {"total": train + test, "train": train}
        # Gamma is below exp(-eps² train), give or take a factor that the margin covers.
        reach = max(math.sqrt(math.log(10 * max(theoretical, 1) / LEVEL) / train) * test, greatest_gap / train)
        stride = max(1, math.isqrt(test) // 20)
        steps = np.union1d(np.arange(_FINE_STEPS), np.arange(0, reach + stride, stride).astype(np.int64))
        self.steps = steps[steps < min(test, reach + stride)]
        self.eps = self.steps / test
        self.gamma = theory.combinatorial_factor(**self.sizes, eps=[self.fraction(i) for i in range(len(self.steps))])

    def fraction(self, position: int) -> Fraction:
        return Fraction(self.steps.item(position), self.test)

    def bound(self, name: str, growth: float) -> Bound:
        within = self.eps[max(growth, 1.0) * self.gamma <= LEVEL]
        if within.size or math.isnan(growth):
            gap = within.item(0) if within.size else math.nan
        else:
            gap = theory.gap_bound(**self.sizes, eta=LEVEL, growth=max(growth, 1.0))
        return Bound(name=name, growth=growth, exceeding=growth * self.gamma, gap_95=gap)


class Gaps:
    """Some rules' gaps. Rules of one `unit`, a split or a shuffle, depend on each other; units are independent."""

    def __init__(self, scale: Scale, train_errors: np.ndarray, test_errors: np.ndarray, units: np.ndarray) -> None:
        self._scale, self._errors, self._units = scale, train_errors + test_errors, units
        self._gaps = gap_units(train_errors, test_errors, scale.train, scale.test)
        self._passed = np.searchsorted(scale.steps * scale.train, self._gaps)  # how many values of eps each is above
        above = len(units) - np.bincount(self._passed, minlength=len(scale.eps) + 1).cumsum()[:-1]
        self.exceeding = above / max(1, len(units))
        self.delta = self.exceeding / scale.gamma
        self._common = max(1, int(np.count_nonzero(self.exceeding >= LEVEL)))  # eps = 0 always counts

    @property
    def empirical(self) -> float:
        return float(self.delta[: self._common].max()) if len(self._gaps) else math.nan

    @property
    def empirical_peak(self) -> float:
        return float(self.delta.max()) if len(self._gaps) else math.nan

    @property
    def gap_95(self) -> float:
        if not len(self._gaps):
            return math.nan
        return float(self._as_rates(np.quantile(self._gaps, 1 - LEVEL, method="inverted_cdf")))

    def distribution(self) -> tuple[np.ndarray, np.ndarray]:
        gaps, counts = np.unique(self._gaps, return_counts=True)
        return self._as_rates(gaps), counts

    def curves(self, *, exact: bool) -> tuple[Curve, Curve]:
        """Q and Delta."""
        low, high = (self.exceeding, self.exceeding) if exact else self._limits()
        gamma = self._scale.gamma
        delta = Curve(value=self.delta, low=low / gamma, high=high / gamma)
        return Curve(value=self.exceeding, low=low, high=high), delta

    def factors(self, local: float) -> Factors | None:
        scale, last = self._scale, self._common - 1
        if not (exceeding := self.exceeding.item(last)):
            return None
        eps, gamma = scale.fraction(last), scale.gamma.item(last)
        chances = theory.overfit_probability(**scale.sizes, errors=self._errors[self._passed > last], eps=eps)
        effective = float((1 / chances).sum() / len(self._gaps))
        return Factors(
            eps=float(eps),
            exceeding=exceeding,
            effective=effective,
            unsearched=scale.theoretical / local,
            unchosen=local / effective,
            worst_case=effective * gamma / exceeding,
            exponential=theory.vc_bound(train=scale.train, growth=1, eps=eps) / gamma,
        )

    def _limits(self) -> tuple[np.ndarray, np.ndarray]:
        """Clopper-Pearson limits for as many independent rules as would vary as much from unit to unit."""
        _, units, sizes = np.unique(self._units, return_inverse=True, return_counts=True)
        share, n_rules = self.exceeding, max(1, len(units))
        # A whole unit that goes the rarer way may just not have turned up, so one is added.
        scatter = (np.maximum(share, 1 - share) * sizes.max(initial=1)) ** 2
        for position in share.nonzero()[0].tolist():
            hits = np.bincount(units[self._passed > position], minlength=len(sizes))
            scatter[position] += ((hits - sizes * share[position]) ** 2).sum()
        trials = np.clip(share * (1 - share) * n_rules**2 / scatter, len(sizes), len(units))
        sample: dict[str, Any] = {"successes": share * trials, "trials": trials, "delta": 0.025}
        low = np.where(share * trials >= 1, theory.binomial_low(**sample), 0.0)
        return low, np.maximum(theory.binomial_high(**sample), share)

    def _as_rates(self, gaps: np.ndarray) -> np.ndarray:
        return gaps / (self._scale.train * self._scale.test)


def gap_units(train_errors: np.ndarray, test_errors: np.ndarray, train: int, test: int) -> np.ndarray:
    return test_errors.astype(np.int64) * train - train_errors.astype(np.int64) * test
