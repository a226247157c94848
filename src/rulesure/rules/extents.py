"""The values of one column that some conditions let through. A tree's leaves are built from these, and read by them."""

from collections.abc import Iterable, Mapping
from types import MappingProxyType
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from rulesure.rules.rule import COMPARISONS, Condition
from rulesure.table import Kind, Value

Edge: TypeAlias = tuple[Any, bool]  # a threshold, and whether the edge lies just above it or just below


class Extent(NamedTuple):
    """The default is every value. A value passes if it lies between the edges and agrees with the list."""

    missing: bool = True
    low: Edge | None = None
    high: Edge | None = None
    listed: Mapping[Value, None] = MappingProxyType({})  # a set that keeps its order
    only_listed: bool = False  # or else all but the listed

    @classmethod
    def of(cls, condition: Condition, kind: Kind) -> "Extent":
        operator, value, missing = condition.operator, condition.value, condition.or_missing
        if operator in COMPARISONS:
            edge = value, operator in ("<=", ">")
            return cls(missing, high=edge) if operator[0] == "<" else cls(missing, low=edge)
        if not isinstance(value, tuple):
            return cls(operator == "is null", only_listed=operator == "is null")
        only_listed = operator == "in"
        if kind == "boolean" and False in value:  # lists name TRUE alone, so that `= FALSE` complements `= TRUE`
            value, only_listed = () if True in value else (True,), not only_listed
        return cls(missing, listed=dict.fromkeys(value), only_listed=only_listed)

    @property
    def has_values(self) -> bool:
        """Whether anything but a missing value can pass."""
        if self.low is not None and self.high is not None and _position(self.low) >= _position(self.high):
            return False
        return bool(self.listed) or not self.only_listed

    def opposite(self) -> "Extent":
        """All that one condition's extent leaves out."""
        if self.low is None and self.high is None:
            return Extent(not self.missing, listed=self.listed, only_listed=not self.only_listed)
        return Extent(not self.missing, self.high, self.low)

    def within(self, other: "Extent") -> "Extent":
        """The intersection."""
        listed = dict.fromkeys((*other.listed, *self.listed))
        if only_listed := self.only_listed or other.only_listed:
            listed = {value: None for value in listed if self._lists(value) and other._lists(value)}
        missing = self.missing and other.missing
        if only_listed and not listed:
            return Extent(missing, only_listed=True)
        low, high = _tighter(max, self.low, other.low), _tighter(min, self.high, other.high)
        return Extent(missing, low, high, listed, only_listed)

    def overlaps(self, other: "Extent") -> bool:
        shared = self.within(other)
        return shared.missing or shared.has_values

    def joined(self, other: "Extent") -> "Extent | None":
        """The union, if the two share nothing and conditions can say it."""
        if self.overlaps(other):
            return None
        missing = self.missing or other.missing
        for first, second in (self, other), (other, self):
            if not first.has_values:
                return second._replace(missing=missing)
        for first, second in (self, other), (other, self):
            if first.high is not None and first.high == second.low and not (first.listed or second.listed):
                return Extent(missing, first.low, second.high)
        if (self.low, self.high, other.low, other.high) != (None,) * 4:
            return None
        neither = self.opposite().within(other.opposite())
        return neither.opposite()._replace(missing=missing)

    def conditions(self, column: str, kind: Kind, longest: int | None = None) -> tuple[Condition, ...]:
        """The fewest conditions with this extent, if no `NOT IN` may list more than the `longest` number of values."""
        if not self.has_values:
            return (Condition(column, "is null"),)
        missing, values, tests = self.missing, tuple(self.listed), []
        if self.low is not None:
            tests.append(Condition(column, ">" if self.low[1] else ">=", self.low[0], missing))
        if self.high is not None:
            tests.append(Condition(column, "<=" if self.high[1] else "<", self.high[0], missing))
        if values and (self.only_listed or kind == "boolean"):
            tests.append(Condition(column, "in", values if self.only_listed else (False,), missing))
        elif values:
            step = longest or len(values)
            tests += [Condition(column, "not in", values[i : i + step], missing) for i in range(0, len(values), step)]
        return tuple(tests) if tests or missing else (Condition(column, "is not null"),)

    def _lists(self, value: Value) -> bool:
        return (value in self.listed) == self.only_listed


EVERYTHING = Extent()

Box: TypeAlias = dict[str, Extent]  # the rows that a rule covers; a column that is not named may hold anything


def box_of(conditions: Iterable[Condition], kinds: Mapping[str, Kind]) -> Box:
    box: Box = {}
    for condition in conditions:
        name = condition.column
        box[name] = Extent.of(condition, kinds[name]).within(box.get(name, EVERYTHING))
    return box


def may_overlap(first: Box, second: Box) -> bool:
    return all(extent.overlaps(second[name]) for name, extent in first.items() if name in second)


def _position(edge: Edge) -> Edge:
    return (np.datetime64(edge[0], "us"), edge[1]) if isinstance(edge[0], str) else edge


def _tighter(choose: Any, first: Edge | None, second: Edge | None) -> Edge | None:
    return (first or second) if first is None or second is None else choose(first, second, key=_position)
