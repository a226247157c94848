"""What the text in a file's cells means. Fitting and scoring parse by the same rules."""

import re
from collections.abc import Iterable, Sequence

import polars as pl

from rulesure.errors import RulesureError
from rulesure.table.column import MISSING_WORDS, Column, Kind, Value, spell
from rulesure.table.frames import as_column

_DATE = r"^\d{4}-\d\d-\d\d$"
_DATETIME = r"^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d)(:\d\d(?:\.\d+)?)? ?(?:Z|UTC|([+-]\d\d(?::?\d\d)?))?)?$"
_LOOKS = {  # enough to say which parse is worth a try
    "number": re.compile(r"[+-]?(?:(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?|inf(?:inity)?|nan)$", re.IGNORECASE),
    "boolean": re.compile("(?:true|false)$", re.IGNORECASE),
    "date": re.compile(_DATE),
    "datetime": re.compile(_DATETIME),
}
_WANTED = {"number": "a number", "date": "a date", "datetime": "a date", "boolean": "true or false"}
_WAY_OUT = "; correct the file, or pass the column to --exclude (allow_text= in Python)"
_PROBE_ROWS = 200

# Numbers and dates as people format them. Taken for text, they would lose their order without a word.
_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_FORMATTED = {
    "a date written as 2024-01-31": (
        rf"(?i)^(?:\d\d?[./-]\d\d?[./-]\d{{4}}|\d\d?/\d\d?/\d\d|\d{{4}}[./-]\d\d?[./-]\d\d?"
        rf"|\d\d?[ -]{_MONTH}[ -]\d{{2,4}}|{_MONTH}\.? \d\d?,? \d{{4}})(?:[T ,].*)?$"
    ),
    "a number written as -1234.5": (
        r"^[(+\-−]*(?:\p{Sc}\s?)?[+\-−]?(?:\d{1,3}(?:[,.'’\s]\d{3})+|\d+)(?:[.,]\d+)?(?:\s?[%\p{Sc}]|\s\pL{1,3})?[)\-]?$"
    ),
}
_FEW_VALUES = 20  # so few do as well as categories: '36 mo', '5%'


def infer(cells: pl.Series, *, strict: bool = True) -> pl.Series:
    """A column of text as numbers, booleans or dates if all of its cells are such, and otherwise as tidy text.

    Numbers or dates with a few stray cells, or in another format, are an error, unless `strict` is off.
    """
    nameless = cells.alias("")  # Polars would read a name like ^a$ as a pattern
    return _infer(nameless, cells.name, strict).alias(cells.name)


def _infer(cells: pl.Series, name: str, strict: bool) -> pl.Series:
    text = _tidy(cells)
    present = text.drop_nulls()
    probe = present.sample(min(len(present), _PROBE_ROWS), seed=0)
    samples = probe.to_list()
    for kind, look in _LOOKS.items():
        if sum(look.match(sample) is None for sample in samples) > 0.1 * len(samples):
            continue
        parsed = _parse(text, kind)
        strays = parsed.null_count() - text.null_count()
        if strays == 0:
            return parsed
        if strict and kind != "date" and strays <= 0.05 * len(present) and parsed.n_unique() > 10:
            raise _stray_cell(name, text, parsed, _WANTED[kind], _WAY_OUT)
    if strict and len(set(samples)) > _FEW_VALUES:
        for (wanted, pattern), kind in zip(_FORMATTED.items(), ("datetime", "number"), strict=True):
            if probe.str.contains(pattern).sum() >= 0.95 * len(probe):
                raise _stray_cell(name, text, _parse(text, kind), wanted, _WAY_OUT)
    # Among two-letter capitals, NA is Namibia or North America.
    return _tidy(cells, ["NA"]) if all(re.fullmatch("[A-Z]{2}", sample) for sample in samples) else text


def parse(cells: pl.Series, kind: Kind) -> pl.Series:
    """A column of text as numbers, booleans or dates."""
    text = _tidy(cells.alias(""))
    parsed = _parse(text, "datetime" if kind == "date" else kind)
    if parsed.null_count() > text.null_count():
        raise _stray_cell(cells.name, text, parsed, _WANTED[kind])
    return parsed.alias(cells.name)


def parse_values(cells: pl.Series, known: Sequence[Value]) -> pl.Series:
    """A column of text as categories like the `known` ones, which keep their spelling and are never missing."""
    if known and not isinstance(known[0], str):
        return parse(cells, "boolean" if isinstance(known[0], bool) else "number")
    return _tidy(cells.alias(""), map(str, known)).alias(cells.name)


def parse_column(column: Column, kind: Kind) -> Column:
    """A column of categories, read as text of the given kind."""
    text = pl.Series([*map(spell, column.levels), None], dtype=pl.String).gather(column.values)
    return as_column(column.name, parse(text.alias(column.name), kind))


def _tidy(cells: pl.Series, known: Iterable[str] = ()) -> pl.Series:
    spellings = {value.strip(): value for value in known}
    text = cells.str.strip_chars()
    text = text.set(text.is_in(MISSING_WORDS - spellings.keys()), None)
    padded = {bare: value for bare, value in spellings.items() if bare != value}
    return text.replace(padded) if padded else text


def _parse(text: pl.Series, kind: str) -> pl.Series:
    """Null where a cell is not of the kind."""
    if kind == "number":
        whole = text.cast(pl.Int64, strict=False)
        return whole if whole.null_count() == text.null_count() else text.cast(pl.Float64, strict=False)
    if kind == "boolean":
        return text.str.to_lowercase().replace_strict({"true": True, "false": False}, default=None)
    if kind == "date":
        return text.str.extract(_DATE, 0).str.to_date("%Y-%m-%d", strict=False)
    day, minute, second, zone = text.str.extract_groups(_DATETIME).struct.unnest()
    full = day + "T" + minute.fill_null("00:00") + second.fill_null(":00") + zone.fill_null("+00:00")
    return full.str.to_datetime("%Y-%m-%dT%H:%M:%S%.f%#z", strict=False).dt.replace_time_zone(None)


def _stray_cell(name: str, text: pl.Series, parsed: pl.Series, wanted: str, advice: str = "") -> RulesureError:
    rows = (parsed.is_null() & text.is_not_null()).arg_true()
    first = f"row {rows[0] + 1:,} holds {text[rows[0]][:40]!r}"
    others = f" (one of {len(rows):,} such rows)" if len(rows) > 1 else ""
    return RulesureError(f"column {name!r} should hold {wanted}, but {first}{others}{advice}")
