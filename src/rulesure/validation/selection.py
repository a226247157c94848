"""How much picking the best of many candidates overfits.

The method under test picks the candidate with the fewest errors on a split's training rows. Candidates with equal
errors on every row are one error vector; vectors are kept in the order of their error counts.
"""

from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np

from rulesure._progress import progress_bar
from rulesure._threads import Threads
from rulesure.errors import RulesureError
from rulesure.validation import bitsets, connectivity
from rulesure.validation.candidates import error_matrix
from rulesure.validation.result import CrossValidation, Outcomes
from rulesure.validation.splits import Splits, ranges

TIE_RULES = ("optimistic", "random", "pessimistic")

_BATCH_WORDS = 1 << 15  # of splits, which stay in the cache while the vectors pass by
_BATCH_COUNTS = 1 << 18
_ROUND = 32  # batches between two merges of their tallies


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Selection(CrossValidation):
    """The cross-validation of "pick the fewest training errors". `mean_test_error` is the honest estimate.

    The family is known in full, so the bounds count all of its distinct error vectors, and hold for sampled splits too.
    """

    ties: str
    names: list[str]
    candidate_errors: np.ndarray  # each candidate's error rate on all rows
    pick_probability: np.ndarray  # each candidate's share of the splits
    mean_test_error_by_ties: dict[str, float]
    vectors: np.ndarray  # the distinct error vectors, as in `bitsets`

    @property
    def winner(self) -> int:
        """The position of the first candidate with the fewest errors on all rows."""
        return int(self.candidate_errors.argmin())

    @property
    def apparent_error(self) -> float:
        """The winner's error on the rows that it was picked on: a training figure."""
        return float(self.candidate_errors.min())

    @property
    def optimism(self) -> float:
        """How far the apparent error is below the honest estimate."""
        return self.mean_test_error - self.apparent_error

    @property
    def shatter_coefficient(self) -> int:
        """How many distinct error vectors the candidates have."""
        return len(self.vectors)

    @property
    def bounds_hold(self) -> bool:
        return not self.grouped

    def connectivity_bound(self, eps: Any, *, inclusive: bool = False) -> Any:
        """The splitting-connectivity bound on Q(eps), for any tie rule. It is never above the layered bound."""
        return connectivity.connectivity_bound(
            **self._sizes, errors=self._counted_errors, links=self._links, eps=eps, inclusive=inclusive
        )

    def summary(self, eps: Any = None) -> dict[str, Any]:
        own = ("apparent_error", "optimism", "ties", "mean_test_error_by_ties", "shatter_coefficient")
        candidates = zip(self.names, self.candidate_errors.tolist(), self.pick_probability.tolist(), strict=True)
        return {
            "winner": self.names[self.winner],
            **{name: getattr(self, name) for name in own},
            **super().summary(eps),
            "candidates": [{"name": name, "error": error, "pick_probability": won} for name, error, won in candidates],
        }

    @property
    def _theory_figures(self) -> list[str]:
        return [*super()._theory_figures, "connectivity_bound"]

    @property
    def _counted_errors(self) -> np.ndarray:
        return bitsets.sizes(self.vectors)

    @cached_property
    def _links(self) -> np.ndarray:
        return connectivity.count_links(self.vectors, self._counted_errors)


