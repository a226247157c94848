from contextlib import ExitStack

import pytest
from export import engines

DATABASES = ["sqlite", "duckdb", "postgres", "mysql", "spark"]


@pytest.fixture(scope="session")
def start():
    """Each engine is started on first use, and stopped at the end."""
    running = {"python": engines.Python(), "polars": engines.Polars()}
    with ExitStack() as stack:

        def engine_named(name):
            if name not in running:
                running[name] = stack.enter_context(getattr(engines, name)())
            return running[name]

        yield engine_named


@pytest.fixture(params=[*DATABASES, "python", "polars"])
def engine(request, start):
    return start(request.param)


@pytest.fixture(params=DATABASES)
def database(request, start):
    return start(request.param)
