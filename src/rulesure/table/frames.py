"""NumPy, pandas, Polars and Arrow data as typed columns. Numbers are not copied, and text is hashed once."""

import datetime
import sys
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from decimal import Decimal
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any

import numpy as np

from rulesure._threads import Threads
from rulesure.errors import RulesureError
from rulesure.table.column import TIME_UNITS, Column, Kind, Value, spell
from rulesure.table.table import Table

if TYPE_CHECKING:
    import polars as pl

_THREADED_ROWS = 10_000


def as_table(data: Any, *, only: Collection[str] | None = None, n_jobs: int | None = None) -> Table:
    """Any two-dimensional data as a `Table`. A frame's columns that are not in `only` are not read."""
    if isinstance(data, Table):
        return data
    if hasattr(data, "tocsr"):
        raise RulesureError("sparse matrices are not supported; pass X.toarray()")
    if not is_frame(data):
        return _from_array(as_array(data))

    if _is_from("pandas", data):
        names = enumerate(map(str, data.columns.tolist()))  # pandas takes long to make a series
        series = [(name, data.iloc[:, j]) for j, name in names if only is None or name in only]
    elif _is_from("pyarrow", data):
        series = list(zip(data.column_names, data.columns, strict=True))
    else:
        import polars as pl

        data = data.collect() if isinstance(data, pl.LazyFrame) else pl.DataFrame(data)
        series = [(values.name, values) for values in data]
    series = [(name, values) for name, values in series if only is None or name in only]
    _check_names(name for name, _ in series)
    columns = Threads(n_jobs).map(lambda item: as_column(*item), series, worthwhile=len(data) >= _THREADED_ROWS)
    return Table(columns, len(data))


def as_column(name: str, data: Any) -> Column:
    """Any one-dimensional data as a `Column`."""
    if _is_from("pandas", data) and hasattr(data, "array"):
        return _from_pandas(name, data)
    if _is_from("pyarrow", data):
        return _from_arrow(name, data)
    if _is_from("polars", data):
        return _from_polars(name, data)
    return _from_numpy(name, as_array(data))


def frame_of(columns: "Iterable[pl.Series]") -> "pl.DataFrame":
    """Given a list, Polars would rename a column whose name is empty."""
    import polars as pl

    return pl.DataFrame({column.name: column for column in columns})


def is_frame(data: Any) -> bool:
    """Whether the data has named columns."""
    return hasattr(type(data), "columns")


def column_names(data: Any) -> list[str] | None:
    """The names of the columns, without reading them; None where they have none."""
    if isinstance(data, Table):
        return data.names if data.named else None
    if hasattr(type(data), "collect_schema"):
        return data.collect_schema().names()
    if is_frame(data):
        return [str(name) for name in (data.column_names if _is_from("pyarrow", data) else data.columns)]
    return list(data.dtype.names) if isinstance(data, np.ndarray) and data.dtype.names else None


def as_array(data: Any) -> np.ndarray:
    if isinstance(data, np.ma.MaskedArray):
        if data.dtype.names:
            return data  # read a field at a time
        gap = np.array(None, data.dtype if data.dtype.kind in "fmM" else object)
        return np.where(np.ma.getmaskarray(data), gap, data.data)
    try:
        array = np.asarray(data)
    except ValueError as error:
        raise RulesureError("the rows of the table differ in length") from error
    if array.dtype.kind == "U" and not isinstance(data, np.ndarray):
        return np.asarray(data, dtype=object)  # or NumPy would turn the numbers beside text into text
    return array


def _check_names(names: Iterable[str]) -> None:
    for name, count in Counter(names).items():
        if count > 1:
            raise RulesureError(f"{count} columns are named {name!r}; give each a name of its own")


def _is_from(library: str, data: Any) -> bool:
    return any(base.__module__.partition(".")[0] == library for base in type(data).__mro__)


def _from_array(array: np.ndarray) -> Table:
    if array.dtype.names and array.ndim == 1:
        return Table([as_column(name, array[name]) for name in array.dtype.names], len(array))
    if array.ndim != 2:
        raise RulesureError(
            f"expected a table of rows and columns, got {array.ndim} dimension(s). Reshape your data: "
            "X.reshape(-1, 1) is one column and X.reshape(1, -1) is one row"
        )
    columns = [_from_numpy(f"x{position}", values) for position, values in enumerate(array.T)]
    return Table(columns, len(array), named=False, matrix=array if array.dtype.kind in "fiu" else None)


