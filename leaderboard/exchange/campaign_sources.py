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
    file = File(path.name, read_local_file(str(path)))
    if file.extension in (".zip", ".xml", ".jsonl", ".gz"):
        return from_upload(file)
    folder = path.expanduser().parent

    def matches(pattern: str) -> list[str]:
        found = [pattern] if (folder / pattern).is_file() else glob.glob(pattern, root_dir=folder)  # noqa: PTH207
        return [each for each in found if (folder / each).is_file()]

    with about(file.name):
        return Source(parse(file.data), matches, lambda each: read_local_file(str(folder / each)))


def from_upload(file: File) -> Source:
    """Nothing outside the upload can be named from inside it."""
    if file.extension == ".toml":
        with about(file.name):
            return Source(parse(file.data), lambda pattern: [], lambda path: b"")
    if file.extension != ".zip":
        return Source(_describe(file), lambda pattern: [file.name], lambda path: file.data)
    limits = replace(
        settings.LIMITS,
        archive_files=MOST_FILES_IN_A_PACKAGE,
        unpacked_bytes=max(settings.LIMITS.unpacked_bytes, 20 * len(file.data)),
    )
    budget = Budget.for_packed(file.data, limits)
    with about(file.name), damage_refused():
        archive = open_zip(file, limits, budget)
        found = [
            name for name in archive.namelist() if name.endswith(".toml") and "/." not in f"/{name}"
        ]
        found = [name for name in found if PurePosixPath(name).name == FILE_NAME] or found
        if len(found) != 1:
            raise InputError(f"It must hold one {FILE_NAME}.")
        root = found[0].removesuffix(PurePosixPath(found[0]).name)
        names = {name.removeprefix(root) for name in archive.namelist() if name.startswith(root)}

        charged: set[str] = set()

        def read(path: str) -> bytes:
            entry = archive.getinfo(root + path)
            if entry.file_size > limits.file_bytes:
                raise InputError(f"{quoted(path, 200)} is larger than the limit for one file.")
            # Several tasks may name one file, which counts once.
            payer = Budget.for_packed(file.data, limits) if path in charged else budget
            charged.add(path)
            with damage_refused():
                data = read_entry(archive, entry, payer)
            weigh_contents(File(path, data), limits, payer)
            return data

        def matches(pattern: str) -> list[str]:
            pattern = pattern.removeprefix("./")
            visible = (name for name in names if "/." not in f"/{name}" and not name.endswith("/"))
            return (
                [pattern]
                if pattern in names
                else [name for name in visible if fnmatchcase(name, pattern)]
            )

        return Source(parse(read(found[0].removeprefix(root))), matches, read)


def _describe(file: File) -> Table:
    """The campaign that a test set in XML or JSON Lines amounts to: a task for each pair."""
    content = read_content(file, Purpose("reference"), settings.LIMITS)
    if not content.documents or not content.having("reference"):
        raise InputError(f"{file.name}: It is no campaign file, and holds no references either.")
    translated = {name for part in content.having("reference") for name, _ in part.keys or ()}
    pairs = {content.documents[name].pair for name in translated} - {("", "")}
    source = next((part.language for part in content.having("source")), "")
    pairs = pairs or {(source, part.language) for part in content.having("reference")}
    tasks = []
    for source, target in sorted(pairs):
        name = "-".join(filter(None, (source, target))) or "translation"
        task: Table = {"slug": slugify(name), "title": name, "references": [file.name]}
        task |= {"source_language": source, "target_language": target}
        tasks.append(task | ({"systems": [file.name]} if content.having("output") else {}))
    title = plain_stem(file.name).removesuffix(".all")
    return {
        "slug": slugify(title.replace(".", "-"))[:50] or "campaign",
        "title": title,
        "tasks": tasks,
    }
