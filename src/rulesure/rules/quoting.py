"""Names, values and tests as standard SQL writes them."""

import re
import unicodedata
from collections.abc import Callable
from functools import cache
from typing import Any

from rulesure.table.column import Value

_PLAIN_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
_UNLISTED = {  # reserved words that some versions of sqlglot do not list
    "duckdb": "AT COLLATION COLUMNS CONCURRENTLY LAMBDA PIVOT_LONGER TRY_CAST TUPLE UNPACK",
    "postgres": "ASYMMETRIC CONCURRENTLY CURRENT_ROLE CURRENT_SCHEMA SYMMETRIC SYSTEM_USER VARIADIC",
    "snowflake": "ACCOUNT CONNECTION GSCLUSTER INCREMENT ISSUE ORGANIZATION SAMPLE START WHENEVER",
}


def quote_name(name: str) -> str:
    """The name as it is, or in double quotes if it could be read as anything else."""
    return name if is_plain_name(name) else '"' + name.replace('"', '""') + '"'


def is_plain_name(name: str, dialect: str | None = None) -> bool:
    """Whether the name needs no quotes, case aside; also in one of sqlglot's dialects, if it is given."""
    if not _PLAIN_NAME.fullmatch(name) or name.upper() in _keywords():
        return False
    # MySQL reads _latin1 and its like as the names of character sets.
    return dialect is None or (name.upper() not in _dialect_keywords(dialect) and name[0] != "_")


def folded(name: str) -> str:
    """Equal for any two names that some database, or Python, takes for one."""
    return "".join(c for c in unicodedata.normalize("NFKD", name) if not unicodedata.combining(c)).casefold()


def quote_value(value: Value) -> str:
    if isinstance(value, str):
        return "'" + value.replace("'", "''") + "'"
    return str(value).upper() if isinstance(value, bool) else repr(value)


def sql_test(subject: str, operator: str, value: Any, spell: Callable[[Any], str]) -> str:
    """A `Condition`'s operator and value applied to the subject, with each constant as `spell` writes it."""
    if value is None:
        return f"{subject} {operator.upper()}"
    if not isinstance(value, tuple):
        return f"{subject} {operator} {spell(value)}"
    if len(value) == 1:
        return f"{subject} {'=' if operator == 'in' else '<>'} {spell(value[0])}"
    return f"{subject} {operator.upper()} ({', '.join(map(spell, value))})"


@cache
def _keywords() -> frozenset[str]:
    from sqlglot import Dialect, Parser, Tokenizer

    reserved = (Dialect.get_or_raise(name).generator_class.RESERVED_KEYWORDS for name in ("mysql", "redshift"))
    unlisted = ["AUTOINCREMENT", "NOTHING", "NOTNULL", "RAISE", "RETURNING", "TRANSACTION"]  # SQLite's
    words = set(Tokenizer.KEYWORDS).union(Parser.NO_PAREN_FUNCTION_PARSERS, *reserved, unlisted)
    return frozenset(word.upper() for word in words)


@cache
def _dialect_keywords(name: str) -> frozenset[str]:
    from sqlglot import Dialect

    dialect = Dialect.get_or_raise(name)
    words = {*dialect.tokenizer_class.KEYWORDS, *dialect.generator_class.RESERVED_KEYWORDS}
    return frozenset(word.upper() for word in words).union(_UNLISTED.get(name, "").split())
