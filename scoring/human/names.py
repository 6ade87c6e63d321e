"""Which submission a judged system is."""

import re
from collections import Counter
from collections.abc import Collection, Iterable
from pathlib import PurePosixPath

from scoring.readers.files import plain_stem
from scoring.readers.system_names import name_in_wmt_file


def match_names(judged: Iterable[str], submitted: Collection[str]) -> dict[str, str | None]:
    """The submitted name of each judged system, or None.

    Names match exactly, or else as a file's name or without a trailing `.N`. Two names that would
    share one submission get none.
    """
    matches: dict[str, str | None] = {}
    for name in judged:
        matches[name] = next((each for each in _spellings(name) if each in submitted), None)
    claims = Counter(matches.values())
    return {
        name: match if match == name or claims[match] == 1 else None
        for name, match in matches.items()
    }


def _spellings(name: str) -> Iterable[str]:
    # The end of Llama-3.1-8B is no extension.
    is_file = PurePosixPath(name).suffix[1:].isalpha()
    stem = plain_stem(name) if is_file else name
    return filter(None, [name, name_in_wmt_file(name), stem, re.sub(r"\.\d{1,9}$", "", name)])


def short_names(judged: Iterable[str]) -> dict[str, str]:
    """What to call systems without a submission: one of WMT's files is NAME or refA, if unique."""
    short = {name: name_in_wmt_file(name) or name for name in judged}
    uses = Counter(short.values())
    return {name: each if uses[each] == 1 else name for name, each in short.items()}
