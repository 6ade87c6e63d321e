"""What a language code means for scoring."""

import re
from collections.abc import Iterable

from scoring.errors import InputError, quoted

# Three-letter codes and English names of the languages that have a tokenizer, stemmer or
# writing direction of their own.
_OTHER_NAMES = {
    "ar": "ara arb arabic",
    "ca": "cat catalan",
    "cs": "ces cze czech",
    "da": "dan danish",
    "de": "deu ger german",
    "el": "ell gre greek",
    "en": "eng english",
    "es": "spa spanish",
    "et": "est ekk estonian",
    "eu": "eus baq basque",
    "fa": "fas per pes persian",
    "fi": "fin finnish",
    "fr": "fra fre french",
    "ga": "gle irish",
    "he": "heb iw hebrew",
    "hi": "hin hindi",
    "hu": "hun hungarian",
    "hy": "hye arm armenian",
    "id": "ind indonesian",
    "it": "ita italian",
    "ja": "jpn jp japanese",
    "km": "khm khmer",
    "ko": "kor korean",
    "lo": "lao",
    "lt": "lit lithuanian",
    "my": "mya bur burmese",
    "ne": "nep npi nepali",
    "nl": "nld dut dutch",
    "no": "nor nob nb norwegian",
    "pl": "pol polish",
    "pt": "por portuguese",
    "ro": "ron rum romanian",
    "ru": "rus russian",
    "sr": "srp serbian",
    "sv": "swe swedish",
    "ta": "tam tamil",
    "th": "tha thai",
    "tr": "tur turkish",
    "ur": "urd urdu",
    "yi": "yid ydd yiddish",
    "zh": "zho chi cmn yue cn chinese",
}
_CODES = {name: code for code, names in _OTHER_NAMES.items() for name in names.split()}
_TELLING_SCRIPTS = {
    "ja": "[\u3041-\u30fa]",
    "ko": "[\uac00-\ud7a3]",
    "hi": "[\u0900-\u097f]",
    "ar": "[\u0620-\u064a]",
}


def language_code(tag: str | None) -> str:
    """Reduce `jpn`, `ja_JP` or `zh-Hans` to the bare language; no tag gives ""."""
    if not tag:
        return ""
    language, *rest = re.split(r"[-_]", tag.strip())
    code = _CODES.get(language.lower(), language.lower())
    if not re.fullmatch(r"[a-z]{2,3}", code):
        raise InputError(
            f"{quoted(tag)} is not a language code. Use one such as de, jpn or zh-Hans."
        )
    # sacrebleu's -l takes a pair; reading en-ja as English would pick the wrong tokenizer.
    second = rest[0] if rest else ""
    if (second in _OTHER_NAMES or second in _CODES) and _CODES.get(second, second) != code:
        raise InputError(
            f"{quoted(tag)} looks like a language pair. Give the target language alone ({second}),"
            f" or write a region in capitals ({language}-{second.upper()})."
        )
    return code


def same_language(first: str, second: str) -> bool:
    """Whether two tags name one language. A missing tag fits any."""
    if not first or not second:
        return True
    bare = [re.split(r"[-_]", tag.strip())[0].lower() for tag in (first, second)]
    return _CODES.get(bare[0], bare[0]) == _CODES.get(bare[1], bare[1])


def fitting_pairs(
    pairs: Iterable[tuple[str, str]], source: str, target: str
) -> list[tuple[str, str]]:
    """The language pairs that match; among variants such as sr_Latn and sr_Cyrl, the exact one."""
    found = [
        pair for pair in pairs if same_language(pair[0], source) and same_language(pair[1], target)
    ]
    exact = target.lower().replace("-", "_")
    return [pair for pair in found if pair[1].lower().replace("-", "_") == exact] or found


def evident_language(text: str) -> str:
    """That of a name whose script gives it away, so that it gets the right fonts and voice."""
    scripts = () if text.isascii() else _TELLING_SCRIPTS.items()
    return next((code for code, script in scripts if re.search(script, text)), "")


def writing_direction(tag: str) -> str:
    """For HTML. A line of Arabic that starts with a Latin name still runs from the right."""
    return "rtl" if language_code(tag) in ("ar", "fa", "he", "ps", "ur", "yi") else "auto"
