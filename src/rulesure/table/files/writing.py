"""Writing a table that arrives in batches."""

import itertools
import os
import queue
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

import polars as pl

from rulesure._atomic import replacing
from rulesure.errors import RulesureError
from rulesure.table.files.table_file import TableFile, is_parquet


def write_batches(frames: Iterable[pl.DataFrame], path: str | os.PathLike[str], like: TableFile | None = None) -> int:
    """Write one or more frames as one file, Parquet or text as its name says, and return the number of rows."""
    with replacing(path) as file:
        try:
            if is_parquet(path):
                return _write_parquet(iter(frames), file)
            return _write_text(frames, file, gzip=Path(path).suffix.lower() == ".gz")
        except pl.exceptions.PolarsError as error:
            raise RulesureError(f"cannot write {path}: {str(error).splitlines()[0]}") from error


def write_stream(frames: Iterable[pl.DataFrame], stream: BinaryIO, like: TableFile | None = None) -> int:
    """Write frames as CSV to an open binary stream, such as standard output, and return the number of rows."""
    try:
        return _write_text(frames, stream, gzip=False)
    except pl.exceptions.PolarsError as error:
        raise RulesureError(f"cannot print the table: {str(error).splitlines()[0]}; write a Parquet file") from error


def _write_text(frames: Iterable[pl.DataFrame], stream: BinaryIO, *, gzip: bool) -> int:
    n_rows = 0
    for number, frame in enumerate(frames):
        if gzip:
            frame.write_csv(stream, include_header=number == 0, compression="gzip", check_extension=False)
        else:
            stream.write(frame.write_csv(include_header=number == 0).encode())
        n_rows += frame.height
    stream.flush()
    return n_rows


def _write_parquet(frames: Iterator[pl.DataFrame], file: BinaryIO) -> int:
    """Polars pulls from its own threads; the frames are made on this one, which sees their errors and Ctrl-C."""
    first, n_rows = next(frames), 0
    waiting: queue.Queue[pl.DataFrame | None] = queue.Queue(1)

    def handed_over(*_: object) -> Iterator[pl.DataFrame]:
        while (frame := waiting.get()) is not None:
            yield frame

    source = pl.io.plugins.register_io_source(handed_over, schema=first.schema)
    with ThreadPoolExecutor(1) as pool:
        sink = pool.submit(source.sink_parquet, file)

        def hand_over(frame: pl.DataFrame | None) -> None:
            while not sink.done():
                with suppress(queue.Full):
                    return waiting.put(frame, timeout=0.1)
            return sink.result()

        try:
            for frame in itertools.chain([first], frames):
                hand_over(frame)
                n_rows += frame.height
        finally:
            hand_over(None)
        sink.result()
    return n_rows