def _from_numpy(name: str, values: np.ndarray, missing: np.ndarray | None = None) -> Column:
    if values.ndim != 1:
        raise RulesureError(f"column {name!r} holds arrays; a cell must be a number, a date or text")
    match values.dtype.kind:
        case "f":
            return Column(name, "number", values if missing is None else np.where(missing, np.nan, values))
        case "i" | "u":
            return Column(name, "number", values, missing)
        case "b":
            codes = values.astype(np.int8)
            codes = codes if missing is None else np.where(missing, -1, codes)
            return Column(name, "boolean", codes, levels=(False, True))
        case "M":
            kind: Kind = "date" if np.datetime_data(values.dtype)[0] in "YMWD" else "datetime"
            ticks = values.astype(TIME_UNITS[kind])
            # Rounding nanoseconds up keeps `x <= threshold` true to the value as it came.
            return Column(name, kind, ticks.view(np.int64) + (ticks < values), np.isnat(values))
        case "m":
            return Column(name, "number", values / np.timedelta64(1, "s"))
        case "c":
            raise RulesureError(f"Complex data not supported: column {name!r}")
    return _from_objects(name, values.tolist())


def _from_pandas(name: str, series: Any) -> Column:
    pd = sys.modules["pandas"]
    dtype, array = series.dtype, series.array
    if isinstance(dtype, np.dtype):
        return _from_numpy(name, series.to_numpy())
    if isinstance(dtype, pd.CategoricalDtype):
        return _categories(name, array.codes, dtype.categories.tolist(), ranked=dtype.ordered)
    if isinstance(dtype, pd.ArrowDtype):
        return _from_arrow(name, array.__arrow_array__())
    if isinstance(dtype, pd.DatetimeTZDtype):
        return _from_numpy(name, array.tz_convert(None).to_numpy())
    if isinstance(dtype, pd.PeriodDtype):
        return _from_numpy(name, array.to_timestamp().to_numpy())
    if dtype.kind in "iufb" and hasattr(dtype, "numpy_dtype"):  # nullable
        return _from_numpy(name, array.to_numpy(dtype.numpy_dtype, na_value=dtype.type(0)), array.isna())
    codes, distinct = array.factorize()
    return _from_distinct(name, codes, list(distinct))


def _from_arrow(name: str, data: Any) -> Column:
    if str(data.type) in ("string", "large_string"):
        data = data.dictionary_encode()
    if not hasattr(data.type, "ordered"):
        return _from_polars(name, data)
    # Polars would drop a dictionary's order, and take one of numbers for the numbers themselves.
    array = data.combine_chunks() if hasattr(data, "chunks") else data
    codes, levels = array.indices.cast("int32").fill_null(-1).to_numpy(), array.dictionary.to_pylist()
    if None in levels or len(set(levels)) < len(levels):
        return _from_polars(name, data)
    return _categories(name, codes, levels, ranked=data.type.ordered)


def _from_polars(name: str, data: Any) -> Column:
    import polars as pl

    series = (data if isinstance(data, pl.Series) else pl.Series(data)).alias("")  # or ^a$ is read as a pattern
    dtype = series.dtype
    if dtype == pl.Enum:
        codes = series.to_physical().cast(pl.Int32).fill_null(-1).to_numpy()
        return _categories(name, codes, dtype.categories.to_list(), ranked=True)  # type: ignore[attr-defined]
    if dtype in (pl.String, pl.Categorical):
        codes, examples = _number_hashes(series.hash().to_numpy())  # three times as fast as a cast to Categorical
        levels = series.gather(examples).to_list()
        if None in levels:
            null = levels.index(None)
            codes = np.r_[:null, -1, null : len(levels) - 1].astype(np.int32).take(codes)
            del levels[null]
        return _categories(name, codes, levels)
    if dtype.is_nested() or dtype == pl.Binary:
        raise RulesureError(f"column {name!r} holds {dtype} values; a cell must be a number, a date or text")
    if dtype == pl.Time:
        return _from_numpy(name, series.cast(pl.Int64).to_numpy() / 1e9)
    if dtype in (pl.Decimal, pl.Null, pl.Int128, pl.UInt128):
        series = series.cast(pl.Float64)
    elif series.has_nulls() and (dtype.is_integer() or dtype == pl.Boolean):
        return _from_numpy(name, series.fill_null(strategy="zero").to_numpy(), series.is_null().to_numpy())
    return _from_numpy(name, series.to_numpy())


