"""Rules for a class that can be certified, or the reason why there are none."""

import math
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from itertools import accumulate, chain, pairwise
from typing import Any

from msgspec import structs

from rulesure._arguments import least_coverage, share, whole_number
from rulesure._threads import Threads
from rulesure.errors import RulesureError
from rulesure.learners.sets import as_set, class_counts
from rulesure.learners.sized import MAX_LISTED_VALUES, MAX_RULE_LENGTH
from rulesure.learners.training import prepare
from rulesure.rules import Rule, RuleModel
from rulesure.table import Value
from rulesure.table.labels import find_class
from rulesure.trust.certifier import Certifier
from rulesure.trust.figures import Tally
from rulesure.trust.judges import ByDescription, ByHoldout, Judge
from rulesure.trust.proposals import Proposer, Wishes
from rulesure.trust.prospecting import Prospector
from rulesure.trust.rows import Division, Evidence
from rulesure.trust.trial import Trial

MAX_RULES = 100


class RuleMiner(Certifier):
    """A few short, different rules for a class, each with a lowest precision that holds on new rows.

    Only rules that pass are returned, so `model_.rules` may be empty; `certificate_.findings` then says why. Trying
    other options or seeds and keeping the best result voids a holdout guarantee, but not one by description length.

    Parameters
    ----------
    target_class : a class, or None for each class
    max_rules : int
        For each class.
    min_precision : float or None
        With it, the search seeks the widest coverage that can be certified at this precision.
    min_coverage : int or float
        The least part of the table that a rule must cover: a count of rows, or a share below 1.
    confidence : float
        That all the guarantees hold at once.
    holdout : float
        The share of the rows (or groups) that is kept for testing. With 0, all rows are searched and the guarantee
        is by description length.
    max_rule_length, max_listed_values, n_jobs
        As in `RuleVotingClassifier`.
    exclude : column names
        Columns that no rule may use.

    Attributes
    ----------
    model_ : RuleModel
        A set: it answers with the first rule that fires, and with another class where none does.
    certificate_ : Certificate
    """

    def __init__(
        self,
        *,
        target_class: Value | None = None,
        max_rules: int = 10,
        min_precision: float | None = None,
        min_coverage: float = 0.0,
        confidence: float = 0.95,
        holdout: float = 0.3,
        max_rule_length: int = 4,
        max_listed_values: int = 3,
        exclude: str | Iterable[str] = (),
        n_jobs: int | None = None,
        random_state: Any = 0,
    ) -> None:
        self.target_class = target_class
        self.max_rules = max_rules
        self.min_precision = min_precision
        self.min_coverage = min_coverage
        self.confidence = confidence
        self.holdout = holdout
        self.max_rule_length = max_rule_length
        self.max_listed_values = max_listed_values
        self.exclude = exclude
        self.n_jobs = n_jobs
        self.random_state = random_state

    def _holdout(self, *, timed: bool) -> float:
        share("confidence", self.confidence)
        if (holdout := share("holdout", self.holdout, zero=True)) == 0 and timed:
            raise RulesureError("a time column needs a holdout above 0: the latest rows are what is tested on")
        return holdout

    def _certified(self, division: Division, seed: int) -> RuleModel:
        train, evidence, classes = division.train, division.evidence, tuple(self.classes_.tolist())
        sought = list(range(len(classes))) if self.target_class is None else [find_class(classes, self.target_class)]
        delta = 1 - float(self.confidence)
        judge: Judge = ByHoldout(delta, evidence.n_units / len(train))
        if not self.holdout:
            judge = ByDescription(delta, len(sought), train.table.shape[1], evidence.n_units)

        wishes, threads = self._wishes(division.n_rows), Threads(self.n_jobs)
        rows = replace(train, weights=None)  # what is counted is rows
        training = prepare(rows, None, threads, seed)
        proposer = Proposer(train, training.binned, wishes, judge, threads, seed)
        prospectors = {classes[label]: Prospector(proposer, label) for label in sought}
        ladders = [
            [Rule(found.conditions, label, 1.0, class_counts(rows, found.fires)) for found in ladder]
            for label, prospector in prospectors.items()
            for ladder in prospector.ladders()
        ]
        if len(sought) > 1:  # where classes compete, the first rule answers; the order is fixed before the test
            ladders.sort(key=lambda ladder: -_precision(ladder[0], classes))
        wrap = partial(as_set, sought=set(prospectors), examples=rows, fields=training.model_fields())
        model, trial = self._test(ladders, wrap, judge, evidence)

        findings = []
        for label, prospector in prospectors.items():
            if all(rule.label != label for rule in model.rules):
                findings += trial.explain(label, division.n_rows, promising=prospector.promising)
        assert model.certificate is not None
        return model.replace(certificate=structs.replace(model.certificate, findings=tuple(findings)))

    def _wishes(self, n_rows: int) -> Wishes:
        return Wishes(
            max_rules=whole_number("max_rules", self.max_rules, least=1, most=MAX_RULES),
            max_length=whole_number("max_rule_length", self.max_rule_length, least=1, most=MAX_RULE_LENGTH),
            max_values=whole_number("max_listed_values", self.max_listed_values, least=1, most=MAX_LISTED_VALUES),
            min_precision=None if self.min_precision is None else share("min_precision", self.min_precision),
            min_coverage=least_coverage(self.min_coverage, n_rows) / n_rows,
        )

    def _test(
        self, ladders: list[list[Rule]], wrap: Callable[[Iterable[Rule]], RuleModel], judge: Judge, evidence: Evidence
    ) -> tuple[RuleModel, Trial]:
        """The certified set of the first rule that passes in each ladder."""
        tried, sizes = wrap(chain(*ladders)), [len(ladder) for ladder in ladders]
        trial = Trial(tried, evidence, judge, self.min_precision)
        kept = [trial.passes.index(True, a, b) for a, b in pairwise([0, *accumulate(sizes)]) if any(trial.passes[a:b])]
        model, figures = wrap(tried.rules[i] for i in kept), tuple(trial.figures[i] for i in kept)
        tally, any_rule = Tally(model, evidence), next(iter(figures), None)
        if len(kept) > 1:
            any_rule = tally.any_rule(judge.set_allowance(tried, math.prod(size + 1 for size in sizes), model))
        fields = {"method": judge.method, "confidence": float(self.confidence), "rules": figures, "any_rule": any_rule}
        return model.replace(certificate=tally.certificate(**fields)), trial

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = True  # it answers only where it can promise something
        return tags


def _precision(rule: Rule, classes: tuple[Value, ...]) -> float:
    """On the training rows, with one more wrong row, so that a wide rule beats an equally pure narrow one."""
    return rule.counts[classes.index(rule.label)] / (sum(rule.counts) + 1)