def selection_cv(
    errors: Any,
    y: Any = None,
    *,
    train_size: float = 0.5,
    n_splits: int = 10_000,
    ties: str = "random",
    tolerance: float | None = None,
    cutoff: float | None = None,
    groups: Any = None,
    random_state: Any = 0,
    n_jobs: int | None = None,
    progress: bool | None = None,
) -> Selection:
    """Pick the best candidate on each split's training rows, and measure it on the others.

    `errors` is rows x candidates, 1 where a candidate errs. Given the target `y` it holds predictions instead: labels;
    amounts, which err if they miss by `tolerance` or more; or scores, which from `cutoff` up predict the later of two
    labels in sorted order. No candidate may have been fitted on these rows.

    Among candidates tied on the training rows, `ties` takes one at "random", or one with the fewest ("optimistic") or
    most ("pessimistic") test errors. What is left to chance is averaged, not drawn. `n_jobs` is a number of threads.
    """
    if ties not in TIE_RULES:
        raise RulesureError(f"ties must be 'optimistic', 'random' or 'pessimistic', not {ties!r}")
    names, flags = error_matrix(errors, y, tolerance, cutoff)
    splits = Splits(len(flags), train_size=train_size, n_splits=n_splits, groups=groups, random_state=random_state)
    family, vector_of = _distinct(bitsets.pack(flags))

    n_vectors, n_words = family.vectors.shape
    batches = ranges(len(splits), min(_BATCH_WORDS // n_words, _BATCH_COUNTS // n_vectors, 4096))
    tallies: list[_Tally] = []
    threads = Threads(n_jobs)
    with progress_bar("Splits", len(splits), show=progress) as update:
        for first in range(0, len(batches), _ROUND):
            this_round = batches[first : first + _ROUND]
            tallies = [_merge(tallies + threads.map(partial(_pick, family, splits, ties), this_round))]
            update(this_round[-1].stop)
    outcomes, picks, test_errors = tallies[0]

    return Selection(
        n_rows=len(flags),
        n_splits=len(splits),
        exact=splits.exact,
        grouped=groups is not None,
        outcomes=outcomes,
        local_errors=family.errors[picks > 0],
        ties=ties,
        names=names,
        candidate_errors=family.errors[vector_of] / len(flags),
        pick_probability=(picks / family.copies)[vector_of] / len(splits),
        mean_test_error_by_ties=dict(zip(TIE_RULES, (test_errors / len(splits)).tolist(), strict=True)),
        vectors=family.vectors,
    )


class _Family(NamedTuple):
    vectors: np.ndarray
    errors: np.ndarray
    copies: np.ndarray  # candidates that have each vector


class _Tally(NamedTuple):
    outcomes: Outcomes
    picks: np.ndarray  # splits won by each vector
    test_errors: np.ndarray  # the sum of the test error rates under each tie rule


def _distinct(sets: np.ndarray) -> tuple[_Family, np.ndarray]:
    """The family of the candidates' error vectors, and each candidate's place in it."""
    as_bytes = sets.view(f"V{sets.shape[1] * 8}").ravel()
    _, first, inverse, copies = np.unique(as_bytes, return_index=True, return_inverse=True, return_counts=True)
    errors = bitsets.sizes(sets)[first]
    order = np.argsort(errors, kind="stable")
    return _Family(sets[first[order]], errors[order], copies[order]), np.argsort(order)[inverse]


def _pick(family: _Family, splits: Splits, ties: str, numbers: range) -> _Tally:
    train_sets = splits.batch(numbers).train_sets
    counts = np.empty((len(numbers), len(family.vectors)), np.int32)
    bitsets.count_common(train_sets, family.vectors, counts)
    fewest = counts.min(axis=1)

    # One entry for each vector that ties for the best of a split; within a split, by rising test errors.
    split, vector = np.divmod(np.flatnonzero(counts == fewest[:, None]), counts.shape[1])
    train_rows, train_errors = bitsets.sizes(train_sets)[split], fewest[split].astype(np.int64)
    test_errors = family.errors[vector] - train_errors
    bounds = np.searchsorted(split, np.arange(len(numbers) + 1))
    eligible: dict[str, Any] = {
        "optimistic": test_errors == test_errors[bounds[:-1]][split],
        "random": True,
        "pessimistic": test_errors == test_errors[bounds[1:] - 1][split],
    }
    chances = {}
    for rule in TIE_RULES:
        candidates = family.copies[vector] * eligible[rule]
        chances[rule] = candidates / np.bincount(split, candidates)[split]

    rates = test_errors / (splits.n_rows - train_rows)
    return _Tally(
        _merge_outcomes(Outcomes(train_rows, train_errors, test_errors, chances[ties])),
        np.bincount(vector, chances[ties], len(family.vectors)),
        np.array([(rates * chances[rule]).sum() for rule in TIE_RULES]),
    )


def _merge(tallies: list[_Tally]) -> _Tally:
    outcomes, picks, test_errors = zip(*tallies, strict=True)
    joined = Outcomes(*map(np.concatenate, zip(*outcomes, strict=True)))
    return _Tally(_merge_outcomes(joined), np.sum(picks, axis=0), np.sum(test_errors, axis=0))


def _merge_outcomes(outcomes: Outcomes) -> Outcomes:
    """Equal outcomes as one entry, and none of weight 0."""
    keys, weights = np.array(outcomes[:3])[:, outcomes.weight > 0], outcomes.weight[outcomes.weight > 0]
    order = np.lexsort(keys)
    keys = keys[:, order]
    starts = np.flatnonzero(np.diff(keys, prepend=-1).any(axis=0))
    return Outcomes._make([*keys[:, starts], np.add.reduceat(weights[order], starts)])
