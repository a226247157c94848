"""The `rulesure` command. Each file is one command: it parses, calls the library and prints.

Commands import the library inside their functions, so that `--help` loads neither Numba nor scikit-learn.
"""

import gc
import io
import signal
import sys
import warnings
from collections.abc import Sequence
from typing import Any, NoReturn

import typer

from rulesure.cli import audit, bound, check, export, fit, mine, predict, select, show
from rulesure.errors import Notice, RulesureError

app = typer.Typer(
    help="Find readable rules in a table, and how far each can be trusted on new data.",
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in fit.fit, mine.mine, audit.audit, predict.predict, check.check, show.show, export.export, select.select:
    app.command()(command)
app.add_typer(bound.app, name="bound")


def run(arguments: Sequence[str]) -> int:
    """Run one command and return its exit code: 0, 2 for bad input, 3 for decay, 130 after Ctrl-C."""
    with warnings.catch_warnings():
        warnings.simplefilter("default", Notice)
        warnings.showwarning = lambda message, *_, **__: _tell("notice", message)
        try:
            return app(list(arguments) or ["--help"], prog_name="rulesure", obj=arguments, standalone_mode=False) or 0
        except typer.TyperException as error:
            _tell("error", error.format_message())
        except RulesureError as error:
            _tell("error", error)
        except OSError as error:
            _tell("error", f"{error.filename}: {error.strerror}" if error.filename else error)
        except MemoryError:
            _tell("error", "there is not enough memory for this table with these options")
    return 2


def main() -> NoReturn:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # for what the terminal's encoding lacks
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))  # so that a draft file is removed
    # The libraries load a million objects that live to the end. Sweeping them takes a quarter of a short run.
    gc.set_threshold(1_000_000)
    code = run(sys.argv[1:])
    gc.freeze()
    sys.exit(code)


def _tell(kind: str, message: Any) -> None:
    from rulesure.report.terminal import tell

    tell(f"{kind}: {message}")
