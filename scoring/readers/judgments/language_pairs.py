"""Picking the test set's language pair from a file that has several."""

import re
from collections.abc import Sequence, Sized

from langcodes import tag_is_valid

from scoring.errors import InputError, quoted
from scoring.languages import fitting_pairs, language_code, same_language
from scoring.readers.judgment_choices import NO_COLUMN
from scoring.readers.judgments.draft import Draft
from scoring.readers.testset import TestSet

OTHER_PAIR = "another language pair"
_SIDES = ["source_lang", "target_lang"]
_MOST_PAIRS = 2000
_TAG = r"[A-Za-z]{2,12}(?:[-_][A-Za-z0-9]{2,8}){0,3}"
# As in de-en or eng_Latn-deu_Latn; de → en; and de_en or de2en.
_SPELLINGS = [
    re.compile(r"(\w{1,30})-([\w-]{1,30})"),
    re.compile(rf"({_TAG}) ?(?:-?>|[→/: ]) ?({_TAG})"),
    re.compile(r"([A-Za-z]{2,3})[_2]([A-Za-z]{2,3}(?:_\w{2,8})?)"),
]


def as_pair(text: str) -> tuple[str, str] | None:
    for spelling in _SPELLINGS:
        if match := spelling.fullmatch(text):
            return match[1], match[2]
    # As in deen. Only common languages are written so, and other words must not pass.
    halves = text[: len(text) // 2], text[len(text) // 2 :]
    return halves if len(text) in (4, 6) and all(map(_is_common, halves)) else None


def choose_pair(pairs: Sequence[tuple[str, str]], test_set: TestSet) -> tuple[str, str]:
    fitting = fitting_pairs(pairs, *test_set.languages)
    if len(fitting) != 1:
        names = ", ".join(quoted("-".join(filter(None, pair))) for pair in (fitting or pairs)[:40])
        raise InputError(
            f"It has judgments for {names}. The languages must name one of these, so the file must"
            " give them as codes, such as en."
        )
    return fitting[0]


def keep_language_pair(draft: Draft) -> None:
    if "pair" in draft.rows and not set(_SIDES) <= set(draft.rows):
        _keep_by_pair(draft)
    elif sides := [side for side in _SIDES if side in draft.rows]:
        languages = draft.rows[sides].reindex(columns=_SIDES, fill_value="")
        pairs = list(languages.drop_duplicates().itertuples(index=False, name=None))
        _require_few(pairs)
        # A single pair that is spelled as names cannot be compared, and needs no choosing.
        if len(pairs) != 1 or all(map(_code, filter(None, pairs[0]))):
            wanted = list(choose_pair(pairs, draft.test_set))
            draft.leave_out((languages != wanted).any(axis=1), OTHER_PAIR)
    if "pair" not in draft.choices.columns:
        _refuse_further_languages(draft)


def _refuse_further_languages(draft: Draft) -> None:
    for heading, cells in draft.further_columns():
        if _are_languages(list(cells.unique()), draft.test_set):
            raise InputError(
                f"Its column {quoted(heading)} has several languages, whose judgments would be"
                " pooled. Choose it as the pair, source_lang or target_lang, with --column"
                f" ROLE=HEADING or in the preview. To pool them, give --column pair={NO_COLUMN}."
            )


def _require_few(pairs: Sized) -> None:
    if len(pairs) > _MOST_PAIRS:
        raise InputError(f"It has more than the limit of {_MOST_PAIRS:,} language pairs.")


def _keep_by_pair(draft: Draft) -> None:
    texts = list(draft.rows.pair.unique())
    if len(texts) == 1 and not all(map(_code, as_pair(texts[0]) or [""])):
        return
    draft.refuse_rows(
        ~draft.each("pair", lambda text: bool(as_pair(text)), bool),
        "pair",
        "Write a language pair as in de-en. If that column holds something else, give --column"
        f" pair={NO_COLUMN}, or say so in the preview.",
    )
    _require_few(texts)
    pairs = {text: pair for text in texts if (pair := as_pair(text))}
    wanted = choose_pair(list(dict.fromkeys(pairs.values())), draft.test_set)
    draft.leave_out(draft.each("pair", lambda text: pairs[text] != wanted, bool), OTHER_PAIR)


def _are_languages(texts: list[str], test_set: TestSet) -> bool:
    """Whether they are several languages or pairs: all common ones, or one of them the test set's.

    Nearly any three letters, such as `yes`, are the code of some rare language.
    """
    if not 1 < len(texts) <= _MOST_PAIRS:
        return False
    tags: list[str] = []
    for text in texts:
        languages = [text] if _code(text) else (as_pair(text) or [text])
        if not all(map(_code, languages)):
            return False
        tags += languages
    ours = filter(None, test_set.languages)
    # MT and HT, or annotators' initials, are codes too.
    are_initials = all(len(text) == 2 and text.isupper() for text in texts)
    are_common = all(map(_is_common, tags)) and not are_initials
    return are_common or any(same_language(a, b) for a in ours for b in tags)


def _is_common(tag: str) -> bool:
    return len(_code(tag)) == 2


def _code(tag: str) -> str:
    """The language code of a tag, or empty if it names no language."""
    try:
        code = language_code(tag) if re.fullmatch(_TAG, tag) else ""
    except InputError:
        return ""
    return code if code and tag_is_valid(code) else ""
