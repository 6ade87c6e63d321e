"""The texts that an organizer's script scores, and the digests that tie its scores to them."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from django.db.models import Exists, OuterRef, QuerySet

from leaderboard.errors import ConflictError
from leaderboard.models import JudgmentFile, Output, Submission, TaskVersion
from leaderboard.results.outputs import fetch_lines, without_suites
from leaderboard.tasks.loading import LoadedVersion, digest_of_json
from leaderboard.tasks.unsettled import load_settled
from scoring.metrics.contract import Kind
from scoring.readers.public import in_order
from scoring.tokenizers.text import well_formed


@lru_cache(maxsize=32)
def digest_of_test_set(loaded: LoadedVersion) -> str:
    """A digest of all that posted scores depend on, beside an output's lines.

    Posts and findings packages hold it, so a change to its recipe would void their scores.
    """
    test_set = loaded.test_set
    parts = [
        test_set.source,
        test_set.references,
        test_set.reference_names,
        test_set.languages,
        list(test_set.layout.scored),
    ]
    return digest_of_json(parts)


@dataclass(frozen=True)
class Texts:
    """One output beside one version's test set."""

    loaded: LoadedVersion
    lines_digest: str

    @property
    def digest(self) -> str:
        """Changes with the texts, and with the order that they are handed out in."""
        parts = [digest_of_test_set(self.loaded), self.lines_digest, self.loaded.public_order]
        return digest_of_json(parts)

    def segments(self) -> list[dict[str, Any]]:
        """The scored segments in the public order, in the shape of `schemas.Segment`."""
        loaded = self.loaded
        test_set = loaded.test_set
        output = without_suites(loaded, fetch_lines(self.lines_digest))
        references = list(zip(test_set.reference_names, test_set.references, strict=True))
        # An empty set of labels is an answer, where an empty line is no reference.
        keeps_empty = test_set.kind == Kind.MULTILABEL
        return [
            {
                "line": line,
                "document": well_formed(test_set.documents[row]) if test_set.documents else None,
                "source": well_formed(test_set.source[row]) if test_set.source else None,
                "references": {
                    well_formed(name): well_formed(lines[row])
                    for name, lines in references
                    if keeps_empty or lines[row].strip()
                },
                "output": well_formed(output[row]),
            }
            for line, row in enumerate(in_order(range(test_set.size), loaded.public_order), 1)
        ]


def _with_lines() -> QuerySet[Output]:
    """All outputs but those that an upgrade has yet to read again, or reads differently."""
    return Output.objects.exclude(lines_digest="")


def texts_of(version: TaskVersion, submission: Submission) -> Texts:
    """A submission's texts, or a refusal if the version has none for it."""
    loaded = load_settled(version)
    outputs = _with_lines().filter(version=version, submission=submission)
    if lines_digest := outputs.values_list("lines_digest", flat=True).first():
        return Texts(loaded, lines_digest)
    raise ConflictError(
        "This submission has no scored lines: it is waiting, or has failed. List the outputs again."
    )


def scorable_outputs(metrics: Mapping[TaskVersion, JudgmentFile | None]) -> QuerySet[Output]:
    """The versions' outputs that count, oldest first, less those that have their metric."""
    settled = [version for version in metrics if not version.unsettled["test_set"]]
    outputs = _with_lines().filter(
        version__in=settled, submission__in=Submission.objects.standing()
    )
    for version in settled:
        if metric := metrics[version]:
            posts = metric.posts.filter(
                submission=OuterRef("submission"),
                test_set_digest=digest_of_test_set(load_settled(version)),
                lines_digest=OuterRef("lines_digest"),
            )
            outputs = outputs.exclude(Exists(posts))
    return outputs.order_by("submission__received", "submission__id")
