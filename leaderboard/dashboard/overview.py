"""What needs an organizer's attention."""

from dataclasses import dataclass
from datetime import date, datetime
from typing import Any

from django.db.models import Count, Exists, Min, OuterRef, QuerySet
from django.db.models.functions import TruncDate

from leaderboard.dashboard.slow_metrics import (
    SlowMetrics,
    common_failures,
    failed_alike,
    slow_metrics,
)
from leaderboard.models import (
    Campaign,
    Job,
    JudgmentFile,
    Output,
    Submission,
    Task,
    TaskVersion,
    Team,
)
from leaderboard.models.fields import ANYWHERE_ON_EARTH
from leaderboard.policy.finding import acting_as, each_task
from leaderboard.policy.task_access import TaskAccess
from leaderboard.policy.viewers import Role
from leaderboard.submissions.entries import team_entries

LISTED = 50


@dataclass(frozen=True)
class Dashboard:
    """The counts and lists that a campaign's dashboard shows."""

    submissions: int
    teams: int
    queued: int
    running: int
    waiting_since: datetime | None
    slow: SlowMetrics
    # One of several jobs that failed alike, and their number. `failures` has the others.
    common_failures: list[tuple[Job, int]]
    failures: list[Job]
    unapproved: list[Team]
    # Entries that stand only because they are their team's latest, or that lack a description.
    without_primary: list[dict[str, Any]]
    without_description: list[dict[str, Any]]
    lookalikes: list[Output]
    drafts: list[TaskVersion]
    # For each task whose files today's rules refuse or read differently, the causes.
    unsettled: list[tuple[Task, list[str]]]
    unsettled_judgments: list[JudgmentFile]
    warnings: list[tuple[Task, str]]
    exports: list[Job]


def submissions_by_day(campaign: Campaign) -> list[tuple[date, int]]:
    days = Submission.objects.filter(task__campaign=campaign).annotate(
        day=TruncDate("received", tzinfo=ANYWHERE_ON_EARTH)
    )
    return list(days.values_list("day").annotate(count=Count("id")).order_by("day"))


def task_states(campaign: Campaign) -> list[tuple[TaskAccess, int]]:
    """Each task, with the number of its submissions."""
    counts = dict(campaign.tasks.values_list("pk").annotate(Count("submissions")))
    return [
        (access, counts[access.task.pk])
        for access in each_task(acting_as(Role.ORGANIZER, campaign))
    ]


def dashboard(campaign: Campaign) -> Dashboard:
    jobs: QuerySet[Job] = campaign.jobs.order_by("-id")
    current = jobs.exclude(version__state=TaskVersion.State.RETIRED).defer("outcome")
    waiting = jobs.filter(status=Job.Status.QUEUED).aggregate(
        count=Count("id"), since=Min("created")
    )
    tasks = each_task(acting_as(Role.ORGANIZER, campaign))
    entries = _official_entries(tasks)
    failed = current.filter(status=Job.Status.FAILED).select_related("submission__team", "task")
    common = common_failures(campaign)[:LISTED]
    for job, _ in common:
        failed = failed.exclude(pk__in=failed_alike(campaign, job.pk))
    drafts = TaskVersion.objects.filter(task__campaign=campaign, state=TaskVersion.State.DRAFT)
    warnings = [
        (access.task, text) for access in tasks for text in access.version.facts["warnings"]
    ]
    return Dashboard(
        submissions=Submission.objects.filter(task__campaign=campaign).count(),
        teams=campaign.teams.count(),
        queued=waiting["count"],
        running=jobs.filter(status=Job.Status.RUNNING).count(),
        waiting_since=waiting["since"],
        slow=slow_metrics(TaskVersion.objects.filter(task__campaign=campaign)),
        common_failures=common,
        failures=list(failed[:LISTED]),
        unapproved=list(campaign.teams.filter(approved=False)),
        without_primary=[entry for entry in entries if not (entry["primary"] or entry["picked"])],
        without_description=[entry for entry in entries if not entry["description"].strip()],
        lookalikes=_lookalikes(campaign),
        drafts=list(drafts.select_related("task")),
        unsettled=[
            (access.task, _causes(access)) for access in tasks if access.version.is_unsettled
        ],
        unsettled_judgments=list(
            JudgmentFile.objects.unsettled().filter(task__campaign=campaign).select_related("task")
        ),
        warnings=warnings + _judged_but_gone(campaign),
        exports=list(jobs.filter(kind__in=Job.EXPORTS)[:6]),
    )


def _lookalikes(campaign: Campaign) -> list[Output]:
    outputs = Output.objects.filter(
        version__task__campaign=campaign,
        version__state=TaskVersion.State.PUBLISHED,
        resembles__isnull=False,
    )
    related = outputs.select_related("submission__task", "submission__team", "resembles__team")
    return list(related.order_by("-resemblance")[:LISTED])


def _causes(access: TaskAccess) -> list[str]:
    """A line on each of a task's files that is unsettled, and why."""
    unsettled = access.version.unsettled
    causes = []
    if unsettled["test_set"]:
        causes.append(f"The test set, so the task takes no uploads: {unsettled['test_set']}")
    outputs = unsettled["outputs"]
    for submission in access.task.submissions.filter(key__in=list(outputs)[:LISTED]):
        causes.append(f"{submission.name} ({submission.key}): {outputs[submission.key]}")
    if len(outputs) > LISTED:
        causes.append(f"{len(outputs) - LISTED:,} more outputs.")
    return causes


def _judged_but_gone(campaign: Campaign) -> list[tuple[Task, str]]:
    """Judged submissions that have left the board, where a namesake may be the one meant."""
    files = JudgmentFile.objects.filter(task__campaign=campaign).exclude(applied={})
    judged = {
        submission
        for applied in files.values_list("applied", flat=True)
        for submission in applied["names"].values()
    }
    standing = Submission.objects.standing()
    namesakes = standing.filter(task=OuterRef("task"), team=OuterRef("team"), name=OuterRef("name"))
    gone = Submission.objects.filter(Exists(namesakes), pk__in=judged - {None}).exclude(
        pk__in=standing.values("pk")
    )
    return [
        (
            submission.task,
            f"The judged submission {submission} ({submission.key}) has left the board, and its"
            " judgments with it. If they are of its team's other submission of that name, open"
            " their file and import it again.",
        )
        for submission in gone.select_related("task")
    ]


def _official_entries(tasks: list[TaskAccess]) -> list[dict[str, Any]]:
    """Each team's entry on the board that each task opens with."""
    phases = {access.task.pk: access.board_phase and access.board_phase.pk for access in tasks}
    main_phases = {access.task.pk: access.main_phase and access.main_phase.pk for access in tasks}
    submissions = Submission.objects.filter(task__in=phases).not_failed()
    entries = team_entries(tasks, submissions)
    rows = submissions.order_by("task", "team").values(
        "id",
        "name",
        "primary",
        "picked",
        "description",
        "task",
        "task__title",
        "team__name",
        "phase",
    )
    return [
        dict(row)
        for row in rows
        if row["id"] in entries
        and (row["phase"] or main_phases[row["task"]]) == phases[row["task"]]
    ]
