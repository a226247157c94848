"""Readable rules from a table, fast, each with a figure that still holds on new data.

Names are imported on first use, so that a program pays only for the parts that it calls.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from rulesure import theory, validation
    from rulesure.errors import Notice, RulesureError
    from rulesure.learners.voting import RuleVotingClassifier
    from rulesure.rules import Certificate, Condition, Rule, RuleModel, load
    from rulesure.table.files import read_table
    from rulesure.trust.certified import CertifiedClassifier

__version__ = "0.1.0"

__all__ = [
    "Certificate",
    "CertifiedClassifier",
    "Condition",
    "Notice",
    "Rule",
    "RuleModel",
    "RuleVotingClassifier",
    "RulesureError",
    "load",
    "read_table",
    "theory",
    "validation",
]

_HOMES = {
    "errors": ("Notice", "RulesureError"),
    "learners.voting": ("RuleVotingClassifier",),
    "rules": ("Certificate", "Condition", "Rule", "RuleModel", "load"),
    "table.files": ("read_table",),
    "trust.certified": ("CertifiedClassifier",),
}


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'rulesure' has no attribute {name!r}")
    home = next((module for module, names in _HOMES.items() if name in names), None)
    return import_module(f"rulesure.{name}") if home is None else getattr(import_module(f"rulesure.{home}"), name)


def __dir__() -> list[str]:
    return __all__
