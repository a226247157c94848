"""An ordered list of if / else-if rules, as a scikit-learn classifier."""

from typing import Any

from rulesure.learners.cases import Case, CaseStages
from rulesure.learners.insertion import Inserter
from rulesure.learners.parts import term_price
from rulesure.learners.sized import Follow, Limits, SizedClassifier
from rulesure.learners.training import Training
from rulesure.search.beam import checked_width
from rulesure.search.conditions import to_conditions
from rulesure.search.sampling import Rows


class RuleListClassifier(SizedClassifier):
    """A pruned decision list, for two or many classes. The first rule that fires answers, or else the default.

    It takes numbers, text, booleans, dates and missing values as they come. It uses all rows and carries no
    certificate; `CertifiedClassifier` adds one.

    Parameters
    ----------
    max_conditions : int or None
        Conditions in the whole model. None is 10 a class, and at least 30.
    max_rules : int or None
        The default is not counted.
    max_rule_length : int
        Columns in one rule.
    max_listed_values : int
        Categories in one `IN` or `NOT IN`.
    beam_width : int
        Partial rules that the search extends at each step.
    class_weight, time_limit, progress, n_jobs, random_state
        As in `SizedClassifier`, which also lists the fitted attributes.
    """

    def __init__(
        self,
        *,
        max_conditions: int | None = None,
        max_rules: int | None = None,
        max_rule_length: int = 4,
        max_listed_values: int = 3,
        beam_width: int = 2,
        class_weight: Any = None,
        time_limit: float | None = None,
        progress: bool | None = None,
        n_jobs: int | None = None,
        random_state: Any = 0,
    ) -> None:
        super().__init__(
            max_conditions=max_conditions,
            max_rules=max_rules,
            max_rule_length=max_rule_length,
            max_listed_values=max_listed_values,
            class_weight=class_weight,
            time_limit=time_limit,
            progress=progress,
            n_jobs=n_jobs,
            random_state=random_state,
        )
        self.beam_width = beam_width

    def _learn(self, training: Training, limits: Limits, follow: Follow) -> CaseStages:
        binned, width = training.binned, checked_width(self.beam_width)
        rows = Rows(binned.bins.codes, training.examples.labels.codes, training.weights)
        inserter = Inserter(binned.bins, rows, len(training.counts), limits, width, term_price(training))
        follow(inserter.grow())
        inserter.prune()
        distinct = {terms.tobytes(): terms for rules, _ in inserter.stages.values() for terms in rules}
        wordings = {key: to_conditions(binned, terms.tolist()) for key, terms in distinct.items()}
        stages = {
            size: list(map(Case, [*(wordings[terms.tobytes()] for terms in rules), ()], counts))
            for size, (rules, counts) in inserter.stages.items()
        }
        return CaseStages("list", training, stages)
