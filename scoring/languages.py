"""What a language tag means for scoring.

The codes come from langcodes, which holds IANA's and CLDR's tables. It takes a moment to load, so
scoring with a two-letter code does without it.
"""

import re
from collections.abc import Iterable
from functools import cache, lru_cache
from itertools import takewhile

from scoring.errors import InputError, quoted

# English names, which may stand for the codes of common languages.
_NAMED = (
    "arabic:ar armenian:hy basque:eu burmese:my catalan:ca chinese:zh czech:cs danish:da dutch:nl "
    "english:en estonian:et finnish:fi french:fr german:de greek:el hebrew:he hindi:hi "
    "hungarian:hu indonesian:id irish:ga italian:it japanese:ja khmer:km korean:ko lao:lo "
    "lithuanian:lt nepali:ne norwegian:no persian:fa polish:pl portuguese:pt romanian:ro "
    "russian:ru serbian:sr spanish:es swedish:sv tamil:ta thai:th turkish:tr urdu:ur yiddish:yi"
)
_NAMES = dict(pair.split(":") for pair in _NAMED.split())
_ALIASES = {
    # Countries written for their language.
    "cn": "zh",
    "jp": "ja",
    # Withdrawn codes.
    "in": "id",
    "iw": "he",
    "ji": "yi",
    "jw": "jv",
    "mo": "ro",
    "sh": "sr",
    # Languages that are scored as another.
    "fil": "tl",
    "nb": "no",
    "yue": "zh",
}
HAN_SCRIPTS = ("Hani", "Hans", "Hant")
KANA_SCRIPTS = ("Jpan", "Hira", "Kana", "Hrkt")
KOREAN_SCRIPTS = ("Kore", "Hang")
OTHER_UNSPACED_SCRIPTS = ("Thai", "Laoo", "Khmr", "Mymr")
# Every language with a two-letter code that is written in one of those.
_SCRIPTS = {
    "ja": "Jpan",
    "ko": "Kore",
    "zh": "Hani",
    "th": "Thai",
    "lo": "Laoo",
    "km": "Khmr",
    "my": "Mymr",
}
_RIGHT_TO_LEFT = ("Adlm", "Arab", "Aran", "Hebr", "Mand", "Nkoo", "Rohg", "Samr", "Syrc", "Thaa")
_TELLING_SCRIPTS = {
    "ja": "[\u3041-\u30fa]",
    "ko": "[\uac00-\ud7a3]",
    "hi": "[\u0900-\u097f]",
    "ar": "[\u0620-\u064a]",
}


def language_code(tag: str | None) -> str:
    """Reduce `jpn`, `ja_JP` or `zh-Hans` to the language's shortest code; no tag gives ""."""
    if not tag:
        return ""
    language, *rest = _subtags(tag)
    code = _shortest(language)
    if not re.fullmatch(r"[a-z]{2,3}", code):
        raise InputError(
            f"{quoted(tag)} is not a language code. Use one such as de, jpn or zh-Hans."
        )
    # sacrebleu's -l takes a pair; reading en-ja as English would pick the wrong tokenizer.
    # A single letter opens an extension, as in en-x-old, which may hold anything.
    for second in takewhile(lambda subtag: len(subtag) > 1, rest):
        if _is_another_language(second, code):
            raise InputError(
                f"{quoted(tag)} looks like a language pair. Give the target language alone"
                f" ({second}), or write a region in capitals ({language}-{second.upper()})."
            )
    return code


def _subtags(tag: str) -> list[str]:
    return re.split(r"[-_]", tag.strip())


@lru_cache(maxsize=1024)
def _shortest(language: str) -> str:
    code = _NAMES.get(language.lower(), language.lower())
    if re.fullmatch(r"[a-z]{3}", code):
        from langcodes import Language

        code = Language.get(code).prefer_macrolanguage().language or code
    return _ALIASES.get(code, code)


