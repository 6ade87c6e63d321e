"""Compute what is not yet stored of some metrics on one output, and store it."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np

from leaderboard import storage
from leaderboard.models import Measurement, SegmentStatistics, SubsetScore, TaskVersion
from leaderboard.models.packing import pack_counts, pack_floats, unpack_counts
from leaderboard.results.model_runs import ModelRun
from leaderboard.tasks.loading import load_version
from leaderboard.tasks.pins import Revisions, pinned_revisions
from leaderboard.tasks.subsets import subset_facts
from scoring.arrays import Array, optional
from scoring.metrics.corpus import Output
from scoring.significance.samples import Sample, measure_each


def measurement_key(
    version: TaskVersion, spec: str, lines_digest: str, revisions: Revisions | None = None
) -> str:
    """A digest of all that a metric's statistics on these lines depend on.

    `revisions` are those of its models. Until they are pinned, nothing is stored under its key.
    """
    metric_key = load_version(version.spec).metric_key(spec)
    pinned = "".join(f" {option}@{each}" for option, each in sorted((revisions or {}).items()))
    return storage.digest_of(f"{metric_key} {lines_digest} {version.salt}{pinned}".encode())


def score_fields(sample: Sample) -> dict[str, Any]:
    """The fields of a `SubsetScore` that resampling fills."""
    low, high = map(optional, sample.interval)
    resamples = pack_floats(np.concatenate([sample.resamples, sample.replicates]))
    return {"value": optional(sample.value), "low": low, "high": high, "resamples": resamples}


@dataclass
class _Draft:
    """What one measurement lacks for the version, and is about to get."""

    # The designs for which it has a score already.
    designs: set[str]
    # By reference, the statistics that its missing scores are made from.
    rows: dict[str, Array] = field(default_factory=dict)
    explanations: list[dict[str, Any]] = field(default_factory=list)
    statistics: list[SegmentStatistics] = field(default_factory=list)
    scores: list[SubsetScore] = field(default_factory=list)


class Measurer:
    """Measures one output in one version: first `measure` some metrics, then `save`."""

    def __init__(
        self, version: TaskVersion, lines: list[str], lines_digest: str, run: ModelRun | None = None
    ) -> None:
        self.loaded = load_version(version.spec)
        self.subsets = list(subset_facts(version).values())
        self.lines = lines
        # What scores the text, if the one metric to be measured needs a model.
        self.run = run
        pinned = pinned_revisions(version)
        self.keys = {
            spec: measurement_key(version, spec, lines_digest, pinned.get(spec))
            for spec in version.spec["metrics"]
        }
        stored = Measurement.objects.filter(key__in=self.keys.values())
        self.stored_ids = dict(stored.values_list("key", "id"))
        self.drafts: dict[str, _Draft] = {}
        self._encoded: dict[str, Output] = {}

    def is_stored(self, spec: str) -> bool:
        """Whether the metric has scored these very lines before."""
        return self.keys[spec] in self.stored_ids

    def needs_scoring(self, spec: str) -> bool:
        """Whether any text must be scored for the metric, against any of the references."""
        if not self.is_stored(spec):
            return True
        stored = SegmentStatistics.objects.filter(measurement=self.stored_ids[self.keys[spec]])
        references = set(stored.values_list("reference", flat=True))
        return any(subset.reference not in references for subset in self.subsets)

    def measure(self, specs: list[str]) -> None:
        """Compute what is not stored of these metrics."""
        for spec in specs:
            self._add(spec)
        self._resample()

    def _add(self, spec: str) -> None:
        """Get the statistics that the metric's missing scores need: stored ones, or new ones."""
        measurement = self.stored_ids.get(self.keys[spec])
        designs: set[str] = set()
        if measurement:
            scores = SubsetScore.objects.filter(measurement=measurement)
            designs = set(scores.values_list("design", flat=True))
        draft = _Draft(designs)
        references = {each.reference for each in self.subsets if each.design not in designs}
        if measurement and references:
            stored = SegmentStatistics.objects.filter(
                measurement=measurement, reference__in=references
            )
            for reference, blob in stored.values_list("reference", "rows"):
                draft.rows[reference] = unpack_counts(blob)
        for reference in sorted(references - draft.rows.keys()):
            self._score(spec, reference, draft)
        self.drafts[spec] = draft

    def _score(self, spec: str, reference: str, draft: _Draft) -> None:
        if self.run:
            scorer, spec = self.run.scorer(reference), self.run.spec
        else:
            scorer = self.loaded.scorer(reference)
        if reference not in self._encoded:
            self._encoded[reference] = scorer.encode(self.lines)
        output = self._encoded[reference]
        score = scorer.score_one(spec, output)
        if not reference:
            draft.explanations = list(map(asdict, scorer.explain_one(spec, output, score)))
        draft.rows[reference] = score.statistics
        draft.statistics.append(
            SegmentStatistics(
                reference=reference,
                signature=score.signature,
                spans=score.spans,
                segments=pack_floats(score.segments),
                rows=pack_counts(score.statistics),
            )
        )

    def _resample(self) -> None:
        """Work out the missing scores. A subset's draws are made once for all metrics."""
        for subset in self.subsets:
            lacking = {
                spec: draft
                for spec, draft in self.drafts.items()
                if subset.design not in draft.designs
            }
            if not lacking:
                continue
            metrics = self.loaded.scorer(subset.reference).metrics
            part = self.loaded.subsets[subset.key]
            samples = measure_each(
                [
                    (self.loaded.design_for(part, spec), metrics[spec], draft.rows[part.reference])
                    for spec, draft in lacking.items()
                ]
            )
            for draft, sample in zip(lacking.values(), samples, strict=True):
                draft.scores.append(SubsetScore(design=subset.design, **score_fields(sample)))

    def save(self) -> dict[str, int]:
        """Store all that is new, inside a transaction. Returns each metric's measurement.

        Another worker may have stored the same meanwhile, and then its rows stand.
        """
        new = {spec: draft for spec, draft in self.drafts.items() if not self.is_stored(spec)}
        _insert_missing(
            Measurement,
            (Measurement(key=self.keys[spec], explanations=new[spec].explanations) for spec in new),
        )
        inserted = Measurement.objects.filter(key__in=[self.keys[spec] for spec in new])
        ids = self.stored_ids | dict(inserted.values_list("key", "id"))
        measurements = {spec: ids[self.keys[spec]] for spec in self.drafts}
        for spec, draft in self.drafts.items():
            for statistics in draft.statistics:
                statistics.measurement_id = measurements[spec]
            for score in draft.scores:
                score.measurement_id = measurements[spec]
        drafts = self.drafts.values()
        _insert_missing(SegmentStatistics, (row for each in drafts for row in each.statistics))
        _insert_missing(SubsetScore, (row for each in drafts for row in each.scores))
        return measurements


def _insert_missing(model: Any, rows: Iterable[Any]) -> None:
    model.objects.bulk_create(rows, ignore_conflicts=True)
