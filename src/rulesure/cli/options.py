"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

from rulesure.errors import RulesureError


def share_or_count(number: float) -> float:
    """The library takes an integer for a count, and a float for a share."""
    return int(number) if number >= 1 and number.is_integer() else number


def check_cutoff(cutoff: float | None, target_class: str | None) -> None:
    if target_class is not None and cutoff is None:
        raise RulesureError("--class says which class --cutoff applies to; give both")


Json = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
Seed = Annotated[int, typer.Option(metavar="N", min=0, max=2**32 - 1, help="Seed of the random splits.")]
Jobs = Annotated[int, typer.Option("--jobs", "-j", help="Threads to use; -1 is one a core.")]

TablePath = Annotated[
    Path, typer.Argument(metavar="TABLE", help="A CSV, Parquet, Excel or ARFF file, a folder, or a glob.")
]
ModelPath = Annotated[Path, typer.Argument(metavar="MODEL", help="A model file.")]
Target = Annotated[str, typer.Option("--target", "-t", metavar="COLUMN", help="The column that holds the class.")]
RuleClass = Annotated[
    str | None, typer.Option("--class", "-c", metavar="VALUE", help="The class to find rules for.  [default: each]")
]
SaveModel = Annotated[Path | None, typer.Option("--output", "-o", metavar="FILE", help="Save the model as JSON.")]
Report = Annotated[Path | None, typer.Option(metavar="FILE", help="Also write the result as one HTML page.")]
Confidence = Annotated[float, typer.Option(help="The chance that all the guarantees hold at once.")]
Group = Annotated[str | None, typer.Option(metavar="COLUMN", help="Treat rows that share a value here as one unit.")]
Time = Annotated[str | None, typer.Option(metavar="COLUMN", help="Test on the latest rows by this column.")]
Exclude = Annotated[list[str] | None, typer.Option(metavar="COLUMN", help="A column that no rule may use; repeatable.")]
Weight = Annotated[str | None, typer.Option(metavar="COLUMN", help="A column of row weights.")]
MinCoverage = Annotated[
    float, typer.Option(callback=share_or_count, help="The rows that a rule must cover: a share, or a count.")
]
RuleLength = Annotated[int, typer.Option(help="The most columns in one rule.")]
ListedValues = Annotated[int, typer.Option(help="The most categories in one IN list.")]
Next = Annotated[
    int | None,
    typer.Option("--next", metavar="K", min=1, help="Also bound each rule's right answers among its next K firings."),
]
MaxRows = Annotated[
    int | None,
    typer.Option(help="The most rows to hold in memory; more are streamed.  [default: 50 million cells' worth]"),
]
Cutoff = Annotated[float | None, typer.Option(help="Answer --class wherever its probability reaches this.")]
CutoffClass = Annotated[
    str | None,
    typer.Option("--class", "-c", metavar="VALUE", help="The class of the cut-off.  [default: the rarer of two]"),
]
ManyClasses = Annotated[bool, typer.Option("--many-classes", help="Accept a numeric target with many values.")]
