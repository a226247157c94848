"""Readable rules from a table, fast, each with a figure that still holds on new data."""

from typing import TYPE_CHECKING

from rulesure._lazy import lazy_names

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

__version__ = "0.2.0"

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
    "Certificate": "rules",
    "CertifiedClassifier": "trust.certified",
    "Condition": "rules",
    "KoraClassifier": "learners.kora",
    "Notice": "errors",
    "Rule": "rules",
    "RuleListClassifier": "learners.lists",
    "RuleMiner": "trust.miner",
    "RuleModel": "rules",
    "RuleTreeClassifier": "learners.trees",
    "RuleVotingClassifier": "learners.voting",
    "RulesureError": "errors",
    "audit": "trust.audit",
    "certify": "trust.certify",
    "certify_file": "trust.files.recheck",
    "find_decay": "trust.decay",
    "list_terms": "learners.top",
    "load": "rules",
    "parse_rules": "rules.syntax",
    "predict_file": "rules.batches",
    "read_table": "table.files",
    "report": None,
    "theory": None,
    "top_rules": "learners.top",
    "validation": None,
}

__getattr__, __dir__ = lazy_names(__name__, _HOMES)
