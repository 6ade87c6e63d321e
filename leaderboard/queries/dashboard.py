"""What needs an organizer's attention."""

from dataclasses import dataclass
from datetime import date, datetime
from typing import Any

from django.db.models import Count, Min, QuerySet
from django.db.models.functions import TruncDate

from leaderboard.models import Campaign, Run, Submission, TaskVersion, Team
from leaderboard.models.fields import ANYWHERE_ON_EARTH
from leaderboard.policy import TaskAccess
from leaderboard.queries.access import acting_as, each_task
from leaderboard.queries.boards import board
from leaderboard.queries.selection import Selection
from scoring.reports.table import Cell, Column, Estimate, Range, Table

LISTED = 50


@dataclass(frozen=True)
class Dashboard:
    submissions: int
    teams: int
    queued: int
    running: int
    waiting_since: datetime | None
    failures: list[Run]
    unapproved: list[Team]
    # Entries that stand only because they are their team's latest, or that lack a description.
    without_primary: list[dict[str, Any]]
    without_description: list[dict[str, Any]]
    lookalikes: list[Run]
    drafts: list[TaskVersion]
    exports: list[Run]


def submissions_by_day(campaign: Campaign) -> list[tuple[date, int]]:
    days = Submission.objects.filter(task__campaign=campaign).annotate(
        day=TruncDate("received", tzinfo=ANYWHERE_ON_EARTH)
    )
    return list(days.values_list("day").annotate(count=Count("id")).order_by("day"))


def task_states(campaign: Campaign) -> list[tuple[TaskAccess, int]]:
    counts = dict(campaign.tasks.values_list("pk").annotate(Count("submissions")))
    return [(task, counts[task.task.pk]) for task in each_task(acting_as("organizer", campaign))]


def dashboard(campaign: Campaign) -> Dashboard:
    runs: QuerySet[Run] = campaign.runs.defer("sketch").order_by("-id")
    current = runs.exclude(version__state=TaskVersion.State.RETIRED).defer("result")
    waiting = runs.filter(status=Run.Status.QUEUED).aggregate(
        count=Count("id"), since=Min("created")
    )
    entries = _official_entries(campaign)
    return Dashboard(
        submissions=Submission.objects.filter(task__campaign=campaign).count(),
        teams=campaign.teams.count(),
        queued=waiting["count"],
        running=runs.filter(status=Run.Status.RUNNING).count(),
        waiting_since=waiting["since"],
        failures=list(
            current.filter(status=Run.Status.FAILED).select_related("submission__team", "task")[
                :LISTED
            ]
        ),
        unapproved=list(campaign.teams.filter(approved=False)),
        without_primary=[each for each in entries if not each["primary"]],
        without_description=[each for each in entries if not each["description"].strip()],
        lookalikes=list(
            current.filter(resembles__isnull=False, version__state=TaskVersion.State.PUBLISHED)
            .select_related("task", "submission__team", "resembles__team")
            .order_by("-resemblance")[:LISTED]
        ),
        drafts=list(
            TaskVersion.objects.filter(task__campaign=campaign, state="draft").select_related(
                "task"
            )
        ),
        exports=list(
            runs.filter(kind__in=[Run.Kind.PACKAGE, Run.Kind.ARCHIVE, Run.Kind.FREEZE])[:6]
        ),
    )


def _official_entries(campaign: Campaign) -> list[dict[str, Any]]:
    phases = {
        task.task.pk: task.board_phase and task.board_phase.pk
        for task in each_task(acting_as("organizer", campaign))
    }
    standing = Submission.objects.filter(
        task__campaign=campaign, withdrawn=False, disqualified="", baseline=False, refunded=False
    )
    rows = standing.order_by("primary", "received").values(
        *(
            "id",
            "name",
            "primary",
            "description",
            "task",
            "task__title",
            "team",
            "team__name",
            "phase",
        )
    )
    chosen = {
        (row["task"], row["team"]): row
        for row in rows
        if row["phase"] in (None, phases[row["task"]])
    }
    return [dict(chosen[key]) for key in sorted(chosen)]


def rank_moves(task: TaskAccess, draft: TaskVersion) -> Table:
    """The board as it is, beside the board as it would be."""
    boards = [board(task, Selection(), version) for version in (task.version, draft)]
    sides = []
    for each in boards:
        order = each[each.metric].order.tolist()
        sides.append(
            {
                each.entries[at].key: (
                    each.entries[at],
                    place,
                    each.comparison.standing(at, each.metric),
                )
                for place, at in enumerate(order)
            }
        )
    rows: list[list[Cell]] = []
    for key, (entry, _, _) in (sides[1] | sides[0] | sides[1]).items():
        cells: list[Cell] = [entry.name, entry.team]
        for side in sides:
            standing = side[key][2] if key in side else None
            cells += (
                [Range(*standing.rank), Estimate(standing.value, None)]
                if standing
                else [None, None]
            )
        moved = sides[0][key][1] - sides[1][key][1] if all(key in side for side in sides) else None
        rows.append([*cells, None if moved is None else f"{moved:+}" if moved else "same"])
    before, after = (each.metrics[each.metric] for each in boards)
    columns = [
        *(Column("System"), Column("Team")),
        *(Column("Rank now"), Column(f"{before.title} now", before.decimals)),
        *(
            Column("New rank"),
            Column(f"New {after.title}", after.decimals),
            Column("Places gained"),
        ),
    ]
    return Table("How ranks would move", columns, rows)
