"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

Json = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
Seed = Annotated[int, typer.Option("--seed", min=0, max=2**32 - 1, help="Seed of the random splits.")]
Jobs = Annotated[int, typer.Option("--jobs", "-j", help="Threads to use; -1 is one a core.")]

TablePath = Annotated[
    Path,
    typer.Argument(
        metavar="TABLE", help="A CSV, Parquet, Excel or ARFF file, a folder, or a glob.", show_default=False
    ),
]
ModelPath = Annotated[Path, typer.Argument(metavar="MODEL", help="A model file.", show_default=False)]
Target = Annotated[str, typer.Option("--target", "-t", metavar="COLUMN", help="The column that holds the class.")]
SaveModel = Annotated[Path | None, typer.Option("--output", "-o", metavar="FILE", help="Save the model as JSON.")]
Report = Annotated[Path | None, typer.Option(metavar="FILE", help="Also write the result as one HTML page.")]
Holdout = Annotated[float, typer.Option(help="The share of the rows that is kept for testing.")]
Confidence = Annotated[float, typer.Option(help="That all the guarantees hold at once.")]
Group = Annotated[str | None, typer.Option(metavar="COLUMN", help="Rows that share a value here are not independent.")]
Time = Annotated[str | None, typer.Option(metavar="COLUMN", help="Test on the latest rows by this column.")]
Exclude = Annotated[list[str] | None, typer.Option(metavar="COLUMN", help="A column that no rule may use; repeatable.")]
Weight = Annotated[str | None, typer.Option(metavar="COLUMN", help="A column of row weights.")]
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
ManyClasses = Annotated[bool, typer.Option("--many-classes", help="Take a target of many numbers for classes.")]
