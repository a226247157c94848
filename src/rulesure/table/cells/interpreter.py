"""Columns of text as numbers, dates, booleans or categories."""

import re
import warnings
from collections.abc import Collection, Mapping
from functools import partial
from itertools import islice
from typing import TypeVar

import polars as pl

from rulesure.errors import Notice, RulesureError
from rulesure.table.cells import dates, numbers, words
from rulesure.table.cells.complaints import WANTED, Place, Rows, ambiguity, stray_cells
from rulesure.table.cells.spellings import Attempt, Spellings, Text, Witness, contradicts
from rulesure.table.cells.stacks import Parse, each
from rulesure.table.column import MISSING_WORDS, Column, Kind, spell
from rulesure.table.frames import as_column
from rulesure.table.reading import Reading

Item = TypeVar("Item")
Columns = dict[str, pl.Series]  # by name; the Series have none, since Polars would read one like ^a$ as a pattern

_LOOKS = {"number": numbers.LOOK, "boolean": words.BOOLEAN_LOOK, "date": dates.LOOK}  # which parse is worth a try
_FEW_VALUES = 20  # so few do as well as categories: '36 mo', '5%'
_MANY_NUMBERS = 10
_FEW_STRAY_WORDS = 3
_FIRST_ROWS, _FIRST_COLUMNS = 5000, 200
_COUNTRY = "[A-Z]{2}"


