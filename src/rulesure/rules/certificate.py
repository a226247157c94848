"""What is known about a model beyond the rows that it was fitted on. docs/guarantees.md has the proofs."""

from typing import Annotated, Literal, TypeAlias

from msgspec import Meta

from rulesure._arguments import whole_number
from rulesure.rules.rule import Record
from rulesure.table.column import Value

Count: TypeAlias = Annotated[int, Meta(ge=0)]
Share: TypeAlias = Annotated[float, Meta(ge=0, le=1)]


class Estimate(Record, frozen=True):
    """A measured figure and a two-sided interval for it alone, at the certificate's confidence. Not a guarantee."""

    value: float
    low: float
    high: float


class RuleFigures(Record, frozen=True, kw_only=True):
    """One rule on the certificate's rows: in a list or a tree, on those that it decides.

    A figure is None where there were no rows to measure it on.
    """

    covered: Count
    correct: Count  # covered rows of the rule's class
    precision_low: Share  # the guarantee
    delta: Share  # this statement's part of 1 - confidence
    spent: Count = 0  # rows that a description of the rule points at, which are no evidence for it
    precision: Share | None
    coverage: Share
    recall: Share | None
    lift: float | None
    precision_over_rows: Share | None = None  # with groups: over all their rows, where the others count one a group

    def correct_among_next(self, n_covered: int) -> int:
        """The least number of right answers among the next `n_covered` rows that the rule fires on.

        For one choice of `n_covered`, this holds for all of a certificate's rules at once, with its confidence.
        """
        from rulesure.theory.inversions import next_errors_bound

        n_covered = whole_number("the number of next rows", n_covered, least=1)
        if self.correct <= self.spent or self.delta == 0:
            return 0
        errors = self.covered - self.correct
        worst = next_errors_bound(
            train=self.covered - self.spent, train_errors=errors, test=n_covered, delta=self.delta
        )
        return n_covered - int(worst)


class ClassFigures(Record, frozen=True):
    label: Value
    n_rows: Count
    precision: Estimate | None  # None where the class was never predicted
    recall: Estimate | None  # None where it never occurred


class Performance(Record, frozen=True, kw_only=True):
    """A model as a classifier. All but `error_high` are estimates."""

    n_errors: Count
    error_high: Share
    error: Estimate
    constant_error: Share  # of always answering the commonest training class
    auc: Estimate | None  # with many classes, the mean of each against the rest; None without two classes to compare
    classes: tuple[ClassFigures, ...]
    log_loss: float
    constant_log_loss: float  # of always answering the training shares
    log_loss_gain: Estimate  # the second less the first

    @property
    def beats_constant(self) -> bool:
        """Whether the log loss is below the constant answer's by more than chance explains."""
        return self.log_loss_gain.low > 0


class Certificate(Record, frozen=True, kw_only=True):
    """Every `precision_low`, and `error_high`, hold together with probability `confidence`.

    They are about a new row drawn as these rows were; with `group`, about a random row of a new group. With `time`
    they come from a back-test and are estimates.
    """

    method: Literal["holdout", "description length", "new rows"]
    confidence: Share
    n_rows: Count  # one a group, where there are groups
    group: str | None = None
    time: str | None = None
    weighted: bool = False  # whether the rows had weights, which no guarantee uses
    rules: tuple[RuleFigures, ...]  # follows the model's rules
    any_rule: RuleFigures | None = None  # of a set: its answer where any rule fires
    otherwise: RuleFigures | None = None  # of a list: its default, on the rows that no rule decides
    overlap: tuple[tuple[Count, ...], ...] | None = None  # for each pair of up to 100 rules, the rows where both fire
    performance: Performance | None = None  # None where the rows also chose the rules or the default
    findings: tuple[str, ...] = ()  # why a class has no rule, or what was done to the rows
    fingerprint: str  # of the model that was measured

    @property
    def error_high(self) -> float | None:
        return None if self.performance is None else self.performance.error_high

    @property
    def label_of_limits(self) -> str:
        return "guarantee" if self.time is None else "estimate"

    @property
    def label_of_measurements(self) -> str:
        return "training" if self.method == "description length" else "estimate"
