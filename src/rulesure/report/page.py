"""A result as HTML: a whole page for a file, or a part of one for a notebook."""

import os
from typing import Any

from markupsafe import Markup

import rulesure
from rulesure._atomic import replacing
from rulesure.errors import RulesureError
from rulesure.report import audit_page, model_page, validation_page
from rulesure.report.markup import templates
from rulesure.report.run import Run
from rulesure.rules import RuleModel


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
    if isinstance(result, RuleModel):
        return model_page.describe(result, **options)
    if isinstance(getattr(result, "model_", None), RuleModel):
        sized = None if getattr(result, "size_curve_", None) is None else result
        return model_page.describe(result.model_, sized=sized, **options)
    if hasattr(result, "holds_rules"):
        return audit_page.describe(result, **options)
    if hasattr(result, "pick_probability"):
        return validation_page.describe_selection(result, **options)
    if hasattr(result, "gap_distribution"):
        return validation_page.describe(result, **options)
    if hasattr(result, "best_n_neighbors"):
        return validation_page.describe_neighbors(result, **options)
    if hasattr(result, "fit") and type(result).__module__.startswith(("rulesure.learners", "rulesure.trust")):
        raise RulesureError(f"this {type(result).__name__} is not fitted, so it has nothing to report")
    raise RulesureError(f"a report needs a rulesure model, estimator or result, not {type(result).__name__}")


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
