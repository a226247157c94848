"""The miner's candidates on trial: which pass, and for a class with none, why not and what it would take."""

import numpy as np

from rulesure._text import at_least, percent, plural
from rulesure.rules import RuleModel
from rulesure.table import Value
from rulesure.theory.binomial import binomial_high
from rulesure.trust.figures import Tally
from rulesure.trust.judges import Counts, Judge
from rulesure.trust.rows import Evidence

_GROWTH = np.geomspace(1.05, 1000, 100)
_MOST_ROWS = 10**9


class Trial:
    def __init__(self, tried: RuleModel, evidence: Evidence, judge: Judge, min_precision: float | None) -> None:
        self._tried, self._judge, self._wanted = tried, judge, min_precision or 0.0
        self._tally, self._allowances = Tally(tried, evidence), judge.allowances(tried)
        self.figures = [self._tally.rule(position, allowance) for position, allowance in enumerate(self._allowances)]
        self.passes = [bool(self._passes(position, np.ones(1))[0]) for position in range(len(tried.rules))]

    def _passes(self, position: int, growth: np.ndarray) -> np.ndarray:
        """Whether a rule passes on `growth` times as many rows, all shares staying as they are."""
        figures, label = self.figures[position], self._tried.rules[position].label
        of_class = self._tally.counts[self._tried.classes.index(label)]
        missed, wrong = of_class - figures.correct, figures.covered - figures.correct
        cells = [figures.correct, wrong, missed, self._tally.n_rows - of_class - wrong]
        correct, wrong, missed, rest = np.rint(np.outer(cells, growth)).astype(np.int64)
        counts = Counts(correct, correct + wrong, correct + missed, correct + wrong + missed + rest)
        limits = self._allowances[position].limit(counts.correct, counts.covered)
        return (limits >= self._wanted) & self._judge.reliable(counts, limits, len(self.figures))

    def explain(self, label: Value, n_rows: int, *, promising: bool) -> list[str]:
        """Sentences on a class's best candidate. `n_rows` is the size of the whole table.

        A search is `promising` if it met a rule whose lead over the base rate is more than its own luck explains.
        """
        own = [position for position, rule in enumerate(self._tried.rules) if rule.label == label]
        if not own:
            return [f"The search found no candidate for {label}: no condition singles out its rows."]
        best = max(own, key=lambda position: self.figures[position].precision_low)
        figures, held_out = self.figures[best], not self._judge.pays_by_length
        bar = max(self._tally.counts[self._tried.classes.index(label)] / self._tally.n_rows, self._wanted)
        goal = f"the {percent(bar)} asked for" if bar == self._wanted else f"the base rate of {percent(bar)}"
        rows, kind = ("held-out row", "estimate") if held_out else ("row", "training")

        opening = f"No rule for {label} passed. The best candidate was {self._tried.rules[best]}."
        if figures.precision is None:
            return [opening, f"It covers no {rows}; it is too rare to test with this many rows."]
        counted = f"{figures.correct:,} of {plural(figures.covered, rows)}"
        result = f"It is right on {counted}: {percent(figures.precision)} ({kind})."
        if binomial_high(successes=figures.correct, trials=figures.covered, delta=0.05) < bar:
            return [opening, result, f"That is clearly below {goal}, so more rows are unlikely to help it."]
        if figures.precision <= bar:
            return [opening, result, f"That is not above {goal}, and these rows cannot say how many more would help."]
        if not held_out and not promising:
            return [opening, result, "A search of this size finds such a lead by chance."]
        why = f"That supports only {at_least(figures.precision_low)}, which does not clear {goal}."
        if figures.precision_low > bar:
            why = f"Chance can explain its lead over {goal}."
        return [opening, result, why, self._rows_needed(best, n_rows)]

    def _rows_needed(self, position: int, n_rows: int) -> str:
        growth = _GROWTH[_GROWTH * self._tally.n_rows < _MOST_ROWS]
        if not (passes := self._passes(position, growth)).any():
            return "No realistic number of rows would certify it."
        needed = int(float(f"{n_rows * growth[passes.argmax()] * 1.05:.2g}"))
        return (
            f"If that precision is real, about {needed:,} rows would certify it (estimate); the table has {n_rows:,}."
        )
