"""Names and values as standard SQL writes them."""

import re
from functools import cache

from rulesure.table.column import Value

_PLAIN_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")


def quote_name(name: str) -> str:
    """The name as it is, or in double quotes if it could be read as anything else."""
    if _PLAIN_NAME.fullmatch(name) and name.upper() not in _keywords():
        return name
    return '"' + name.replace('"', '""') + '"'


def quote_value(value: Value) -> str:
    if isinstance(value, str):
        return "'" + value.replace("'", "''") + "'"
    return str(value).upper() if isinstance(value, bool) else repr(value)


@cache
def _keywords() -> frozenset[str]:
    from sqlglot import Dialect, Parser, Tokenizer

    reserved = (Dialect.get_or_raise(name).generator_class.RESERVED_KEYWORDS for name in ("mysql", "redshift"))
    unlisted = ["AUTOINCREMENT", "NOTHING", "NOTNULL", "RAISE", "RETURNING", "TRANSACTION"]  # SQLite's
    words = set(Tokenizer.KEYWORDS).union(Parser.NO_PAREN_FUNCTION_PARSERS, *reserved, unlisted)
    return frozenset(word.upper() for word in words)
