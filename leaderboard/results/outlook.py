"""How far the slow metrics are, and when they should be done."""

from collections import defaultdict
from collections.abc import Collection
from datetime import datetime, timedelta
from functools import cached_property
from statistics import median
from typing import NamedTuple

from django.conf import settings
from django.db.models import Q
from django.utils import timezone

from leaderboard.models import Job, Queue, TaskVersion
from leaderboard.tasks.facts import descriptions

# How many of the latest jobs are read for their durations, and how many count for one estimate.
_JOBS_READ = 200
_JOBS_COUNTED = 5


class Outlook(NamedTuple):
    """One metric on some submissions."""

    title: str
    done: int
    # Without those on which it failed.
    total: int
    # With the share of those that are running.
    percent: int
    # What a worker is doing for one of them, if any is.
    step: str
    seconds_left: float | None

    @property
    def estimate(self) -> str:
        if self.seconds_left is None:
            return ""
        minutes = round(self.seconds_left / 60)
        if minutes >= 100:
            return f"about {round(minutes / 60):,} hours"
        return f"about {minutes} minutes" if minutes > 1 else "a minute or so"


class _Waiting(NamedTuple):
    version: int
    task: int
    metric: str
    submission: int
    status: str
    progress: int
    message: str
    started: datetime | None
    expected_end: datetime | None
    not_before: datetime

    @property
    def is_running(self) -> bool:
        return self.status == Job.Status.RUNNING


class Backlog:
    """The site's models queue at one moment."""

    def __init__(self) -> None:
        self.now = timezone.now()
        self.all_jobs = Job.objects.filter(kind=Job.Kind.METRIC, queue=Queue.MODELS)

    @cached_property
    def jobs(self) -> list[_Waiting]:
        """Those that are running, and then the others in their turn."""
        rows = self.all_jobs.filter(status__in=Job.UNFINISHED).values_list(
            "version", "task", "arguments", *_Waiting._fields[3:]
        )
        jobs = (
            _Waiting(version, task, arguments["metric"], *rest)
            for version, task, arguments, *rest in rows.order_by("priority", "not_before", "id")
        )
        return sorted(jobs, key=lambda job: not job.is_running)

    @cached_property
    def lacks_a_worker(self) -> bool:
        """Whether jobs have been ready for a while, in which no worker has been at any."""
        lately = self.now - timedelta(seconds=settings.LEASE_SECONDS)
        if not any(job.not_before < lately for job in self.jobs):
            return False
        is_active = Q(status__in=Job.UNFINISHED, lease_until__gt=lately) | Q(finished__gt=lately)
        return not self.all_jobs.filter(is_active).exists()

    def outlooks(self, version: TaskVersion, submissions: Collection[int]) -> list[Outlook]:
        """One for each of the version's metrics that some of these submissions wait for."""
        awaited = defaultdict(list)
        for place, job in enumerate(self.jobs):
            if job.version == version.pk and job.submission in submissions:
                awaited[job.metric].append(place)
        outlooks = []
        for spec, description in descriptions(version).items():
            if own := [self.jobs[place] for place in awaited[spec]]:
                running = [job for job in own if job.is_running]
                failed = self.all_jobs.filter(
                    version=version, status=Job.Status.FAILED, arguments__metric=spec
                ).values_list("submission", flat=True)
                total = max(len(own), len(submissions) - sum(pk in submissions for pk in failed))
                done = total - len(own)
                outlooks.append(
                    Outlook(
                        title=description.title,
                        done=done,
                        total=total,
                        percent=(100 * done + sum(job.progress for job in running)) // total,
                        step=running[0].message if running else "",
                        seconds_left=self._seconds_until(awaited[spec][-1]),
                    )
                )
        return outlooks

    def _seconds_until(self, place: int) -> float | None:
        """Until the job at this place is done, if the workers go on as they have."""
        last = self.jobs[place]
        if self.lacks_a_worker or (own := self._seconds_left(last)) is None:
            return None
        if last.is_running:
            return own
        ahead = [self._seconds_left(job) for job in self.jobs[:place]]
        workers = max(1, sum(job.is_running for job in self.jobs))
        return own + sum(own if each is None else each for each in ahead) / workers

    def _seconds_left(self, job: _Waiting) -> float | None:
        if job.is_running and job.expected_end:
            return max(0, (job.expected_end - self.now).total_seconds())
        return self._durations.get((job.task, job.metric))

    @cached_property
    def _durations(self) -> dict[tuple[int, str], float]:
        """By task and metric, what its latest jobs took, or else what a running one will."""
        finished = self.all_jobs.filter(status=Job.Status.DONE).order_by("-finished")
        seconds = defaultdict(list)
        fields = ("task", "arguments", "started", "finished")
        for task, arguments, started, ended in finished.values_list(*fields)[:_JOBS_READ]:
            seconds[task, arguments["metric"]].append((ended - started).total_seconds())
        projected = {
            (job.task, job.metric): (job.expected_end - job.started).total_seconds()
            for job in self.jobs
            if job.is_running and job.expected_end and job.started
        }
        return projected | {key: median(each[:_JOBS_COUNTED]) for key, each in seconds.items()}
