"""Which task each part of a bundle is for. It needs no database, so a child process can do it."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from django.conf import settings

from leaderboard.submissions.checks import Checked, checked, name_only
from leaderboard.tasks.loading import LoadedVersion, load_version
from scoring.errors import InputError, about
from scoring.languages import same_language
from scoring.readers.content import Content
from scoring.readers.files import File, unpack
from scoring.readers.formats import read_content
from scoring.readers.options import Purpose
from scoring.readers.outputs import sole_output

_NOTES = re.compile(r"(?<![a-z])readme(?![a-z])|^licen[cs]e(\.txt)?$|\.(md|pdf)$", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Target:
    """A task, as the sender finds it."""

    slug: str
    spec: dict[str, Any]
    is_out: bool
    why_not_submit: str

    @property
    def loaded(self) -> LoadedVersion:
        return load_version(self.spec)


class Match(NamedTuple):
    """A `bundles.Placement`, with the task's slug or none."""

    member: str
    slug: str
    result: Checked | None = None
    problem: str = ""
    is_harmless: bool = False


def match_parts(file: File, tasks: list[Target]) -> list[Match]:
    members = unpack(file, settings.LIMITS)
    return [
        match
        for member in members
        for match in _place_member(file, member, member.name if len(members) > 1 else "", tasks)
    ]


def _place_member(file: File, member: File, path: str, tasks: list[Target]) -> Iterator[Match]:
    name = PurePosixPath(member.name)
    if _NOTES.search(name.name) and not any(name.stem == task.slug for task in tasks):
        yield Match(member.name, "", problem=f"{member.name}: Not an output.", is_harmless=True)
        return
    candidates = _by_name(member.name, tasks)
    named = candidates if len(candidates) == 1 else []
    try:
        content: Content | None = read_content(member, Purpose("output"), settings.LIMITS)
    except InputError as error:
        if not named:
            yield Match(member.name, "", problem=str(error))
            return
        content = None
    content = content if content and content.documents else None
    # The ids of a test set that is not out yet are not to be tried.
    available = [task for task in tasks if task.is_out]
    found = _by_ids(content, available, named) if content else named
    if not found:
        slugs = " and ".join(task.slug for task in candidates)
        hint = f"Its name fits {slugs}." if slugs else "Its name and its ids are no task's."
        advice = "Put one task's short name in its path, or take it out."
        yield Match(member.name, "", problem=f"{member.name}: {hint} {advice}")
        return
    placements = [_place(task, file, member, path, content) for task in found]
    yield from placements
    if content and all(each.result for each in placements):
        yield from _other_pairs(member, content, found)


def _place(task: Target, file: File, member: File, path: str, content: Content | None) -> Match:
    if task.why_not_submit:
        return Match(member.name, task.slug, problem=f"{member.name}: {task.why_not_submit}")
    loaded = task.loaded
    try:
        read = (
            content if content and not loaded.options.input_format else loaded.read_content(member)
        )
        with about(member.name):
            output = loaded.place(read, sole_output(read, loaded.test_set))
        return Match(member.name, task.slug, checked(loaded, name_only(file), path, output))
    except InputError as error:
        return Match(member.name, task.slug, problem=str(error))


def _other_pairs(member: File, content: Content, tasks: list[Target]) -> Iterator[Match]:
    """The language pairs of a file that go to none of the tasks."""
    scored = {name for task in tasks for name in task.loaded.test_set.documents or ()}
    used = {document.pair for name, document in content.documents.items() if name in scored}
    for pair in dict.fromkeys(document.pair for document in content.documents.values()):
        if used and pair not in used and any(pair):
            problem = f"{member.name}: No task that is out takes its {'-'.join(pair)} documents."
            yield Match(member.name, "", problem=problem, is_harmless=True)


def _words(text: str) -> str:
    return "-" + "-".join(re.findall(r"[^\W_]+", text.lower())) + "-"


def _by_name(path: str, tasks: list[Target]) -> list[Target]:
    """The tasks whose short names are in a path, within the name of one folder or of the file."""
    names = [_words(name) for name in path.split("/")]
    slugs = {task: _words(task.slug) for task in tasks}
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
        if any(task.slug.lower() in name for task in rivals):
            found = [task for task in found if task not in rivals or task.slug.lower() in name]
    return found


def _by_ids(content: Content, tasks: list[Target], named: list[Target]) -> list[Target]:
    """Tasks with one source share their documents, so the language or the name must decide."""
    languages = {part.language for part in content.having("output")}
    sharing = []
    for task in tasks:
        test_set = task.loaded.test_set
        shared = frozenset(test_set.documents or ()).intersection(content.documents)
        if shared and any(same_language(each, test_set.languages[1]) for each in languages):
            sharing.append((task, shared))
    rivals = Counter(shared for _, shared in sharing)
    return [
        task
        for task, shared in sharing
        if rivals[shared] == 1 or task in named or len(languages) > 1
    ] or named
