"""The other learners, run by `common.Peers` in their own environment. Requests and replies are pickles on pipes."""

import os
import pickle
import sys
import time
import warnings

import numpy as np


def boomer(X, y, nominal):
    """BOOMER's fastest setting for about 30 conditions; it learns many classes as that many labels."""
    from mlrl.boosting import BoomerClassifier

    learner = BoomerClassifier(
        max_rules=16,
        shrinkage=1.0,
        feature_sampling="none",
        feature_format="dense",
        rule_induction="top-down-greedy{max_conditions=2}",
        parallel_statistic_update="false",
        feature_binning="equal-frequency{bin_ratio=0.99,min_bins=2,max_bins=32}",
        parallel_rule_refinement="true{num_preferred_threads=2}",
    )
    labels = y[:, None] if y.max() == 1 else np.eye(y.max() + 1, dtype=np.uint8)[y]
    learner.fit(X, labels, nominal_feature_indices=nominal)
    return lambda X: learner.predict(X, predict_scores=True)


def lightgbm(X, y, nominal):
    from lightgbm import LGBMClassifier

    return LGBMClassifier(verbose=-1).fit(X, y, categorical_feature=nominal).predict_proba


def rulefit(X, y, nominal):
    from imodels import RuleFitClassifier

    prepare = _dense(X, nominal)
    learner = RuleFitClassifier(max_rules=14, include_linear=False, random_state=0).fit(prepare(X), y)
    return lambda X: learner.predict_proba(prepare(X))


def stumps(X, y, nominal):
    from imodels import BoostedRulesClassifier

    prepare = _dense(X, nominal)
    learner = BoostedRulesClassifier(n_estimators=30, random_state=0).fit(prepare(X), y)
    return lambda X: learner.predict_proba(prepare(X))


def _dense(X, nominal):
    """One-hot categories and median-filled numbers, for learners that need them."""
    from sklearn.compose import make_column_transformer
    from sklearn.impute import SimpleImputer
    from sklearn.preprocessing import OneHotEncoder

    encoder = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
    return make_column_transformer((encoder, nominal), remainder=SimpleImputer(strategy="median")).fit(X).transform


held = {}


def hold(X, y, nominal, X_test):
    held.update(training=(X, y, nominal), X_test=X_test)


def fit(name):
    """Fit on the held table; returns the seconds that took."""
    start = time.perf_counter()
    held["score"] = globals()[name](*held["training"])
    return time.perf_counter() - start


def scores():
    return held["score"](held["X_test"])


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # whatever a learner prints must not land among the replies
    while sys.stdin.buffer.peek(1):
        function, arguments = pickle.load(sys.stdin.buffer)
        pickle.dump(globals()[function](*arguments), replies)
        replies.flush()
