"""Compared systems, as tables, as JSON and in words."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from scoring.arrays import Array, optional
from scoring.reports.scores import coverage_notes, metric_column, signature_notes
from scoring.reports.table import (
    Cell,
    Column,
    Estimate,
    Range,
    Table,
    probability,
    shown,
    significance,
)
from scoring.significance.comparison import Comparison, Pair
from scoring.significance.power import effect_name
from scoring.significance.procedure import JACKKNIFE, name_in_use
from scoring.significance.ranking import SYSTEM_LEVEL, UNTESTED, Ranking

BETTER = ">"
WORSE = "<"
UNDECIDED = "~"
NOT_TESTED = "n/a"


def _legend(ranking: Ranking) -> str:
    """A legend of those marks that the matrix can hold."""
    marks = []
    if ranking.tested_pairs:
        marks += [
            f"{BETTER}: the row's system is significantly better than the column's",
            f"{WORSE}: significantly worse",
            f"{UNDECIDED}: no significant difference",
        ]
    if ranking.unranked or not ranking.tested_pairs or ranking.untested_pairs:
        marks.append(f"{NOT_TESTED}: not tested")
    return "; ".join(marks) + "."


def coverage(comparison: Comparison, metrics: Iterable[str]) -> list[str]:
    """A sentence on those of the metrics that stand on fewer than all segments."""
    covered = {
        comparison.rankings[spec].metric.title: comparison.covered[spec]
        for spec in metrics
        if spec in comparison.covered
    }
    return coverage_notes(covered, comparison.segments)


def cluster_sentence(comparison: Comparison, metric: str) -> str:
    """What a ranking's lines mean, what its test can detect, and who was left out of it."""
    ranking = comparison.rankings[metric]
    title, method = ranking.metric.title, ranking.basis.method
    if ranking.unranked == len(ranking.values) > 0:
        return f"No system has a {title} score here, so none is ranked or tested."
    if ranking.basis == SYSTEM_LEVEL:
        sentence = f"{title} is given as {UNTESTED}, so the order says nothing of significance."
    elif not ranking.basis.is_tested:
        sentence = f"The order by {title} says nothing of significance: {method}."
    else:
        sentence = (
            f"A line is drawn where every system above it is significantly better on {title} than"
            f" every system below it ({method}){_power_clause(ranking)}."
        )
    return " ".join([sentence, *_omission_notes(ranking)])


def _power_clause(ranking: Ranking) -> str:
    if ranking.detectable is None:
        return ""
    decimals = ranking.metric.decimals

    def figure(difference: float) -> str:
        return shown(max(difference, 10**-decimals), decimals)

    clause = (
        f"; between two neighbours, before correction, these {ranking.basis.units} detect a"
        f" difference of about {figure(ranking.detectable)} with 80% power"
    )
    if (corrected := ranking.detectable_when_corrected) is not None:
        clause += f", which the correction can raise to {figure(corrected)}"
    return clause


def _omission_notes(ranking: Ranking) -> list[str]:
    notes = []
    if unranked := ranking.unranked:
        subject = "1 system has" if unranked == 1 else f"{unranked:,} systems have"
        notes.append(f"{subject} no {ranking.metric.title} score, and so no rank and no test.")
    if ranking.basis.is_tested and (untested := ranking.untested_pairs):
        subject = "1 pair was" if untested == 1 else f"{untested:,} pairs were"
        notes.append(f"{subject} not tested, for lack of scored segments.")
    return notes


def verdict(pair: Pair, ranking: Ranking) -> str:
    """The result of one pair, in plain words."""
    metric = ranking.metric
    if pair.difference is None:
        return f"{metric.title} is undefined for at least one of the two. {metric.undefined_reason}"
    if not pair.difference:
        return f"{pair.a} and {pair.b} have the same {metric.title} score."
    better, worse = (pair.a, pair.b) if pair.difference * metric.sign > 0 else (pair.b, pair.a)
    gap = f"{better} is ahead of {worse} by {shown(abs(pair.difference), metric.decimals)}"
    if pair.p_adjusted is None:
        return f"{gap} {metric.title}. The difference was not tested."
    if ranking.procedure.test == "f":
        return f"{gap} {metric.title}. The F test compares spreads, and says nothing of that."
    if not pair.significant and pair.p_adjusted < ranking.procedure.alpha:
        return f"{gap} {metric.title}, but the test does not favour it, so neither wins."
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
    """The systems, ranked by `metric`. `details` are further columns, with a cell for each."""
    details = details or {}
    metrics = [ranking.metric for ranking in comparison.rankings.values()]
    rows: list[list[Cell]] = []
    for system in comparison.rankings[metric].order:
        standings = {each: comparison.standing(system, each) for each in comparison.rankings}
        rows.append(
            [
                Range.of(standings[metric].rank),
                standings[metric].cluster,
                comparison.names[system],
                *(cells[system] for cells in details.values()),
                *(Estimate(standing.value, standing.ci) for standing in standings.values()),
            ]
        )
    return Table(
        title=title,
        columns=[
            Column("Rank"),
            Column("Cluster", 0),
            Column("System"),
            *map(Column, details),
            *map(metric_column, metrics),
        ],
        rows=rows,
        rules=cluster_rules(comparison.rankings[metric]),
        notes=[
            *coverage(comparison, comparison.rankings),
            cluster_sentence(comparison, metric),
            "Brackets hold 95% intervals.",
            *signature_notes(metrics),
        ],
    )


