"""Rules and models as plain data."""

from rulesure.rules.certificate import Certificate, ClassFigures, Estimate, Performance, RuleFigures
from rulesure.rules.cutoff import rarer_of_two
from rulesure.rules.evaluation import ColumnType
from rulesure.rules.model import RuleModel
from rulesure.rules.rule import Condition, Rule
from rulesure.rules.storage import load

__all__ = [
    "Certificate",
    "ClassFigures",
    "ColumnType",
    "Condition",
    "Estimate",
    "Performance",
    "Rule",
    "RuleFigures",
    "RuleModel",
    "load",
    "rarer_of_two",
]
