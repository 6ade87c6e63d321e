"""Hand a queued mail to the mail server, and record how that went.

A job's `arguments` are `to`, `subject`, `body` and perhaps `link`. After a failure its `outcome`
has `failing_since`, the server's `reply`, and `is_refused` if that was final.
"""

import re
from contextlib import suppress
from datetime import datetime, timedelta
from urllib.parse import urlsplit

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.mail import EmailMessage, mailers
from django.core.validators import validate_email
from django.utils import timezone

from leaderboard.accounts import links
from leaderboard.accounts.smtp_failures import Failure, Verdict, interpret
from leaderboard.errors import UnavailableError
from leaderboard.jobs import queue
from leaderboard.jobs.handing_back import FIRST_MAIL_PAUSE
from leaderboard.models import Job

# Unlike other work, a mail is given up: its address may never take it.
_TRIED_FOR = timedelta(days=1)
# Less than a failed mail's own pause, so that one on which the server hangs cannot stay in front.
_OTHERS_HELD_FOR = timedelta(seconds=FIRST_MAIL_PAUSE * 0.75)
_GIVEN_UP = "It was given up after a day."
_LINK_OUTDATED = (
    "Someone asked for a link to be sent to this address. The account has changed since, and the"
    " link is no longer needed. You can ignore this mail."
)
# Mail software decodes what follows this in a header, even to a line break or another address.
_ENCODED_WORD = "=?"
_SPACES_AND_CONTROLS = re.compile(r"[\s\x00-\x1f\x7f-\x9f]+")


def deliver(job: Job) -> None:
    """Send the job's mail. Raises `UnavailableError` if it is to be tried again."""
    if not _is_plain_address(job.arguments["to"]):
        return _record_failure(job, Failure(Verdict.REFUSED, "No mail can go to this address."))
    message = _compose(job)
    mailer = mailers.default
    try:
        # Opened here, since a backend that opens itself raises when only its QUIT fails.
        mailer.open()
        mailer.send_messages([message])
    except (OSError, ValueError) as error:
        _record_failure(job, interpret(error))
    else:
        envelope = {"to": job.arguments["to"], "subject": job.arguments["subject"]}
        queue.finish(job, arguments=envelope, outcome={})
    finally:
        with suppress(OSError):
            mailer.close()


def _is_plain_address(address: str) -> bool:
    try:
        validate_email(address)
    except ValidationError:
        return False
    return _ENCODED_WORD not in address


def _compose(job: Job) -> EmailMessage:
    to, body = job.arguments["to"], job.arguments["body"]
    if link := job.arguments.get("link"):
        # Something is sent either way: else the mail's state would show that it had an account.
        url = links.make_url(link, to)
        body = body.replace(links.PLACEHOLDER, url) if url else _LINK_OUTDATED
    # The same at each try, so that a mailbox can drop a copy whose receipt was lost.
    host = urlsplit(settings.SITE_URL).hostname or ""
    domain = host if re.fullmatch(r"[a-z0-9.-]+", host) else "mtboard.invalid"
    return EmailMessage(
        subject=_as_header_text(job.arguments["subject"]),
        body=body,
        to=[to],
        headers={
            "Message-ID": f"<{job.created:%Y%m%d%H%M%S%f}.{job.pk}@{domain}>",
            "Auto-Submitted": "auto-generated",
        },
    )


def _as_header_text(text: str) -> str:
    return _SPACES_AND_CONTROLS.sub(" ", text).strip().replace(_ENCODED_WORD, "= ?")


def _record_failure(job: Job, failure: Failure) -> None:
    """End the job as failed, or raise so that it is handed back."""
    now = timezone.now()
    if failure.verdict is Verdict.SERVER_UNUSABLE:
        _hold_back_others(failure, now)
    outcome = {
        "failing_since": job.outcome.get("failing_since", now.isoformat()),
        "reply": failure.reply,
        "is_refused": failure.verdict is Verdict.REFUSED,
    }
    if failure.verdict is Verdict.REFUSED:
        message = failure.summary
    elif now - datetime.fromisoformat(outcome["failing_since"]) > _TRIED_FOR:
        message = f"{failure.summary} {_GIVEN_UP}"
    else:
        queue.held(job).update(outcome=outcome)
        raise UnavailableError(failure.summary)
    queue.finish(job, status=Job.Status.FAILED, message=message, outcome=outcome)


def _hold_back_others(failure: Failure, now: datetime) -> None:
    """Count the failure for all mail that waits, so that a silent server costs one timeout.

    A mail that is queued afterwards is tried at once.
    """
    waiting = Job.objects.filter(kind=Job.Kind.MAIL, status=Job.Status.QUEUED)
    waiting.filter(outcome__failing_since__lt=(now - _TRIED_FOR).isoformat()).update(
        status=Job.Status.FAILED, finished=now, message=f"{failure.summary} {_GIVEN_UP}"
    )
    waiting.exclude(outcome__has_key="failing_since").update(
        outcome={"failing_since": now.isoformat()}
    )
    later = now + _OTHERS_HELD_FOR
    waiting.filter(not_before__lt=later).update(
        not_before=later, message=f"{failure.summary} It will be tried again."
    )
