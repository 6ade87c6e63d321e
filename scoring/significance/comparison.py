"""Compare systems on every metric and in every pair."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from scoring.arrays import Array
from scoring.errors import InputError
from scoring.metrics.description import NO_REFERENCE
from scoring.metrics.scorer import Score
from scoring.significance.design import Design, block_count
from scoring.significance.pairs import against, pair_matrix
from scoring.significance.procedure import Procedure
from scoring.significance.ranking import Basis, Ranking, Standing, rank
from scoring.significance.samples import measure_each


class Pair(NamedTuple):
    """Two systems on one metric.

    `a` is the better-placed system, and `difference` is its score less that of `b`.
    """

    metric: str
    a: str
    b: str
    difference: float | None
    p: float | None
    p_adjusted: float | None
    effect_size: float | None
    # None for a pair that was not tested.
    significant: bool | None


@dataclass(frozen=True, eq=False)
class Comparison:
    names: Sequence[str]
    rankings: Mapping[str, Ranking]
    procedure: Procedure
    unit: str
    segments: int
    # For each metric that lacks references on some of the segments, how many it stands on.
    covered: Mapping[str, int] = field(default_factory=dict)

    @property
    def method(self) -> str:
        return self.method_of(next(iter(self.rankings)))

    def method_of(self, metric: str) -> str:
        return self.rankings[metric].basis.method

    def standing(self, system: int, metric: str) -> Standing:
        return self.rankings[metric].standings[system]

    def systems(self) -> dict[str, dict[str, Standing]]:
        """Each system's standing on each metric, best first on the first metric."""
        return {
            self.names[system]: {metric: self.standing(system, metric) for metric in self.rankings}
            for system in next(iter(self.rankings.values())).order
        }

    def pair(self, a: int, b: int, metric: str) -> Pair:
        ranking = self.rankings[metric]
        difference, p, adjusted, effect = ranking.figures(a, b)
        has_winner = ranking.beats.item(a, b) or ranking.beats.item(b, a)
        is_significant = None if adjusted is None else has_winner
        names = self.names
        return Pair(metric, names[a], names[b], difference, p, adjusted, effect, is_significant)

    def pairs(self, metric: str) -> Iterator[Pair]:
        for a, b in combinations(self.rankings[metric].order.tolist(), 2):
            yield self.pair(a, b, metric)


def compare(
    scores: Mapping[str, Mapping[str, Score]],
    documents: Sequence[str] | None = None,
    *,
    rows: Sequence[int] | Array | None = None,
    **options: Any,
) -> Comparison:
    """Compare what one `Scorer` gave for several systems, keyed by name.

    `documents` holds a document id for each segment, `rows` picks a subset of the segments, and
    `options` are the fields of `Procedure`.
    """
    procedure = Procedure(**options)
    if not scores:
        raise InputError("There is no system to compare.")
    first = next(iter(scores.values()))
    selected = None if rows is None else np.asarray(rows)
    if selected is not None and selected.dtype == bool:
        selected = np.flatnonzero(selected)
    if selected is not None and not len(selected):
        raise InputError("The subset has no segments.")
    size = len(next(iter(first.values())).statistics)
    whole = Design(procedure, size, documents, selected)
    # The metrics of one scorer that leave segments out all leave out the same.
    covered = next((each.covered for each in first.values() if each.covered is not None), None)
    part = whole if covered is None else Design(procedure, size, documents, selected, covered)
    designs = {spec: whole if each.covered is None else part for spec, each in first.items()}
    for score in first.values():
        procedure.require_fit(score.metric.kind)
    measured = measure_each(
        [
            (design, system[spec].metric, system[spec].statistics)
            for spec, design in designs.items()
            for system in scores.values()
        ]
    )

    rankings = {}
    for spec, score in first.items():
        design, metric = designs[spec], score.metric.describe()
        samples, measured = measured[: len(scores)], measured[len(scores) :]
        pairs = [against(ours, samples[:at], procedure.test) for at, ours in enumerate(samples)]
        values = np.array([sample.value for sample in samples])
        blocks = block_count(design.count, design.segments) if score.metric.pooled else 0
        rankings[spec] = rank(
            metric=metric if design.segments else replace(metric, undefined_reason=NO_REFERENCE),
            values=values,
            intervals=np.array([sample.interval for sample in samples]),
            pairs=pair_matrix(pairs),
            procedure=procedure,
            basis=Basis.of(procedure, design.summary, values, blocks),
        )
    return Comparison(
        names=list(scores),
        rankings=rankings,
        procedure=procedure,
        unit=next(iter(designs.values())).unit,
        segments=whole.segments,
        covered={
            spec: each.segments for spec, each in designs.items() if each.segments < whole.segments
        },
    )
