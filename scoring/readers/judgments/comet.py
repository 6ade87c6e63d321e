"""What `comet-score` prints, and what it saves with `--to_json`. Systems are its input files."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

import pandas as pd

from scoring.errors import InputError, quoted
from scoring.readers.files import File
from scoring.readers.json_rows import unique_keys
from scoring.readers.judgment_choices import Choices
from scoring.readers.judgments.draft import (
    FROM_ZERO,
    Draft,
    about_member,
    numbered_lines,
    require_room,
    score_in_json,
)
from scoring.readers.limits import Limits
from scoring.readers.plain import decode
from scoring.readers.testset import TestSet

PRINTED_LINE = re.compile(r"(?:^|(?<=\r))([^\t\r\n]++)\t(?:Segment (\d++)\t)?score: (\S++)", re.M)
JSON_START = re.compile(
    r'\A\s*+\{\s*+"(?:[^"\\]|\\.)*+"\s*+:\s*+\[\s*+\{\s*+"(?:src|mt|ref|COMET)"'
)
_JSON_TEXT = re.compile(r'"(?:[^"\\]++|\\.)*+"?', re.S)
_JSON_SHAPE = (
    "comet-score's JSON has a list for each file, and in it an object with COMET for each line."
)


def read_printed(
    files: Sequence[File], test_set: TestSet, choices: Choices, limits: Limits
) -> Draft:
    records: list[tuple[str, ...]] = []
    numbers = []
    left_out = Counter[str]()
    for file in files:
        before = len(records)
        for number, line in numbered_lines(file, limits):
            if fields := PRINTED_LINE.match(line):
                records.append(fields.groups(""))
                numbers.append(number)
            else:
                left_out["a message, not a score"] += 1
        require_room(len(records), limits)
        if len(records) == before:
            raise InputError(f"{quoted(file.name)} has none of comet-score's lines.")
    rows = pd.DataFrame(records, numbers, ["system", "segment", "score"], dtype=object)
    draft = Draft("comet-score's printed lines", rows, test_set, choices, left_out=left_out)
    draft.criterion, draft.numbering, draft.is_complete = "COMET", FROM_ZERO, True
    is_mean = rows.segment == ""
    if is_mean.all():
        draft.rows = rows.drop(columns="segment")
    else:
        draft.refuse_rows(
            is_mean & ~rows.system.isin(rows.system[~is_mean].unique()),
            "system",
            "Other systems have a score for each segment. Score it without --only_system.",
        )
        draft.leave_out(is_mean, "a system's mean")
    draft.rows["raw"] = draft.numbers()
    return draft


def read_json(files: Sequence[File], test_set: TestSet, choices: Choices, limits: Limits) -> Draft:
    records: list[tuple[str, float, str | None]] = []
    for file in files:
        with about_member(file, files):
            records += _scores(_parsed(decode(file.data), limits), test_set)
        require_room(len(records), limits)
    rows = pd.DataFrame(records, columns=["system", "raw", "translation"], dtype=object)
    rows["raw"] = rows.raw.astype(float)
    return Draft("comet-score's JSON", rows, test_set, choices, criterion="COMET", is_complete=True)


def _parsed(text: str, limits: Limits) -> Any:
    """Parse the JSON, once its size is checked.

    All systems are in one object, which is too long for `json_rows`.
    """
    values = sum(map(_JSON_TEXT.sub("", text).count, ",[{"))
    if values > 2 * limits.segments:
        raise InputError(f"It has more than the limit of {2 * limits.segments:,} values.")
    try:
        return json.loads(text, object_pairs_hook=unique_keys)
    except ValueError, RecursionError:
        raise InputError(f"It is not sound JSON. {_JSON_SHAPE}") from None


def _scores(document: Any, test_set: TestSet) -> Iterator[tuple[str, float, str | None]]:
    if not isinstance(document, dict) or not all(type(each) is list for each in document.values()):
        raise InputError(_JSON_SHAPE)
    for system, segments in document.items():
        for number, segment in enumerate(segments, 1):
            place = f"segment {number} of {quoted(system)}"
            if not isinstance(segment, dict) or "COMET" not in segment:
                raise InputError(f"{place} has no score. {_JSON_SHAPE}")
            yield system, score_in_json(segment["COMET"], place), _text(segment, "mt")
        if len(segments) == test_set.size:
            _require_same_order(system, segments, "src", test_set.source or [])
            _require_same_order(system, segments, "ref", next(iter(test_set.references), []))


def _text(segment: dict[str, Any], key: str) -> str | None:
    text = segment.get(key)
    return text if isinstance(text, str) else None


def _require_same_order(system: str, segments: list[Any], key: str, lines: list[str]) -> None:
    """Refuse the test set's texts in another order. Other texts may be another reference's."""
    ours, theirs = [line.strip() for line in lines], [_text(each, key) or "" for each in segments]
    if ours != theirs and sorted(ours) == sorted(theirs):
        raise InputError(
            f"The {key} of {quoted(system)} has the test set's lines in another order. Run"
            " comet-score on files in the test set's order."
        )
