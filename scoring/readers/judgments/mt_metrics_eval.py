"""mt-metrics-eval's `NAME.LEVEL.score`: a system and a score on each line, in segment order."""

import re
from pathlib import PurePosixPath

import pandas as pd

from scoring.errors import InputError, refuse
from scoring.readers.files import File
from scoring.readers.judgment_choices import Choices
from scoring.readers.judgments.draft import Draft, numbered_lines
from scoring.readers.limits import Limits
from scoring.readers.testset import TestSet

FILE_NAME = re.compile(r"\.(seg|sys|doc|domain)\.score$")


def read(file: File, test_set: TestSet, choices: Choices, limits: Limits) -> Draft:
    *_, name, level, _ = PurePosixPath(file.name).name.split(".")
    if level in ("doc", "domain"):
        raise InputError(
            f"It has mt-metrics-eval's scores of {'documents' if level == 'doc' else 'domains'},"
            " which are not read. Give the .seg.score or .sys.score file."
        )
    lines = {number: line.rsplit(None, 1) for number, line in numbered_lines(file, limits)}
    refuse(
        (f"line {number} has one field" for number, fields in lines.items() if len(fields) < 2),
        "Each line has a system and a score.",
    )
    rows = pd.DataFrame(list(lines.values()), list(lines), ["system", "score"], dtype=object)
    draft = Draft(f"mt-metrics-eval's .{level}.score", rows, test_set, choices, is_complete=True)
    draft.criterion = name or draft.criterion
    draft.rows["raw"] = draft.numbers()
    if level == "sys":
        draft.refuse_rows(rows.system.duplicated(), "system", "A system has one line in this file.")
    return draft
