"""The page of a model: as it was fitted or mined, or as it was checked on new rows."""

from typing import TYPE_CHECKING, Any

from rulesure._text import at_least, at_most, percent, plural
from rulesure.errors import RulesureError
from rulesure.report.models import decay_verdict, next_note
from rulesure.report.opening import Tile, Tone, Verdict
from rulesure.report.rule_rows import MEASURED_ROWS, RuleRow, axis_end, base_rates, model_of, overlap_shares, rule_rows
from rulesure.rules import Certificate, RuleFigures, RuleModel, wording
from rulesure.rules.trees import branches

if TYPE_CHECKING:
    from rulesure.trust.decay import Decay

_NOUNS = {"vote": "weighted vote", "list": "decision list", "tree": "decision tree", "set": "set of rules"}
_MOST_IN_GRID = 30  # rules; of more, only the pairs that overlap most are shown
_PAIRS = 10


def describe(
    result: Any, *, stored: Certificate | None = None, decay: "Decay | None" = None, next_rows: int | None = None
) -> dict[str, Any]:
    """What model.html shows. `result` is a model or a fitted estimator."""
    model = model_of(result)
    certificate, rows = model.certificate, rule_rows(model)
    verdict, decayed = _verdict(model, rows), [False] * len(rows)
    before: list[RuleFigures | None] = [None] * len(rows)
    if decay is not None:
        if stored is None or certificate is None or stored.fingerprint != certificate.fingerprint:
            raise RulesureError("decay needs a model with its new certificate, and as stored= its old one")
        last = (stored.otherwise, decay.otherwise) if model.kind == "list" else (stored.any_rule, decay.any_rule)
        before, decayed = [*stored.rules, last[0]][: len(rows)], [*decay.rules, last[1]][: len(rows)]
        verdict = _decay_verdict(stored, decay, verdict)
    elif stored is not None:
        verdict = verdict._replace(details=[*verdict.details, "The stored certificate was not compared with this one."])
        stored = None
    notes = [*(certificate.findings if certificate else ()), *model.notices]
    return {
        "template": "model.html",
        "subject": f"A {_NOUNS[model.kind]}{_for_target(model)}",
        "verdict": verdict,
        "tiles": _tiles(model, rows, stored),
        "notes": [note for note in notes if note not in verdict.details],
        "model": model,
        "certificate": certificate,
        "rows": rows,
        "branches": branches(model) if model.kind == "tree" else None,
        "stored": stored,
        "before": before,
        "decayed": decayed,
        "end": axis_end([*(s for row in rows for s in row.shares), *(f.precision_low for f in before if f)]),
        "base_label": base_rates(model)[1],
        "measured": certificate and MEASURED_ROWS[certificate.method].capitalize(),
        "measured_on": certificate and wording.measured_rows(certificate),
        "confidence": certificate and wording.confidence(certificate),
        "stored_on": stored and f"{wording.measured_rows(stored)}, at {wording.confidence(stored)} confidence",
        "sized": None if getattr(result, "size_curve_", None) is None else result,
        "next_rows": next_rows,
        "next_note": next_rows and next_note(next_rows),
        "facts": _facts(model),
        **_overlap(model),
    }


def _for_target(model: RuleModel) -> str:
    return "" if model.target is None else f" for {model.target}"


def _verdict(model: RuleModel, rows: list[RuleRow]) -> Verdict:
    certificate = model.certificate
    promise = [] if certificate is None else _sentences(wording.promise(model, certificate))
    if not model.rules:
        reasons = [finding for finding in (certificate.findings if certificate else ()) if finding.endswith(".")]
        return Verdict("caution", wording.heading(model)[0], [*reasons, *promise])
    name = f"this {_NOUNS[model.kind].removesuffix(' of rules')} of {plural(len(model.rules), 'rule')}"
    if certificate is None:
        detail = "Every figure below comes from the rows that the rules were found on, and flatters them."
        return Verdict("caution", f"{name.capitalize()} has not been measured on new rows.", [detail])

    figures, confidence = certificate.performance, wording.confidence(certificate)
    new = "new rows" if certificate.group is None else f"new rows (one per {certificate.group})"
    if model.kind == "set":
        return _set_verdict(model, rows[-1], new)._replace(details=promise)
    if figures is None:
        return Verdict("plain", f"Each rule of {name} was measured on {wording.measured_rows(certificate)}.", promise)
    if not figures.beats_constant:
        return Verdict("bad", _sentences(wording.verdict(figures))[0], promise)
    name += _for_target(model)
    if certificate.time is not None:
        error = percent(figures.error.value)
        return Verdict("plain", f"In a back-test, {name} was wrong on {error} of the latest rows.", promise)
    sentence = f"With {confidence} confidence, {name} is wrong on at most {at_most(figures.error_high)} of {new}."
    commonest = max(figures.classes, key=lambda each: each.n_rows)  # of these rows, which may have shifted
    if figures.error_high < (constant_error := 1 - commonest.n_rows / certificate.n_rows):
        return Verdict("good", sentence, promise)
    constant = f"Always answering {commonest.label} is wrong on {percent(constant_error)} (estimate)"
    return Verdict("plain", sentence, [f"{constant}, so judge by precision and recall.", *promise])


