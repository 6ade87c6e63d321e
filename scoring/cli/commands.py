"""The commands. Each imports what it needs when it runs, which keeps `--help` quick."""

import sys
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

from scoring.cli import options
from scoring.cli.options import Format
from scoring.errors import InputError
from scoring.version import VERSION

if TYPE_CHECKING:
    from scoring.reports.table import Table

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
def score(
    outputs: options.Outputs,
    references: options.References,
    language: options.Language = None,
    metrics: options.Metrics = None,
    tokenize: options.Tokenize = None,
    lowercase: options.Lowercase = False,
    nfc: options.Nfc = False,
    labels: options.Labels = None,
    documents: options.Documents = None,
    subsets: options.Subsets = None,
    subset: options.Subset = None,
    output_format: options.OutputFormat = Format.TABLE,
    segments: Annotated[bool, Option("--segments", help="Give each segment's score.")] = False,
    explain: Annotated[bool, Option("--explain", help="Add the counts behind the scores.")] = False,
) -> None:
    """Score one or more outputs."""
    from dataclasses import asdict

    from scoring.cli.inputs import load
    from scoring.metrics.explanation import Breakdown
    from scoring.reports import scores as reports
    from scoring.reports.writers import as_json

    if subset and (segments or explain):
        raise InputError("--segments and --explain cover the whole test set; leave out --subset.")
    inputs = load(
        *(outputs, references, language, metrics, tokenize, lowercase, nfc, labels),
        *(documents, subsets, subset),
    )
    scores, explanations = {}, {}
    for name, lines in inputs.each_output():
        if explain:
            scores[name], explanations[name] = inputs.scorer.explain(lines)
        else:
            scores[name] = inputs.scorer.score(lines)
        if inputs.rows is not None:
            scores[name] = {spec: each.subset(inputs.rows) for spec, each in scores[name].items()}

    if output_format is Format.JSON:
        systems = [
            {
                "name": name,
                "scores": {
                    spec: reports.score_json(each, segments) for spec, each in system.items()
                },
                **({"explanations": list(map(asdict, explanations[name]))} if explain else {}),
            }
            for name, system in scores.items()
        ]
        sys.stdout.write(as_json({"systems": systems}))
        return
    breakdowns = [
        reports.breakdown_table(part, f"{name}: ")
        for name, parts in explanations.items()
        for part in parts
        if isinstance(part, Breakdown)
    ]
    table = reports.segment_table(scores) if segments else reports.score_table(scores)
    _print([table, *breakdowns], output_format)


@app.command()
def compare(
    outputs: options.Outputs,
    references: options.References,
    language: options.Language = None,
    metrics: options.Metrics = None,
    tokenize: options.Tokenize = None,
    lowercase: options.Lowercase = False,
    nfc: options.Nfc = False,
    labels: options.Labels = None,
    documents: options.Documents = None,
    subsets: options.Subsets = None,
    subset: options.Subset = None,
    output_format: options.OutputFormat = Format.TABLE,
    test: Annotated[
        str,
        Option(
            metavar="NAME",
            help="bootstrap, randomization, paired-t, wilcoxon, sign, mcnemar, student-t, welch-t,"
            " mann-whitney or f.",
        ),
    ] = "bootstrap",
    unit: Annotated[
        str, Option(metavar="NAME", help="segment, document, or auto: document if 50 or more.")
    ] = "auto",
    correction: Annotated[
        str, Option(metavar="NAME", help="holm, bonferroni, bh or none.")
    ] = "holm",
    alpha: Annotated[float, Option(help="The significance level.")] = 0.05,
    samples: Annotated[
        int | None, Option(help="Resamples (1,000), or trials of randomization (10,000).")
    ] = None,
    seed: Annotated[int, Option(help="The seed of the random draws.")] = 12345,
    show: Annotated[Show, Option(help="Which table to print; JSON has all.")] = Show.RANKING,
) -> None:
    """Rank outputs, with intervals, rank ranges, clusters and a test of every pair."""
    from dataclasses import asdict

    from scoring.cli.inputs import load
    from scoring.reports import comparisons as reports
    from scoring.reports.writers import as_json
    from scoring.significance.comparison import compare as compare_scores
    from scoring.significance.procedure import Procedure

    procedure = Procedure(test, unit, correction, alpha, samples, seed)
    inputs = load(
        *(outputs, references, language, metrics, tokenize, lowercase, nfc, labels),
        *(documents, subsets, subset),
    )
    scores = {name: inputs.scorer.score(lines) for name, lines in inputs.each_output()}
    comparison = compare_scores(
        scores, inputs.test_set.documents, rows=inputs.rows, **asdict(procedure)
    )
    specs = list(comparison.rankings)
    if output_format is Format.JSON:
        sys.stdout.write(as_json(reports.comparison_json(comparison)))
    elif show is Show.RANKING:
        _print([reports.ranking_table(comparison, specs[0])], output_format)
    elif show is Show.PAIRS:
        _print([reports.pair_table(comparison, specs)], output_format)
    else:
        _print([reports.matrix_table(comparison, spec) for spec in specs], output_format)


@app.command("metrics")
def list_metrics(output_format: options.OutputFormat = Format.TABLE) -> None:
    """List the metrics and their options."""
    from scoring.metrics.registry import option_types, registry
    from scoring.reports.table import Column, Table

    rows = [
        [
            *(name, str(metric.kind), metric.scale),
            "higher" if metric.higher_is_better else "lower",
            ", ".join(option for option in option_types(metric) if option not in fixed),
        ]
        for name, (metric, fixed) in registry().items()
    ]
    columns = [Column(title) for title in ("Name", "Task", "Scale", "Better", "Options")]
    _print([Table("Metrics", columns, rows)], output_format)


def _print(tables: list["Table"], output_format: Format) -> None:
    from scoring.reports.writers import WRITERS

    sys.stdout.write("\n".join(map(WRITERS[output_format], tables)))
