"""Outputs of different teams that are the same, or nearly."""

import re
import zlib
from typing import Any

import numpy as np

from leaderboard.models import Submission, TaskVersion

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


def closest(version: TaskVersion, submission: Submission, ours: bytes) -> dict[str, Any]:
    """The fields to set on its job."""
    scored = version.jobs.filter(position__isnull=False).exclude(
        submission__team=submission.team_id
    )
    others = list(scored.values_list("submission", "sketch"))
    if not others:
        return {}
    sketches = np.frombuffer(b"".join(blob for _, blob in others), "<u4").reshape(len(others), -1)
    shares = (sketches == np.frombuffer(ours, "<u4")).mean(axis=1)
    if shares.max() < _SUSPICIOUS.get(version.spec["kind"], _SUSPICIOUS_OTHERWISE):
        return {}
    return {"resembles_id": others[shares.argmax()][0], "resemblance": float(shares.max())}
