"""Test sets that have no reference, or one for some segments only."""

from itertools import compress

import numpy as np
import pytest

import scoring
from scoring.metrics.registry import registry
from scoring.neural.verdicts import ErrorSpan
from scoring.reports.comparisons import comparison_json, ranking_table
from scoring.significance.procedure import TESTS
from tests import needs
from tests.reference_free import ReferenceCount, reference_free  # noqa: F401

SOURCE = ["one two", "three", "four five six"]
OUTPUT = ["eins zwei", "drei drei", "vier"]

pytestmark = pytest.mark.usefixtures("reference_free")


def test_a_metric_that_needs_no_reference_scores_from_the_source():
    scorer = scoring.Scorer([], ["length-fit"], "de", source=SOURCE)
    score = scorer.score(OUTPUT)["length-fit"]
    assert (scorer.references.count, scorer.references.segments) == (0, 3)
    assert score.segments.tolist() == pytest.approx([700 / 9, 500 / 9, 400 / 13])
    assert "|nrefs:0|" in score.signature
    assert scorer.references.of_segment(2) == []
    assert scorer.check(["e\u0301", "a", "b"]) == []


def test_a_metric_that_needs_a_reference_is_refused_with_those_that_need_none():
    with pytest.raises(scoring.InputError, match=r"chrf needs a reference.* none: .*length-fit"):
        scoring.Scorer([], ["length-fit", "chrf"], "de", source=SOURCE)


def test_a_test_set_needs_some_text():
    with pytest.raises(scoring.InputError, match="a reference or a source"):
        scoring.Scorer([], ["length-fit"])
    with pytest.raises(scoring.InputError, match="The reference is empty"):
        scoring.Scorer([[]], ["length-fit"], source=SOURCE)


def test_a_blank_line_is_a_reference_only_where_there_is_no_other():
    alone = scoring.Scorer([["a", "", "c"]], ["reference-count"]).references
    assert list(map(alone.of_segment, range(3))) == [["a"], [""], ["c"]]
    both = scoring.Scorer([["a", "", ""], ["A", "B", ""]], ["reference-count"]).references
    assert list(map(both.of_segment, range(3))) == [["a", "A"], ["B"], [""]]


def with_gaps(lines, kept):
    return [line if is_kept else None for line, is_kept in zip(lines, kept, strict=True)]


def demo(name):
    return (needs.DEMO / "de-en" / name).read_text().splitlines()


NEEDING = [
    name
    for name, (metric, _) in registry().items()
    if metric.kind == "translation" and metric.needs_reference and not metric.is_slow
]


@pytest.mark.parametrize("name", NEEDING)
def test_a_metric_sees_only_the_segments_that_have_a_reference(name):
    spec = "meteor:synonyms=none" if name == "meteor" else name
    kept = np.arange(60) % 5 > 1
    references, output = (
        [demo("reference.txt"), demo("systems/Wren.txt")],
        demo("systems/Heron.txt"),
    )
    scorer = scoring.Scorer([with_gaps(each, kept) for each in references], [spec], "en", nfc=True)
    cut = scoring.Scorer(
        [list(compress(each, kept)) for each in references], [spec], "en", nfc=True
    )
    scores, parts = scorer.explain(output)
    expected, expected_parts = cut.explain(list(compress(output, kept)))
    ours, theirs = scores[spec], expected[spec]
    assert (ours.value, ours.signature, parts) == (theirs.value, theirs.signature, expected_parts)
    assert ours.segments[kept].tolist() == theirs.segments.tolist()
    assert np.isnan(ours.segments[~kept]).all()
    assert ours.subset(np.arange(10)).value == theirs.subset(np.arange(6)).value
    nothing = ours.subset(~kept)
    assert (nothing.value, nothing.reason) == (None, "None of these segments has a reference.")


def test_a_metric_that_needs_none_sees_every_segment_and_its_references():
    references = [["a", None, None, ""], ["A", "B", None, None]]
    score = scoring.Scorer(references, ["reference-count"]).score(list("wxyz"))["reference-count"]
    assert score.segments.tolist() == [2, 1, 0, 1]
    assert "|nrefs:var|" in score.signature


