"""Draws results, and computes nothing. See docs/reports.md.

Each name is imported on first use: a page needs Jinja2, and only a plot needs Matplotlib.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from rulesure.report import plots
    from rulesure.report.page import notebook_view, write_report
    from rulesure.report.run import Run

__all__ = ["Run", "notebook_view", "plots", "write_report"]

_MODULES = {"Run": "run", "notebook_view": "page", "write_report": "page"}


def __getattr__(name: str) -> Any:
    if name == "plots":
        return import_module(f"{__name__}.plots")
    if name in _MODULES:
        return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
