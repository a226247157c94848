"""What the commands share: reading a labelled file, guarding the output, and saying when a wait is a compilation."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import polars as pl

from rulesure._atomic import check_output
from rulesure.table.files import Reading, TableFile
from rulesure.trust.files.labelled import LabelledFile, Roles


def open_table(path: Path, reading: Reading, *outputs: Path | None) -> TableFile:
    """The table, once it is clear that the outputs can be written, and will replace neither it nor each other."""
    file = TableFile(path, reading)
    for output in outputs:
        check_output(output, *file.paths)
    return file


def read_training(path: Path, target: str, unused: list[str], *, many_classes: bool) -> tuple[pl.DataFrame, Any]:
    """A file to learn from. No rule will read the `unused` columns, so a stray cell in them is no error."""
    file = TableFile(path)
    table = LabelledFile(file, Roles.among(file.names, target), max_rows=None, seed=0)
    return table.read(unused, many_classes=many_classes)


@contextmanager
def compile_notice() -> Iterator[None]:
    from numba.core import event

    from rulesure.report.terminal import tell

    class Listener(event.Listener):
        told = False

        def on_start(self, compilation: Any) -> None:
            if not self.told:
                self.told, later = True, "only the first run waits for it"
                if compilation.data["dispatcher"].stats.cache_path is None:
                    later = "every run will, until NUMBA_CACHE_DIR names a folder that can be written"
                tell(f"notice: compiling the search for this machine; {later}")

        def on_end(self, _: Any) -> None:
            pass

    with event.install_listener("numba:compile", Listener()):
        yield
