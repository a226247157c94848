"""The target column as class labels."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from rulesure.errors import RulesureError
from rulesure.table.column import TIME_UNITS, Column, Value, first_few, fold, spell, spell_parsed
from rulesure.table.frames import as_array, as_column, is_frame

MAX_CLASSES = 1000


@dataclass(slots=True)
class Labels:
    classes: np.ndarray  # sorted, in the type that the labels came in
    codes: np.ndarray  # each row's position in `classes`
    name: str | None = None

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, rows: np.ndarray | slice) -> Self:
        return replace(self, codes=self.codes[rows])

    def __array__(self, dtype: Any = None, copy: Any = None) -> np.ndarray:
        return np.asarray(self.classes[self.codes], dtype)

    def counts(self) -> np.ndarray:
        return np.bincount(self.codes, minlength=len(self.classes))

    def n_present(self) -> int:
        return int(np.count_nonzero(self.counts()))

    def without_absent_classes(self) -> Self:
        if (present := self.counts() > 0).all():
            return self
        return replace(self, classes=self.classes[present], codes=(np.cumsum(present, dtype=np.int16) - 1)[self.codes])


def as_labels(y: Any, *, n_known: int = 0) -> Labels:
    """Any one-dimensional data as labels. Missing labels and continuous targets are refused.

    Up to `n_known` classes are no sign of a continuous target, however few the rows.
    """
    if isinstance(y, Labels):
        return y
    name = getattr(y, "name", None) or None
    title = "the target" if name is None else f"the target {name!r}"
    y = y if hasattr(y, "to_numpy") else as_array(y)
    if is_frame(y) or getattr(y, "ndim", 1) != 1:
        raise RulesureError("y should be a 1d array: one label a row")
    if isinstance(y, np.ndarray) and y.dtype.kind == "U":
        classes, codes = _factorise(y)
    else:
        classes, codes = _classes_of(as_column("y", y), title)
    if len(classes) > MAX_CLASSES or (len(codes) > 50 and len(classes) > max(n_known, 0.9 * len(codes))):
        raise RulesureError(
            f"{title} has {len(classes):,} different values in {len(codes):,} rows, so it looks continuous or like an "
            f"identifier; rules predict classes (at most {MAX_CLASSES:,})"
        )
    return Labels(classes, codes.astype(np.int16), None if name is None else str(name))


def in_classes(classes: np.ndarray, y: Any) -> Labels:
    """Labels under the codes of a model's classes, which must include them."""
    known, labels = classes.tolist(), as_labels(y, n_known=len(classes)).without_absent_classes()
    exact = {spell(label): position for position, label in enumerate(known)}
    met = labels.classes.tolist()
    positions = [exact[name] if (name := spell(label)) in exact else find_class(known, label) for label in met]
    return Labels(classes, np.array(positions, np.int16)[labels.codes], labels.name)


def find_class(classes: Sequence[Value], wanted: Any) -> int:
    """The position of a class as somebody typed it: 1 finds 1.0 and '1', and 'Bad ' may find 'bad'."""
    names = [spell(label) for label in classes]
    typed = spell(wanted.item() if isinstance(wanted, np.generic) else wanted)
    if not isinstance(classes[0], str):
        typed = spell_parsed(typed)
    if typed in names:
        return names.index(typed)
    near = [position for position, name in enumerate(names) if fold(name) == fold(typed)]
    if len(near) != 1:
        raise RulesureError(f"there is no class {wanted!r}; the classes are {first_few(classes)}")
    return near[0]


def _classes_of(column: Column, title: str) -> tuple[np.ndarray, np.ndarray]:
    if unlabelled := np.count_nonzero(column.is_missing()):
        raise RulesureError(f"{title} is missing in {unlabelled:,} of {len(column):,} rows")
    if column.is_nominal:
        present = np.flatnonzero(np.bincount(column.values))
        labels = [column.levels[position] for position in present.tolist()]
        classes, order = np.unique(np.array(labels, object if str in map(type, labels) else None), return_inverse=True)
        code_of = np.zeros(len(column.levels), np.int32)
        code_of[present] = order
        return classes, code_of.take(column.values)
    classes, codes = _factorise(column.values)
    if column.kind in TIME_UNITS:
        raise RulesureError(f"{title} holds dates, which are continuous; rules predict classes")
    if classes.dtype.kind == "f" and not (whole := np.isfinite(classes) & (classes == classes.round())).all():
        raise RulesureError(
            f"{title} is continuous (it holds {classes[~whole][0]}); rules predict classes, so cut it into ranges first"
        )
    return classes, codes


def _factorise(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """`np.unique` with its inverse, without sorting the rows: a few of them usually show every class."""
    classes = np.unique(values[:: len(values) // 1000 + 1])
    codes = np.searchsorted(classes, values)
    if (unmet := values[classes.take(codes, mode="clip") != values]).size:
        classes = np.union1d(classes, unmet)
        codes = np.searchsorted(classes, values)
    return classes, codes
