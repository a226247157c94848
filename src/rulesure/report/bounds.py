"""The answers of `rulesure bound`, as text or JSON. `--help` loads this module, so the rest is imported on use."""

import math
from collections.abc import Sequence
from decimal import ROUND_CEILING, Context, Decimal
from fractions import Fraction
from typing import Any, NamedTuple


class Figure(NamedTuple):
    """One line of an answer. `fields` is what its JSON holds."""

    title: str
    text: str
    label: str  # guarantee, estimate, or exact: the value of a formula, which says nothing of a table
    fields: dict[str, Any]


def write_figures(as_json: bool, given: dict[str, Any], *figures: Figure) -> None:
    """The JSON repeats what was `given`."""
    from rulesure._text import tabulate
    from rulesure.report.terminal import write, write_json

    if as_json:
        fields = {name: float(value) if isinstance(value, Fraction) else value for name, value in given.items()}
        write_json(fields | {name: value for figure in figures for name, value in figure.fields.items()})
    else:
        write(*tabulate([(figure.title, figure.text, f"({figure.label})") for figure in figures], "lrl"))


def write_lengths(rows: Sequence[Any], *, as_json: bool) -> None:
    """The rows of `theory.length_table`."""
    from rulesure._text import tabulate
    from rulesure.report.terminal import write, write_json

    if as_json:
        write_json({"rows": [row._asdict() for row in rows]})
        return
    heading = [
        ["", "", "", "published formula", "Theorem 1.4", "exact Gamma"],
        ["capacity", "eps", "eta", *(f"({length_label(formula)})" for formula in rows[0]._fields[3:])],
    ]
    cells = [[row.capacity, f"{row.eps:g}", f"{row.eta:g}", *(f"{size:,}" for size in row[3:])] for row in rows]
    write("Train rows for P[gap > eps] <= eta", "", *tabulate([*heading, *cells], "rrrrrr"))


def length_label(formula: str) -> str:
    return "guarantee" if formula == "vc" else "estimate"  # the search for "exact" is tested, not proved


def probability(name: str, title: str, log: float, exact: Fraction | None) -> Figure:
    figure = from_log(name, title, log, "exact")
    if exact is None:
        return figure
    # Decimal writes integers of any length, which str refuses to do.
    fraction = "/".join(str(Decimal(part)) for part in exact.as_integer_ratio())
    return figure._replace(text=f"{fraction} = {figure.text}", fields=figure.fields | {f"exact_{name}": fraction})


def from_log(name: str, title: str, log: float, label: str) -> Figure:
    """A figure that may be beyond a float's range, and is then still printed from its logarithm."""
    value = math.exp(log) if log < 709 else math.inf
    text = f"{value:.6g}"
    if 700 < abs(log) < math.inf:
        exponent, rest = divmod(log / math.log(10), 1)
        digits, carry = f"{10**rest:.2e}".split("e")
        text = f"{digits}e{int(exponent) + int(carry):+}"
    return Figure(title, text, label, {name: value, f"log_{name}": log})


def growth(title: str, size: int) -> Figure:
    figure = from_log("growth", title, math.log(size), "exact")
    text = f"{size:,}" if size < 10**30 else figure.text
    return figure._replace(text=text, fields=figure.fields | {"growth": size if size < 2**1024 else None})


def count(name: str, title: str, number: int, label: str) -> Figure:
    return Figure(title, f"{number:,}" if number >= 0 else "none", label, {name: number})


def upper_limit(name: str, title: str, rate: float, chance: Fraction) -> Figure:
    """Printed rounded up, so that it stays one."""
    shown = Context(prec=6, rounding=ROUND_CEILING).create_decimal(str(rate))
    text = f"{shown:g}" + " (says nothing)" * (rate >= 1)
    return Figure(f"{title} {confidence(chance)}, at most", text, "guarantee", {name: rate})


def event(eps: Fraction, inclusive: bool = False) -> str:
    return f"P[gap {'>=' if inclusive else '>'} {as_typed(eps)}]"


def confidence(chance: Fraction) -> str:
    if chance > 1e-8:
        return f"with confidence {float(100 - 100 * chance):.10g}%"
    return f"but for a chance {as_typed(chance)}"


def as_typed(share: Fraction) -> str:
    return str(float(share)) if Fraction(str(float(share))) == share else str(share)
