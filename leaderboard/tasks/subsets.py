"""The parts of a test set that have boards of their own."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from leaderboard.models import TaskVersion
from leaderboard.policy.task_access import PUBLIC_PART, TaskAccess
from scoring.arrays import Array
from scoring.errors import InputError
from scoring.metrics.description import Description
from scoring.readers.testset import TestSet
from scoring.reports.scores import coverage_notes
from scoring.significance.design import Design
from scoring.significance.procedure import Procedure

MOST_SUBSETS_IN_A_COLUMN = 50


@dataclass(frozen=True, eq=False)
class Subset:
    """Some rows of the test set, against all references or a single one."""

    key: str
    title: str
    group: str
    rows: Array | None
    reference: str = ""


class SubsetFacts(NamedTuple):
    """What a version stores of a subset, so that pages need not read the test set."""

    key: str
    title: str
    group: str
    reference: str
    segments: int
    is_revealing: bool
    # What its scores are stored under; see `LoadedVersion.design_key`.
    design: str
    # The fields of `Units`. A version of the first release has none until it is refreshed.
    units: dict[str, Any] | None = None
    # Where only some of the test set has references: `segments` and `units` of those that do.
    referenced: dict[str, Any] | None = None

    @property
    def referenced_part(self) -> SubsetFacts:
        return self._replace(**self.referenced or {})


def subset_facts(version: TaskVersion) -> dict[str, SubsetFacts]:
    """All of a version's subsets by their keys, the whole test set first."""
    return {stored["key"]: SubsetFacts(**stored) for stored in version.facts["subsets"]}


def scored_part(version: TaskVersion, subset: SubsetFacts, spec: str) -> SubsetFacts:
    """A subset with the segments and units that a metric stands on."""
    is_partial = subset.referenced and spec in version.facts["needing_references"]
    return subset.referenced_part if is_partial else subset


def notes_on_coverage(
    version: TaskVersion, subset: SubsetFacts, metrics: Mapping[str, Description]
) -> list[str]:
    """A sentence on those of the metrics that stand on only some of the subset's segments."""
    covered = covered_counts(version, subset, metrics)
    return coverage_notes({metrics[spec].title: covered[spec] for spec in covered}, subset.segments)


def covered_counts(
    version: TaskVersion, subset: SubsetFacts, specs: Iterable[str]
) -> dict[str, int]:
    """For each metric that stands on only some of the subset's segments, on how many."""
    counts = {spec: scored_part(version, subset, spec).segments for spec in specs}
    return {spec: count for spec, count in counts.items() if count < subset.segments}


def visible_subsets(
    access: TaskAccess, version: TaskVersion | None = None
) -> dict[str, SubsetFacts]:
    """The subsets that the viewer may see. A board opens with the first."""
    subsets = subset_facts(version or access.version)
    return {
        key: subset
        for key, subset in subsets.items()
        if access.sees_subset(key, subset.is_revealing)
    }


def opening_subset(access: TaskAccess) -> SubsetFacts:
    """The subset that the viewer's board opens with, and that a submission's scores are of."""
    return next(iter(visible_subsets(access).values()))


def find_subsets(test_set: TestSet, spec: dict[str, Any]) -> dict[str, Subset]:
    """The whole or its final part, any public part, each column's values, and each reference."""
    subsets = [Subset(key="", title="Whole test set", group="", rows=None)]
    is_final = np.ones(test_set.size, bool)
    if spec["public_part"]:
        public = _public_rows(test_set, spec["public_part"], spec["split_seed"])
        if spec["final_part"] == "rest":
            is_final[public] = False
            subsets = [Subset(key="", title="Final part", group="", rows=np.flatnonzero(is_final))]
        subsets.append(Subset(key=PUBLIC_PART, title="Public part", group="", rows=public))
    subsets += _by_column(test_set, is_final)
    if len(test_set.references) > 1:
        subsets += _by_reference(test_set, is_final)
    return {subset.key: subset for subset in subsets}


def _public_rows(test_set: TestSet, wanted: str, seed: int) -> Array:
    """The rows of a named subset, or of a share. That is drawn in whole documents, if many."""
    if share := re.fullmatch(r"(\d+(?:\.\d+)?) ?%", wanted):
        units = Design(Procedure(), test_set.size, test_set.documents).units
        noise = np.random.PCG64(seed).random_raw(units.max() + 1)
        drawn = np.argsort(noise, kind="stable")[: round(len(noise) * float(share[1]) / 100)]
        rows = np.flatnonzero(np.isin(units, drawn))
    else:
        rows = test_set.rows(wanted)
    if not 0 < len(rows) < test_set.size:
        raise InputError("The public part must hold some of the test set, but not all.")
    return rows


def _by_column(test_set: TestSet, is_final: Array) -> Iterator[Subset]:
    sizes = Counter(key.partition("=")[0] for key in test_set.subsets)
    for key in sorted(test_set.subsets, key=_natural_order):
        column, _, value = key.partition("=")
        rows = test_set.subsets[key]
        rows = rows[is_final[rows]]
        if sizes[column] <= MOST_SUBSETS_IN_A_COLUMN and 0 < len(rows) < is_final.sum():
            title = f"{column.capitalize()} {value}"
            yield Subset(key=key[:300], title=title, group=column, rows=rows)


def _by_reference(test_set: TestSet, is_final: Array) -> Iterator[Subset]:
    for name, lines in zip(test_set.reference_names, test_set.references, strict=True):
        rows = np.flatnonzero(is_final & np.array([bool(line.strip()) for line in lines]))
        if len(rows):
            yield Subset(
                key=f"reference={name}",
                title=f"Reference {name}",
                group="reference",
                rows=None if len(rows) == test_set.size else rows,
                reference=name,
            )


def _natural_order(text: str) -> list[str]:
    """A key that sorts fold=2 before fold=10."""
    return [part.zfill(12) if part.isdecimal() else part for part in re.split(r"(\d+)", text)]
