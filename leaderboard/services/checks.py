"""Read an upload as the worker will, without scoring it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from django.conf import settings

from leaderboard import storage
from leaderboard.errors import RefusedError
from leaderboard.policy import TaskAccess
from leaderboard.queries.testsets import Materials, materials
from leaderboard.services.versions import require_size
from scoring.errors import about
from scoring.readers.content import Content
from scoring.readers.files import File, plain_stem, unpack
from scoring.readers.formats import read_content
from scoring.readers.outputs import SystemOutput, output_parts, place, read_output
from scoring.readers.warnings import find_warnings


@dataclass(frozen=True)
class Checked:
    """One output that can be scored: `system` in `member` of `file`, or just `file`."""

    file: File
    member: str
    system: str
    segments: int
    text_digest: str
    warnings: list[str]


def checked(loaded: Materials, file: File, member: str, output: SystemOutput) -> Checked:
    test_set = loaded.test_set
    with about(member or file.name):
        warnings = [*output.warnings, *loaded.scorer().check(output.lines)]
    warnings += find_warnings(output.lines, test_set.source, test_set.languages[1], test_set.kind)
    digest = storage.digest_of("\0".join(output.lines).encode())
    return Checked(file, member, output.name, len(output.lines), digest, warnings)


def check_file(loaded: Materials, file: File) -> Checked:
    require_size(file)
    return checked(loaded, file, "", read_output(file, loaded.test_set, settings.LIMITS))


def read_member(loaded: Materials, member: File) -> Content:
    test_set = loaded.test_set
    return read_content(member, "output", test_set.kind, settings.LIMITS, test_set.layout.positions)


def check_systems(loaded: Materials, file: File) -> Iterator[tuple[str, Checked]]:
    """Every output in an organizer's file, with a name for it."""
    require_size(file)
    members = unpack(file, settings.LIMITS)
    for member in members:
        content = read_member(loaded, member)
        with about(member.name):
            parts = output_parts(content, loaded.test_set)
            outputs = [place(content, part, loaded.test_set) for part in parts]
        is_collection = len(parts) > 1 or (content.format == "xml" and content.having("reference"))
        for output in outputs:
            name = (is_collection and output.name) or plain_stem(member.name)
            yield name[:100], checked(loaded, file, member.name if len(members) > 1 else "", output)


def with_history(task: TaskAccess, result: Checked) -> Checked:
    same = task.task.submissions.filter(team=task.access.team, text_digest=result.text_digest)
    if task.access.team and (earlier := same.first()):
        warning = (
            f"It is the same as your team's earlier submission {earlier.name} ({earlier.key})."
        )
        return replace(result, warnings=[*result.warnings, warning])
    return result


def dry_run(task: TaskAccess, file: File) -> Checked:
    """It uses no quota, stores nothing and reveals no score."""
    if reason := task.why_not_download() if task.access.user else "Sign in to check a file.":
        raise RefusedError(reason)
    return with_history(task, check_file(materials(task.version.spec), file))
