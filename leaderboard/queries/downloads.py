"""The files that leave the site. Each is refused unless the policy allows it."""

from django.http import Http404

from leaderboard import storage
from leaderboard.errors import RefusedError
from leaderboard.models import Submission
from leaderboard.policy import TaskAccess
from leaderboard.queries.handouts import has_source, source_file
from leaderboard.queries.unsettled import public_lines, scored_output, version_materials
from scoring.readers.files import File
from scoring.reports import handouts


def task_file(task: TaskAccess, name: str) -> File:
    """`name` is source, template, or reference- and a reference's name."""
    facts, stem = task.version.facts, f"{task.campaign.slug}.{task.task.slug}"
    reference = name.removeprefix("reference-")
    is_reference = name != reference and reference in facts["references"] and task.sees_references
    if not (is_reference or name == "template" or (name == "source" and facts["has_source"])):
        raise Http404("This task offers no such file.")
    if reason := task.why_not_download():
        raise RefusedError(reason)
    loaded = version_materials(task.version)
    test_set = loaded.public.test_set
    if is_reference:
        lines = test_set.references[test_set.reference_names.index(reference)]
        file = handouts.lines_file(f"{name}.txt", lines)
    elif name == "template":
        file = handouts.template_file(test_set)
    elif has_source(loaded):
        file = source_file(loaded)
    else:
        raise Http404("The organizers have not picked the source's columns yet.")
    return file._replace(name=f"{stem}.{file.name}")


def submission_file(task: TaskAccess, submission: Submission, name: str) -> File:
    """`name` is upload, for the bytes as they were sent, or output, for the scored lines."""
    if name == "upload" and task.sees_upload(submission):
        return File(submission.file_name, storage.fetch(submission.digest))
    if name == "output" and task.sees_output(submission.team_id):
        lines = public_lines(task.version, submission)
        return handouts.lines_file(f"{task.task.slug}.{submission.key}.txt", lines)
    raise Http404("This submission offers no such file.")


def suite_files(task: TaskAccess) -> list[File]:
    """For the authors of test suites: the source, and every standing submission's translation."""
    if not task.access.is_organizer:
        raise Http404("Test suites are for the organizers.")
    loaded = version_materials(task.version)
    layout = loaded.test_set.layout
    texts = {"source": layout.source or [""] * layout.length}
    texts["ids"] = ["\t".join(key) for key in layout.keys or ()]
    for submission in task.task.submissions.standing().not_failed():
        name = handouts.safe_name(submission.name)
        texts[f"systems/{name}.{submission.key}"] = scored_output(
            task.version, submission
        ).all_lines
    return [
        handouts.lines_file(f"{handouts.safe_name(suite)}/{name}.txt", [lines[at] for at in rows])
        for suite, rows in layout.suites.items()
        for name, lines in texts.items()
    ]
