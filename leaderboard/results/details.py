"""What stands behind a submission's scores, for those who may see the references."""

from django.db.models import QuerySet
from django.http import Http404

from leaderboard.models import Result, Submission
from leaderboard.models.packing import unpack_floats
from leaderboard.policy.task_access import TaskAccess
from leaderboard.tasks.unsettled import load_settled
from scoring.arrays import Array
from scoring.metrics.explanation import Breakdown, Curve, Explanation, without_repeats


def _visible_results(access: TaskAccess, submission: Submission) -> QuerySet[Result]:
    """The submission's results that are done; none where the viewer may not see their details."""
    if not access.sees_details:
        return Result.objects.none()
    return Result.objects.filter(
        output__version=access.version,
        output__submission__in=access.scored().filter(pk=submission.pk).values("pk"),
        status=Result.Status.DONE,
    )


def explanations(access: TaskAccess, submission: Submission) -> list[Explanation] | None:
    """Its metrics' tables and curves; None where the viewer may not see them."""
    results = _visible_results(access, submission)
    stored = dict(results.values_list("metric", "measurement__explanations"))
    if not stored:
        return None
    parts = (part for spec in access.version.spec["metrics"] for part in stored.get(spec, ()))
    return without_repeats((Curve if "x" in part else Breakdown)(**part) for part in parts)


def segment_scores(access: TaskAccess, submission: Submission) -> dict[str, Array]:
    """Each metric's segment scores in the order of the files, which may be a secret."""
    results = _visible_results(access, submission).filter(measurement__statistics__reference="")
    stored = dict(results.values_list("metric", "measurement__statistics__segments"))
    if not stored:
        raise Http404("Segment scores are not shown.")
    specs = access.version.spec["metrics"]
    return {spec: unpack_floats(stored[spec]) for spec in specs if spec in stored}


def scores_by_line(access: TaskAccess, submission: Submission) -> dict[str, Array]:
    """Each metric's segment scores in the public order."""
    scores = segment_scores(access, submission)
    # Text is never reordered, so its test set need not be read.
    if access.version.spec["kind"] == "translation":
        return scores
    order = load_settled(access.version).public_order
    return {spec: values[order] for spec, values in scores.items()} if order else scores
