"""Names for an export's working values, and for the columns that it reads."""

import itertools
import unicodedata
from collections.abc import Iterable

from rulesure.errors import RulesureError
from rulesure.rules.quoting import folded

_LONGEST_STEM = 48  # bytes; PostgreSQL cuts a name at 63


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


def check_distinct(columns: Iterable[str], database: str) -> None:
    """Refuse two columns that a database that ignores case would take for one."""
    seen: dict[str, str] = {}
    for name in columns:
        if (other := seen.setdefault(name.lower(), name)) != name:
            raise RulesureError(f"{database} cannot tell the columns {other!r} and {name!r} apart; rename one")
