from typing import Annotated

import typer

from rulesure.cli import options


def fit(
    table: options.TablePath,
    target: options.Target,
    output: options.SaveModel = None,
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
    holdout: options.Holdout = 0.3,
    confidence: options.Confidence = 0.95,
    time_limit: Annotated[float | None, typer.Option(metavar="SECONDS", help="Stop adding rules after this.")] = None,
    many_classes: options.ManyClasses = False,
    seed: options.Seed = 0,
    jobs: options.Jobs = -1,
    as_json: options.Json = False,
) -> None:
    """Learn a weighted vote of rules, and how far to trust it."""
    from rulesure.cli.inputs import check_output, compile_notice, read_training, read_weights
    from rulesure.report.models import write_model

    check_output(output, table)
    X, y = read_training(table, target, [group or target, *(exclude or ())], many_classes=many_classes)

    from rulesure import CertifiedClassifier, RuleVotingClassifier

    learner = RuleVotingClassifier(
        max_conditions=max_conditions,
        max_rules=max_rules,
        max_rule_length=max_rule_length,
        max_listed_values=max_listed_values,
        class_weight="balanced" if balanced else None,
        time_limit=time_limit,
        n_jobs=jobs,
        random_state=seed,
    )
    certified = CertifiedClassifier(
        learner,
        holdout=holdout,
        confidence=confidence,
        choose_size=choose_size,
        exclude=[*(exclude or ()), *([weight] if weight else ())],
        random_state=seed,
    )
    with compile_notice():
        model = certified.fit(X, y, read_weights(X, weight), groups=group, time=time).model_
    if output is not None:
        model.save(output)
    write_model(model, as_json=as_json, notices=False)
