"""The rows and bins that an audit works on.

Held-out halves are drawn from these rows, so no bin, category list or dropped column may depend on a label.
"""

import warnings
from dataclasses import dataclass

import numpy as np

from rulesure._arguments import Stream, generator
from rulesure._threads import Threads
from rulesure.errors import Notice, RulesureError
from rulesure.learners.training import prepare
from rulesure.search.binning import even_shares
from rulesure.search.terms import Bins, gather
from rulesure.table.examples import Examples
from rulesure.trust.audit.effort import default_rows, minority
from rulesure.trust.copies import collapse_copies
from rulesure.trust.rows import as_evidence

_SCANT_ROWS = 10  # with fewer on the smaller side, even a perfect rule may go unnoticed


@dataclass(frozen=True, slots=True)
class Sample:
    bins: Bins
    labels: np.ndarray
    class_counts: np.ndarray
    scant: int | None  # the rows on the smaller side, if they are too few for a "no" to mean much
    n_groups: int | None
    notices: tuple[str, ...]


def draw_sample(
    given: Examples, target: int | None, max_rows: int | None, max_bins: int, threads: Threads, seed: int
) -> Sample:
    """Independent rows: copies collapsed, one row a group, and a plain random sample if they are too many."""
    examples, notices = collapse_copies(given)
    # The whole table is screened, since a sample of an identifier's values does not look like one.
    with warnings.catch_warnings(action="ignore", category=Notice):  # the result keeps them, to be raised once
        training = prepare(examples, None, threads, seed, shares=even_shares(max_bins))
    random = generator(seed, Stream.AUDIT)
    bins, n_classes = training.binned.bins, len(examples.labels.classes)
    rows = np.arange(len(examples), dtype=np.uint32)[as_evidence(examples, random).units]
    n_groups = None if examples.groups is None else len(rows)
    if len(rows) < 2:
        raise RulesureError(f"an audit halves the table, which has only one {'group' if n_groups else 'row'}")
    if max_rows is None:
        counts = np.bincount(examples.labels.codes[rows], minlength=n_classes)
        max_rows = default_rows(counts, len(bins.nominal), target)
    if len(rows) > max_rows:
        rows = np.sort(random.choice(rows, max_rows, replace=False))
    labels = examples.labels.codes[rows]
    counts = np.bincount(labels, minlength=n_classes)
    scant = few if (few := minority(counts, target)) < _SCANT_ROWS else None
    bins = bins._replace(codes=gather(bins.codes, rows))
    return Sample(bins, labels, counts, scant, n_groups, (*notices, *training.notices))
