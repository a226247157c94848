"""What the commands share: reading a labelled file, guarding the output, and saying when a wait is a compilation."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from rulesure._text import plural
from rulesure.errors import Notice, RulesureError
from rulesure.table import find_column
from rulesure.table.files import frame_of, read_table

_FEW_CLASSES = 20


def read_training(path: Path, target: str, unused: list[str], *, many_classes: bool) -> tuple[pl.DataFrame, pl.Series]:
    """A file to learn from. No rule will read the `unused` columns, so a stray cell in them is no error."""
    features, labels = split_target(read_table(path, allow_text=[target, *unused]), target)
    if not many_classes:
        _refuse_amounts(labels)
    return features, labels


def split_target(frame: pl.DataFrame, target: str) -> tuple[pl.DataFrame, pl.Series]:
    """The other columns and the target, without the rows that have no label."""
    if frame.height == 0:
        raise RulesureError("the table has no rows")
    labels = frame.get_column(find_column(frame.columns, target))
    features = frame_of(column for column in frame if column.name != target)
    if features.width == 0:
        raise RulesureError(f"the table has no column besides the target {target!r}")
    nameless = labels.alias("")  # Polars would read a name like ^a$ as a pattern
    labelled = (nameless.fill_nan(None) if labels.dtype.is_float() else nameless).is_not_null()
    if not labelled.any():
        raise RulesureError(f"the target {target!r} is empty in every row")
    if labelled.all():
        return features, labels
    warnings.warn(Notice(f"left out {plural(int((~labelled).sum()), 'row')} with no {target}"), stacklevel=2)
    return features.filter(labelled), labels.filter(labelled)


def _refuse_amounts(labels: pl.Series) -> None:
    """Many whole numbers are taken for classes only if they run without a gap and are about equally common."""
    if not labels.dtype.is_numeric():
        return
    values, counts = np.unique(labels.to_numpy(), return_counts=True)
    if len(values) > _FEW_CLASSES and (values[-1] - values[0] >= len(values) or counts.max() > 20 * counts.min()):
        raise RulesureError(
            f"the target {labels.name!r} looks continuous: it has {len(values):,} different numbers; rules predict "
            "classes, so cut it into ranges, or pass --many-classes if each number is a class"
        )


def read_weights(features: pl.DataFrame, column: str | None) -> Any:
    if column is None:
        return None
    weights = features.get_column(find_column(features.columns, column))
    if not weights.dtype.is_numeric() or weights.has_nulls():
        raise RulesureError(f"the weight column {column!r} must hold a number in every row")
    return weights.to_numpy()


def check_output(output: Path | None, *inputs: Path) -> None:
    """Refuse before the work, not after it."""
    if output is None:
        return
    output = output.expanduser()
    if output.is_dir() or not output.parent.is_dir():
        raise RulesureError(f"cannot write {output}: " + ("it is a folder" if output.is_dir() else "no such folder"))
    if output.is_file() and any(path.expanduser().exists() and output.samefile(path.expanduser()) for path in inputs):
        raise RulesureError(f"{output} is an input of this command; write to another file")


@contextmanager
def compile_notice() -> Iterator[None]:
    from numba.core import event

    from rulesure.report.terminal import tell

    class Listener(event.Listener):
        told = False

        def on_start(self, _: Any) -> None:
            if not self.told:
                self.told = True
                tell("notice: compiling the search for this machine; only the first run waits for it")

        def on_end(self, _: Any) -> None:
            pass

    with event.install_listener("numba:compile", Listener()):
        yield
