"""Running a function on many splits through joblib: in this process, in several, or on a Dask cluster."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from importlib.util import find_spec
from typing import Any, Protocol, TypeVar

from joblib import Parallel, delayed, effective_n_jobs, parallel_config

from rulesure._arguments import check_jobs
from rulesure._progress import progress_bar
from rulesure.errors import RulesureError
from rulesure.validation.splits import Batch, ranges

Result = TypeVar("Result")

_BATCHES_A_WORKER = 32  # enough for an even load and a moving bar, and few enough to send the table seldom
_BATCH_BITS = 1 << 25


class NumberedSplits(Protocol):
    """`Splits`, or anything else that hands out splits by number."""

    n_rows: int

    def __len__(self) -> int: ...

    def batch(self, numbers: range) -> Batch: ...


def run_splits(
    function: Callable[[Batch], list[Result]],
    splits: NumberedSplits,
    *,
    threads: bool = False,
    n_jobs: int | None = None,
    scheduler: str | None = None,
    progress: bool | None = None,
    title: str = "Splits",
) -> list[Result]:
    """Call `function` on batches of the splits, and join the lists that it returns, in the splits' order.

    Bind the table to the function with `functools.partial`. The batches vary with the number of workers, so a split's
    result must not depend on its batch: seed by `batch.numbers`. `n_jobs` is joblib's; `scheduler` is the address of
    a Dask scheduler, all of whose workers are then used. `threads` is for a function that releases the GIL.
    """
    check_jobs(n_jobs)
    job = _Job(function)
    with nullcontext(job) if scheduler is None else _on_cluster(job, scheduler) as handle:
        n_jobs = n_jobs if scheduler is None else -1
        size = min(len(splits) // (_BATCHES_A_WORKER * effective_n_jobs(n_jobs)), _BATCH_BITS // splits.n_rows)
        batches = ranges(len(splits), size)
        calls = (delayed(_run)(handle, splits.batch(numbers)) for numbers in batches)
        results: list[Result] = []
        parallel = Parallel(n_jobs, return_as="generator", batch_size=1, prefer="threads" if threads else None)
        with progress_bar(title, len(splits), show=progress) as update:
            for found, numbers in zip(parallel(calls), batches, strict=True):
                results += found
                update(numbers.stop)
    return results


@dataclass(frozen=True)
class _Job:
    """Hides the table from joblib, which would scatter it to one Dask worker and lose it if that worker died."""

    function: Callable[[Batch], list]


def _run(job: _Job, batch: Batch) -> list:
    with parallel_config(backend="threading"):  # an estimator's own `n_jobs` must not scatter data either
        return job.function(batch)


def _on_cluster(job: _Job, scheduler: str) -> AbstractContextManager[Any]:
    if not isinstance(scheduler, str) or not scheduler.strip():
        raise RulesureError(f"scheduler must be an address such as 'tcp://HOST:8786', not {scheduler!r}")
    if find_spec("distributed") is None:
        raise RulesureError("a scheduler needs Dask: pip install 'rulesure[dask]'")
    from rulesure.validation.cluster import on_cluster

    return on_cluster(job, scheduler)
