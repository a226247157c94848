"""Files that appear whole or not at all."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from rulesure.errors import RulesureError


def check_output(output: str | os.PathLike[str] | None, *inputs: str | os.PathLike[str] | None) -> None:
    """Refuse before the work, not after it."""
    if output is None:
        return
    output = Path(output).expanduser()
    if output.is_dir() or not output.parent.is_dir():
        raise RulesureError(f"cannot write {output}: " + ("it is a folder" if output.is_dir() else "no such folder"))
    for path in (Path(path).expanduser() for path in inputs if path is not None):
        if output.is_file() and path.exists() and output.samefile(path):
            raise RulesureError(f"{output} is an input of this command; write to another file")


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """A file to write, which takes the place of `path`, and its permissions, once the block ends without an error."""
    given = Path(path).expanduser()
    if given.exists() and not given.is_file():  # a pipe or a device is written to, never replaced
        with given.open("wb") as stream:
            yield stream
        return
    target = given.resolve()
    draft = target.with_name(f".{secrets.token_hex(8)}.tmp")
    try:
        with draft.open("xb") as file:
            if target.exists():
                shutil.copymode(target, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        if error.filename == str(draft):
            error.filename = str(path)
        raise
    finally:
        draft.unlink(missing_ok=True)