class Interpreter:
    """Reads the cells of one file. `reading.types` must name its columns exactly."""

    def __init__(self, reading: Reading, witness: Witness) -> None:
        self._forced, self._missing = reading.types, reading.missing
        self._spellings = Spellings(reading, witness)
        self._units: dict[str, str] = {}
        self._told: set[str] = set()  # the columns that have had a notice: one is enough for all of a file's batches

    def infer(self, columns: Columns, allow_text: Collection[str], rows: Rows | None = None) -> Columns:
        """Each column as numbers, booleans or dates if all of its cells are such, and otherwise as tidy text.

        Numbers or dates with a few stray cells, or with two meanings, are an error, except in `allow_text`.
        """
        typed = self._plain_numbers(columns)
        tidied = _tidied(_without(columns, typed), MISSING_WORDS)
        bare = _tidied(tidied, self._missing) if self._missing else tidied
        typed |= self._plain_numbers(bare)
        texts = {name: Text.of(cells) for name, cells in _without(bare, typed).items()}
        for kind, look in _LOOKS.items():
            likely = {
                name: text for name, text in _without(texts, typed).items() if any(map(look.fullmatch, text.probe))
            }
            for name, attempt in self._attempt(likely, kind, known=False).items():
                parsed = self._judge(Place(name, bare[name], rows), likely[name], attempt, kind, name not in allow_text)
                if parsed is not None:
                    typed[name] = parsed
        if unusual := self._spellings.unusual(_without(typed, allow_text), texts):
            _notice(unusual)
        _mind_spellings(_without(texts, {*typed, *allow_text}))
        cells = columns | bare
        for name in _codes({name: cells[name] for name in typed}, typed, allow_text, rows):
            del typed[name]
        _mind_padded_decimals({name: cells[name] for name in _without(typed, allow_text)}, typed, rows)
        return typed | self.categories(_without(columns, typed), tidied)

    def categories(self, columns: Columns, tidied: Columns | None = None) -> Columns:
        """Each column as tidy text. Among two-letter capitals, NA is Namibia or North America."""
        tidied = tidied or {}
        texts = tidied | _tidied(_without(columns, tidied), MISSING_WORDS)
        lost = (name for name, cells in columns.items() if texts[name].null_count() > cells.null_count())
        countries = {name: columns[name] for name in lost if _are_countries(texts[name])}
        return {name: texts[name] for name in columns} | _tidied(countries, MISSING_WORDS - {"NA"})

    def parse(
        self, columns: Columns, kinds: Mapping[str, str], rows: Rows | None = None, lenient: Collection[str] = ()
    ) -> Columns:
        """Each column as its kind: number, date or boolean.

        Other cells are an error. They are missing if the type was forced, with a notice, or if the column is `lenient`.
        """
        typed = self._plain_numbers({name: cells for name, cells in columns.items() if kinds[name] == "number"})
        bare = _tidied(_without(columns, typed), MISSING_WORDS.union(self._missing))
        amounts = {name: cells for name, cells in bare.items() if kinds[name] == "number"}
        typed |= self._plain_numbers(amounts)
        flags = _read_in_full(words.booleans, _without(amounts, typed))
        typed |= {name: column.cast(pl.Int64) for name, column in flags.items()}
        for kind in _LOOKS:
            texts = {name: Text.of(cells) for name, cells in _without(bare, typed).items() if kinds[name] == kind}
            for name, attempt in self._attempt(texts, kind, known=True).items():
                place = Place(name, bare[name], rows)
                if attempt.parsed.null_count() > place.text.null_count() and name not in lenient:
                    self._excuse(place, attempt, kind)
                if (parsed := self._spellings.settle(name, texts[name], attempt)) is None:
                    raise ambiguity(place, attempt)
                typed[name] = _narrowed(parsed, texts[name], self._spellings.settled.get(name))
        return typed

    def mind_near_misses(self, name: str, cells: pl.Series, listed: Collection[str]) -> None:
        """Give notice of a category that is nearly one that a rule lists. A model cannot tell whether they are one."""
        if listed and name not in self._told and (pair := words.near_miss(cells, listed)):
            self._told.add(name)
            codes = all(map(numbers.LOOK.fullmatch, pair))
            advice = f"pass --type {name}=number to match codes as numbers" if codes else "spell it the same way"
            _notice(
                f"column {name!r} holds {pair[0]!r}, which is not the model's {pair[1]!r}; if they are one, {advice}"
            )

    def _plain_numbers(self, columns: Columns) -> Columns:
        """The columns that Polars' own casts read in full: most of most files, at a fraction of the cost."""
        whole = _read_in_full(numbers.whole_numbers, columns)
        floats = _read_in_full(numbers.floats, _without(columns, whole))
        return whole | {name: x for name, x in floats.items() if self._spellings.admits_point(name, columns[name])}

    def _attempt(self, texts: Mapping[str, Text], kind: str, *, known: bool) -> dict[str, Attempt]:
        cells = {name: text.cells for name, text in texts.items()}
        if kind == "boolean":
            parsed = each(words.any_booleans if known else words.booleans, cells.values())
            return {name: Attempt(flags, {}) for name, flags in zip(cells, parsed, strict=True)}
        plain = _read_in_full(dates.iso_dates, cells) if kind == "date" else {}
        for name, text in _without(texts, self._units).items() if kind == "number" else ():
            unit = numbers.unit_of(text.probe)  # 5% may be 5 or 0.05, so only a currency is dropped unasked
            if numbers.is_currency(unit) or (name in self._forced and _most_have(unit, text.probe)):
                self._units[name] = unit
        attempts = self._spellings.attempt(_without(texts, plain), kind, self._units)
        return {name: Attempt(days, {}) for name, days in plain.items()} | attempts

    def _excuse(self, place: Place, attempt: Attempt, kind: str) -> None:
        """Stray cells in a column of a forced type are missing, with one notice; elsewhere they are an error."""
        if self._forced.get(place.name) != kind or contradicts(attempt, place.first_stray(attempt)):
            raise stray_cells(place, attempt, kind, in_training=False)
        telling = place.rows is None or place.text.n_unique() > _MANY_NUMBERS  # a batch may hold only the stray cells
        if telling and attempt.parsed.null_count() == len(attempt.parsed):
            where = place.holds(place.strays(attempt))
            raise RulesureError(f"no cell of column {place.name!r} is {WANTED[kind]}, as --type has it: {where}")
        if place.name not in self._told:
            self._told.add(place.name)
            where = place.holds(place.strays(attempt))
            _notice(f"in column {place.name!r}, took what is not {WANTED[kind]} as missing: {where}")

    def _judge(self, place: Place, text: Text, attempt: Attempt, kind: str, strict: bool) -> pl.Series | None:
        """The column as the kind, or None if it is text."""
        if attempt.parsed.null_count() > text.cells.null_count():
            if strict:
                _mind_strays(place, text, attempt, kind)
            return None
        if (parsed := self._spellings.settle(place.name, text, attempt)) is None:
            if strict:
                raise ambiguity(place, attempt)
            return None
        if strict and kind == "date" and any(map(dates.has_short_year, text.probe)):
            _notice(f"column {place.name!r} has years of two digits, read as 1969 to 2068")
        return _narrowed(parsed, text, self._spellings.settled.get(place.name))


def parse_column(column: Column, kind: Kind) -> Column:
    """A frame's column of categories, read as text of the given kind."""
    name, wanted = column.name, "date" if kind == "datetime" else kind
    text = pl.Series([*map(spell, column.levels), None], dtype=pl.String).gather(column.values)
    return as_column(name, Interpreter(Reading(), Witness()).parse({name: text}, {name: wanted})[name])


