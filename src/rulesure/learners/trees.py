"""A small decision tree, as a scikit-learn classifier."""

import numpy as np

from rulesure.learners.branching import Grower
from rulesure.learners.cases import Case, CaseStages
from rulesure.learners.pruning import Subtrees
from rulesure.learners.sized import Follow, Limits, SizedClassifier, spaced
from rulesure.learners.training import Training


class RuleTreeClassifier(SizedClassifier):
    """A small pruned tree, for two or many classes. Its rules are its leaves: every possible row is in exactly one.

    It takes numbers, text, booleans, dates and missing values as they come. It uses all rows and carries no
    certificate; `CertifiedClassifier` adds one.

    Parameters
    ----------
    max_conditions : int or None
        Conditions on the paths of all leaves together. None is 10 a class, and at least 30.
    max_rules : int or None
        Leaves.
    max_rule_length : int
        Columns on one path.
    max_listed_values : int
        Categories in one `IN` or `NOT IN`.
    class_weight, time_limit, progress, n_jobs, random_state
        As in `SizedClassifier`, which also lists the fitted attributes.
    """

    def _learn(self, training: Training, limits: Limits, follow: Follow) -> CaseStages:
        grower = Grower(training, limits)
        follow(grower.grow())
        subtrees, root = Subtrees(grower.nodes, limits.max_terms), grower.nodes[0]
        cases = {node: Case(sum(node.tests.values(), ()), node.counts) for node in grower.nodes}
        nowhere = Case((), np.zeros_like(root.counts))
        stages = {size: [*map(cases.__getitem__, subtrees.leaves(size)), nowhere] for size in spaced(subtrees.sizes)}
        return CaseStages("tree", training, stages | {0: [cases[root]]})
