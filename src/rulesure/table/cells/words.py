"""Text as categories and labels."""

import re
import unicodedata
import warnings
from collections import defaultdict
from collections.abc import Collection, Iterable

import polars as pl

from rulesure._text import plural
from rulesure.errors import Notice
from rulesure.table.column import MISSING_WORDS, TRUTHS, fold
from rulesure.table.labels import MAX_CLASSES

BOOLEAN_LOOK = re.compile("true|false", re.IGNORECASE)
_BOOLEANS = TRUTHS | {"1": True, "1.0": True, "0": False, "0.0": False}


def tidy(cells: pl.Series, missing: Collection[str] = MISSING_WORDS) -> pl.Series:
    """Without spaces around, with each accent as one character, and with null for the words that mean a gap."""
    text = cells.str.strip_chars()
    text = text.set(text.is_in(list(missing)), None)
    if (accented := text.str.len_bytes() != text.str.len_chars()).any():
        distinct = text.filter(accented).unique()
        if not (composed := distinct.str.normalize("NFC")).equals(distinct):
            return text.replace(distinct, composed)
    return text


def booleans(text: pl.Series) -> pl.Series:
    """From true and false, in any case."""
    return text.str.to_lowercase().replace_strict({"true": True, "false": False}, default=None)


def any_booleans(text: pl.Series) -> pl.Series:
    """From true and false, yes and no, their initials, and 1 and 0: for a column that is known to hold booleans."""
    return text.str.to_lowercase().replace_strict(_BOOLEANS, default=None)


def as_known(cells: pl.Series, known: Iterable[str]) -> pl.Series:
    """Tidy text, in which the `known` values keep their spelling and are never missing."""
    spellings = {unicodedata.normalize("NFC", value.strip()): value for value in known}
    text = tidy(cells, MISSING_WORDS - spellings.keys())
    untidy = {bare: value for bare, value in spellings.items() if bare != value}
    return text.replace(untidy) if untidy else text


def near_miss(cells: pl.Series, known: Collection[str]) -> tuple[str, str] | None:
    """A cell that is not `known`, and the known value that it would be but for case, spaces or the way of a number."""
    distinct = cells.unique().cast(pl.String)
    others = distinct.filter(~distinct.is_in(list(known)))
    values = dict(zip(_outlines(pl.Series(list(known), dtype=pl.String)), known, strict=True))
    if (near := others.filter(_outlines(others).is_in(list(values)))).is_empty():
        return None
    first = near.sort().head(1)
    return first[0], values[_outlines(first)[0]]


def _outlines(text: pl.Series) -> pl.Series:
    return text.str.strip_chars().str.to_lowercase().str.replace("^0*([0-9]+)(?:[.,]0)?$", "$1")


def unify_labels(labels: pl.Series, classes: Collection[str] | None = None) -> pl.Series:
    """Labels that differ only in case, spacing or a final period, spelled one way, with a notice. Blanks are null.

    The spelling is that of the one like it among `classes`, if they are given, and otherwise the commonest.
    """
    if labels.dtype not in (pl.String, pl.Categorical):
        return labels
    text = labels.alias("").cast(pl.String)
    counts = text.drop_nulls().alias("label").value_counts()
    if counts.height > 100 * MAX_CLASSES:  # not labels at all
        return labels
    found = [label for label, _ in sorted(counts.rows(), key=lambda row: (-row[1], row[0] != row[0].strip(), row[0]))]
    alike = defaultdict(list)
    for label in found if classes is None else classes:
        alike[_gist(label)].append(label)
    changes: dict[str, str | None] = {}
    for label in found:
        spellings = alike[_gist(label)]
        if not label.strip() and label not in (classes or ()):
            changes[label] = None
        elif spellings and label != spellings[0] and (classes is None or len(spellings) == 1):
            changes[label] = spellings[0]
    if classes is None and (merged := [f"{old!r} as {new!r}" for old, new in changes.items() if new is not None]):
        more = f" and {plural(len(merged) - 3, 'more spelling')} likewise" if len(merged) > 3 else ""
        advice = f"if they are different classes, pass --type {labels.name}=text"
        warnings.warn(Notice(f"counted {', '.join(merged[:3])}{more}; {advice}"), stacklevel=2)
    return text.replace(changes).alias(labels.name) if changes else labels


def spelled_alike(values: Iterable[str]) -> tuple[str, str] | None:
    """The first two of some distinct values that differ as labels may. Single letters are codes, whose case counts."""
    met: dict[str, str] = {}
    for value in values:
        if len(value) > 1 and (other := met.setdefault(_gist(value), value)) != value:
            return other, value
    return None


def _gist(value: str) -> str:
    return fold(value).removesuffix(".") or value.strip()
