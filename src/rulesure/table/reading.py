"""The options that settle how a file is read."""

import io
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from rulesure._arguments import whole_number
from rulesure.errors import RulesureError

WHITESPACE = " "  # as a separator, any run of spaces and tabs

_SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "\\t": "\t", "bar": "|", "space": WHITESPACE}
_DECIMALS = {"point": ".", "comma": ",", ".": ".", ",": ","}
_TYPES = {"number": "number", "text": "category", "category": "category", "date": "date", "boolean": "boolean"}


@dataclass(frozen=True, kw_only=True, slots=True)
class Reading:
    """What is None is found from the file, and a file that leaves it open is refused."""

    separator: str | None = None  # one character, or its name
    decimal: str | None = None  # 'point' or 'comma', or the mark itself
    encoding: str | None = None  # of text with no byte-order mark; UTF-8 if None
    header: bool | None = None
    skip_rows: int | None = None  # lines above the table
    sheet: str | int | None = None  # a name, or a number counted from 1
    day_first: bool | None = None
    missing: Collection[str] = ()  # more words for a missing number, date or boolean
    types: Mapping[str, str] = field(default_factory=dict)  # by column: number, text, date or boolean

    def __post_init__(self) -> None:
        if self.encoding is not None:
            _check_encoding(self.encoding)
        if self.skip_rows is not None:
            whole_number("skip_rows", self.skip_rows, least=0, most=10**9)
        for name in "header", "day_first":
            if not isinstance(value := getattr(self, name), bool | None):
                raise RulesureError(f"{name} must be True or False, not {value!r}")
        if not isinstance(self.types, Mapping):
            raise RulesureError("types must be a dictionary, as in {'zip': 'text'}")
        plain = {
            "separator": None if self.separator is None else _separator(self.separator),
            "decimal": None if self.decimal is None else _choice("decimal", self.decimal, _DECIMALS),
            "missing": tuple(map(_word, [self.missing] if isinstance(self.missing, str | int) else self.missing)),
            "types": {str(name): _choice(f"the type of {name!r}", kind, _TYPES) for name, kind in self.types.items()},
        }
        for name, value in plain.items():
            object.__setattr__(self, name, value)


def _check_encoding(name: str) -> None:
    try:
        io.TextIOWrapper(io.BytesIO(), name)
    except (LookupError, TypeError, ValueError) as error:
        raise RulesureError(f"there is no encoding {name!r}; some are utf-8, utf-16, cp1252 and cp1251") from error


def _separator(given: object) -> str:
    mark = _SEPARATORS.get(str(given).lower(), str(given))
    if len(mark) != 1 or not mark.isascii() or mark.isalnum() or mark in '"\r\n\0':
        raise RulesureError(f"the separator must be one punctuation mark, tab or space, not {given!r}")
    return mark


def _choice(name: str, given: object, choices: Mapping[str, str]) -> str:
    if (choice := choices.get(str(given).strip().lower())) is None:
        *others, last = filter(str.isalpha, choices)
        raise RulesureError(f"{name} must be {', '.join(others)} or {last}, not {given!r}")
    return choice


def _word(given: object) -> str:
    """A number cannot stand for a gap: a later file, read without the option, would be scored wrongly in silence."""
    word = str(given).strip()
    if word.lstrip("+-").replace(".", "", 1).isdigit():
        raise RulesureError(f"--missing takes words, and {word} is a number; a rule sets it apart by a threshold")
    return word
