"""An upload between its preview and its confirmation. The file store would keep it for good."""

from django.core.cache import cache

from leaderboard.policy import Access
from leaderboard.storage import digest_of
from scoring.errors import InputError
from scoring.readers.files import File

_KEPT_SECONDS = 3600


def _key(access: Access) -> str:
    return f"staged:{access.campaign.pk}:{access.user and access.user.pk}"


def stage(access: Access, file: File) -> str:
    """Keep the file for an hour, in place of the person's last. Returns what names it."""
    cache.set(_key(access), tuple(file), _KEPT_SECONDS)
    return digest_of(file.data)


def staged_file(access: Access, digest: str) -> File:
    name, data = cache.get(_key(access), ("", b""))
    if not name or digest_of(data) != digest:
        raise InputError(
            "That preview is over an hour old, or not your last. Choose the file again."
        )
    return File(name, data)
