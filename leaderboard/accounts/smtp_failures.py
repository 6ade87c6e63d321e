"""Tell from an error in sending whether to try the mail again, and whether to try others."""

import re
from dataclasses import dataclass
from enum import Enum, auto
from smtplib import SMTPDataError, SMTPRecipientsRefused, SMTPResponseException

_CLOSING = 421
_SIGN_IN_REQUIRED = 530
# Many servers object to the site only once it has named a recipient, and with the same codes.
_ABOUT_THE_SITE = re.compile(
    r"^5\.1\.[78]\b|authentication (is )?required|client host rejected"
    r"|sender (address rejected|verify failed)"
    r"|relay(ing)? (access )?(denied|not permitted|not allowed)|unable to relay",
    re.IGNORECASE,
)
# A reply may quote the message, and so its link, or the key alone where a line was broken.
_LINK = re.compile(r"\S*(://|/accounts/|[\w-]{20})\S*")
_LONGEST_REPLY = 500


class Verdict(Enum):
    # This mail will never be taken.
    REFUSED = auto()
    # This mail may be taken later, and others now.
    DEFERRED = auto()
    # No mail is taken just now.
    SERVER_UNUSABLE = auto()


@dataclass(frozen=True)
class Failure:
    verdict: Verdict
    # Organizers see this, so it quotes nothing.
    summary: str
    # The server's own words, for superusers: they often name the recipient.
    reply: str = ""


def interpret(error: OSError | ValueError) -> Failure:
    """Judge an error. What the operator can mend, such as a wrong password, is never final."""
    if isinstance(error, SMTPRecipientsRefused):
        ((code, text),) = error.recipients.values()
        return _about_one_mail(code, _readable(text), "address")
    if isinstance(error, SMTPDataError):
        return _about_one_mail(error.smtp_code, _readable(error.smtp_error), "message")
    if isinstance(error, SMTPResponseException):
        summary = f"The mail server turned the site away ({error.smtp_code})."
        return Failure(Verdict.SERVER_UNUSABLE, summary, _readable(error.smtp_error))
    if isinstance(error, ValueError):
        # Without its text, which may quote the mail server's password.
        summary = f"The site's mail settings do not work ({type(error).__name__})."
        return Failure(Verdict.DEFERRED, summary)
    summary = f"The mail server failed ({type(error).__name__})."
    return Failure(Verdict.SERVER_UNUSABLE, summary, _readable(str(error)))


def _about_one_mail(code: int, reply: str, part: str) -> Failure:
    if code in (_CLOSING, _SIGN_IN_REQUIRED):
        summary = f"The mail server turned the site away ({code})."
        return Failure(Verdict.SERVER_UNUSABLE, summary, reply)
    if code < 500:
        return Failure(Verdict.DEFERRED, f"The mail server put the mail off ({code}).", reply)
    if _ABOUT_THE_SITE.search(reply):
        # A server that will not relay still takes mail for its own domain.
        summary = f"The mail server does not let the site send this ({code})."
        return Failure(Verdict.DEFERRED, summary, reply)
    return Failure(Verdict.REFUSED, f"The mail server refused the {part} ({code}).", reply)


def _readable(reply: bytes | str) -> str:
    """Make a reply fit to be stored: one short, printable line with no link in it."""
    text = reply.decode(errors="replace") if isinstance(reply, bytes) else reply
    line = "".join(character if character.isprintable() else " " for character in text)
    return _LINK.sub("(a link)", line)[:_LONGEST_REPLY]
