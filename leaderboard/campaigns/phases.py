"""Changing a campaign's phases without opening or showing anything as a side effect."""

from collections.abc import Iterator
from contextlib import contextmanager

from leaderboard.errors import RefusedError
from leaderboard.models import Campaign, Phase
from leaderboard.policy.finding import acting_as, each_task
from leaderboard.policy.task_access import TaskAccess
from leaderboard.policy.viewers import Role


@contextmanager
def rescheduling(campaign: Campaign) -> Iterator[None]:
    """Wrap a change to the phases, so that it opens no task and moves no hidden entries.

    Use it inside the change's transaction, which a refusal rolls back.
    """
    tasks = each_task(acting_as(Role.ORGANIZER, campaign))
    main_phases = {access.task.pk: access.main_phase for access in tasks}
    had_phases = campaign.phases.exists()
    yield
    if had_phases or campaign.phases.exists():
        campaign.phases_only = True
        campaign.save(update_fields=["phases_only"])
    for access in each_task(acting_as(Role.ORGANIZER, campaign)):
        if access.main_phase != main_phases[access.task.pk]:
            _keep_entries_in_place(access, main_phases[access.task.pk])


def _keep_entries_in_place(access: TaskAccess, before: Phase | None) -> None:
    """Pin entries to the evaluation that they were in, or refuse a change that would expose them.

    Submissions that name no phase follow the main one, which has just become another.
    """
    entries = access.task.submissions.filter(phase=None, baseline=False)
    after = access.main_phase
    count = entries.standing().count()
    if before and before.kind == Phase.Kind.EVALUATION:
        if access.campaign.phases.filter(pk=before.pk).exists():
            entries.update(phase=before)
            return
        was_hidden = access.shows(before) != Phase.Shows.EVERYTHING
        if count and after and was_hidden and access.shows(after) == Phase.Shows.EVERYTHING:
            raise RefusedError(
                f"Without the phase {before}, the {count:,} hidden submissions to {access.task}"
                f" would be on the public board of {after}. Nothing was saved. Take the task out of"
                f" {after}, or add another evaluation phase."
            )
    if count and after and after.kind == Phase.Kind.POST_EVALUATION:
        raise RefusedError(
            f"The {count:,} submissions to {access.task} would share a board with those made in"
            f" {after}. Nothing was saved. Add an evaluation phase for them too."
        )
