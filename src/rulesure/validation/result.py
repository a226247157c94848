"""What cross-validation over many splits measured, beside what the theory says of it."""

import math
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from rulesure import theory
from rulesure._arguments import share
from rulesure.errors import RulesureError

_ROUNDING = 1e-12
_SUMMARY = (
    "n_splits",
    "exact",
    "grouped",
    "mean_train_error",
    "mean_test_error",
    "standard_error",
    "local_shatter_coefficient",
    "bounds_hold",
)


class Outcomes(NamedTuple):
    """One entry an outcome: its training rows, its counts of errors, and how many splits ended so."""

    train_rows: np.ndarray
    train_errors: np.ndarray
    test_errors: np.ndarray
    weight: np.ndarray


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class CrossValidation:
    """The errors of a learning method over the splits of one table.

    The gap is the test error less the training error. `eps` may be an array; a float is read as the decimal that was
    typed, so pass a `Fraction` for a third. `inclusive` turns "above eps" into "eps or above".

    If `exact`, every split was run. Otherwise the figures are estimates from a sample of splits, whose uncertainty
    (`standard_error`, `interval`) covers that sampling alone, not the drawing of the table.
    """

    n_rows: int
    n_splits: int
    exact: bool
    grouped: bool
    outcomes: Outcomes
    local_errors: np.ndarray  # the errors, on all rows, of each distinct error vector that the method returned

    @property
    def mean_test_error(self) -> float:
        """Q_c, the complete cross-validation error."""
        return self._mean(self._test_rates)

    @property
    def mean_train_error(self) -> float:
        return self._mean(self.outcomes.train_errors / self.outcomes.train_rows)

    @property
    def mean_gap(self) -> float:
        return self.mean_test_error - self.mean_train_error

    @property
    def standard_error(self) -> float:
        """The Monte Carlo error of `mean_test_error`: 0 if `exact`, and NaN for a sample of one split."""
        if self.exact or self.n_splits == 1:
            return 0.0 if self.exact else math.nan
        return math.sqrt(self._mean((self._test_rates - self.mean_test_error) ** 2) / (self.n_splits - 1))

    def overfit_probability(self, eps: Any, *, inclusive: bool = False) -> Any:
        """Q(eps): the share of splits with a gap above `eps`."""
        return self._share_above(*self._gaps, eps, inclusive)

    def test_error_probability(self, eps: Any, *, inclusive: bool = False) -> Any:
        """Q~(eps): the share of splits with a test error above `eps`."""
        return self._share_above(self.outcomes.test_errors, self._test_rows, eps, inclusive)

    def gap_quantile(self, level: Any) -> Any:
        """The least gap that a share `level` of the splits stay within: eps(eta) for eta = 1 - level."""
        return self._quantile(*self._gaps, level)

    def test_error_quantile(self, level: Any) -> Any:
        """The least test error that a share `level` of the splits stay within."""
        return self._quantile(self.outcomes.test_errors, self._test_rows, level)

    def gap_distribution(self) -> tuple[np.ndarray, np.ndarray]:
        """The distinct gaps, increasing, and the share of the splits that had each."""
        gaps, which = np.unique(np.divide(*self._gaps), return_inverse=True)
        return gaps, np.bincount(which, self.outcomes.weight) / self.outcomes.weight.sum()

    def interval(self, probability: Any, *, confidence: float = 0.95) -> tuple[Any, Any]:
        """Clopper-Pearson limits on the share of all splits, for a share that was measured on these."""
        confidence = share("confidence", confidence)
        count = np.round(_numbers("probability", probability, 0).astype(float) * self.n_splits, 6)
        if self.exact:
            return probability, probability
        sample: dict[str, Any] = {"trials": self.n_splits, "delta": (1 - confidence) / 2}
        low = theory.binomial_low(successes=np.floor(count), **sample)
        return _plain(low), _plain(theory.binomial_high(successes=np.ceil(count), **sample))

    @property
    def local_shatter_coefficient(self) -> int:
        """How many distinct error vectors the method returned. A sample of splits can only undercount them."""
        return len(self.local_errors)

    def effective_shatter_coefficient(self, eps: Any, *, inclusive: bool = False) -> Any:
        """Q(eps) / Gamma: how many unrelated algorithms would overfit this often. NaN where Gamma is 0."""
        log_factor = theory.combinatorial_factor(**self._sizes, eps=eps, inclusive=inclusive, log=True)
        with np.errstate(all="ignore"):
            return _plain(np.exp(np.log(self.overfit_probability(eps, inclusive=inclusive)) - log_factor))

    def combinatorial_factor(self, eps: Any, *, inclusive: bool = False) -> Any:
        """Gamma: the most that Q(eps) could be for one fixed algorithm."""
        return theory.combinatorial_factor(**self._sizes, eps=eps, inclusive=inclusive)

    def layered_bound(self, eps: Any, *, inclusive: bool = False) -> Any:
        """Theorem 1.3 by layers. Like the next two, it bounds Q(eps) if `bounds_hold`, and may exceed 1."""
        return theory.layered_bound(**self._sizes, errors=self._counted_errors, eps=eps, inclusive=inclusive)

    def shatter_bound(self, eps: Any, *, inclusive: bool = False) -> Any:
        """Theorem 1.3: the number of error vectors times Gamma."""
        return theory.shatter_bound(**self._sizes, growth=len(self._counted_errors), eps=eps, inclusive=inclusive)

    def vc_bound(self, eps: Any) -> Any:
        """Theorem 1.4, with the number of error vectors as the growth function. It needs equal halves."""
        if 2 * self._sizes["train"] != self.n_rows:
            raise RulesureError("vc_bound needs as many test rows as training rows")
        return theory.vc_bound(train=self._sizes["train"], growth=len(self._counted_errors), eps=eps)

    @property
    def bounds_hold(self) -> bool:
        """Whether the bounds count every error vector that the method can return; if not, they are estimates."""
        return self.exact and not self.grouped

    def compare(self, eps: Any, *, inclusive: bool = False) -> dict[str, Any]:
        """Q(eps) and its 95% interval, beside each figure of the theory that applies to these splits."""
        measured = self.overfit_probability(eps, inclusive=inclusive)
        low, high = self.interval(measured)
        figures = {"eps": _plain(np.asarray(eps, float)), "overfit_probability": measured, "low": low, "high": high}
        if not self.grouped:
            figures |= {name: getattr(self, name)(eps, inclusive=inclusive) for name in self._theory_figures}
            if 2 * self._sizes["train"] == self.n_rows:
                figures["vc_bound"] = self.vc_bound(eps)
        return figures

    def summary(self, eps: Any = None) -> dict[str, Any]:
        """The main figures as plain data. By default `eps` is the gap that 95% of the splits stay within."""
        if eps is None:
            eps = math.ceil(round(max(self.gap_quantile(0.95), 0) * 10_000, 6)) / 10_000
        return {
            "n_rows": self.n_rows,
            "train_rows": round(self._mean(self.outcomes.train_rows)),  # a mean, if there are groups
            **{name: getattr(self, name) for name in _SUMMARY},
            "overfitting": self.compare(eps),
        }

    def __repr__(self) -> str:
        splits = f"exact over all {self.n_splits:,}" if self.exact else f"estimated from {self.n_splits:,} random"
        spread = "" if self.exact else f" ± {self.standard_error:.2g}"
        return (
            f"<{type(self).__name__}, {splits} splits: test error {self.mean_test_error:.4f}{spread}, "
            f"training error {self.mean_train_error:.4f}>"
        )

    def _repr_html_(self) -> str:
        from rulesure.report import notebook_view

        return notebook_view(self)

    @property
    def _theory_figures(self) -> list[str]:
        return ["combinatorial_factor", "effective_shatter_coefficient", "layered_bound", "shatter_bound"]

    @property
    def _counted_errors(self) -> np.ndarray:
        return self.local_errors

    @property
    def _sizes(self) -> dict[str, Any]:
        if self.grouped:
            raise RulesureError("the theory's figures are for splits of single rows, and these keep groups whole")
        return {"total": self.n_rows, "train": int(self.outcomes.train_rows[0])}

    @property
    def _test_rows(self) -> np.ndarray:
        return self.n_rows - self.outcomes.train_rows

    @property
    def _test_rates(self) -> np.ndarray:
        return self.outcomes.test_errors / self._test_rows

    @property
    def _gaps(self) -> tuple[np.ndarray, np.ndarray]:
        """Numerators and denominators, so that a gap equal to eps is never taken for one above it."""
        train_rows, train_errors, test_errors, _ = self.outcomes
        return test_errors * train_rows - train_errors * self._test_rows, train_rows * self._test_rows

    def _mean(self, values: np.ndarray) -> float:
        return float(np.average(values, weights=self.outcomes.weight))

    def _share_above(self, numerators: np.ndarray, denominators: np.ndarray, eps: Any, inclusive: bool) -> Any:
        distinct, which = np.unique(denominators, return_inverse=True)

        def above(limit: Fraction) -> float:
            scaled = [limit * denominator for denominator in distinct.tolist()]
            least = np.array([math.ceil(value) if inclusive else math.floor(value) + 1 for value in scaled])
            return self._mean(numerators >= least[which])

        return _plain(np.vectorize(above, [float])(_numbers("eps", eps, -1)))

    def _quantile(self, numerators: np.ndarray, denominators: np.ndarray, level: Any) -> Any:
        order = np.argsort(numerators / denominators)
        within = np.cumsum(self.outcomes.weight[order])

        def quantile(wanted: Fraction) -> float:
            place = order[np.searchsorted(within, float(wanted) * within[-1] * (1 - _ROUNDING))]
            value = Fraction(int(numerators[place]), int(denominators[place]))
            # Rounded up, so that the splits on the quantile are not above it when it is passed back as `eps`.
            return float(value) if Fraction(str(float(value))) >= value else math.nextafter(value, math.inf)

        return _plain(np.vectorize(quantile, [float])(_numbers("level", level, 0)))


def _numbers(name: str, values: Any, least: int) -> np.ndarray:
    """A number from `least` to 1, or an array of them, as fractions."""

    def read(value: Any) -> Fraction:
        if (
            isinstance(value, bool)
            or not isinstance(value, int | float | np.number | Fraction)
            or not least <= value <= 1
        ):
            raise RulesureError(f"{name} must be a number from {least} to 1, not {value!r}")
        return Fraction(str(value))

    array = np.asarray(values)
    return np.array([read(value) for value in array.flat], object).reshape(array.shape)


def _plain(values: Any) -> Any:
    return values.item() if np.ndim(values) == 0 else values
