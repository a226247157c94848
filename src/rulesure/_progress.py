"""A progress bar on standard error that appears only once a job has turned out to be long."""

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from time import monotonic

_QUIET_SECONDS = 2.0


@contextmanager
def progress_bar(title: str, total: float, *, show: bool | None = None) -> Iterator[Callable[[float], None]]:
    """Yield a function to call with the amount of work done so far.

    With `show=None` the bar is drawn in a terminal or notebook only, and not in the first seconds.
    """
    due = monotonic() + (0 if show else _QUIET_SECONDS)
    wanted = _is_watched() if show is None else show
    bar = None

    with ExitStack() as stack:

        def update(done: float) -> None:
            nonlocal bar
            if bar is None and wanted and monotonic() >= due:
                from rich.console import Console
                from rich.progress import Progress

                bar = stack.enter_context(Progress(console=Console(stderr=True), transient=not show))
                bar.add_task(title, total=total)
            if bar is not None:
                bar.update(bar.task_ids[0], completed=done)

        yield update


def _is_watched() -> bool:
    return "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
