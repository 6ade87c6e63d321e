"""One ranking across several tasks."""

from collections.abc import Container, Hashable, Mapping, Sequence
from statistics import fmean, geometric_mean, harmonic_mean
from typing import NamedTuple

from scoring.errors import InputError
from scoring.metrics.description import Description

METHODS = {
    "arithmetic": "arithmetic mean",
    "geometric": "geometric mean",
    "harmonic": "harmonic mean",
    "rank": "mean rank",
}


class Place[Entrant: Hashable](NamedTuple):
    """An entrant's overall result. One with no score in any task has no rank and no value."""

    entrant: Entrant
    rank: int | None
    value: float | None
    tasks_entered: int


def fitting_methods(metrics: Sequence[Description]) -> list[str]:
    """The ways in which these metrics can be combined.

    Scores without bounds, such as NIST or RMSE, cannot be averaged with others; ranks can.
    """
    return list(METHODS) if all(metric.is_bounded for metric in metrics) else ["rank"]


def _missing_rule(worth: str) -> str:
    return (
        " Where a team has no score (it did not enter, was not judged, or its score is undefined),"
        f" the task counts as {worth}. That is a rule, not a result. A team with no score in any"
        " task has no rank."
    )


def describe_method(method: str) -> str:
    if method == "rank":
        return (
            "The mean of the ranks on each task's primary metric; tied scores share their ranks."
        ) + _missing_rule("the last place among the ranked teams")
    return (
        f"The {METHODS[method]} of each task's primary metric on a 0–100 scale: scores up to 1 are"
        " multiplied by 100, error rates are taken from 100, and nothing counts below 0."
    ) + _missing_rule("0")


def overall_ranking[Entrant: Hashable](
    tasks: Sequence[tuple[Description, Mapping[Entrant, float | None]]],
    method: str,
    unfinished: Container[Entrant] = (),
) -> list[Place[Entrant]]:
    """Rank the entrants, best first. The `unfinished` still wait for a score, and get no rank."""
    if method not in fitting_methods([metric for metric, _ in tasks]):
        raise InputError("These tasks' scores have no common scale. Use the mean rank.")
    everyone = dict.fromkeys(entrant for _, scores in tasks for entrant in scores)
    entered = {each: sum(scores.get(each) is not None for _, scores in tasks) for each in everyone}
    defined = [(metric, _counted(scores, unfinished)) for metric, scores in tasks]
    entrants = [each for each in everyone if any(each in scores for _, scores in defined)]
    if method == "rank":
        columns = [_ranks(metric, scores) for metric, scores in defined]
        missing = float(len(entrants))
        sign = 1
    else:
        columns = [
            {entrant: metric.points(value) for entrant, value in scores.items()}
            for metric, scores in defined
        ]
        missing, sign = 0.0, -1
    values = {
        entrant: round(_mean([column.get(entrant, missing) for column in columns], method), 10)
        for entrant in entrants
    }
    places: list[Place[Entrant]] = []
    for entrant in sorted(values, key=lambda each: (sign * values[each], -entered[each])):
        tied = places and places[-1].value == values[entrant]
        position = places[-1].rank if tied else len(places) + 1
        places.append(Place(entrant, position, values[entrant], entered[entrant]))
    return places + [
        Place(each, rank=None, value=None, tasks_entered=entered[each])
        for each in everyone
        if each not in values
    ]


def _counted[Entrant: Hashable](
    scores: Mapping[Entrant, float | None], unfinished: Container[Entrant]
) -> dict[Entrant, float]:
    return {
        entrant: value
        for entrant, value in scores.items()
        if value is not None and entrant not in unfinished
    }


def _ranks[Entrant: Hashable](
    metric: Description, scores: Mapping[Entrant, float]
) -> dict[Entrant, float]:
    ordered = sorted(scores.values(), reverse=metric.higher_is_better)
    return {
        entrant: ordered.index(value) + (ordered.count(value) + 1) / 2
        for entrant, value in scores.items()
    }


def _mean(values: list[float], method: str) -> float:
    if method == "geometric":
        return geometric_mean(values) if all(values) else 0.0
    return float(harmonic_mean(values)) if method == "harmonic" else fmean(values)
