import itertools
import string
import subprocess
import sys

import pytest

from scoring import InputError
from scoring.languages import (
    fitting_pairs,
    language_code,
    same_language,
    tokenized_script,
    usual_script,
    writing_direction,
)

SPELLINGS = {
    "uk": "ukr UKR uk_UA ukr_Cyrl",
    "de": "deu ger German de-ch de-AT deu_Latn",
    "zh": "zho chi cmn_Hant yue cn zh-tw zh-yue zh-Hans-CN",
    "ar": "ara arb arb_Arab ar-arz",
    "is": "isl ice",
    "sw": "swa swh",
    "tl": "tgl fil",
    "no": "nor nob nb",
    "he": "heb iw",
    "en": "eng en-us en-in en-UK en-x-old",
    "pt": "por pt-br",
    "liv": "liv_Latn",
}


@pytest.mark.parametrize("code", SPELLINGS)
def test_every_spelling_names_its_language(code):
    for tag in SPELLINGS[code].split():
        assert language_code(tag) == code
        assert [other for other in SPELLINGS if same_language(tag, other)] == [code]


@pytest.mark.parametrize("tag", ["en-ja", "en-de", "en-liv", "eng-ukr", "eng_Latn-zho_Hans"])
def test_a_pair_is_refused(tag):
    with pytest.raises(InputError, match="language pair"):
        language_code(tag)


@pytest.mark.parametrize("tag", ["Klingon", "e", "1a", "日本"])
def test_what_is_no_code_is_refused(tag):
    with pytest.raises(InputError, match="not a language code"):
        language_code(tag)


def test_the_script_decides_the_direction():
    for tag in ("ar", "arz", "ckb", "dv", "ug", "ps", "yi", "kk-Arab", "pa_PK", "heb_Hebr"):
        assert writing_direction(tag) == "rtl", tag
    for tag in ("", "de", "pa", "ar-Latn", "uig_Cyrl", "liv"):
        assert writing_direction(tag) == "auto", tag


def test_two_letter_codes_get_the_script_that_the_table_gives():
    for code in map("".join, itertools.product(string.ascii_lowercase, repeat=2)):
        from_table = tokenized_script(f"{code}-{usual_script(code)}")
        assert tokenized_script(code)[:3] == from_table[:3], code


def test_a_variant_is_found_under_any_code():
    pairs = [("en", "sr_Latn"), ("en", "sr_Cyrl"), ("en", "uk")]
    assert fitting_pairs(pairs, "eng", "srp-Cyrl") == [pairs[1]]
    assert fitting_pairs(pairs, "", "srp") == pairs[:2]


def test_a_two_letter_code_needs_no_table():
    program = (
        "import sys, scoring; [scoring.Scorer([['a']], 'chrf', tag) for tag in ('de', 'ja_JP')];"
        " print('langcodes' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "False\n"
