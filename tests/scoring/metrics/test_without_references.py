"""Test sets that have no reference, or one for some segments only."""

import pytest

import scoring
from tests.reference_free import reference_free  # noqa: F401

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
