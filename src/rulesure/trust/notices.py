"""What the analyst should hear about a model that is about to be trusted."""

import warnings

from rulesure.errors import Notice
from rulesure.rules import RuleModel
from rulesure.table.column import TIME_UNITS
from rulesure.table.examples import Examples


def conclude(model: RuleModel, examples: Examples, notices: list[str]) -> RuleModel:
    """The model as it is handed over: knowing its table, and with all of its notices stored and raised."""
    dated = [repr(column.name) for column in model.used_columns if column.kind in TIME_UNITS]
    if dated and examples.time is None:
        notices = [
            *notices,
            f"a rule tests the date {', '.join(dated)}; if new rows will be later than these, name that column with "
            "--time (time= in Python), so that the latest rows are held out and no rule uses it",
        ]
    model = model.replace(notices=(*notices, *model.notices)).fitted_on(examples)
    for notice in model.notices:
        warnings.warn(Notice(notice), stacklevel=3)
    return model
