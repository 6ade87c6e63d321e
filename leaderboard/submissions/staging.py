"""An upload between its preview and its confirmation. The file store would keep it for good."""

from io import BytesIO

from django.core.cache import cache

from leaderboard.policy.campaign_access import CampaignAccess
from leaderboard.storage import digest_of
from leaderboard.web import heavy_files
from scoring.errors import InputError
from scoring.readers.files import File
from scoring.readers.limits import MEGABYTE

_KEPT_SECONDS = 3600
# The cache copies a value several times, and holds a lock while it writes one.
_PIECE = 2 * MEGABYTE


def _key(in_campaign: CampaignAccess, part: object = "name") -> str:
    return f"staged:{in_campaign.campaign.pk}:{in_campaign.user and in_campaign.user.pk}:{part}"


def stage(in_campaign: CampaignAccess, file: File) -> str:
    """Keep the file for an hour, in place of the person's last. Returns what names it."""
    for start in range(0, len(file.data), _PIECE):
        cache.set(_key(in_campaign, start), file.data[start : start + _PIECE], _KEPT_SECONDS)
    cache.set(_key(in_campaign), (file.name, len(file.data)), _KEPT_SECONDS)
    return digest_of(file.data)


def staged_file(in_campaign: CampaignAccess, digest: str) -> File:
    """The file that `stage` kept, if it still is the one with that digest."""
    name, size = cache.get(_key(in_campaign), ("", 0))
    if size > heavy_files.LIGHT_BYTES:
        heavy_files.take_place()
    data = BytesIO()
    data.writelines(cache.get(_key(in_campaign, start), b"") for start in range(0, size, _PIECE))
    file = File(name, data.getvalue())
    if not name or digest_of(file.data) != digest:
        raise InputError(
            "That preview is over an hour old, or not your last. Choose the file again."
        )
    return file
