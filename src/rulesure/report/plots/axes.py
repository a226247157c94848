"""What the plots share: colours, axes, and labels in which users' text stays text."""

import math
from collections.abc import Sequence
from functools import cache
from typing import Any

from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ft2font import FT2Font
from matplotlib.ticker import FixedLocator, FuncFormatter, MaxNLocator, NullLocator

from rulesure._text import printable
from rulesure.errors import RulesureError

# As in result.css. Each is legible on white and on black, and no plot tells its lines apart by colour alone.
GREY, BLUE, GREEN, VIOLET, ORANGE = "#858c96", "#3079d8", "#14967d", "#9467d8", "#dd7a12"
COLOURS = {"training": GREY, "estimate": BLUE, "guarantee": GREEN}

_LONGEST_LABEL = 48
_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def prepare(ax: Axes | None, *, x: str = "", y: str = "", lines: int = 0) -> Axes:
    """The axis with its titles. A new figure has room for so many `lines` of labels."""
    if ax is None:
        ax = Figure(figsize=(8, 1.6 + 0.3 * lines) if lines else (6.4, 4), layout="constrained").add_subplot()
    ax.spines[["top", "right"]].set_visible(False)
    ax.set(xlabel=x, ylabel=y)
    return ax


def needs(result: Any, attribute: str, what: str) -> Any:
    if (value := getattr(result, attribute, None)) is None:
        raise RulesureError(f"this plot needs {what}")
    return value


def legend(ax: Axes, **options: Any) -> Axes:
    if ax.get_legend_handles_labels()[0]:
        ax.legend(frameon=False, fontsize="small", **options)
    return ax


def in_hundredths(axis: Axis, suffix: str = "%") -> None:
    """Shares as percentages, or their differences as points."""
    axis.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5, 10]))
    axis.set_major_formatter(FuncFormatter(lambda share, _: f"{round(100 * share, 9) + 0:g}{suffix}".replace("-", "−")))


def in_wholes(axis: Axis) -> None:
    axis.set_major_locator(MaxNLocator(7, steps=[1, 2, 5, 10], integer=True, min_n_ticks=1))


def in_powers(ax: Axes, side: str, low: float, high: float) -> None:
    """A logarithmic axis that spans these values. Matplotlib's own ticks need its formula parser, which is slow."""
    first, last = math.floor(math.log10(low)), math.ceil(math.log10(min(high, 1e250)))
    last, axis = max(last, first + 1), getattr(ax, f"{side}axis")
    step = math.ceil((last - first) / 7)
    ax.set(**{f"{side}scale": "log", f"{side}lim": (10.0**first, 10.0**last)})
    axis.set_major_locator(FixedLocator([10.0**power for power in range(first, last + 1) if power % step == 0]))
    axis.set_major_formatter(FuncFormatter(lambda value, _: _power(round(math.log10(value)))))
    axis.set_minor_locator(NullLocator())


def _power(power: int) -> str:
    return f"{10.0**power:,g}" if -3 <= power <= 3 else "10" + str(power).translate(_RAISED)


def name_lines(ax: Axes, names: Sequence[object]) -> None:
    """Label the lines 0, 1, 2... from the top. Nothing in a name is read as a formula, or drawn as an empty box."""
    own = font_manager.FontProperties()
    first, families = font_manager.findfont(own), dict.fromkeys(own.get_family())

    def spell(character: str) -> str:
        if _has(first, character):
            return character
        if (family := _family_with(character)) is None:
            return character.encode("unicode_escape").decode()
        families[family] = None
        return character

    labels = ["".join(map(spell, printable(name)[: _LONGEST_LABEL + 1])) for name in names]
    labels = [label if len(label) <= _LONGEST_LABEL else f"{label[: _LONGEST_LABEL - 3]}..." for label in labels]
    ax.set_yticks(range(len(labels)), labels, size="small", parse_math=False, usetex=False, fontfamily=list(families))
    ax.set_ylim(max(len(labels), 1) - 0.4, -0.6)
    ax.tick_params(axis="y", length=0)


def _has(path: str, character: str) -> bool:
    return bool(font_manager.get_font(path).get_char_index(ord(character)))


@cache
def _family_with(character: str) -> str | None:
    """An installed family whose regular font has the character."""
    return next((name for name, characters in _regular_fonts().items() if ord(character) in characters), None)


@cache
def _regular_fonts() -> dict[str, frozenset[int]]:
    regular = (font for font in font_manager.fontManager.ttflist if (font.style, font.weight) == ("normal", 400))
    # Matplotlib's last resort has every character, as a box; and its TeX fonts put other shapes at their codes.
    names = sorted({font.name for font in regular if not font.name.startswith(("Last Resort", "cm", "STIXNonUni"))})
    paths = {name: font_manager.findfont(font_manager.FontProperties(family=[name])) for name in names}
    return {name: frozenset(FT2Font(path).get_charmap()) for name, path in paths.items()}
