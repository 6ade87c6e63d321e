"""One upload for many tasks: a zip with a file for each, or JSON Lines across language pairs."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from django.conf import settings

from leaderboard.errors import RefusedError
from leaderboard.models import Submission
from leaderboard.policy import Access, TaskAccess
from leaderboard.queries.access import each_task
from leaderboard.queries.testsets import materials
from leaderboard.services import submissions
from leaderboard.services.checks import Checked, checked, read_member, with_history
from leaderboard.services.versions import require_size
from scoring.errors import InputError, about
from scoring.languages import same_language
from scoring.readers.content import Content
from scoring.readers.files import File, unpack
from scoring.readers.formats import read_content
from scoring.readers.outputs import place, sole_output


@dataclass(frozen=True)
class Placement:
    """Where one file, or one language pair of it, goes. Without a task it is left out."""

    member: str
    task: TaskAccess | None
    result: Checked | None = None
    problem: str = ""


def plan(access: Access, file: File) -> list[Placement]:
    if not access.team:
        raise RefusedError("Create or join a team to submit.")
    require_size(file)
    tasks = [task for task in each_task(access) if not task.why_not_download()]
    members = unpack(file, settings.LIMITS)
    placements = [
        placement
        for member in members
        for placement in _place_member(file, member, member.name if len(members) > 1 else "", tasks)
    ]
    claims = Counter(each.task for each in placements if each.task)
    return [
        replace(each, result=None, problem="Another file in the upload is for this task too.")
        if each.task and claims[each.task] > 1
        else each
        for each in placements
    ]


def _place_member(
    file: File, member: File, path: str, tasks: list[TaskAccess]
) -> Iterator[Placement]:
    named = _by_name(member.name, tasks)
    try:
        content: Content | None = read_content(member, "output", "translation", settings.LIMITS)
    except InputError as error:
        if not named:
            yield Placement(member.name, None, problem=str(error))
            return
        content = None
    content = content if content and content.documents else None
    found = _by_ids(content, tasks, named) if content else named
    if not found:
        hint = "Its name has no task's short name, and its ids are no task's."
        yield Placement(member.name, None, problem=hint)
    for task in found:
        loaded = materials(task.version.spec)
        try:
            submissions.require_open(task)
            submissions.require_quota(task)
            read = content or read_member(loaded, member)
            with about(member.name):
                output = place(read, sole_output(read, loaded.test_set), loaded.test_set)
            yield Placement(
                member.name, task, with_history(task, checked(loaded, file, path, output))
            )
        except InputError as error:
            yield Placement(member.name, task, problem=str(error))


def _words(text: str) -> str:
    return "-" + "-".join(re.findall(r"[^\W_]+", text.lower())) + "-"


def _by_name(name: str, tasks: list[TaskAccess]) -> list[TaskAccess]:
    """The task whose slug is in the path; of mnli and mnli-mm, the longer."""
    found = [task for task in tasks if _words(task.task.slug) in _words(name)]
    slugs = [_words(task.task.slug) for task in found]
    longest = [
        task
        for task, slug in zip(found, slugs, strict=True)
        if sum(slug in other for other in slugs) == 1
    ]
    return longest if len(longest) == 1 else []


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


def submit_bundle(
    access: Access, file: File, details: Mapping[str, Any], nonce: str
) -> list[Submission]:
    """All that has a task is accepted, or nothing is."""
    if earlier := submissions.already_accepted(access, file, nonce):
        return earlier
    placements = plan(access, file)
    ready = [(each.task, each.result) for each in placements if each.task and each.result]
    problems = [each.problem for each in placements if each.task and each.problem]
    if problems or not ready:
        raise InputError(" ".join(problems[:10]) or "Nothing in the upload is for an open task.")
    return submissions.accept(ready, details, nonce)
