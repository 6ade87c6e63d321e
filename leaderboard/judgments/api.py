"""Human rankings, correlations and the posting of outside metrics in the API."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from ninja import Query, Router

from leaderboard.accounts.api_auth import WRITING
from leaderboard.errors import RefusedError, TooLargeError
from leaderboard.judgments import posting, schemas, scored_texts
from leaderboard.judgments.correlations import correlations
from leaderboard.judgments.ranking import human_ranking
from leaderboard.models import Submission
from leaderboard.policy.campaign_access import CampaignAccess
from leaderboard.policy.finding import (
    access_to_task,
    each_task,
    find_campaign,
    find_submission,
    find_task,
    viewer_of,
)
from leaderboard.policy.task_access import TaskAccess
from leaderboard.results.selection import Selection
from leaderboard.web.pages import API_TASK
from leaderboard.web.responses import json_response
from scoring.errors import about
from scoring.reports import human

router = Router(tags=["Judgments"])
scores_router = Router(tags=["Outside metrics"])

# Room for a score with all its digits on an indented line, and for a post's other fields.
_BYTES_A_SCORE = 64
_BYTES_BESIDE_SCORES = 8192
_POST_BODY = {
    "required": True,
    "content": {"application/json": {"schema": schemas.Post.model_json_schema()}},
}


@router.get(API_TASK + "/human")
def read_human_ranking(
    request: HttpRequest, campaign: str, task: str, criterion: str = ""
) -> HttpResponse:
    """The human ranking, once it is published."""
    ranking = human_ranking(find_task(request, campaign, task), criterion)
    return json_response(human.human_json(ranking.scores, ranking.comparison))


@router.get(API_TASK + "/correlations")
def read_correlations(
    request: HttpRequest, campaign: str, task: str, chosen: Query[schemas.Judged]
) -> HttpResponse:
    """How well each metric agrees with people; `left_out` has the same without some systems."""
    correlated = correlations(find_task(request, campaign, task), Selection.from_query(request.GET))
    overall, *partial = (
        human.correlations_json([agreement]) for agreement in correlated.agreements.values()
    )
    document = overall | {"judged_only": correlated.is_judged_only}
    if partial:
        document["left_out"] = partial[0] | {"systems": correlated.omission}
    return json_response(document)


def _as_its_organizer(in_campaign: CampaignAccess) -> CampaignAccess:
    if not in_campaign.is_organizer:
        raise RefusedError("This is for the campaign's organizers. Send the token of one.")
    return in_campaign


def _organizers_submission(request: HttpRequest, key: str) -> tuple[TaskAccess, Submission]:
    access, submission = find_submission(viewer_of(request), key)
    _as_its_organizer(access.in_campaign)
    return access, submission


def _named(access: TaskAccess, submission: Submission) -> dict[str, str]:
    return {
        "id": submission.key,
        "name": submission.name,
        "team": submission.team.name,
        "task": access.task.slug,
        "kind": access.version.spec["kind"],
    }


def _listed(tasks: list[TaskAccess], lacking: str | None) -> dict[str, Any]:
    metrics = {}
    for access in tasks:
        with about(f"task {access.task.slug}"):
            metric = None if lacking is None else posting.find_metric(access.task, lacking)
        metrics[access.version] = metric
    outputs = scored_texts.scorable_outputs(metrics).select_related("submission__team")
    by_version = {access.version.pk: access for access in tasks}
    listed = [
        _named(by_version[each.version_id], each.submission) for each in outputs.defer("sketch")
    ]
    return {"outputs": listed}


@scores_router.get("/campaigns/{slug:campaign}/outputs", response=schemas.Outputs)
def list_campaign_outputs(request: HttpRequest, campaign: str, lacking: str | None = None) -> Any:
    """For organizers: the same as for one task, across all of them."""
    return _listed(each_task(_as_its_organizer(find_campaign(request, campaign))), lacking)


@scores_router.get(API_TASK + "/outputs", response=schemas.Outputs)
def list_outputs(request: HttpRequest, campaign: str, task: str, lacking: str | None = None) -> Any:
    """For organizers: the outputs that count, oldest first. With `lacking`, the name of an outside
    metric, only those that have no scores on it for the task's present texts."""
    in_campaign = _as_its_organizer(find_campaign(request, campaign))
    return _listed([access_to_task(in_campaign, task)], lacking)


@scores_router.get("/submissions/{slug:key}/segments", response=schemas.Segments)
def read_segments(request: HttpRequest, key: str) -> HttpResponse:
    """For organizers: an output's scored segments beside the source and the references, in the
    order that participants know. Test suites are left out."""
    access, submission = _organizers_submission(request, key)
    texts = scored_texts.texts_of(access.version, submission)
    source_language, target_language = texts.loaded.test_set.languages
    return json_response(
        {
            **_named(access, submission),
            "source_language": source_language,
            "target_language": target_language,
            "texts": texts.digest,
            "segments": texts.segments(),
        }
    )


@scores_router.post(
    "/submissions/{slug:key}/scores",
    auth=WRITING,
    response=schemas.Receipt,
    openapi_extra={"requestBody": _POST_BODY},
)
def post_scores(request: HttpRequest, key: str) -> Any:
    """For organizers: an output's segment scores on an outside metric, in place of any earlier
    ones. The board has them a few seconds later. 409 means that the texts have changed, or that
    the metric's other scores were made in another way."""
    access, submission = _organizers_submission(request, key)
    # Read here, and not by Ninja, since what is too large depends on the test set.
    segments = access.version.facts["segments"]
    most = _BYTES_BESIDE_SCORES + _BYTES_A_SCORE * segments
    body = request.read(most + 1)
    if len(body) > most:
        raise TooLargeError(f"That is far more than one score for each of {segments:,} segments.")
    return posting.post(access, submission, schemas.parse(schemas.Post, body))
