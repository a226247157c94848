"""Any model on newly labelled rows."""

from dataclasses import replace
from typing import Any

import numpy as np

from rulesure._arguments import check_seed, share
from rulesure._text import plural
from rulesure.errors import RulesureError
from rulesure.rules import Certificate, Condition, RuleModel
from rulesure.rules.evaluation import check_condition, prepare
from rulesure.rules.source import Source
from rulesure.table import Table, as_table
from rulesure.table.examples import Examples, as_examples
from rulesure.table.labels import Labels, find_class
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
    return certify_rows(model, new_rows(model, X, y, groups, time), confidence, random_state)


def new_rows(model: RuleModel, X: Any, y: Any, groups: Any, time: Any) -> Examples:
    """The rows under the model's column names and class codes, unless the model has used them already."""
    if not isinstance(model, RuleModel):
        raise RulesureError(f"certify takes a RuleModel, such as an estimator's model_, not {type(model).__name__}")
    source, table = model.source or Source(), _named_as_model(model, as_table(X))
    if isinstance(time, str) and source.time not in (None, time) and source.time in table.names:
        raise RulesureError(f"the model was fitted with the time column {source.time!r}, not {time!r}")
    groups, time = _as_fitted("group", groups, source.group, table), _as_fitted("time", time, source.time, table)
    examples = as_examples(table, y, groups=groups, time=time)
    labels = examples.labels.without_absent_classes()
    positions = np.array([find_class(model.classes, label) for label in labels.classes.tolist()], np.int16)
    examples.labels = Labels(model.class_array(), positions[labels.codes], labels.name)
    if any(digests.match(examples) for digests in source.tables):
        raise RulesureError("these are the rows that the model was made from or certified on; use new rows")
    return examples


def certify_rows(model: RuleModel, examples: Examples, confidence: float, random_state: Any) -> Certificate:
    finding = "the rows are taken to be new: none of them may have been used to make or choose these rules"
    if model.source is not None and model.source.latest is not None:
        examples, finding = _later(examples, model.source.latest)
    examples, findings = collapse_copies(examples)
    evidence = as_evidence(examples, np.random.default_rng(check_seed(random_state)))
    return measure(model, evidence, share("confidence", confidence), method="new rows", findings=(finding, *findings))


def _named_as_model(model: RuleModel, table: Table) -> Table:
    names = [column.name for column in model.columns]
    if model.reads_by_name(table.names if table.named else None) or len(names) != table.shape[1]:
        return table
    sources = [replace(column, name=name) for column, name in zip(table.sources, names, strict=True)]
    return replace(table, sources=sources, named=True)


def _as_fitted(role: str, given: Any, fitted: str | None, table: Table) -> Any:
    if given is None and fitted is not None and fitted not in table.names:
        raise RulesureError(f"the model was fitted with the {role} column {fitted!r}, so the new rows need one too")
    return fitted if given is None else given


def _later(examples: Examples, latest: str | int | float) -> tuple[Examples, str]:
    assert examples.time is not None
    after = Condition(examples.time.name, ">", latest)
    check_condition(after, {after.column: examples.time.kind})
    later = np.flatnonzero(prepare(after, examples.time)(slice(None)))
    if len(later) == 0:
        raise RulesureError(f"no row is later than those that the model has used, which end at {latest}")
    earlier = plural(len(examples) - len(later), "earlier row")
    return examples[later], f"only rows after {latest} count; left out {earlier}"