def _mind_strays(place: Place, text: Text, attempt: Attempt, kind: str) -> None:
    """Raise if a column is clearly of the kind but for some cells, and give notice if it may be."""
    strays, probe = place.strays(attempt), text.probe
    n_values, n_strays = len(text.cells) - text.cells.null_count(), int(strays.sum())
    few, varied = n_strays <= 0.1 * n_values, attempt.parsed.drop_nulls().n_unique() > _MANY_NUMBERS
    if kind == "date":
        unread_form = sum(map(dates.starts_with_date, probe)) > 0.9 * len(probe)
    else:
        unread_form = _most_have(numbers.unit_of(probe), probe)
    if (
        (unread_form and len(probe) > _FEW_VALUES)
        or (varied and (few or text.cells.filter(strays).n_unique() <= _FEW_STRAY_WORDS))
        or (all(map(_LOOKS[kind].fullmatch, probe)) and contradicts(attempt, place.first_stray(attempt)))
    ):
        raise stray_cells(place, attempt, kind, in_training=True)
    if few or (varied and n_strays < n_values / 2) or (n_strays == 1 and n_values > 3):
        advice = f"--type {place.name}={kind} takes such cells as missing"
        _notice(f"read column {place.name!r} as text, since {place.holds(strays)}; {advice}")


def _mind_spellings(texts: Mapping[str, Text]) -> None:
    """Give notice of the first column that seems to spell one value in two ways."""
    for name, text in texts.items():
        if pair := words.spelled_alike(text.probe):
            advice = "if they are one, spell them the same way"
            _notice(f"in column {name!r}, {pair[0]!r} and {pair[1]!r} count as two values; {advice}")
            return


def _codes(texts: Columns, typed: Columns, quiet: Collection[str], rows: Rows | None) -> list[str]:
    """The columns of whole numbers that are codes: some have a zero in front, or more digits than a number holds."""
    whole = {name: text for name, text in texts.items() if typed[name].dtype == pl.Int64}
    found = []
    for (name, text), padded in zip(whole.items(), each(_is_padded, whole.values()), strict=True):
        if padded.any():
            found.append(name)
            evident = text.str.len_bytes().drop_nulls().n_unique() == 1 and text.n_unique() <= _FEW_VALUES
            if name not in quiet and not evident:
                where = Place(name, text, rows).holds(padded)
                _notice(f"read column {name!r} as codes, since {where}; pass --type {name}=number if they are amounts")
    huge = (name for name, x in typed.items() if x.dtype == pl.Float64 and (x.max() or 0) >= 2.0**63)  # type: ignore[operator]
    return found + [name for name in huge if texts[name].str.contains("^[0-9]+$").all()]


def _mind_padded_decimals(texts: Columns, typed: Columns, rows: Rows | None) -> None:
    """Give notice of numbers such as 038.9, which may be codes. The first cells of the first columns will show them."""
    for name in islice((name for name in texts if typed[name].dtype == pl.Float64), _FIRST_COLUMNS):
        if (padded := _is_padded(texts[name].head(_FIRST_ROWS))).any():
            where = Place(name, texts[name], range(_FIRST_ROWS) if rows is None else rows).holds(padded)
            _notice(f"read column {name!r} as numbers, although {where}; pass --type {name}=text if they are codes")


def _is_padded(text: pl.Series) -> pl.Series:
    """Whether a cell starts with a zero and another digit. The colon follows the digits."""
    return (text >= "00") & (text < "0:")


def _narrowed(parsed: pl.Series, text: Text, way: object) -> pl.Series:
    """Integers if no cell has a decimal mark, and dates if none has a time."""
    if parsed.dtype == pl.Datetime and not any(":" in cell for cell in text.probe):
        return parsed if text.cells.str.contains(":", literal=True).any() else parsed.dt.date()
    mark = way.decimal if isinstance(way, numbers.Numbers) else "."
    if parsed.dtype == pl.Float64 and not any(mark in cell for cell in text.probe):
        return numbers.whole_if_exact(parsed)
    return parsed


def _read_in_full(parse: Parse, columns: Columns) -> Columns:
    """The parsed columns, of those in which no cell fails. Their first cells are tried first."""
    parsed: Columns = {}
    names, starts = list(columns), {name: cells.slice(0, 8) for name, cells in columns.items()}
    for cells in starts, columns:
        parsed = dict(zip(names, each(parse, (cells[name] for name in names)), strict=True))
        names = [name for name in names if parsed[name].null_count() == cells[name].null_count()]
    return {name: parsed[name] for name in names}


def _tidied(columns: Columns, missing: Collection[str]) -> Columns:
    return dict(zip(columns, each(partial(words.tidy, missing=missing), columns.values()), strict=True))


def _without(columns: Mapping[str, Item], names: Collection[str]) -> dict[str, Item]:
    return {name: item for name, item in columns.items() if name not in names}


def _are_countries(text: pl.Series) -> bool:
    """Whether nine cells in ten are two capitals."""
    if not any(re.fullmatch(_COUNTRY, cell) for cell in Text.of(text).probe):
        return False
    return bool(text.str.contains(f"^{_COUNTRY}$").sum() >= 0.9 * text.count())


def _most_have(unit: str, cells: list[str]) -> bool:
    return bool(unit) and sum(numbers.unit_of([cell]) == unit for cell in cells) > len(cells) / 2


def _notice(message: str) -> None:
    warnings.warn(Notice(message), stacklevel=2)
