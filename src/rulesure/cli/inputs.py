"""What the commands share: opening a table, guarding the outputs, and saying when a wait is a compilation."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from rulesure._atomic import check_output
from rulesure.errors import RulesureError
from rulesure.table.files import Reading, TableFile


def open_table(path: Path, reading: Reading, *outputs: Path | None, model: Path | None = None) -> TableFile:
    """The table, once it is clear that the outputs can be written, and will replace no input, nor each other."""
    file, written = TableFile(path, reading), [output.expanduser().resolve() for output in outputs if output]
    for output in outputs:
        check_output(output, model, *file.paths)
    if len(set(written)) < len(written):
        raise RulesureError("--output and --report name the same file")
    return file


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
