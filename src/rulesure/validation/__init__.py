"""Complete cross-validation: how much a learning method overfits, measured over all splits of a table or many.

See docs/validation.md. Each name is imported on first use, since some need Numba and others scikit-learn.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from rulesure.validation.complete import complete_cv
    from rulesure.validation.complexity import ComplexitySearch
    from rulesure.validation.neighbors import NeighborsCV, neighbors_cv
    from rulesure.validation.result import CrossValidation
    from rulesure.validation.selection import Selection, selection_cv
    from rulesure.validation.splits import Splits

__all__ = [
    "ComplexitySearch",
    "CrossValidation",
    "NeighborsCV",
    "Selection",
    "Splits",
    "complete_cv",
    "neighbors_cv",
    "selection_cv",
]

_MODULES = {
    "ComplexitySearch": "complexity",
    "CrossValidation": "result",
    "NeighborsCV": "neighbors",
    "Selection": "selection",
    "Splits": "splits",
    "complete_cv": "complete",
    "neighbors_cv": "neighbors",
    "selection_cv": "selection",
}


def __getattr__(name: str) -> Any:
    if name in _MODULES:
        return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
