"""`rulesure bound`: the theory as a calculator, one subcommand a question."""

from contextlib import suppress
from fractions import Fraction
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

import rulesure as rs
from rulesure.cli.options import Json
from rulesure.errors import RulesureError
from rulesure.report import bounds

app = typer.Typer(help="The theory of overfitting as a calculator.", rich_markup_mode=None)


def _share(text: str) -> Fraction:
    """A decimal or a ratio, as it was typed."""
    with suppress(ValueError, ZeroDivisionError):
        if 0 <= (share := Fraction(text if "/" in text else str(float(text)))) <= 1:
            return share
    raise typer.BadParameter(f"{text!r} is not a number from 0 to 1, such as 0.05 or 1/3")


def _share_option(help: str) -> Any:
    return typer.Option(parser=_share, metavar="SHARE", help=help)


Total = Annotated[int, typer.Option(help="All rows: train and test.")]
Train = Annotated[int, typer.Option(help="Train rows.")]
Errors = Annotated[int, typer.Option(help="The algorithm's errors on all rows.")]
TrainErrors = Annotated[int, typer.Option(help="Errors on the train rows.")]
Eps = Annotated[Fraction, _share_option("The gap: test error rate less train error rate, as 0.05 or 1/3.")]
Chance = Annotated[Fraction, _share_option("The chance that the bound fails.")]
Growth = Annotated[float, typer.Option(help="Distinct error vectors that the method can return; 1 is no learning.")]
Capacity = Annotated[int | None, typer.Option(help="The family's capacity (VC dimension).")]
Inclusive = Annotated[bool, typer.Option("--inclusive", help="Count a gap equal to eps too.")]
Exact = Annotated[bool, typer.Option("--exact", help="Give fractions too.")]

_FIVE_PERCENT: Any = "0.05"  # a default is parsed like typed text


@app.callback(invoke_without_command=True)
def _list_subcommands(context: typer.Context) -> None:
    if context.invoked_subcommand is None:
        typer.echo(context.get_help())


@app.command()
def tail(
    total: Total, train: Train, errors: Errors, train_errors: TrainErrors, exact: Exact = False, json: Json = False
) -> None:
    """The hypergeometric law and its two tails."""
    counts: dict[str, Any] = {"total": total, "train": train, "errors": errors, "train_errors": train_errors}
    parts = [
        ("probability", "=", rs.theory.hypergeometric_probability),
        ("lower_tail", "<=", rs.theory.lower_tail),
        ("upper_tail", ">=", rs.theory.upper_tail),
    ]
    figures = [
        _probability(name, f"P[train errors {sign} {train_errors:,}]", function, counts, exact)
        for name, sign, function in parts
    ]
    bounds.write_figures(json, counts, *figures)


@app.command()
def overfit(
    total: Total,
    train: Train,
    errors: Errors,
    eps: Eps,
    inclusive: Inclusive = False,
    exact: Exact = False,
    json: Json = False,
) -> None:
    """How often one fixed algorithm overfits (Theorem 1.2)."""
    given: dict[str, Any] = {"total": total, "train": train, "errors": errors, "eps": eps, "inclusive": inclusive}
    bounds.write_figures(
        json,
        given,
        _probability("probability", bounds.event(eps, inclusive), rs.theory.overfit_probability, given, exact),
        bounds.count("tail_limit", "Most train errors with such a gap", rs.theory.tail_limit(**given), "exact"),
    )


@app.command()
def gamma(
    total: Total, train: Train, eps: Eps, inclusive: Inclusive = False, exact: Exact = False, json: Json = False
) -> None:
    """How often one algorithm can overfit at worst: Gamma."""
    given: dict[str, Any] = {"total": total, "train": train, "eps": eps, "inclusive": inclusive}
    asymptote = rs.theory.combinatorial_factor_asymptote(total=total, train=train, eps=eps, log=True)
    title = f"Gamma: the greatest {bounds.event(eps, inclusive)}"
    bounds.write_figures(
        json,
        given,
        _probability("gamma", title, rs.theory.combinatorial_factor, given, exact),
        bounds.count("worst_errors", "Errors at which it is reached", rs.theory.worst_errors(**given), "exact"),
        bounds.from_log("asymptote", "Its asymptote", asymptote, "estimate"),
    )


