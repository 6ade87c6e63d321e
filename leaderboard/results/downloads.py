"""Outputs as downloads. Each is refused unless the policy allows it."""

from django.http import Http404

from leaderboard import storage
from leaderboard.models import Submission
from leaderboard.policy.task_access import TaskAccess
from leaderboard.results.outputs import all_lines, public_lines
from leaderboard.tasks.unsettled import load_settled
from scoring.readers.files import File
from scoring.reports import handouts


def submission_file(access: TaskAccess, submission: Submission, name: str) -> File:
    """The file called upload, with the bytes as sent, or output, with the scored lines."""
    if name == "upload" and access.sees_upload(submission):
        return File(submission.file_name, storage.fetch(submission.digest))
    if name == "output" and access.sees_output(submission.team_id):
        lines = public_lines(access.version, submission)
        return handouts.lines_file(f"{access.task.slug}.{submission.key}.txt", lines)
    raise Http404("This submission offers no such file.")


def suite_files(access: TaskAccess) -> list[File]:
    """For the authors of test suites: the source, and every standing submission's translation."""
    if not access.in_campaign.is_organizer:
        raise Http404("Test suites are for the organizers.")
    loaded = load_settled(access.version)
    layout = loaded.test_set.layout
    texts = {"source": layout.source or [""] * layout.length}
    texts["ids"] = ["\t".join(key) for key in layout.keys or ()]
    for submission in access.task.submissions.standing().not_failed().prefetch_related("outputs"):
        name = handouts.safe_name(submission.name)
        texts[f"systems/{name}.{submission.key}"] = all_lines(access.version, submission)
    return [
        handouts.lines_file(f"{handouts.safe_name(suite)}/{name}.txt", [lines[at] for at in rows])
        for suite, rows in layout.suites.items()
        for name, lines in texts.items()
    ]
