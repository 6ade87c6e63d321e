"""Reading campaigns, tasks and results."""

from dataclasses import asdict
from typing import Any

from django.http import HttpRequest, HttpResponse
from ninja import Query, Router

from leaderboard import policy
from leaderboard.api import schemas
from leaderboard.api.base import find_campaign, find_task
from leaderboard.policy import TaskAccess
from leaderboard.publishing import tables
from leaderboard.publishing.correlations import correlations
from leaderboard.publishing.labels import file_stem
from leaderboard.publishing.pairs import pair_report
from leaderboard.queries import boards, downloads
from leaderboard.queries.access import each_task, viewer_of
from leaderboard.queries.humans import criteria, human_ranking
from leaderboard.queries.selection import Selection
from leaderboard.queries.submissions import quota_left
from leaderboard.responses import attachment, table_response
from scoring.reports import comparisons, human
from scoring.reports.writers import as_json

router = Router(tags=["Results"])
TASK = "/campaigns/{slug:campaign}/tasks/{slug:task}"


def _json(document: object) -> HttpResponse:
    """Written directly: checking thousands of scores against a schema would take longest."""
    return HttpResponse(as_json(document), "application/json")


def _method(board: boards.Board) -> dict[str, Any]:
    """How the pairs on the board's metric were tested, and on how many units."""
    basis = board[board.metric].basis
    return {"method": basis.method, "units": basis.units and basis.units.count}


def _selection(board: boards.Board) -> dict[str, str]:
    """Which board an answer is about, with the defaults filled in."""
    return {
        "ranked_by": board.metric,
        "subset": board.view.key,
        "phase": board.phase.slug if board.phase else "",
        "track": board.selection.track,
        "entries": "all" if board.selection.entries == "all" else "",
    }


def _task_summary(task: TaskAccess) -> dict[str, Any]:
    facts, spec = task.version.facts, task.version.spec
    return {
        **{"slug": task.task.slug, "title": task.task.title, "kind": spec["kind"]},
        **dict(zip(("source_language", "target_language"), facts["languages"], strict=True)),
        **{"metrics": spec["metrics"], "segments": facts["segments"], "format": facts["format"]},
        "open": task.is_open_now,
    }


@router.get("/campaigns")
def list_campaigns(request: HttpRequest) -> Any:
    """The campaigns that you may see."""
    return {
        "campaigns": list(policy.campaigns(viewer_of(request)).values("slug", "title", "summary"))
    }


@router.get("/campaigns/{slug:campaign}")
def read_campaign(request: HttpRequest, campaign: str) -> Any:
    """A campaign with its tasks, phases and questions, and your team."""
    access = find_campaign(request, campaign)
    found = access.campaign
    phase_fields = (
        "slug",
        "title",
        "kind",
        "opens",
        "closes",
        "daily_quota",
        "total_quota",
        "shows",
    )
    return {
        **{"slug": found.slug, "title": found.title, "summary": found.summary},
        "team": access.team and access.team.name,
        "tasks": list(map(_task_summary, each_task(access))),
        "phases": list(found.phases.values(*phase_fields)),
        "questions": list(found.questions.values("slug", "text", "choices", "required")),
    }


@router.get("/campaigns/{slug:campaign}/tasks")
def list_tasks(request: HttpRequest, campaign: str) -> Any:
    """A campaign's tasks."""
    return {"tasks": list(map(_task_summary, each_task(find_campaign(request, campaign))))}


@router.get("/campaigns/{slug:campaign}/tables/{slug:name}")
def read_campaign_table(
    request: HttpRequest, campaign: str, name: str, chosen: Query[schemas.ChosenCampaignTable]
) -> HttpResponse:
    """A table across the campaign's tasks: overall or correlations."""
    table = tables.campaign_table(
        find_campaign(request, campaign), name, Selection.from_query(request.GET)
    )
    return table_response(table, file_stem(table, campaign, name), chosen.format)


