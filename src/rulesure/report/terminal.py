"""Writing to a terminal."""

import sys
from typing import TYPE_CHECKING, Any

import msgspec

from rulesure._text import printable, tabulate

if TYPE_CHECKING:
    import polars as pl

__all__ = ["tabulate", "tell", "write", "write_frame", "write_json"]


def write(*lines: str) -> None:
    """Write lines to standard output."""
    for line in lines:
        print(printable(line))


def tell(message: object) -> None:
    """Write a notice or an error to standard error."""
    print(printable(message), file=sys.stderr, flush=True)


def write_json(result: Any) -> None:
    """Write dictionaries, dataclasses and NumPy values to standard output as JSON. NaN becomes null."""
    encoded = msgspec.json.encode(result, enc_hook=lambda value: value.tolist())
    print(msgspec.json.format(encoded).decode())


def write_frame(frame: "pl.DataFrame", *, as_json: bool) -> None:
    """Write a table to standard output. Only a terminal gets its control characters escaped; a pipe gets the data."""
    text = frame.write_json() + "\n" if as_json else frame.write_csv()
    if sys.stdout.isatty():
        write(*text.removesuffix("\n").split("\n"))
    else:
        sys.stdout.write(text)
