"""WMT25's `automatic_scores/NAME.jsonl`: for each document, each metric's scores by paragraph."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import pandas as pd

from scoring.errors import InputError, quoted
from scoring.languages import fitting_pairs
from scoring.readers.files import File
from scoring.readers.json_rows import json_rows
from scoring.readers.judgment_choices import Choices
from scoring.readers.judgments.draft import (
    FROM_ZERO_IN_DOCUMENTS,
    OTHER_METRIC,
    Draft,
    about_member,
    choose_metric,
    require_room,
    score_in_json,
)
from scoring.readers.judgments.joining import ID_SEPARATOR
from scoring.readers.judgments.language_pairs import OTHER_PAIR, choose_pair
from scoring.readers.limits import Limits
from scoring.readers.plain import decode
from scoring.readers.system_names import system_name
from scoring.readers.testset import TestSet

START = re.compile(r'\A\s*+\{[^\n]*?"metric_scores"')
_ID_KEYS = ("language_pair", "domain", "document_id")


class _Scores(NamedTuple):
    """The scores of one system, document and metric. The whole list may be null."""

    line: int
    system: str
    pair: tuple[str, str]
    document: str
    metric: str
    values: list[float] | None


def read(files: Sequence[File], test_set: TestSet, choices: Choices, limits: Limits) -> Draft:
    lengths = Counter(test_set.documents or ())
    if not lengths:
        raise InputError("Its scores are by document. The test set needs its documents' ids.")
    score_lists, left_out = _of_language_pair(files, test_set, limits)
    if choices.is_metric:
        metric = choose_metric(
            list(dict.fromkeys(each.metric for each in score_lists)), choices.name
        )
        score_lists = _kept(score_lists, "metric", metric, left_out, OTHER_METRIC)
    if not any(_id_in_test_set(each.document, lengths) in lengths for each in score_lists):
        example = quoted(score_lists[0].document, 100)
        raise InputError(f"None of its documents, such as {example}, is in the test set.")
    records, lines = [], []
    for each in score_lists:
        document = _id_in_test_set(each.document, lengths)
        values = [math.nan] * lengths[document] if each.values is None else each.values
        if document in lengths and len(values) != lengths[document]:
            raise InputError(
                f"line {each.line} of {quoted(each.system)} has {len(values)} scores, but its"
                f" document has {lengths[document]} paragraphs."
            )
        records += [(each.system, document, at, each.metric, raw) for at, raw in enumerate(values)]
        lines += [each.line] * len(values)
        require_room(len(records), limits)
    rows = pd.DataFrame(records, lines, ["system", "document", "segment", "criterion", "raw"])
    draft = Draft("WMT25's automatic scores", rows, test_set, choices, left_out=+left_out)
    draft.numbering = FROM_ZERO_IN_DOCUMENTS
    return draft


def _of_language_pair(
    files: Sequence[File], test_set: TestSet, limits: Limits
) -> tuple[list[_Scores], Counter[str]]:
    """The scores for the test set's language pair, and a count of those left out.

    A real file has some thirty pairs, so those that cannot fit are dropped as they come.
    """
    score_lists = []
    left_out = Counter[str]()
    kept = 0
    may_fit: dict[tuple[str, str], bool] = {}
    for file in files:
        with about_member(file, files):
            for line, row in json_rows(decode(file.data), limits):
                for each in _scores(line, system_name(file.name), row):
                    if each.pair not in may_fit:
                        may_fit[each.pair] = bool(fitting_pairs([each.pair], *test_set.languages))
                    if may_fit[each.pair]:
                        score_lists.append(each)
                        kept += len(each.values or [None])
                    else:
                        left_out[OTHER_PAIR] += len(each.values or ())
                require_room(kept, limits)
    if not may_fit:
        raise InputError("It has no scores.")
    pair = choose_pair(list(may_fit), test_set)
    return _kept(score_lists, "pair", pair, left_out, OTHER_PAIR), left_out


def _kept(
    score_lists: list[_Scores], field: str, wanted: object, left_out: Counter[str], reason: str
) -> list[_Scores]:
    left_out[reason] += sum(
        len(each.values or ()) for each in score_lists if getattr(each, field) != wanted
    )
    return [each for each in score_lists if getattr(each, field) == wanted]


def _scores(line: int, system: str, row: dict[str, Any]) -> Iterator[_Scores]:
    metrics = row.get("metric_scores")
    parts = [row.get(key) for key in _ID_KEYS]
    if (
        not all(type(part) in (str, int) for part in parts)
        or not isinstance(metrics, dict)
        or not all(each is None or isinstance(each, list) for each in metrics.values())
    ):
        raise InputError(
            f"line {line} must have {', '.join(_ID_KEYS)}, and in metric_scores a list for each"
            " metric."
        )
    source, _, target = str(parts[0]).partition("-")
    document = ID_SEPARATOR.join(map(str, parts))
    place = f"line {line}"
    for metric, values in metrics.items():
        scores = [score_in_json(value, place) for value in values] if values else None
        yield _Scores(line, system, (source, target), document, metric, scores)


def _id_in_test_set(document: str, known: Counter[str]) -> str:
    """A document's id as the test set spells it.

    The ids of speech lack the `vid_` that they have in the test set and the outputs.
    """
    start, separator, name = document.rpartition(ID_SEPARATOR)
    with_prefix = f"{start}{separator}vid_{name}"
    return with_prefix if document not in known and with_prefix in known else document
