"""Whether today's rules read a version's files as those did that scored them.

The stored statistics are the witness: the same readings give the same ones again.
"""

from contextlib import suppress
from enum import Enum, auto

import numpy as np

from leaderboard.models import Output, TaskVersion
from leaderboard.models.packing import unpack_counts
from leaderboard.submissions.checks import text_digest
from leaderboard.tasks.loading import LoadedVersion, load_version
from scoring.arrays import Array
from scoring.errors import InputError
from scoring.readers.outputs import SystemOutput
from scoring.readers.public import in_order

# If none of this many outputs gives its statistics again, the cause is taken to be the test set.
_MOST_WITNESSES = 20
READ_DIFFERENTLY = "It is now read differently, which would give other scores."


class Outcome(Enum):
    SAME = auto()
    # The first release joined lines without ids in the order of the gold file.
    SAME_IN_GOLD_ORDER = auto()
    DIFFERENT = auto()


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
    outputs = version.outputs.select_related("submission").defer("sketch").order_by("pk")
    for output in outputs[:_MOST_WITNESSES]:
        # An output that is now refused says nothing of the test set.
        with suppress(InputError):
            aligned = loaded.output(output.submission)
            if _compare_statistics(loaded, output, aligned) is not Outcome.DIFFERENT:
                return ""
            has_witness = True
    if has_witness:
        return "It, or each of its first outputs, is now read differently."
    if test_set.layout.format != facts["format"]:
        return f"It is now read as {test_set.readings[0].format}, and its ids are found otherwise."
    return ""


def compare_with_scored(loaded: LoadedVersion, output: Output, aligned: SystemOutput) -> Outcome:
    """Whether an output's lines are those that were scored. Raises the refusal, if there is one.

    Lines that are as they were when they were uploaded need no scoring to tell.
    """
    if text_digest(aligned.lines) != output.submission.text_digest:
        return _compare_statistics(loaded, output, aligned)
    loaded.scorer().check(aligned.lines)
    return Outcome.SAME


def _compare_statistics(loaded: LoadedVersion, output: Output, aligned: SystemOutput) -> Outcome:
    if _gives_stored_statistics(loaded, output, aligned.lines):
        return Outcome.SAME
    if aligned.was_reordered:
        in_gold_order = in_order(aligned.lines, loaded.public_order)
        if _gives_stored_statistics(loaded, output, in_gold_order):
            return Outcome.SAME_IN_GOLD_ORDER
    return Outcome.DIFFERENT


def _gives_stored_statistics(loaded: LoadedVersion, output: Output, lines: list[str]) -> bool:
    scorer = loaded.scorer()
    encoded = scorer.encode(lines)
    results = output.results.filter(measurement__statistics__reference="")
    for spec, blob in results.values_list("metric", "measurement__statistics__rows"):
        if scorer.metrics[spec].is_slow:
            continue
        if not _are_same(unpack_counts(blob), scorer.score_one(spec, encoded).statistics):
            return False
    return True


def _are_same(stored: Array, fresh: Array) -> bool:
    if stored.shape != fresh.shape or (stored.dtype == object) != (fresh.dtype == object):
        return False
    # The tallies of label sets and tags are bytes.
    if stored.dtype == object:
        return bool(stored.tolist() == fresh.tolist())
    return bool(np.allclose(stored, fresh, rtol=1e-9, atol=1e-12, equal_nan=True))
