"""Signs of a mistake in an output. They come from the source and the output alone."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator

import numpy as np

from scoring.errors import quoted
from scoring.languages import language_code
from scoring.readers.doubts import sampled
from scoring.readers.headings import USUAL, simplified

_SCRIPTS = {
    "CYRILLIC": "be bg kk ky mk mn ru tg tt uk",
    "ARABIC": "ar fa ps ur",
    "DEVANAGARI": "bho hi mr ne",
    "CJK HIRAGANA KATAKANA": "ja",
    "CJK": "zh",
    "HANGUL": "ko",
    "GREEK": "el",
    "HEBREW": "he yi",
    "THAI": "th",
    "LAO": "lo",
    "KHMER": "km",
    "MYANMAR": "my",
    "TAMIL": "ta",
    "BENGALI": "as bn",
    "GUJARATI": "gu",
    "ARMENIAN": "hy",
    "LATIN": "ca cs cy da de en es et eu fi fr ga ha hr hu id is it lt lv nl no pl pt ro sk sl sv"
    " sw tr vi xh zu",
}
_SCRIPTS_OF = {code: names.split() for names, codes in _SCRIPTS.items() for code in codes.split()}
_SUBWORDS = re.compile(r"@@(\s|$)|▁")
_TOKENIZED = re.compile(r" (?<=\w )(?:[.,](?:\s|$)|[。、，])")
_LEFTOVERS = {
    "Marian's or Moses's ||| fields": re.compile(r" \|\|\| "),
    "special tokens such as </s> or <pad>": re.compile(
        r"</?s>|<(?i:pad|eos|bos)>|<\|\w{1,20}\|>|\[(?:CLS|SEP|PAD)\]|<(?:start|end)_of_turn>"
    ),
    "the brackets of a list or an object": re.compile(r"""^[\[{]+['"]"""),
    "a score, or STM's times, before the text": re.compile(
        r"^(?:-\d++\.\d++|\S++ \S++ \S++ \d++\.\d++ \d++\.\d++) "
    ),
    "a language tag such as eng_Latn or __de__": re.compile(
        r"\b[a-z]{3}_[A-Z][a-z]{3}\b|\b[a-z]{2}_[A-Z]{2}\b|__[a-z]{2,3}__|>>[a-z_A-Z]{2,8}<<"
        r"|<2[a-z]{2,3}>|\[[a-z]{2}_[A-Z]{2}\]"
    ),
}
_DECORATION = " .,;:*'\"`"
_LINES_SAMPLED = 400
# Lengths are compared over runs of this many lines, since a slip may start anywhere.
_RUN = 50


def find_warnings(
    output: list[str], source: list[str] | None, language: str, kind: str = "translation"
) -> list[str]:
    expected = [bool(line.strip()) for line in source] if source else [True] * len(output)
    empty = sum(wanted and not line.strip() for wanted, line in zip(expected, output, strict=True))
    warnings = []
    # Many items may have an empty set of labels.
    usual = {"translation": max(1, 0.03 * len(output)), "multilabel": 0.95 * len(output)}
    if empty > usual.get(kind, 0):
        warnings.append(
            f"{empty:,} of {len(output):,} lines are empty. They are scored as they are."
        )
    if kind == "translation":
        step = -(-len(output) // _LINES_SAMPLED)
        warnings += _text_warnings(output[::step], source and source[::step], language)
        if source:
            warnings += _shift_warning(output, source)
    elif kind == "classification":
        # Letter case is left out, since the scorer forgives it.
        lowered = [line.casefold() for line in output]
        warnings += [
            f"The label {quoted(output[at])} looks like another in this file, but counts as a"
            " different one."
            for at in _stray_labels(lowered)
        ]
    return warnings


def reference_warnings(reference: list[str], kind: str) -> list[str]:
    """Signs of a mistake in a reference, for whoever supplied it. They do not quote it."""
    is_heading = simplified(reference[0][:40]) in USUAL and reference.count(reference[0]) == 1
    warnings = []
    if is_heading:
        warnings.append(
            "Its first item is a word that often heads a column. Plain lines have no header, so it"
            " is scored like any other."
        )
    if kind == "translation":
        warnings += [
            f"Most references have {name}, which count as words."
            for name in _leftovers(reference, None, 0.5)
        ]
    elif kind == "classification":
        warnings += [
            f"The gold label of item {at + 1} differs from a more common one only in case,"
            " punctuation or width, and so is a class of its own."
            for at in _stray_labels(reference)
        ]
    return warnings


def _stray_labels(lines: list[str]) -> list[int]:
    """Where a few rare spellings of more common labels first occur."""
    commonest: dict[str, str] = {}
    strays = []
    for label, _ in Counter(lines).most_common():
        spelling = unicodedata.normalize("NFC", label.strip())
        bare = unicodedata.normalize("NFKC", spelling).casefold().strip(_DECORATION)
        if bare and commonest.setdefault(bare, spelling) != spelling:
            strays.append(label)
    return [lines.index(label) for label in strays[:3]]


def _text_warnings(output: list[str], source: list[str] | None, language: str) -> Iterator[str]:
    filled = [line for line in output if line.strip()]
    if source:
        pairs = zip(output, source, strict=True)
        copied = sum(ours.split() == theirs.split() != [] for ours, theirs in pairs)
        if 2 * copied > len(filled):
            yield f"{copied / len(filled):.0%} of the lines are copies of the source."
    # A tag such as sr_Latn or kk-Arab asks for a script of its own.
    plain_tag = not re.search(r"[-_](?!Han)[A-Z][a-z]{3}\b", language)
    if plain_tag and (scripts := _SCRIPTS_OF.get(language_code(language))):
        letters = Counter[str]()
        for character, count in Counter("".join(line[:200] for line in filled)).items():
            if character.isalpha():
                letters[re.split("[ -]", unicodedata.name(character, "OTHER"))[0]] += count
        if 3 * sum(letters[script] for script in scripts) < letters.total():
            yield (
                f"Most letters are in {letters.most_common(1)[0][0].title()} script, which is not"
                " how the target language is written. Check that it is the right file."
            )
    if _share(_SUBWORDS, filled) > 0.1 + _share(_SUBWORDS, source):
        yield "Many lines have subword marks (@@ or ▁). Join the pieces before scoring."
    for name in _leftovers(filled, source, 0.1):
        yield f"Many lines have {name}, which count as words. Remove what the decoder left."
    if _share(_TOKENIZED, filled) > 0.4 + _share(_TOKENIZED, source):
        yield "The text looks tokenized, with spaces before full stops. Detokenize it first."


def _leftovers(lines: list[str], source: list[str] | None, margin: float) -> list[str]:
    """What a decoder leaves, and more of these lines have than of the source's."""
    ours, theirs = _ends(lines), _ends(source or [])
    names = []
    for name, pattern in _LEFTOVERS.items():
        share = _share(pattern, ours)
        if share > margin and share > margin + _share(pattern, theirs):
            names.append(name)
    return names


def _ends(lines: list[str]) -> list[str]:
    """Some of the lines, without the middle of a long one."""
    return [line if len(line) <= 400 else f"{line[:200]} {line[-200:]}" for line in sampled(lines)]


def _share(pattern: re.Pattern[str], lines: list[str] | None) -> float:
    return sum(bool(pattern.search(line[-1000:])) for line in lines) / len(lines) if lines else 0


def _shift_warning(output: list[str], source: list[str]) -> list[str]:
    """Warn if, for a long run, the lengths follow the source's better when moved by a line."""
    run = min(_RUN, len(source) - 2)
    if run < 15:
        return []
    ours, theirs = (np.log1p(np.fromiter(map(len, lines), float)) for lines in (output, source))
    starts = np.arange(1, len(source) - run, max(1, run // 2))
    rows = starts[:, None] + np.arange(run)

    def fit(shift: int) -> np.ndarray:
        left, right = (
            side - side.mean(1, keepdims=True) for side in (ours[rows + shift], theirs[rows])
        )
        return np.asarray(
            (left * right).sum(1) / np.sqrt((left**2).sum(1) * (right**2).sum(1) + 1e-9)
        )

    moved = np.maximum(fit(-1), fit(1))
    slipped = np.flatnonzero((moved > 0.8) & (moved > fit(0) + 0.25))
    if not len(slipped):
        return []
    return [
        f"From about line {starts[slipped[0]]}, the lengths fit the source better when shifted by a"
        " line. Check for a missing or an extra line."
    ]
