from typing import TYPE_CHECKING, Annotated, Literal

import typer

import rulesure as rs
from rulesure.cli import options
from rulesure.cli.reading import with_reading
from rulesure.cli.reporting import page_afterwards

if TYPE_CHECKING:
    from rulesure.table.files import Reading

_LEARNERS = {"vote": "RuleVotingClassifier", "list": "RuleListClassifier", "tree": "RuleTreeClassifier"}


@with_reading
def fit(
    context: typer.Context,
    table: options.TablePath,
    target: options.Target,
    output: options.SaveModel = None,
    kind: Annotated[
        Literal["vote", "list", "tree"],
        typer.Option("--model", "-m", help="A weighted vote of rules, an if / else-if list, or a tree."),
    ] = "vote",
    max_conditions: Annotated[
        int | None, typer.Option(help="The most conditions in the model.  [default: 10 a class, at least 30]")
    ] = None,
    max_rules: Annotated[int | None, typer.Option(help="The most rules in the model.")] = None,
    max_rule_length: options.RuleLength = 4,
    max_listed_values: options.ListedValues = 3,
    choose_size: Annotated[bool, typer.Option(help="Choose the number of conditions by cross-validation.")] = True,
    balanced: Annotated[bool, typer.Option("--balanced", help="Give every class the same total weight.")] = False,
    weight: options.Weight = None,
    exclude: options.Exclude = None,
    group: options.Group = None,
    time: options.Time = None,
    holdout: Annotated[float, typer.Option(help="The share of the rows kept for testing.")] = 0.3,
    confidence: options.Confidence = 0.95,
    time_limit: Annotated[float | None, typer.Option(metavar="SECONDS", help="Stop adding rules after this.")] = None,
    many_classes: options.ManyClasses = False,
    max_rows: options.MaxRows = None,
    seed: options.Seed = 0,
    jobs: options.Jobs = -1,
    report: options.Report = None,
    as_json: options.Json = False,
    *,
    reading: "Reading",
) -> None:
    """Learn a vote, list or tree of rules, and how far to trust it."""
    from rulesure.cli.inputs import compile_notice, open_table
    from rulesure.report.models import write_model

    file = open_table(table, reading, output, report)
    learner = getattr(rs, _LEARNERS[kind])(
        max_conditions=max_conditions,
        max_rules=max_rules,
        max_rule_length=max_rule_length,
        max_listed_values=max_listed_values,
        class_weight="balanced" if balanced else None,
        time_limit=time_limit,
        n_jobs=jobs,
        random_state=seed,
    )
    certified = rs.CertifiedClassifier(
        learner,
        holdout=holdout,
        confidence=confidence,
        choose_size=choose_size,
        exclude=exclude or (),
        random_state=seed,
    )
    with compile_notice():
        model = certified.fit_file(
            file, target, weight=weight, groups=group, time=time, max_rows=max_rows, many_classes=many_classes
        ).model_
    if output is not None:
        model.save(output)
    with page_afterwards(context, certified, (certified.n_rows_, len(file.names))):
        write_model(model, as_json=as_json, notices=False)
