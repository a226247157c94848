"""Any model on newly labelled rows."""

from dataclasses import replace
from typing import Any

import numpy as np

from rulesure._arguments import Stream, check_seed, generator, share
from rulesure._text import plural
from rulesure.errors import RulesureError
from rulesure.rules import Certificate, RuleModel
from rulesure.rules.source import Imprint, Source
from rulesure.table import Table, as_table
from rulesure.table.examples import Examples, as_examples
from rulesure.table.labels import in_classes
from rulesure.trust.copies import collapse_copies
from rulesure.trust.figures import measure
from rulesure.trust.rows import as_evidence, is_later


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
    return certify_rows(model, new_rows(check_model(model), X, y, groups, time), confidence, random_state)


def check_model(model: Any) -> RuleModel:
    if not isinstance(model, RuleModel):
        raise RulesureError(f"certify takes a RuleModel, such as an estimator's model_, not {type(model).__name__}")
    return model


def new_rows(model: RuleModel, X: Any, y: Any, groups: Any, time: Any) -> Examples:
    """The rows under the model's column names and class codes, unless the model has used them already."""
    table = named_as_model(model, as_table(X))
    groups, time = sides_of(model, table.names, groups, time)
    examples = as_examples(table, in_classes(model.class_array(), y), groups=groups, time=time)
    if model.source is not None:
        imprint = Imprint(model.source, examples.table, [column.name for column in model.used_columns])
        imprint.add(examples)
        refuse_known(model, imprint)
    return examples


def certify_rows(model: RuleModel, examples: Examples, confidence: float, random_state: Any) -> Certificate:
    latest, n_rows = None if model.source is None else model.source.latest, len(examples)
    if latest is not None and examples.time is not None:
        examples = examples[np.flatnonzero(is_later(examples.time, latest))]
        if not len(examples):
            raise RulesureError(f"no row is later than those that the model has used, which end at {latest}")
    finding = newness(latest, n_rows - len(examples))
    examples, findings = collapse_copies(examples)
    evidence = as_evidence(examples, generator(check_seed(random_state), Stream.HOLDOUT))
    return measure(model, evidence, share("confidence", confidence), method="new rows", findings=(finding, *findings))


def newness(latest: str | float | None, n_earlier: int) -> str:
    if latest is None:
        return "the rows are taken to be new: none of them may have been used to make or choose these rules"
    return f"only rows after {latest} count; left out {plural(n_earlier, 'earlier row')}"


def refuse_known(model: RuleModel, imprint: Imprint) -> None:
    if imprint.is_known(model.column_kinds):
        raise RulesureError("these are the rows that the model was made from or certified on; use new rows")


def named_as_model(model: RuleModel, table: Table) -> Table:
    names = [column.name for column in model.columns]
    if model.reads_by_name(table.names if table.named else None) or len(names) != table.shape[1]:
        return table
    sources = [replace(column, name=name) for column, name in zip(table.sources, names, strict=True)]
    return replace(table, sources=sources, named=True)


def sides_of(model: RuleModel, columns: list[str], groups: Any, time: Any) -> tuple[Any, Any]:
    """The groups and times as given, or else the columns that the model was fitted with."""
    source = model.source or Source()
    if isinstance(time, str) and source.time not in (None, time) and source.time in columns:
        raise RulesureError(f"the model was fitted with the time column {source.time!r}, not {time!r}")
    for role, given, fitted in ("group", groups, source.group), ("time", time, source.time):
        if given is None and fitted is not None and fitted not in columns:
            raise RulesureError(f"the model was fitted with the {role} column {fitted!r}, so the new rows need one too")
    return source.group if groups is None else groups, source.time if time is None else time
