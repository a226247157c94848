"""What it takes to make a result again."""

import inspect
import os
from collections.abc import Collection, Mapping, Set
from dataclasses import dataclass, field
from numbers import Integral
from typing import Any, Self


@dataclass(frozen=True, kw_only=True)
class Run:
    """The end of a report. It shows whichever fields are given, and the version of rulesure."""

    command: str | None = None
    table: str | os.PathLike[str] | None = None  # its name
    shape: tuple[int, int] | None = None  # its rows and columns
    options: Mapping[str, Any] = field(default_factory=dict)
    seed: int | None = None

    @classmethod
    def of(cls, result: Any) -> Self:
        """As much as a fitted estimator or an audit knows of its own making. Other results know nothing of it."""
        if hasattr(result, "holds_rules"):
            command = f"rs.audit(X, y, {_keywords(result.options | {'random_state': result.seed})})"
            return cls(command=command, shape=(result.n_rows, result.n_columns), seed=result.seed)
        if not hasattr(result, "model_"):
            return cls()
        options, source, certificate = result.get_params(), result.model_.source, result.model_.certificate
        seed = options.pop("random_state") if isinstance(options.get("random_state"), Integral) else None
        if certificate is not None:  # whether they went to `fit` or to `fit_file`, the estimator does not remember
            data = {"groups": certificate.group, "time": certificate.time, "weighted rows": certificate.weighted}
            options |= {name: value for name, value in data.items() if value}
        return cls(
            command=_literal(result),
            shape=(source.tables[-1].n_rows, result.n_features_in_) if source and source.tables else None,
            options=options,
            seed=seed,
        )


def spell_option(value: Any) -> str:
    return str(value) if isinstance(value, str | os.PathLike) else _literal(value)


def _literal(value: Any) -> str:
    """The value as Python, the same in every process: sets in order, and `...` for what has only an address."""
    if hasattr(value, "get_params"):
        defaults = inspect.signature(type(value)).parameters
        given = {name: v for name, v in value.get_params(deep=False).items() if repr(v) != repr(defaults[name].default)}
        return f"rs.{type(value).__name__}({_keywords(given)})"
    value = value.tolist() if hasattr(value, "tolist") else value
    if value is None or isinstance(value, str | int | float):
        return repr(value)
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{_literal(key)}: {_literal(item)}" for key, item in value.items()) + "}"
    if isinstance(value, Collection):
        items = [_literal(item) for item in value]
        return f"[{', '.join(sorted(items) if isinstance(value, Set) else items)}]"
    return "..."


def _keywords(options: Mapping[str, Any]) -> str:
    return ", ".join(f"{name}={_literal(value)}" for name, value in options.items())
