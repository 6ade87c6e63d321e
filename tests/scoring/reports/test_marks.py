from scoring import Scorer
from scoring.reports.highlighting import MOST_WORDS_MARKED, highlight
from scoring.reports.label_marks import highlight_sets, highlight_tags
from scoring.tokenizers.standard import Tokenizer


def shown(sides):
    signs = {"": "", "right": "+", "wrong": "-"}
    return ["".join(signs[mark] + text for text, mark in pieces) for pieces in sides]


def test_labels_that_only_one_system_has_are_marked():
    scorer = Scorer([["joy,deep fear,anger"]], ["f1"], kind="multilabel")
    sides = highlight_sets("['Deep fear', 'joy']", "joy,awe", "joy,deep fear,anger", scorer)
    assert shown(sides) == ["+deep fear, joy", "joy, -awe"]


def test_tags_are_compared_word_by_word():
    scorer = Scorer([["OK BAD OK X"]], ["f1"], kind="tagging", unlabelled="X")
    sides = highlight_tags("BAD OK ok OK", "OK BAD OK BAD", "OK BAD OK X", scorer)
    assert shown(sides) == ["-BAD -OK OK OK", "+OK +BAD OK BAD"]


def test_only_the_start_of_a_very_long_line_is_marked():
    first, second = (mark * (MOST_WORDS_MARKED + 2) for mark in "!?")
    ours, _ = highlight(first, second, ["!"], Tokenizer())
    assert ours == [("!" * MOST_WORDS_MARKED, "right"), ("!!", "")]
