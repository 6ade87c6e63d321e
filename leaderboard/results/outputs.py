"""An output's aligned lines. They are stored once, so that no upload is parsed twice."""

from leaderboard import storage
from leaderboard.errors import ConflictError
from leaderboard.models import Submission, TaskVersion
from leaderboard.policy.task_access import UNSETTLED
from leaderboard.tasks.loading import LoadedVersion
from leaderboard.tasks.unsettled import load_settled
from leaderboard.web import heavy_files
from scoring.readers.public import in_order

# Stands for a line end inside a segment. UTF-8 never has this byte.
_INNER_LINE_END = b"\xff"


def store_lines(lines: list[str]) -> str:
    """Store them as plain text, and return its digest. A clean upload already is that file."""
    encoded = (line.encode(errors="surrogatepass") for line in lines)
    return storage.store(b"".join(line.replace(b"\n", _INNER_LINE_END) + b"\n" for line in encoded))


def fetch_lines(digest: str) -> list[str]:
    data = storage.fetch(digest)
    if len(data) > heavy_files.LIGHT_BYTES:
        heavy_files.take_place()
    encoded = data.split(b"\n")[:-1]
    return [line.replace(_INNER_LINE_END, b"\n").decode(errors="surrogatepass") for line in encoded]


def without_suites(loaded: LoadedVersion, lines: list[str]) -> list[str]:
    """Those of an output's lines that are scored."""
    test_set = loaded.test_set
    return lines if len(lines) == test_set.size else test_set.layout.scored_only(lines)


def has_text(version: TaskVersion, key: str) -> bool:
    """Whether the lines of the submission with this key can be shown beside its scores."""
    causes = version.unsettled
    return not causes["test_set"] and key not in causes["outputs"]


def all_lines(version: TaskVersion, submission: Submission) -> list[str]:
    """Its lines in the order of the test set's files, those of any test suites too."""
    loaded = load_settled(version)
    if not has_text(version, submission.key):
        raise ConflictError(UNSETTLED.format(f"the file of submission {submission.key}"))
    # From all of its outputs, so that a caller can prefetch them.
    for output in submission.outputs.all():
        if output.version_id == version.pk and output.lines_digest:
            return fetch_lines(output.lines_digest)
    # No worker has come to it yet.
    return loaded.output(submission).all_lines


def scored_lines(version: TaskVersion, submission: Submission) -> list[str]:
    """Its scored lines, in the order of the test set's files."""
    return without_suites(load_settled(version), all_lines(version, submission))


def public_lines(version: TaskVersion, submission: Submission) -> list[str]:
    """Its scored lines, in the order that participants know."""
    return in_order(scored_lines(version, submission), load_settled(version).public_order)
