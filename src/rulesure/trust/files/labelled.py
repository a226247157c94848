"""One read of a labelled file: all of its rows, or a random sample if they are too many to hold."""

import math
import warnings
from collections import deque
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from typing import Any, NamedTuple, TypeVar

import numpy as np
import polars as pl

from rulesure._arguments import whole_number
from rulesure._progress import watched
from rulesure._text import plural
from rulesure.errors import Notice, RulesureError
from rulesure.rules.files import without_nested
from rulesure.table.cells.complaints import Rows
from rulesure.table.files import TableFile, frame_of
from rulesure.table.labels import MAX_CLASSES, as_labels
from rulesure.table.table import match_columns
from rulesure.trust.files.census import Census
from rulesure.trust.files.draw import Draw

MAX_CELLS = 50_000_000
LEAST_MAX_ROWS = 20_000  # however wide the table is

_FEW_CLASSES = 20
_INLINE_BYTES = 12  # Polars holds a cell up to this long in place
_SLACK = 1.3  # a sample is trimmed once it is this many times too large

Item = TypeVar("Item")


@dataclass(frozen=True, slots=True)
class Roles:
    """The names of the columns that are no features."""

    target: str
    weight: str | None = None
    groups: str | None = None
    time: str | None = None

    @classmethod
    def among(cls, file: TableFile, target: str, *others: str | None) -> "Roles":
        """The roles as somebody typed them, or an error that offers the nearest names."""
        roles = cls(file.name(target), *(name and file.name(name) for name in others))
        if roles.target in roles.names[1:]:
            raise RulesureError(f"the target {roles.target!r} cannot also be the weight, the group or the time")
        return roles

    @property
    def names(self) -> list[str]:
        return [name for name in (self.target, self.weight, self.groups, self.time) if name is not None]


class _Kept(NamedTuple):
    cells: pl.DataFrame
    keys: np.ndarray
    rows: np.ndarray

    def below(self, threshold: float) -> "_Kept":
        mask = self.keys < threshold
        return _Kept(_detached(self.cells.filter(mask)), self.keys[mask], self.rows[mask])


def _detached(cells: pl.DataFrame) -> pl.DataFrame:
    """With a copy of its text. Polars keeps a long cell as a view, which would keep its whole batch in memory."""
    texts = [j for j, dtype in enumerate(cells.dtypes) if dtype == pl.String]
    longest = cells.select(pl.nth(texts).str.len_bytes().max()).row(0) if texts and cells.height else ()
    viewed = [j for j, length in zip(texts, longest, strict=False) if (length or 0) > _INLINE_BYTES]
    return cells.with_columns(pl.nth(viewed) + "") if viewed else cells


