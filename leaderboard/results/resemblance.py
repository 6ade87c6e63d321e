"""Outputs of different teams that are the same, or nearly."""

import re
import zlib
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from leaderboard.models import Submission, TaskVersion
from scoring.arrays import Array

LINES_KEPT = 400
# Two good classifiers agree on most labels by merit; two translations rarely do, word for word.
_SUSPICIOUS = {"translation": 0.8}
_SUSPICIOUS_OTHERWISE = 0.995
_NOT_A_WORD = re.compile(r"[\W_]+")


def sketch(lines: list[str]) -> bytes:
    """A checksum for each of some lines, blind to case, spacing and punctuation."""
    sample = lines[:: -(-len(lines) // LINES_KEPT)]
    sums = [zlib.crc32(_NOT_A_WORD.sub("", line.casefold()).encode()) for line in sample]
    return np.array(sums, "<u4").tobytes()


class Sketched(NamedTuple):
    """A version's outputs, oldest first."""

    last_output: int
    submissions: Array
    teams: Array
    # Their sketches, one after the other.
    sketches: bytes


@dataclass
class _Memory:
    sketched: Sketched


@lru_cache(maxsize=64)
def _memory_of(version_key: str) -> _Memory:
    return _Memory(Sketched(0, np.empty(0, int), np.empty(0, int), b""))


def earlier_outputs(version: TaskVersion) -> Sketched:
    """The version's outputs so far. A process reads each of them once.

    They are added under the campaign's lock, so none can appear later with a lower id.
    """
    memory = _memory_of(version.key)
    known = memory.sketched
    newer = version.outputs.filter(pk__gt=known.last_output).order_by("pk")
    if rows := list(newer.values_list("pk", "submission", "submission__team", "sketch")):
        outputs, submissions, teams, sketches = zip(*rows, strict=True)
        known = memory.sketched = Sketched(
            last_output=outputs[-1],
            submissions=np.append(known.submissions, submissions),
            teams=np.append(known.teams, teams),
            sketches=b"".join([known.sketches, *sketches]),
        )
    return known


def closest(version: TaskVersion, submission: Submission, ours: bytes) -> dict[str, Any]:
    """The fields of an `Output` that name its lookalike, if another team has one."""
    earlier = earlier_outputs(version)
    if not earlier.last_output:
        return {}
    sketches = np.frombuffer(earlier.sketches, "<u4").reshape(len(earlier.teams), -1)
    shares = (sketches == np.frombuffer(ours, "<u4")).mean(axis=1)
    shares[earlier.teams == submission.team_id] = 0
    if shares.max() < _SUSPICIOUS.get(version.spec["kind"], _SUSPICIOUS_OTHERWISE):
        return {}
    return {
        "resembles_id": int(earlier.submissions[shares.argmax()]),
        "resemblance": float(shares.max()),
    }