def fold_table(
    comparison: Comparison, folds: Sequence[str], scores: Array, title: str = "Folds"
) -> Table:
    """Each system's score by fold.

    `scores` is systems × folds, and the comparison is of their means.
    """
    ((spec, ranking),) = comparison.rankings.items()
    decimals = ranking.metric.decimals
    spreads = ranking.precision.scores(scores.std(axis=1, ddof=1), ranking.metric)
    rows: list[list[Cell]] = []
    for system in ranking.order:
        standing = comparison.standing(system, spec)
        rows.append(
            [
                Range.of(standing.rank),
                standing.cluster,
                comparison.names[system],
                Estimate(standing.value, standing.ci),
                optional(spreads[system]),
                *map(optional, scores[system]),
            ]
        )
    columns = [Column("Rank"), Column("Cluster", 0), Column("System")]
    columns += [Column(name, decimals) for name in (f"Mean {ranking.metric.title}", "SD", *folds)]
    notes = [
        f"Ranks and lines: {comparison.method}.",
        "Brackets hold the 95% t interval of the mean; SD is the standard deviation over folds.",
        *_omission_notes(ranking),
    ]
    return Table(
        title=title,
        columns=columns,
        rows=rows,
        rules=cluster_rules(ranking),
        notes=notes,
    )


def cluster_rules(ranking: Ranking) -> set[int]:
    """The places in the ranking's order that have a line above them."""
    neighbours = enumerate(pairwise(ranking.order.tolist()), 1)
    return {place for place, (above, system) in neighbours if ranking.starts_cluster(above, system)}


def pair_table(comparison: Comparison, metrics: Sequence[str], title: str = "Pairs") -> Table:
    decimals = max(comparison.rankings[metric].metric.decimals for metric in metrics)
    columns = [
        Column("Metric"),
        Column("A"),
        Column("B"),
        Column("Difference", decimals),
        Column("p", 3),
        Column("Adjusted p", 3),
        Column("Effect size", 2),
        Column("Significant"),
    ]
    rows: list[list[Cell]] = [
        [
            comparison.rankings[metric].metric.title,
            pair.a,
            pair.b,
            pair.difference,
            probability(pair.p),
            probability(pair.p_adjusted),
            pair.effect_size,
            significance(pair.significant),
        ]
        for metric in metrics
        for pair in comparison.pairs(metric)
    ]
    notes = [
        *coverage(comparison, metrics),
        *dict.fromkeys(f"Test: {comparison.method_of(metric)}." for metric in metrics),
        "Effect size is Cohen's d of the paired scores.",
    ]
    return Table(title, columns, rows, notes=notes)


def matrix_table(comparison: Comparison, metric: str, title: str = "Significance") -> Table:
    """Every system against every other. Columns are numbered, since names would be too wide."""
    ranking = comparison.rankings[metric]
    order = ranking.order.tolist()
    marks = pair_marks(ranking, order, order)
    rows = [
        [f"{place}. {comparison.names[system]}", *marks[place - 1]]
        for place, system in enumerate(order, 1)
    ]
    return Table(
        title=title,
        columns=[Column("System"), *(Column(str(place), 0) for place in range(1, len(order) + 1))],
        rows=rows,
        rules=cluster_rules(ranking),
        notes=[*coverage(comparison, [metric]), *matrix_notes(ranking)],
    )


def matrix_notes(ranking: Ranking) -> list[str]:
    method = f"{ranking.metric.title}: {ranking.basis.method}."
    return [method, _legend(ranking), *_omission_notes(ranking)]


def pair_marks(ranking: Ranking, rows: list[int], columns: list[int]) -> list[list[str]]:
    """The matrix's mark for each of some systems against each of some others."""
    cells = np.ix_(rows, columns)
    cases = {
        "": np.equal.outer(rows, columns),
        BETTER: ranking.beats[cells],
        WORSE: ranking.beats.T[cells],
        NOT_TESTED: np.isnan(ranking.p_adjusted[cells]),
    }
    marks: list[list[str]] = np.select(list(cases.values()), list(cases), UNDECIDED).tolist()
    return marks


def standings_json(comparison: Comparison) -> list[dict[str, dict[str, Any]]]:
    """For each system, in the order of `names`: its standing on each metric."""
    systems: list[dict[str, dict[str, Any]]] = [{} for _ in comparison.names]
    for spec, ranking in comparison.rankings.items():
        for scores, standing in zip(systems, ranking.standings, strict=True):
            scores[spec] = {**standing._asdict(), "signature": ranking.metric.signature}
            if standing.value is None:
                scores[spec]["reason"] = ranking.metric.undefined_reason
            if spec in comparison.covered:
                scores[spec]["referenced_segments"] = comparison.covered[spec]
    return systems


def method_json(comparison: Comparison) -> dict[str, Any]:
    """How the first metric was tested, with `methods` saying it in words for each.

    `test` is None if none is possible.
    """
    procedure, basis = comparison.procedure, next(iter(comparison.rankings.values())).basis
    test = name_in_use(procedure.test, basis.units) if basis.is_tested else None
    samples = procedure.trials if test == "randomization" else procedure.resamples
    return {
        "test": test,
        "unit": comparison.unit,
        "units": basis.units and basis.units.count,
        "correction": procedure.correction,
        "alpha": procedure.alpha,
        "samples": None if test in (None, JACKKNIFE) else samples,
        "seed": procedure.seed,
        "segments": comparison.segments,
        "methods": {metric: comparison.method_of(metric) for metric in comparison.rankings},
        "detectable_difference": {
            metric: ranking.detectable for metric, ranking in comparison.rankings.items()
        },
    }


def comparison_json(comparison: Comparison) -> dict[str, Any]:
    rankings = comparison.rankings
    scores = standings_json(comparison)
    order = next(iter(rankings.values())).order
    return {
        "systems": [{"name": comparison.names[at], "scores": scores[at]} for at in order],
        "pairs": [pair._asdict() for metric in rankings for pair in comparison.pairs(metric)],
        "significance": method_json(comparison),
    }
