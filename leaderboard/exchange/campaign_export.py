"""A campaign as its campaign file, with every file that it names. People's accounts stay behind."""

from collections.abc import Iterator
from pathlib import PurePosixPath

import tomli_w

from leaderboard import storage
from leaderboard.exchange.campaign_format import FILE_NAME, SINGLE_FILES, Table, table_of
from leaderboard.judgments.posted_files import posted_file
from leaderboard.models import JudgmentFile, Phase, Submission, Team
from leaderboard.policy.campaign_access import CampaignAccess
from leaderboard.policy.finding import each_task
from leaderboard.policy.task_access import TaskAccess
from leaderboard.tasks.metric_names import computes
from leaderboard.tasks.pins import pinned_revisions
from scoring.metrics.presets import NO_METRIC
from scoring.readers.files import File
from scoring.reports.handouts import safe_name


def campaign_files(in_campaign: CampaignAccess) -> Iterator[File]:
    """The campaign file, and then each stored file that it names."""
    campaign = in_campaign.campaign
    stored = _Paths()
    document = table_of(campaign) | {
        "pages": list(map(table_of, campaign.pages.all())),
        "questions": list(map(table_of, campaign.questions.all())),
        "phases": list(map(_phase, campaign.phases.prefetch_related("tasks"))),
        "teams": list(map(_team, campaign.teams.prefetch_related("extensions__phase"))),
        "tasks": [_task(access, stored) for access in each_task(in_campaign)],
    }
    yield File(FILE_NAME, tomli_w.dumps(document, multiline_strings=False).encode())
    for path, digest in stored.items():
        yield File(path, storage.fetch(digest))


class _Paths(dict[str, str]):
    """Each stored file's digest, by its path in the package."""

    def add(self, folder: str, name: str, digest: str) -> str:
        # The extension tells a reader how to take a table.
        suffix = "".join(f".{safe_name(each)}" for each in PurePosixPath(name).suffixes[-2:])
        path = f"{folder}/{digest[:10]}/{safe_name(name).removesuffix(suffix)}{suffix}"
        self[path] = digest
        return path


def _phase(phase: Phase) -> Table:
    return table_of(phase) | {"tasks": [task.slug for task in phase.tasks.all()]}


def _team(team: Team) -> Table:
    extensions = [
        table_of(extension) | {"phase": extension.phase.slug} for extension in team.extensions.all()
    ]
    return table_of(team) | ({"extensions": extensions} if extensions else {})


def _task(access: TaskAccess, stored: _Paths) -> Table:
    """A task's table as it is published: a version that still waits is not part of the results."""
    for name, value in access.version.spec.items():
        setattr(access.task, name, value)
    table = table_of(access.task) | {"metrics": access.task.metrics or [NO_METRIC]}
    if revisions := pinned_revisions(access.version):
        table["model_revisions"] = revisions
    folder = f"data/{access.task.slug}"
    for file in access.version.spec["files"]:
        role = file["role"]
        path = stored.add(f"{folder}/{role}", file["name"], file["digest"])
        table[role] = path if role in SINGLE_FILES else [*table.get(role, ()), path]
    scored = access.task.submissions.scored()
    submissions = list(scored.select_related("team", "phase").order_by("received", "id"))
    table["submissions"] = [_submission(submission, stored) for submission in submissions]
    labels = {submission.pk: submission.key for submission in submissions}
    table["judgments"] = [
        _judgments(row, labels)
        | {"file": stored.add(f"{folder}/judgments", row.file_name, row.digest)}
        for row in access.task.judgment_files.imported_files()
    ]
    for metric in access.task.judgment_files.posted():
        if computes(access.version, metric.name):
            continue
        digest = storage.store(posted_file(access.version, metric, labels))
        path = stored.add(f"{folder}/posted", f"{safe_name(metric.name)}.json", digest)
        table["posted_scores"] = [*table.get("posted_scores", ()), path]
    return table


def _submission(submission: Submission, stored: _Paths) -> Table:
    path = stored.add("data/uploads", submission.file_name, submission.digest)
    links = {"file": path, "team": submission.team.name, "label": submission.key}
    if submission.phase:
        links["phase"] = submission.phase.slug
    return table_of(submission) | links


def _judgments(row: JudgmentFile, labels: dict[int, str]) -> Table:
    applied = {name: row.applied[name] for name in JudgmentFile.CHOICE_FIELDS}
    applied["names"] = {name: labels.get(pk, "") for name, pk in applied["names"].items()}
    return table_of(JudgmentFile(**applied))
