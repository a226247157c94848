"""The growth audit: how much a rule search overfits on a table, and whether the table holds rules at all."""

from rulesure.trust.audit.auditor import audit
from rulesure.trust.audit.result import Audit

__all__ = ["Audit", "audit"]
