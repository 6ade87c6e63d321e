"""A version's test set, scorer and subsets, read from storage once in each process."""

import json
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from pathlib import PurePosixPath
from typing import Any

import numpy as np
from django.conf import settings

from leaderboard import storage
from leaderboard.models import Submission
from leaderboard.tasks.offers import WITHOUT_MODELS
from leaderboard.tasks.subsets import Subset, find_subsets
from leaderboard.web.heavy_files import read_safely
from scoring.arrays import Array
from scoring.errors import InputError, about, quoted
from scoring.metrics.contract import Kind, without_release
from scoring.metrics.presets import USUAL_METRICS
from scoring.metrics.scorer import Scorer
from scoring.neural.runtime import Runtime
from scoring.readers.content import Content, Part
from scoring.readers.files import File, member_of
from scoring.readers.formats import read_content
from scoring.readers.options import ReadingOptions
from scoring.readers.outputs import SystemOutput, place, read_output, sole_output
from scoring.readers.public import in_order, public_order, reordered
from scoring.readers.testset import TestSet, read_test_set
from scoring.reports.handouts import safe_name
from scoring.significance.design import Design
from scoring.significance.procedure import Procedure

# Raised whenever the same statistics and design give other resamples, so that none is reused.
_RESAMPLING_REVISION = 1
# The settings that reach a metric's statistics only through the texts that are read, or not at all.
_NOT_IN_KEYS = {
    "metrics",
    "files",
    "source_language",
    "source_columns",
    "keeps_file_order",
    "columns",
    "input_format",
    "header",
    "public_part",
    "final_part",
    "split_seed",
    "test",
    "unit",
    "samples",
    "seed",
}


def procedure_of(spec: dict[str, Any]) -> Procedure:
    """How a version resamples and tests. The level and the correction are its task's."""
    return Procedure(spec["test"], spec["unit"], samples=spec["samples"], seed=spec["seed"])


