"""A saved model, or rules written by hand, on a newly labelled file of any length."""

import os
from collections.abc import Callable
from typing import Any, NamedTuple

from msgspec import structs

from rulesure._arguments import check_seed, share
from rulesure.errors import RulesureError
from rulesure.rules import Certificate, RuleModel
from rulesure.rules.files import typed_for
from rulesure.rules.source import Source
from rulesure.rules.syntax import parse_rules
from rulesure.table import Value
from rulesure.table.files import Reading, TableFile, frame_of
from rulesure.trust.certify import certify_rows, check_model, new_rows, newness, refuse_known, sides_of
from rulesure.trust.figures import measure
from rulesure.trust.files.labelled import LabelledFile, Roles, tell_unlabelled, with_labels
from rulesure.trust.files.rest import Rest


class Recheck(NamedTuple):
    model: RuleModel  # as it came
    certificate: Certificate
    n_rows: int
    source: Callable[[], Source | None]  # the model's, with this table too


def certify_file(
    model: RuleModel,
    path: str | os.PathLike[str],
    *,
    target: str | None = None,
    confidence: float = 0.95,
    groups: str | None = None,
    time: str | None = None,
    max_rows: int | None = None,
    random_state: Any = 0,
    **reading: Any,
) -> Certificate:
    """`certify` on a file, which is streamed if it has over `max_rows` rows. `reading` is as in `read_table`."""
    file, model = TableFile(path, Reading(**reading)), check_model(model)
    return recheck(model, file, target, groups, time, confidence, max_rows, check_seed(random_state)).certificate


def recheck(
    rules: RuleModel | str,
    file: TableFile,
    target: str | None,
    groups: str | None,
    time: str | None,
    confidence: float,
    max_rows: int | None,
    seed: int,
    target_class: Value | None = None,
) -> Recheck:
    """`target_class` is that of written rules that name none."""
    confidence = share("confidence", confidence)
    if isinstance(rules, RuleModel):
        target, (groups, time) = target or rules.target, sides_of(rules, file.names, groups, time)
    if target is None:
        who = "rules written as text do" if isinstance(rules, str) else "the model does"
        raise RulesureError(f"{who} not know the target's name; give --target, the column that holds the class")
    roles = Roles.among(file, target, None, groups, time)
    table = LabelledFile(file, roles, max_rows=max_rows, seed=seed, small=isinstance(rules, RuleModel))
    if isinstance(rules, str):
        X, y = table.read(allow_text=True)  # a stray cell is an error only once a rule needs its column
        model = parse_rules(rules, X, y, target_class=target_class)
    else:
        model, typed = rules, typed_for(rules, file, table.cells, table.rows, target=roles.target)
        features = frame_of(column for column in typed if column.name != roles.target)
        X, y = with_labels(features, typed.get_column(roles.target), tell=not table.is_long)
    rows = new_rows(model, X, y, roles.groups, roles.time)
    if not table.is_long:
        certificate = certify_rows(model, rows, confidence, seed)
        return Recheck(model, certificate, table.n_rows, lambda: model.fitted_on(rows).source)

    latest = None if model.source is None else model.source.latest
    rest = Rest(table, rows, 0.0, latest)
    certificate = measure(model, rest, confidence, method="new rows")
    refuse_known(model, rest.imprint)
    tell_unlabelled(rest.n_unlabelled, roles.target)
    findings = (newness(latest, table.n_rows - rest.n_unlabelled - rest.n_eligible), *table.notices)
    return Recheck(model, structs.replace(certificate, findings=findings), table.n_rows, rest.imprint.source)
