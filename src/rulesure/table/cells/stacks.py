"""Many columns at the price of one. A call to Polars costs as much as thousands of cells do."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import TypeAlias

import polars as pl

from rulesure._threads import Threads

Parse: TypeAlias = Callable[[pl.Series], pl.Series]  # cell by cell

_STACK_CELLS = 100_000
_THREADED_CELLS = 2_000_000


def each(parse: Parse, columns: Iterable[pl.Series]) -> list[pl.Series]:
    """`parse` of each column."""
    return run_all([(parse, column) for column in columns])


def run_all(jobs: Sequence[tuple[Parse, pl.Series]]) -> list[pl.Series]:
    """The result of each job. Short columns with the same `parse` are put end to end, and parsed in one call."""
    by_parse: dict[Parse, list[int]] = defaultdict(list)
    for position, (parse, _) in enumerate(jobs):
        by_parse[parse].append(position)
    lengths = [len(column) for _, column in jobs]
    size = _STACK_CELLS // max([1, *lengths]) + 1
    stacks = [group[start : start + size] for group in by_parse.values() for start in range(0, len(group), size)]
    results: dict[int, pl.Series] = {}

    def run(stack: list[int]) -> None:
        cells = pl.concat([jobs[position][1] for position in stack], rechunk=len(stack) > 1)
        parsed, start = jobs[stack[0]][0](cells.alias("")), 0  # Polars would read a name like ^a$ as a pattern
        for position in stack:
            results[position] = parsed.slice(start, lengths[position])
            start += lengths[position]

    Threads().map(run, stacks, worthwhile=sum(lengths) > _THREADED_CELLS)
    return [results[position] for position in range(len(jobs))]


def patched(parsed: pl.Series, text: pl.Series, slow: Parse) -> pl.Series:
    """What a fast parse made of the text, with a slow one's result for the cells that it failed on."""
    if parsed.null_count() == text.null_count():
        return parsed
    failed = (parsed.is_null() & text.is_not_null()).arg_true()
    return parsed.scatter(failed, slow(text.gather(failed)))
