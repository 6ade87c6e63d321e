"""Whether today's rules read a version's files as those did that scored them.

The stored statistics are the witness: the same readings give the same ones again.
"""

from contextlib import suppress
from enum import Enum, auto

import numpy as np

from leaderboard.models import Job, Statistics, TaskVersion
from leaderboard.models.packing import unpack_counts
from leaderboard.tasks.loading import LoadedVersion, load_version
from scoring.errors import InputError
from scoring.readers.public import in_order

# If none of this many outputs gives its statistics again, the cause is taken to be the test set.
_MOST_WITNESSES = 20
READ_DIFFERENTLY = "It is now read differently, which would give other scores."


class Outcome(Enum):
    SAME = auto()
    # The first release joined lines without ids in the order of the gold file.
    SAME_IN_GOLD_ORDER = auto()
    DIFFERENT = auto()


def scored_jobs(version: TaskVersion, start: int = 0) -> list[Job]:
    jobs = version.jobs.filter(position__gte=start).select_related("submission")
    return list(jobs.defer("sketch", "result").order_by("position"))


def change_of_test_set(version: TaskVersion) -> str:
    """Why the test set is not what it was, for its organizers. Empty if it is."""
    loaded, facts = load_version(version.spec), version.facts
    try:
        loaded.scorer()
        sizes = [
            loaded.test_set.size if subset.rows is None else len(subset.rows)
            for subset in loaded.subsets.values()
        ]
    except InputError as error:
        return str(error)
    test_set = loaded.test_set
    if test_set.size != facts["segments"]:
        return f"It now has {test_set.size:,} items, and had {facts['segments']:,}."
    now = (test_set.reference_names, len(set(test_set.documents or ())), sizes)
    if now != (facts["references"], facts["documents"], [x["segments"] for x in facts["subsets"]]):
        return "It now has other references, documents or subsets."
    has_witness = False
    for job in scored_jobs(version)[:_MOST_WITNESSES]:
        # An output that is now refused says nothing of the test set.
        with suppress(InputError):
            if reread(loaded, job) is not Outcome.DIFFERENT:
                return ""
            has_witness = True
    if has_witness:
        return "It, or each of its first outputs, is now read differently."
    if test_set.layout.format != facts["format"]:
        return f"It is now read as {test_set.readings[0].format}, and its ids are found otherwise."
    return ""


def reread(loaded: LoadedVersion, job: Job) -> Outcome:
    """Read a scored job's output again. Raises the refusal, if there now is one."""
    submission = job.submission
    assert submission is not None
    output = loaded.output(submission)
    if _gives_stored_statistics(loaded, job, output.lines):
        return Outcome.SAME
    if output.was_reordered:
        in_gold_order = in_order(output.lines, loaded.public_order)
        if _gives_stored_statistics(loaded, job, in_gold_order):
            return Outcome.SAME_IN_GOLD_ORDER
    return Outcome.DIFFERENT


def _gives_stored_statistics(loaded: LoadedVersion, job: Job, lines: list[str]) -> bool:
    scores = loaded.scorer().score(lines)
    for spec, blob in Statistics.objects.filter(job=job, reference="").values_list(
        "metric", "rows"
    ):
        stored, fresh = unpack_counts(blob), scores[spec].statistics
        if stored.shape != fresh.shape or not np.allclose(stored, fresh, 1e-9, 1e-12, True):
            return False
    return True
