"""Complete cross-validation: how much a learning method overfits, measured over all splits of a table or many.

See docs/validation.md. Each name is imported on first use, since some need Numba and others scikit-learn.
"""

from typing import TYPE_CHECKING

from rulesure._lazy import lazy_names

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

_HOMES = {
    "ComplexitySearch": "complexity",
    "CrossValidation": "result",
    "NeighborsCV": "neighbors",
    "Selection": "selection",
    "Splits": "splits",
    "complete_cv": "complete",
    "neighbors_cv": "neighbors",
    "selection_cv": "selection",
}

__getattr__, __dir__ = lazy_names(__name__, _HOMES)
