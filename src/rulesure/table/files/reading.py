"""The options that settle how a file is read."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True, kw_only=True, slots=True)
class Reading:
    """What is None is found from the file, and a file that leaves it open is refused."""

    separator: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    header: bool | None = None
    skip_rows: int | None = None
    sheet: str | int | None = None
    day_first: bool | None = None
    missing: Collection[str] = ()
    types: Mapping[str, str] = field(default_factory=dict)
