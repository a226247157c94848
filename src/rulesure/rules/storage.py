"""The model file: JSON with a format name and a version. docs/model-format.md describes it."""

import os
import warnings
from pathlib import Path
from typing import Any, Literal

import msgspec

from rulesure._atomic import replacing
from rulesure.errors import Notice, RulesureError
from rulesure.rules.model import RuleModel

VERSION = 1
MAX_BYTES = 2**27


class _Envelope(msgspec.Struct):
    format: Literal["rulesure"]
    version: int
    model: msgspec.Raw


def to_document(model: RuleModel) -> dict[str, Any]:
    return {"format": "rulesure", "version": VERSION, "model": model}


def save(model: RuleModel, path: str | os.PathLike[str]) -> None:
    with replacing(path) as file:
        file.write(msgspec.json.format(msgspec.json.encode(to_document(model))) + b"\n")


def load(path: str | os.PathLike[str]) -> RuleModel:
    """Read a model that `RuleModel.save` wrote. Every field is checked, and nothing in the file is run."""
    with Path(path).expanduser().open("rb") as file:
        content = file.read(MAX_BYTES + 1)
    if len(content) > MAX_BYTES:
        raise RulesureError(f"{path} is not a model file: it is larger than {MAX_BYTES >> 20} MB")
    try:
        envelope = msgspec.json.decode(content.decode("utf-8-sig"), type=_Envelope)
        if envelope.version != VERSION:
            raise RulesureError(f"{path} has format version {envelope.version}; upgrade rulesure to read it")
        model = msgspec.json.decode(envelope.model, type=RuleModel)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise RulesureError(f"{path} is not a rulesure model, or is damaged: {error}") from error
    if model.certificate is None and msgspec.json.decode(envelope.model).get("certificate"):
        message = f"the rules in {path} were edited after they were measured, so its certificate is dropped"
        warnings.warn(Notice(message), stacklevel=2)
    return model
