"""Time limits."""

import math
from numbers import Real
from time import monotonic
from typing import Any

from numba.core import event

from rulesure.errors import RulesureError


class _CompileTime(event.Listener):
    seconds, depth = 0.0, 0

    def on_start(self, _: Any) -> None:
        self.depth += 1
        if self.depth == 1:
            self.started = monotonic()

    def on_end(self, _: Any) -> None:
        self.depth -= 1
        if self.depth == 0:
            self.seconds += monotonic() - self.started


_compiling = _CompileTime()
event.register("numba:compile", _compiling)


def working_time() -> float:
    """A clock in seconds that skips compilation, so that a first run gets as much of a time limit as any other."""
    return monotonic() - _compiling.seconds


def deadline_of(time_limit: Any) -> float:
    if time_limit is not None and not (isinstance(time_limit, Real) and float(time_limit) > 0):
        raise RulesureError(f"time_limit must be a number of seconds above 0, not {time_limit!r}")
    return math.inf if time_limit is None else working_time() + float(time_limit)
