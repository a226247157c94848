"""Any model on newly labelled rows: a fresh certificate, and whether the old one still holds."""

from typing import Any, NamedTuple

import numpy as np

from rulesure._arguments import check_seed, share
from rulesure._text import plural
from rulesure.errors import RulesureError
from rulesure.rules import Certificate, Condition, RuleFigures, RuleModel
from rulesure.rules.evaluation import check_condition, prepare
from rulesure.table.examples import Examples, as_examples
from rulesure.table.frames import column_names
from rulesure.table.labels import Labels, find_class
from rulesure.theory.binomial import binomial_high, binomial_low
from rulesure.trust.figures import measure
from rulesure.trust.rows import as_evidence, collapse_copies


def certify(
    model: RuleModel,
    X: Any,
    y: Any,
    *,
    confidence: float = 0.95,
    groups: Any = None,
    time: Any = None,
    random_state: Any = 0,
) -> Certificate:
    """Measure a model on rows that played no part in making it. `certificate.rules` follows `model.rules`.

    `groups` and `time` are columns, or names of columns of `X`; they default to those that the model was fitted with.
    With `time`, only rows later than the model's table count. The model's own table is refused.
    """
    if not isinstance(model, RuleModel):
        raise RulesureError(f"certify takes a RuleModel, such as an estimator's model_, not {type(model).__name__}")
    confidence, source = share("confidence", confidence), model.source
    groups = _as_fitted("group", groups, source.group if source else None, X)
    time = _as_fitted("time", time, source.time if source else None, X)
    examples = as_examples(X, y, groups=groups, time=time)
    labels = examples.labels.without_absent_classes()
    positions = np.array([find_class(model.classes, label) for label in labels.classes.tolist()], np.int16)
    examples.labels = Labels(model.class_array(), positions[labels.codes], labels.name)

    if source is not None and source.latest is not None:
        examples, finding = _later(examples, source.latest)
    elif source is not None and source.matches(examples):
        raise RulesureError("these are the rows that the model was made from, so they prove nothing; use new rows")
    else:
        finding = "the rows are taken to be new: none of them may have been used to make or choose these rules"
    examples, findings = collapse_copies(examples)
    evidence = as_evidence(examples, np.random.default_rng(check_seed(random_state)))
    return measure(model, evidence, confidence, method="new rows", findings=(finding, *findings))


def _as_fitted(role: str, given: Any, fitted: str | None, X: Any) -> Any:
    if given is None and fitted is not None and fitted not in (column_names(X) or ()):
        raise RulesureError(f"the model was fitted with the {role} column {fitted!r}, so the new rows need one too")
    return fitted if given is None else given


def _later(examples: Examples, latest: str | int | float) -> tuple[Examples, str]:
    assert examples.time is not None
    after = Condition(examples.time.name, ">", latest)
    check_condition(after, {after.column: examples.time.kind})
    later = np.flatnonzero(prepare(after, examples.time)(slice(None)))
    if len(later) == 0:
        raise RulesureError(f"no row is later than the table that the model was made from, which ends at {latest}")
    return examples[
        later
    ], f"only rows after {latest} count; left out {plural(len(examples) - len(later), 'earlier row')}"


class Decay(NamedTuple):
    """Which stored limits the new rows contradict. Too few rows contradict nothing."""

    rules: tuple[bool, ...]
    any_rule: bool
    error: bool

    def __bool__(self) -> bool:
        return any(self.rules) or self.any_rule or self.error


def find_decay(model: RuleModel, fresh: Certificate) -> Decay:
    """Compare the model's stored certificate with one from `certify`.

    A rule has decayed if its upper limit on the new rows is below its stored lower limit. If nothing has changed, the
    chance of any false alarm is at most the sum of the two certificates' 1 - confidence.
    """
    stored = model.certificate
    if stored is None or fresh.fingerprint != stored.fingerprint or fresh.performance is None:
        raise RulesureError(
            "decay is found by comparing a model's stored certificate with a new one for the same model"
        )
    each = fresh.rules[0].delta if fresh.rules else 1 - fresh.confidence

    def fell(old: RuleFigures | None, new: RuleFigures | None) -> bool:
        if old is None or new is None:
            return False
        return bool(binomial_high(successes=new.correct, trials=new.covered, delta=each) < old.precision_low)

    least_error = binomial_low(successes=fresh.performance.n_errors, trials=fresh.n_rows, delta=each)
    rose = stored.error_high is not None and bool(least_error > stored.error_high)
    return Decay(tuple(map(fell, stored.rules, fresh.rules)), fell(stored.any_rule, fresh.any_rule), rose)
