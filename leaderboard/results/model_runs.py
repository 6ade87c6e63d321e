"""Run a neural metric for a job: at the task's revision, with its progress and verdicts saved."""

import time
from collections.abc import Collection, Mapping
from itertools import batched
from threading import get_ident

from django.conf import settings
from django.db import connection

from leaderboard.jobs import queue
from leaderboard.models import CachedVerdict, Job, TaskVersion
from leaderboard.tasks import offers, pins
from leaderboard.tasks.loading import load_version
from scoring.errors import InputError
from scoring.metrics.learned.networks import NetworkMetric
from scoring.metrics.scorer import Scorer
from scoring.metrics.specs import join_spec, metric_name, typed_options
from scoring.neural.caches import Cache
from scoring.neural.model_files import ChangedModelError, split_revision
from scoring.neural.runtime import Runtime, Step

_KEYS_AT_ONCE = 500
_SECONDS_BETWEEN_REPORTS = 1


class ModelRun:
    """One of a version's metrics, as this worker runs it. Making one pins its model."""

    def __init__(self, job: Job, version: TaskVersion, spec: str) -> None:
        self.loaded = load_version(version.spec)
        self.public_spec = spec
        self.runtime = Runtime(
            device=settings.DEVICE,
            cache=_VerdictTable(version.salt),
            progress=_ProgressReporter(job),
            # The system kills a process that takes too much memory, without any error to catch.
            halvings=job.strikes,
        )
        self.spec = offers.offer_for(spec).for_worker(spec)
        metric = self.scorer().metrics[self.spec]
        if isinstance(metric, NetworkMetric):
            self._keep_to_pins(version, metric)

    def scorer(self, reference: str = "") -> Scorer:
        """A scorer with this one metric, under the name `self.spec`."""
        try:
            return self.loaded.new_scorer([self.spec], reference, self.runtime)
        except InputError as error:
            # Organizers read the message, and the spec has the operator's paths.
            raise InputError(str(error).replace(self.spec, self.public_spec)) from None

    def _keep_to_pins(self, version: TaskVersion, metric: NetworkMetric) -> None:
        revisions = pins.pinned_revisions(version).get(self.public_spec)
        if revisions is None:
            # First, so that a folder which is still incomplete is not pinned.
            metric.load_judge()
            current = {option: model.revision for option, model in metric.models.items()}
            revisions = pins.pin(version, self.public_spec, current)
        pinned = {
            option: f"{split_revision(location)[0]}@{revisions[option]}"
            for option, location in metric.locations().items()
        }
        others = [(key, text or "") for key, text in typed_options(self.spec) if key not in pinned]
        self.spec = join_spec(metric_name(self.spec), [*pinned.items(), *others])
        try:
            # To sign them, it looks for the models at those revisions.
            self.scorer().metrics[self.spec].options()
        except ChangedModelError as error:
            raise InputError(
                f"{error} Put them back or, to use them for all submissions, choose Score again in"
                " the list of tasks."
            ) from None


class _VerdictTable(Cache):
    def __init__(self, salt: str) -> None:
        self.salt = salt

    def read(self, keys: Collection[str]) -> dict[str, str]:
        texts = {}
        for some in batched(keys, _KEYS_AT_ONCE, strict=False):
            rows = CachedVerdict.objects.filter(key__in=[key + self.salt for key in some])
            for key, text in rows.values_list("key", "text"):
                texts[key.removesuffix(self.salt)] = text
        return texts

    def write(self, texts: Mapping[str, str]) -> None:
        # In order, so that two workers with the same lines cannot deadlock.
        rows = [CachedVerdict(key=key + self.salt, text=texts[key]) for key in sorted(texts)]
        CachedVerdict.objects.bulk_create(rows, ignore_conflicts=True)


class _ProgressReporter:
    """Writes steps to the job's row, and stops work that nobody waits for any more."""

    def __init__(self, job: Job) -> None:
        self.job = job
        self.thread = get_ident()
        self.title = ""
        self.reported = 0.0

    def __call__(self, step: Step) -> None:
        now = time.monotonic()
        if step.title == self.title and now - self.reported < _SECONDS_BETWEEN_REPORTS:
            return
        self.title, self.reported = step.title, now
        if get_ident() != self.thread:
            # A download's threads come and go. How far it is says nothing of the scoring.
            share = "" if step.share is None else f" ({step.share:.0%})"
            queue.report_progress(self.job, 0, step.title + share)
            return connection.close()
        if not queue.report_progress(self.job, 100 * (step.share or 0), step.title):
            raise queue.LostLeaseError
        if step.seconds_left is not None:
            queue.report_headway(self.job, step.seconds_left)
