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


def match_parts(file: File, targets: list[Target]) -> list[Match]:
    """Find the task of each file in a bundle, and check the file against it."""
    members = unpack(file, settings.LIMITS)
    return [
        match
        for member in members
        for match in _place_member(file, member, member.name if len(members) > 1 else "", targets)
    ]


def _place_member(file: File, member: File, path: str, targets: list[Target]) -> Iterator[Match]:
    """Match one file: by its documents' ids if it has some, and else by its name."""
    name = PurePosixPath(member.name)
    if _NOTES.search(name.name) and not any(name.stem == target.slug for target in targets):
        yield Match(member.name, "", problem=f"{member.name}: Not an output.", is_harmless=True)
        return
    candidates = _by_name(member.name, targets)
    named = candidates if len(candidates) == 1 else []
    try:
        content: Content | None = read_content(member, Purpose("output"), settings.LIMITS)
    except InputError as error:
        if not named:
            yield Match(member.name, "", problem=str(error))
            return
        content = None
    if content and not content.documents:
        content = None
    # The ids of a test set that is not out yet are not to be tried.
    available = [target for target in targets if target.is_out]
    chosen = _by_ids(content, available, named) if content else named
    if not chosen:
        slugs = " and ".join(target.slug for target in candidates)
        hint = f"Its name fits {slugs}." if slugs else "Its name and its ids are no task's."
        advice = "Put one task's short name in its path, or take it out."
        yield Match(member.name, "", problem=f"{member.name}: {hint} {advice}")
        return
    matches = [_place(target, file, member, path, content) for target in chosen]
    yield from matches
    if content and all(match.result for match in matches):
        yield from _other_pairs(member, content, chosen)


def _place(target: Target, file: File, member: File, path: str, content: Content | None) -> Match:
    """Check a file as an output for one task. `content` saves reading it again."""
    if target.why_not_submit:
        return Match(member.name, target.slug, problem=f"{member.name}: {target.why_not_submit}")
    loaded = target.loaded
    try:
        if not content or loaded.options.input_format:
            content = loaded.read_content(member)
        with about(member.name):
            output = loaded.place(content, sole_output(content, loaded.test_set))
        return Match(member.name, target.slug, checked(loaded, name_only(file), path, output))
    except InputError as error:
        return Match(member.name, target.slug, problem=str(error))


def _other_pairs(member: File, content: Content, targets: list[Target]) -> Iterator[Match]:
    """The language pairs of a file that go to none of the tasks."""
    scored = {name for target in targets for name in target.loaded.test_set.documents or ()}
    used = {document.pair for name, document in content.documents.items() if name in scored}
    for pair in dict.fromkeys(document.pair for document in content.documents.values()):
        if used and pair not in used and any(pair):
            problem = f"{member.name}: No task that is out takes its {'-'.join(pair)} documents."
            yield Match(member.name, "", problem=problem, is_harmless=True)


def _words(text: str) -> str:
    return "-" + "-".join(re.findall(r"[^\W_]+", text.lower())) + "-"


def _by_name(path: str, targets: list[Target]) -> list[Target]:
    """The tasks whose short names are in a path, within the name of one folder or of the file."""
    names = [_words(name) for name in path.split("/")]
    slugs = {target: _words(target.slug) for target in targets}
    fitting = [target for target, slug in slugs.items() if any(slug in name for name in names)]
    # Of mnli and mnli-mm, the longer.
    fitting = [
        target
        for target in fitting
        if not any(slugs[target] in slugs[other] != slugs[target] for other in fitting)
    ]
    # In ours.en-de.en, de-en is not spelt as its task spells it.
    for name in path.lower().split("/"):
        rivals = [target for target in fitting if slugs[target] in _words(name)]
        if any(target.slug.lower() in name for target in rivals):
            fitting = [
                target for target in fitting if target not in rivals or target.slug.lower() in name
            ]
    return fitting


def _by_ids(content: Content, targets: list[Target], named: list[Target]) -> list[Target]:
    """The tasks that have a file's documents, or else those that it is `named` after.

    Tasks with one source share their documents, so the language or the name must decide.
    """
    languages = {part.language for part in content.having("output")}
    sharing = []
    for target in targets:
        test_set = target.loaded.test_set
        shared = frozenset(test_set.documents or ()).intersection(content.documents)
        if shared and any(same_language(language, test_set.languages[1]) for language in languages):
            sharing.append((target, shared))
    rivals = Counter(shared for _, shared in sharing)
    return [
        target
        for target, shared in sharing
        if rivals[shared] == 1 or target in named or len(languages) > 1
    ] or named
