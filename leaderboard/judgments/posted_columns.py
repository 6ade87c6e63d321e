"""Bring a posted metric's columns up to date. Only the pairs of new scores are tested."""

import numpy as np

from leaderboard.judgments.columns import NO_PAIRS, segment_columns
from leaderboard.judgments.scored_texts import digest_of_test_set
from leaderboard.models import ImportedScores, JudgmentFile, PostedScores, Submission, TaskVersion
from leaderboard.models.packing import unpack, unpack_floats
from leaderboard.results.outputs import store_lines
from leaderboard.tasks.metric_names import computes
from leaderboard.tasks.unsettled import load_settled
from scoring.arrays import Array
from scoring.errors import InputError


def valid_posts(version: TaskVersion, metric: JudgmentFile) -> list[PostedScores]:
    """The metric's posts that are of this version's texts."""
    posts = metric.posts.filter(test_set_digest=digest_of_test_set(load_settled(version)))
    stored = dict(version.outputs.values_list("submission", "lines_digest"))
    return [
        post
        for post in posts
        if post.lines_digest
        == (stored.get(post.submission_id) or _digest_once_scored(version, post.submission))
    ]


def _digest_once_scored(version: TaskVersion, submission: Submission) -> str:
    """That of an output which no worker has come to yet; empty if it is going to fail."""
    try:
        return store_lines(load_settled(version).output(submission).all_lines)
    except InputError:
        return ""


def posted_columns(version: TaskVersion, metric: JudgmentFile) -> list[ImportedScores] | None:
    """The metric's new columns, unsaved; or None if the stored ones are up to date."""
    if computes(version, metric.name):
        return []
    posts = {post.pk: post for post in valid_posts(version, metric)}
    rows = version.imported.filter(metric=metric.name, facts__has_key="posts")
    facts = rows.values_list("facts", flat=True).first()
    if facts and set(facts["posts"]) == posts.keys():
        return None
    stored = {column.subset: column for column in rows}
    earlier: list[int] = stored[""].facts["posts"] if stored else []
    kept = [at for at, pk in enumerate(earlier) if pk in posts]
    order = [earlier[at] for at in kept] + sorted(posts.keys() - earlier)

    def known_pairs(subset: str) -> Array:
        return unpack(stored[subset].results)["pairs"][np.ix_(kept, kept)] if kept else NO_PAIRS

    segments = {posts[pk].submission_id: unpack_floats(posts[pk].segments) for pk in order}
    columns = list(segment_columns(version, metric.applied, segments, known_pairs))
    for column in columns:
        column.facts["posts"] = order
    return columns
