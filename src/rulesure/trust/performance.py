"""A model as a classifier, on labelled rows that played no part in making it."""

import numpy as np
from scipy.special import ndtri

from rulesure._arguments import Stream, generator
from rulesure.rules import ClassFigures, Estimate, Performance, RuleModel
from rulesure.rules.scoring import Scorer
from rulesure.table.examples import Examples
from rulesure.theory.binomial import binomial_high, binomial_low

_LEAST_PROBABILITY = 1e-15
_RANKED_CELLS = 2**22  # probabilities that are kept for the AUC


class Scores:
    """Sums over any number of rows, in bounded memory. Only the log loss uses weights."""

    def __init__(self, model: RuleModel) -> None:
        self._model, self._losses, self._ranking = model, _Losses(model), _Ranking(len(model.classes))
        self._by_class = np.zeros((3, len(model.classes)), np.int64)  # rows, answers and right answers

    def add(self, scorer: Scorer, rows: Examples) -> None:
        probabilities, answers, truth = scorer.probabilities(), scorer.answers(), rows.labels.codes
        for counts, codes in zip(self._by_class, (truth, answers, truth[truth == answers]), strict=True):
            counts += np.bincount(codes, minlength=len(counts))
        self._losses.add(probabilities, truth, rows.weights)
        self._ranking.add(probabilities, truth, self._by_class[0])

    def performance(self, delta: float, error_delta: float) -> Performance:
        """Intervals are at the level `delta`, and the error's bound at `error_delta`."""
        actual, predicted, right = self._by_class.tolist()
        classes = [
            ClassFigures(label, n, *(_proportion(hits, trials, delta) if trials else None for trials in (answered, n)))
            for label, n, answered, hits in zip(self._model.classes, actual, predicted, right, strict=True)
        ]
        n_rows, n_errors = sum(actual), sum(actual) - sum(right)
        log_loss, constant_log_loss, gain = self._losses.estimate(n_rows, delta)
        return Performance(
            n_errors=n_errors,
            error_high=float(binomial_high(successes=n_errors, trials=n_rows, delta=error_delta)),
            error=_proportion(n_errors, n_rows, delta),
            constant_error=1 - actual[self._model.classes.index(self._model.commonest)] / n_rows,
            auc=_auc(*self._ranking.sample(), delta),
            classes=tuple(classes),
            log_loss=log_loss,
            constant_log_loss=constant_log_loss,
            log_loss_gain=gain,
        )


def _proportion(successes: int, trials: int, delta: float) -> Estimate:
    low, high = (float(f(successes=successes, trials=trials, delta=delta / 2)) for f in (binomial_low, binomial_high))
    return Estimate(successes / trials, low, high)


class _Losses:
    """The log loss of the model and of the constant answer, under the weights that the model was fitted with."""

    def __init__(self, model: RuleModel) -> None:
        self._class_weights = np.array(model.class_weights or np.ones(len(model.classes)))
        shares = np.where(np.array(model.counts) > 0, model.counts, 0.5) * self._class_weights
        self._constant = -np.log(shares / shares.sum()) if model.rules else None
        self._sums, self._largest_gain = np.zeros(6), 0.0

    def add(self, probabilities: np.ndarray, truth: np.ndarray, weights: np.ndarray | None) -> None:
        weights = self._class_weights.take(truth) * (1.0 if weights is None else weights)
        own = -np.log(np.maximum(probabilities[np.arange(len(truth)), truth], _LEAST_PROBABILITY))
        gains = (own if self._constant is None else self._constant.take(truth)) - own
        weighted = weights * gains
        products = (weights, own), (weights, weights), (weights, weighted), (weighted, weighted)
        self._sums += weights.sum(), weighted.sum(), *(np.einsum("i,i", *pair) for pair in products)
        self._largest_gain = max(self._largest_gain, np.abs(gains).max())

    def estimate(self, n_rows: int, delta: float) -> tuple[float, float, Estimate]:
        """The model's, the constant answer's, and the second less the first."""
        weight, gain, own, squared_weights, crossed, squared_gains = self._sums.tolist()
        gain, own = gain / weight, own / weight
        squares = max(0.0, squared_gains - 2 * gain * crossed + gain**2 * squared_weights)
        spread = np.sqrt(squares * n_rows / max(1, n_rows - 1)) / weight
        # Rows that all gain alike have no spread, so it is taken to be at least what one more row could change.
        margin = float(-ndtri(delta / 2) * max(spread, self._largest_gain / n_rows))
        return own, own + gain, Estimate(gain, gain - margin, gain + margin)


class _Ranking:
    """The rows' probabilities: all of them while they are few, and then an equal random quota of each class."""

    def __init__(self, n_classes: int) -> None:
        self._most_rows, self._rates = _RANKED_CELLS // n_classes, np.ones(n_classes)
        self._random = generator(0, Stream.RANKING)
        self._parts: list[tuple[np.ndarray, ...]] = []

    def add(self, probabilities: np.ndarray, truth: np.ndarray, counts: np.ndarray) -> None:
        """`counts` are the rows of each class so far."""
        if counts.sum() > self._most_rows:
            self._rates = np.minimum(1, self._most_rows / len(counts) / np.maximum(counts, 1))
        self._parts.append(self._thinned(probabilities, truth, self._random.random(len(truth))))
        if sum(len(part[0]) for part in self._parts) > 1.5 * self._most_rows:
            self._parts = [self._thinned(*part) for part in self._parts]

    def sample(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Probabilities, classes, and how many rows each stands for."""
        probabilities, truth, _ = map(np.concatenate, zip(*(self._thinned(*part) for part in self._parts), strict=True))
        return probabilities, truth, 1 / self._rates[truth]

    def _thinned(self, probabilities: np.ndarray, truth: np.ndarray, keys: np.ndarray) -> tuple[np.ndarray, ...]:
        kept = np.flatnonzero(keys < self._rates.take(truth))
        return probabilities.take(kept, axis=0), truth[kept], keys[kept]


def _auc(probabilities: np.ndarray, truth: np.ndarray, weights: np.ndarray, delta: float) -> Estimate | None:
    """The mean AUC of each class that occurs against the rest, with DeLong's interval on the logit scale."""
    occurring = np.flatnonzero(np.bincount(truth))
    if len(occurring) < 2:
        return None
    compared = occurring[1:] if probabilities.shape[1] == 2 else occurring
    auc, influence = 0.0, np.zeros(len(truth))
    for label in compared:
        own = truth == label
        shares = weights / np.where(own, weights[own].sum(), weights[~own].sum())
        _, rank = np.unique(probabilities[:, label], return_inverse=True)
        ours, theirs = (np.bincount(rank[side], shares[side], rank.max() + 1) for side in (own, ~own))
        # For each row, the share of the other side that it is rightly ordered against.
        beaten = np.where(own, (np.cumsum(theirs) - theirs / 2)[rank], (1 - np.cumsum(ours) + ours / 2)[rank])
        value = beaten[own].mean()
        auc += value / len(compared)
        influence += (beaten - value) * shares / len(compared)
    auc = min(1.0, round(float(auc), 10))
    if auc in (0.0, 1.0):  # no spread to measure: each row of the smaller side is one success, or failure
        fewest = int(np.bincount(truth)[occurring].min())
        return _proportion(fewest * int(auc), fewest, delta)
    factor = np.exp(min(50.0, -ndtri(delta / 2) * np.sqrt(np.square(influence).sum()) / (auc * (1 - auc))))
    return Estimate(auc, float(auc / (auc + (1 - auc) * factor)), float(auc / (auc + (1 - auc) / factor)))
