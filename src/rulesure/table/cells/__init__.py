"""What the text in a file's cells means. Fitting and scoring parse by the same rules."""

from rulesure.table.cells.interpreter import Interpreter, parse_column
from rulesure.table.cells.words import unify_labels

__all__ = ["Interpreter", "parse_column", "unify_labels"]
