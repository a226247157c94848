"""Which way a column writes its numbers or dates. Only its file can tell whether 1.234 is more than a thousand."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple, TypeAlias

import polars as pl

from rulesure.table.cells import dates, numbers
from rulesure.table.cells.dates import Dates
from rulesure.table.cells.numbers import MARKS, Numbers
from rulesure.table.cells.stacks import run_all
from rulesure.table.cells.words import tidy
from rulesure.table.reading import Reading

Spelling: TypeAlias = Numbers | Dates


class Text(NamedTuple):
    """A column's tidy cells, and some of its distinct values."""

    cells: pl.Series
    probe: list[str]

    @classmethod
    def of(cls, cells: pl.Series) -> "Text":
        values = dict.fromkeys(cells.slice(0, 48).to_list() + cells.slice(-16).to_list())
        if len(values) < 16 and cells.n_unique() > len(values):
            values = dict.fromkeys(cells.unique(maintain_order=True).slice(0, 64).to_list())
        return cls(cells, [value for value in values if value is not None])


class Attempt(NamedTuple):
    """A column parsed in the way that fits most of its cells, with null for the others."""

    parsed: pl.Series
    rivals: dict[Spelling, pl.Series]  # that way, and any that fits as well with another result; none if all agree


@dataclass(slots=True)
class Witness:
    """What a file shows beyond the cells at hand."""

    decimal: Callable[[], str | None] = lambda: None  # the mark of the numbers in its first rows
    usual_point: bool = True  # whether its format leaves no doubt about 1.234, if nothing else does
    column: Callable[[str], Iterable[pl.Series]] = lambda _: ()  # all of a column's cells, in batches


@dataclass(slots=True)
class Spellings:
    """A column's spelling is settled once, so that it means the same in every batch of a file."""

    reading: Reading
    witness: Witness
    settled: dict[str, Spelling] = field(default_factory=dict)

    def allowed(self, name: str, kind: str, unit: str = "") -> list[Spelling]:
        known = self.settled.get(name)
        if kind == "date":
            order = known.day_first if isinstance(known, Dates) else self.reading.day_first
            return [Dates(day_first) for day_first in (True, False) if order in (None, day_first)]
        mark = known.decimal if isinstance(known, Numbers) else self.reading.decimal
        return [Numbers(decimal, unit) for decimal in MARKS if mark in (None, decimal)]

    def attempt(self, columns: Mapping[str, Text], kind: str, units: Mapping[str, str]) -> dict[str, Attempt]:
        """Parse each column in every way that is allowed and that its probe does not speak against."""
        ways = {name: self.allowed(name, kind, units.get(name, "")) for name in columns}
        probes = {name: pl.Series(text.probe, dtype=pl.String) for name, text in columns.items() if len(ways[name]) > 1}
        tried = {name: _fittest(found) for name, found in _parse(probes, ways)}
        whole = _parse({name: text.cells for name, text in columns.items()}, ways | tried)
        attempts = {}
        for name, found in whole:
            best = _fittest(found)
            parsed = next(iter(best.values()))
            agreed = len(best) > 1 and all(parsed.equals(other) for other in best.values())
            attempts[name] = Attempt(parsed, {} if agreed else best)
        return attempts

    def settle(self, name: str, text: Text, attempt: Attempt) -> pl.Series | None:
        """The column as its file means it, or None if the file does not say."""
        if not attempt.rivals:
            return attempt.parsed
        ways = list(attempt.rivals)
        way = ways[0] if len(ways) == 1 else self._ask_file(name, text, ways)
        if way is None or (way == Dates(True) and self._may_start_with_year(name, text)):
            return None
        self.settled[name] = way
        return attempt.rivals[way]

    def _ask_file(self, name: str, text: Text, ways: list[Spelling]) -> Spelling | None:
        if isinstance(ways[0], Numbers):
            mark = self.witness.decimal()
            if mark is None and self.witness.usual_point and not text.cells.str.contains(",", literal=True).any():
                mark = "."
            if mark is not None:
                return Numbers(mark, ways[0].unit)
        for cells in self.witness.column(name):
            distinct = tidy(cells.alias("").unique())
            if len(fittest := _fittest({way: way(distinct) for way in ways})) == 1:
                return next(iter(fittest))
        return None

    def _may_start_with_year(self, name: str, text: Text) -> bool:
        open_question = self.reading.day_first is None and name not in self.settled
        return open_question and all(map(dates.may_start_with_year, filter(dates.LOOK.fullmatch, text.probe)))

    def unusual(self, names: Iterable[str], texts: Mapping[str, Text]) -> str | None:
        """What to say of a file whose numbers would be read otherwise in a few of its rows than in all of them."""
        marks = {way.decimal: name for name in names if isinstance(way := self.settled.get(name), Numbers)}
        if len(marks) > 1:
            both = f"column {marks['.']!r} has decimal points and {marks[',']!r} decimal commas"
            return f"{both}; in a file to score, write all numbers one way"
        if "," in marks and self.reading.decimal is None and self.witness.usual_point:
            for name, text in texts.items():
                if name in self.settled and isinstance(self.settled[name], Numbers) and "." in "".join(text.probe):
                    return f"column {name!r} has points between thousands; pass --decimal comma with a file to score"
        return None

    def admits_point(self, name: str, cells: pl.Series) -> bool:
        """Whether a column that Polars can read as numbers is sure to mean them so."""
        ways = self.allowed(name, "number")
        if len(ways) > 1:
            shown = numbers.mark_shown(filter(None, cells.slice(0, 32).to_list())) or self.witness.decimal()
            if shown == "." or (shown is None and self.witness.usual_point):
                ways = [self.settled.setdefault(name, Numbers("."))]
        return ways == [Numbers(".")]


def contradicts(attempt: Attempt, cell: str) -> Spelling | None:
    """The way in which a column was parsed, if the cell that failed is written in just the other one."""
    way = next(iter(attempt.rivals), None)
    if way is None:
        return None
    other = Dates(not way.day_first) if isinstance(way, Dates) else Numbers(",."[way.decimal == ","], way.unit)
    return None if other(pl.Series([cell])).has_nulls() else way


def _parse(
    columns: Mapping[str, pl.Series], ways: Mapping[str, Iterable[Spelling]]
) -> Iterator[tuple[str, dict[Spelling, pl.Series]]]:
    results = iter(run_all([(way, cells) for name, cells in columns.items() for way in ways[name]]))
    for name in columns:
        own = list(ways[name])
        yield name, dict(zip(own, islice(results, len(own)), strict=True))


def _fittest(parsed: dict[Spelling, pl.Series]) -> dict[Spelling, pl.Series]:
    fewest = min(cells.null_count() for cells in parsed.values())
    return {way: cells for way, cells in parsed.items() if cells.null_count() == fewest}
