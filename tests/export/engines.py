"""Everything that can run an export, behind one interface, and the check that it agrees with `predict`."""

import datetime
import decimal
import os
import secrets
import shutil
import signal
import socket
import sqlite3
import subprocess
import tempfile
import time
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np
import polars as pl
import pytest
import sqlglot

ZONE = "Asia/Kathmandu"  # of the sessions: nothing may depend on it


def check(engine, model, frame, **options):
    """Score the frame, which the engine has loaded, and compare every answer with the model's own."""
    names, rows = engine.score(model, **options)
    columns = list(zip(*rows, strict=True))
    n_shares = len(model.classes) * options.get("probabilities", True)
    n_flags = len(model.rules) * options.get("rule_columns", False)
    assert len(names) == 1 + n_shares + n_flags
    cutoff = {name: options[name] for name in ("cutoff", "target_class") if name in options}
    assert list(columns[0]) == model.predict(frame, **cutoff).tolist()
    if n_shares:
        assert {type(value) for column in columns[1 : 1 + n_shares] for value in column} == {float}
        shares = np.array(columns[1 : 1 + n_shares]).T
        np.testing.assert_allclose(shares, model.predict_proba(frame), rtol=1e-12, atol=1e-300)
    if n_flags:
        assert np.array(columns[1 + n_shares :]).T.tolist() == model.cover(frame).astype(int).tolist()
    return names


class Python:
    name = "python"

    def load(self, frame):
        self.rows = frame.to_dicts()

    def score(self, model, **options):
        module = {}
        exec(model.to_python(**options).encode(), module)
        answers = list(map(module["predict"], self.rows))
        return list(answers[0]), [tuple(answer.values()) for answer in answers]


class Polars:
    name = "polars"

    def load(self, frame):
        self.frame = frame

    def score(self, model, **options):
        answers = self.frame.select(model.to_polars(**options)).to_series().struct.unnest()
        return answers.columns, answers.rows()


class Database:
    """Loads a frame as `loans`, with a first column `id`."""

    name, quote, mark, types = "", '"', "%s", None

    def __init__(self, connection):
        self.connection = connection

    def run(self, sql):
        cursor = self.connection.cursor()
        cursor.execute(sql)
        return ([column[0] for column in cursor.description], cursor.fetchall()) if cursor.description else None

    def quoted(self, name):
        return self.quote + name.replace(self.quote, self.quote * 2) + self.quote

    def load(self, frame, table="loans", types=None):
        self.columns = ["id", *frame.columns]
        declared = [
            f"{self.quoted(name)} {(types or {}).get(name) or self.type_of(dtype)}"
            for name, dtype in frame.schema.items()
        ]
        self.run(f"DROP TABLE IF EXISTS {table}")
        self.run(f"CREATE TABLE {table} (id INTEGER, {', '.join(declared)})")
        rows = [(number, *map(self.cell, row)) for number, row in enumerate(frame.rows())]
        self.insert(table, frame, rows)

    def insert(self, table, frame, rows):
        self.connection.cursor().executemany(
            f"INSERT INTO {table} VALUES ({', '.join([self.mark] * len(rows[0]))})", rows
        )

    def type_of(self, dtype):
        if dtype == pl.Decimal:
            return f"DECIMAL({dtype.precision}, {dtype.scale})"
        return self.types["zoned" if getattr(dtype, "time_zone", None) else str(dtype.base_type())]

    def cell(self, value):
        return value

    def query(self, model, **options):
        return model.to_sql(**{"table": "loans", "dialect": self.name} | options)

    def score(self, model, **options):
        """The added columns. The table's own must come first, and nothing else."""
        names, rows = self.run(self.query(model, **options))
        kept = options.get("keep", self.columns)
        assert names[: len(kept)] == kept
        return names[len(kept) :], [row[len(kept) :] for row in sorted(rows, key=lambda row: row[0])]


_TYPES = {
    "Float64": "DOUBLE PRECISION",
    "Float32": "REAL",
    "Int64": "BIGINT",
    "Int32": "INTEGER",
    "Int16": "SMALLINT",
    "UInt64": "DECIMAL(20, 0)",
    "String": "TEXT",
    "Boolean": "BOOLEAN",
    "Date": "DATE",
    "Datetime": "TIMESTAMP",
    "zoned": "TIMESTAMPTZ",
}


class Sqlite(Database):
    name, mark, types = "sqlite", "?", _TYPES

    def cell(self, value):
        if isinstance(value, datetime.datetime):
            return value.isoformat("T" if value.hour % 2 else " ")
        return (
            str(value)
            if isinstance(value, datetime.date)
            else float(value)
            if type(value) is decimal.Decimal
            else value
        )


class Postgres(Database):
    name, types = "postgres", _TYPES


class Duckdb(Database):
    name, types = "duckdb", _TYPES | {"UInt64": "UBIGINT"}

    def run(self, sql):
        if (relation := self.connection.sql(sql)) is None:
            return None
        result = relation.to_arrow_table()
        return result.column_names, list(zip(*(column.to_pylist() for column in result.columns), strict=True))

    def insert(self, table, frame, rows):
        self.connection.register("source", _numbered(frame).to_arrow())
        self.run(f"INSERT INTO {table} SELECT * FROM source")


class Mysql(Database):
    name, quote = "mysql", "`"
    types = _TYPES | {
        "Float32": "FLOAT",
        "UInt64": "BIGINT UNSIGNED",
        "Datetime": "DATETIME(6)",
        "zoned": "TIMESTAMP(6)",
    }

    def cell(self, value):
        if getattr(value, "tzinfo", None):
            return value.astimezone(datetime.UTC).replace(tzinfo=None)
        return None if value != value else value


