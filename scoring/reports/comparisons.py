"""Compared systems, as tables, as JSON and in words."""

from collections.abc import Mapping, Sequence
from typing import Any

from scoring.arrays import Array, optional
from scoring.metrics.description import Description
from scoring.reports.scores import metric_column, signature_notes
from scoring.reports.table import Cell, Column, Estimate, Range, Table, probability, shown
from scoring.significance.comparison import Comparison, Pair
from scoring.significance.power import effect_name
from scoring.significance.ranking import UNTESTED

BETTER, WORSE, UNDECIDED = ">", "<", "~"
MATRIX_LEGEND = (
    f"{BETTER}: the row's system is significantly better than the column's; {WORSE}: significantly"
    f" worse; {UNDECIDED}: no significant difference."
)


def cluster_sentence(comparison: Comparison, metric: str) -> str:
    ranking = comparison.rankings[metric]
    title = ranking.metric.title
    if ranking.method == UNTESTED:
        return f"{title} is given as {UNTESTED}, so the order says nothing of significance."
    sentence = (
        f"A line is drawn where every system above it is significantly better on {title} than every"
        f" system below it ({comparison.method_of(metric)})"
    )
    if ranking.detectable is None:
        return sentence + "."
    difference = shown(
        max(ranking.detectable, 10**-ranking.metric.decimals), ranking.metric.decimals
    )
    return (
        f"{sentence}; between two neighbours, before correction, these {comparison.segments:,}"
        f" segments detect a difference of about {difference} with 80% power."
    )


def verdict(pair: Pair, metric: Description) -> str:
    """The result of one pair, in plain words."""
    if pair.difference is None:
        return f"{metric.title} is undefined for at least one of the two. {metric.undefined_reason}"
    if not pair.difference:
        return f"{pair.a} and {pair.b} have the same {metric.title} score."
    better, worse = (pair.a, pair.b) if pair.difference * metric.sign > 0 else (pair.b, pair.a)
    gap = f"{better} is ahead of {worse} by {shown(abs(pair.difference), metric.decimals)}"
    if not pair.significant:
        return f"{gap} {metric.title}, but the difference is not significant: it could be chance."
    size = effect_name(float("nan") if pair.effect_size is None else pair.effect_size)
    link = "but" if size in ("negligible", "small") else "and"
    return f"{gap} {metric.title}. The difference is significant, {link} the effect is {size}."


def ranking_table(
    comparison: Comparison,
    metric: str,
    title: str = "Ranking",
    details: Mapping[str, Sequence[Cell]] | None = None,
) -> Table:
    """Ranked by `metric`. `details` are further columns, with a cell for each system."""
    details = details or {}
    metrics = [ranking.metric for ranking in comparison.rankings.values()]
    rows: list[list[Cell]] = []
    for system in comparison.rankings[metric].order:
        standings = {each: comparison.standing(system, each) for each in comparison.rankings}
        rows.append(
            [
                Range(*standings[metric].rank),
                standings[metric].cluster,
                comparison.names[system],
                *(cells[system] for cells in details.values()),
                *(Estimate(standing.value, standing.ci) for standing in standings.values()),
            ]
        )
    return Table(
        title,
        [
            *(Column("Rank"), Column("Cluster", 0), Column("System")),
            *map(Column, details),
            *map(metric_column, metrics),
        ],
        rows,
        cluster_rules(rows),
        [
            cluster_sentence(comparison, metric),
            "Brackets hold 95% intervals.",
            *signature_notes(metrics),
        ],
    )


def fold_table(comparison: Comparison, folds: Sequence[str], scores: Array, title: str) -> Table:
    """`scores` is systems × folds, and the comparison is of their means."""
    ((spec, ranking),) = comparison.rankings.items()
    decimals = ranking.metric.decimals
    rows: list[list[Cell]] = []
    for system in ranking.order:
        standing = comparison.standing(system, spec)
        rows.append(
            [
                *(Range(*standing.rank), standing.cluster, comparison.names[system]),
                *(Estimate(standing.value, standing.ci), optional(scores[system].std(ddof=1))),
                *map(optional, scores[system]),
            ]
        )
    columns = [Column("Rank"), Column("Cluster", 0), Column("System")]
    columns += [Column(name, decimals) for name in (f"Mean {ranking.metric.title}", "SD", *folds)]
    notes = [
        f"Ranks and lines: {comparison.method}.",
        "Brackets hold the 95% t interval of the mean; SD is the standard deviation over folds.",
    ]
    return Table(title, columns, rows, cluster_rules(rows), notes)


