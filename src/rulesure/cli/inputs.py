"""What the commands share: reading a labelled file, guarding the output, and saying when a wait is a compilation."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import polars as pl

from rulesure._atomic import check_output
from rulesure.errors import RulesureError
from rulesure.table.files import Reading, TableFile
from rulesure.trust.files.labelled import LabelledFile, Roles


def open_table(path: Path, reading: Reading, *outputs: Path | None, model: Path | None = None) -> TableFile:
    """The table, once it is clear that the outputs can be written, and will replace no input, nor each other."""
    file, written = TableFile(path, reading), [output.expanduser().resolve() for output in outputs if output]
    for output in outputs:
        check_output(output, model, *file.paths)
    if len(set(written)) < len(written):
        raise RulesureError("--output and --report name the same file")
    return file


def read_training(path: Path, target: str, unused: list[str], *, many_classes: bool) -> tuple[pl.DataFrame, Any]:
    """A file to learn from. No rule will read the `unused` columns, so a stray cell in them is no error."""
    file = TableFile(path)
    table = LabelledFile(file, Roles.among(file, target), max_rows=None, seed=0)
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