class Spark(Database):
    name, quote = "spark", "`"

    def __init__(self, session, folder):
        self.session, self.folder = session, folder

    def run(self, sql):
        result = self.session.sql(sql)
        return result.columns, list(map(tuple, result.collect()))

    @contextmanager
    def interpreting(self):
        """Spark's compiler fails on 1,500 rules in one method."""
        self.run("SET spark.sql.codegen.wholeStage = false")
        try:
            yield
        finally:
            self.run("RESET spark.sql.codegen.wholeStage")

    def load(self, frame, table="loans", types=None):
        self.columns, path = ["id", *frame.columns], str(self.folder / f"{secrets.token_hex(8)}.parquet")
        _numbered(frame).write_parquet(path)
        casts = [f"CAST(c{n} AS {types[c]})" if c in (types or {}) else f"c{n}" for n, c in enumerate(self.columns)]
        self.session.read.parquet(path).selectExpr(*casts).toDF(*self.columns).createOrReplaceTempView(table)


def _numbered(frame):
    return pl.DataFrame({f"c{n}": column for n, column in enumerate([pl.Series(range(frame.height)), *frame])})


class Translated(Duckdb):
    """A dialect that has no local engine, read by sqlglot and run in DuckDB. This checks its logic, not its vendor."""

    def __init__(self, connection, dialect):
        self.connection, self.name = connection, dialect

    def query(self, model, **options):
        query = sqlglot.parse_one(super().query(model, **options), self.name)
        return query.sql("duckdb", unsupported_level=sqlglot.ErrorLevel.IGNORE)


@contextmanager
def sqlite():
    with closing(sqlite3.connect(":memory:")) as connection:
        yield Sqlite(connection)


@contextmanager
def duckdb():
    import duckdb

    with duckdb.connect(config={"threads": 1, "autoinstall_known_extensions": False}) as connection:
        connection.execute(f"SET TimeZone = '{ZONE}'")
        yield Duckdb(connection)


@contextmanager
def postgres():
    psycopg = pytest.importorskip("psycopg")
    initdb = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    if initdb is None:
        pytest.skip("PostgreSQL is not installed")
    with _home() as (home, as_owner):
        password, port = secrets.token_hex(), _free_port()
        (home / "password").write_text(password)
        (home / "password").chmod(0o644)
        create = [initdb, "-D", "data", "-U", "tests", "-A", "scram-sha-256", "--pwfile=password", "-E", "UTF8"]
        subprocess.run([*create, "--locale=C", "--no-sync"], check=True, stdout=subprocess.DEVNULL, **as_owner)
        server = [Path(initdb).resolve().with_name("postgres"), "-D", "data", "-h", "127.0.0.1", "-p", str(port)]

        def connect():
            address = {"host": "127.0.0.1", "port": port, "user": "tests", "password": password, "dbname": "postgres"}
            return psycopg.connect(**address, autocommit=True, options=f"-c TimeZone={ZONE}")

        with _serving([*server, "-k", "", "-F"], signal.SIGINT, connect, psycopg.OperationalError, as_owner) as link:
            yield Postgres(link)


@contextmanager
def mysql():
    pymysql = pytest.importorskip("pymysql")
    if (mysqld := shutil.which("mysqld")) is None:
        pytest.skip("MySQL is not installed")
    with _home() as (home, as_owner):
        server = [mysqld, "--no-defaults", f"--datadir={home}/data"]
        subprocess.run([*server, "--initialize-insecure"], check=True, capture_output=True, **as_owner)
        server += ["--skip-networking", "--mysqlx=OFF", f"--socket={home}/socket", "--default-time-zone=+00:00"]

        def connect():
            with socket.socket(socket.AF_UNIX) as probe:  # PyMySQL leaves a socket open when it cannot connect
                probe.connect(f"{home}/socket")
            return pymysql.connect(unix_socket=f"{home}/socket", user="root", autocommit=True)

        with _serving(server, signal.SIGTERM, connect, OSError, as_owner) as connection:
            engine = Mysql(connection)
            engine.run("CREATE DATABASE tests")
            engine.run("USE tests")
            yield engine


@contextmanager
def spark():
    sql = pytest.importorskip("pyspark.sql")
    with tempfile.TemporaryDirectory() as folder:
        settings = {
            "spark.driver.host": "127.0.0.1",
            "spark.driver.bindAddress": "127.0.0.1",
            "spark.ui.enabled": "false",
            "spark.sql.session.timeZone": ZONE,
            "spark.sql.warehouse.dir": folder,
        }
        with sql.SparkSession.builder.master("local[1]").config(map=settings).getOrCreate() as session:
            yield Spark(session, Path(folder))


@contextmanager
def _home():
    """A private folder for a server, and how to run one there: never as root."""
    with tempfile.TemporaryDirectory() as folder:
        as_owner = {"cwd": folder}
        if hasattr(os, "geteuid") and os.geteuid() == 0:
            shutil.chown(folder, "nobody")
            as_owner |= {"user": "nobody", "group": "nogroup", "extra_groups": []}
        yield Path(folder), as_owner


def _free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def _serving(command, stop, connect, not_ready, as_owner):
    with tempfile.TemporaryFile() as log, subprocess.Popen(command, stdout=log, stderr=log, **as_owner) as server:
        try:
            for _ in range(1200):
                try:
                    connection = connect()
                    break
                except not_ready:
                    time.sleep(0.05)
                    assert server.poll() is None, (log.seek(0), log.read())
            else:
                pytest.fail("the server did not start within a minute")
            with connection:
                yield connection
        finally:
            server.send_signal(stop)
