"""The sources and references in a test set's files, and what they say of it together."""

from string import ascii_uppercase
from typing import NamedTuple

from scoring.errors import InputError, about, quoted
from scoring.languages import fitting_pairs, same_language
from scoring.readers.content import Content, Key, Part
from scoring.readers.files import File
from scoring.readers.fitting import fit_references
from scoring.readers.formats import read_content
from scoring.readers.layout import Layout
from scoring.readers.limits import Limits
from scoring.readers.options import (
    Purpose,
    Role,
)
from scoring.readers.plain import filled_length


class Text(NamedTuple):
    """A source or a reference, with the file that it is from."""

    file: str
    content: Content
    part: Part


def read_texts(
    file: File, purpose: Purpose, languages: tuple[str, str], limits: Limits
) -> list[Text]:
    """The file's texts in the purpose's role.

    Of a WMT test set that has no reference for these languages, it gives the source instead.
    """
    content = read_content(file, purpose, limits)
    role = purpose.role
    with about(file.name):
        _keep_one_pair(content, languages)
        parts = content.having(role)
        if role == "reference" and not parts and len(content.having("output")) == 1:
            parts = content.having("output")
        if not parts and purpose.kind == "translation" and content.format in ("xml", "jsonl"):
            parts = content.having("source")
            role = "source" if parts else role
        if not any(filled_length(part.lines) or role == "source" for part in parts):
            raise InputError(lack_of(role, content))
        if role == "reference" and len({part.language for part in parts} - {""}) > 1:
            listed = ", ".join(sorted({quoted(part.language) for part in parts}))
            parts = [part for part in parts if same_language(part.language, languages[1])]
            if not parts or not languages[1]:
                raise InputError(f"It has references in {listed}. Name one as the target language.")
    return [Text(file.name, content, part) for part in parts]


def lack_of(role: Role, content: Content) -> str:
    """Say that a file has no text in that role."""
    if not content.documents:
        return "It is empty."
    pair = next(iter(content.documents.values())).pair
    which = f" for {quoted('-'.join(pair))}" if all(pair) else ""
    return f"It holds no {role}{which}."


def _keep_one_pair(content: Content, languages: tuple[str, str]) -> None:
    pairs = list(dict.fromkeys(document.pair for document in content.documents.values()))
    if len(pairs) < 2:
        return
    fitting = fitting_pairs(pairs, *languages)
    if len(fitting) != 1:
        listed = ", ".join(quoted("-".join(pair)) for pair in (fitting or pairs)[:40])
        raise InputError(
            f"It spans the language pairs {listed}. Give the languages of one of them."
        )
    content.documents = {
        name: document for name, document in content.documents.items() if document.pair in fitting
    }
    for part in content.parts:
        rows = zip(part.keys or (), part.lines, strict=True)
        kept = {key: line for key, line in rows if key[0] in content.documents}
        part.keys, part.lines = list(kept), list(kept.values())
        part.marked = {name: part.marked[name] for name in part.marked if name in content.documents}


def fit_documents(texts: list[Text]) -> None:
    whole = fit_references([text.part for text in texts])
    for text in texts:
        documents = text.content.documents
        for name in whole.intersection(documents):
            documents[name] = documents[name]._replace(is_whole=True)


def layout_of(texts: list[Text], at_least: int) -> tuple[Layout, str]:
    """The layout of a test set, and the name of the file that decides it.

    The first file with ids sets the order; with none, the longest sets the length.
    """
    keyed = [text for text in texts if text.part.keys is not None]
    if not keyed:
        longest = max(texts, key=lambda text: text.content.count(text.part))
        shortest = min(len(text.part.lines) for text in texts)
        length = max(longest.content.count(longest.part), min(at_least, shortest))
        return Layout(length), longest.file
    first = keyed[0]
    framing = keyed if first.part.role != "source" else [first]
    keys: list[Key] = list(dict.fromkeys(key for text in framing for key in text.part.keys or ()))
    documents = {
        name: each for text in reversed(keyed) for name, each in text.content.documents.items()
    }
    layout = Layout(length=len(keys), format=first.content.format, keys=keys, documents=documents)
    return layout, first.file


def require_segments(layout: Layout, references: list[list[str]]) -> None:
    """Refuse a test set with nothing to score, or with a reference that participants can have."""
    if not layout.length or not (references or filled_length(layout.source or [])):
        raise InputError("It is empty.")
    if not layout.scored:
        raise InputError("It has test suites only, and nothing to score.")
    if layout.source and layout.scored_only(layout.source) in references:
        raise InputError("It is the same as the source, which participants may download.")


def document_columns(layout: Layout) -> dict[str, list[str]]:
    if not layout.keys or not layout.documents:
        return {}
    ids = layout.scored_only([key[0] for key in layout.keys])
    columns = {"document": ids}
    for name in ("domain", "collection", "origlang"):
        values = [layout.documents[each].columns.get(name, "") for each in ids]
        if len(set(values)) > 1:
            columns[name] = values
    return columns


def reference_names(given: list[str]) -> list[str]:
    names = [name[3:] if name.startswith("ref") else name for name in given]
    if all(names) and len(set(names)) == len(names):
        return names
    return [ascii_uppercase[at] if at < 26 else str(at + 1) for at in range(len(names))]


def languages_of(
    given: tuple[str, str], origin: Text | None, gold: Text, layout: Layout
) -> tuple[str, str]:
    pair = next((document.pair for document in layout.documents.values()), ("", ""))
    source = given[0] or (origin.part.language if origin else "") or pair[0]
    target = "" if gold.part.role == "source" else gold.part.language
    return source, given[1] or target or pair[1]
