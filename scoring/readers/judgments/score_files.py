"""`NAME.seg.score` and `NAME.sys.score`, of mt-metrics-eval and of WMT's metrics task."""

import re
from pathlib import PurePosixPath

from scoring.errors import InputError
from scoring.readers.delimited import first_lines
from scoring.readers.files import File
from scoring.readers.header import HeaderRule
from scoring.readers.judgment_choices import Choices
from scoring.readers.judgments import columns
from scoring.readers.judgments.draft import Draft, Numbering
from scoring.readers.judgments.language_pairs import as_pair
from scoring.readers.limits import Limits
from scoring.readers.plain import decode, with_line_feeds
from scoring.readers.sheets import Sheet, delimited_sheet
from scoring.readers.testset import TestSet

FILE_NAME = re.compile(r"\.(seg|sys|doc|domain)\.score$")
_METRICS_TASK = {
    "seg": ("metric", "pair", "test_set", "reference", "system", "segment", "score"),
    "sys": ("metric", "pair", "test_set", "reference", "system", "score"),
}


def read(file: File, test_set: TestSet, choices: Choices, limits: Limits) -> Draft | None:
    """Read a score file. None if its columns fit neither tool, so that it is some other table."""
    *_, name, level, _ = PurePosixPath(file.name).name.split(".")
    if level in ("doc", "domain"):
        raise InputError(
            f"It has mt-metrics-eval's scores of {'documents' if level == 'doc' else 'domains'},"
            " which are not read. Give the .seg.score or .sys.score file."
        )
    text = with_line_feeds(decode(file.data))
    lines = first_lines(text) or [""]
    separator = "\t" if all("\t" in line for line in lines) else " "
    first = lines[0].strip().split(separator.strip(" ") or None)
    is_metrics_task = len(first) == len(_METRICS_TASK[level]) and as_pair(first[1])
    if not is_metrics_task and len(first) != 2:
        return None
    sheet = delimited_sheet(text, separator, HeaderRule((), stated=False), limits)
    if len(sheet.columns) != len(first):
        raise InputError(f"Not all of its lines have {len(first)} fields, as the first has.")
    if is_metrics_task:
        draft = _of_metrics_task(sheet, level, test_set, choices)
    else:
        role_columns = {"system": 0, "score": 1}
        draft = columns.draft_of(
            f"mt-metrics-eval's .{level}.score", sheet, role_columns, test_set, choices
        )
        draft.criterion, draft.is_complete = name or draft.criterion, True
    draft.rows["raw"] = draft.numbers()
    if level == "sys":
        is_repeated = draft.rows.filter(["criterion", "system"]).duplicated()
        draft.refuse_rows(is_repeated, "system", "A system has one line in this file.")
    return draft


def _of_metrics_task(sheet: Sheet, level: str, test_set: TestSet, choices: Choices) -> Draft:
    role_columns = {role: at for at, role in enumerate(_METRICS_TASK[level])}
    name = f"the WMT metrics task's .{level}.score"
    draft = columns.draft_of(name, sheet, role_columns, test_set, choices)
    # Scores for other test sets or references are as good as another metric's, so a name picks.
    rows, draft.numbering = draft.rows, Numbering(1)
    rows["criterion"] = rows.metric
    for part in ("test_set", "reference"):
        if rows[part].nunique() > 1:
            rows["criterion"] += "-" + rows[part]
    columns.keep_named_metric(draft)
    return draft