class LabelledFile:
    """`cells` is the whole table or, if it `is_long`, the rows whose `Keys.total` is below `threshold`.

    `rows` are their positions in the file.
    """

    def __init__(
        self, file: TableFile, roles: Roles, *, max_rows: int | None, seed: int, holdout: float = 0, small: bool = False
    ) -> None:
        """At least the share `holdout` of the rows, or groups, stays out of a sample. No search needs a `small` one."""
        self.file, self.roles, self.seed = file, roles, seed
        self.n_rows, self.threshold, self.notices = 0, math.inf, list[str]()
        default = max(LEAST_MAX_ROWS, MAX_CELLS // len(file.names))
        max_rows = default if max_rows is None else whole_number("max_rows", max_rows, least=100)
        self._all_labels: list[pl.Series] = []  # of a long table: each different cell of the target

        frames, first = (batch.cells for batch in watched("Reading", file.batches())), deque[pl.DataFrame]()
        for cells in frames:
            first.append(cells)
            if sum(map(len, first)) > max_rows:
                census = None if roles.groups else Census(file, first[0])  # a group counts once, copies and all
                self.threshold = 1 - holdout if holdout or roles.groups is None else 2.0
                size = min(max_rows, max(LEAST_MAX_ROWS, max_rows // 10)) if small else max_rows
                self.cells, self.rows = self._sample(chain(_drained(first), frames), size, census)
                self.notices = [] if census is None else census.notices(self.n_rows)
                return
        self.cells = pl.concat(first)
        self.n_rows, self.rows = self.cells.height, range(self.cells.height)

    @property
    def is_long(self) -> bool:
        return self.threshold < math.inf

    def read(self, allow_text: bool | Collection[str], *, many_classes: bool = True) -> tuple[pl.DataFrame, Any]:
        """The features and labels in `cells`, typed by what they hold. The labels know every class in the file."""
        target, names = self.roles.target, self.file.names
        unused = set(names * allow_text if isinstance(allow_text, bool) else match_columns(names, allow_text).values())
        others = frame_of(without_nested(c) if c.name in unused else c for c in self.cells if c.name != target)
        labels = self.file.labels(pl.concat([self.cells.get_column(target), *self._all_labels]))
        typed = self.file.infer(others, unused, rows=self.rows if self.is_long else None)
        features, y = with_labels(typed, labels, tell=not self.is_long)
        if not many_classes:
            _refuse_amounts(y)
        return features, as_labels(y)[: features.height] if self.is_long else y

    def _sample(self, frames: Iterable[pl.DataFrame], size: int, census: Census | None) -> tuple[pl.DataFrame, Rows]:
        draw, kept = Draw(self.seed, self.roles.groups), list[_Kept]()

        def trim(allowed: float) -> None:
            if sum(len(part.keys) for part in kept) > allowed:
                self.threshold = float(np.partition(np.concatenate([part.keys for part in kept]), size)[size])
                for position, part in enumerate(kept):
                    kept[position] = part.below(self.threshold)

        for cells in frames:
            rows, self.n_rows = self.n_rows + np.arange(cells.height), self.n_rows + cells.height
            self._note_labels(labels := cells.get_column(self.roles.target))
            if census is not None:
                census.add(cells.filter(is_labelled(labels)))  # empty rows are all alike, and no evidence
            kept.append(_Kept(cells, draw(cells).total, rows).below(self.threshold))
            trim(_SLACK * size)
        trim(size)
        columns = deque(pl.concat([part.cells for part in kept], rechunk=False))
        rows = np.concatenate([part.rows for part in kept])
        kept.clear()  # so that each column's pieces are freed as it is joined
        return frame_of(column.rechunk() for column in _drained(columns)), rows

    def _note_labels(self, labels: pl.Series) -> None:
        met = pl.concat([*self._all_labels, labels.alias("").unique()]).alias("").unique().sort()
        if len(met) > 4 * MAX_CLASSES:  # a class may be spelled in several ways
            as_labels(met.drop_nulls().alias(labels.name))
        self._all_labels = [met.alias(labels.name)]


def _drained(queue: deque[Item]) -> Iterator[Item]:
    while queue:
        yield queue.popleft()


def is_labelled(labels: pl.Series) -> pl.Series:
    nameless = labels.alias("")  # Polars would read a name like ^a$ as a pattern
    return (nameless.fill_nan(None) if labels.dtype.is_float() else nameless).is_not_null()


def with_labels(features: pl.DataFrame, labels: pl.Series, *, tell: bool = True) -> tuple[pl.DataFrame, pl.Series]:
    """Both, without the rows that have no label. `labels` may go on past the features' end."""
    if features.width == 0:
        raise RulesureError(f"the table has no column besides the target {labels.name!r}")
    if features.height == 0:
        raise RulesureError("the table has no rows")
    labelled = is_labelled(labels)
    if not labelled.any():
        raise RulesureError(f"the target {labels.name!r} is empty in every row")
    if labelled.all():
        return features, labels
    if tell:
        tell_unlabelled(int((~labelled).sum()), labels.name)
    return features.filter(labelled[: features.height]), labels.filter(labelled)


def tell_unlabelled(count: int, target: str) -> None:
    if count:
        warnings.warn(Notice(f"left out {plural(count, 'row')} with no {target}"), stacklevel=2)


def _refuse_amounts(labels: pl.Series) -> None:
    """Many whole numbers are taken for classes only if they run without a gap and are about equally common."""
    if not labels.dtype.is_numeric():
        return
    values, counts = np.unique(labels.to_numpy(), return_counts=True)
    if len(values) > _FEW_CLASSES and (values[-1] - values[0] >= len(values) or counts.max() > 20 * counts.min()):
        raise RulesureError(
            f"the target {labels.name!r} looks continuous: it has {len(values):,} different numbers; rules predict "
            "classes, so cut it into ranges, or pass --many-classes (many_classes= in Python) if each is a class"
        )


def read_weights(features: pl.DataFrame, column: str | None) -> Any:
    if column is None:
        return None
    weights = features.get_column(column)
    if not weights.dtype.is_numeric() or weights.has_nulls():
        raise RulesureError(f"the weight column {column!r} must hold a number in every row")
    return weights.to_numpy()
