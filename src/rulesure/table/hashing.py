"""Hashes of rows, to find copies, and digests of columns, to recognise a table."""

import hashlib
from collections.abc import Iterable

import numpy as np

from rulesure.table.column import Column, spell
from rulesure.table.labels import Labels
from rulesure.table.table import Table

_BLOCK_ROWS = 2**15
_SHIFT, *_MULTIPLIERS = np.array([31, 0xBF58476D1CE4E5B9, 0x94D049BB133111EB], np.uint64)  # SplitMix64's


def row_hashes(columns: Iterable[Column], labels: Labels) -> np.ndarray:
    """A 64-bit hash of each row's label and values. It does not depend on the library or file that they came from."""
    return _mixed(_text_hashes(labels.classes.tolist())[labels.codes], columns, np.float64)


def _mixed(hashes: np.ndarray, columns: Iterable[Column], precision: type) -> np.ndarray:
    """The same array, with the columns' values mixed in."""
    for column in columns:
        level_hashes = _text_hashes(column.levels)
        for start in range(0, len(hashes), _BLOCK_ROWS):
            block, part = hashes[start : start + _BLOCK_ROWS], column[start : start + _BLOCK_ROWS]
            block += level_hashes[part.values] if column.is_nominal else _number_bits(part, precision)
            for multiplier in _MULTIPLIERS:
                block ^= block >> _SHIFT
                block *= multiplier
    return hashes


def _text_hashes(values: Iterable) -> np.ndarray:
    """One hash a value, and a last one for a missing value."""
    texts = (spell(value).encode(errors="replace") for value in values)
    return np.frombuffer(b"".join(hashlib.blake2b(text, digest_size=8).digest() for text in texts) + bytes(8), "<u8")


def _number_bits(column: Column, precision: type) -> np.ndarray:
    if column.values.dtype.kind != "f" and precision is np.float64:  # a float would merge large integers
        return np.where(column.is_missing(), -(2**63), column.values.astype(np.int64)).view(np.uint64)
    values = column.to_floats() * 86_400e6 if column.kind == "date" else column.to_floats()
    with np.errstate(over="ignore"):
        values = values.astype(precision) + precision(0)  # one zero
    return np.where(values == values, values, np.nan).astype(np.float64).view(np.uint64)


def column_digests(table: Table, labels: Labels, names: Iterable[str]) -> dict[str, int]:
    """For each named column, a digest of its values beside the labels, in any order of the rows.

    It is a sum, so no row can be read from it. Numbers count in single precision, which survives a change of format.
    """
    positions = {name: position for position, name in enumerate(table.names)}
    start = _text_hashes(labels.classes.tolist())[labels.codes]
    return {name: int(_mixed(start.copy(), [table.column(positions[name])], np.float32).sum()) for name in names}
