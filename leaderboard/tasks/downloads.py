"""A task's source, template and references as files, for those whom the policy allows."""

from django.http import Http404

from leaderboard.errors import RefusedError
from leaderboard.policy.task_access import TaskAccess
from leaderboard.tasks.handouts import has_source, source_file
from leaderboard.tasks.unsettled import load_settled
from scoring.readers.files import File
from scoring.reports import handouts


def task_file(access: TaskAccess, name: str) -> File:
    """The file called source, template, or reference- and a reference's name."""
    facts = access.version.facts
    stem = f"{access.campaign.slug}.{access.task.slug}"
    reference = name.removeprefix("reference-")
    is_reference = name != reference and reference in facts["references"] and access.sees_references
    if not (is_reference or name == "template" or (name == "source" and facts["has_source"])):
        raise Http404("This task offers no such file.")
    if reason := access.why_not_download():
        raise RefusedError(reason)
    loaded = load_settled(access.version)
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
