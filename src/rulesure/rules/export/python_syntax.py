"""What the Python and Polars exports share: constants, comments and calls in Python's syntax."""

import re
from collections.abc import Iterable, Mapping, Sequence

from rulesure._text import printable
from rulesure.rules.export.language import Constant, Form, Language, indent
from rulesure.table.column import MISSING_WORDS

BLANKS = f"_BLANKS = {sorted(MISSING_WORDS)}  # missing, where text stands for a number, a date or a boolean"
_WIDTH = 80


class PythonSyntax(Language):
    """Each form of column is read by a function of the form's name, which the export holds only if it needs it."""

    readers: Mapping[str, str]  # each function's source, after those that it calls

    def __init__(self) -> None:
        self._needed: set[str] = set()

    def reader(self, form: Form) -> str:
        self._needed.add(f"_{form}")
        return f"_{form}"

    def helpers(self) -> list[str]:
        for name, source in reversed(list(self.readers.items())):
            if name in self._needed:
                self._needed.update(other for other in self.readers if other in source)
        return [source.strip() for name, source in self.readers.items() if name in self._needed]

    def literal(self, value: Constant) -> str:
        return repr(value).removeprefix("datetime.")


def module(notes: Iterable[str], definitions: Sequence[str], *libraries: str) -> str:
    """The first two lines hold nothing of the user's: Python would read an encoding from them."""
    code = "\n\n\n".join(definitions)
    head = ['"""Scores rows as a rulesure model does."""', *map("\n".join, [map(comment, notes), _imports(code)])]
    return "\n\n".join(filter(None, [*head, *libraries])) + f"\n\n\n{code}\n"


def _imports(code: str) -> list[str]:
    """Those of the standard library that the code needs."""
    offered = {"datetime": ["date", "datetime", "time", "timedelta"], "math": ["exp"]}
    needed = {
        source: [n for n in names if re.search(rf"(?<![.\w]){n}[(.)]", code)] for source, names in offered.items()
    }
    return [f"from {source} import {', '.join(names)}" for source, names in needed.items() if names]


def comment(note: str) -> str:
    return f"# {printable(note)}".rstrip()


def bracket(opening: str, items: Sequence[str], closing: str, notes: Sequence[str] | None = None) -> str:
    """Items on one line if they fit and have no notes, and otherwise one a line."""
    if notes is None and len(line := ", ".join(items)) <= _WIDTH and "\n" not in line:
        return opening + line + closing
    ends = [f"  {comment(note)}" if note else "" for note in notes or [""] * len(items)]
    lines = (indent(f"{item},{end}", 4) for item, end in zip(items, ends, strict=True))
    return "\n".join([opening, *lines, closing])
