"""The result of `top_rules`: rules in order, each with its training figures."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Self, overload

from rulesure._text import percent, plural, printable, tabulate
from rulesure.learners.sets import as_set
from rulesure.rules import Condition, Rule, RuleModel
from rulesure.table import Value
from rulesure.table.examples import Examples

if TYPE_CHECKING:
    import polars as pl

_SEARCHES = {"exact": "exact search", "beam": "beam search", "kora": "KORA"}


@dataclass(frozen=True, slots=True)
class ScoredRule:
    """A rule and its training figures. Counts are sums of sample weights where there were any."""

    rule: Rule
    score: float
    covered: float
    correct: float  # covered rows of the rule's class
    precision: float
    recall: float
    lift: float

    @classmethod
    def of(cls, rule: Rule, score: float, label: int, totals: Sequence[float]) -> Self:
        covered, correct = sum(rule.counts), rule.counts[label]
        precision, recall = correct / covered, correct / totals[label]
        return cls(rule, score, covered, correct, precision, recall, recall * sum(totals) / covered)

    @property
    def conditions(self) -> tuple[Condition, ...]:
        return self.rule.conditions

    def __str__(self) -> str:
        return str(self.rule)


@dataclass(frozen=True, slots=True, repr=False)
class TopRules(Sequence[ScoredRule]):
    """A sequence of `ScoredRule`, best first. A slice is a `TopRules` too."""

    rules: tuple[ScoredRule, ...]
    target_class: Value
    criterion: str
    search: str
    complete: bool  # False if the time limit stopped the search
    _table: dict[str, Any] = field(hash=False)  # what a `RuleModel` knows of its table
    _examples: Examples = field(compare=False)

    @property
    def notices(self) -> tuple[str, ...]:
        return self._table["notices"]

    def __len__(self) -> int:
        return len(self.rules)

    @overload
    def __getitem__(self, position: int) -> ScoredRule: ...
    @overload
    def __getitem__(self, position: slice) -> Self: ...
    def __getitem__(self, position: int | slice) -> ScoredRule | Self:
        return replace(self, rules=self.rules[position]) if isinstance(position, slice) else self.rules[position]

    def to_frame(self) -> "pl.DataFrame":
        """One row a rule."""
        import polars as pl

        figures = {"score": "score", "rows": "covered"} | {n: n for n in ("correct", "precision", "recall", "lift")}
        return pl.DataFrame(
            [
                pl.Series("rule", map(str, self), pl.String),
                pl.Series("n_conditions", [len(rule.conditions) for rule in self], pl.Int64),
                *(
                    pl.Series(f"training_{title}", [getattr(rule, name) for rule in self], pl.Float64)
                    for title, name in figures.items()
                ),
            ]
        )

    def to_model(self) -> RuleModel:
        """The rules as a set, which answers `target_class` where any fires. It can be certified and saved."""
        rules = (scored.rule for scored in self)
        return as_set(rules, {self.target_class}, self._examples, self._table).fitted_on(self._examples)

    def __str__(self) -> str:
        table = self._table
        subject = self.target_class if table["target"] is None else f"{table['target']} = {self.target_class}"
        found = f"The best {plural(len(self), 'rule')}" if self else "No rules"
        total, own = sum(table["counts"]), table["counts"][table["classes"].index(self.target_class)]
        lines = [
            f"{found} for {subject} by {self.criterion}, from {_SEARCHES[self.search]}.",
            f"The class has {_count(own)} of {_count(total)} training rows ({percent(own / total)}).",
        ]
        if self:
            rows = [
                [
                    f"{r.score:#.4g}",
                    f"{_count(r.correct)}/{_count(r.covered)}",
                    *map(percent, (r.precision, r.recall)),
                    r,
                ]
                for r in self
            ]
            header = [[*["training"] * 4, ""], [self.criterion, "right/fires", "precision", "recall", "rule"]]
            warning = "The search chose these rules on the same rows, so expect less of them on new ones."
            lines += ["", *tabulate([*header, *rows], "rrrrl"), "", warning]
        return "\n".join(map(printable, [*lines, *(f"Note: {notice}." for notice in self.notices)]))

    def __repr__(self) -> str:
        return f"<TopRules: {plural(len(self), 'rule')} for {self.target_class!r} by {self.criterion}>"

    def _repr_pretty_(self, printer: Any, _cycle: bool) -> None:
        printer.text(str(self))


def _count(weight: float) -> str:
    return f"{round(weight, 1):,}"
