"""A text file's bytes, unpacked and in UTF-8."""

import codecs
import gzip
import io
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple, TextIO

from rulesure.errors import RulesureError

_GZIP = b"\x1f\x8b"
_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF8: "utf-8-sig",
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}


class Stream(NamedTuple):
    data: BinaryIO  # in UTF-8, which is checked only by whoever decodes it
    encoding: str  # of the file
    done: Callable[[], float]  # the share of the file that has been read


@contextmanager
def open_stream(path: Path, encoding: str | None) -> Iterator[Stream]:
    """Plain or gzipped text, in the encoding of its byte-order mark, or else the given one, or else UTF-8."""
    with path.open("rb") as file:
        size = max(1, path.stat().st_size)
        data: Any = gzip.GzipFile(fileobj=file) if file.peek(2).startswith(_GZIP) else file
        try:
            start = data.peek(4)
            marked = (name for mark, name in _BYTE_ORDER_MARKS.items() if start.startswith(mark))
            encoding = next(marked, codecs.lookup(encoding or "utf-8").name)
            if encoding.startswith("utf-8"):
                data.read(len(codecs.BOM_UTF8) * start.startswith(codecs.BOM_UTF8))
            else:
                data = io.BufferedReader(_Recoded(io.TextIOWrapper(data, encoding, newline="\n")), 2**20)
            with data:
                yield Stream(data, encoding, lambda: file.tell() / size)
        except UnicodeError as error:
            raise wrong_encoding(encoding, error) from error
        except (EOFError, zlib.error, gzip.BadGzipFile) as error:
            raise RulesureError("its gzip data is damaged or cut short") from error


class _Recoded(io.RawIOBase):
    """Text as bytes of UTF-8."""

    def __init__(self, text: TextIO) -> None:
        self._text = text

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._text.read(len(buffer) // 4).encode()  # a character takes at most four bytes
        buffer[: len(data)] = data
        return len(data)

    def close(self) -> None:
        self._text.close()
        super().close()


def wrong_encoding(encoding: str | None, error: UnicodeError | None = None) -> RulesureError:
    near = ""
    if isinstance(error, UnicodeDecodeError):
        near = f" near {bytes(error.object[max(0, error.start - 12) : error.end + 6])!r}".replace(" b", " ", 1)
    return RulesureError(
        f"it is not {(encoding or 'utf-8').removesuffix('-sig').upper()} text{near}; pass --encoding with the name of "
        "its encoding, such as cp1252 (Western Windows), cp1251 (Cyrillic Windows) or utf-16-le"
    )
