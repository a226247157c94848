"""A plot as SVG that can stand inside HTML: it takes the page's font and ink, and styles nothing outside itself."""

import io
import re
import threading
from typing import Any

import matplotlib
from markupsafe import Markup
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure

from rulesure.report import plots

_INK = "#010203"  # stands for the colour of the text around the plot
_STYLE: dict[Any, Any] = {
    "svg.fonttype": "none",
    "font.family": "DejaVu Sans",
    "font.size": 10,
    **dict.fromkeys(["text.color", "axes.labelcolor", "xtick.labelcolor", "ytick.labelcolor"], _INK),
    **dict.fromkeys(["axes.edgecolor", "xtick.color", "ytick.color"], "#858c96"),
}
# In points. Fixed margins, because a layout engine draws everything twice.
_WIDTH, _HEIGHT, _LEFT, _RIGHT, _BELOW, _LEGEND_LINE = 370, 170, 52, 12, 38, 14
_CLEAN_UP = {
    r"(?s)^.*?<svg[^>]*>|<style.*?</style>|<metadata>.*?</metadata>": "",
    r'(?<=<g) id="[^"]*"': "",
    r"font-family: [^;\"]*;? ?|(?<=\d\.\d\d)\d+(?![^<>]*</text>)": "",
    r"(?<=[>\s])\s+": "",
    "\n": " ",
    _INK: "currentColor",
}
_one_at_a_time = threading.Lock()  # Matplotlib's settings are global, and these are in force only while it draws


def inline_svg(name: str, *arguments: Any, title: str, left: int = _LEFT, **options: Any) -> Markup:
    """Draw `plots.<name>`, the same bytes whatever the user's settings. `title` is read to those who cannot see it."""
    with _one_at_a_time, matplotlib.rc_context():
        matplotlib.rcdefaults()
        matplotlib.rcParams.update(_STYLE | {"svg.hashsalt": name})
        figure = Figure()
        ax = getattr(plots, name)(*arguments, ax=figure.add_axes((0, 0, 1, 1)), **options)
        handles, labels = ax.get_legend_handles_labels()
        height = _BELOW + _HEIGHT + _LEGEND_LINE * ((len(handles) + 1) // 2) + 10
        figure.set_size_inches(_WIDTH / 72, height / 72)
        ax.set_position((left / _WIDTH, _BELOW / height, 1 - (left + _RIGHT) / _WIDTH, _HEIGHT / height))
        if ax.get_legend() is not None:
            ax.get_legend().remove()
            spacing = {"borderpad": 0, "borderaxespad": 0, "columnspacing": 1.6, "labelspacing": 0.45}
            figure.legend(handles, labels, loc="upper left", ncols=2, frameon=False, fontsize=9.5, **spacing)
        figure.set_frameon(False)
        ax.patch.set_visible(False)
        FigureCanvasSVG(figure).print_svg(drawing := io.StringIO(), metadata={"Date": None})
    svg = drawing.getvalue()
    for pattern, replacement in _CLEAN_UP.items():
        svg = re.sub(pattern, replacement, svg)
    return Markup('<svg viewBox="0 0 {} {}" role="img" aria-label="{}">').format(_WIDTH, height, title) + Markup(svg)
