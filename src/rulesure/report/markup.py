"""The templates, and the one way by which text gets into them: made printable, then escaped."""

import re
from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from rulesure._text import at_least, at_most, fraction, magnitude, percent, plural, points, printable
from rulesure.report.run import spell_option

_TOKENS = re.compile(r"""("(?:[^"]|"")*"|'(?:[^']|'')*'| AND )""")
_LONGEST_WORD = 24  # quoted text up to this long is never broken, as it would be at a hyphen


@cache
def templates() -> Environment:
    environment = Environment(
        loader=PackageLoader("rulesure.report"),
        autoescape=True,
        finalize=lambda value: value if isinstance(value, Markup) else printable(value),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "at_least": at_least,
        "at_most": at_most,
        "fraction": lambda pair: fraction(*pair),
        "grouped": "{:,}".format,
        "magnitude": magnitude,
        "of": _part_of,
        "option": spell_option,
        "percent": lambda share: percent(share if share == share else None),  # NaN is a figure of no rules
        "plural": plural,
        "points": points,
        "rule": _rule,
    }
    return environment


def _part_of(value: float, end: float) -> str:
    """A length or a position on a track that runs to `end`."""
    return f"{100 * min(value / end, 1) if end else 0:.2f}%"


def _rule(rule: str) -> Markup:
    """The very same characters, set so that lines break between conditions and no quoted text reorders the rest."""

    def mark(token: str) -> Markup:
        if token == " AND ":
            return Markup('</span> <span class="rs-test"><i>AND</i> ')
        if not token.startswith(("'", '"')):
            return escape(token)
        return Markup('<bdi class="rs-word">{}</bdi>' if len(token) <= _LONGEST_WORD else "<bdi>{}</bdi>").format(token)

    tokens = map(mark, _TOKENS.split(printable(rule)))
    return Markup('<code class="rs-rule"><span class="rs-test">{}</span></code>').format(Markup().join(tokens))
