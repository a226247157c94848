"""What is known about a model on rows that it was not fitted on. docs/guarantees.md has the proofs."""

from rulesure.rules.rule import Record
from rulesure.table.column import Value


class Estimate(Record, frozen=True):
    """A measured figure and a two-sided interval for it alone, at the certificate's confidence. Not a guarantee."""

    value: float
    low: float
    high: float


class RuleFigures(Record, frozen=True):
    covered: int
    correct: int  # covered rows of the rule's class
    precision_low: float  # guarantee

    @property
    def precision(self) -> float | None:
        """An estimate; None for a rule that covered no row."""
        return self.correct / self.covered if self.covered else None


class ClassFigures(Record, frozen=True):
    label: Value
    n_rows: int
    precision: Estimate | None  # None where the class was never predicted
    recall: Estimate | None  # None where it never occurred


class Certificate(Record, frozen=True):
    """`error_high` and every rule's `precision_low` hold together with probability `confidence`."""

    confidence: float
    n_rows: int
    rules: tuple[RuleFigures, ...]  # follows the model's rules
    classes: tuple[ClassFigures, ...]
    n_errors: int
    error_high: float
    constant_error: Estimate  # of always answering the commonest training class
    error: Estimate
    auc: Estimate | None  # with many classes, the mean of each against the rest; None without two classes to compare
    log_loss: float
    constant_log_loss: float  # of always answering the training shares
    log_loss_gain: Estimate  # the second less the first
    fingerprint: str  # of the model that was measured

    @property
    def beats_constant(self) -> bool:
        """Whether the log loss is below the constant answer's by more than chance explains."""
        return self.log_loss_gain.low > 0
