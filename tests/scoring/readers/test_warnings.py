import re

import pytest

from scoring.readers.plain import read_lines
from scoring.readers.warnings import find_warnings, reference_warnings
from tests import needs


def lines(path):
    return read_lines(path.read_bytes())


SOURCE, OUTPUT = lines(needs.DEMO / "de-en/source.txt"), lines(needs.DEMO / "try-me.txt")
PLANTED = {
    "lines are empty": OUTPUT[:50] + [""] * 10,
    "copies of the source": SOURCE,
    "Cyrillic script": [re.sub("[a-z]", "ж", line) for line in OUTPUT],
    "looks tokenized": [re.sub(r"([.,?])", r" \1", line) for line in OUTPUT],
    "subword marks": [line.replace("e", "e@@ ", 1) for line in OUTPUT],
    r"\(@@ or ▁\)": [line.replace(" ", " ▁") for line in OUTPUT],
    "brackets of a list": [str([{"translation_text": line}]) for line in OUTPUT],
    "a score, or": [f"-0.25 {line}" for line in OUTPUT],
    "STM's times": [f"talk 1 speaker 0.5 2.25 {line}" for line in OUTPUT],
    "shifted by a line": [*(SOURCE[at][::-1] for at in range(1, 60)), "The end."],
}


@pytest.mark.parametrize("sign", PLANTED)
def test_a_planted_mistake_is_caught(sign):
    (warning,) = find_warnings(PLANTED[sign], SOURCE, "en")
    assert re.search(sign, warning)


def test_a_sound_output_has_none():
    assert find_warnings(OUTPUT, SOURCE, "en") == []


def test_a_stray_spelling_of_a_label():
    labels = ["good", "bad"] * 5
    assert "'good.' looks like" in find_warnings([*labels, "good."], None, "", "classification")[0]
    assert find_warnings([*labels, "Good", "-1", "1"], None, "", "classification") == []
    (warning,) = reference_warnings([*labels, "Good"], "classification")
    assert "item 11" in warning
    assert "ood" not in warning


@pytest.mark.parametrize("name", ["wmt21-ja-en", "wmt24-en-de", "wmt24-en-ja"])
def test_real_systems_are_quiet_until_a_line_goes_missing(name):
    source = lines(needs.data(f"{name}/source.txt"))
    outputs = list(map(lines, needs.data(f"{name}/systems").iterdir()))
    sound = [output for output in outputs if sum(not line.strip() for line in output) <= 30]
    assert len(sound) >= len(outputs) - 1
    assert not any(find_warnings(output, source, name[-2:]) for output in sound)
    slipped = [find_warnings([*each[:700], *each[701:], "."], source, name[-2:]) for each in sound]
    # A few systems' lengths never follow the source's, and so cannot show a slip.
    assert sum("shifted" in "".join(warnings) for warnings in slipped) >= 0.85 * len(sound)


def test_a_decoders_leftovers_in_the_references_are_named():
    assert reference_warnings(OUTPUT, "translation") == []
    (warning,) = reference_warnings([f"{line} <EOS>" for line in OUTPUT], "translation")
    assert "special tokens" in warning


def test_empty_sets_of_labels_are_usual_unless_nearly_all_are():
    assert find_warnings(["", "a", "", "b"], None, "", "multilabel") == []
    assert "4 of 4 lines are empty" in find_warnings([""] * 4, None, "", "multilabel")[0]
