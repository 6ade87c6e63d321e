"""Remove what nothing refers to any more.

A thing is first marked as unused, and goes only if it still is so a day later. Whatever had read
it by then, such as a page, a form or an export, has long ended. Nothing goes while a backup runs.
"""

import logging
from datetime import datetime, timedelta
from itertools import batched
from typing import Any

from django.conf import settings
from django.contrib.sessions.backends.db import SessionStore
from django.db import IntegrityError, transaction
from django.db.models import ProtectedError, Q, QuerySet
from django.utils import timezone

from leaderboard import storage
from leaderboard.errors import UnavailableError
from leaderboard.jobs import queue
from leaderboard.jobs.turns import one_at_a_time
from leaderboard.models import (
    CachedVerdict,
    CacheEntry,
    Job,
    Measurement,
    StoredFile,
    SubsetScore,
    TaskVersion,
)
from leaderboard.operations.backups import contents
from leaderboard.operations.backups.locks import unless_backing_up
from leaderboard.tasks.subsets import subset_facts
from leaderboard.tasks.versions import NEW_DESIGNS

logger = logging.getLogger(__name__)

# Reports are computed again if someone asks. The others are of interest for a while only.
_PASSING_JOBS = (*Job.REPORTS, Job.Kind.MAIL, Job.Kind.IMPORT, Job.Kind.TIDY)
_PASSING_JOBS_KEPT = timedelta(days=7)
# Results keep their own segment scores. These only spare a model the same line again.
_VERDICTS_KEPT = timedelta(days=90)
_VERDICTS_AT_ONCE = 5000
# Rows in one transaction, so that other writers wait only briefly.
_BATCH = 50
# What is left then goes with the next tidying.
_LONGEST = timedelta(seconds=120)


class _StoppedError(Exception):
    """A backup is running, or the time is up."""


def run(job: Job) -> None:
    tidy()
    queue.finish(job)


def tidy() -> None:
    now = timezone.now()
    _forget_expired(now)
    tidying = _Tidying(now)
    try:
        tidying.remove_retired_versions()
        tidying.remove_measurements()
        tidying.remove_scores()
        tidying.remove_files()
        tidying.remove_verdicts()
    except _StoppedError:
        logger.info("Tidying stopped early, and goes on next time")


def _forget_expired(now: datetime) -> None:
    Job.objects.filter(kind__in=_PASSING_JOBS, finished__lt=now - _PASSING_JOBS_KEPT).delete()
    SessionStore.clear_expired()
    expired = CacheEntry.objects.filter(expires__lt=now)
    with transaction.atomic():
        # A request may hold one as a lock, and to wait for it could be a deadlock.
        free = expired.select_for_update(skip_locked=True).values("pk")
        CacheEntry.objects.filter(pk__in=free).delete()


class _Tidying:
    def __init__(self, now: datetime) -> None:
        self.now = now
        self.is_due = Q(unused_since__lt=now - timedelta(hours=settings.UNUSED_HOURS))

    def remove_retired_versions(self) -> None:
        retired = TaskVersion.objects.filter(state=TaskVersion.State.RETIRED)
        retired.filter(unused_since=None).update(unused_since=self.now)
        for version in retired.filter(self.is_due).only("pk"):
            self._delete(version.outputs.all())
            self._delete(retired.filter(pk=version.pk))

    def remove_measurements(self) -> None:
        marked = Measurement.objects.filter(unused_since__isnull=False)
        marked.filter(results__isnull=False).update(unused_since=None)
        unused = Measurement.objects.filter(results=None)
        unused.filter(unused_since=None).update(unused_since=self.now)
        self._delete(unused.filter(self.is_due))

    def remove_scores(self) -> None:
        """Remove the scores of used measurements on subsets that no version has any more."""
        designs = set(SubsetScore.objects.values_list("design", flat=True).distinct())
        for design in designs - _designs_in_use():
            scores = SubsetScore.objects.filter(design=design, measurement__unused_since=None)
            for batch in batched(list(scores.values_list("pk", flat=True)), _BATCH, strict=False):
                with one_at_a_time(NEW_DESIGNS):
                    if design not in _designs_in_use():
                        self._delete(SubsetScore.objects.filter(pk__in=batch))

    def remove_files(self) -> None:
        named = contents.all_files_named()
        marks = dict(StoredFile.objects.values_list("digest", "unused_since"))
        # Those that an earlier release stored.
        unlisted = [StoredFile(digest=digest) for digest in named - marks.keys()]
        StoredFile.objects.bulk_create(unlisted, ignore_conflicts=True)
        self._mark([digest for digest in named & marks.keys() if marks[digest]], None)
        self._mark([digest for digest in marks.keys() - named if not marks[digest]], self.now)
        due = StoredFile.objects.filter(self.is_due)
        for digest in list(due.values_list("digest", flat=True)):
            try:
                self._remove_file(due.filter(digest=digest), digest)
            except UnavailableError as error:
                logger.warning("An unused file could not be removed: %s", error)
                return

    def remove_verdicts(self) -> None:
        old = CachedVerdict.objects.filter(created__lt=self.now - _VERDICTS_KEPT).values("pk")
        while CachedVerdict.objects.filter(pk__in=old[:_VERDICTS_AT_ONCE]).delete()[0]:
            self._require_go_ahead(is_free=True)

    def _mark(self, digests: list[str], unused_since: datetime | None) -> None:
        for batch in batched(digests, 1000, strict=False):
            StoredFile.objects.filter(digest__in=batch).update(unused_since=unused_since)

    def _remove_file(self, row: QuerySet[StoredFile], digest: str) -> None:
        """Remove a file and its row. Whoever stores the file meanwhile waits for the row's lock."""
        with unless_backing_up() as is_free:
            self._require_go_ahead(is_free)
            deleted, _ = row.delete()
            if deleted:
                storage.remove(digest)

    def _delete(self, rows: QuerySet[Any]) -> None:
        for batch in batched(list(rows.values_list("pk", flat=True)), _BATCH, strict=False):
            try:
                with unless_backing_up() as is_free:
                    self._require_go_ahead(is_free)
                    rows.filter(pk__in=batch).only("pk").delete()
            except IntegrityError, ProtectedError:
                # A worker has just begun to use one of them.
                continue

    def _require_go_ahead(self, is_free: bool) -> None:
        if not is_free or timezone.now() > self.now + _LONGEST:
            raise _StoppedError


def _designs_in_use() -> set[str]:
    versions = TaskVersion.objects.only("facts")
    return {subset.design for version in versions for subset in subset_facts(version).values()}
