"""What `predict` computes, as steps of named expressions. Each rule is evaluated once."""

import bisect
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rulesure.rules.answers import added_names
from rulesure.rules.cutoff import Cutoff
from rulesure.rules.evaluation import ColumnType
from rulesure.rules.export.conditions import Conditions
from rulesure.rules.export.language import Language
from rulesure.rules.export.names import WorkingNames
from rulesure.rules.model import RuleModel
from rulesure.rules.scoring import LEAST_EXPONENT, SCORE_UNIT, outcomes
from rulesure.rules.wording import title
from rulesure.table.column import Value

_UNITS = round(1 / SCORE_UNIT)
_ROUNDING = 1.000000000001  # more than two implementations of a softmax differ by


@dataclass(frozen=True, kw_only=True, slots=True)
class ExportOptions:
    """Those that every language takes. docs/export.md describes them."""

    probabilities: bool = True
    rule_columns: bool = False
    cutoff: float | None = None
    target_class: Value | None = None
    prefix: str = ""


class Program:
    """A model in a language: `notes` for its head, `steps` by title, and the `answers` that follow from the steps.

    A step refers only to the names of earlier steps, and only the first reads the table.
    """

    def __init__(
        self,
        model: RuleModel,
        language: Language,
        options: ExportOptions,
        *,
        beside: Collection[str] | None = None,
        fits: Callable[[str], object] | None = None,
    ) -> None:
        self._model, self._language, probabilities = model, language, options.probabilities
        known = [*(column.name for column in model.columns), *filter(None, [model.target])]
        self._names = WorkingNames([*known, *(beside or ())])
        self.steps: dict[str, dict[str, str]] = {}
        self.notes = [title(model) + ".", f"Written by rulesure from the model {model.fingerprint}."]
        self._cutoff = Cutoff.of(model, options.cutoff, options.target_class)

        conditions = Conditions(model, language, self._names)
        tests = [conditions.of(rule) for rule in model.rules]
        self._add("inputs", conditions.inputs)
        flags = []
        if options.rule_columns:
            one, zero = language.constant(1), language.constant(0)
            flags = self._step("rules", [(f"rule_{n}", language.choose(t, one, zero)) for n, t in enumerate(tests, 1)])
            tests = [language.test(flag, "in", (1,)) for flag in flags]

        if model.kind != "vote":
            prediction, shares = self._first_match(tests, probabilities)
        elif len(model.classes) == 2:
            prediction, shares = self._vote_of_two(tests, probabilities)
        else:
            prediction, shares = self._vote_of_many(tests, probabilities)
        names = added_names(
            model,
            known if beside is None else beside,
            probabilities=probabilities,
            rule_columns=options.rule_columns,
            prefix=options.prefix,
            fits=fits,
        )
        self.answers = dict(zip(names, [language.typed(prediction, model.classes), *shares, *flags], strict=True))
        if self._cutoff:
            level, chosen = self._cutoff
            self.notes.append(f"The answer is {model.classes[chosen]} exactly where its probability reaches {level}.")
        if probabilities:
            self.notes.append(f"The probabilities are in the order {', '.join(map(str, model.classes))}.")
        if columns := conditions.minding_blanks(model.rules):
            self.notes.append(f"Load gaps as nulls in {', '.join(columns)}: here '', '?' and 'NA' are categories.")
        self.notes += [f"Note: {notice.removesuffix('.')}." for notice in model.notices]

    def _add(self, title: str, step: dict[str, str]) -> None:
        if step:
            self.steps[title] = step

    def _step(self, title: str, wishes: Sequence[tuple[str, str]]) -> list[str]:
        """Add a step, and return what refers to each of its expressions."""
        step = {self._names.new(wish): expression for wish, expression in wishes}
        self._add(title, step)
        return [self._language.refer(name) for name in step]

    def _first_match(self, tests: list[str], probabilities: bool) -> tuple[str, list[str]]:
        model, language = self._model, self._language
        positions, shares = outcomes(model)
        if self._cutoff:
            positions = self._cutoff.answers(shares)
        *labels, default = (model.classes[position] for position in positions)
        self.notes.append(f"The first rule that fires answers. Where none does, the answer is {default}.")
        notes = [f"rule {number}: {label}" for number, label in enumerate(labels, 1)]
        first = language.first(list(zip(tests, notes, strict=True)), f"otherwise: {default}")
        (rule,) = self._step("decision", [("rule", first)])
        columns = shares.T.tolist() if probabilities else []
        prediction = language.look_up(rule, [*labels, default])
        return prediction, [language.typed(language.look_up(rule, column), column) for column in columns]

    def _vote_of_two(self, tests: list[str], probabilities: bool) -> tuple[str, list[str]]:
        """One score is enough: the second class's lead."""
        model, language, points = self._model, self._language, _Points.of(self._model)
        first, second = model.classes
        signed = [p if rule.label == second else -p for rule, p in zip(model.rules, points.rules, strict=True)]
        votes = [(tests[n], signed[n], f"rule {n + 1}: {rule.label}") for n, rule in enumerate(model.rules)]
        lead = language.points(points.start[1] - points.start[0], votes, wide=points.wide)
        (score,) = self._step("scores", [("score", lead)])
        self.notes.append(f"The score is the log odds of {second} against {first}, {points.unit}.")

        if self._cutoff:
            wins = language.test(score, ">=", _least_lead(model, self._cutoff, points.scale))
        else:
            wins = language.test(score, ">", 0)
        prediction = language.choose(wins, language.constant(second), language.constant(first))
        if not probabilities:
            return prediction, []
        (odds,) = self._step("odds", [("odds", language.exp(score, points.scale, limited=points.extreme))])
        return prediction, [f"1 / (1 + {odds})", f"{odds} / (1 + {odds})"]

    def _vote_of_many(self, tests: list[str], probabilities: bool) -> tuple[str, list[str]]:
        model, language, points = self._model, self._language, _Points.of(self._model)
        votes: dict[Value, list[tuple[str, int, str]]] = {label: [] for label in model.classes}
        for n, rule in enumerate(model.rules):
            votes[rule.label].append((tests[n], points.rules[n], f"rule {n + 1}"))
        sums = [
            language.points(start, votes[c], wide=points.wide) for c, start in zip(votes, points.start, strict=True)
        ]
        scores = self._step("scores", [(f"score_{label}", sum_) for label, sum_ in zip(votes, sums, strict=True)])
        self.notes.append(f"The highest score wins, the first class on a tie. Scores are {points.unit}.")

        cases, highest = list(zip(scores, model.classes, strict=True)), [("top", language.greatest(scores))]
        if self._cutoff:
            del cases[self._cutoff.position]
            highest.append(("top_of_others", language.greatest([score for score, _ in cases])))
        tops = self._step("tops", highest)
        prediction = language.match(tops[-1], cases)
        if not (probabilities or self._cutoff):
            return prediction, []

        odds = [language.exp(f"{score} - {tops[0]}", points.scale, limited=points.extreme) for score in scores]
        (total,) = self._step("totals", [("total", language.total(odds))])
        shares = [f"{term} / {total}" for term in odds]
        if self._cutoff:
            chosen = self._cutoff.position
            self.notes.append(f"The factor {_ROUNDING} keeps rounding from dropping a row that is on the cut-off.")
            reaches = language.test(f"{shares[chosen]} * {_ROUNDING}", ">=", self._cutoff.level)
            prediction = language.choose(reaches, language.constant(model.classes[chosen]), prediction)
        return prediction, shares if probabilities else []


