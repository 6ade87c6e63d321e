"""METEOR's sources of synonyms: WordNet, or a file of the organizer's."""

import hashlib
import os
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from scoring.errors import InputError, about
from scoring.metrics.settings import Settings
from scoring.readers.plain import read_lines

WORDNET_FOLDER = "/usr/share/wordnet"


@dataclass(frozen=True)
class Synonyms:
    """The senses of each word. Words are synonyms if they share a sense."""

    signature: str
    senses: Mapping[str, Sequence[str]]


def load_synonyms(source: str, settings: Settings) -> Synonyms:
    if source == "none":
        return Synonyms(source, {})
    if source == "wordnet":
        if settings.language not in ("", "en"):
            raise InputError("WordNet is English only. Supply a synonym file for this language.")
        return _wordnet(os.environ.get("WNSEARCHDIR", WORDNET_FOLDER))
    data = settings.read_file(source)
    with about(source):
        lines = read_lines(data)
    senses = defaultdict(list)
    for number, line in enumerate(lines):
        if not line.startswith("#"):
            # Where commas or tabs separate, a phrase stays whole, and so never matches a word.
            entries = re.split(r"[,;\t]", line) if re.search(r"[,;\t]", line) else line.split()
            for entry in entries:
                word = entry.strip().strip('"')
                senses[word.lower() if settings.lowercase else word].append(str(number))
    senses.pop("", None)
    digest = hashlib.sha256(repr(sorted(senses.items())).encode()).hexdigest()
    return Synonyms(f"file-{digest[:12]}", dict(senses))


@cache
def _wordnet(folder: str) -> Synonyms:
    senses: dict[str, list[str]] = defaultdict(list)
    version = ""
    for part in ("noun", "verb", "adj", "adv"):
        path = Path(folder, f"index.{part}")
        if not path.is_file():
            raise InputError(
                f"WordNet is not in {folder}. Install it (Debian: wordnet-base), or set WNSEARCHDIR"
                " to the folder that holds index.noun."
            )
        for line in path.read_text("utf-8").splitlines():
            if line.startswith(" "):
                release = re.search(r"WordNet (\d\.\d)", line)
                version = release[1] if release else version
            # An underscore joins the words of a phrase, which no single token matches.
            elif "_" not in line:
                word, tag, count, *rest = line.split()
                senses[word] += [tag + offset for offset in rest[-int(count) :]]
    return Synonyms(f"wordnet-{version}", dict(senses))
