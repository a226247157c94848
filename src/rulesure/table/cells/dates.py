"""Dates as people write them: 2024-01-31, 2024/1/31, 31.01.2024, 1/31/24, 31-Jan-24, January 31, 2024, with a time."""

import re
from dataclasses import dataclass

import polars as pl

from rulesure.table.cells.stacks import patched

_MONTHS = "january february march april may june july august september october november december"
_MONTH_NUMBERS = {
    "sept": "9",
    **{name[:length]: str(number) for number, name in enumerate(_MONTHS.split(), 1) for length in (3, 9)},
}
_MONTH, _SHORT, _YEAR = "(?:" + "|".join(_MONTH_NUMBERS) + ")", "[0-9][0-9]?", "(?:[0-9]{4}|[0-9]{2})"
_DAY = _SHORT + "(?:st|nd|rd|th)?"
_FORMS = (
    f"[0-9]{{4}}(?:-{_SHORT}-|/{_SHORT}/|[.]{_SHORT}[.]|[ /-]{_MONTH}[ /-]){_SHORT}",
    f"{_SHORT}(?:/{_SHORT}/{_YEAR}|-{_SHORT}-[0-9]{{4}}|[.]{_SHORT}[.][0-9]{{4}})",
    "[0-9]{2}(?:-[0-9]{2}-|[.][0-9]{2}[.])[0-9]{2}",  # 1.2.10 is a version
    f"{_DAY}[ ./-]*{_MONTH}[ .,/-]*{_YEAR}",
    f"{_MONTH}[ ./-]+{_DAY}[ ,/-]+{_YEAR}",
)
_START = f"^(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?({'|'.join(_FORMS)})"
_MOMENT = (  # in lower case
    f"{_START}(?:(?:t|,? +)({_SHORT}):([0-9][0-9])(:[0-9][0-9](?:[.,][0-9]+)?)?"
    "(?:[ \u202f]?([ap])m)? ?(?:z|utc|gmt|([+-][0-9][0-9](?::?[0-9][0-9])?))?)?$"
)
_PARTS = "^([0-9]+|[a-z]+)(?:st|nd|rd|th)?[ ./-]*([0-9]+|[a-z]+)(?:st|nd|rd|th)?[ .,/-]*([0-9]+)$"
_ISO = "^[0-9]{4}-[0-9][0-9]-[0-9][0-9]"

LOOK = re.compile(f"{_START}(?:[t ,].*)?", re.IGNORECASE)
_LONG_YEAR = re.compile("[0-9]{4}")


@dataclass(frozen=True, slots=True)
class Dates:
    """One way to write dates. Called on tidy text, it gives times in UTC, and null where a cell is not written so."""

    day_first: bool

    def __call__(self, text: pl.Series) -> pl.Series:
        return patched(_iso_moments(text), text, self._in_halves)

    def _in_halves(self, text: pl.Series) -> pl.Series:
        """Days repeat, and so do times of day, even where moments do not."""
        cut = text.str.find("(?:[Tt]|,? +)[0-9][0-9]?:")
        if cut.null_count() == len(cut):
            return self._by_distinct(text)
        cut = cut.fill_null(text.str.len_bytes())
        times = self._by_distinct("1970-01-01" + text.str.slice(cut))
        return self._by_distinct(text.str.head(cut)) + times.cast(pl.Int64).cast(pl.Duration("us"))

    def _by_distinct(self, text: pl.Series) -> pl.Series:
        distinct = text.unique()
        return text.replace_strict(distinct, self._spelled(distinct))

    def _spelled(self, text: pl.Series) -> pl.Series:
        text = text.str.to_lowercase().str.replace("^([0-9]{4})([0-9]{2})([0-9]{2})$", "$1-$2-$3")
        day, hour, minute, second, half, zone = text.str.extract_groups(_MOMENT).struct.unnest()
        parts = day.str.extract_groups(_PARTS).struct.unnest().get_columns()
        cells = pl.DataFrame(dict(zip("abchmspz", [*parts, hour, minute, second, half, zone], strict=True)))
        a, b, c, h, m, s, p, z = map(pl.col, cells.columns)

        year_first, named = a.str.contains("^[0-9]{4}"), b.is_in(list(_MONTH_NUMBERS))
        month_first = a.is_in(list(_MONTH_NUMBERS)) | (~year_first & ~named & pl.lit(not self.day_first))
        year = pl.when(year_first).then(a).otherwise(c)
        century = pl.when(year.str.len_bytes() == 4).then(pl.lit("")).when(year < "69").then(pl.lit("20"))
        hours = h.cast(pl.Int8)
        full = pl.format(
            "{}{}-{}-{} {}:{}{}{}",
            century.otherwise(pl.lit("19")),
            year,
            pl.when(month_first).then(a).otherwise(b).replace(_MONTH_NUMBERS),
            pl.when(year_first).then(c).when(month_first).then(b).otherwise(a),
            pl.when(p.is_null()).then(hours.fill_null(0)).when(hours <= 12).then(hours % 12 + 12 * (p == "p")),
            m.fill_null("00"),
            s.fill_null(":00").str.replace(",", ".", literal=True),
            z.fill_null("+00:00"),
        )
        moments = full.str.to_datetime("%Y-%m-%d %H:%M:%S%.f%#z", strict=False, time_unit="us")
        return cells.select(moments.dt.replace_time_zone(None)).to_series()


def iso_dates(text: pl.Series) -> pl.Series:
    return text.set(~text.str.contains(_ISO + "$"), None).str.to_date("%Y-%m-%d", strict=False)


def _iso_moments(text: pl.Series) -> pl.Series:
    """Those that are written as the first one is, if that is in one of the commonest ways."""
    form = re.fullmatch(_ISO + "([T ])[0-9:]{8}(?:[.][0-9]+)?(Z?)", text.drop_nulls().first() or "")  # type: ignore[arg-type]
    if form is None:
        return pl.Series(dtype=pl.Datetime("us")).clear(len(text))
    plain = text.set(~text.str.contains(_ISO), None)
    return plain.str.to_datetime(
        f"%Y-%m-%d{form[1]}%H:%M:%S%.f{form[2]}", strict=False, time_unit="us", cache=False
    ).dt.replace_time_zone(None)


def has_short_year(cell: str) -> bool:
    return (found := LOOK.fullmatch(cell)) is not None and not _LONG_YEAR.search(found[1])


def starts_with_date(cell: str) -> bool:
    """With a year of four digits, since 20-45-67 may be any code."""
    return LOOK.fullmatch(cell) is not None and not has_short_year(cell)


def may_start_with_year(cell: str) -> bool:
    """Whether a date such as 24/01/15 is also one if it is read from the year to the day."""
    found = re.match("[0-9]{2}[./-]([0-9]{2})[./-]([0-9]{2})(?![0-9])", cell)
    return found is not None and 1 <= int(found[1]) <= 12 and 1 <= int(found[2]) <= 31
