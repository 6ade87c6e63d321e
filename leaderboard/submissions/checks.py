"""Read an upload as the worker will, without scoring it."""

from dataclasses import dataclass, replace

from django.conf import settings

from leaderboard import storage
from leaderboard.errors import RefusedError
from leaderboard.policy.task_access import TaskAccess
from leaderboard.tasks.files import require_size
from leaderboard.tasks.loading import LoadedVersion
from leaderboard.tasks.unsettled import load_settled
from leaderboard.web.heavy_files import read_safely
from scoring.errors import about
from scoring.readers.files import File, unpack
from scoring.readers.outputs import SystemOutput, output_parts
from scoring.readers.public import in_order
from scoring.readers.reading import Reading
from scoring.readers.system_names import system_name
from scoring.readers.warnings import find_warnings


@dataclass(frozen=True)
class Checked:
    """One output that can be scored: `system` in `member` of `file`, or just `file`."""

    file: File
    member: str
    system: str
    segments: int
    text_digest: str
    reading: Reading
    warnings: list[str]
    # For an organizer, who may have had the gold file's order in mind.
    order_warnings: list[str]


ORDER_WARNING = (
    "It has no ids, so its lines were taken in the order of the template, which is not that of the"
    " gold file. If they follow the gold file, give them ids."
)


def text_digest(lines: list[str]) -> str:
    """The same for the same lines, whatever format they came in."""
    return storage.digest_of("\0".join(lines).encode())


def checked(loaded: LoadedVersion, file: File, member: str, output: SystemOutput) -> Checked:
    test_set, lines = loaded.public.test_set, in_order(output.lines, loaded.public_order)
    with about(member or file.name):
        warnings = [*output.warnings, *loaded.public.scorer().check(lines)]
    warnings += find_warnings(lines, test_set.source, test_set.languages[1], test_set.kind)
    return Checked(
        file=file,
        member=member,
        system=output.name,
        segments=len(lines),
        text_digest=text_digest(output.lines),
        reading=output.reading,
        warnings=warnings,
        order_warnings=[ORDER_WARNING] if output.was_reordered else [],
    )


def check_file(loaded: LoadedVersion, file: File) -> Checked:
    require_size(file)
    return replace(read_safely([file], _check_file, loaded, file), file=file)


def _check_file(loaded: LoadedVersion, file: File) -> Checked:
    return checked(loaded, name_only(file), "", loaded.read(file))


def name_only(file: File) -> File:
    """For a result that may come from another process, which need not send the bytes back."""
    return File(file.name, b"")


def check_systems(loaded: LoadedVersion, file: File) -> list[tuple[str, Checked]]:
    """Every output in an organizer's file, with a name for it."""
    require_size(file)
    found = read_safely([file], _check_systems, loaded, file)
    return [(name, replace(result, file=file)) for name, result in found]


def _check_systems(loaded: LoadedVersion, file: File) -> list[tuple[str, Checked]]:
    members, found = unpack(file, settings.LIMITS), []
    for member in members:
        content = loaded.read_content(member)
        with about(member.name):
            parts = output_parts(content, loaded.test_set)
            outputs = [loaded.place(content, part) for part in parts]
        is_collection = len(parts) > 1 or (content.format == "xml" and content.having("reference"))
        for output in outputs:
            name = (is_collection and output.name) or system_name(member.name)
            path = member.name if len(members) > 1 else ""
            found.append((name[:100], checked(loaded, name_only(file), path, output)))
    return found


def with_history(access: TaskAccess, result: Checked) -> Checked:
    same = access.task.submissions.filter(
        team=access.in_campaign.team, text_digest=result.text_digest
    )
    if access.in_campaign.team and (earlier := same.first()):
        warning = (
            f"It is the same as your team's earlier submission {earlier.name} ({earlier.key})."
        )
        return replace(result, warnings=[*result.warnings, warning])
    return result


def dry_run(access: TaskAccess, file: File) -> Checked:
    """It uses no quota, stores nothing and reveals no score."""
    if (
        reason := access.why_not_download()
        if access.in_campaign.user
        else "Sign in to check a file."
    ):
        raise RefusedError(reason)
    return with_history(access, check_file(load_settled(access.version), file))
