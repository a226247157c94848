"""Writing to a terminal."""

import io
import os
import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import msgspec

from rulesure._text import printable

if TYPE_CHECKING:
    import polars as pl

    from rulesure.table.files import TableFile


def write(*lines: str) -> None:
    """Write lines to standard output."""
    for line in lines:
        print(printable(line))
    sys.stdout.flush()  # so that a closed pipe is met now, and not as Python exits


def write_data(text: str) -> None:
    """Write what a program will read. A pipe or a file gets it exactly, in UTF-8; a terminal gets it made printable."""
    if sys.stdout.isatty():
        write(*text.removesuffix("\n").split("\n"))
    else:
        sys.stdout.buffer.write(text.encode())
        sys.stdout.flush()


def tell(message: object) -> None:
    """Write a notice or an error to standard error. If its reader has gone, as in `2>&1 | head`, the work goes on."""
    try:
        print(printable(message), file=sys.stderr, flush=True)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stderr.fileno())  # or the flush at exit would fail too


def write_json(result: Any) -> None:
    """Write dictionaries, dataclasses and NumPy values to standard output as JSON. NaN becomes null."""
    encoded = msgspec.json.encode(result, enc_hook=lambda value: value.tolist())
    write_data(msgspec.json.format(encoded).decode() + "\n")


def write_frames(frames: Iterable["pl.DataFrame"], *, like: "TableFile", as_json: bool) -> None:
    """Write a table to standard output, a batch at a time."""
    from rulesure.table.files import write_stream

    if as_json:
        for number, frame in enumerate(frames):
            write_data(("," if number else "[") + frame.write_json()[1:-1])
        write_data("]\n")
    elif sys.stdout.isatty():  # nobody reads more on a screen than memory holds
        write_stream(frames, text := io.BytesIO(), like)
        write_data(text.getvalue().decode("utf-8-sig", "backslashreplace"))
    else:
        write_stream(frames, sys.stdout.buffer, like)
