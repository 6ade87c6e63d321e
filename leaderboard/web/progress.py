"""Tell a user which step their slow request is at.

The code that does the work calls a `Progress` with each `Step`. `ProgressWriter` puts the latest
one into the database cache, so that any web process can answer the page that asks for it.
"""

import logging
import re
from collections.abc import Callable
from dataclasses import dataclass
from threading import Event, Thread
from typing import Self

from django.core.cache import cache
from django.db import connection
from django.http import HttpRequest, JsonResponse

logger = logging.getLogger(__name__)

# The parameter with the random id that the page's script gives each sending of its form.
PROGRESS_ID = "_progress"
_SECONDS_BETWEEN_WRITES = 0.25
_SECONDS_KEPT = 15 * 60


@dataclass(frozen=True)
class Step:
    """What is being done. One of a series also has its `number`, from 1, and the `total`."""

    action: str
    name: str = ""
    number: int = 0
    total: int = 0

    def __str__(self) -> str:
        count = f" {self.number:,} of {self.total:,}" if self.total else ""
        name = f": {self.name}" if self.name else ""
        return f"{self.action}{count}{name}"


type Progress = Callable[[Step], None]


def no_progress(step: Step) -> None:
    """Drop the step. It is the default, for work that nobody watches."""


class ProgressWriter:
    """Stores the steps that are reported inside its `with` block, if the page asked for them.

    A thread writes the latest step a few times a second. So the work never waits for a write, and
    a long step is shown however soon it followed another. The last step is written when the block
    ends: open no transaction before that, since on SQLite it would hold up the write.
    """

    def __init__(self, request: HttpRequest) -> None:
        self._key = _cache_key(request, request.POST.get(PROGRESS_ID, ""))
        self._latest: Step | None = None
        self._written: Step | None = None
        self._ended = Event()
        self._thread = Thread(target=self._keep_writing, daemon=True)

    def report(self, step: Step) -> None:
        self._latest = step

    def __enter__(self) -> Self:
        if self._key:
            self._thread.start()
        return self

    def __exit__(self, *exception: object) -> None:
        if self._key:
            self._ended.set()
            self._thread.join()
            self._write_latest()

    def _keep_writing(self) -> None:
        try:
            while not self._ended.wait(_SECONDS_BETWEEN_WRITES):
                self._write_latest()
        finally:
            # Django closes only the connections of its own threads.
            connection.close()

    def _write_latest(self) -> None:
        step = self._latest
        if step is None or step == self._written:
            return
        self._written = step
        shown = {
            "text": str(step),
            "action": step.action,
            "number": step.number,
            "total": step.total,
        }
        try:
            cache.set(self._key, shown, _SECONDS_KEPT)
        except Exception as error:
            # The work matters more than the news of it.
            logger.warning("Progress was not stored: %s", type(error).__name__)


def progress_view(request: HttpRequest) -> JsonResponse:
    """Answer with the latest step of one of the user's own requests, or `{}` if there is none."""
    key = _cache_key(request, request.GET.get(PROGRESS_ID, ""))
    return JsonResponse(cache.get(key, {}) if key else {})


def _cache_key(request: HttpRequest, progress_id: str) -> str:
    """Return a key that only this user's requests use, or "" if the id is missing or malformed."""
    if not re.fullmatch(r"[0-9a-f]{32}", progress_id):
        return ""
    return f"progress:{request.user.pk}:{progress_id}"