@router.get(TASK)
def read_task(request: HttpRequest, campaign: str, task: str) -> Any:
    """A task with its subsets and criteria, and your deadline and remaining quota."""
    found = find_task(request, campaign, task)
    phase = found.open_phase
    return _task_summary(found) | {
        "version": found.version.number,
        "subsets": {view.key: view.segments for view in boards.visible_views(found).values()},
        "criteria": list(criteria(found)),
        "deadline": phase and found.deadline(phase),
        "quota_left": asdict(quota_left(found, phase)),
    }


@router.get(TASK + "/files/{name}")
def download_task_file(request: HttpRequest, campaign: str, task: str, name: str) -> HttpResponse:
    """The source, the template, or reference-A and so on once they are released."""
    return attachment(downloads.task_file(find_task(request, campaign, task), name))


@router.get(TASK + "/leaderboard", response=schemas.Leaderboard)
def read_leaderboard(
    request: HttpRequest, campaign: str, task: str, chosen: Query[schemas.Chosen]
) -> HttpResponse:
    """The board, best first. While the task takes submissions, scores are rounded as shown."""
    board = boards.board(find_task(request, campaign, task), Selection.from_query(request.GET))
    scores = comparisons.standings_json(board.comparison)
    systems = []
    for at in board[board.metric].order.tolist():
        entry = board.entries[at]
        facts = {
            name: getattr(entry, name)
            for name in ("team", "primary", "constrained", "baseline", "system_type")
        }
        systems.append(
            {"id": entry.key, "name": board.comparison.names[at], **facts, "scores": scores[at]}
        )
    return _json(
        {
            "systems": systems,
            **_selection(board),
            "version": board.version.number,
            "significance": comparisons.method_json(board.comparison),
        }
    )


@router.get(TASK + "/pairs")
def list_pairs(
    request: HttpRequest, campaign: str, task: str, chosen: Query[schemas.Chosen]
) -> HttpResponse:
    """Every pair once, on one metric, as `mtscore compare` gives them."""
    board = boards.board(find_task(request, campaign, task), Selection.from_query(request.GET))
    pairs = [pair._asdict() for pair in board.comparison.pairs(board.metric)]
    return _json({"pairs": pairs, **_method(board), **_selection(board)})


@router.get(TASK + "/pairs/{slug:first}/{slug:second}")
def read_pair(
    request: HttpRequest,
    campaign: str,
    task: str,
    first: str,
    second: str,
    chosen: Query[schemas.Chosen],
) -> HttpResponse:
    """Two submissions, by id, under every fitting test."""
    board = boards.board(find_task(request, campaign, task), Selection.from_query(request.GET))
    report = pair_report(board, first, second)
    facts = {
        name: getattr(report, name) for name in ("verdict", "wins", "ties", "losses", "p_values")
    }
    pair = {**report.pair._asdict(), "ci": report.difference.interval, **facts}
    return _json(pair | _method(board) | _selection(board))


@router.get(TASK + "/human")
def read_human_ranking(
    request: HttpRequest, campaign: str, task: str, criterion: str = ""
) -> HttpResponse:
    """The human ranking, once it is published."""
    found = human_ranking(find_task(request, campaign, task), criterion)
    return _json(human.human_json(found.scores, found.comparison))


@router.get(TASK + "/correlations")
def read_correlations(
    request: HttpRequest, campaign: str, task: str, chosen: Query[schemas.Judged]
) -> HttpResponse:
    """How well each metric agrees with people; `left_out` has the same without some systems."""
    found = correlations(find_task(request, campaign, task), Selection.from_query(request.GET))
    every, *partial = (human.correlations_json([each]) for each in found.agreements.values())
    document = every | {"judged_only": found.is_judged_only}
    if partial:
        document["left_out"] = partial[0] | {"systems": found.omission}
    return _json(document)


@router.get(TASK + "/tables/{slug:name}")
def read_task_table(
    request: HttpRequest, campaign: str, task: str, name: str, chosen: Query[schemas.ChosenTable]
) -> HttpResponse:
    """Any table: ranking, matrix, pairs, folds, human, human-matrix, human-pairs, correlations,
    segment-correlations or metric-comparison."""
    table = tables.task_table(
        find_task(request, campaign, task), name, Selection.from_query(request.GET)
    )
    return table_response(table, file_stem(table, campaign, task, name), chosen.format)
