"""Why no rule passed, and what it would take."""

from collections.abc import Sequence

import numpy as np

from rulesure._text import plural
from rulesure.rules import RuleFigures, RuleModel
from rulesure.rules.text import at_least, percent
from rulesure.theory.binomial import binomial_low
from rulesure.trust.figures import Tally
from rulesure.trust.judges import Trial

_GROWTH = np.geomspace(1.2, 1e4, 100)


def explain_failure(
    tried: RuleModel, trials: Sequence[Trial], tally: Tally, min_precision: float | None, n_rows: int, *, held_out: bool
) -> tuple[str, ...]:
    """Sentences on the candidate that came nearest. `n_rows` is the size of the whole table."""
    if not trials:
        return ("The search found no candidate: no condition singles out rows of the class.",)
    bases = [tally.counts[tried.classes.index(rule.label)] / tally.n_rows for rule in tried.rules]
    bars = [max(base, min_precision or 0) for base in bases]
    best = int(np.argmax([trial.figures.precision_low - bar for trial, bar in zip(trials, bars, strict=True)]))
    rule, figures, bar = tried.rules[best], trials[best].figures, bars[best]

    rows, label = ("held-out row", "estimate") if held_out else ("row", "training")
    goal = f"the {percent(bar)} asked for" if bar == min_precision else f"the base rate of {percent(bar)}"
    opening = f"The best candidate for {rule.label} was {rule}."
    if figures.precision is None:
        return opening, f"It covers no {rows}; it is too rare to test with this many rows."
    precision = f"{percent(figures.precision)} ({label})"
    result = f"It is right on {figures.correct:,} of {plural(figures.covered, rows)}: {precision}."
    if figures.precision <= bar:
        return opening, result, f"That is not above {goal}, so more rows are unlikely to help."
    why = f"That supports only {at_least(figures.precision_low)}, which does not clear {goal}."
    if figures.precision_low > bar:
        why = f"Chance can explain its lead over {goal}."
    return opening, result, why, _rows_needed(figures, bar, n_rows)


def _rows_needed(figures: RuleFigures, bar: float, n_rows: int) -> str:
    lows = binomial_low(successes=figures.correct * _GROWTH, trials=figures.covered * _GROWTH, delta=figures.delta)
    if not (lows > bar).any():
        return "No realistic number of rows would certify it."
    needed = int(float(f"{n_rows * _GROWTH[np.argmax(lows > bar)]:.2g}"))
    return f"If that precision is real, about {needed:,} rows would certify it (estimate); the table has {n_rows:,}."
