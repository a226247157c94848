"""The other learners, run by `common.Peers` in their own environment. Requests and replies are pickles on pipes.

Each learner returns a function that scores rows, and one that counts its conditions as rulesure does. The default of
its last argument gives about 30 conditions.
"""

import os
import pickle
import signal
import sys
import time
import warnings

import numpy as np

PATIENCE = 60  # seconds of processor time that RIPPER gets for one fit


def boomer(X, y, nominal, n_rules=16):
    """BOOMER's fastest setting; it learns many classes as that many labels."""
    from mlrl.boosting import BoomerClassifier

    learner = BoomerClassifier(
        max_rules=n_rules,
        shrinkage=1.0,
        feature_sampling="none",
        feature_format="dense",
        rule_induction="top-down-greedy{max_conditions=2}",
        parallel_statistic_update="false",
        feature_binning="equal-frequency{bin_ratio=0.99,min_bins=2,max_bins=32}",
        parallel_rule_refinement="true{num_preferred_threads=2}",
    )
    learner.fit(X, _as_labels(y), nominal_feature_indices=nominal)
    return lambda X: learner.predict(X, predict_scores=True), lambda: _mlrl_conditions(learner)


def seco(X, y, nominal, threads="false"):
    """Its defaults, with rules for the rarer of two classes and gaps filled, as suits it. It gives no scores."""
    from mlrl.seco import SeCoClassifier

    learner = SeCoClassifier(parallel_rule_refinement=threads, parallel_statistic_update="false")
    flip, fill = int(y.max() == 1 and y.mean() > 0.5), _filler(X)
    learner.fit(fill(X), _as_labels(y ^ flip), nominal_feature_indices=nominal)
    return lambda X: (learner.predict(fill(X)) ^ flip) - 0.5, lambda: _mlrl_conditions(learner)


def ripper(X, y, nominal):
    """Its defaults, with rules for the rarer of two classes. It is scored by its answers, as SeCo is."""
    import pandas as pd
    from wittgenstein import RIPPER

    def frame(X):
        return pd.DataFrame({f"x{j}": x.astype(str).astype(object) if j in nominal else x for j, x in enumerate(X.T)})

    warnings.simplefilter("ignore")  # its import turns them on again
    learner, rarer = RIPPER(random_state=0), int(y.mean() <= 0.5)
    signal.setitimer(signal.ITIMER_PROF, PATIENCE, 0.01)
    try:
        learner.fit(frame(X), y == rarer, pos_class=True)
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
    return lambda X: np.equal(learner.predict(frame(X)), rarer)[:, None] - 0.5, learner.ruleset_.count_conds


def lightgbm(X, y, nominal):
    from lightgbm import LGBMClassifier

    return LGBMClassifier(verbose=-1).fit(X, y, categorical_feature=nominal).predict_proba, lambda: np.nan


def rulefit(X, y, nominal, n_rules=14):
    from imodels import RuleFitClassifier

    prepare = _dense(X, nominal)
    learner = RuleFitClassifier(max_rules=n_rules, include_linear=False, random_state=0).fit(prepare(X), y)
    return lambda X: learner.predict_proba(prepare(X)), lambda: learner.complexity_


def stumps(X, y, nominal, n_stumps=30):
    from imodels import BoostedRulesClassifier

    prepare = _dense(X, nominal)
    learner = BoostedRulesClassifier(n_estimators=n_stumps, random_state=0).fit(prepare(X), y)
    return lambda X: learner.predict_proba(prepare(X)), lambda: learner.complexity_


def figs(X, y, nominal, n_splits=9):
    from imodels import FIGSClassifier

    def children(node):
        return None if node.left is None else (node.feature, node.left, node.right)

    prepare = _dense(X, nominal)
    learner = FIGSClassifier(max_rules=n_splits, random_state=0).fit(prepare(X), y)
    return lambda X: learner.predict_proba(prepare(X)), lambda: sum(_on_paths(t, children) for t in learner.trees_)


def cart(X, y, nominal, n_leaves=9):
    prepare = _dense(X, nominal)
    score, count = bare_cart(prepare(X), y, [], n_leaves)
    return lambda X: score(prepare(X)), count


def bare_cart(X, y, _, n_leaves=9):
    """CART at its fastest: on the matrix as it is, with categories as numbers."""
    from sklearn.tree import DecisionTreeClassifier

    learner = DecisionTreeClassifier(max_leaf_nodes=n_leaves, random_state=0).fit(X, y)
    tree = learner.tree_

    def children(node):
        left, right = tree.children_left[node], tree.children_right[node]
        return None if left < 0 else (tree.feature[node], left, right)

    return learner.predict_proba, lambda: _on_paths(0, children)


def _on_paths(node, children, bounds=frozenset()):
    """The conditions on the paths of all leaves; two bounds on one side of a column count once."""
    if (split := children(node)) is None:
        return len(bounds)
    column, *sides = split
    return sum(_on_paths(child, children, bounds | {(column, side)}) for side, child in enumerate(sides))


def _as_labels(y):
    return y[:, None] if y.max() == 1 else np.eye(y.max() + 1, dtype=np.uint8)[y]


def _mlrl_conditions(learner):
    return sum(1 for rule in learner.model_ for _ in rule.body)


def _filler(X):
    if not np.isnan(X).any():
        return lambda X: X
    medians = np.nan_to_num(np.nanquantile(X, 0.5, axis=0, method="lower"))
    return lambda X: np.where(np.isnan(X), medians, X)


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


def fit(name, *size):
    """Fit on the held table; returns the seconds that took, or None if the learner was stopped."""
    start = time.perf_counter()
    try:
        held["fitted"] = globals()[name](*held["training"], *size)
    except Impatience:
        return None
    return time.perf_counter() - start


def outcome():
    """The last fit's scores for the test rows, and its conditions. A lone score is above 0 for the second class."""
    score, count = held["fitted"]
    return score(held["X_test"]), count()


class Impatience(BaseException):
    pass


def _stop(*_):
    raise Impatience


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    signal.signal(signal.SIGPROF, _stop)
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # whatever a learner prints must not land among the replies
    while sys.stdin.buffer.peek(1):
        function, arguments = pickle.load(sys.stdin.buffer)
        pickle.dump(globals()[function](*arguments), replies)
        replies.flush()
