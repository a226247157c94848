"""A result as HTML: a whole page for a file, or a part of one for a notebook."""

import inspect
import os
from collections.abc import Callable
from typing import Any

from markupsafe import Markup

import rulesure
from rulesure._atomic import replacing
from rulesure.errors import RulesureError
from rulesure.report import audit_page, model_page, validation_page
from rulesure.report.markup import templates
from rulesure.report.run import Run

_DESCRIBERS: dict[str, Callable[..., dict[str, Any]]] = {
    "used_columns": model_page.describe,
    "model_": model_page.describe,
    "holds_rules": audit_page.describe,
    "pick_probability": validation_page.describe_selection,
    "gap_distribution": validation_page.describe,
    "best_n_neighbors": validation_page.describe_neighbors,
}


def write_report(result: Any, path: str | os.PathLike[str], *, run: Run | None = None, **options: Any) -> None:
    """Write one self-contained page. It makes no request, runs no script, and holds no row of the table.

    Parameters
    ----------
    result
        A `RuleModel`, a fitted rulesure estimator, or the result of `audit` or of a function in `validation`.
    run : Run or None
        What reproduces the result. An estimator or an audit fills it in itself.
    stored, decay
        For a model that was checked on new rows: its former certificate, and the result of `find_decay`.
    next_rows : int or None
        For a certified model: also bound each rule's right answers among so many of its next firings.
    eps, top
        For a cross-validation, the gap to compare with the bounds; for a selection, also how many models to list.
    """
    view = _describe(result, options)
    page = _render("page.html", view, run=run or Run.of(result), version=rulesure.__version__, whole=True)
    with replacing(path) as file:
        file.write(page.encode())


def notebook_view(result: Any, **options: Any) -> str:
    """The verdict, tables and plots of `write_report`, in the notebook's own colours."""
    return _render("notebook.html", _describe(result, options), whole=False)


def _describe(result: Any, options: dict[str, Any]) -> dict[str, Any]:
    """Results are told apart by their attributes: importing their classes would load Numba and scikit-learn."""
    describe = next((function for attribute, function in _DESCRIBERS.items() if hasattr(result, attribute)), None)
    name = type(result).__name__
    if describe is None:
        if hasattr(result, "fit") and type(result).__module__.startswith(("rulesure.learners", "rulesure.trust")):
            raise RulesureError(f"this {name} is not fitted, so it has nothing to report")
        raise RulesureError(f"a report needs a rulesure model, estimator or result, not {name}")
    if unknown := options.keys() - inspect.signature(describe).parameters.keys():
        raise RulesureError(f"the report of this {name} takes no {', '.join(sorted(unknown))}")
    return describe(result, **options)


def _render(frame: str, view: dict[str, Any], **more: Any) -> str:
    html = templates().get_template(frame).render(view, plot=_plot, stylesheet=_stylesheet, **more)
    return html.encode(errors="backslashreplace").decode()  # a file's name may hold a lone surrogate


def _plot(name: str, *arguments: Any, **options: Any) -> Markup:
    from rulesure.report.svg import inline_svg

    return inline_svg(name, *arguments, **options)


def _stylesheet(name: str) -> Markup:
    environment = templates()
    assert environment.loader is not None
    return Markup(environment.loader.get_source(environment, name)[0])
