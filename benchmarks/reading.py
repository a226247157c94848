"""Reading, typing and writing files, beside Polars on the same files. Run: python benchmarks/reading.py [--rows N]"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
import polars as pl
from common import best_time, print_table

import rulesure as rs
from rulesure.table.files import TableFile, write_batches


def tables(n_rows):
    """Frames by name, each with the options that it is written with."""
    random = np.random.default_rng(0)

    def words(values, n):
        return pl.Series(values).gather(random.integers(0, len(values), n))

    long = pl.DataFrame(
        {f"x{j}": random.normal(size=n_rows).round(3) for j in range(12)}
        | {f"n{j}": random.integers(0, 100, n_rows) for j in range(4)}
        | {f"c{j}": words(["north", "south", "east", "west"], n_rows) for j in range(4)}
    )
    wide = pl.DataFrame(random.normal(size=(n_rows // 1000, 5000)).round(3))
    days = pl.Series(np.datetime64("2020-01-01") + random.integers(0, 2000, n_rows).astype("m8[D]"))
    return {
        "long": (long, {}),
        "long, decimal commas": (long, {"separator": ";", "decimal_comma": True}),
        "5,000 columns": (wide, {}),
        "5,000 columns of text": (pl.DataFrame({f"g{j}": words(["AA", "AB"], wide.height) for j in range(5000)}), {}),
        "mostly missing": (wide.select(pl.when(pl.all() > 1.5).then(pl.all())), {}),
        "50,000 values": (long[:, :2].with_columns(shop=words([f"shop {k}" for k in range(50_000)], n_rows)), {}),
        "day-first dates": (long[:, :2].with_columns(day=days.dt.strftime("%d/%m/%Y")), {}),
    }


def row(job, polars, ours):
    theirs, mine = best_time(polars, 3), best_time(ours, 3)
    return job, f"{theirs:.2f}", f"{mine:.2f}", f"{mine / theirs:.1f}"


def whole(name, frame, options, path):
    """Polars too decides each type by all of the column's cells."""
    frame.write_csv(path, **options)
    typed = {"infer_schema_length": None, "try_parse_dates": "day" in frame.columns}
    return row(f"read_table: {name}", lambda: pl.read_csv(path, **options, **typed), lambda: rs.read_table(path))


def streamed(frame, path):
    write_batches([frame], path)
    scan = pl.scan_parquet(path) if path.suffix == ".parquet" else pl.scan_csv(path, infer_schema=False)
    output = path.with_name("copy.parquet" if path.suffix == ".parquet" else "copy.csv")
    sink = scan.sink_parquet if path.suffix == ".parquet" else scan.sink_csv
    for job, names in ("all columns", frame.columns), ("two columns", frame.columns[:2]):
        yield row(
            f"{path.name} in batches, {job}",
            lambda names=names: sum(map(len, scan.select(names).collect_batches())),
            lambda names=names: sum(len(batch.cells) for batch in TableFile(path).batches(names)),
        )
    yield row(
        f"{path.name} copied",
        lambda: sink(output),
        lambda: write_batches((batch.cells for batch in TableFile(path).batches()), output),
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000, help="of the long tables")
    frames = tables(parser.parse_args().rows)
    with tempfile.TemporaryDirectory() as folder:
        rows = [whole(name, *table, Path(folder, "table.csv")) for name, table in frames.items()]
        for name in "long.csv", "long.csv.gz", "long.parquet":
            rows += streamed(frames["long"][0], Path(folder, name))
    print_table(["Job", "Polars, s", "rulesure, s", "Times as long"], rows)


if __name__ == "__main__":
    main()