def _is_another_language(subtag: str, code: str) -> bool:
    """Whether a subtag names a language other than `code`.

    One that may be either is a region (pt-br), unless it is a common language (en-de).
    """
    if not re.fullmatch(r"[a-z]{2,3}", subtag) and subtag not in _NAMES:
        return False
    other = _shortest(subtag)
    if other == code:
        return False
    if subtag in _NAMES or subtag in _NAMES.values() or other in ("ja", "zh"):
        return True
    from langcodes import Language
    from langcodes.data_dicts import MACROLANGUAGES

    language = Language.get(subtag)
    is_region = len(subtag) == 2 and Language.make(territory=subtag.upper()).is_valid()
    # As in ar-arz, a language may be followed by one of its varieties.
    is_variety = MACROLANGUAGES.get(subtag) == code
    return language.is_valid() and not is_region and not is_variety


def _named_script(tag: str) -> str:
    return next(
        (part.title() for part in _subtags(tag)[1:] if re.fullmatch("[A-Za-z]{4}", part)), ""
    )


def usual_script(tag: str) -> str:
    """The ISO 15924 script that the tag names, or the likeliest for its language and region."""
    from langcodes import Language

    region = next((part.upper() for part in _subtags(tag)[1:] if len(part) == 2), None)
    likely = Language.make(language_code(tag) or None, territory=region).maximize()
    return _named_script(tag) or likely.script or ""


def tokenized_script(tag: str | None) -> str:
    """The tag's script if it needs a tokenizer of its own, and else ""."""
    code = language_code(tag)
    if not tag:
        return ""
    script = usual_script(tag) if len(code) > 2 else (_named_script(tag) or _SCRIPTS.get(code, ""))
    special = (*HAN_SCRIPTS, *KANA_SCRIPTS, *KOREAN_SCRIPTS, *OTHER_UNSPACED_SCRIPTS)
    return script if script in special else ""


def language_name(tag: str) -> str:
    """The tag in English words, such as "Serbian (Latin script)", or as it is if IANA lacks it."""
    from langcodes import Language

    first, *rest = _subtags(tag)
    code = _NAMES.get(first.lower(), first.lower())
    names = _registered_names()
    language = names.get(("language", Language.get(code).language or code))
    language = language or names.get(("language", language_code(tag)))
    if not language:
        return tag
    details = []
    for subtag in rest:
        if script := names.get(("script", subtag.title())):
            details.append(f"{script} script")
        else:
            details.append(names.get(("region", subtag.upper()), subtag))
    return f"{language} ({', '.join(details)})" if details else language


@cache
def _registered_names() -> dict[tuple[str, str], str]:
    from langcodes.registry_parser import parse_registry

    return {
        (entry["Type"], entry["Subtag"]): entry["Description"][0].removesuffix(" (macrolanguage)")
        for entry in parse_registry()
        if "Subtag" in entry
    }


def same_language(first: str, second: str) -> bool:
    """Whether two tags name one language. A missing tag fits any."""
    if not first or not second:
        return True
    return _shortest(_subtags(first)[0]) == _shortest(_subtags(second)[0])


def fitting_pairs(
    pairs: Iterable[tuple[str, str]], source: str, target: str
) -> list[tuple[str, str]]:
    """The language pairs that match; among variants such as sr_Latn and sr_Cyrl, the exact one."""
    fitting = [
        pair for pair in pairs if same_language(pair[0], source) and same_language(pair[1], target)
    ]
    # First as it is spelled, since yue and zh are scored alike; then srp_Latn for sr-Latn.
    starts = (0, 1) if len(_subtags(target)) > 1 else (0,)
    for start in starts:
        wanted = _subtags(target.lower())[start:]
        if exact := [pair for pair in fitting if _subtags(pair[1].lower())[start:] == wanted]:
            return exact
    return fitting


def evident_language(text: str) -> str:
    """The language that a name's script gives away, if any, for the right fonts and voice."""
    if text.isascii():
        return ""
    return next((code for code, script in _TELLING_SCRIPTS.items() if re.search(script, text)), "")


def writing_direction(tag: str) -> str:
    """The value of HTML's `dir` for a language.

    With "auto", a line of Arabic that starts with a Latin name would run from the left.
    """
    return "rtl" if usual_script(tag) in _RIGHT_TO_LEFT else "auto"
