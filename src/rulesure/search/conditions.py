"""From terms on bin codes to conditions on values, which split the training rows in the same way."""

from rulesure.rules import Condition
from rulesure.search.binning import Binned
from rulesure.search.terms import FIRST_LISTED_CODE, UNLISTED_CODE
from rulesure.search.thresholds import roundest_moment, shortest_decimal, shortest_integer
from rulesure.table import Value
from rulesure.table.column import TIME_UNITS


def to_conditions(binned: Binned, terms: list[list[int]]) -> tuple[Condition, ...]:
    """A rule's conditions in the order of the columns, an interval's lower end first."""
    rows = sorted(terms, key=lambda term: (term[0], -term[2]))
    # Missing values are in an interval only if they pass both of its ends.
    failing = {column for column, _, _, missing, *_ in rows if not missing}
    conditions: list[Condition] = []
    for column, cut, negated, _, *listed in rows:
        new = _condition(binned, column, cut, negated, column not in failing, [code for code in listed if code])
        if cut and not negated and conditions and (both := _as_one_list(conditions[-1], new)):
            conditions[-1] = both
        else:
            conditions.append(new)
    return tuple(conditions)


def _as_one_list(above: Condition, below: Condition) -> Condition | None:
    """The two ends of an interval of ranked categories, which are two lists, as the values that they share."""
    if above.column != below.column or not (isinstance(above.value, tuple) and isinstance(below.value, tuple)):
        return None
    shared = tuple(value for value in below.value if value in above.value)
    return Condition(below.column, "in", shared, below.or_missing) if shared else None


def _condition(binned: Binned, column: int, cut: int, negated: int, missing: bool, listed: list[int]) -> Condition:
    name = binned.table.sources[column].name
    if not cut and not listed:
        return Condition(name, "is not null" if negated else "is null")
    if column not in binned.levels:
        return Condition(name, ">" if negated else "<=", _threshold(binned, column, cut), missing)

    levels = binned.levels[column]
    if cut:  # SQL would compare ranked categories by the alphabet, so they are listed
        return Condition(name, "in", tuple(levels[cut + 1 :] if negated else levels[1 : cut + 1]), missing)
    others = [code for code in range(FIRST_LISTED_CODE, len(levels)) if code not in listed]
    if negated and len(others) <= len(listed) and binned.census[column, 1] == len(levels) - UNLISTED_CODE - 1:
        negated, listed = False, others  # sex = 'M' reads better than sex <> 'F'
    return Condition(name, "not in" if negated else "in", tuple(levels[code] for code in listed), missing)


def _threshold(binned: Binned, column: int, cut: int) -> Value:
    source, extremes = binned.table.sources[column], binned.extremes[column]
    low, high = extremes.item(cut, 1), extremes.item(cut + 1, 0)
    if column in binned.exact:
        low, high = binned.exact[column][[int(low), int(high)]].tolist()
    if source.kind in TIME_UNITS:
        return roundest_moment(int(low), int(high), TIME_UNITS[source.kind])
    if column in binned.exact:
        return shortest_integer(low, high)
    if source.values.dtype.kind == "f" and source.values.itemsize < 8:
        # A float32 is also saved to text, and read back, as its shortest decimal, which is a slightly different number.
        narrow = source.values.dtype.type
        low, high = max(low, float(str(narrow(low)))), min(high, float(str(narrow(high))))
    return shortest_decimal(low, high)