@app.command()
def method(total: Total, train: Train, growth: Growth, eps: Eps, json: Json = False) -> None:
    """How often a learning method can overfit (Theorems 1.3, 1.4)."""
    given: dict[str, Any] = {"train": train, "growth": growth, "eps": eps}
    logs = {("shatter_bound", "1.3"): rs.theory.shatter_bound(total=total, **given, log=True)}
    if total == 2 * train:
        logs["vc_bound", "1.4"] = rs.theory.vc_bound(**given, log=True)
    figures = [
        bounds.from_log(name, f"{bounds.event(eps)} by Theorem {theorem}, at most", log, "guarantee")
        for (name, theorem), log in logs.items()
    ]
    bounds.write_figures(json, {"total": total, **given}, *figures)


@app.command()
def gap(
    total: Total,
    train: Train,
    eta: Chance = _FIVE_PERCENT,
    errors: Annotated[int | None, typer.Option(help="Errors on all rows; by default the worst count.")] = None,
    growth: Growth = 1,
    json: Json = False,
) -> None:
    """The gap that is exceeded with a chance of at most eta."""
    given: dict[str, Any] = {"total": total, "train": train, "eta": eta, "errors": errors, "growth": growth}
    bounds.write_figures(json, given, bounds.upper_limit("eps", "Gap", rs.theory.gap_bound(**given), eta))


@app.command("next")
def next_rows(
    train: Train,
    train_errors: TrainErrors,
    test: Annotated[int, typer.Option(help="Rows still to come.")],
    delta: Chance = _FIVE_PERCENT,
    growth: Growth = 1,
    json: Json = False,
) -> None:
    """The most errors on the next rows, from the errors so far."""
    given: dict[str, Any] = {
        "train": train,
        "train_errors": train_errors,
        "test": test,
        "delta": delta,
        "growth": growth,
    }
    title = f"Errors in the next {test:,} rows {bounds.confidence(delta)}, at most"
    errors = rs.theory.next_errors_bound(**given)
    bounds.write_figures(json, given, bounds.count("errors_high", title, errors, "guarantee"))


@app.command()
def risk(
    train: Train,
    train_errors: TrainErrors,
    capacity: Capacity = None,
    growth: Annotated[float | None, typer.Option(help="The family's growth at train + ghost rows.")] = None,
    ghost: Annotated[int | None, typer.Option(help="Rows of the proof's second sample; by default 4 x train.")] = None,
    delta: Chance = _FIVE_PERCENT,
    json: Json = False,
) -> None:
    """The true error rate of any member of a family."""
    given: dict[str, Any] = {
        "train": train,
        "train_errors": train_errors,
        "capacity": capacity,
        "growth": growth,
        "ghost": ghost,
        "delta": delta,
    }
    bound = rs.theory.risk_bound(**given)
    bounds.write_figures(json, given, bounds.upper_limit("risk_high", "True error rate", bound, delta))


@app.command()
def srm(
    train: Train,
    train_error: Annotated[Fraction, _share_option("The error rate on the train rows.")],
    capacity: Capacity = None,
    bits: Annotated[float | None, typer.Option(help="The length of the model's description.")] = None,
    eta: Chance = _FIVE_PERCENT,
    json: Json = False,
) -> None:
    """Train error plus a price for capacity (1.9) or for bits."""
    price = _one_of(capacity=capacity, bits=bits)
    given: dict[str, Any] = {"train": train, "train_error": train_error, "eta": eta, **price}
    bound = rs.theory.vc_error_bound if bits is None else rs.theory.description_length_bound
    title = f"Error rate on {train:,} test rows"
    bounds.write_figures(json, given, bounds.upper_limit("test_error_high", title, bound(**given), eta))