def cluster_rules(rows: Sequence[Sequence[Cell]]) -> set[int]:
    """The rows that start a cluster, whose number is in the second column."""
    return {at for at in range(1, len(rows)) if rows[at][1] != rows[at - 1][1]}


def pair_table(comparison: Comparison, metrics: Sequence[str], title: str = "Pairs") -> Table:
    decimals = max(comparison.rankings[metric].metric.decimals for metric in metrics)
    columns = [
        *(Column("Metric"), Column("A"), Column("B"), Column("Difference", decimals)),
        *(Column("p", 3), Column("Adjusted p", 3), Column("Effect size", 2), Column("Significant")),
    ]
    rows: list[list[Cell]] = [
        [
            *(comparison.rankings[metric].metric.title, pair.a, pair.b, pair.difference),
            *(probability(pair.p), probability(pair.p_adjusted), pair.effect_size),
            "yes" if pair.significant else "no",
        ]
        for metric in metrics
        for pair in comparison.pairs(metric)
    ]
    notes = [
        f"Test: {comparison.method_of(metrics[0])}.",
        "Effect size is Cohen's d of the paired scores.",
    ]
    return Table(title, columns, rows, notes=notes)


def matrix_table(comparison: Comparison, metric: str, title: str = "Significance") -> Table:
    """Columns are numbered as the rows are, since names would make them too wide."""
    ranking = comparison.rankings[metric]
    order = ranking.order.tolist()
    beats = ranking.beats.tolist()
    rows = [
        [f"{place}. {comparison.names[a]}", *(_mark(beats, a, b) for b in order)]
        for place, a in enumerate(order, 1)
    ]
    clusters = ranking.clusters[order]
    return Table(
        title,
        [Column("System"), *(Column(str(place), 0) for place in range(1, len(order) + 1))],
        rows,
        {at for at in range(1, len(order)) if clusters[at] != clusters[at - 1]},
        [f"{ranking.metric.title}: {comparison.method_of(metric)}.", MATRIX_LEGEND],
    )


def _mark(beats: list[list[bool]], a: int, b: int) -> str:
    if a == b:
        return ""
    return BETTER if beats[a][b] else WORSE if beats[b][a] else UNDECIDED


def standings_json(comparison: Comparison) -> list[dict[str, dict[str, Any]]]:
    """For each system, in the order of `names`: its standing on each metric."""
    systems: list[dict[str, dict[str, Any]]] = [{} for _ in comparison.names]
    for spec, ranking in comparison.rankings.items():
        for scores, standing in zip(systems, ranking.standings, strict=True):
            scores[spec] = {**standing._asdict(), "signature": ranking.metric.signature}
            if standing.value is None:
                scores[spec]["reason"] = ranking.metric.undefined_reason
    return systems


def method_json(comparison: Comparison) -> dict[str, Any]:
    procedure = comparison.procedure
    return {
        "test": procedure.test,
        "unit": comparison.unit,
        "correction": procedure.correction,
        "alpha": procedure.alpha,
        "samples": procedure.trials if procedure.test == "randomization" else procedure.resamples,
        "seed": procedure.seed,
        "segments": comparison.segments,
        "detectable_difference": {
            metric: ranking.detectable for metric, ranking in comparison.rankings.items()
        },
    }


def comparison_json(comparison: Comparison) -> dict[str, Any]:
    rankings, scores = comparison.rankings, standings_json(comparison)
    order = next(iter(rankings.values())).order
    return {
        "systems": [{"name": comparison.names[at], "scores": scores[at]} for at in order],
        "pairs": [pair._asdict() for metric in rankings for pair in comparison.pairs(metric)],
        "significance": method_json(comparison),
    }
