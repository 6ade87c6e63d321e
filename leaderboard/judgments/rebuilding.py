"""The job that replaces a task's imported columns with those that its files and posts give now."""

from typing import Any, NamedTuple

from leaderboard.campaigns.changes import record
from leaderboard.jobs import queue
from leaderboard.judgments.columns import compute_columns
from leaderboard.judgments.importing import read_file, stored_file
from leaderboard.judgments.matching import require_scored_outputs, resolve_names
from leaderboard.judgments.posted_columns import posted_columns
from leaderboard.judgments.previews import make_report
from leaderboard.models import ImportedScores, Job, JudgmentFile, Task, TaskVersion
from leaderboard.policy.finding import as_organizer
from leaderboard.tasks import versions
from leaderboard.tasks.unsettled import load_settled
from scoring.errors import InputError
from scoring.readers.judgments import Judgments


class _OutdatedError(Exception):
    """The task or its files changed while the columns were computed."""


class _Columns(NamedTuple):
    new: list[ImportedScores]
    # The metrics whose stored columns stay.
    kept: set[str]


def rebuild(job: Job) -> None:
    """Compute and store the columns. If the job names a file, the same commit imports it.

    A job that is `for_posts` leaves the columns of files alone.
    """
    if queue.gives_way(job, Job.objects.filter(task=job.task_id)):
        return
    while True:
        try:
            return _Attempt(job).run()
        except _OutdatedError:
            continue


def _inputs(task_id: int) -> list[object]:
    """All that the columns depend on, to tell whether it has changed."""
    imported = JudgmentFile.objects.filter(task=task_id).exclude(applied={})
    columns = ImportedScores.objects.filter(version__task=task_id)
    return [
        list(Task.objects.filter(pk=task_id).values_list(*Task.HUMAN_FIELDS)),
        list(TaskVersion.objects.filter(task=task_id).order_by("pk").values_list("key")),
        list(imported.values_list("pk", "applied")),
        # Not the posts, which might never pause. Each has a job that reads it.
        list(columns.values_list("key")),
    ]


class _Attempt:
    """One rebuild. It computes without a lock, and commits if its inputs are still the same."""

    def __init__(self, job: Job) -> None:
        assert job.task_id is not None
        self.job = job
        # First, so that any change to what is read below is noticed.
        self.inputs = _inputs(job.task_id)
        self.task = Task.objects.get(pk=job.task_id)
        self.published = as_organizer(self.task).version
        self.files = {row.pk: row for row in self.task.judgment_files.all()}
        self.new_file = self.files.get(job.arguments.get("file"))
        self._judgments: dict[tuple[JudgmentFile, TaskVersion], Judgments] = {}

    def run(self) -> None:
        replaced: set[int] = set()
        if self.new_file:
            self._match(self.new_file)
            replaced = self._replaced_by(self.new_file)
        active = [row for row in self.files.values() if row.applied and row.pk not in replaced]
        current = list(self.task.versions.exclude(state=TaskVersion.State.RETIRED))
        rebuilt = {
            version: self._columns(version, active)
            for version in current
            if not self._keeps_its_columns(version)
        }
        with queue.finishing(self.job):
            self._require_same_inputs()
            if self.new_file:
                self._save_import(self.new_file, replaced)
            self._save_columns(rebuilt, current)
            versions.publish_if_ready(self.task)

    def _read(self, row: JudgmentFile, version: TaskVersion, choices: dict[str, Any]) -> Judgments:
        if (row, version) not in self._judgments:
            queue.report_progress(self.job, 10, f"Reading {row.file_name}")
            test_set = load_settled(version).test_set
            self._judgments[row, version] = read_file(stored_file(row), choices, test_set)
        return self._judgments[row, version]

    def _match(self, new_file: JudgmentFile) -> None:
        """Fill in the file's `report` and `applied`, without saving them."""
        choices = self.job.arguments["choices"]
        judgments = self._read(new_file, self.published, choices)
        queue.report_progress(self.job, 40, f"Matching {len(judgments.rows):,} judgments")
        names = resolve_names(self.task, judgments, choices["names"])
        require_scored_outputs(self.published, judgments, names)
        new_file.report = make_report(self.published, judgments, choices, names)
        new_file.applied = choices | {"names": names, "metrics": new_file.report["metrics"]}

    def _replaced_by(self, new_file: JudgmentFile) -> set[int]:
        """The ids of the earlier files that go. Human judgments are pooled, unless told not to."""
        is_human = new_file.applied["holds"] == JudgmentFile.Holds.HUMAN
        if is_human and not self.job.arguments["replace"]:
            return set()
        metrics = set(new_file.applied["metrics"])
        return {
            row.pk
            for row in self.files.values()
            if row.applied and row is not new_file and metrics.intersection(row.applied["metrics"])
        }

    def _keeps_its_columns(self, version: TaskVersion) -> bool:
        """True without its test set, or if nobody asked and an upgrade has yet to compare it."""
        is_too_early = not version.is_reread and self.job.arguments.get("is_incidental")
        return bool(version.unsettled["test_set"] or is_too_early)

    def _columns(self, version: TaskVersion, files: list[JudgmentFile]) -> _Columns:
        """Compute a version's columns.

        Those of an unsettled file stay as they are published. A draft, which is reviewed, has
        what the file gives now, if it can be read.
        """
        readable = []
        kept = set()
        new: list[ImportedScores] = []
        for row in files:
            if row.is_posted:
                updated = posted_columns(version, row)
                if updated is None:
                    kept.add(row.name)
                new += updated or ()
                continue
            if self.job.arguments.get("for_posts") or (row.unsettled and version == self.published):
                kept.update(row.applied["metrics"])
                continue
            try:
                readable.append((self._read(row, version, row.applied), row.applied))
            except InputError:
                if not row.unsettled:
                    raise
                kept.update(row.applied["metrics"])
        queue.report_progress(self.job, 60, "Testing every pair of systems")
        columns = compute_columns(self.task, version, readable)
        new += [column for column in columns if column.metric not in kept]
        return _Columns(new=new, kept=kept)

    def _require_same_inputs(self) -> None:
        if _inputs(self.task.pk) != self.inputs:
            raise _OutdatedError
        if self.new_file and not self.task.judgment_files.filter(pk=self.new_file.pk).exists():
            raise _OutdatedError

    def _save_import(self, new_file: JudgmentFile, replaced: set[int]) -> None:
        new_file.save(update_fields=["applied", "report"])
        self.task.judgment_files.filter(pk__in=replaced).delete()
        who = self.job.arguments["who"]
        record(self.task.campaign_id, who, "imported", new_file, f"into {self.task}")

    def _save_columns(
        self, rebuilt: dict[TaskVersion, _Columns], current: list[TaskVersion]
    ) -> None:
        ImportedScores.objects.filter(version__task=self.task).exclude(version__in=current).delete()
        for version, columns in rebuilt.items():
            version.imported.exclude(metric__in=columns.kept).delete()
            ImportedScores.objects.bulk_create(columns.new)
