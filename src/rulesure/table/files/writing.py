"""Writing a table that arrives in batches."""

import codecs
import gzip
import io
import itertools
import os
import queue
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import polars as pl

from rulesure._atomic import replacing
from rulesure.errors import RulesureError
from rulesure.table.files.delimited import Delimited
from rulesure.table.files.formats import is_parquet, suffix_of
from rulesure.table.files.table_file import TableFile
from rulesure.table.reading import WHITESPACE

_GZIP_LEVEL = 3


def write_batches(frames: Iterable[pl.DataFrame], path: str | os.PathLike[str], like: TableFile | None = None) -> int:
    """Write one or more frames as one file, and return the number of rows. The file appears whole or not at all.

    It is Parquet or text, as its name says. Text has the separator, decimal mark, encoding and line ends of `like`.
    """
    style = _Style.of(like)
    style = style._replace(separator="\t") if suffix_of(path) == ".tsv" else style
    try:
        with replacing(path) as file:
            if is_parquet(path):
                return _write_parquet(iter(frames), file)
            return _write_text(frames, file, style, gzipped=Path(path).suffix.lower() == ".gz")
    except pl.exceptions.PolarsError as error:
        cause = str(error).splitlines()[0].rpartition("underlying IO error: ")[2]
        raise RulesureError(f"cannot write {path}: {cause}") from error
    except UnicodeEncodeError as error:
        letter = error.object[error.start]
        raise RulesureError(f"cannot write {path}: {style.encoding} has no {letter!r}; write Parquet") from error
    except OSError as error:  # a full disk names no file
        error.filename = error.filename or str(path)
        raise


def write_stream(frames: Iterable[pl.DataFrame], stream: BinaryIO, like: TableFile | None = None) -> int:
    """The same as text, always in UTF-8, to an open binary stream such as standard output."""
    try:
        return _write_text(frames, stream, _Style.of(like)._replace(encoding="utf-8", line_end="\n"), gzipped=False)
    except pl.exceptions.PolarsError as error:
        raise RulesureError(f"cannot print the table: {str(error).splitlines()[0]}; write a Parquet file") from error


class _Style(NamedTuple):
    headings: Mapping[str, str]
    separator: str = ","
    decimal_comma: bool = False
    encoding: str = "utf-8"
    line_end: str = "\n"

    @classmethod
    def of(cls, file: TableFile | None) -> "_Style":
        if file is None or not isinstance(part := file.first, Delimited):
            return cls({} if file is None else file.first.headings)
        separator = "\t" if part.separator == WHITESPACE else part.separator  # a space cannot show an empty cell
        return cls(part.headings, separator, file.decimal == ",", part.encoding, part.line_end)


def _write_text(frames: Iterable[pl.DataFrame], stream: BinaryIO, style: _Style, *, gzipped: bool) -> int:
    """One batch is compressed and written while the next is made."""
    encode, n_rows = codecs.getincrementalencoder(style.encoding)().encode, 0
    options: dict[str, Any] = {"separator": style.separator, "line_terminator": style.line_end, "include_header": False}

    def write(frame: pl.DataFrame) -> None:
        frame.write_csv(buffer := io.BytesIO(), decimal_comma=style.decimal_comma, **options)
        data = buffer.getvalue() if style.encoding == "utf-8" else encode(buffer.getvalue().decode())
        if gzipped:  # members end to end are one gzip file
            data = gzip.compress(data, _GZIP_LEVEL, mtime=0)
        stream.write(data)

    with ThreadPoolExecutor(1) as pool:
        writing = None
        for frame in frames:
            if writing is None:
                frame.clear().write_csv()  # refuses a type that text cannot hold, before anything is written
                names = pl.DataFrame([[style.headings.get(n, n) or None for n in frame.columns]], orient="row")
                writing = pool.submit(write, names)
            writing.result()
            writing, n_rows = pool.submit(write, frame), n_rows + frame.height
        if writing is not None:
            writing.result()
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
