"""What the estimators that end with a certificate share: they divide a table, in memory or in a file."""

import os
import warnings
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Self

from rulesure._arguments import check_seed
from rulesure.errors import Notice
from rulesure.learners.base import RuleClassifier
from rulesure.rules import Certificate, RuleModel
from rulesure.table.column import TIME_UNITS
from rulesure.table.identifiers import vouching_for
from rulesure.trust.rows import Division, divide

if TYPE_CHECKING:
    from rulesure.table.files import TableFile


class Certifier(RuleClassifier):
    """Subclasses write `_holdout` and `_certified`."""

    exclude: str | Iterable[str]
    random_state: Any
    certificate_: Certificate

    def fit(self, X: Any, y: Any, sample_weight: Any = None, *, groups: Any = None, time: Any = None) -> Self:
        """`groups` and `time` are columns, or names of columns of `X`; see docs/guarantees.md."""
        holdout, seed = self._holdout(timed=time is not None), check_seed(self.random_state)
        given = self._read(X, y, sample_weight, groups=groups, time=time, exclude=self.exclude)
        return self._conclude(divide(given, holdout, seed), seed)

    def fit_file(
        self,
        path: "str | os.PathLike[str] | TableFile",
        target: str,
        *,
        weight: str | None = None,
        groups: str | None = None,
        time: str | None = None,
        max_rows: int | None = None,
        many_classes: bool = False,
        **reading: Any,
    ) -> Self:
        """Fit on a table of any length; see docs/large-tables.md. `path` and `reading` are as in `read_table`.

        Above `max_rows`, by default 50 million cells' worth, a random sample is searched and the rest is streamed.
        `target`, `weight`, `groups` and `time` name columns. A target of many numbers needs `many_classes`.
        """
        from rulesure.table.files import Reading, TableFile
        from rulesure.trust.files.labelled import LabelledFile, Roles, read_weights
        from rulesure.trust.files.rest import divide_long

        holdout, seed = self._holdout(timed=time is not None), check_seed(self.random_state)
        file = path if isinstance(path, TableFile) else TableFile(path, Reading(**reading))
        roles = Roles.among(file, target, weight, groups, time)
        excluded = [self.exclude] if isinstance(self.exclude, str) else list(self.exclude)
        table = LabelledFile(file, roles, max_rows=max_rows, seed=seed, holdout=holdout)
        # No rule will read these columns, so a stray cell in them is no error.
        X, y = table.read([*excluded, *filter(None, [roles.groups])], many_classes=many_classes)
        excluded += filter(None, [roles.weight])
        given = self._read(X, y, read_weights(X, roles.weight), groups=roles.groups, time=roles.time, exclude=excluded)
        given.table = vouching_for(given.table, file.reading.types)
        return self._conclude(
            divide_long(table, given, holdout) if table.is_long else divide(given, holdout, seed), seed
        )

    def _holdout(self, *, timed: bool) -> float:
        """Check the options, and return the share of the rows to hold out."""
        raise NotImplementedError

    def _certified(self, division: Division, seed: int) -> RuleModel:
        """The model with its certificate. It keeps its notices, which are raised once, afterwards."""
        raise NotImplementedError

    def _conclude(self, division: Division, seed: int) -> Self:
        with warnings.catch_warnings(action="ignore", category=Notice):
            model = self._certified(division, seed)
        notices = list(division.notices)
        dated = [repr(column.name) for column in model.used_columns if column.kind in TIME_UNITS]
        if dated and division.train.time is None:
            notices.append(
                f"a rule tests the date {', '.join(dated)}; if new rows will be later than these, name that column "
                "with --time (time= in Python), so that the latest rows are held out and no rule uses it"
            )
        model = division.remember(model.replace(notices=(*notices, *model.notices)))
        for notice in model.notices:
            warnings.warn(Notice(notice), stacklevel=3)
        assert model.certificate is not None
        self.model_, self.certificate_, self.n_rows_ = model, model.certificate, division.n_rows
        return self