def _number_hashes(hashes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each 64-bit hash's number among the distinct ones, and a row that holds each of those."""
    rows, bits = np.arange(len(hashes), dtype=np.int32), 16
    slots, owners = (hashes >> np.uint64(64 - bits)).view(np.int64), np.empty(1 << bits, np.int32)
    owners[slots] = rows
    example = owners.take(slots)
    if (clashes := np.flatnonzero(hashes.take(example) != hashes)).size:  # a slot that two hashes share
        _, first, inverse = np.unique(hashes[clashes], return_index=True, return_inverse=True)
        example[clashes] = clashes[first][inverse]
    examples = np.flatnonzero(example == rows)
    rows[examples] = np.arange(len(examples))
    return rows.take(example), examples


def _from_objects(name: str, cells: list[Any]) -> Column:
    try:
        distinct = list(dict.fromkeys(cells))
    except TypeError as error:
        raise RulesureError(f"column {name!r} holds an {error}; a cell must be a number, a date or text") from error
    positions = dict(zip(distinct, range(len(distinct)), strict=True))
    return _from_distinct(name, np.fromiter(map(positions.__getitem__, cells), np.int32, len(cells)), distinct)


def _from_distinct(name: str, codes: np.ndarray, distinct: list[Any]) -> Column:
    """The column `distinct[codes]`, typed by the Python objects that it holds. Code -1 is missing."""
    absent = np.array([*map(_is_missing, distinct), True])
    present = [value for value, is_absent in zip(distinct, absent, strict=False) if not is_absent]
    if absent[:-1].any():
        codes = np.where(absent, -1, np.cumsum(~absent) - 1)[codes]
    types = set(map(type, present))

    def all_are(*wanted: type) -> bool:
        return all(issubclass(found, wanted) for found in types)

    def gather(convert: Callable[[Any], Any], filler: Any, dtype: Any) -> np.ndarray:
        return np.array([*map(convert, present), filler], dtype)[codes]

    if types and all_are(bool, np.bool_):
        return _from_numpy(name, gather(bool, False, bool), codes < 0)
    if types and all_are(datetime.timedelta, np.timedelta64):  # NumPy's counts as an integer
        return _from_numpy(name, gather(np.timedelta64, None, "timedelta64[us]"))
    if types and all_are(Integral) and max(map(abs, present)) < 2**63:
        return _from_numpy(name, gather(int, 0, np.int64), codes < 0)
    if all_are(Real, Decimal):
        return _from_numpy(name, gather(float, np.nan, np.float64))
    if all_are(datetime.date, np.datetime64):
        return _from_numpy(name, gather(_in_utc, None, TIME_UNITS["date" if types == {datetime.date} else "datetime"]))
    if all_are(datetime.time):
        return _from_numpy(name, gather(_seconds_from_midnight, np.nan, np.float64))
    return _categories(name, codes, present)


def _categories(name: str, codes: np.ndarray, levels: Sequence[Any], *, ranked: bool = False) -> Column:
    if any(type(level) is not str for level in levels):
        levels = [_plain(level) for level in levels]
        if not all(isinstance(level, type(levels[0])) for level in levels):  # 7 beside '7' and 'seven' is text
            levels, merged = np.unique([spell(level) for level in levels], return_inverse=True)  # type: ignore[assignment]
            codes, levels, ranked = np.append(merged, -1)[codes], [str(level) for level in levels], False
    return Column(name, "category", codes, None, tuple(levels), ranked)


def _plain(value: Any) -> Value:
    value = value.item() if isinstance(value, np.generic) else value
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    return value if type(value) in (bool, int) or (type(value) is float and np.isfinite(value)) else str(value)


def _is_missing(value: Any) -> bool:
    # pandas' NA is the one value whose comparison with itself is neither true nor false.
    return value is None or not isinstance(same := value == value, bool | np.bool_) or not same


def _in_utc(moment: Any) -> Any:
    return moment.astimezone(datetime.UTC).replace(tzinfo=None) if getattr(moment, "tzinfo", None) else moment


def _seconds_from_midnight(time: datetime.time) -> float:
    return time.hour * 3600 + time.minute * 60 + time.second + time.microsecond / 1e6
