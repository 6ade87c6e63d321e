"""One upload for many tasks: a zip with a file for each, or JSON Lines across language pairs."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from leaderboard.errors import ConflictError, QuotaError, RefusedError
from leaderboard.models import Submission
from leaderboard.policy.campaign_access import CampaignAccess
from leaderboard.policy.finding import each_task
from leaderboard.policy.task_access import TaskAccess
from leaderboard.submissions import accepting, quotas
from leaderboard.submissions.bundle_matching import Match, Target, match_parts
from leaderboard.submissions.checks import Checked, with_history
from leaderboard.tasks.files import require_size
from leaderboard.tasks.unsettled import load_settled
from leaderboard.web.heavy_files import read_safely
from scoring.errors import InputError
from scoring.readers.files import File


@dataclass(frozen=True)
class Placement:
    """Where one file, or one language pair of it, goes. Without a task it is left out."""

    member: str
    access: TaskAccess | None
    result: Checked | None = None
    problem: str = ""
    # It is left out, and nobody can have meant it as an output for this campaign.
    is_harmless: bool = False


def plan(in_campaign: CampaignAccess, file: File) -> list[Placement]:
    """Where each part of a bundle would go, and what stands in its way. Nothing is stored."""
    if not in_campaign.team:
        raise RefusedError("Create or join a team to submit.")
    if in_campaign.owes_terms:
        raise RefusedError("Accept the campaign's terms first.")
    require_size(file)
    tasks = {access.task.slug: access for access in each_task(in_campaign)}
    matches = read_safely([file], match_parts, file, list(map(_target, tasks.values())))
    placements = [_placement(match, tasks.get(match.slug), file) for match in matches]
    claims = Counter(placement.access for placement in placements)
    for at, placement in enumerate(placements):
        if placement.access and claims[placement.access] > 1:
            problem = f"{placement.member}: Another file is for that task too."
            placements[at] = replace(placement, result=None, problem=problem)
    return placements


def _target(access: TaskAccess) -> Target:
    try:
        load_settled(access.version)
    except ConflictError as error:
        return Target(
            access.task.slug, access.version.spec, is_out=False, why_not_submit=str(error)
        )
    is_out = not access.why_not_download()
    return Target(
        access.task.slug, access.version.spec, is_out=is_out, why_not_submit=access.why_not_submit()
    )


def _placement(match: Match, access: TaskAccess | None, file: File) -> Placement:
    if not (access and match.result):
        return Placement(match.member, access, problem=match.problem, is_harmless=match.is_harmless)
    try:
        quotas.require_quota(access)
    except QuotaError as error:
        return Placement(match.member, access, problem=f"{match.member}: {error}")
    return Placement(match.member, access, with_history(access, replace(match.result, file=file)))


def obstacles(placements: list[Placement], is_previewed: bool = False) -> list[str]:
    """Why it cannot be submitted. A file for no task is one reason, unless its sender saw that."""
    problems = [
        placement.problem
        for placement in placements
        if placement.problem and (placement.access or not (is_previewed or placement.is_harmless))
    ]
    if not problems and not any(placement.result for placement in placements):
        return ["Nothing in the upload is for an open task."]
    return problems


def submit_bundle(
    in_campaign: CampaignAccess,
    file: File,
    details: Mapping[str, Any],
    nonce: str,
    is_previewed: bool = False,
) -> tuple[list[Submission], list[str]]:
    """Accept every output, or none. Returns the submissions, and a line for each part left out."""
    if earlier := list(accepting.already_accepted(in_campaign, file, nonce)):
        return earlier, []
    placements = plan(in_campaign, file)
    if problems := obstacles(placements, is_previewed):
        raise InputError(" ".join([*problems[:10], "Nothing was submitted."]))
    ready = [
        (placement.access, placement.result)
        for placement in placements
        if placement.access and placement.result
    ]
    left_out = [placement.problem for placement in placements if not placement.access]
    return accepting.accept(ready, details, nonce), left_out
