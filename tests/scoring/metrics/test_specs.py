"""Labels with any character, in a metric's options and in lists."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scoring import InputError, Scorer
from scoring.metrics.registry import split_metrics
from scoring.metrics.specs import in_quotes, join_labels, split_labels, typed_options

pieces = st.sampled_from([*",:=\"'()[]| \nab", "f1", "label="])
any_label = st.lists(pieces, min_size=1, max_size=8).map("".join).map(str.strip).filter(bool)


@pytest.mark.parametrize(
    "label",
    [
        "Cause-Effect(e1,e2)",
        "per:title",
        "a=b",
        "<=50K",
        "it's",
        'a "b"',
        "''",
        "a, b",
        ",",
        ":",
        "(",
    ],
)
def test_a_label_may_be_typed_bare(label):
    specs = [f"f1:label={label}", f"recall:label={label}:average=micro", "accuracy"]
    assert split_metrics(",".join(specs)) == split_metrics(" ,\n".join(specs) + ",") == specs
    assert split_metrics(specs[0]) == specs[:1]
    scores = Scorer([[label, label, "x"]], specs).score([label, "x", "x"])
    assert [score.value for score in scores.values()] == pytest.approx([200 / 3, 50, 200 / 3])


@given(any_label, any_label)
def test_quotes_hold_any_label(first, second):
    spec = f"f1:label={in_quotes(first)}:label={in_quotes(second)}"
    assert split_metrics(f"mcc,{spec}, accuracy") == ["mcc", spec, "accuracy"]
    assert typed_options(spec) == [("label", first), ("label", second)]


@given(st.lists(any_label, max_size=4), st.sampled_from([", ", "\n"]))
def test_a_list_of_labels_is_read_as_it_was_written(labels, separator):
    assert split_labels(join_labels(labels, separator)) == labels


def test_a_comma_in_brackets_is_part_of_its_label():
    assert split_labels('Cause(e1,e2), Other,"a, b",') == ["Cause(e1,e2)", "Other", "a, b"]


def test_a_mistake_after_an_option_is_still_named():
    assert split_metrics("bleu:order=2,chfr") == ["bleu:order=2", "chfr"]
    with pytest.raises(InputError, match="Unknown option 'avrage'"):
        Scorer([["a"]], ["f1:label=a:avrage=micro"])


def test_the_signature_tells_one_label_from_two():
    scorer = Scorer([["a", "b", "a,b"]], ["f1:label=a,b", "f1:label=a:label=b"])
    assert len({metric.signature for metric in scorer.metrics.values()}) == 2
