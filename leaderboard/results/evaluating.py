"""Score a submission: its quick metrics together, and any other in a job of its own."""

from django.conf import settings
from django.db import IntegrityError
from django.db.models import QuerySet

from leaderboard import outages
from leaderboard.accounts import mail
from leaderboard.jobs import queue
from leaderboard.models import Job, Output, Queue, Result, Submission, TaskVersion
from leaderboard.policy.finding import as_organizer
from leaderboard.policy.task_access import UNSETTLED_TEST_SET
from leaderboard.results import outputs, rereading, resemblance
from leaderboard.results.measuring import Measurer
from leaderboard.results.model_runs import ModelRun
from leaderboard.results.testing_ahead import order_tests
from leaderboard.submissions.entries import team_entries
from leaderboard.tasks import versions
from leaderboard.tasks.offers import is_learned
from leaderboard.tasks.unsettled import load_settled
from scoring.errors import InputError
from scoring.readers.outputs import SystemOutput


def score_submission(job: Job) -> None:
    """Store the output's lines, and give it a result for each of the version's metrics."""
    version, submission = _subject_of(job)
    loaded = load_settled(version)
    if not version.is_reread and rereading.change_of_test_set(version):
        raise InputError(UNSETTLED_TEST_SET)
    aligned = loaded.output(submission)
    lines_digest = outputs.store_lines(aligned.all_lines)
    try:
        _score_quick_metrics(job, aligned, lines_digest)
    except IntegrityError:
        # A measurement that nothing had used for long was removed just as it was reused.
        _score_quick_metrics(job, aligned, lines_digest)


def _subject_of(job: Job) -> tuple[TaskVersion, Submission]:
    assert job.version is not None
    assert job.submission is not None
    return job.version, job.submission


def _score_quick_metrics(job: Job, aligned: SystemOutput, lines_digest: str) -> None:
    version, submission = _subject_of(job)
    measurer, put_off = _measure_quick_metrics(version, aligned.lines, lines_digest)
    sketch = resemblance.sketch(aligned.lines)
    # Before the lock, so that only the newest outputs are left to read under it.
    resemblance.earlier_outputs(version)
    with queue.finishing(job):
        measurements = measurer.save()
        output = Output.objects.create(
            version=version,
            submission=submission,
            lines_digest=lines_digest,
            reading=list(aligned.reading.details().items()),
            sketch=sketch,
            **resemblance.closest(version, submission, sketch),
        )
        Result.objects.bulk_create(
            Result(
                output=output,
                metric=spec,
                status=Result.Status.WAITING if spec in put_off else Result.Status.DONE,
                measurement_id=measurements.get(spec),
            )
            for spec in version.spec["metrics"]
        )
        queue.enqueue_all(_metric_jobs(job, put_off))
        Submission.objects.filter(pk=submission.pk, refunded=True).update(refunded=False)
        _follow_new_results(job)


def _measure_quick_metrics(
    version: TaskVersion, lines: list[str], lines_digest: str
) -> tuple[Measurer, dict[str, Queue]]:
    """Measure all metrics that can be had at once. Also returns the others, each with its queue.

    If any raises, all but the first metric are put off, so that each stands or fails alone.
    """
    measurer = Measurer(version, lines, lines_digest)
    metrics = measurer.loaded.scorer().metrics
    slow = [spec for spec in metrics if metrics[spec].is_slow and measurer.needs_scoring(spec)]
    put_off = dict.fromkeys(slow, Queue.MODELS)
    try:
        measurer.measure([spec for spec in metrics if spec not in put_off])
    except Exception as error:
        if outages.describe(error):
            raise
        _, *others = metrics
        put_off = dict.fromkeys(others, Queue.BULK) | put_off
        measurer = Measurer(version, lines, lines_digest)
        measurer.measure([spec for spec in metrics if spec not in put_off])
    return measurer, put_off


def _priority_for_models(parent: Job) -> int:
    """When a model is added to a task, it scores the rows of the board before all the others."""
    _, submission = _subject_of(parent)
    if parent.priority == Job.Priority.AWAITED or submission.baseline:
        return parent.priority
    own = submission.task.submissions.filter(team=submission.team_id)
    is_entry = submission.pk in team_entries([as_organizer(submission.task)], own.not_failed())
    return parent.priority if is_entry else Job.Priority.LAST


def _metric_jobs(parent: Job, put_off: dict[str, Queue]) -> list[Job]:
    """A job for each metric that was put off, not yet queued."""
    priorities = {Queue.BULK: parent.priority}
    if Queue.MODELS in put_off.values():
        priorities[Queue.MODELS] = _priority_for_models(parent)
    return [_metric_job(parent, spec, where, priorities[where]) for spec, where in put_off.items()]


def _metric_job(parent: Job, spec: str, on_queue: Queue, priority: int) -> Job:
    return Job(
        kind=Job.Kind.METRIC,
        queue=on_queue,
        priority=priority,
        campaign_id=parent.campaign_id,
        task_id=parent.task_id,
        version_id=parent.version_id,
        submission_id=parent.submission_id,
        arguments={"metric": spec},
        # Dated as its parent is, so that an export which waited for that waits for it too.
        created=parent.created,
    )


def score_on_one_metric(job: Job) -> None:
    """Fill in one result that was put off, from the output's stored lines."""
    version, submission = _subject_of(job)
    if version.state == TaskVersion.State.RETIRED:
        return queue.finish(job)
    spec = job.arguments["metric"]
    lines_digest = version.outputs.get(submission=submission).lines_digest
    lines = outputs.without_suites(load_settled(version), outputs.fetch_lines(lines_digest))
    run = ModelRun(job, version, spec) if job.queue == Queue.MODELS and is_learned(spec) else None
    measurer = Measurer(version, lines, lines_digest, run)
    measurer.measure([spec])
    with queue.finishing(job):
        _result_of(job).update(status=Result.Status.DONE, measurement=measurer.save()[spec])
        _follow_new_results(job)


def _result_of(job: Job) -> QuerySet[Result]:
    return Result.objects.filter(
        output__version=job.version_id,
        output__submission=job.submission_id,
        metric=job.arguments["metric"],
    )


def _follow_new_results(job: Job) -> None:
    order_tests(job)
    versions.publish_if_ready(job.task)


def mark_result_failed(job: Job, message: str) -> None:
    _result_of(job).update(status=Result.Status.FAILED)
    versions.publish_if_ready(job.task)


def mark_result_waiting(job: Job) -> None:
    _result_of(job).update(status=Result.Status.WAITING)


def refund(job: Job, message: str) -> None:
    """Give a failed upload's quota back, and tell its team."""
    _, submission = _subject_of(job)
    if job.queue == Queue.UPLOADS:
        Submission.objects.filter(pk=submission.pk).update(refunded=True)
        mail.tell_team(
            submission.team,
            f"{submission.name} could not be scored",
            f"{message}\n\nIt does not count against your quota.\n"
            f"{settings.SITE_URL}{submission.get_absolute_url()}",
        )
    versions.publish_if_ready(job.task)
