"""The options that settle how a table is read, declared once for every command that reads one."""

import functools
import inspect
from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from rulesure.errors import RulesureError

if TYPE_CHECKING:
    from rulesure.table.files import Reading


def with_reading(command: Callable[..., None]) -> Callable[..., None]:
    """Put the reading options in the place of the command's parameter `reading`, which gets them as a `Reading`."""
    options = inspect.signature(_reading).parameters
    own = [parameter for name, parameter in inspect.signature(command).parameters.items() if name != "reading"]
    parameters = [parameter.replace(kind=parameter.KEYWORD_ONLY) for parameter in (*own, *options.values())]

    @functools.wraps(command)
    def run(**arguments: Any) -> None:
        reading = _reading(**{name: arguments.pop(name) for name in options})
        command(**arguments, reading=reading)

    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run


def _reading(
    separator: Annotated[
        str | None, typer.Option(metavar="MARK", help="What separates the cells: one character, tab or space.")
    ] = None,
    decimal: Annotated[Literal["point", "comma"] | None, typer.Option(help="The decimal mark in numbers.")] = None,
    encoding: Annotated[
        str | None, typer.Option(metavar="NAME", help="Of a text file, such as cp1252 or cp1251.  [default: UTF-8]")
    ] = None,
    header: Annotated[bool | None, typer.Option(help="Whether the first row holds the columns' names.")] = None,
    skip_rows: Annotated[int | None, typer.Option(metavar="N", min=0, help="Lines above the table.")] = None,
    sheet: Annotated[str | None, typer.Option(metavar="NAME", help="Of a workbook: a name, or a number.")] = None,
    day_first: Annotated[
        bool | None, typer.Option("--day-first/--month-first", help="The order in a date such as 01/02/2024.")
    ] = None,
    missing: Annotated[
        list[str] | None, typer.Option(metavar="TEXT", help="One more spelling of a missing value; repeatable.")
    ] = None,
    types: Annotated[
        list[str] | None,
        typer.Option("--type", metavar="COLUMN=TYPE", help="Force number, text, date or boolean; repeatable."),
    ] = None,
) -> "Reading":
    from rulesure.table.files import Reading

    pairs = [given.rpartition("=") for given in types or ()]
    if bare := [kind for _, equals, kind in pairs if not equals]:
        raise RulesureError(f"--type takes a column and a type, as in {bare[0]}=text")
    return Reading(
        separator=separator,
        decimal=decimal,
        encoding=encoding,
        header=header,
        skip_rows=skip_rows,
        sheet=sheet,
        day_first=day_first,
        missing=missing or (),
        types={name: kind for name, _, kind in pairs},
    )
