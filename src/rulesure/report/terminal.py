"""Writing to a terminal."""

import sys
from typing import TYPE_CHECKING, Any

import msgspec

from rulesure._text import printable
from rulesure.errors import RulesureError

if TYPE_CHECKING:
    import polars as pl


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
    """Write a notice or an error to standard error."""
    print(printable(message), file=sys.stderr, flush=True)


def write_json(result: Any) -> None:
    """Write dictionaries, dataclasses and NumPy values to standard output as JSON. NaN becomes null."""
    encoded = msgspec.json.encode(result, enc_hook=lambda value: value.tolist())
    write_data(msgspec.json.format(encoded).decode() + "\n")


def write_frame(frame: "pl.DataFrame", *, as_json: bool) -> None:
    """Write a table to standard output."""
    from polars.exceptions import PolarsError

    try:
        write_data(frame.write_json() + "\n" if as_json else frame.write_csv())
    except PolarsError as error:
        raise RulesureError(f"cannot print the table: {str(error).splitlines()[0]}; write a Parquet file") from error