class _Points(NamedTuple):
    """A vote's biases and weights as whole numbers of `1 / scale`, the coarsest power of ten that keeps them exact."""

    start: list[int]
    rules: list[int]
    scale: int

    @classmethod
    def of(cls, model: RuleModel) -> "_Points":
        start = [round(bias / SCORE_UNIT) for bias in model.bias or ()]
        rules = [round(rule.weight / SCORE_UNIT) for rule in model.rules]
        step = next(10**k for k in range(9, -1, -1) if not any(units % 10**k for units in (*start, *rules)))
        return cls([units // step for units in start], [units // step for units in rules], _UNITS // step)

    @property
    def unit(self) -> str:
        return "in whole points" if self.scale == 1 else f"in points of 1/{self.scale}"

    @property
    def _reach(self) -> int:
        """No score, and no difference of two, is larger."""
        return 2 * max(map(abs, self.start)) + sum(self.rules)

    @property
    def wide(self) -> bool:
        return self._reach >= 2**31

    @property
    def extreme(self) -> bool:
        return self._reach > -LEAST_EXPONENT * self.scale


def _least_lead(model: RuleModel, cutoff: Cutoff, scale: int) -> int:
    """The fewest points by which the second of two classes must lead for `predict` to answer it under a cut-off.

    The model itself is asked, so that the database's rounding of a probability has no say.
    """
    bare = model.replace(rules=(), columns=(ColumnType("x", "number"),), certificate=None)

    def second_wins(lead: int) -> bool:
        trial = bare.replace(bias=(0.0, lead / scale))
        return cutoff.answers(trial.predict_proba(np.zeros((1, 1))))[0] == 1

    limit = (1 - LEAST_EXPONENT) * scale  # beyond it, the probabilities no longer change
    lead = bisect.bisect_left(range(-limit, limit + 1), True, key=second_wins) - limit
    return lead if -limit < lead <= limit else 2**62 * (1 if lead > 0 else -1)
