"""Draws results, and computes nothing. See docs/reports.md.

Each name is imported on first use: a page needs Jinja2, and only a plot needs Matplotlib.
"""

from typing import TYPE_CHECKING

from rulesure._lazy import lazy_names

if TYPE_CHECKING:
    from rulesure.report import plots
    from rulesure.report.page import notebook_view, write_report
    from rulesure.report.run import Run

__all__ = ["Run", "notebook_view", "plots", "write_report"]

_HOMES = {"Run": "run", "notebook_view": "page", "plots": None, "write_report": "page"}

__getattr__, __dir__ = lazy_names(__name__, _HOMES)
