"""Take an outside metric's scores for one output at a time. A worker makes the columns."""

from datetime import timedelta

import numpy as np
from django.utils import timezone

from leaderboard.campaigns.changes import changing, record
from leaderboard.errors import ConflictError
from leaderboard.jobs import queue
from leaderboard.judgments.importing import posted_metric, require_outside_name
from leaderboard.judgments.schemas import Method, Post, Receipt, Scores
from leaderboard.judgments.scored_texts import Texts, digest_of_test_set, texts_of
from leaderboard.models import Job, JudgmentFile, PostedScores, Submission, Task
from leaderboard.models.packing import pack_floats, unpack_floats
from leaderboard.policy.finding import as_organizer, refreshed
from leaderboard.policy.task_access import TaskAccess
from leaderboard.results.imported import HUMAN_PREFIX
from leaderboard.tasks.examining import MOST_METRICS
from leaderboard.tasks.metric_names import computes
from scoring.arrays import Array
from scoring.errors import InputError, quoted

# The least time from one update of a task's columns to the next. Posts in between share one.
PAUSE = timedelta(seconds=5)
_LONGEST_NAME = 60
# As in a file of scores. The square of a much larger one would overflow.
_LARGEST_SCORE = 1e100
_POSTED = "posted scores of"
_SHARED_ENTRY = timedelta(hours=1)
_START_AGAIN = "Post under another name, or remove the metric in the admin and post all again."


def post(access: TaskAccess, submission: Submission, sent: Post) -> Receipt:
    """Store an output's scores in place of any earlier ones. The same again changes nothing."""
    # Before the lock too, since this may have to read the test set.
    texts = _scored_texts(access, submission, sent)
    in_public_order = checked_scores(sent.scores, texts.loaded.test_set.size)
    scores = in_public_order[texts.loaded.line_numbers - 1]
    task = access.task
    with changing(task.campaign_id, only_tasks=[]):
        texts = _scored_texts(refreshed(access), submission, sent)
        metric = metric_for(task, sent)
        is_changed = save_scores(metric, submission.pk, texts, scores)
        if is_changed:
            _record(access, metric, submission)
            order_columns(task)
    scored = scores[~np.isnan(scores)]
    return Receipt(metric=metric.name, segments=len(scored), mean=scored.mean(), changed=is_changed)


def _scored_texts(access: TaskAccess, submission: Submission, sent: Post) -> Texts:
    texts = texts_of(access.version, submission)
    if sent.texts != texts.digest:
        raise ConflictError(
            "These scores are of other texts: of another output, or of an earlier version of the"
            " task. Get this output's segments again, and score those."
        )
    return texts


def checked_scores(sent: Scores, size: int) -> Array:
    """The scores of `size` segments, with NaN for each that is left out."""
    if len(sent) != size:
        raise InputError(
            f"There are {len(sent):,} scores for {size:,} segments. Send one for each, in order."
        )
    scores = np.array(sent, float)
    if np.isnan(scores).all():
        raise InputError("Every score is null. Send a number for at least one segment.")
    if np.nanmax(np.abs(scores)) > _LARGEST_SCORE:
        raise InputError(f"A score can be no further from 0 than {_LARGEST_SCORE}.")
    return scores


def find_metric(task: Task, name: str) -> JudgmentFile | None:
    """The posted metric of that name, if it has begun. Refuses a name that cannot be posted."""
    if len(name) > _LONGEST_NAME or not name.isprintable() or name != name.strip():
        raise InputError(
            f"A metric's name has up to {_LONGEST_NAME} printable characters, and no space at"
            " either end."
        )
    require_outside_name(task, name)
    if computes(as_organizer(task).version, name):
        raise InputError(f"The task computes {quoted(name)} itself. Choose another name.")
    if metric := posted_metric(task, name):
        return metric
    if name.casefold().removeprefix(HUMAN_PREFIX) in _names_in_files(task):
        raise InputError(
            f"{quoted(name)} is a human criterion, or a metric from a file. Choose another name,"
            " or remove that file."
        )
    if task.judgment_files.posted().count() >= MOST_METRICS:
        raise InputError(f"A task can have {MOST_METRICS} posted metrics. Remove one in the admin.")
    return None


def _names_in_files(task: Task) -> set[str]:
    names = []
    for name, applied in task.judgment_files.values_list("name", "applied"):
        # A file that is not imported yet has its name alone.
        names += applied.get("metrics", [name])
    return {name.removeprefix(HUMAN_PREFIX).casefold() for name in names}


