"""The commands. Each imports what it needs when it runs, which keeps `--help` quick."""

from enum import StrEnum
from typing import Annotated

import typer
from typer import Option

from scoring.cli.options import Format, OutputFormat, Shared, Testing, with_groups
from scoring.errors import InputError
from scoring.version import VERSION

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)


class Show(StrEnum):
    RANKING = "ranking"
    PAIRS = "pairs"
    MATRIX = "matrix"


def _print_version(asked: bool) -> None:
    if asked:
        print(f"mtscore {VERSION}")
        raise typer.Exit


@app.callback()
def mtscore(
    version: Annotated[
        bool, Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Score system outputs against references, and test the differences for significance."""


@app.command()
@with_groups
def score(
    given: Shared,
    segments: Annotated[bool, Option("--segments", help="Give each segment's score.")] = False,
    explain: Annotated[bool, Option("--explain", help="Add the counts behind the scores.")] = False,
) -> None:
    """Score one or more outputs."""
    from dataclasses import asdict

    from scoring.cli.inputs import Explanations, load
    from scoring.cli.printing import print_json, print_tables
    from scoring.metrics.explanation import Breakdown
    from scoring.reports import scores as reports

    if given.subset and (segments or explain):
        raise InputError("--segments and --explain cover the whole test set; leave out --subset.")
    inputs = load(given)
    explanations: Explanations = {}
    scores = inputs.scores(explanations if explain else None)
    if inputs.rows is not None:
        for name, own in scores.items():
            scores[name] = {spec: each.subset(inputs.rows) for spec, each in own.items()}

    if given.output_format is Format.JSON:
        systems = reports.systems_json(scores, segments)
        if explain:
            for system in systems:
                system["explanations"] = list(map(asdict, explanations[system["name"]]))
        print_json({"systems": systems, **inputs.as_json()})
        return
    breakdowns = [
        reports.breakdown_table(part, f"{name}: ")
        for name, parts in explanations.items()
        for part in parts
        if isinstance(part, Breakdown)
    ]
    table = reports.segment_table(scores) if segments else reports.score_table(scores)
    print_tables([table, *breakdowns], given.output_format, given.subset)


@app.command()
@with_groups
def compare(
    given: Shared,
    testing: Testing,
    show: Annotated[Show, Option(help="Which table to print; JSON has all.")] = Show.RANKING,
) -> None:
    """Rank outputs, with intervals, rank ranges, clusters and a test of every pair."""
    from dataclasses import asdict

    from scoring.cli.inputs import load
    from scoring.cli.printing import print_json, print_tables
    from scoring.reports import comparisons as reports
    from scoring.significance.comparison import compare as compare_scores
    from scoring.significance.procedure import Procedure

    procedure = asdict(Procedure(**asdict(testing)))
    inputs = load(given)
    documents = inputs.test_set.documents
    comparison = compare_scores(inputs.scores(), documents, rows=inputs.rows, **procedure)
    specs = list(comparison.rankings)
    if given.output_format is Format.JSON:
        print_json(reports.comparison_json(comparison) | inputs.as_json())
        return
    if show is Show.RANKING:
        tables = [reports.ranking_table(comparison, specs[0])]
    elif show is Show.PAIRS:
        tables = [reports.pair_table(comparison, specs)]
    else:
        tables = [reports.matrix_table(comparison, spec) for spec in specs]
    print_tables(tables, given.output_format, given.subset)


@app.command()
@with_groups
def correlate(
    given: Shared,
    testing: Testing,
    human: Annotated[list[str], Option(metavar="FILE", help="Judgments; repeat it to pool files.")],
    first_segment: Annotated[
        int | None, Option(min=0, max=1, help="The number of the first line in the judgments.")
    ] = None,
    weight: Annotated[
        list[str] | None,
        Option(
            metavar="NAME=NUMBER",
            help="An MQM error's weight; NAME is a severity, a category or severity:category.",
        ),
    ] = None,
    standardize: Annotated[bool, Option("--standardize", help="z-score by annotator.")] = False,
    human_test: Annotated[
        str, Option(metavar="NAME", help="auto, wilcoxon or mann-whitney.")
    ] = "auto",
    human_correction: Annotated[str, Option(metavar="NAME", help="As --correction.")] = "none",
    two_sided: Annotated[bool, Option("--two-sided", help="For the human ranking.")] = False,
    judged_only: Annotated[
        bool, Option("--judged-only", help="Compute metrics on the judged segments only.")
    ] = False,
    leave_out: Annotated[
        list[str] | None, Option(metavar="SYSTEM", help="Also correlate without this system.")
    ] = None,
    outside: Annotated[
        list[str] | None,
        Option(
            metavar="NAME=FILE",
            help="Scores from elsewhere; higher wins. NAME picks one of a file's metrics. FILE may"
            " be a folder.",
        ),
    ] = None,
    outside_error: Annotated[
        list[str] | None, Option(metavar="NAME=FILE", help="Scores from elsewhere; lower wins.")
    ] = None,
    outside_column: Annotated[
        list[str] | None, Option(metavar="ROLE=HEADING", help="As --column, for those scores.")
    ] = None,
    outside_first_segment: Annotated[
        int | None, Option(min=0, max=1, help="As --first-segment, for those scores.")
    ] = None,
) -> None:
    """Rank systems by human judgments, and measure how well each metric agrees with them."""
    from dataclasses import asdict

    from scoring.cli import correlating
    from scoring.cli.inputs import load, warn
    from scoring.cli.printing import print_json, print_tables
    from scoring.human.correlation import correlate as agreement
    from scoring.human.ranking import HumanProcedure, rank_humans
    from scoring.readers.judgment_choices import ROLES, Choices, parse_weights
    from scoring.reports.comparisons import comparison_json, coverage
    from scoring.significance.comparison import compare as compare_scores

    if given.subset:
        raise InputError("Judgments cover the whole test set; leave out --subset.")
    procedure = HumanProcedure(
        test=human_test,
        two_sided=two_sided,
        correction=human_correction,
        alpha=testing.alpha,
    )
    inputs = load(given, ROLES)
    if unknown := set(leave_out or ()) - set(inputs.outputs):
        raise InputError(f"--leave-out: no output is named {', '.join(sorted(unknown))}.")
    named = correlating.assignments(given.columns, "--column")
    columns = {role: heading for role, heading in named if role in ROLES}
    choices = Choices(columns, first_segment=first_segment, weights=parse_weights(weight or ()))
    criteria = correlating.load_judgments(human, inputs, choices, standardize)
    scores = inputs.scores()
    comparison = compare_scores(scores, inputs.test_set.documents, **asdict(testing))
    columns = dict(correlating.assignments(outside_column, "--outside-column"))
    choices = Choices(columns, first_segment=outside_first_segment)
    for files, higher_wins in ((outside, True), (outside_error, False)):
        named = correlating.assignments(files, "--outside")
        correlating.add_outside(scores, named, higher_wins, inputs, choices)

    omissions: dict[str, list[str]] = {"all": []}
    if leave_out:
        omissions["without " + ", ".join(leave_out)] = leave_out
    results = []
    for criterion in criteria:
        agreements = {
            label: agreement(criterion, scores, leave_out=names, judged_only=judged_only)
            for label, names in omissions.items()
        }
        if agreements["all"].note:
            warn(agreements["all"].note)
        results.append((criterion, rank_humans(criterion, procedure), agreements))
    if given.output_format is Format.JSON:
        judged = correlating.as_document(results, judged_only)
        print_json(comparison_json(comparison) | judged | inputs.as_json())
    else:
        titles = {
            spec: each.metric.title for system in scores.values() for spec, each in system.items()
        }
        notes = coverage(comparison, comparison.rankings)
        tables = correlating.as_tables(results, titles, testing.alpha, judged_only, notes)
        print_tables(tables, given.output_format)


@app.command("compile")
def compile_kernels() -> None:
    """Compile every metric now, rather than when it is first used."""
    from scoring.metrics.registry import registry
    from scoring.metrics.scorer import Scorer
    from scoring.significance.comparison import compare as compare_scores

    for name, (metric, _) in registry().items():
        if metric.is_slow:
            continue
        lines = ["a b c.", "d e", "f"] if metric.kind == "translation" else ["0", "1", "1"]
        scores, _ = Scorer([lines], [name], source=lines).explain(lines[::-1])
        compare_scores({name: scores})


@app.command("metrics")
def list_metrics(output_format: OutputFormat = Format.TABLE) -> None:
    """List the metrics and their options."""
    from scoring.cli.printing import print_tables
    from scoring.metrics.registry import option_types, registry
    from scoring.reports.table import Column, Table

    rows = [
        [
            name,
            str(metric.kind),
            metric.scale,
            "higher" if metric.higher_is_better else "lower",
            ", ".join(option for option in option_types(metric) if option not in fixed),
        ]
        for name, (metric, fixed) in registry().items()
    ]
    columns = [Column(title) for title in ("Name", "Task", "Scale", "Better", "Options")]
    print_tables([Table("Metrics", columns, rows)], output_format)
