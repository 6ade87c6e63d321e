"""Read an upload as the worker will, without scoring it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from django.conf import settings

from leaderboard import storage
from leaderboard.errors import RefusedError
from leaderboard.policy.task_access import TaskAccess
from leaderboard.tasks.files import require_size
from leaderboard.tasks.loading import LoadedVersion
from leaderboard.tasks.unsettled import load_settled
from leaderboard.web.heavy_files import Readings, read_safely
from leaderboard.web.progress import Progress, Step, no_progress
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


_LONGEST_NAME = 100
ORDER_WARNING = (
    "It has no ids, so its lines were taken in the order of the template, which is not that of the"
    " gold file. If they follow the gold file, give them ids."
)


def text_digest(lines: list[str]) -> str:
    """Hash an output's lines, so that equal outputs match whatever format they came in."""
    return storage.digest_of("\0".join(lines).encode())


def checked(loaded: LoadedVersion, file: File, member: str, output: SystemOutput) -> Checked:
    """Check an output that has been read, and gather its warnings."""
    test_set = loaded.public.test_set
    lines = in_order(output.lines, loaded.public_order)
    with about(member or file.name):
        warnings = [*output.warnings, *loaded.public.checker.check(lines)]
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


def check_file(loaded: LoadedVersion, file: File, *, readings: Readings | None = None) -> Checked:
    """Read and check a file that holds one output."""
    require_size(file)
    result = read_safely([file], _check_file, loaded, file, readings=readings)
    return replace(result, file=file)


def _check_file(loaded: LoadedVersion, file: File) -> Checked:
    return checked(loaded, name_only(file), "", loaded.read(file))


def name_only(file: File) -> File:
    """Drop a file's bytes, so that a child process need not send them back with its result."""
    return File(file.name, b"")


def check_all_systems(
    loaded: LoadedVersion,
    files: Sequence[File],
    *,
    progress: Progress = no_progress,
    readings: Readings | None = None,
) -> list[tuple[str, Checked]]:
    """Check every output in an organizer's files, and report them as one numbered series.

    A file counts as one system until it is opened, so the total grows at one that holds more.
    """
    systems: list[tuple[str, Checked]] = []
    for position, file in enumerate(files, start=1):
        in_series = _within_series(progress, before=len(systems), after=len(files) - position)
        if len(files) > 1:
            in_series(_system_step(system_name(file.name), number=1, total=1))
        else:
            progress(Step("Reading the systems", name=file.name))
        systems += check_systems(loaded, file, progress=in_series, readings=readings)
    return systems


def check_systems(
    loaded: LoadedVersion,
    file: File,
    *,
    progress: Progress = no_progress,
    readings: Readings | None = None,
) -> list[tuple[str, Checked]]:
    """Check every output in an organizer's file, and return each with its system's name."""
    require_size(file)
    systems = read_safely(
        [file], _check_systems, loaded, file, progress=progress, readings=readings
    )
    return [(name, replace(result, file=file)) for name, result in systems]


def _check_systems(
    loaded: LoadedVersion, file: File, progress: Progress
) -> list[tuple[str, Checked]]:
    members = unpack(file, settings.LIMITS)
    systems: list[tuple[str, Checked]] = []
    for position, member in enumerate(members, start=1):
        in_series = _within_series(progress, before=len(systems), after=len(members) - position)
        path = member.name if len(members) > 1 else ""
        if path:
            in_series(_system_step(system_name(member.name), number=1, total=1))
        content = loaded.read_content(member)
        with about(member.name):
            parts = output_parts(content, loaded.test_set)
        is_collection = len(parts) > 1 or (content.format == "xml" and content.having("reference"))
        for number, part in enumerate(parts, start=1):
            name = part.name if is_collection and part.name else system_name(member.name)
            name = name[:_LONGEST_NAME]
            in_series(_system_step(name, number=number, total=len(parts)))
            with about(member.name):
                output = loaded.place(content, part)
            systems.append((name, checked(loaded, name_only(file), path, output)))
    return systems


def _system_step(name: str, *, number: int, total: int) -> Step:
    return Step("Checking system", name=name, number=number, total=total)


def _within_series(progress: Progress, *, before: int, after: int) -> Progress:
    """Renumber one file's steps, for a series that has so many systems before and after them."""

    def report(step: Step) -> None:
        progress(replace(step, number=before + step.number, total=before + step.total + after))

    return report


def with_history(access: TaskAccess, result: Checked) -> Checked:
    """Add a warning if the team has submitted the same lines before."""
    team = access.in_campaign.team
    if team is None:
        return result
    earlier = access.task.submissions.filter(team=team, text_digest=result.text_digest).first()
    if earlier is None:
        return result
    warning = f"It is the same as your team's earlier submission {earlier.name} ({earlier.key})."
    return replace(result, warnings=[*result.warnings, warning])


def dry_run(access: TaskAccess, file: File) -> Checked:
    """Check a participant's file. This uses no quota, stores nothing and reveals no score."""
    if not access.in_campaign.user:
        raise RefusedError("Sign in to check a file.")
    if reason := access.why_not_download():
        raise RefusedError(reason)
    return with_history(access, check_file(load_settled(access.version), file))
