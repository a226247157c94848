"""Readable rules from a table, fast, each with a figure that still holds on new data."""

from importlib import import_module
from typing import Any

_SUBPACKAGES = ("theory", "validation")


def __getattr__(name: str) -> Any:
    if name in _SUBPACKAGES:
        return import_module(f"rulesure.{name}")
    raise AttributeError(f"module 'rulesure' has no attribute {name!r}")
