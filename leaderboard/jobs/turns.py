"""A lock by name, across all processes. It ends with its transaction, so none is left behind."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import transaction
from django.utils import timezone

from leaderboard.models import CacheEntry


@contextmanager
def one_at_a_time(name: str) -> Iterator[None]:
    """Open a transaction that holds the lock of this name.

    Take a name always before a campaign's row, or always after it, so that no two locks cross.
    """
    row = CacheEntry(cache_key=f"lock:{name}", expires=timezone.now())
    with transaction.atomic():
        CacheEntry.objects.bulk_create(
            [row], update_conflicts=True, unique_fields=["cache_key"], update_fields=["expires"]
        )
        yield
