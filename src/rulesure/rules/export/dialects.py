"""What sqlglot does not know about each database: how to read a column as `predict` does, whatever its type."""

import re
from collections.abc import Mapping
from typing import Literal, NamedTuple

from rulesure.errors import RulesureError


class Database(NamedTuple):
    name: str  # sqlglot's
    title: str
    # How the working values stay out of the result: they are dropped by `* EXCEPT`, or kept inside subqueries that are
    # joined to each row. SQLite has no such join, but for `json_each`.
    layout: Literal["except", "lateral", "laterals", "json"]
    # By form, with {x} for the column; and perhaps "coded", with the {cases} of text's codes.
    readers: Mapping[str, str]
    fence: str = ""  # keeps the planner from copying a step into every place that refers to it
    max_columns: int | None = None
    max_name_bytes: int = 255
    unfit: str = r"\0"  # a pattern that no column's name may hold

    def fits(self, name: str) -> bool:
        return 0 < len(name.encode()) <= self.max_name_bytes and not re.search(self.unfit, name)


def _readers(datetime: str, **others: str) -> dict[str, str]:
    usual = {"whole": "{x}", "boolean": "CAST({x} AS BOOLEAN)", "date": f"CAST({datetime} AS DATE)"}
    return {**usual, "datetime": datetime, **others}


# SQLite's date functions round to a millisecond, so the fraction of a second is taken out and put back.
_WHOLE_SECONDS = "SUBSTR({x}, 1, 19) || LTRIM(SUBSTR({x}, 20), '.0123456789')"
_FRACTION = "SUBSTR(CAST(CAST(1000000.5 + 1e6 * ('0' || SUBSTR({x}, 20, 7)) AS INTEGER) AS TEXT), 2)"

