"""Checking, sending and following submissions."""

from dataclasses import asdict
from typing import Any

from django.conf import settings
from django.core.paginator import Paginator
from django.http import HttpRequest
from django.urls import reverse
from ninja import File, Form, Router, Status, UploadedFile

from leaderboard.accounts.api_auth import WRITING
from leaderboard.accounts.rate_limits import rate_limit
from leaderboard.models import Campaign
from leaderboard.policy.finding import (
    each_task,
    find_campaign,
    find_submission,
    find_task,
    viewer_of,
)
from leaderboard.results.cards import SubmissionCard, card, cards, newest_first
from leaderboard.submissions import accepting, bundles, checks, editing, schemas
from leaderboard.submissions.forms import DescriptionForm, DetailsForm
from leaderboard.web.pages import API_TASK
from leaderboard.web.responses import uploaded

router = Router(tags=["Submissions"])
PAGE_SIZE = 100
SUBMISSION = "/submissions/{slug:key}"


def _written(shown: SubmissionCard) -> dict[str, Any]:
    """A card in the shape of `schemas.Submission`."""
    scores = {
        spec: {
            "value": score.estimate.value,
            "ci": score.estimate.interval,
            "signature": score.metric.signature,
            "status": score.status,
            "reason": score.reason,
        }
        for spec, score in shown.scores.items()
    }
    address = settings.SITE_URL + reverse("submission", args=[shown.key])
    return asdict(shown) | {"id": shown.key, "url": address, "scores": scores}


def _posted(request: HttpRequest, campaign: Campaign, details: schemas.Details) -> dict[str, Any]:
    """Count an upload against the rate limit, and return its checked details."""
    rate_limit(request, "upload")
    return DetailsForm(campaign, request.POST.dict() | details.model_dump()).details()


@router.post(API_TASK + "/validate", auth=WRITING, response=schemas.Check)
def validate(request: HttpRequest, campaign: str, task: str, file: File[UploadedFile]) -> Any:
    """A dry run with a submission's refusals and warnings. It uses no quota and gives no score."""
    access = find_task(request, campaign, task)
    rate_limit(request, "upload")
    result = checks.dry_run(access, uploaded(file))
    return {
        "valid": True,
        "segments": result.segments,
        "reading": result.reading.details(),
        "warnings": result.warnings,
    }


@router.post(API_TASK + "/submissions", auth=WRITING, response={201: schemas.Submission})
def submit(
    request: HttpRequest,
    campaign: str,
    task: str,
    file: File[UploadedFile],
    details: Form[schemas.Details],
) -> Any:
    """Submit an output. Answer a question with the field answer_SLUG. A request that is repeated
    with the same Idempotency-Key header and file makes no second submission."""
    access = find_task(request, campaign, task)
    fields = _posted(request, access.campaign, details)
    nonce = request.headers.get("Idempotency-Key", "")
    submission = accepting.submit(access, uploaded(file), fields, nonce)
    return Status(201, _written(card(access, submission)))


@router.post("/campaigns/{slug:campaign}/validate", auth=WRITING)
def validate_bundle(request: HttpRequest, campaign: str, file: File[UploadedFile]) -> Any:
    """Show which task each part of a zip or JSON Lines file would go to."""
    access = find_campaign(request, campaign)
    rate_limit(request, "upload")
    placements = bundles.plan(access, uploaded(file))
    return {
        "valid": not bundles.obstacles(placements),
        "placements": list(map(_placed, placements)),
    }


def _placed(placement: bundles.Placement) -> dict[str, Any]:
    return {
        "file": placement.member,
        "task": placement.access and placement.access.task.slug,
        "problem": placement.problem,
        "reading": placement.result.reading.details() if placement.result else {},
        "warnings": placement.result.warnings if placement.result else [],
    }


class Bundle(schemas.Submissions):
    left_out: list[str]


@router.post("/campaigns/{slug:campaign}/submissions", auth=WRITING, response={201: Bundle})
def submit_bundle(
    request: HttpRequest, campaign: str, file: File[UploadedFile], details: Form[schemas.Details]
) -> Any:
    """Submit to several tasks at once. All are accepted, or none. A file that is for no task stops
    it, unless it is a README or the like; those are named in `left_out`."""
    access = find_campaign(request, campaign)
    fields = _posted(request, access.campaign, details)
    nonce = request.headers.get("Idempotency-Key", "")
    accepted, left_out = bundles.submit_bundle(access, uploaded(file), fields, nonce)
    written = list(map(_written, cards(each_task(access), accepted)))
    return Status(201, {"submissions": written, "count": len(written), "left_out": left_out})


@router.get(API_TASK + "/submissions", response=schemas.Submissions)
def list_submissions(
    request: HttpRequest, campaign: str, task: str, page: int = 1, own: bool = False
) -> Any:
    """The submissions that you may know of, or your team's alone; newest first, 100 on a page.
    Where a name is hidden, `received` is the start of the day in AoE."""
    access = find_task(request, campaign, task)
    rows = access.submissions()
    rows = rows.filter(team=access.in_campaign.team) if own else rows
    pages = Paginator(newest_first(access, rows), PAGE_SIZE)
    ids = list(pages.page(page)) if page in pages.page_range else []
    by_id = rows.select_related("team", "phase").in_bulk(ids)
    listed = cards([access], [by_id[pk] for pk in ids if pk in by_id])
    return {"submissions": list(map(_written, listed)), "count": pages.count}


@router.get(SUBMISSION, response=schemas.Submission)
def read_submission(request: HttpRequest, key: str) -> Any:
    """Poll this until the status is scored or failed."""
    return _written(card(*find_submission(viewer_of(request), key)))


@router.patch(SUBMISSION, auth=WRITING, response=schemas.Submission)
def describe(request: HttpRequest, key: str, changes: schemas.Redescription) -> Any:
    """Change the name, type, description or answers of your team's submission."""
    access, submission = find_submission(viewer_of(request), key)
    sent = changes.model_dump(exclude_none=True) | DescriptionForm.answer_fields(changes.answers)
    form = DescriptionForm(
        access.campaign, DescriptionForm.answer_fields(submission.answers) | sent
    )
    editing.describe(access, submission, form, only=sent)
    return read_submission(request, key)


@router.post(SUBMISSION + "/primary", auth=WRITING, response=schemas.Submission)
def make_primary(request: HttpRequest, key: str) -> Any:
    """Make it your team's official entry, until the deadline."""
    editing.make_primary(*find_submission(viewer_of(request), key))
    return read_submission(request, key)


@router.post(SUBMISSION + "/withdraw", auth=WRITING, response=schemas.Submission)
def withdraw(request: HttpRequest, key: str) -> Any:
    """Take it off the board, until the deadline. It still counts against the quota."""
    editing.withdraw(*find_submission(viewer_of(request), key))
    return read_submission(request, key)
