"""What the vote, the list and the tree share: a budget of conditions, and the smaller models on the way to it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Protocol, Self

import numpy as np

from rulesure._arguments import check_seed, whole_number
from rulesure._clock import deadline_of, working_time
from rulesure._progress import progress_bar
from rulesure._threads import Threads
from rulesure.learners.base import RuleClassifier
from rulesure.learners.training import Training, prepare
from rulesure.rules import RuleModel
from rulesure.table import as_table
from rulesure.table.labels import Labels

MAX_CONDITIONS = 10_000
MAX_RULE_LENGTH = 20
MAX_LISTED_VALUES = 100

_ALL_STAGES = 30  # above this many conditions, stages are kept a sixth apart


@dataclass(frozen=True, slots=True)
class Limits:
    """The checked options of one fit."""

    max_terms: int
    max_rules: int
    max_length: int
    max_values: int
    seed: int
    threads: Threads


class Stages(Protocol):
    """Models of growing size, from no rules to the fitted one. They keep nothing of the table's rows."""

    sizes: list[int]

    def model(self, stage: int) -> RuleModel: ...


Follow = Callable[[Iterator[float]], None]


class SizedClassifier(RuleClassifier):
    """A classifier whose size is counted in conditions, and can be chosen from one fit a fold.

    `CertifiedClassifier` and `ComplexitySearch` rely on `budget`, `stage_parameter`, `stage_sizes_`,
    `staged_predict_proba`, `time_limit` and `class_weight`. Subclasses write `_learn`.

    Parameters
    ----------
    max_conditions : int or None
        Conditions in the whole model. None is 10 a class, and at least 30.
    max_rules : int or None
    max_rule_length : int
        Columns in one rule.
    max_listed_values : int
        Categories in one `IN` or `NOT IN`.
    class_weight : None, "balanced", or a dict of class to weight
    time_limit : float or None
        Seconds after which no more rules are added. A fit that is stopped says so.
    progress : bool or None
        None shows a bar in a terminal or notebook once a fit has taken two seconds.
    n_jobs : int or None
        Threads; None is one a core. The model does not depend on it.
    random_state : int, None or a NumPy generator
        Matters only above 32,768 rows, where the search samples.

    Attributes
    ----------
    model_ : RuleModel
    classes_, n_features_in_, feature_names_in_, feature_importances_
    stage_sizes_ : list of int
        For each stage of `staged_predict_proba`, the least `max_conditions` that reaches it.
    """

    stage_parameter = "max_conditions"

    def __init__(
        self,
        *,
        max_conditions: int | None = None,
        max_rules: int | None = None,
        max_rule_length: int = 4,
        max_listed_values: int = 3,
        class_weight: Any = None,
        time_limit: float | None = None,
        progress: bool | None = None,
        n_jobs: int | None = None,
        random_state: Any = 0,
    ) -> None:
        self.max_conditions = max_conditions
        self.max_rules = max_rules
        self.max_rule_length = max_rule_length
        self.max_listed_values = max_listed_values
        self.class_weight = class_weight
        self.time_limit = time_limit
        self.progress = progress
        self.n_jobs = n_jobs
        self.random_state = random_state

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Learn the rules. A row of weight 2 counts as two rows, and one of weight 0 as none."""
        deadline = deadline_of(self.time_limit)
        examples = self._read(X, y, sample_weight)
        limits = self._limits(examples.labels.n_present())
        with progress_bar("Fitting", 1, show=self.progress) as show:
            training = prepare(examples, self.class_weight, limits.threads, limits.seed)

            def follow(growth: Iterator[float]) -> None:
                for done in growth:
                    show(done)
                    if working_time() > deadline:
                        training.warn(f"the fit was stopped by its time limit of {self.time_limit:g} s", depth=1)
                        break

            self._stages = self._learn(training, limits, follow)
            show(1)
        self.stage_sizes_ = self._stages.sizes
        model = self._stages.model(-1)
        self.model_ = model if isinstance(y, Labels) else model.fitted_on(examples)
        return self

    def budget(self, n_classes: int) -> int:
        """The limit on conditions for this many classes."""
        if self.max_conditions is None:
            return max(30, 10 * n_classes)
        return whole_number("max_conditions", self.max_conditions, least=0, most=MAX_CONDITIONS)

    def staged_predict_proba(self, X: Any) -> Iterator[np.ndarray]:
        """The probabilities of ever larger models, from no rules to `model_`."""
        table = as_table(self._align(X), n_jobs=self.n_jobs)
        for stage in range(len(self.stage_sizes_)):
            yield self._stages.model(stage).scorer(table, n_jobs=self.n_jobs).probabilities()

    def _learn(self, training: Training, limits: Limits, follow: Follow) -> Stages:
        """`follow` runs a growth that yields the share of its work that is done, until it ends or time runs out."""
        raise NotImplementedError

    def _limits(self, n_classes: int) -> Limits:
        max_terms = self.budget(n_classes)
        return Limits(
            max_terms=max_terms,
            max_rules=max_terms if self.max_rules is None else whole_number("max_rules", self.max_rules, least=0),
            max_length=whole_number("max_rule_length", self.max_rule_length, least=1, most=MAX_RULE_LENGTH),
            max_values=whole_number("max_listed_values", self.max_listed_values, least=1, most=MAX_LISTED_VALUES),
            seed=check_seed(self.random_state),
            threads=Threads(self.n_jobs),
        )


def spaced(sizes: list[int]) -> list[int]:
    """Of increasing sizes from 0, those that are kept as stages. The last always is."""
    kept = [0]
    for size in sizes[1:]:
        if size == sizes[-1] or size > kept[-1] + (size // 6 if size > _ALL_STAGES else 0):
            kept.append(size)
    return kept
