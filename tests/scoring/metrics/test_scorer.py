import unicodedata

import pytest

from scoring import InputError, MeanMetric, Scorer
from scoring.metrics import registry
from scoring.metrics.contract import without_release

CZECH = ["Příští týden přijede žlutý autobus"]
DECOMPOSED = [unicodedata.normalize("NFD", CZECH[0])]


@pytest.mark.parametrize(
    ("references", "output", "message"),
    [
        (["a b", "c d"], ["a b"], "pass \\[lines\\]"),
        ([["a"], ["a", "b"]], ["a"], "differ in length: 1, 2"),
        ([[]], [], "empty"),
        ([["a", "b"]], "ab", "not one string"),
        ([["a", "b"]], ["a"], "has 1 lines, but the test set has 2"),
    ],
)
def test_wrong_shapes_are_refused(references, output, message):
    with pytest.raises(InputError, match=message):
        Scorer(references).score(output)


def test_a_different_normal_form_is_warned_of_unless_the_task_asks_for_nfc():
    [warning] = Scorer([CZECH]).check(DECOMPOSED)
    assert "normal forms" in warning
    assert Scorer([CZECH]).check(CZECH) == Scorer([CZECH], nfc=True).check(DECOMPOSED) == []
    assert Scorer([CZECH], nfc=True).score(DECOMPOSED)["chrf"].value == 100


def test_bleu_is_explained():
    _, [precisions, brevity] = Scorer([["a b c d e f"]], ["bleu"]).explain(["a b x d e"])
    assert [row[1:3] for row in precisions.rows] == [[4, 5], [2, 4], [0, 3], [0, 2]]
    assert brevity.rows[-1] == ["Brevity penalty", pytest.approx(0.818731)]


def test_the_signature_counts_the_references():
    assert "nrefs:2|" in Scorer([["a", "b"], ["c", "d"]]).metrics["bleu"].signature
    assert "nrefs:var|" in Scorer([["a", "b"], ["c", " "]]).metrics["bleu"].signature


def test_changing_the_callers_list_does_not_change_the_references():
    reference = ["a b c d"]
    scorer = Scorer([reference])
    reference[0] = "other"
    assert scorer.score(["a b c d"])["bleu"].value == 100


def test_a_segments_score_does_not_depend_on_how_many_come_before_it():
    metrics = ["bleu", "chrf++", "ter", "cer", "meteor", "rouge-2"]
    reference, output = ["Cats sat, näher 語.", "b c", ""], ["the cat sat 語.", "", "Ж d"]
    few, many = (Scorer([reference * n], metrics, "en").score(output * n) for n in (1, 900))
    for metric in metrics:
        assert many[metric].segments.tolist() == few[metric].segments.tolist() * 900


class Copied(MeanMetric):
    name = "copied"
    needs_source = True
    revision = 2

    def score_segments(self, prepared, output):
        return [100 * (a == b) for a, b in zip(prepared.source, output.lines, strict=True)]


def test_a_metric_receives_the_source_and_signs_its_revision(monkeypatch):
    monkeypatch.setitem(registry._BUILT_IN, "copied", (Copied, {}))
    references, source = [["one", "two"]], ["eins", "zwei"]
    score = Scorer(references, ["copied"], source=source).score(["eins", "two"])["copied"]
    assert score.value == 50
    assert without_release(score.signature).endswith("|revision:2")
    with pytest.raises(InputError, match="reads the source"):
        Scorer(references, ["copied"])
    with pytest.raises(InputError, match="source has 1 lines"):
        Scorer(references, ["bleu"], source=source[:1])
