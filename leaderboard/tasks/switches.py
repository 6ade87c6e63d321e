"""Close a task, publish its results and release its files."""

from typing import NamedTuple

from django.conf import settings
from django.contrib.auth.models import User
from django.db.models import Q

from leaderboard.accounts import mail
from leaderboard.campaigns.changes import changing, record
from leaderboard.models import Campaign, Task


class Confirmation(NamedTuple):
    """What an organizer is asked before a step that cannot be taken back."""

    title: str
    consequence: str


# By the field of `Task` that each turns on.
SWITCHES = {
    "closed": Confirmation(
        "Close to submissions",
        "Nobody can submit to these tasks, and their scores are shown unrounded.",
    ),
    "results_published": Confirmation(
        "Publish the results",
        "Everyone sees the final boards of these tasks, and their teams get a mail.",
    ),
    "human_published": Confirmation(
        "Publish the human results",
        "Everyone sees the human rankings and correlations of these tasks.",
    ),
    "references_released": Confirmation(
        "Release the references",
        "Participants can download them. What is downloaded cannot be taken back, so the evaluation"
        " of these tasks closes to everyone, extensions included.",
    ),
    "outputs_released": Confirmation(
        "Release the outputs",
        "Participants can download every output on these boards. The evaluation of these tasks"
        " closes to everyone, extensions included.",
    ),
}


def remember_releases(campaign_id: int) -> None:
    """Mark for good what others can download now. Nobody can from a draft."""
    is_released = Q(references_released=True) | Q(outputs_released=True)
    visible = Task.objects.exclude(campaign__visibility=Campaign.Visibility.DRAFT)
    visible.filter(is_released, campaign=campaign_id).update(was_released=True)


def switch_on(tasks: list[Task], flag: str, who: object) -> None:
    """Publish or release several tasks of one campaign; each team gets one mail."""
    changed = [task for task in tasks if not getattr(task, flag)]
    if changed:
        with changing(changed[0].campaign_id):
            Task.objects.filter(pk__in=[task.pk for task in changed]).update(**{flag: True})
            remember_releases(changed[0].campaign_id)
            for task in changed:
                record(task.campaign_id, who, "changed", task, f"{flag}: False → True")
            if flag == "results_published":
                announce_results(changed)


def announce_results(tasks: list[Task]) -> None:
    """Mail those whose teams submitted to these tasks, once each."""
    members = User.objects.filter(memberships__team__submissions__task__in=tasks, is_active=True)
    links = "\n".join(
        f"{task.title}: {settings.SITE_URL}{task.get_absolute_url()}" for task in tasks
    )
    mail.send_later(
        tasks[0].campaign,
        members.values_list("email", flat=True).distinct(),
        "Results are published",
        f"The organizers have published the results of:\n\n{links}",
    )
