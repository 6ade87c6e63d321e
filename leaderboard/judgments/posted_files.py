"""A posted metric as one file, in which a findings package takes it to another site."""

from ninja import Field

from leaderboard.campaigns.changes import record
from leaderboard.judgments import posting
from leaderboard.judgments.posted_columns import valid_posts
from leaderboard.judgments.schemas import Exact, Method, Scores, parse
from leaderboard.judgments.scored_texts import Texts, digest_of_test_set
from leaderboard.models import JudgmentFile, Task, TaskVersion
from leaderboard.models.packing import unpack_floats
from leaderboard.tasks.loading import LoadedVersion
from leaderboard.tasks.unsettled import load_settled
from scoring.arrays import optional
from scoring.errors import InputError, about, quoted
from scoring.readers.files import File


class _Output(Exact):
    # Its label in the campaign file.
    submission: str
    lines_digest: str = Field(pattern="^[0-9a-f]{64}$")
    # In the order of the test set's files.
    scores: Scores


class PostedFile(Method):
    test_set_digest: str
    outputs: list[_Output]


def posted_file(version: TaskVersion, metric: JudgmentFile, labels: dict[int, str]) -> bytes:
    """The file of the scores that count in this version. `labels` has each submission's."""
    outputs = [
        _Output(
            submission=labels[post.submission_id],
            lines_digest=post.lines_digest,
            scores=list(map(optional, unpack_floats(post.segments))),
        )
        for post in valid_posts(version, metric)
        if post.submission_id in labels
    ]
    contents = PostedFile(
        metric=metric.name,
        higher_is_better=metric.holds == JudgmentFile.Holds.HIGHER,
        signature=metric.applied["signature"],
        test_set_digest=digest_of_test_set(load_settled(version)),
        outputs=outputs,
    )
    return contents.model_dump_json().encode()


def read_posted(file: File) -> PostedFile:
    with about(file.name):
        return parse(PostedFile, file.data)


def save_posted(
    task: Task, loaded: LoadedVersion, posted: PostedFile, labelled: dict[str, int], who: object
) -> None:
    """Store a file's scores as if each were posted. Under the campaign's lock."""
    if posted.test_set_digest != digest_of_test_set(loaded):
        raise InputError(
            "Its scores are of another source, other references or other languages. Take it out"
            " of posted_scores, and post them again."
        )
    is_changed = posting.find_metric(task, posted.metric) is None
    metric = posting.metric_for(task, posted)
    for output in posted.outputs:
        if output.submission not in labelled:
            raise InputError(f"There is no submission {quoted(output.submission)}.")
        scores = posting.checked_scores(output.scores, loaded.test_set.size)
        texts = Texts(loaded, output.lines_digest)
        is_changed |= posting.save_scores(metric, labelled[output.submission], texts, scores)
    if is_changed:
        record(task.campaign_id, who, "imported", metric, f"into {task}")
        posting.order_columns(task)
