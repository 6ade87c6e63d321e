"""The options that several commands share."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, fields
from enum import StrEnum
from functools import wraps
from typing import Annotated, Any

from typer import Argument, Option


class Format(StrEnum):
    TABLE = "table"
    JSON = "json"
    CSV = "csv"
    LATEX = "latex"


OutputFormat = Annotated[Format, Option("--format", help="How to print the results.")]


@dataclass(frozen=True)
class Shared:
    references: Annotated[
        list[str] | None,
        Option(
            "--reference",
            "-r",
            metavar="FILE",
            help="Repeat it for more references. Without any, give --source.",
        ),
    ] = None
    outputs: Annotated[
        list[str] | None,
        Argument(
            metavar="OUTPUT...",
            help="System outputs; - reads standard input. Default: those in the reference file.",
        ),
    ] = None
    language: Annotated[
        str | None,
        Option(
            "--language", "-l", metavar="LANG", help="The target language; picks the tokenizer."
        ),
    ] = None
    metrics: Annotated[
        list[str] | None,
        Option(
            "--metrics",
            "-m",
            metavar="METRIC,...",
            help="Each is name or name:key=value; see `mtscore metrics`. Default: bleu,chrf.",
        ),
    ] = None
    tokenize: Annotated[
        str | None,
        Option(
            metavar="NAME", help="13a, intl, zh, ja-mecab, ko-mecab, char, none, spm:model=FILE."
        ),
    ] = None
    lowercase: Annotated[bool, Option("--lowercase", help="Ignore letter case.")] = False
    nfc: Annotated[bool, Option("--nfc", help="Bring all text to Unicode normal form C.")] = False
    labels: Annotated[
        str | None, Option(metavar="LABEL,...", help="The only labels that an output may use.")
    ] = None
    multilabel: Annotated[bool, Option("--multilabel", help="An item has a set of labels.")] = False
    tags: Annotated[bool, Option("--tags", help="A line has a label for each word.")] = False
    unlabelled: Annotated[
        str, Option(metavar="LABEL", help="Gold items or words with this label are not scored.")
    ] = ""
    columns: Annotated[
        list[str] | None,
        Option(
            "--column",
            metavar="ROLE=HEADING",
            help="A table's id, source, reference or output, by heading or number. For judgments"
            " also system, segment, document, score, annotator, criterion, category, subcategory,"
            " severity, pair, source_lang or target_lang, each of which may be none.",
        ),
    ] = None
    input_format: Annotated[
        str,
        Option(
            metavar="NAME",
            help="Of references and outputs: plain, csv, tsv, jsonl, kaldi, trn, xml or sgml.",
        ),
    ] = ""
    header: Annotated[
        bool | None,
        Option("--header/--no-header", help="Whether a table of references starts with a header."),
    ] = None
    source: Annotated[
        str | None, Option(metavar="FILE", help="The source: for metrics, warnings and ids.")
    ] = None
    source_language: Annotated[
        str | None, Option(metavar="LANG", help="Picks a pair from a file that has several.")
    ] = None
    documents: Annotated[
        str | None, Option(metavar="FILE", help="For each segment: domain, a tab, document id.")
    ] = None
    subsets: Annotated[
        str | None, Option(metavar="FILE", help="A table with a header and a row for each segment.")
    ] = None
    subset: Annotated[
        str | None, Option(metavar="COLUMN=VALUE", help="Use these segments only: domain=news.")
    ] = None
    device: Annotated[
        str, Option(metavar="NAME", help="Where models run: cpu, cuda, or auto for any GPU.")
    ] = "auto"
    cache: Annotated[
        str | None,
        Option(
            metavar="FOLDER",
            envvar="MTSCORE_CACHE",
            help="Keeps models' segment scores. Default: mtboard in your cache folder.",
        ),
    ] = None
    no_cache: Annotated[bool, Option("--no-cache", help="Neither read nor write it.")] = False
    output_format: OutputFormat = Format.TABLE
    quiet: Annotated[
        bool, Option("--quiet", "-q", help="Do not log how files were read, or progress.")
    ] = False


@dataclass(frozen=True)
class Testing:
    test: Annotated[
        str,
        Option(
            metavar="NAME",
            help="bootstrap, randomization, paired-t, wilcoxon, sign, mcnemar, student-t, welch-t,"
            " mann-whitney or f.",
        ),
    ] = "bootstrap"
    unit: Annotated[
        str, Option(metavar="NAME", help="segment, document, or auto: document if 50 or more.")
    ] = "auto"
    correction: Annotated[str, Option(metavar="NAME", help="holm, bonferroni, bh or none.")] = (
        "holm"
    )
    alpha: Annotated[float, Option(help="The significance level.")] = 0.05
    samples: Annotated[
        int | None, Option(help="Resamples (1,000), or trials of randomization (10,000).")
    ] = None
    seed: Annotated[int, Option(help="The seed of the random draws.")] = 12345


def with_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Let a command take a group of options as one argument; Typer sees them one by one."""
    own = inspect.signature(command).parameters
    groups = {
        name: each.annotation for name, each in own.items() if each.annotation in (Shared, Testing)
    }

    @wraps(command)
    def spread(**values: Any) -> None:
        for name, group in groups.items():
            values[name] = group(**{field.name: values.pop(field.name) for field in fields(group)})
        command(**values)

    parameters: list[inspect.Parameter] = []
    for name, parameter in own.items():
        if name in groups:
            parameters += inspect.signature(groups[name]).parameters.values()
        else:
            parameters.append(parameter)
    parameters = [parameter.replace(kind=parameter.KEYWORD_ONLY) for parameter in parameters]
    spread.__annotations__ = {each.name: each.annotation for each in parameters}
    vars(spread)["__signature__"] = inspect.Signature(parameters)
    return spread
