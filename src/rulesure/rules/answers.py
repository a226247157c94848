"""The names of the columns that hold a model's answers, in a scored file and in an export."""

import itertools
from collections.abc import Callable, Iterable

from rulesure.errors import RulesureError
from rulesure.rules.model import RuleModel
from rulesure.rules.quoting import folded
from rulesure.table.column import spell


def added_names(
    model: RuleModel,
    beside: Iterable[str],
    *,
    probabilities: bool = True,
    rule_columns: bool = False,
    prefix: str = "",
    fits: Callable[[str], object] | None = None,
) -> list[str]:
    """The columns that `rulesure predict` or an export adds. If one is `beside` them already, all get a number.

    `fits` says which names a database takes. If the classes do not make such names, they are numbered instead.
    """
    if not isinstance(prefix, str):
        raise RulesureError(f"prefix must be text, not {prefix!r}")
    key, rules = folded if fits else str, range(1, len(model.rules) + 1) if rule_columns else ()
    taken = set(map(key, beside))
    for classes in map(spell, model.classes), range(1, len(model.classes) + 1):
        stems = ["prediction", *(f"probability_{c}" for c in classes if probabilities), *(f"rule_{n}" for n in rules)]
        suffixes = ("" if number == 1 else f"_{number}" for number in itertools.count(1))
        attempts = ([prefix + stem + suffix for stem in stems] for suffix in suffixes)
        names = next(names for names in attempts if taken.isdisjoint(map(key, names)))
        if fits is None or (all(map(fits, names)) and len(set(map(key, names))) == len(names)):
            return names
    raise RulesureError(f"the database would not take a column's name that starts with the prefix {prefix!r}")
