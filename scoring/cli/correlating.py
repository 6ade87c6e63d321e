"""The steps of `mtscore correlate`."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from scoring.cli.inputs import Inputs, open_file, tell, warn
from scoring.errors import InputError, about, quoted
from scoring.human.correlation import Agreement
from scoring.human.names import match_names, short_names
from scoring.human.outside import (
    outside_metric,
    outside_score,
    outside_segments,
    require_scored_text,
)
from scoring.human.pooling import human_scores
from scoring.human.scores import HumanScores
from scoring.metrics.scorer import Score
from scoring.readers.bundles import read_bundle
from scoring.readers.files import File
from scoring.readers.judgment_choices import Choices
from scoring.readers.judgments import Judgments, read_judgments
from scoring.reports import human as reports
from scoring.reports.table import Table
from scoring.significance.comparison import Comparison


def assignments(texts: Sequence[str] | None, option: str) -> list[tuple[str, str]]:
    if any("=" not in text for text in texts or ()):
        raise InputError(f"Write {option} as NAME=VALUE.")
    return [text.partition("=")[::2] for text in texts or ()]


def _read(file: File, inputs: Inputs, choices: Choices) -> tuple[Judgments, dict[str, str]]:
    """The judgments, and the output's name for each of their systems that has one."""
    judgments = read_judgments(file, inputs.test_set, choices)
    matches = match_names(judgments.rows.system.unique(), inputs.outputs)
    renamed = [
        f"{quoted(name, 80)} is the output {quoted(match)}."
        for name, match in matches.items()
        if match not in (None, name)
    ]
    tell("\n  ".join([f"read {file.name}:", *judgments.reading, *renamed]), inputs.given)
    if unmatched := [quoted(name, 80) for name, match in matches.items() if not match]:
        warn(f"{file.name}: no output is named {', '.join(unmatched)}; left out of correlations.")
    return judgments, {name: match for name, match in matches.items() if match}


def load_judgments(
    paths: Sequence[str], inputs: Inputs, choices: Choices, standardize: bool
) -> list[HumanScores]:
    files = [_read(open_file(path), inputs, choices) for path in paths]
    if choices.weights and all(judgments.kind != "mqm" for judgments, _ in files):
        raise InputError("--weight is for MQM's marked errors, and no file has them.")
    return human_scores(
        [(each, short_names(each.rows.system.unique()) | names) for each, names in files],
        standardize,
    )


def add_outside(
    scores: dict[str, dict[str, Score]],
    named_paths: Sequence[tuple[str, str]],
    higher_wins: bool,
    inputs: Inputs,
    choices: Choices,
) -> None:
    """Add metrics computed elsewhere to `scores`. A repeated name has several files."""
    for title in dict(named_paths):
        if any(title in system for system in scores.values()):
            raise InputError(f"{quoted(title)} is already a metric. Choose another name.")
        file = read_bundle([path for name, path in named_paths if name == title], open_file)
        judgments, names = _read(file, inputs, replace(choices, name=title, is_metric=True))
        metric = outside_metric(title, higher_wins)
        with about(file.name):
            for name, segments in outside_segments(judgments, inputs.test_set.size).items():
                if name in names:
                    require_scored_text(judgments, name, inputs.outputs[names[name]])
                    scores[names[name]][title] = outside_score(metric, segments)


Result = tuple[HumanScores, Comparison, Mapping[str, Agreement]]


def as_document(results: Sequence[Result], judged_only: bool) -> dict[str, Any]:
    rankings = [reports.human_json(human, comparison) for human, comparison, _ in results]
    every, *partial = zip(*(agreements.values() for _, _, agreements in results), strict=True)
    document = {
        "human": {**rankings[0], "other_criteria": rankings[1:]},
        **reports.correlations_json(every),
        "judged_only": judged_only and any(_names_lines(human, each) for human, _, each in results),
    }
    if partial:
        _, omission = results[0][2]
        document["left_out"] = reports.correlations_json(partial[0]) | {"systems": omission}
    return document


def _names_lines(human: HumanScores, agreements: Mapping[str, Agreement]) -> bool:
    """Whether the judgments say which lines were judged, without which --judged-only is idle."""
    return human.kind != "system" and not any(each.note for each in agreements.values())


def as_tables(
    results: Sequence[Result],
    titles: Mapping[str, str],
    alpha: float,
    judged_only: bool,
    notes: Sequence[str],
) -> list[Table]:
    """The tables of each criterion. `notes` are on the metrics' scores."""
    tables = []
    for human, comparison, agreements in results:
        name = human.criterion
        tables.append(reports.human_table(human, comparison, f"Human ranking: {name}"))
        if judged_only and _names_lines(human, agreements):
            name += ", judged segments only"
        by_system = reports.correlation_table(agreements, titles, "system", f"System level: {name}")
        tables += [
            replace(by_system, notes=[*by_system.notes, *notes]),
            reports.correlation_table(agreements, titles, "segment", f"Segment level: {name}"),
        ]
        for at, (covered, agreement) in enumerate(agreements.items()):
            title = f"Metric against metric: {name}" + (f", {covered}" if at else "")
            tables.append(reports.metric_pair_table(agreement, titles, alpha, title))
    return [table for table in tables if table.rows]
