import pytest

import rulesure as rs
from rulesure.table.files import delimited


@pytest.fixture
def saved(tmp_path):
    def call(content, name="table.csv"):
        (path := tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return call


@pytest.fixture
def read(saved):
    return lambda content, name="table.csv", **options: rs.read_table(saved(content, name), **options)


@pytest.fixture
def short_batches(monkeypatch):
    monkeypatch.setattr(delimited, "BLOCK_BYTES", 16)
