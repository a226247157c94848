"""Models and checks on the terminal, as text or JSON."""

from typing import TYPE_CHECKING, Any

import msgspec

from rulesure._text import at_least, at_most, plural
from rulesure.errors import RulesureError
from rulesure.report.terminal import write, write_json
from rulesure.rules import Certificate, RuleModel
from rulesure.rules.storage import to_document
from rulesure.rules.text import TableColumn, model_lines

if TYPE_CHECKING:
    from rulesure.trust.decay import Decay


def write_model(model: RuleModel, *, as_json: bool, notices: bool = True, next_rows: int | None = None) -> None:
    """`notices` is off where they have just been raised. The JSON is a model file with a few more fields."""
    if as_json:
        write_json(_document(model, next_rows))
    else:
        shown = model if notices else model.replace(notices=())
        write(*model_lines(shown, _next_column(model, next_rows)), *_next_note(next_rows))


def write_check(
    model: RuleModel, stored: Certificate | None, decay: "Decay | None", *, as_json: bool, next_rows: int | None
) -> None:
    """`model` carries the new certificate, and `stored` is the one that it came with."""
    if as_json:
        comparison = {"decayed": bool(decay), "decay": decay if decay is None else decay._asdict(), "stored": stored}
        write_json(_document(model, next_rows) | comparison)
        return
    columns, verdict = _next_column(model, next_rows), ["The model had no certificate on such rows to compare with."]
    if stored is not None and decay is not None:
        pairs = list(zip(stored.rules, decay.rules, strict=True))
        pairs += [(stored.any_rule, decay.any_rule)] if stored.any_rule and len(pairs) > 1 else []
        pairs += [(stored.otherwise, decay.otherwise)] if stored.otherwise else []
        columns += [
            ("stored", "limit", [at_least(figures.precision_low) for figures, _ in pairs]),
            ("", "decayed", ["YES" if decayed else "no" for _, decayed in pairs]),
        ]
        verdict = [decay_verdict(stored, decay)]
    write(*model_lines(model.replace(notices=()), columns), *_next_note(next_rows), "", *verdict)


def decay_verdict(stored: Certificate, decay: "Decay") -> str:
    if not decay:
        return "No decay: the new rows contradict none of the stored limits."
    fallen = [f"{plural(sum(decay.rules), 'rule')} fell below the stored precision"] * any(decay.rules)
    fallen += ["the set as a whole fell below its stored precision"] * (decay.any_rule and len(decay.rules) > 1)
    fallen += ["the default fell below its stored precision"] * decay.otherwise
    fallen += [f"the error rose above the stored {at_most(stored.error_high or 0)}"] * decay.error
    return f"DECAYED: {'; '.join(fallen)}, by more than chance explains."


def _document(model: RuleModel, next_rows: int | None) -> dict[str, Any]:
    rules = [{"rule": str(rule), "class": rule.label, "weight": rule.weight} for rule in model.rules]
    if model.certificate is not None:
        rules = [rule | msgspec.structs.asdict(f) for rule, f in zip(rules, model.certificate.rules, strict=True)]
    if next_rows is not None:
        rules = [rule | {"correct_among_next": n} for rule, n in zip(rules, _next(model, next_rows), strict=False)]
    return to_document(model) | {"rules": rules}


def _next_column(model: RuleModel, next_rows: int | None) -> list[TableColumn]:
    if next_rows is None:
        return []
    cells = [f"{count:,}" for count in _next(model, next_rows)]
    assert model.certificate is not None
    return [(model.certificate.label_of_limits, f"right of next {next_rows:,}", cells)]


def _next_note(next_rows: int | None) -> list[str]:
    return [] if next_rows is None else ["", next_note(next_rows)]


def next_note(rows: int) -> str:
    return f"The counts among the next {rows:,} hold together with the same confidence, apart from the other limits."


def _next(model: RuleModel, next_rows: int) -> list[int]:
    if model.certificate is None:
        raise RulesureError("--next needs a model with a certificate")
    return [figures.correct_among_next(next_rows) for figures in model.certificate.rules]
