"""Complete cross-validation of any scikit-learn estimator."""

import hashlib
from functools import partial
from typing import Any

import numpy as np
from sklearn import config_context, get_config
from sklearn.base import clone, is_classifier, is_regressor
from sklearn.utils import get_tags

from rulesure._arguments import positive
from rulesure.errors import RulesureError
from rulesure.validation import inputs
from rulesure.validation.result import CrossValidation, Outcomes
from rulesure.validation.runner import run_splits
from rulesure.validation.splits import Batch, Splits


def complete_cv(
    estimator: Any,
    X: Any,
    y: Any,
    *,
    train_size: float = 0.5,
    n_splits: int = 1000,
    tolerance: float | None = None,
    groups: Any = None,
    random_state: Any = 0,
    n_jobs: int | None = None,
    scheduler: str | None = None,
    progress: bool | None = None,
) -> CrossValidation:
    """Fit an estimator on every split of a table, or on `n_splits` random ones if there are more.

    A regressor needs a `tolerance`: it errs where it misses by that much or more. `train_size` is a share or a count,
    of the groups if there are `groups`. Training rows come in table order, and each `random_state` of the estimator
    that is None is set to one fixed seed, so the result is the same for any `n_jobs` and on a Dask `scheduler`.
    """
    if isinstance(estimator, type) or not (hasattr(estimator, "predict") and hasattr(estimator, "__sklearn_tags__")):
        raise RulesureError(
            f"estimator must be a scikit-learn estimator object that predicts, not {type(estimator).__name__}"
        )
    tolerance = None if tolerance is None else positive("tolerance", tolerance)
    if tolerance is None and is_regressor(estimator):
        raise RulesureError("a regressor needs a tolerance: the size of a miss that counts as an error")
    X, y = inputs.indexable(X), inputs.indexable(y)
    n_rows = inputs.count_rows(X, y=y)
    if y is None:
        raise RulesureError("y must have a label or a number for each row, not None")
    truth = np.asarray(y)
    inputs.refuse_missing("y", truth)
    if tolerance is not None:
        truth = inputs.as_numbers("y", truth)
    splits = Splits(n_rows, train_size=train_size, n_splits=n_splits, groups=groups, random_state=random_state)

    measure = partial(_measure, _seeded(estimator, splits.seed), X, y, truth, tolerance, get_config())
    measured = run_splits(measure, splits, n_jobs=n_jobs, scheduler=scheduler, progress=progress)
    train_rows, train_errors, errors, vectors = zip(*measured, strict=True)
    return CrossValidation(
        n_rows=n_rows,
        n_splits=len(splits),
        exact=splits.exact,
        grouped=groups is not None,
        outcomes=Outcomes(
            np.array(train_rows), np.array(train_errors), np.subtract(errors, train_errors), np.ones(len(splits))
        ),
        local_errors=np.sort(list(dict(zip(vectors, errors, strict=True)).values())),
    )


def _seeded(estimator: Any, seed: int) -> Any:
    parameters = estimator.get_params()
    unset = [name for name, value in parameters.items() if name.split("__")[-1] == "random_state" and value is None]
    return clone(estimator).set_params(**dict.fromkeys(unset, seed % 2**32))


def _measure(
    estimator: Any, X: Any, y: Any, truth: np.ndarray, tolerance: float | None, config: dict, batch: Batch
) -> list[tuple[int, int, int, bytes]]:
    """For each split: its training rows, the errors on them and on all rows, and a digest of the error vector."""
    pairwise, measured = get_tags(estimator).input_tags.pairwise, []
    with config_context(**config):
        for train, _ in batch:
            model = clone(estimator)
            try:
                model.fit(inputs.take_features(X, train, train, pairwise=pairwise), inputs.take_rows(y, train))
            except ValueError:
                # Splits are not stratified, so some may train on one class. Many classifiers refuse to answer it.
                if not (is_classifier(model) and (truth[train] == truth[train[0]]).all() and (truth != truth[0]).any()):
                    raise
                predicted = np.broadcast_to(truth[train[0]], truth.shape)
            else:
                every_row = inputs.take_features(X, np.arange(len(truth)), train, pairwise=True) if pairwise else X
                predicted = np.asarray(model.predict(every_row))
            wrong = inputs.mistakes(predicted, truth, tolerance)
            digest = hashlib.blake2b(np.packbits(wrong).tobytes(), digest_size=16).digest()
            measured.append((len(train), int(wrong[train].sum()), int(wrong.sum()), digest))
    return measured
