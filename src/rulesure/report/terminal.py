"""Writing to a terminal."""

import sys
from typing import Any

import msgspec

from rulesure._text import printable, tabulate

__all__ = ["tabulate", "tell", "write", "write_json"]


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
