"""The human ranking and the metrics' agreement with it, as tables and as JSON."""

from collections.abc import Mapping, Sequence
from typing import Any

from scoring.arrays import optional
from scoring.human.correlation import STATISTICS, Agreement
from scoring.human.ranking import HUMAN
from scoring.human.scores import HumanScores
from scoring.reports.comparisons import cluster_rules, cluster_sentence
from scoring.reports.table import Cell, Column, Estimate, Range, Table, probability, significance
from scoring.significance.comparison import Comparison

_SCORE_NOTES = {
    "ratings": "A score is the mean over segments of each segment's mean rating.",
    "mqm": "A score is minus the weighted errors in a segment: major 5, minor 1, minor punctuation"
    " 0.1, non-translation 25.",
    "pairwise": "A score is 100 × (wins − losses) / all judgments against the baseline.",
    "system": "Scores are as given.",
}
_NEGATED = "Error rates are negated, so that a positive value always means agreement."


def agreement_sentence(scores: HumanScores) -> str:
    if scores.agreement is None:
        return "Annotator agreement is undefined: it takes items judged twice, with varying scores."
    return (
        f"Annotator agreement: Krippendorff's α (interval) is {scores.agreement:.3f} over"
        f" {scores.judged_twice:,} items judged more than once."
    )


def human_table(scores: HumanScores, comparison: Comparison, title: str = "Human ranking") -> Table:
    ranking = comparison.rankings[HUMAN]
    # Beside the ranked score stands its other form, where there is one.
    other, other_column = (
        (scores.raw, Column("Raw", 2)) if scores.standardized else (scores.z, Column("z", 4))
    )
    has_other = any(optional(value) is not None for value in other)
    segments = scores.segments
    rows: list[list[Cell]] = []
    for at in ranking.order:
        standing = comparison.standing(at, HUMAN)
        rows.append(
            [
                Range.of(standing.rank),
                standing.cluster,
                comparison.names[at],
                Estimate(standing.value, standing.ci),
                *([optional(other[at])] if has_other else []),
                int(segments[at]),
                int(scores.judgments[at]),
            ]
        )
    columns = [
        Column("Rank"),
        Column("Cluster", 0),
        Column("System"),
        Column("z" if scores.standardized else "Score", ranking.metric.decimals),
        *([other_column] if has_other else []),
        Column("Segments", 0),
        Column("Judgments", 0),
    ]
    notes = [cluster_sentence(comparison, HUMAN), _SCORE_NOTES[scores.kind]]
    if scores.kind != "system":
        notes += ["Brackets hold 95% t intervals.", agreement_sentence(scores)]
    return Table(
        title=title,
        columns=columns,
        rows=rows,
        rules=cluster_rules(ranking),
        notes=notes,
    )


def human_json(scores: HumanScores, comparison: Comparison) -> dict[str, Any]:
    segments = scores.segments
    systems = []
    for at in comparison.rankings[HUMAN].order:
        value, interval, rank, cluster = comparison.standing(at, HUMAN)
        systems.append(
            {
                "name": comparison.names[at],
                "score": value,
                "ci": interval,
                "rank": rank,
                "cluster": cluster,
                "raw": optional(scores.raw[at]),
                "z": optional(scores.z[at]),
                "segments": int(segments[at]),
                "judgments": int(scores.judgments[at]),
            }
        )
    return {
        "criterion": scores.criterion,
        "kind": scores.kind,
        "method": comparison.method_of(HUMAN),
        "unit": "segment",
        "units": None if scores.kind == "system" else comparison.segments,
        "agreement": {"alpha": scores.agreement, "items": scores.judged_twice},
        "systems": systems,
        "pairs": [pair._asdict() for pair in comparison.pairs(HUMAN)],
    }


def correlation_table(
    agreements: Mapping[str, Agreement],
    titles: Mapping[str, str],
    level: str,
    title: str = "Agreement with people",
) -> Table:
    """Each metric's agreement with people, at one level.

    `agreements` are keyed by which systems they cover; a metric's rows stand together.
    """
    statistics = list(STATISTICS) if level == "system" else ["pearson", "kendall"]
    rows: list[list[Cell]] = []
    for spec, metric_title in titles.items():
        for covered, agreement in agreements.items():
            by_statistic = {
                each.statistic: each
                for each in agreement.correlations
                if (each.metric, each.level) == (spec, level)
            }
            if by_statistic:
                figures = [
                    Estimate(by_statistic[name].value, by_statistic[name].ci) for name in statistics
                ]
                cells = figures if level == "system" else [figure.value for figure in figures]
                rows.append([metric_title, covered, by_statistic["pearson"].n, *cells])
    columns = [Column("Metric"), Column("Systems"), Column("n", 0)]
    columns += [Column(STATISTICS[name], 3) for name in statistics]
    notes = [_NEGATED]
    if level == "system":
        notes.append(
            "Brackets hold 95% intervals: Fisher's for correlations, a bootstrap over systems for"
            " accuracies. With fewer than three systems, nothing is defined."
        )
    else:
        notes += list(dict.fromkeys(each.note for each in agreements.values() if each.note))
    return Table(title, columns, rows, notes=notes)


def metric_pair_table(
    agreement: Agreement,
    titles: Mapping[str, str],
    alpha: float,
    title: str = "Metric against metric",
) -> Table:
    rows: list[list[Cell]] = [
        [
            titles[pair.a],
            titles[pair.b],
            pair.difference,
            probability(pair.p),
            significance(None if pair.p is None else pair.p < alpha),
        ]
        for pair in sorted(agreement.metric_pairs, key=lambda pair: (pair.p is None, pair.p))
    ]
    columns = [Column("Better"), Column("Worse"), Column("Gap in Pearson", 3), Column("p", 3)]
    note = (
        f"Williams's test by system, one-sided, α = {alpha:g}, with no correction. It takes four"
        " systems."
    )
    return Table(title, [*columns, Column("Significant")], rows, notes=[note])


def campaign_correlation_table(
    tasks: Sequence[tuple[str, Agreement, Mapping[str, str]]], statistic: str
) -> Table:
    """One statistic with metrics down and tasks across, as overview papers print it."""
    columns, counts = [Column("Metric")], []
    values: dict[str, dict[int, float | None]] = {}
    for at, (name, agreement, titles) in enumerate(tasks):
        correlations = [
            each
            for each in agreement.correlations
            if (each.level, each.statistic) == ("system", statistic)
        ]
        columns.append(Column(name, 3))
        counts.append(max((each.n for each in correlations), default=0))
        for each in correlations:
            values.setdefault(titles[each.metric], {})[at] = each.value
    rows: list[list[Cell]] = [
        [metric, *map(by_task.get, range(len(tasks)))] for metric, by_task in values.items()
    ]
    notes = [f"{STATISTICS[statistic]}, at the system level.", _NEGATED]
    return Table(
        title="Agreement with people",
        columns=columns,
        rows=[["Systems (n)", *counts], *rows],
        rules={1},
        notes=notes,
    )


def correlations_json(agreements: Sequence[Agreement]) -> dict[str, Any]:
    return {
        "correlations": [
            {**each._asdict(), "criterion": agreement.criterion}
            for agreement in agreements
            for each in agreement.correlations
        ],
        "metric_pairs": [
            {**pair._asdict(), "criterion": agreement.criterion}
            for agreement in agreements
            for pair in agreement.metric_pairs
        ],
        "notes": [f"{each.criterion}: {each.note}" for each in agreements if each.note],
    }