def test_error_spans_stay_on_their_lines(monkeypatch):
    def marked(self, prepared, output):
        return [[ErrorSpan(0, len(line), "minor")] for line in output.lines]

    monkeypatch.setattr(ReferenceCount, "needs_reference", True)
    monkeypatch.setattr(ReferenceCount, "error_spans", marked)
    scorer = scoring.Scorer([[None, "b", None]], ["reference-count"])
    assert scorer.score(["x", "yy", "z"])["reference-count"].spans == [[], [(0, 2, "minor")], []]


def test_labels_cannot_go_without_and_none_throughout_is_no_reference():
    with pytest.raises(scoring.InputError, match="classification task needs a reference for every"):
        scoring.Scorer([["a", None]], ["accuracy"])
    with pytest.raises(scoring.InputError, match="bleu needs a reference"):
        scoring.Scorer([[None, None]], ["bleu"])


@pytest.fixture(scope="module")
def wmt24():
    def lines(name):
        return needs.data(f"wmt24-en-de/{name}").read_text().split("\n")[:998]

    names = sorted(path.name for path in needs.data("wmt24-en-de/systems").iterdir())[:3]
    outputs = {name: lines(f"systems/{name}") for name in names}
    domains, documents = zip(*(line.split("\t") for line in lines("documents.tsv")), strict=True)
    return lines("source.txt"), lines("reference.A.txt"), outputs, np.array(domains), documents


def compared(source, reference, outputs, specs, documents, **options):
    scorer = scoring.Scorer([reference], specs, "de", source=source)
    scores = {name: scorer.score(lines) for name, lines in outputs.items()}
    return scoring.compare(scores, documents, samples=200, **options)


@pytest.mark.parametrize(
    ("step", "options", "unit"),
    [
        *((2, {"test": test}, "document") for test in TESTS if test != "mcnemar"),
        # Of 171 documents, these leave too few to be the unit by default.
        (5, {}, "segment"),
        (5, {"unit": "document"}, "document"),
    ],
)
def test_a_comparison_equals_that_of_the_test_set_cut_down(wmt24, step, options, unit):
    source, reference, outputs, domains, documents = wmt24
    chosen = set(list(dict.fromkeys(documents))[::step])
    kept = np.array([document in chosen for document in documents])

    def cut(lines):
        return list(compress(lines, kept))

    specs, gaps = ["bleu", "length-fit"], with_gaps(reference, kept)
    short = {name: cut(lines) for name, lines in outputs.items()}
    for rows in (np.ones(998, bool), domains == "social"):
        ours = compared(source, gaps, outputs, specs, documents, rows=rows, **options)
        assert (ours.unit, ours.covered) == (unit, {"bleu": (rows & kept).sum()})
        expected = {
            "bleu": compared(
                None, cut(reference), short, ["bleu"], cut(documents), rows=rows[kept], **options
            ),
            "length-fit": compared(
                source, reference, outputs, ["length-fit"], documents, rows=rows, **options
            ),
        }
        for spec, theirs in expected.items():
            assert list(ours.pairs(spec)) == list(theirs.pairs(spec))
            for name in ("standings", "basis", "detectable"):
                assert getattr(ours.rankings[spec], name) == getattr(theirs.rankings[spec], name)


@pytest.mark.parametrize("test", ["bootstrap", "randomization", "wilcoxon"])
def test_a_subset_without_references_has_no_score_and_says_why(test):
    outputs = {"ours": OUTPUT, "theirs": SOURCE}
    specs = ["length-fit", "chrf"]
    comparison = compared(
        SOURCE, ["eins", None, None], outputs, specs, None, rows=[1, 2], test=test
    )
    best = comparison_json(comparison)["systems"][0]["scores"]
    assert (best["length-fit"]["value"], best["chrf"]["value"]) == (100, None)
    assert best["chrf"]["reason"] == "None of these segments has a reference."
    assert ranking_table(comparison, "length-fit").notes[0].startswith("chrF has no score. None of")
