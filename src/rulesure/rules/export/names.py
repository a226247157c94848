"""Names for an export's answers and working values."""

import itertools
import unicodedata
from collections.abc import Callable, Iterable

from rulesure.errors import RulesureError
from rulesure.rules.model import RuleModel
from rulesure.table.column import spell

_LONGEST_STEM = 48  # bytes; PostgreSQL cuts a name at 63


def folded(name: str) -> str:
    """Equal for any two names that some database, or Python, takes for one."""
    return "".join(c for c in unicodedata.normalize("NFKD", name) if not unicodedata.combining(c)).casefold()


class WorkingNames:
    """Names that differ from each other and from those `taken`. They end in `_`, so none is a keyword anywhere."""

    def __init__(self, taken: Iterable[str]) -> None:
        self._taken = set(map(folded, taken))

    def new(self, wish: str) -> str:
        kept = (c if f"a{c}".isidentifier() and c <= "\uffff" else "_" for c in unicodedata.normalize("NFKC", wish))
        stem = "".join(kept).encode()[:_LONGEST_STEM].decode(errors="ignore").strip("_")
        stem = stem if stem.isidentifier() else f"x{stem}"
        names = (f"{stem}_" if number == 1 else f"{stem}_{number}_" for number in itertools.count(1))
        name = next(name for name in names if folded(name) not in self._taken)
        self._taken.add(folded(name))
        return name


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


def check_distinct(columns: Iterable[str], database: str) -> None:
    """Refuse two columns that a database that ignores case would take for one."""
    seen: dict[str, str] = {}
    for name in columns:
        if (other := seen.setdefault(name.lower(), name)) != name:
            raise RulesureError(f"{database} cannot tell the columns {other!r} and {name!r} apart; rename one")
