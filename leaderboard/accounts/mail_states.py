"""What became of the mail that a visitor asked for.

Every address gets a mail, whether or not it has an account, and a page shows nothing of what the
mail says. So its state tells nobody who has one.
"""

from dataclasses import dataclass
from datetime import timedelta
from typing import Literal

from django.http import HttpRequest
from django.utils import timezone

from leaderboard.accounts.links import Purpose
from leaderboard.models import Job

# A mail that has waited this long is late, even if nothing failed: no worker may be running.
_USUAL_WAIT = timedelta(minutes=1)

type Status = Literal["on its way", "delayed", "sent", "refused", "given up"]


@dataclass(frozen=True)
class MailState:
    to: str
    status: Status

    @property
    def is_pending(self) -> bool:
        return self.status in ("on its way", "delayed")


def follow(request: HttpRequest, purpose: Purpose, job: Job) -> None:
    """Note the mail in the visitor's session, which is the only way to its state."""
    request.session[f"{purpose}_mail"] = job.pk


def latest(request: HttpRequest, purpose: Purpose) -> MailState | None:
    """Look up the last mail that this visitor asked for with this purpose."""
    job_id = request.session.get(f"{purpose}_mail")
    job = Job.objects.filter(pk=job_id, kind=Job.Kind.MAIL).first() if job_id else None
    return MailState(to=job.arguments["to"], status=_status_of(job)) if job else None


def _status_of(job: Job) -> Status:
    if job.status == Job.Status.DONE:
        return "sent"
    if job.status == Job.Status.FAILED:
        return "refused" if job.outcome.get("is_refused") else "given up"
    is_late = "failing_since" in job.outcome or timezone.now() - job.created > _USUAL_WAIT
    return "delayed" if is_late else "on its way"
