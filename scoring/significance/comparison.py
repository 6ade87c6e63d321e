"""Compare systems on every metric and in every pair."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from scoring.arrays import Array
from scoring.errors import InputError
from scoring.metrics.scorer import Score
from scoring.significance.design import Design, block_count
from scoring.significance.pairs import against, pair_matrix
from scoring.significance.procedure import Procedure
from scoring.significance.ranking import Basis, Ranking, Standing, rank
from scoring.significance.samples import measure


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
    design = Design(procedure, len(next(iter(first.values())).statistics), documents, selected)
    for score in first.values():
        procedure.require_fit(score.metric.kind)
    scored = [system[spec] for spec in first for system in scores.values()]
    measured = measure(design, [(score.metric, score.statistics) for score in scored])

    rankings = {}
    for spec, score in first.items():
        samples, measured = measured[: len(scores)], measured[len(scores) :]
        pairs = [against(ours, samples[:at], procedure.test) for at, ours in enumerate(samples)]
        values = np.array([sample.value for sample in samples])
        blocks = block_count(design.count, design.segments) if score.metric.pooled else 0
        rankings[spec] = rank(
            metric=score.metric.describe(),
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
        unit=design.unit,
        segments=design.segments,
    )
