"""Where a campaign comes from: a TOML file, a findings package, or one of WMT's own files."""

import glob
from collections.abc import Callable
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath

from django.conf import settings
from django.utils.text import slugify

from leaderboard.exchange.campaign_format import FILE_NAME, Table, parse
from scoring.errors import InputError, about, quoted
from scoring.metrics.settings import read_local_file
from scoring.readers.content import Content
from scoring.readers.files import (
    File,
    damage_refused,
    open_zip,
    plain_stem,
    read_entry,
    weigh_contents,
)
from scoring.readers.formats import read_content
from scoring.readers.limits import Budget
from scoring.readers.options import Purpose

MOST_FILES_IN_A_PACKAGE = 200_000


@dataclass(frozen=True)
class Source:
    """A campaign file's contents, and the way to the files that it names."""

    table: Table
    # The paths that a pattern matches, and the bytes at one of them.
    matches: Callable[[str], list[str]]
    read: Callable[[str], bytes]

    def files(self, pattern: str) -> list[File]:
        paths = sorted(self.matches(pattern.replace("\\", "/")))
        if not paths:
            raise InputError(f"No file matches {quoted(pattern, 200)}.")
        return [File(PurePosixPath(path).name, self.read(path)) for path in paths]

    def file(self, path: str) -> File:
        files = self.files(path)
        if len(files) > 1:
            raise InputError(f"{quoted(path, 200)} must name one file, not {len(files)}.")
        return files[0]


def from_path(path: Path) -> Source:
    """The source at a path on this machine. A campaign file's paths are relative to it."""
    file = File(path.name, read_local_file(str(path)))
    if file.extension in (".zip", ".xml", ".jsonl", ".gz"):
        return from_upload(file)
    folder = path.expanduser().parent

    def matches(pattern: str) -> list[str]:
        paths = [pattern] if (folder / pattern).is_file() else glob.glob(pattern, root_dir=folder)  # noqa: PTH207
        return [each for each in paths if (folder / each).is_file()]

    with about(file.name):
        return Source(parse(file.data), matches, lambda each: read_local_file(str(folder / each)))


def from_upload(file: File) -> Source:
    """The source in one file. Nothing outside that file can be named from inside it."""
    if file.extension == ".toml":
        with about(file.name):
            return Source(parse(file.data), lambda pattern: [], lambda path: b"")
    if file.extension != ".zip":
        return Source(_describe(file), lambda pattern: [file.name], lambda path: file.data)
    with about(file.name), damage_refused():
        package = _Package(file)
        return Source(parse(package.read(package.campaign_file)), package.matches, package.read)


def _is_hidden(path: str) -> bool:
    return "/." in f"/{path}"


class _Package:
    """A zip with one campaign file. Paths start from that file's folder."""

    def __init__(self, file: File) -> None:
        self.file = file
        self.limits = replace(
            settings.LIMITS,
            archive_files=MOST_FILES_IN_A_PACKAGE,
            unpacked_bytes=max(settings.LIMITS.unpacked_bytes, 20 * len(file.data)),
        )
        self.budget = Budget.for_packed(file.data, self.limits)
        self.archive = open_zip(file, self.limits, self.budget)
        names = self.archive.namelist()
        tomls = [name for name in names if name.endswith(".toml") and not _is_hidden(name)]
        candidates = [name for name in tomls if PurePosixPath(name).name == FILE_NAME] or tomls
        if len(candidates) != 1:
            raise InputError(f"It must hold one {FILE_NAME}.")
        self.campaign_file = PurePosixPath(candidates[0]).name
        self.root = candidates[0].removesuffix(self.campaign_file)
        self.paths = {name.removeprefix(self.root) for name in names if name.startswith(self.root)}
        self.charged: set[str] = set()

    def read(self, path: str) -> bytes:
        entry = self.archive.getinfo(self.root + path)
        if entry.file_size > self.limits.file_bytes:
            raise InputError(f"{quoted(path, 200)} is larger than the limit for one file.")
        budget = self.budget
        if path in self.charged:
            # Several tasks may name one file, which counts once.
            budget = Budget.for_packed(self.file.data, self.limits)
        self.charged.add(path)
        with damage_refused():
            data = read_entry(self.archive, entry, budget)
        weigh_contents(File(path, data), self.limits, budget)
        return data

    def matches(self, pattern: str) -> list[str]:
        pattern = pattern.removeprefix("./")
        if pattern in self.paths:
            return [pattern]
        files = (path for path in self.paths if not _is_hidden(path) and not path.endswith("/"))
        return [path for path in files if fnmatchcase(path, pattern)]


def _language_pairs(content: Content) -> dict[tuple[str, str], bool]:
    """The pairs that have something to score, and whether each has references."""
    references = content.having("reference")
    translated = {name for part in references for name, _ in part.keys or ()}
    documents = content.documents
    pairs = {document.pair: False for document in documents.values() if not document.suite}
    pairs |= {documents[name].pair: True for name in translated}
    pairs.pop(("", ""), None)
    # XML gives its languages on the texts, and none for the target in a bare source.
    source = next((part.language for part in content.having("source")), "")
    targets = {part.language for part in references or content.having("output")} or {""}
    return pairs or {(source, target): bool(references) for target in targets}


def _describe(file: File) -> Table:
    """The campaign that a test set in XML or JSON Lines amounts to: a task for each pair."""
    content = read_content(file, Purpose("reference"), settings.LIMITS)
    if not content.documents or not (content.having("reference") or content.having("source")):
        raise InputError(f"{file.name}: It is no campaign file, and holds no test set either.")
    tasks = []
    for pair, has_references in sorted(_language_pairs(content).items()):
        name = "-".join(filter(None, pair)) or "translation"
        task: Table = {"slug": slugify(name), "title": name}
        task |= {"references": [file.name]} if has_references else {"source": file.name}
        task |= {"source_language": pair[0], "target_language": pair[1]}
        tasks.append(task | ({"systems": [file.name]} if content.having("output") else {}))
    title = plain_stem(file.name).removesuffix(".all")
    return {
        "slug": slugify(title.replace(".", "-"))[:50] or "campaign",
        "title": title,
        "tasks": tasks,
    }
