"""Readable rules from a table, fast, each with a figure that still holds on new data.

Names are imported on first use, so that a program pays only for the parts that it calls.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from rulesure import report, theory, validation
    from rulesure.errors import Notice, RulesureError
    from rulesure.learners.kora import KoraClassifier
    from rulesure.learners.lists import RuleListClassifier
    from rulesure.learners.top import list_terms, top_rules
    from rulesure.learners.trees import RuleTreeClassifier
    from rulesure.learners.voting import RuleVotingClassifier
    from rulesure.rules import Certificate, Condition, Rule, RuleModel, load
    from rulesure.rules.batches import predict_file
    from rulesure.rules.syntax import parse_rules
    from rulesure.table.files import read_table
    from rulesure.trust.audit import audit
    from rulesure.trust.certified import CertifiedClassifier
    from rulesure.trust.certify import certify
    from rulesure.trust.decay import find_decay
    from rulesure.trust.files.recheck import certify_file
    from rulesure.trust.miner import RuleMiner

__version__ = "0.1.0"

__all__ = [
    "Certificate",
    "CertifiedClassifier",
    "Condition",
    "KoraClassifier",
    "Notice",
    "Rule",
    "RuleListClassifier",
    "RuleMiner",
    "RuleModel",
    "RuleTreeClassifier",
    "RuleVotingClassifier",
    "RulesureError",
    "audit",
    "certify",
    "certify_file",
    "find_decay",
    "list_terms",
    "load",
    "parse_rules",
    "predict_file",
    "read_table",
    "report",
    "theory",
    "top_rules",
    "validation",
]

_HOMES = {
    "errors": ("Notice", "RulesureError"),
    "learners.kora": ("KoraClassifier",),
    "learners.lists": ("RuleListClassifier",),
    "learners.trees": ("RuleTreeClassifier",),
    "learners.top": ("list_terms", "top_rules"),
    "learners.voting": ("RuleVotingClassifier",),
    "rules": ("Certificate", "Condition", "Rule", "RuleModel", "load"),
    "table.files": ("read_table",),
    "rules.batches": ("predict_file",),
    "rules.syntax": ("parse_rules",),
    "trust.audit": ("audit",),
    "trust.certify": ("certify",),
    "trust.decay": ("find_decay",),
    "trust.files.recheck": ("certify_file",),
    "trust.miner": ("RuleMiner",),
    "trust.certified": ("CertifiedClassifier",),
}


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'rulesure' has no attribute {name!r}")
    home = next((module for module, names in _HOMES.items() if name in names), None)
    return import_module(f"rulesure.{name}") if home is None else getattr(import_module(f"rulesure.{home}"), name)


def __dir__() -> list[str]:
    return __all__
