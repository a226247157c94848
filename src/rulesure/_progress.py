"""A progress bar on standard error that appears only once a job has turned out to be long."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from time import monotonic
from typing import Protocol, TypeVar

_QUIET_SECONDS = 2.0
_inside_a_bar = ContextVar("inside_a_bar", default=False)


class _Part(Protocol):
    @property
    def done(self) -> float: ...


Part = TypeVar("Part", bound=_Part)


@contextmanager
def progress_bar(title: str, total: float, *, show: bool | None = None) -> Iterator[Callable[[float], None]]:
    """Yield a function to call with the amount of work done so far.

    With `show=None` the bar is drawn in a terminal or notebook only, and not in the first seconds. A job inside
    another that has a bar gets none.
    """
    due = monotonic() + (0 if show else _QUIET_SECONDS)
    wanted = (_is_watched() if show is None else show) and not _inside_a_bar.get()
    bar = None

    with ExitStack() as stack:
        stack.callback(_inside_a_bar.reset, _inside_a_bar.set(wanted or _inside_a_bar.get()))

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


def watched(title: str, parts: Iterable[Part]) -> Iterator[Part]:
    """The parts of a job, under a bar. Each says what share of the job is `done` with it."""
    with progress_bar(title, 1) as show:
        for part in parts:
            yield part
            show(part.done)


def _is_watched() -> bool:
    return "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
