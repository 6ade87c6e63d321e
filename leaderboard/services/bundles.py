"""One upload for many tasks: a zip with a file for each, or JSON Lines across language pairs."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import PurePosixPath
from typing import Any

from django.conf import settings

from leaderboard.errors import RefusedError
from leaderboard.models import Submission
from leaderboard.policy import Access, TaskAccess
from leaderboard.queries.access import each_task
from leaderboard.queries.testsets import materials
from leaderboard.services import submissions
from leaderboard.services.checks import Checked, checked, with_history
from leaderboard.services.versions import require_size
from scoring.errors import InputError, about
from scoring.languages import same_language
from scoring.readers.content import Content
from scoring.readers.files import File, unpack
from scoring.readers.formats import read_content
from scoring.readers.outputs import sole_output

_NOTES = re.compile(r"(?<![a-z])readme(?![a-z])|^licen[cs]e(\.txt)?$|\.(md|pdf)$", re.IGNORECASE)


@dataclass(frozen=True)
class Placement:
    """Where one file, or one language pair of it, goes. Without a task it is left out."""

    member: str
    task: TaskAccess | None
    result: Checked | None = None
    problem: str = ""
    # It is left out, and nobody can have meant it as an output for this campaign.
    is_harmless: bool = False


def plan(access: Access, file: File) -> list[Placement]:
    if not access.team:
        raise RefusedError("Create or join a team to submit.")
    if access.owes_terms:
        raise RefusedError("Accept the campaign's terms first.")
    require_size(file)
    tasks = each_task(access)
    members = unpack(file, settings.LIMITS)
    placements = [
        placement
        for member in members
        for placement in _place_member(file, member, member.name if len(members) > 1 else "", tasks)
    ]
    claims = Counter(each.task for each in placements if each.task)
    return [
        replace(each, result=None, problem=f"{each.member}: Another file is for that task too.")
        if each.task and claims[each.task] > 1
        else each
        for each in placements
    ]


def _place_member(
    file: File, member: File, path: str, tasks: list[TaskAccess]
) -> Iterator[Placement]:
    name = PurePosixPath(member.name)
    if _NOTES.search(name.name) and not any(name.stem == task.task.slug for task in tasks):
        yield Placement(
            member.name, None, problem=f"{member.name}: Not an output.", is_harmless=True
        )
        return
    candidates = _by_name(member.name, tasks)
    named = candidates if len(candidates) == 1 else []
    try:
        content: Content | None = read_content(member, "output", "translation", settings.LIMITS)
    except InputError as error:
        if not named:
            yield Placement(member.name, None, problem=str(error))
            return
        content = None
    content = content if content and content.documents else None
    # The ids of a test set that is not out yet are not to be tried.
    available = [task for task in tasks if not task.why_not_download()]
    found = _by_ids(content, available, named) if content else named
    if not found:
        slugs = " and ".join(task.task.slug for task in candidates)
        hint = f"Its name fits {slugs}." if slugs else "Its name and its ids are no task's."
        advice = "Put one task's short name in its path, or take it out."
        yield Placement(member.name, None, problem=f"{member.name}: {hint} {advice}")
        return
    placements = [_place(task, file, member, path, content) for task in found]
    yield from placements
    if content and all(each.result for each in placements):
        yield from _other_pairs(member, content, found)


def _place(
    task: TaskAccess, file: File, member: File, path: str, content: Content | None
) -> Placement:
    loaded = materials(task.version.spec)
    try:
        with about(member.name):
            submissions.require_open(task)
            submissions.require_quota(task)
        read = content or loaded.read_content(member)
        with about(member.name):
            output = loaded.place(read, sole_output(read, loaded.test_set))
        return Placement(member.name, task, with_history(task, checked(loaded, file, path, output)))
    except InputError as error:
        return Placement(member.name, task, problem=str(error))


def _other_pairs(member: File, content: Content, tasks: list[TaskAccess]) -> Iterator[Placement]:
    """The language pairs of a file that go to none of the tasks."""
    scored = {
        name for task in tasks for name in materials(task.version.spec).test_set.documents or ()
    }
    used = {document.pair for name, document in content.documents.items() if name in scored}
    for pair in dict.fromkeys(document.pair for document in content.documents.values()):
        if used and pair not in used and any(pair):
            problem = f"{member.name}: No task that is out takes its {'-'.join(pair)} documents."
            yield Placement(member.name, None, problem=problem, is_harmless=True)


def _words(text: str) -> str:
    return "-" + "-".join(re.findall(r"[^\W_]+", text.lower())) + "-"


def _by_name(path: str, tasks: list[TaskAccess]) -> list[TaskAccess]:
    """The tasks whose short names are in a path, within the name of one folder or of the file."""
    names = [_words(name) for name in path.split("/")]
    slugs = {task: _words(task.task.slug) for task in tasks}
    found = [task for task, slug in slugs.items() if any(slug in name for name in names)]
    # Of mnli and mnli-mm, the longer.
    found = [
        task
        for task in found
        if not any(slugs[task] in slugs[other] != slugs[task] for other in found)
    ]
    # In ours.en-de.en, de-en is not spelt as its task spells it.
    for name in path.lower().split("/"):
        rivals = [task for task in found if slugs[task] in _words(name)]
        if any(task.task.slug.lower() in name for task in rivals):
            found = [task for task in found if task not in rivals or task.task.slug.lower() in name]
    return found


def _by_ids(content: Content, tasks: list[TaskAccess], named: list[TaskAccess]) -> list[TaskAccess]:
    """Tasks with one source share their documents, so the language or the name must decide."""
    languages = {part.language for part in content.having("output")}
    sharing = []
    for task in tasks:
        test_set = materials(task.version.spec).test_set
        shared = frozenset(test_set.documents or ()).intersection(content.documents)
        if shared and any(same_language(each, test_set.languages[1]) for each in languages):
            sharing.append((task, shared))
    rivals = Counter(shared for _, shared in sharing)
    return [
        task
        for task, shared in sharing
        if rivals[shared] == 1 or task in named or len(languages) > 1
    ] or named


def obstacles(placements: list[Placement], is_previewed: bool = False) -> list[str]:
    """Why it cannot be submitted. A file for no task is one reason, unless its sender saw that."""
    problems = [
        each.problem
        for each in placements
        if each.problem and (each.task or not (is_previewed or each.is_harmless))
    ]
    if not problems and not any(each.result for each in placements):
        return ["Nothing in the upload is for an open task."]
    return problems


def submit_bundle(
    access: Access, file: File, details: Mapping[str, Any], nonce: str, is_previewed: bool = False
) -> tuple[list[Submission], list[str]]:
    """Accept every output, or none. Returns the submissions, and a line for each part left out."""
    if earlier := list(submissions.already_accepted(access, file, nonce)):
        return earlier, []
    placements = plan(access, file)
    if problems := obstacles(placements, is_previewed):
        raise InputError(" ".join([*problems[:10], "Nothing was submitted."]))
    ready = [(each.task, each.result) for each in placements if each.task and each.result]
    left_out = [each.problem for each in placements if not each.task]
    return submissions.accept(ready, details, nonce), left_out