def _set_verdict(model: RuleModel, whole: RuleRow, new: str) -> Verdict:
    certificate, figures = model.certificate, whole.figures
    assert certificate is not None
    assert figures is not None
    rules = "this rule" if len(model.rules) == 1 else f"these {len(model.rules):,} rules"
    verb = "flags" if len(model.rules) == 1 else "flag"
    if not figures.covered:
        return Verdict("caution", f"{rules.capitalize()} fired on none of the {wording.measured_rows(certificate)}.")
    outcome = "get the right class" if whole.label is None else f"are “{whole.label}”"
    against = "" if whole.base_rate is None else f", against a base rate of {percent(whole.base_rate)}"
    if certificate.time is not None:
        share = percent(figures.precision)
        return Verdict("plain", f"In a back-test, {share} of the rows that {rules} {verb} {outcome}{against}.")
    tone: Tone = "plain"
    if whole.base_rate is not None:
        tone = "good" if figures.precision_low > whole.base_rate else "caution"
    claim = f"at least {at_least(figures.precision_low)} of the {new} that {rules} {verb} {outcome}"
    return Verdict(tone, f"With {wording.confidence(certificate)} confidence, {claim}{against}.")


def _decay_verdict(stored: Certificate, decay: "Decay", fresh: Verdict) -> Verdict:
    details = [fresh.sentence, *fresh.details]
    if not decay:
        details.append("A small table may hide decay, so read the new limits too.")
    sentence = decay_verdict(stored, decay).replace("DECAYED", "Decayed", 1)
    return Verdict("bad" if decay else "caution" if fresh.tone == "bad" else fresh.tone, sentence, details)


def _sentences(lines: list[str]) -> list[str]:
    """Lines that were broken for a terminal, as a paragraph or none."""
    return [" ".join(line.strip() for line in lines if line)] if lines else []


def _tiles(model: RuleModel, rows: list[RuleRow], stored: Certificate | None) -> list[Tile]:
    certificate = model.certificate
    size = Tile("Size", plural(len(model.rules), "rule"), note=plural(model.n_conditions, "condition"))
    if certificate is None or (model.kind == "set" and not rows):
        return [size] * bool(rows)
    limit, tiles = certificate.label_of_limits, []
    if model.kind == "set" and (whole := rows[-1].figures) is not None:
        tiles = _set_tiles(certificate, whole, stored)
    elif (figures := certificate.performance) is not None:
        note = f"at {wording.confidence(certificate)} confidence"
        if stored is not None and stored.error_high is not None:
            note = f"stored limit: {at_most(stored.error_high)}"
        title = "Error, at most" if limit == "guarantee" else "Error, high end"
        constant = f"always {model.commonest}: {percent(figures.constant_error)}"
        tiles = [
            Tile(title, at_most(figures.error_high), limit, note),
            Tile("Error", percent(figures.error.value), "estimate", constant),
        ]
        if (auc := figures.auc) is not None:
            tiles.append(Tile("AUC", f"{auc.value:.3f}", "estimate", f"{auc.low:.3f} to {auc.high:.3f}"))
    return [*tiles, size]


def _set_tiles(certificate: Certificate, whole: RuleFigures, stored: Certificate | None) -> list[Tile]:
    limit, seen = certificate.label_of_limits, certificate.label_of_measurements
    note = f"at {wording.confidence(certificate)} confidence"
    if stored is not None and stored.any_rule is not None:
        note = f"stored limit: {at_least(stored.any_rule.precision_low)}"
    return [
        Tile(f"Precision, {wording.limit_title(certificate)}", at_least(whole.precision_low), limit, note),
        Tile("Precision", percent(whole.precision), seen, f"right on {whole.correct:,} of {whole.covered:,}"),
        Tile("Recall", percent(whole.recall), seen, f"flagging {percent(whole.coverage)} of rows"),
    ]


def _overlap(model: RuleModel) -> dict[str, Any]:
    """As a `grid` of the share of each rule's rows that each other rule fires on, or as the closest `pairs`."""
    certificate = model.certificate
    if certificate is None or certificate.overlap is None or len(model.rules) < 2 or model.kind == "tree":
        return {"grid": None, "pairs": None}
    counts, grid = certificate.overlap, overlap_shares(certificate)
    if len(grid) <= _MOST_IN_GRID:
        return {"grid": grid, "pairs": None}
    pairs = [
        (share, i + 1, j + 1, counts[i][j])
        for i, row in enumerate(grid)
        for j, share in enumerate(row)
        if share and (counts[i][i], i) < (counts[j][j], j)  # each pair once, as a share of its narrower rule
    ]
    return {"grid": None, "pairs": sorted(pairs, key=lambda pair: (-pair[0], -pair[3]))[:_PAIRS]}


def _facts(model: RuleModel) -> dict[str, str]:
    facts = {} if model.target is None else {"Target": f"{model.target} ({len(model.classes):,} classes)"}
    if (certificate := model.certificate) is not None:
        facts["Measured on"] = wording.measured_rows(certificate)
    return facts | {"Model fingerprint": model.fingerprint}
