from typing import TYPE_CHECKING, Annotated

import typer

import rulesure as rs
from rulesure.cli import options
from rulesure.cli.reading import with_reading
from rulesure.cli.reporting import page_afterwards

if TYPE_CHECKING:
    from rulesure.table.files import Reading


@with_reading
def mine(
    context: typer.Context,
    table: options.TablePath,
    target: options.Target,
    target_class: options.RuleClass = None,
    output: options.SaveModel = None,
    min_precision: Annotated[
        float | None, typer.Option(help="Keep only rules that are certified to be this precise.")
    ] = None,
    min_coverage: options.MinCoverage = 0.0,
    max_rules: Annotated[int, typer.Option(help="The most rules for a class.")] = 10,
    max_rule_length: options.RuleLength = 4,
    max_listed_values: options.ListedValues = 3,
    weight: options.Weight = None,
    exclude: options.Exclude = None,
    group: options.Group = None,
    time: options.Time = None,
    holdout: Annotated[
        float, typer.Option(help="The share of the rows kept for testing; 0 certifies by description length.")
    ] = 0.3,
    confidence: options.Confidence = 0.95,
    next_rows: options.Next = None,
    many_classes: options.ManyClasses = False,
    max_rows: options.MaxRows = None,
    seed: options.Seed = 0,
    jobs: options.Jobs = -1,
    report: options.Report = None,
    as_json: options.Json = False,
    *,
    reading: "Reading",
) -> None:
    """Find the rules for a class that can be certified."""
    from rulesure.cli.inputs import compile_notice, open_table
    from rulesure.report.models import write_model

    file = open_table(table, reading, output, report)
    miner = rs.RuleMiner(
        target_class=target_class,
        max_rules=max_rules,
        min_precision=min_precision,
        min_coverage=min_coverage,
        confidence=confidence,
        holdout=holdout,
        max_rule_length=max_rule_length,
        max_listed_values=max_listed_values,
        exclude=exclude or (),
        n_jobs=jobs,
        random_state=seed,
    )
    with compile_notice():
        model = miner.fit_file(
            file, target, weight=weight, groups=group, time=time, max_rows=max_rows, many_classes=many_classes
        ).model_
    if output is not None:
        model.save(output)
    with page_afterwards(context, miner, (miner.n_rows_, len(file.names)), next_rows=next_rows):
        write_model(model, as_json=as_json, notices=False, next_rows=next_rows)
