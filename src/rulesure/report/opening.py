"""What every page opens with: the verdict in a sentence, and a few figures."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

Tone = Literal["good", "plain", "caution", "bad"]


class Verdict(NamedTuple):
    tone: Tone
    sentence: str
    details: Sequence[str] = ()


class Tile(NamedTuple):
    title: str
    value: str
    label: str = ""  # training, estimate or guarantee; none for a plain count
    note: str = ""
