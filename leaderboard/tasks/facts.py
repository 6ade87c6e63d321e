"""What pages need to know of a version, worked out once from its files."""

from dataclasses import asdict, replace
from typing import Any

from leaderboard.models import TaskVersion
from leaderboard.tasks.handouts import handout_warnings, has_source
from leaderboard.tasks.loading import LoadedVersion
from leaderboard.tasks.previews import read_preview
from leaderboard.tasks.small_subsets import revealing_subsets
from leaderboard.tasks.subsets import Subset, SubsetFacts, scored_part
from scoring.metrics.description import NO_REFERENCE, Description
from scoring.reports.handouts import output_format, output_headings


def has_current_tests(version: TaskVersion) -> bool:
    """Whether a version's subsets have been tested by today's rules.

    False for one of the first release, until its subsets of few documents are redone.
    """
    return "units" in version.facts["subsets"][0]


def descriptions(version: TaskVersion, subset: SubsetFacts | None = None) -> dict[str, Description]:
    """The version's own metrics, as the release that made it described them."""
    stored = version.facts["metrics"][subset.reference if subset else ""]
    described = {spec: Description(**stored[spec]) for spec in version.spec["metrics"]}
    for spec, metric in described.items():
        if subset and not scored_part(version, subset, spec).segments:
            described[spec] = replace(metric, undefined_reason=NO_REFERENCE)
    return described


def version_facts(loaded: LoadedVersion) -> dict[str, Any]:
    """The contents of `TaskVersion.facts`."""
    test_set = loaded.test_set
    subsets = list(loaded.subsets.values())
    revealing = (
        revealing_subsets(subsets, test_set.size, test_set.covered)
        if test_set.references
        else set()
    )
    return {
        "segments": test_set.size,
        "lines": test_set.layout.length,
        "documents": len(set(test_set.documents or ())),
        "format": test_set.layout.format,
        "reading": read_preview(loaded),
        "output": {
            "format": output_format(test_set),
            "is_required": test_set.options.input_format not in ("", "csv", "tsv", "jsonl"),
            "headings": output_headings(test_set),
            "has_ids": test_set.layout.has_item_ids,
            "has_markup": test_set.layout.has_markup,
        },
        "has_source": has_source(loaded),
        "suites": len(test_set.layout.suites),
        "languages": list(test_set.languages),
        "references": test_set.reference_names,
        "unreferenced": len(test_set.unreferenced),
        "needing_references": [
            spec for spec, metric in loaded.checker.metrics.items() if metric.needs_reference
        ],
        "warnings": _warnings(loaded, revealing),
        "unit": loaded.design(subsets[0]).unit,
        "subsets": [_subset_facts(loaded, subset, revealing)._asdict() for subset in subsets],
        "metrics": {
            reference: {
                spec: asdict(metric.describe())
                for spec, metric in loaded.scorer(reference).metrics.items()
            }
            for reference in {subset.reference for subset in subsets}
        },
    }


def _warnings(loaded: LoadedVersion, revealing: set[str]) -> list[str]:
    test_set = loaded.test_set
    warnings = [
        *test_set.warnings,
        *handout_warnings(loaded),
    ]
    if revealing:
        titles = ", ".join(
            subset.title for key, subset in loaded.subsets.items() if key in revealing
        )
        warnings.append(
            "Until the references are released, only organizers see these subsets, which alone or"
            f" with the others would give away the score of a few segments: {titles}."
        )
    return warnings


def _subset_facts(loaded: LoadedVersion, subset: Subset, revealing: set[str]) -> SubsetFacts:
    referenced = None
    if loaded.test_set.unreferenced:
        part = loaded.design(subset, referenced_only=True)
        referenced = {"segments": part.segments, "units": asdict(part.summary)}
    return SubsetFacts(
        key=subset.key,
        title=subset.title,
        group=subset.group,
        reference=subset.reference,
        segments=loaded.test_set.size if subset.rows is None else len(subset.rows),
        is_revealing=subset.key in revealing,
        design=loaded.design_key(subset),
        units=asdict(loaded.design(subset).summary),
        referenced=referenced,
    )
