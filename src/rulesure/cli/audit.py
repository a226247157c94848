from typing import TYPE_CHECKING, Annotated, Literal

import typer

import rulesure as rs
from rulesure.cli import options
from rulesure.cli.reading import with_reading
from rulesure.cli.reporting import page_afterwards

if TYPE_CHECKING:
    from rulesure.table.files import Reading


@with_reading
def audit(
    context: typer.Context,
    table: options.TablePath,
    target: options.Target,
    target_class: options.RuleClass = None,
    splits: Annotated[
        int | None, typer.Option(min=1, help="Random halvings of the table.  [default: 1,000; fewer if it is large]")
    ] = None,
    shuffles: Annotated[
        int | None,
        typer.Option(min=0, help="Shuffles of the labels: 19 or more, or 0.  [default: 99; 39 for a large table]"),
    ] = None,
    splits_per_shuffle: Annotated[
        int | None, typer.Option(min=1, help="Halvings that each shuffle repeats.  [default: 10, or fewer]")
    ] = None,
    max_rows: Annotated[
        int | None, typer.Option(min=2, help="Sample a longer table.  [default: about 20,000; more for a rare class]")
    ] = None,
    criterion: Annotated[
        Literal["entropy", "fisher", "sqrt", "wracc"], typer.Option(help="What makes a rule the best.")
    ] = "entropy",
    max_rule_length: options.RuleLength = 5,
    beam_width: Annotated[int, typer.Option(help="The rules that the search extends at each step.")] = 10,
    rules: Annotated[int, typer.Option(min=1, help="The best rules to take from each search.")] = 1,
    max_bins: Annotated[int, typer.Option(help="Equal-frequency bins of a number or date.")] = 20,
    max_listed_values: options.ListedValues = 1,
    min_coverage: options.MinCoverage = 0.0,
    exclude: options.Exclude = None,
    group: options.Group = None,
    many_classes: options.ManyClasses = False,
    seed: options.Seed = 0,
    jobs: options.Jobs = -1,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run the searches on this Dask scheduler's workers.")
    ] = None,
    report: options.Report = None,
    as_json: options.Json = False,
    *,
    reading: "Reading",
) -> None:
    """Test whether a table holds rules, and how much a search overfits."""
    from rulesure.cli.inputs import compile_notice, open_table
    from rulesure.report.terminal import tell
    from rulesure.table.identifiers import vouching_for
    from rulesure.trust.files.labelled import LabelledFile, Roles

    file = open_table(table, reading, report)
    rows = LabelledFile(file, Roles.among(file, target, None, group), max_rows=None, seed=seed)
    X, y = rows.read([*filter(None, [group]), *(exclude or ())], many_classes=many_classes)
    if rows.is_long:
        tell(f"notice: the table has {rows.n_rows:,} rows, too many to hold; read a random {rows.cells.height:,}")

    from rulesure.report.audit import write_audit  # loads the search, which a bad table need not wait for

    with compile_notice():
        result = rs.audit(
            vouching_for(X, file.reading.types),
            y,
            n_splits=splits,
            n_shuffles=shuffles,
            splits_per_shuffle=splits_per_shuffle,
            max_rows=max_rows,
            target_class=target_class,
            criterion=criterion,
            max_rule_length=max_rule_length,
            beam_width=beam_width,
            n_rules=rules,
            max_bins=max_bins,
            max_listed_values=max_listed_values,
            min_coverage=min_coverage,
            groups=group,
            exclude=exclude or (),
            random_state=seed,
            n_jobs=jobs,
            scheduler=scheduler,
        )
    with page_afterwards(context, result, (rows.n_rows, len(file.names))):
        write_audit(result, as_json=as_json)
