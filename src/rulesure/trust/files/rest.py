"""The rows of a long file that the search did not see, as evidence. docs/guarantees.md has the argument."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import polars as pl

from rulesure._arguments import Stream, check_weights, generator
from rulesure.errors import RulesureError
from rulesure.rules import RuleModel
from rulesure.rules.batches import typed_batches
from rulesure.rules.evaluation import conform
from rulesure.rules.source import Imprint, last_time
from rulesure.table import Column, as_column, as_table
from rulesure.table.examples import Examples
from rulesure.table.files import frame_of
from rulesure.table.labels import in_classes
from rulesure.trust.certify import named_as_model
from rulesure.trust.files.draw import Draw
from rulesure.trust.files.labelled import LabelledFile, is_labelled, read_weights, tell_unlabelled
from rulesure.trust.rows import Division, HeldRows, is_later, latest_rows, too_few

MAX_GROUPS = 2**21  # that count as evidence; of more, a random choice does


class _Piece(NamedTuple):
    rows: Examples  # a batch's labelled rows; `groups` holds their keys
    numbers: np.ndarray  # in the file
    eligible: np.ndarray


class Rest:
    """The rows whose key, or whose group's, is at least `searched`, and which come `after` a time, if one is given."""

    def __init__(self, source: LabelledFile, sample: Examples, searched: float, after: str | float | None) -> None:
        """`sample` is the rows of `source.cells`."""
        self._source, self._sample, self._searched, self._after = source, sample, searched, after
        self._units: np.ndarray | None = None
        self.n_unlabelled = self.n_eligible = 0  # in the last pass

    @property
    def n_units(self) -> int:
        groups, source = self._sample.groups, self._source
        n_units = source.n_rows if groups is None else len(np.unique(groups.values)) / source.threshold
        return max(1, round(n_units * (1 - self._searched)))

    def parts(self, model: RuleModel) -> Iterator[HeldRows]:
        """Afterwards, `imprint` is that of the whole file."""
        used = [column.name for column in model.used_columns]
        self.imprint = Imprint(model.source, self._sample.table, used)
        model = model.fitted_on(self._sample)  # so that the digested columns are read as the model knows them
        if self._source.roles.groups is not None and self._units is None:
            self._units = self._draw_units(model)
        self.n_eligible = 0
        for rows, numbers, eligible in self._pieces(model, {*used, *self.imprint.sums}, "Certifying"):
            self.imprint.add(rows)
            if len(held := np.flatnonzero(eligible)):
                self.n_eligible += len(held)
                yield HeldRows(rows if len(held) == len(rows) else rows[held], self._units_among(numbers[held]))
        if not self.n_eligible:
            raise RulesureError("no row is left to measure on: there are too few groups, or no later rows")

    def _pieces(self, model: RuleModel, columns: set[str], title: str) -> Iterator[_Piece]:
        file, roles = self._source.file, self._source.roles
        draw, first_row, self.n_unlabelled = Draw(self._source.seed, roles.groups), 0, 0
        for cells, typed in typed_batches(model, file, title, {*columns, *roles.names}, roles.target):
            keys, labelled = draw(cells), is_labelled(typed.get_column(roles.target))
            kept = np.flatnonzero(labelled.to_numpy())
            numbers, first_row = first_row + kept, first_row + cells.height
            self.n_unlabelled += cells.height - len(kept)
            if len(kept):
                rows = self._examples(model, typed.filter(labelled), columns, keys.group[kept])
                eligible = (keys.row if roles.groups is None else keys.group)[kept] >= self._searched
                if self._after is not None and rows.time is not None:
                    eligible &= is_later(rows.time, self._after)
                yield _Piece(rows, numbers, eligible if rows.weights is None else eligible & (rows.weights > 0))

    def _examples(self, model: RuleModel, frame: pl.DataFrame, columns: set[str], group_keys: np.ndarray) -> Examples:
        roles, time = self._source.roles, self._sample.time
        for name in roles.groups, roles.time:
            if name is not None and not is_labelled(frame.get_column(name)).all():
                raise RulesureError(f"{name!r} is missing in some rows; fill them in or leave those rows out")
        features = frame_of(column for column in frame if column.name != roles.target)
        weights = read_weights(frame, roles.weight)
        return Examples(
            as_table(features, only=columns) if model.named_columns else named_as_model(model, as_table(features)),
            in_classes(model.class_array(), frame.get_column(roles.target)),
            None if weights is None else check_weights(np.append(weights, 1))[:-1],  # a batch's may all be 0
            None if roles.groups is None else Column(roles.groups, "number", group_keys),
            None if time is None else conform(as_column(time.name, frame.get_column(time.name)), time.kind),
        )

    def _draw_units(self, model: RuleModel) -> np.ndarray:
        """The numbers of one random row of each group, in order."""
        random, found = generator(self._source.seed, Stream.FILE_UNITS), list[pl.DataFrame]()

        def winners() -> pl.DataFrame:
            by_group = pl.concat(found).group_by("group").agg(pl.all().min_by("lot"))
            return by_group.top_k(MAX_GROUPS, by="group")

        for rows, numbers, eligible in self._pieces(model, set(), "Drawing a row of each group"):
            assert rows.groups is not None
            lots = {"group": rows.groups.values, "lot": random.random(len(rows)), "number": numbers}
            found.append(pl.DataFrame(lots).filter(eligible))
            if sum(map(len, found)) > 2 * MAX_GROUPS:
                found[:] = [winners()]
        return np.sort(winners().get_column("number").to_numpy())

    def _units_among(self, numbers: np.ndarray) -> np.ndarray | slice:
        if self._units is None:
            return slice(None)
        start, stop = np.searchsorted(self._units, [numbers[0], numbers[-1] + 1])
        return np.searchsorted(numbers, self._units[start:stop])


def divide_long(source: LabelledFile, sample: Examples, holdout: float) -> Division:
    """Search the sample and measure on the rest. With no holdout, measure on every row."""
    train, searched, after = sample, source.threshold if holdout else 0.0, None
    if sample.groups is not None and not holdout:
        raise RulesureError("a table with groups needs a holdout above 0 once it has more rows than max_rows")
    if sample.time is not None:
        if not (late := latest_rows(sample.time.values, holdout)).any():
            raise too_few(sample, holdout)
        train, after = sample[np.flatnonzero(~late)], last_time(sample.time[~late])
        searched *= sample.groups is not None  # no late row was searched, but its group may have been
    rest = Rest(source, sample, searched, after)
    measured = "the latest rows were" if after is not None else "all the other rows were" if holdout else "all were"
    notice = (
        f"the table has {source.n_rows:,} rows, too many to hold in memory (--max-rows): the search saw a random "
        f"{len(train):,}, and {measured} streamed to measure the rules"
    )

    def remember(model: RuleModel) -> RuleModel:
        tell_unlabelled(rest.n_unlabelled, source.roles.target)
        return model.replace(source=rest.imprint.source())

    return Division(train, rest, source.n_rows, [notice, *source.notices], remember)
