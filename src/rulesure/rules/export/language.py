"""What an export must be able to spell. Every method takes and returns source text."""

import datetime
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Literal, TypeAlias

from rulesure.rules.evaluation import ColumnType
from rulesure.table.column import Value

# How a column is read. Whatever is missing, NaN included, is read as null.
#   number    a double                       whole     the number as it is stored, to tell integers above 2^53 apart
#   date      the day in UTC                 datetime  the time in UTC, without a zone
#   text      compared exactly               boolean   true or false
#   presence  anything: the rules only ask whether it is missing
Form: TypeAlias = Literal["number", "whole", "date", "datetime", "text", "boolean", "presence"]
Constant: TypeAlias = Value | datetime.date
Codes: TypeAlias = Mapping[int | float, str]  # categories of text, by the number or boolean that may be stored for them
Word: TypeAlias = Literal["and", "or"]


class Language(ABC):
    """A *test* is true, false or null, and only true counts. A *note* is one line of any text, for a comment."""

    @abstractmethod
    def read(self, column: ColumnType, form: Form, codes: Codes) -> str:
        """Only text has `codes`, and they apply only where it is not stored as text."""

    @abstractmethod
    def refer(self, name: str) -> str:
        """A value that an earlier step has named."""

    @abstractmethod
    def constant(self, value: Constant) -> str: ...

    @abstractmethod
    def test(self, subject: str, operator: str, value: Constant | tuple[Constant, ...] | None) -> str:
        """With a `Condition`'s operators. Of a null subject, only `is null` is true."""

    @abstractmethod
    def join(self, word: Word, tests: Sequence[str], *, nested: bool) -> str: ...

    @abstractmethod
    def choose(self, test: str, chosen: str, otherwise: str) -> str: ...

    @abstractmethod
    def points(self, start: int, votes: Sequence[tuple[str, int, str]], *, wide: bool) -> str:
        """`start` plus the points of each (test, points, note) that is true. A `wide` sum needs 64 bits."""

    @abstractmethod
    def first(self, tests: Sequence[tuple[str, str]], otherwise: str) -> str:
        """The number, from 1, of the first (test, note) that is true; else the next number, whose note is given."""

    @abstractmethod
    def look_up(self, number: str, values: Sequence[Value]) -> str:
        """The value at a position, counted from 1."""

    @abstractmethod
    def match(self, subject: str, cases: Sequence[tuple[str, Value]]) -> str:
        """The value of the first (expression, value) that equals the subject. One always does."""

    @abstractmethod
    def greatest(self, terms: Sequence[str]) -> str: ...

    @abstractmethod
    def total(self, terms: Sequence[str]) -> str: ...

    @abstractmethod
    def exp(self, points: str, scale: int, *, limited: bool) -> str:
        """e to the power `points / scale`, which if `limited` is first brought within `LEAST_EXPONENT` of 0."""

    def typed(self, expression: str, values: Sequence[Value]) -> str:
        """An expression that gives one of the values, in the type that suits them."""
        return expression


def indent(text: str, width: int) -> str:
    return " " * width + text.replace("\n", "\n" + " " * width)
