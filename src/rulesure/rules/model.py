"""A fitted model as plain data. Prediction, text and JSON all derive from it."""

import hashlib
import os
from typing import TYPE_CHECKING, Any, Literal

import msgspec
import numpy as np

from rulesure.errors import RulesureError
from rulesure.rules.certificate import Certificate
from rulesure.rules.cutoff import Cutoff
from rulesure.rules.evaluation import ColumnType, check_condition
from rulesure.rules.rule import MAX_COUNT, Record, Rule
from rulesure.rules.scoring import FirstMatchScorer, Scorer, VoteScorer
from rulesure.rules.source import Source
from rulesure.table.column import Kind, Value, spell
from rulesure.table.examples import Examples

if TYPE_CHECKING:
    import polars as pl


class RuleModel(Record, frozen=True, kw_only=True):
    """Rules, and how they combine into an answer.

    In a *list*, a *tree* and a *set*, the first rule that fires answers, and `otherwise` where none does. The
    probabilities are the smoothed training shares of that rule, or of the rows that no rule covers. A tree's rules
    are its leaves from left to right, and every possible row is in exactly one of them.

    In a *vote*, a class's score is its `bias` plus the weights of its rules that fire. The highest score wins, the
    first class on a tie, and the probabilities are the softmax of the scores.

    Methods take any table and find its columns by name. An array must have all of `columns`, in order.
    """

    kind: Literal["vote", "list", "tree", "set"] = "vote"
    target: str | None = None
    classes: tuple[Value, ...]
    counts: tuple[int | float, ...]  # training rows of each class; sums of sample weights where there were any
    class_weights: tuple[float, ...] | None = None
    columns: tuple[ColumnType, ...]
    named_columns: bool = True  # False for a model fitted on an array, whose columns are known by position
    bias: tuple[float, ...] | None = None  # of a vote
    otherwise: Value | None = None  # of the other kinds
    otherwise_counts: tuple[int | float, ...] | None = None
    rules: tuple[Rule, ...]
    source: Source | None = None
    notices: tuple[str, ...] = ()
    certificate: Certificate | None = None  # dropped if it was made for other rules

    def __post_init__(self) -> None:
        n_classes, kinds = len(self.classes), self.column_kinds
        if n_classes < 2 or len(set(map(spell, self.classes))) < n_classes or len(set(map(type, self.classes))) > 1:
            raise RulesureError("a model needs two or more different classes of one type")
        if any(type(label) is int and not -(2**63) <= label < 2**64 for label in self.classes):
            raise RulesureError("a class is a whole number of more than 64 bits")
        if len(kinds) < len(self.columns):
            raise RulesureError("two of the model's columns have one name")
        for name, least in ("bias", -1e6), ("counts", 0), ("otherwise_counts", 0), ("class_weights", 1e-300):
            numbers = getattr(self, name)
            if numbers is not None and (len(numbers) != n_classes or not all(least <= n < MAX_COUNT for n in numbers)):
                raise RulesureError(f"{name} must hold one finite number a class, none below {least:g}")
        classes = set(self.classes)
        if self.kind == "vote" and (self.bias is None or max(self.bias) > 1e6):
            raise RulesureError("a vote needs a bias for each class, none above a million")
        if self.kind != "vote" and (self.bias is not None or self.otherwise not in classes):
            raise RulesureError(f"a {self.kind} has no bias, and needs a class to answer otherwise")
        if not sum(self.counts):
            raise RulesureError("the class counts are all 0")
        for rule in self.rules:
            if rule.label not in classes or len(rule.counts) not in (0, n_classes):
                raise RulesureError(f"the class or counts of the rule {rule} do not match the model's classes")
            for condition in rule.conditions:
                check_condition(condition, kinds)
        if self.certificate is not None:
            if self.certificate.fingerprint != self.fingerprint:
                msgspec.structs.force_setattr(self, "certificate", None)
            elif len(self.certificate.rules) != len(self.rules):
                raise RulesureError("the certificate does not have one entry a rule")

    @property
    def n_conditions(self) -> int:
        """A threshold counts one, an interval two, and a list of values one."""
        return sum(len(rule.conditions) for rule in self.rules)

    @property
    def default(self) -> Value:
        """The answer where no rule fires."""
        if self.bias is None:
            assert self.otherwise is not None
            return self.otherwise
        return self.classes[self.bias.index(max(self.bias))]

    @property
    def commonest(self) -> Value:
        """The class with the most training rows."""
        return self.classes[self.counts.index(max(self.counts))]

    @property
    def column_kinds(self) -> dict[str, Kind]:
        return {column.name: column.kind for column in self.columns}

    @property
    def used_columns(self) -> tuple[ColumnType, ...]:
        used = {condition.column for rule in self.rules for condition in rule.conditions}
        return tuple(column for column in self.columns if column.name in used)

    @property
    def fingerprint(self) -> str:
        """A digest of everything that decides an answer."""
        rules = [(rule.conditions, rule.label, float(rule.weight)) for rule in self.rules]
        columns = [(column.name, column.kind) for column in self.used_columns]
        decisive: list[Any] = [self.kind, self.classes, list(map(float, self.bias or ())), self.default, rules, columns]
        if self.kind in ("list", "tree"):  # their probabilities come from these
            numbers = [self.class_weights, self.counts, self.otherwise_counts, *(rule.counts for rule in self.rules)]
            decisive.append([list(map(float, row or ())) for row in numbers])
        return hashlib.sha256(msgspec.json.encode(decisive)).hexdigest()[:32]

    def replace(self, **changes: Any) -> "RuleModel":
        """A copy with other fields, such as `rules`. A change to what it answers drops the certificate."""
        return RuleModel(**msgspec.structs.asdict(self) | changes)

    def reads_by_name(self, names: list[str] | None) -> bool:
        """Whether a table with these column names is matched by name, and not by position."""
        return names is not None and (self.named_columns or {column.name for column in self.columns} <= set(names))

    def fitted_on(self, examples: Examples) -> "RuleModel":
        """A copy that can recognise these rows, and so refuse to be certified on them."""
        return self.replace(
            source=(self.source or Source()).and_also(examples, [column.name for column in self.used_columns])
        )

    def to_text(self) -> str:
        """The rules as `with_rules` and `parse_rules` read them: one a line, with its class and weight."""
        from rulesure.rules.syntax import write_rules

        return write_rules(self)

    def with_rules(self, text: str) -> "RuleModel":
        """A model of the same columns and classes with the rules in the text. An edit drops the certificate."""
        from rulesure.rules.syntax import edit

        return edit(self, text)

    def recounted(self, X: Any, y: Any) -> "RuleModel":
        """A list or tree with its counts, and so its probabilities, from these rows. The rules and classes stay."""
        from rulesure.rules.counts import recounted

        return recounted(self, X, y)

    def cover(self, X: Any) -> np.ndarray:
        """Whether each rule fires on each row: rows x rules."""
        return self.scorer(X).cover()

    def decides(self, X: Any) -> np.ndarray:
        """Whether each rule has a say on each row: every rule that fires in a vote, and otherwise only the first."""
        if self.kind == "vote":
            return self.cover(X)
        return FirstMatchScorer(self, X).deciders()[:, None] == np.arange(len(self.rules))

    def predict(self, X: Any, *, cutoff: float | None = None, target_class: Value | None = None) -> np.ndarray:
        """Each row's class. With a `cutoff`, `target_class` is answered exactly where its probability reaches it.

        `target_class` defaults to the rarer of two classes.
        """
        scorer, cut = self.scorer(X), Cutoff.of(self, cutoff, target_class)
        return self.class_array().take(scorer.answers() if cut is None else cut.answers(scorer.probabilities()))

    def predict_proba(self, X: Any) -> np.ndarray:
        """Rows x classes, in the order of `classes`."""
        return self.scorer(X).probabilities()

    def explain(self, X: Any) -> "pl.DataFrame":
        """Each row's `prediction`, its `probability`, the `rules` that have a say and the `reason` in words."""
        from rulesure.rules.frames import explanations

        return explanations(self, X)

    def to_frame(self) -> "pl.DataFrame":
        """One row a rule."""
        from rulesure.rules.frames import rules_frame

        return rules_frame(self)

    def to_sql(self, *, table: str = "my_table", dialect: str = "sqlite", **options: Any) -> str:
        """A SELECT of the table's columns, the `prediction` and the probabilities.

        The dialects are sqlite, postgres, duckdb, mysql, spark, bigquery and snowflake. The options, in docs/export.md,
        are `probabilities`, `rule_columns`, `cutoff`, `target_class`, `prefix`, `keep` and `fold_case`.
        """
        from rulesure.rules.export.sql import to_sql

        return to_sql(self, table=table, dialect=dialect, **options)

    def to_python(self, **options: Any) -> str:
        """A module whose `predict(row)` needs only the standard library. The first five options of `to_sql` apply."""
        from rulesure.rules.export.python import to_python

        return to_python(self, **options)

    def to_polars(self, **options: Any) -> "pl.Expr":
        """The `prediction` and probabilities as one Polars expression: a struct to unnest. Options as `to_python`."""
        from rulesure.rules.export.polars import to_polars

        return to_polars(self, **options)

    def to_markdown(self) -> str:
        """The model and its certificate, for a wiki or a pull request."""
        from rulesure.rules.export.markdown import to_markdown

        return to_markdown(self)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model as JSON; the file appears whole or not at all."""
        from rulesure.rules.storage import save

        save(self, path)

    def scorer(self, X: Any, *, n_jobs: int | None = None) -> Scorer:
        return (VoteScorer if self.kind == "vote" else FirstMatchScorer)(self, X, n_jobs)

    def class_array(self) -> np.ndarray:
        return np.array(self.classes, object if isinstance(self.classes[0], str) else None)

    def __str__(self) -> str:
        from rulesure.rules.text import model_lines

        return "\n".join(model_lines(self))

    def __repr__(self) -> str:
        return f"<RuleModel: {self.kind} of {len(self.rules)} rules, {self.n_conditions} conditions>"

    def _repr_html_(self) -> str:
        from rulesure.report import notebook_view

        return notebook_view(self)

    def _repr_pretty_(self, printer: Any, _cycle: bool) -> None:
        printer.text(str(self))