class LoadedVersion:
    """All that is made from one `TaskVersion.spec`."""

    def __init__(self, spec: dict[str, Any]) -> None:
        self.spec = spec
        self.procedure = procedure_of(spec)
        self.options = ReadingOptions(
            columns=spec["columns"],
            input_format=spec["input_format"],
            header=spec["header"],
            unlabelled=spec["unlabelled"],
            labels=spec["labels"],
        )
        self._designs: dict[tuple[str, bool], Design] = {}
        self._scorers: dict[str, Scorer] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process gets the spec alone, and reads the files itself."""
        return load_version, (self.spec,)

    @property
    def is_read(self) -> bool:
        """Whether this process has read the test set already."""
        return "test_set" in vars(self)

    def files(self, role: str) -> list[File]:
        chosen = (entry for entry in self.spec["files"] if entry["role"] == role)
        return [File(entry["name"], storage.fetch(entry["digest"])) for entry in chosen]

    def _file(self, role: str) -> File | None:
        return next(iter(self.files(role)), None)

    @cached_property
    def test_set(self) -> TestSet:
        return read_test_set(
            references=self.files("references"),
            source=self._file("source"),
            documents=self._file("documents"),
            subsets=self._file("subsets"),
            kind=self.spec["kind"],
            languages=(self.spec["source_language"], self.spec["target_language"]),
            limits=settings.LIMITS,
            options=self.options,
        )

    @cached_property
    def public_order(self) -> list[int] | None:
        """The rows in the order that participants know, or None for that of the files.

        Scores are stored in the order of the files.
        """
        return None if self.spec["keeps_file_order"] else public_order(self.test_set)

    @cached_property
    def public(self) -> LoadedVersion:
        """The same in the public order, for all that participants get: files and messages."""
        if self.public_order is None:
            return self
        public = LoadedVersion(self.spec)
        public.test_set = reordered(self.test_set, self.public_order)
        return public

    @cached_property
    def line_numbers(self) -> Array:
        """Each row's place in the public order, from 1."""
        if self.public_order is None:
            return np.arange(self.test_set.size) + 1
        return np.argsort(self.public_order) + 1

    def scorer(self, reference: str = "") -> Scorer:
        """The version's metrics against the reference of that name, or against all."""
        if reference not in self._scorers:
            self._scorers[reference] = self.new_scorer(self.spec["metrics"], reference)
        return self._scorers[reference]

    @cached_property
    def checker(self) -> Scorer:
        """The scorer that checks outputs. With no metric, it still reads labels and numbers."""
        kind = Kind(self.spec["kind"])
        if self.spec["metrics"] or kind == Kind.TRANSLATION:
            return self.scorer()
        return self.new_scorer(USUAL_METRICS[kind][:1])

    def new_scorer(
        self, metrics: Sequence[str], reference: str = "", runtime: Runtime = WITHOUT_MODELS
    ) -> Scorer:
        return Scorer(
            self.test_set.references_to_score(reference),
            metrics,
            self.test_set.languages[1],
            source=self.test_set.source,
            tokenize=self.spec["tokenize"] or None,
            lowercase=self.spec["lowercase"],
            nfc=self.spec["nfc"],
            labels=self.test_set.labels,
            kind=self.spec["kind"],
            unlabelled=self.test_set.unlabelled_tag,
            ids=self.test_set.item_names,
            read_file=self._read_resource,
            runtime=runtime,
        )

    def _read_resource(self, path: str) -> bytes:
        """Read a file that an option names: one of the task's own, never one on the server."""
        for file in self.files("resources"):
            if safe_name(file.name) == safe_name(PurePosixPath(path).name):
                return file.data
        raise InputError(f"The task has no further file called {quoted(path)}. Upload it.")

    def design(self, subset: Subset, referenced_only: bool = False) -> Design:
        """How a subset's segments, or those that have a reference, are grouped and resampled."""
        test_set = self.test_set
        covered = test_set.covered if referenced_only else None
        key = subset.key, covered is None
        if key not in self._designs:
            self._designs[key] = Design(
                self.procedure, test_set.size, test_set.documents, subset.rows, covered
            )
        return self._designs[key]

    def design_for(self, subset: Subset, spec: str) -> Design:
        """The design under which one of the version's metrics is scored on a subset."""
        return self.design(subset, self.scorer().metrics[spec].needs_reference)

    @cached_property
    def subsets(self) -> dict[str, Subset]:
        return find_subsets(self.test_set, self.spec)

    def references_of(self, subset: Subset) -> dict[str, Sequence[str]]:
        """By name, the references that a subset is scored against."""
        named = zip(self.test_set.reference_names, self.test_set.references, strict=True)
        return {name: lines for name, lines in named if subset.reference in ("", name)}

    def design_key(self, subset: Subset) -> str:
        """A digest of all that a subset's scores depend on, beside a metric's statistics."""
        design, part = self.design(subset), self.design(subset, referenced_only=True)
        return digest_of_json(
            [
                _RESAMPLING_REVISION,
                subset.reference,
                self.procedure.resamples,
                self.procedure.seed,
                design.unit,
                design.units.tolist(),
                None if subset.rows is None else subset.rows.tolist(),
                *(() if part is design else (part.unit, part.units.tolist())),
            ]
        )[:32]

    def metric_key(self, spec: str) -> str:
        """A digest of all that a metric's statistics depend on, beside an output's lines."""
        metric = self.scorer().metrics[spec]
        # Those at a blank default are left out, so that a new setting changes no key.
        settings_in_use = sorted(
            (name, value) for name, value in self.spec.items() if value and name not in _NOT_IN_KEYS
        )
        # Only an option can name a file.
        has_options = "=" in spec + self.spec["tokenize"]
        resources = [entry for entry in self.spec["files"] if entry["role"] == "resources"]
        return digest_of_json(
            [
                self._texts_digest,
                spec,
                without_release(metric.signature),
                metric.revision,
                settings_in_use,
                [entry["digest"] for entry in resources if has_options],
            ]
        )

    @cached_property
    def _texts_digest(self) -> str:
        test_set = self.test_set
        return digest_of_json(
            [
                test_set.references_to_score(),
                test_set.reference_names,
                test_set.source,
                test_set.languages[1],
                list(test_set.labels),
                test_set.unlabelled_tag,
                list(test_set.layout.scored),
            ]
        )

    def place(self, content: Content, part: Part) -> SystemOutput:
        """Join an output to the public order, and return it in the order of the files."""
        output = place(content, part, self.public.test_set)
        if self.public_order is None:
            return output
        # Here, so that no later message names the items in any other order.
        self.public.checker.check(output.lines)
        lines = in_order(output.lines, (self.line_numbers - 1).tolist())
        return replace(output, lines=lines, all_lines=lines, was_reordered=part.keys is None)

    def read_content(self, file: File) -> Content:
        """Parse a file as an output for this test set, without placing its lines yet."""
        return read_content(file, self.test_set.output_purpose, settings.LIMITS)

    def read(self, file: File, system: str = "", in_gold_order: bool = False) -> SystemOutput:
        """Read an output and align it. `system` picks one from a file that holds several."""
        if in_gold_order:
            return read_output(file, self.test_set, settings.LIMITS, system)
        content = self.read_content(file)
        with about(file.name):
            return self.place(content, sole_output(content, self.test_set, system))

    def output(self, submission: Submission) -> SystemOutput:
        """Read a submission's stored file again."""
        file = File(submission.file_name, storage.fetch(submission.digest))
        return read_safely(
            [file],
            self._read_member,
            file,
            submission.member,
            submission.system,
            submission.in_gold_order,
        )

    def _read_member(
        self, file: File, member: str, system: str, in_gold_order: bool
    ) -> SystemOutput:
        return self.read(member_of(file, member, settings.LIMITS), system, in_gold_order)


def digest_of_json(parts: list[Any]) -> str:
    return storage.digest_of(json.dumps(parts).encode())


def load_version(spec: dict[str, Any]) -> LoadedVersion:
    """The `LoadedVersion` of a spec, which this process keeps for later calls."""
    return _load_version(json.dumps(spec, sort_keys=True))


@lru_cache(maxsize=32)
def _load_version(spec: str) -> LoadedVersion:
    return LoadedVersion(json.loads(spec))
