"""What an audit measured, as plain data.

A rule for class c errs on a row where it fires and the row is not of c, or the other way round. Its *gap* is its error
rate on the held-out half less that on the training half. Nothing here is a guarantee: figures named `train_` are
training figures, `terms`, `theoretical` and `gamma` are computed, and the rest are estimates over the splits. Their
uncertainty covers the choice of splits and shuffles, not the drawing of the table. A figure of no rules is NaN.
"""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from rulesure.table import Value

LEVEL = 0.05  # the share of rules at which gaps and bounds are compared


@dataclass(frozen=True, kw_only=True)
class Figures:
    """The rules of one class over all splits, or those of all classes."""

    label: Value | None  # the class; None for all
    n_rules: int  # found, over all splits
    local: float  # candidates scored by one search, on average; no more than there are conjunctions
    empirical: float  # the greatest Delta(eps) among the eps that 5% of the rules or more exceed
    empirical_peak: float  # the greatest Delta(eps) of all: set by a rule or two, so unstable
    # The next six pool a class's rules over the splits. For all classes, they are means over those whose rules fired.
    base_rate: float  # the class's share of the rows: the precision of a rule that knows nothing
    train_precision: float
    test_precision: float
    test_precision_error: float  # its standard error; 0 over all splits, and NaN after a single one
    train_coverage: float  # the share of the rows on which a rule fires
    test_coverage: float
    train_error: float  # a rule's mean error rate
    test_error: float
    gap_95: float  # 95% of the rules have this gap or less
    p_value: float | None  # of the permutation test; a class's is for that class alone. None if shuffled or untested

    @property
    def overstatement(self) -> float:
        """How far training precision lies above held-out precision."""
        return self.train_precision - self.test_precision


@dataclass(frozen=True, kw_only=True, eq=False)
class Curve:
    """A measured function of eps, one value for each of `Audit.eps`, with pointwise 95% limits."""

    value: np.ndarray
    low: np.ndarray
    high: np.ndarray


@dataclass(frozen=True, kw_only=True)
class Factors:
    """Why Theorem 1.4 overestimates the share of rules whose gap is above `eps`: by the product of the four factors."""

    eps: float  # the greatest that 5% of the rules exceed
    exceeding: float  # Q, the share that do
    effective: float  # Deff: the number of fixed rules, with these rules' error counts, that would overfit as often
    unsearched: float  # theoretical / local: most conjunctions are never scored
    unchosen: float  # local / Deff: most scored ones stand no chance, or resemble each other
    worst_case: float  # Deff Gamma / Q: Gamma takes the worst error count, not the rules' own
    exponential: float  # 1.5 exp(-eps² train) / Gamma: the exponential that stands in for Gamma

    @property
    def product(self) -> float:
        return self.unsearched * self.unchosen * self.worst_case * self.exponential


@dataclass(frozen=True, kw_only=True, eq=False)
class Measurement:
    """The search's behaviour on one kind of labels: the real ones, or all the shuffles pooled."""

    overall: Figures
    classes: tuple[Figures, ...]
    exceeding: Curve  # Q(eps): the share of the rules whose gap is above eps. It is 0 beyond the greatest gap
    delta: Curve  # Delta(eps) = Q(eps) / Gamma(eps), the paper's Figure 1
    gaps: np.ndarray  # the distinct gaps, increasing
    gap_counts: np.ndarray  # the rules that had each
    factors: Factors | None  # None if no rule had a gap above 0


@dataclass(frozen=True, kw_only=True, eq=False)
class Bound:
    """What one estimate of the growth function implies for overfitting."""

    name: str  # "theoretical", "local", "empirical" or "trivial"
    growth: float
    exceeding: np.ndarray  # growth * Gamma(eps), a ceiling on Q(eps) if the estimate is right; may be above 1
    gap_95: float  # the first of `Audit.eps` at which that is 5% or less; a growth below 1 counts as 1


@dataclass(frozen=True, kw_only=True, eq=False)
class PermutationTest:
    """The statistic is the rules' mean held-out informativity: entropy gain in bits, negative against the class."""

    statistic: float  # on the real labels
    shuffles: np.ndarray  # on each shuffle of them
    n_splits: int  # those of the audit's splits on which the real labels and each shuffle were run

    @property
    def level(self) -> float:
        """The greatest p that means "holds rules": 0.025, or with under 39 shuffles the least p that they can show."""
        return max(0.025, 1 / (len(self.shuffles) + 1))


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Audit:
    """How much a rule search overfits on one table, and whether the table holds rules at all. Print it to read it."""

    verdict: str  # one sentence
    holds_rules: bool | None  # whether `p_value` is `test.level` or less; None without shuffles
    real: Measurement
    shuffled: Measurement | None  # None without shuffles
    test: PermutationTest | None
    theoretical: float  # the conjunctions of `terms`, the same for every class
    terms: dict[str, int]  # by column; 0 for one that is constant or left out
    eps: np.ndarray  # from 0 up, not evenly spaced, until the theoretical bound is below 5% and no gap is greater
    gamma: np.ndarray  # the combinatorial factor at each eps, above 0
    bounds: tuple[Bound, ...]  # of the four estimates on the real labels, from theoretical to trivial

    target: str | None
    n_rows: int  # of the table as it was given
    n_columns: int
    n_groups: int | None  # given groups, the audit keeps one random row of each
    train_rows: int  # in each split; with `test_rows`, fewer than `n_rows` after copies, groups or sampling
    test_rows: int
    n_splits: int
    exact: bool  # whether these are all the splits that there are
    options: dict[str, Any]  # keywords of `audit`, defaults resolved, that reproduce this result with `seed`
    seed: int
    notices: tuple[str, ...]

    @property
    def local(self) -> float:
        return self.real.overall.local

    @property
    def empirical(self) -> float:
        return self.real.overall.empirical

    @property
    def empirical_peak(self) -> float:
        return self.real.overall.empirical_peak

    @property
    def trivial(self) -> float:
        return 1.0

    @property
    def p_value(self) -> float | None:
        return self.real.overall.p_value

    @property
    def n_terms(self) -> int:
        return sum(self.terms.values())

    def summary(self) -> dict[str, Any]:
        """Everything as dictionaries, tuples and arrays, the headline figures first."""
        first = "verdict", "holds_rules", "p_value", "theoretical", "local", "empirical", "empirical_peak", "n_terms"
        return {name: getattr(self, name) for name in first} | asdict(self)

    def __str__(self) -> str:
        from rulesure.trust.audit.text import describe

        return "\n".join(describe(self))

    def __repr__(self) -> str:
        return f"<Audit: {self.verdict}>"

    def _repr_pretty_(self, printer: Any, _cycle: bool) -> None:
        printer.text(str(self))

    def _repr_html_(self) -> str:
        from rulesure.report import notebook_view

        return notebook_view(self)