_DATABASES = [
    Database(
        "sqlite",
        "SQLite",
        "json",
        _readers(
            number="CASE WHEN {x} = CAST({x} AS NUMERIC) THEN CAST({x} AS REAL) END",
            whole="CAST({x} AS NUMERIC)",
            text="CAST({x} AS TEXT) COLLATE BINARY",
            coded="CASE CASE WHEN TYPEOF({x}) <> 'text' THEN {x} END {cases} ELSE CAST({x} AS TEXT) END COLLATE BINARY",
            boolean="CASE WHEN LOWER({x}) IN ('1', '1.0', 'true') THEN 1 "
            "WHEN LOWER({x}) IN ('0', '0.0', 'false') THEN 0 END",
            presence="{x}",
            date=f"DATE({_WHOLE_SECONDS})",
            datetime=f"DATETIME({_WHOLE_SECONDS}) || '.' || {_FRACTION}",
        ),
        fence="LIMIT 1 OFFSET 0",
        max_columns=2000,
        max_name_bytes=2**20,
    ),
    Database(
        "postgres",
        "PostgreSQL",
        "lateral",
        _readers(
            number="NULLIF(CAST({x} AS DOUBLE PRECISION), 'NaN')",
            text='CAST({x} AS TEXT) COLLATE "C"',
            coded="CASE CASE WHEN JSONB_TYPEOF(TO_JSONB({x})) = 'number' THEN CAST(TO_JSONB({x}) AS DOUBLE PRECISION) "
            "WHEN JSONB_TYPEOF(TO_JSONB({x})) = 'boolean' THEN CAST(CAST(TO_JSONB({x}) AS BOOLEAN) AS INTEGER) END "
            '{cases} ELSE CAST({x} AS TEXT) END COLLATE "C"',
            boolean="CAST(NULLIF(CAST({x} AS TEXT), 'NaN') AS BOOLEAN)",
            presence="NULLIF(CAST({x} AS TEXT) COLLATE \"C\", 'NaN')",
            datetime="CASE WHEN PG_TYPEOF({x}) = CAST('timestamptz' AS REGTYPE) "
            "THEN CAST({x} AS TIMESTAMPTZ) AT TIME ZONE 'UTC' ELSE CAST({x} AS TIMESTAMP) END",
        ),
        fence="OFFSET 0",
        max_columns=1664,
        max_name_bytes=63,
    ),
    Database(
        "duckdb",
        "DuckDB",
        "except",
        _readers(
            number="NULLIF(CAST({x} AS DOUBLE), 'NaN')",
            text='CAST({x} AS TEXT) COLLATE "binary"',
            coded="CASE CASE WHEN TYPEOF({x}) NOT SIMILAR TO '(VARCHAR|ENUM).*' THEN TRY_CAST({x} AS DOUBLE) END "
            "{cases} WHEN 'NaN' THEN NULL ELSE CAST({x} AS TEXT) END COLLATE \"binary\"",
            boolean="CAST(NULLIF(CAST({x} AS DOUBLE), 'NaN') AS BOOLEAN)",
            presence="CASE WHEN TYPEOF({x}) NOT IN ('FLOAT', 'DOUBLE') "
            "OR NOT ISNAN(TRY_CAST({x} AS DOUBLE)) THEN {x} END",
            datetime="CASE WHEN TYPEOF({x}) = 'TIMESTAMP WITH TIME ZONE' "
            "THEN CAST({x} AS TIMESTAMPTZ) AT TIME ZONE 'UTC' ELSE CAST({x} AS TIMESTAMP) END",
        ),
        max_name_bytes=2**20,
    ),
    Database(
        "mysql",
        "MySQL",
        "laterals",
        _readers(
            number="CAST({x} AS DOUBLE)",
            text="CONVERT({x} USING utf8mb4) COLLATE utf8mb4_0900_bin",
            boolean="{x} <> 0",
            presence="{x}",
            date="CAST({x} AS DATE)",
            datetime="CAST({x} AS DATETIME(6))",
        ),
        max_columns=4096,
        max_name_bytes=64 * 3,
        unfit=r"\0|\s\Z|[^\0-\uffff]|(?s:.{65})",
    ),
    Database(
        "spark",
        "Spark",
        "except",
        _readers(
            number="NANVL(CAST({x} AS DOUBLE), NULL)",
            text="CAST({x} AS STRING) COLLATE UTF8_BINARY",
            boolean="CAST(NANVL(CAST({x} AS DOUBLE), NULL) AS BOOLEAN)",
            presence="CASE WHEN TYPEOF({x}) NOT IN ('float', 'double') OR CAST({x} AS STRING) <> 'NaN' THEN {x} END",
            datetime="CASE WHEN TYPEOF({x}) = 'timestamp' THEN TIMESTAMPADD(MICROSECOND, "
            "UNIX_MICROS(CAST({x} AS TIMESTAMP)), TIMESTAMP_NTZ '1970-01-01') ELSE CAST({x} AS TIMESTAMP_NTZ) END",
        ),
        max_name_bytes=2**20,
        unfit=r"\0|\$\{",  # Spark fills in ${variables} before it parses a query
    ),
    Database(
        "bigquery",
        "BigQuery",
        "except",
        _readers(
            number="IF(IS_NAN(CAST({x} AS FLOAT64)), NULL, CAST({x} AS FLOAT64))",
            text="COLLATE(CAST({x} AS STRING), '')",
            boolean="CAST({x} AS BOOL)",
            presence="IF({x} = {x}, {x}, NULL)",
            datetime="CAST({x} AS DATETIME)",
        ),
        max_columns=10_000,
        max_name_bytes=300,
        unfit=r"[^\w &%=+:'<>#|-]",
    ),
    Database(
        "snowflake",
        "Snowflake",
        "except",
        _readers(
            number="NULLIF(CAST({x} AS DOUBLE), CAST('NaN' AS DOUBLE))",
            text="COLLATE(CAST({x} AS VARCHAR), 'utf8')",
            presence="NULLIF(COLLATE(CAST({x} AS VARCHAR), 'utf8'), 'NaN')",
            datetime="CASE WHEN TYPEOF(TO_VARIANT({x})) IN ('TIMESTAMP_TZ', 'TIMESTAMP_LTZ') THEN "
            "CAST(CONVERT_TIMEZONE('UTC', CAST({x} AS TIMESTAMP_TZ)) AS TIMESTAMP_NTZ) "
            "ELSE CAST({x} AS TIMESTAMP_NTZ) END",
        ),
    ),
]


def find_database(dialect: object) -> Database:
    for database in _DATABASES:
        if str(dialect).lower() in (database.name, database.title.lower()):
            return database
    raise RulesureError(f"there is no dialect {dialect!r}; the dialects are {', '.join(d.name for d in _DATABASES)}")
