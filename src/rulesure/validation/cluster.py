"""Sending joblib's work to a Dask cluster, so that a failure there is retried or reported."""

from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from typing import Any

import cloudpickle
import dask
from distributed import Client, KilledWorker
from joblib import effective_n_jobs, parallel_config
from joblib._dask import DaskDistributedBackend

from rulesure.errors import RulesureError

_WAIT_SECONDS = 10.0


@contextmanager
def on_cluster(job: object, scheduler: str) -> Iterator[Any]:
    """Make the cluster joblib's backend, and yield a handle that becomes `job` when it is passed to a task."""
    try:
        client = Client(scheduler, timeout=_WAIT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise RulesureError(f"cannot reach the Dask scheduler at {scheduler}: {error}") from None
    with client, parallel_config(backend=_Backend(client=client, wait_for_workers_timeout=_WAIT_SECONDS)):
        # The job travels once, as a task, which the scheduler can run again if its worker dies. It travels as bytes,
        # because a worker shuts down if it cannot unpickle a message.
        with dask.config.set({"distributed.admin.large-graph-warning-threshold": "1 TB"}):
            handle = client.submit(cloudpickle.loads, cloudpickle.dumps(job), pure=False)
        try:
            effective_n_jobs(-1)
        except TimeoutError:
            raise RulesureError(f"the Dask scheduler at {scheduler} has no workers") from None
        if problem := handle.exception():
            raise RulesureError(f"the Dask workers cannot load the job; do they have the same packages? {problem!r}")
        try:
            yield handle
        except KilledWorker:
            raise RulesureError("Dask workers keep dying on the same splits; they may be short of memory") from None


class _Backend(DaskDistributedBackend):
    def effective_n_jobs(self, n_jobs: int) -> int:
        return max(2, super().effective_n_jobs(n_jobs))  # given 1, joblib would do the work here instead

    def submit(self, func: Any, callback: Callable[[Any], None]) -> Future:
        def report_failure(done: Future) -> None:  # joblib would wait for ever on a task that Dask has given up
            if done.exception():
                callback(done.exception())

        future = super().submit(func, callback)
        future.add_done_callback(report_failure)
        return future
