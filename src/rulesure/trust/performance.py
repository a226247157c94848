"""A model as a classifier, on labelled rows that played no part in making it."""

import numpy as np
from scipy.special import ndtri

from rulesure.rules import ClassFigures, Estimate, Performance, RuleModel
from rulesure.table.examples import Examples
from rulesure.theory.binomial import binomial_high, binomial_low

_LEAST_PROBABILITY = 1e-15


def measure_performance(model: RuleModel, rows: Examples, delta: float, error_delta: float) -> Performance:
    """Intervals are at the level `delta`, the error's bound at `error_delta`. Only the log loss uses weights."""
    scorer, truth, n_rows = model.scorer(rows.table), rows.labels.codes, len(rows)
    probabilities, answers = scorer.probabilities(), scorer.answers()
    actual, predicted, right = (
        np.bincount(codes, minlength=len(model.classes)).tolist() for codes in (truth, answers, truth[truth == answers])
    )
    classes = [
        ClassFigures(label, n, *(_proportion(hits, trials, delta) if trials else None for trials in (answered, n)))
        for label, n, answered, hits in zip(model.classes, actual, predicted, right, strict=True)
    ]
    n_errors = n_rows - sum(right)
    log_loss, constant_log_loss, gain = _log_losses(model, probabilities, truth, rows.weights, delta)
    return Performance(
        n_errors=n_errors,
        error_high=float(binomial_high(successes=n_errors, trials=n_rows, delta=error_delta)),
        error=_proportion(n_errors, n_rows, delta),
        constant_error=1 - actual[np.argmax(model.counts)] / n_rows,
        auc=_auc(probabilities, truth, delta),
        classes=tuple(classes),
        log_loss=log_loss,
        constant_log_loss=constant_log_loss,
        log_loss_gain=gain,
    )


def _proportion(successes: int, trials: int, delta: float) -> Estimate:
    low, high = (float(f(successes=successes, trials=trials, delta=delta / 2)) for f in (binomial_low, binomial_high))
    return Estimate(successes / trials, low, high)


def _log_losses(
    model: RuleModel, probabilities: np.ndarray, truth: np.ndarray, weights: np.ndarray | None, delta: float
) -> tuple[float, float, Estimate]:
    """The model's and the constant answer's, under the weights that the model was fitted with, and their difference."""
    class_weights = np.array(model.class_weights or np.ones(len(model.classes)))
    shares = np.where(np.array(model.counts) > 0, model.counts, 0.5) * class_weights
    weights = class_weights[truth] * (1.0 if weights is None else weights)
    weights /= weights.sum()
    own = -np.log(np.maximum(probabilities[np.arange(len(truth)), truth], _LEAST_PROBABILITY))
    constant = -np.log(shares / shares.sum())[truth] if model.rules else own
    gain = float((weights * (constant - own)).sum())
    spread = np.sqrt(np.square(weights * (constant - own - gain)).sum() * len(truth) / max(1, len(truth) - 1))
    # Rows that all gain alike have no spread, so it is taken to be at least what one more row could change.
    margin = float(-ndtri(delta / 2) * max(spread, np.abs(constant - own).max() / len(truth)))
    return float((weights * own).sum()), float((weights * constant).sum()), Estimate(gain, gain - margin, gain + margin)


def _auc(probabilities: np.ndarray, truth: np.ndarray, delta: float) -> Estimate | None:
    """The mean AUC of each class that occurs against the rest, with DeLong's interval on the logit scale."""
    occurring = np.flatnonzero(np.bincount(truth))
    if len(occurring) < 2:
        return None
    compared = occurring[1:] if probabilities.shape[1] == 2 else occurring
    auc, influence = 0.0, np.zeros(len(truth))
    for label in compared:
        own = truth == label
        _, rank = np.unique(probabilities[:, label], return_inverse=True)
        ours, theirs = (np.bincount(rank[side], minlength=rank.max() + 1) / side.sum() for side in (own, ~own))
        # For each row, the share of the other side that it is rightly ordered against.
        beaten = np.where(own, (np.cumsum(theirs) - theirs / 2)[rank], (1 - np.cumsum(ours) + ours / 2)[rank])
        value = beaten[own].mean()
        auc += value / len(compared)
        influence += (beaten - value) / np.where(own, own.sum(), (~own).sum()) / len(compared)
    auc = min(1.0, round(float(auc), 12))
    if auc in (0.0, 1.0):  # no spread to measure: each row of the smaller side is one success, or failure
        fewest = int(np.bincount(truth)[occurring].min())
        return _proportion(fewest * int(auc), fewest, delta)
    factor = np.exp(min(50.0, -ndtri(delta / 2) * np.sqrt(np.square(influence).sum()) / (auc * (1 - auc))))
    return Estimate(auc, float(auc / (auc + (1 - auc) * factor)), float(auc / (auc + (1 - auc) / factor)))
