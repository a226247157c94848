"""Answering one class wherever its probability reaches a level."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from rulesure._arguments import share
from rulesure.errors import RulesureError
from rulesure.table import Value
from rulesure.table.labels import find_class

if TYPE_CHECKING:
    from rulesure.rules.model import RuleModel


class Cutoff(NamedTuple):
    level: float
    position: int  # of the class, among the model's

    @classmethod
    def of(cls, model: "RuleModel", cutoff: float | None, target_class: Value | None) -> "Cutoff | None":
        """A user's two arguments, checked; None if neither was given."""
        if cutoff is None and target_class is None:
            return None
        if target_class is None and len(model.classes) > 2:
            raise RulesureError("with more than two classes, a cutoff needs the class that it applies to")
        position = rarer_of_two(model.counts) if target_class is None else find_class(model.classes, target_class)
        return cls(share("cutoff", cutoff), position)

    def answers(self, probabilities: np.ndarray) -> np.ndarray:
        """Each row's class, as a position: this one where it reaches the level, and otherwise the likeliest other."""
        level, chosen = self
        others = np.delete(probabilities, chosen, axis=1).argmax(axis=1)
        return np.where(probabilities[:, chosen] >= level, chosen, others + (others >= chosen))


def rarer_of_two(counts: Sequence[float] | np.ndarray) -> int:
    """The position of the class that is meant where none is named. On a tie it is the second."""
    return int(counts[1] <= counts[0])
