"""A few threads for kernels that release the GIL. No result may depend on their number."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import TypeVar

from rulesure._arguments import check_jobs

Item = TypeVar("Item")
Result = TypeVar("Result")


@cache
def _cores() -> int:
    from joblib import cpu_count  # respects affinity masks and container quotas

    return cpu_count()


@cache
def _pool(size: int, _process: int) -> ThreadPoolExecutor:
    """Threads outlive a job, since a new one shares its maker's core for a while. A forked child gets its own."""
    return ThreadPoolExecutor(size, "rulesure")


class Threads:
    """`n_jobs` is a number of threads; -1 or None means one a core, and -2 all but one."""

    def __init__(self, n_jobs: int | None = None) -> None:
        self._n_jobs = check_jobs(n_jobs) or -1

    @property
    def count(self) -> int:
        return self._n_jobs if self._n_jobs > 0 else max(1, _cores() + 1 + self._n_jobs)

    def map(
        self, function: Callable[[Item], Result], items: Iterable[Item], *, worthwhile: bool = True
    ) -> list[Result]:
        """`function` of each item, in order. Work too small to repay waking a thread is not `worthwhile`."""
        if not worthwhile or self.count == 1:
            return [function(item) for item in items]
        queue = list(enumerate(items))[::-1]
        results: dict[int, Result] = {}
        errors: dict[int, Exception] = {}

        def drain() -> None:
            try:
                while True:
                    try:
                        position, item = queue.pop()
                    except IndexError:
                        return
                    try:
                        results[position] = function(item)
                    except Exception as error:
                        errors[position] = error
                        return
            finally:
                queue.clear()  # an error or Ctrl-C stops the other threads too

        helpers = [_pool(self.count - 1, os.getpid()).submit(drain) for _ in range(min(self.count, len(queue)) - 1)]
        drain()  # the calling thread works too, and sees Ctrl-C between items
        for helper in helpers:
            if not helper.cancel():
                helper.result()
        if errors:
            raise errors[min(errors)]  # the one that a single thread would have met
        return [results[position] for position in range(len(results))]