@app.command()
def length(
    capacity: Annotated[int, typer.Option(help="The family's capacity (VC dimension); 0 is one algorithm.")],
    eps: Eps,
    eta: Chance = _FIVE_PERCENT,
    formula: Annotated[
        Literal["vc", "exact", "published_table"],
        typer.Option(help="Solve Theorem 1.4, Theorem 1.3, or the formula behind Table 1."),
    ] = "vc",
    json: Json = False,
) -> None:
    """The train rows that keep the gap within eps."""
    given: dict[str, Any] = {"capacity": capacity, "eps": eps, "eta": eta, "formula": formula}
    label = bounds.length_label(formula)
    title = f"Train rows for {bounds.event(eps)} <= {bounds.as_typed(eta)}"
    bounds.write_figures(json, given, bounds.count("length", title, rs.theory.sufficient_length(**given), label))


@app.command()
def table(json: Json = False) -> None:
    """Table 1 of the lectures, beside what their theorems give."""
    bounds.write_lengths(rs.theory.length_table(), as_json=json)


@app.command()
def growth(
    total: Annotated[int, typer.Option(help="Rows.")],
    capacity: Capacity = None,
    dimension: Annotated[int | None, typer.Option(help="Weights of a linear rule, its intercept included.")] = None,
    json: Json = False,
) -> None:
    """The growth function at a capacity, or of linear rules."""
    given: dict[str, Any] = {"total": total} | _one_of(capacity=capacity, dimension=dimension)
    function = rs.theory.sauer_growth if dimension is None else rs.theory.linear_growth
    log = function(**given, log=True)
    title = "Sauer's function" if dimension is None else "Labellings by hyperplanes"
    figures = [bounds.growth(title, function(**given)) if log < 700 else bounds.from_log("growth", title, log, "exact")]
    if dimension is None:
        bound = rs.theory.sauer_bound(**given, log=True)
        figures.append(bounds.from_log("sauer_bound", "By Lemma 1.7, at most", bound, "guarantee"))
    bounds.write_figures(json, given, *figures)


@app.command()
def conjunctions(
    terms: Annotated[list[int], typer.Argument(metavar="TERMS", help="The number of terms of each feature.")],
    max_rank: Annotated[int, typer.Option(help="The most terms in a conjunction.")],
    json: Json = False,
) -> None:
    """The number of conjunctions, and their capacity."""
    count = rs.theory.conjunction_count(terms=terms, max_rank=max_rank)
    if not count:
        raise RulesureError("terms are all 0, so there is no conjunction")
    most = rs.theory.finite_capacity(size=count)
    capacity = bounds.count("capacity_high", "Their capacity, at most", most, "guarantee")
    bounds.write_figures(json, {"terms": terms, "max_rank": max_rank}, bounds.growth("Conjunctions", count), capacity)


@app.command()
def matrix(
    file: Annotated[
        Path, typer.Argument(metavar="TABLE", help="A table of 0 and 1 with a header, one column an algorithm.")
    ],
    max_work: Annotated[int | None, typer.Option(help="Cells to read before giving up; by default 5e8.")] = None,
    json: Json = False,
) -> None:
    """The shatter coefficient and VC dimension of a 0/1 table."""
    from rulesure.table.files import read_table

    values = read_table(file).to_numpy()
    shatter = rs.theory.shatter_coefficient(values)
    try:
        dimension = rs.theory.vc_dimension(values, **({} if max_work is None else {"max_work": max_work}))
    except RulesureError as error:
        raise RulesureError(f"{error} (the shatter coefficient is {shatter:,})") from None
    bounds.write_figures(
        json,
        {"rows": values.shape[0], "algorithms": values.shape[1]},
        bounds.count("shatter_coefficient", "Shatter coefficient", shatter, "exact"),
        bounds.count("vc_dimension", "VC dimension", dimension, "exact"),
    )


def _probability(name: str, title: str, function: Any, given: dict[str, Any], exact: bool) -> bounds.Figure:
    log = function(**given, log=True)
    return bounds.probability(name, title, log, function(**given, exact=True) if exact else None)


def _one_of(**options: Any) -> dict[str, Any]:
    given = {name: value for name, value in options.items() if value is not None}
    if len(given) != 1:
        raise RulesureError(f"give either {' or '.join(f'--{name}' for name in options)}")
    return given
