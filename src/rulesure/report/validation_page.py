"""The pages of a cross-validation, of picking the best of many, and of nearest neighbours."""

from typing import TYPE_CHECKING, Any

import numpy as np

from rulesure._arguments import whole_number
from rulesure._text import magnitude, percent, plural, points
from rulesure.report.opening import Tile, Verdict
from rulesure.report.selection import BOUNDS, ranked_candidates, splits_of

if TYPE_CHECKING:
    from rulesure.validation import CrossValidation, NeighborsCV, Selection


def describe(cv: "CrossValidation", *, eps: float | None = None) -> dict[str, Any]:
    """What validation.html shows."""
    summary = cv.summary(eps)
    test, train = percent(cv.mean_test_error), percent(cv.mean_train_error)
    sentence = f"The method is wrong on {test} of the rows that it did not see, and on {train} of those that it did."
    return _shared(cv, summary) | {
        "subject": "Complete cross-validation",
        "verdict": Verdict("plain", sentence, [_measured(summary, "train")]),
        "tiles": [
            Tile("Test error", test, "estimate", _spread(cv)),
            Tile("Training error", train, "training", "the mean over the splits"),
            Tile("Mean gap", points(cv.mean_gap), "estimate", "test less training error"),
            Tile("Worst gaps", points(cv.gap_quantile(0.95)), "estimate", "exceeded on 5% of the splits"),
        ],
    }


def describe_selection(selection: "Selection", *, eps: float | None = None, top: int = 10) -> dict[str, Any]:
    """The same, with the `top` candidates that are picked most often."""
    summary, top = selection.summary(eps), whole_number("top", top, least=0)
    test, apparent = percent(selection.mean_test_error), percent(selection.apparent_error)
    candidates, winner = ranked_candidates(summary), summary["winner"]
    best = f"The best of {len(candidates):,} models" if len(candidates) > 1 else "The only model"
    sentence = f"{best} shows an error of {apparent}; expect {test} on new rows from a model picked this way."
    share = percent(selection.pick_probability[selection.winner])
    details = [f"The winner is {winner}, which is picked on {share} of the splits.", _measured(summary, "pick")]
    return _shared(selection, summary) | {
        "subject": f"Picking the best of {plural(len(candidates), 'model')}",
        "verdict": Verdict("plain", sentence, details),
        "tiles": [
            Tile("A pick's error", test, "estimate", _spread(selection)),
            Tile("Winner's error", apparent, "training", "on the rows it was picked on"),
            Tile("Optimism", points(selection.optimism), "estimate", "of the training figure"),
            Tile(
                "Models",
                f"{len(candidates):,}",
                note=f"{selection.shatter_coefficient:,} distinct, by the rows they miss",
            ),
        ],
        "candidates": candidates[:top],
        "others": candidates[top:],
    }


def describe_neighbors(cv: "NeighborsCV") -> dict[str, Any]:
    """What neighbors.html shows."""
    error, vote = percent(float(np.min(cv.mean_test_error))), plural(cv.best_n_neighbors, "neighbour")
    n_rows, n_sizes = len(cv.row_errors), len(np.unique(cv.n_neighbors))
    details = [f"An estimate: the mean over all splits that train on {cv.train_rows:,} of the {n_rows:,} rows."]
    details += [f"It is the least of {n_sizes:,} that were tried, and so a little too good."] * (n_sizes > 1)
    return {
        "template": "neighbors.html",
        "subject": "Nearest neighbours",
        "verdict": Verdict("plain", f"A vote of {vote} is wrong on {error} of the rows that it did not see.", details),
        "tiles": [],
        "notes": [],
        "cv": cv,
        "several": n_sizes > 1,
        "facts": {"Rows": f"{n_rows:,}", "Training rows": f"{cv.train_rows:,}"},
    }


def _shared(cv: "CrossValidation", summary: dict[str, Any]) -> dict[str, Any]:
    figures = summary["overfitting"]
    effective = figures.get("effective_shatter_coefficient", 0)
    return {
        "template": "validation.html",
        "notes": [],
        "cv": cv,
        "summary": summary,
        "overfitting": figures,
        "bounds": {title: figures[key] for key, title in BOUNDS.items() if key in figures},
        "effective": magnitude(effective) if effective > 0 else None,
        "diagnostics": not cv.grouped,
        "candidates": [],
        "facts": {"Rows": f"{cv.n_rows:,}", "Splits": splits_of(summary)},
    }


def _measured(summary: dict[str, Any], verb: str) -> str:
    sizes = f"that {verb} on {summary['train_rows']:,} of the {summary['n_rows']:,} rows and test on the rest"
    return f"Measured over {splits_of(summary)} {'of whole groups' if summary['grouped'] else sizes}."


def _spread(cv: "CrossValidation") -> str:
    error = cv.standard_error
    return f"± {100 * error:.2g} points, by the choice of splits" if error > 0 else "over the splits"
