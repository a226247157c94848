"""Which rows may count as independent evidence: groups kept whole, and the latest rows held out."""

from collections.abc import Callable, Iterable
from typing import NamedTuple, Protocol

import numpy as np

from rulesure._arguments import Stream, generator
from rulesure.errors import RulesureError
from rulesure.rules import Condition, RuleModel
from rulesure.rules.evaluation import check_condition, prepare
from rulesure.table import Column
from rulesure.table.examples import Examples
from rulesure.trust.copies import collapse_copies


class Evidence(Protocol):
    """Rows to measure a model on, which need not fit in memory."""

    @property
    def n_units(self) -> int:
        """About how many of them are independent; no fewer, if they are all of a table's rows."""

    def parts(self, model: RuleModel) -> "Iterable[HeldRows]":
        """All of them, with at least the columns that the model uses. No part is empty."""


class HeldRows(NamedTuple):
    """Evidence in memory."""

    rows: Examples
    units: np.ndarray | slice  # the independent ones: all, or a random one of each group

    @property
    def independent(self) -> Examples:
        return self.rows if isinstance(self.units, slice) else self.rows[self.units]

    @property
    def n_units(self) -> int:
        return len(self.rows if isinstance(self.units, slice) else self.units)

    def parts(self, model: RuleModel) -> "list[HeldRows]":
        return [self]


class Division(NamedTuple):
    """A table as the rows to search and the rows to measure on."""

    train: Examples
    evidence: Evidence
    n_rows: int  # of the whole table
    notices: list[str]
    remember: Callable[[RuleModel], RuleModel]  # gives the model that was measured last its table's `Source`


def divide(given: Examples, holdout: float, seed: int) -> Division:
    """With no holdout, the independent rows are both searched and measured on."""
    examples, notices = collapse_copies(given)
    random = generator(seed, Stream.HOLDOUT)
    if holdout:
        train, evidence = hold_out(examples, holdout, random)
    else:
        train = (evidence := as_evidence(examples, random)).independent
    return Division(train, evidence, len(examples), notices, lambda model: model.fitted_on(given))


def hold_out(examples: Examples, share: float, random: np.random.Generator) -> tuple[Examples, HeldRows]:
    """The rows to search and the rows to measure on. The draw sees neither labels nor features."""
    groups = _group_codes(examples)
    n_groups = groups.max() + 1
    held = (random.permutation(n_groups) < max(1, round(share * n_groups)))[groups]
    train = ~held
    if examples.time is not None:
        late = latest_rows(examples.time.values, share)
        # A group with rows on both sides of the cut keeps those of one side, as drawn.
        straddles = np.isin(groups, groups[late]) & np.isin(groups, groups[~late])
        train, held = ~late & (train | ~straddles), late & (held | ~straddles)
    if not train.any() or not held.any():
        raise too_few(examples, share)
    return examples[np.flatnonzero(train)], as_evidence(examples[np.flatnonzero(held)], random)


def too_few(examples: Examples, share: float) -> RulesureError:
    what = "times" if examples.time is not None else "groups" if examples.groups is not None else "rows"
    return RulesureError(f"the table has too few different {what} to hold out {share:.0%} of them")


def as_evidence(examples: Examples, random: np.random.Generator) -> HeldRows:
    if examples.groups is None:
        return HeldRows(examples, slice(None))
    order = random.permutation(len(examples))
    return HeldRows(examples, np.sort(order[np.unique(_group_codes(examples)[order], return_index=True)[1]]))


def is_later(time: Column, moment: str | int | float) -> np.ndarray:
    after = Condition(time.name, ">", moment)
    check_condition(after, {after.column: time.kind})
    return prepare(after, time)(slice(None))


def _group_codes(examples: Examples) -> np.ndarray:
    groups = examples.groups
    if groups is None:
        return np.arange(len(examples))
    # Numbered by first appearance, which is the same whichever library the column came from.
    _, first, codes = np.unique(groups.values, return_index=True, return_inverse=True)
    return first.argsort().argsort()[codes]


def latest_rows(times: np.ndarray, share: float) -> np.ndarray:
    """The latest rows, as near to the share as equal times staying together allows."""
    moments, counts = np.unique(times, return_counts=True)
    if len(moments) == 1:
        return np.zeros(len(times), bool)
    after = len(times) - np.cumsum(counts)[:-1]
    return times > moments[np.abs(after - share * len(times)).argmin()]
