"""Why the site says no, beyond a file that cannot be read."""

from scoring.errors import InputError


class RefusedError(InputError):
    """The campaign's rules do not allow it."""

    status = 403


class ConflictError(RefusedError):
    """Someone else changed the same thing first."""

    status = 409


class QuotaError(RefusedError):
    status = 429


class TooLargeError(RefusedError):
    status = 413


class BusyError(RefusedError):
    """As many heavy files as the site takes at once are being read."""

    status = 503


class UnavailableError(Exception):
    """The file storage or the mail server is away; the same request may work later."""


class PendingError(Exception):
    """A worker is still computing what was asked for."""


UNAVAILABLE = (
    "The site cannot reach its storage just now. Nothing was changed; try again in a minute."
)