def metric_for(task: Task, method: Method) -> JudgmentFile:
    """The metric that such scores belong to, made if it is new. Under the campaign's lock."""
    if not method.signature.isprintable():
        raise InputError("A signature is one line of printable characters.")
    holds = JudgmentFile.Holds.HIGHER if method.higher_is_better else JudgmentFile.Holds.LOWER
    metric = find_metric(task, method.metric)
    if metric is None:
        columns = {"metrics": [method.metric]}
        choices = {"holds": holds, "name": method.metric}
        return task.judgment_files.create(
            file_name=f"Posted scores of {method.metric}",
            applied={**choices, **columns, "names": {}, "signature": method.signature},
            report=columns,
            **choices,
        )
    name, signature = quoted(metric.name), metric.applied["signature"]
    if holds != metric.holds:
        raise ConflictError(f"On {name}, {metric.holds} has been better so far. {_START_AGAIN}")
    if method.signature != signature:
        had = f"the signature {quoted(signature, 300)}" if signature else "no signature"
        raise ConflictError(f"The scores of {name} so far have {had}. {_START_AGAIN}")
    return metric


def save_scores(metric: JudgmentFile, submission_id: int, texts: Texts, scores: Array) -> bool:
    """Store scores that are in the order of the files. Returns whether that changed anything."""
    test_set_digest = digest_of_test_set(texts.loaded)
    fields = {
        "test_set_digest": test_set_digest,
        "lines_digest": texts.lines_digest,
        "segments": pack_floats(scores),
    }
    earlier = metric.posts.filter(submission=submission_id)
    if earlier.filter(**fields).exists():
        return False
    others = metric.posts.filter(test_set_digest=test_set_digest).exclude(submission=submission_id)
    if other := others.first():
        _require_same_segments(scores, other, texts.loaded.line_numbers)
    earlier.delete()
    metric.posts.create(submission_id=submission_id, **fields)
    return True


def _require_same_segments(scores: Array, other: PostedScores, line_numbers: Array) -> None:
    """Refuse other gaps than the others have: one upload must not move everyone's scores."""
    is_null = np.isnan(scores)
    differing = np.flatnonzero(is_null != np.isnan(unpack_floats(other.segments)))
    if len(differing):
        row = differing[line_numbers[differing].argmin()]
        ours, theirs = ("null", "a score") if is_null[row] else ("a score", "null")
        raise ConflictError(
            f"Line {line_numbers[row]:,} has {ours} here, and {theirs} for the other outputs."
            " Systems are compared on the same segments, so send null for the same ones."
        )


def _record(access: TaskAccess, metric: JudgmentFile, submission: Submission) -> None:
    """Add a line to the audit log. A run of posts has one entry, which lists them."""
    log, now = access.campaign.audit, timezone.now()
    who, subject = str(access.in_campaign.user), f"{metric.name} for {access.task}"
    line = f"{now:%H:%M:%S} UTC: {submission.name} ({submission.key})"
    last_of_another_kind = log.exclude(action=_POSTED).values_list("pk", flat=True).first()
    run = log.filter(pk__gt=last_of_another_kind or 0, at__gt=now - _SHARED_ENTRY)
    if entry := run.filter(who=who, subject=subject).first():
        entry.changes += f"\n{line}"
        entry.save(update_fields=["changes"])
    else:
        record(access.campaign.pk, who, _POSTED, subject, line)


def order_columns(task: Task) -> None:
    """See that a job will read what this transaction has posted. Under the campaign's lock."""
    jobs = task.jobs.filter(kind=Job.Kind.JUDGMENTS, arguments__for_posts=True)
    # The update holds the job's row, so that no worker can start it before this commits.
    if jobs.filter(status=Job.Status.QUEUED).update(priority=Job.Priority.LATER):
        return
    now = timezone.now()
    last = jobs.order_by("pk").last()
    not_before = max(now, (last.finished or now) + PAUSE) if last else now
    jobs.exclude(status__in=Job.UNFINISHED).delete()
    queue.enqueue(
        Job.Kind.JUDGMENTS,
        campaign_id=task.campaign_id,
        task=task,
        priority=Job.Priority.LATER,
        arguments={"for_posts": True},
        not_before=not_before,
    )
