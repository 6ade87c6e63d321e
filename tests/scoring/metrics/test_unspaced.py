"""Scripts without spaces, and text that outside tokenizers and stemmers cannot take as it is."""

import pytest
from sacrebleu import BLEU

from scoring import InputError, Kind, Scorer
from scoring.metrics.registry import registry
from scoring.tokenizers import standard
from scoring.tokenizers.standard import TOKENIZERS, Tokenizer
from scoring.tokenizers.text import Text
from scoring.tokenizers.unspaced import LONGEST_STRETCH

UNSPACED = {
    "zh": "渡轮每天早上七点离开 Oslo 的港口。",
    "ja": "フェリーは毎朝7時に港を出ます。",
    "th": "เรือข้ามฟากออกจากท่า ทุกเช้าเวลาเจ็ดโมง",
    "lo": "ເຮືອອອກຈາກທ່າທຸກເຊົ້າ",
    "km": "សាឡាងចេញពីកំពង់ផែរាល់ព្រឹក",
    "my": "ကူးတို့သည် မနက်တိုင်း ထွက်သည်",
}
TEXT_METRICS = [
    name
    for name, (metric, _) in registry().items()
    if metric.kind == Kind.TRANSLATION and not metric.is_slow
]
WITHOUT_WORDS = ["chrf", "chrf++", "cer", "exact-match"]
ON_WORDS = [
    "bleu",
    "nist",
    "ribes",
    "ter",
    "wer",
    "per",
    "meteor",
    "rouge-1",
    "rouge-l",
    "rouge-su",
]


@pytest.mark.parametrize("language", UNSPACED)
def test_a_metric_on_words_needs_a_language_or_a_tokenizer(language):
    references = [[UNSPACED[language], "OK"]]
    for metric in ON_WORDS:
        for wrong in (None, "en"):
            with pytest.raises(InputError, match=f"without spaces, where {metric} cannot"):
                Scorer(references, ["chrf", metric], wrong)
    for scorer in (
        Scorer(references, WITHOUT_WORDS),
        Scorer(references, ON_WORDS, language),
        Scorer(references, ["rouge-1", "wer", "ter:asian_support=no"], tokenize="13a"),
    ):
        for score in scorer.score(references[0]).values():
            assert (score.value > 0) == score.metric.higher_is_better


@pytest.mark.parametrize(
    "line",
    [
        "Li Wei (李伟) met Ouyang Xiuwen (欧阳修文) at 北京大学 on Monday.",
        "渡轮 每天 早上 七点 离开 港口 。",
        "페리는 매일 아침 일곱 시에 출발합니다.",
    ],
)
def test_text_with_spaces_between_its_words_needs_neither(line):
    assert Scorer([[line]], ON_WORDS).score([line])["wer"].value == 0


def test_ter_follows_a_chinese_tokenizer_where_there_is_no_language():
    references = [[UNSPACED["zh"]]]
    by_language, by_tokenizer = (
        Scorer(references, ["ter"], **option).score(["渡轮每天早晨七点离开码头。"])["ter"]
        for option in ({"language": "zh"}, {"tokenize": "zh"})
    )
    assert (by_tokenizer.value, by_tokenizer.signature) == (
        by_language.value,
        by_language.signature,
    )
    with pytest.raises(InputError, match="TER has a tokenizer of its own"):
        Scorer(references, ["ter"], tokenize="char")


@pytest.mark.parametrize("name", ["ja-mecab", "ko-mecab"])
@pytest.mark.parametrize("piece", ["ア", "ア・", "a", "。", "一", "ㅋ", "\u3000", "😀"])
def test_mecab_never_gets_a_long_stretch_without_a_pause(name, piece, monkeypatch):
    given, tokenize = [], standard._from_sacrebleu(name)
    monkeypatch.setattr(
        standard, "_from_sacrebleu", lambda _: lambda x: given.append(x) or tokenize(x)
    )
    line = f"x {piece * 10_000}x"
    [words] = Tokenizer(name).words(Text([line])).by_line()
    assert "".join(words) == "".join(line.split())
    assert max(map(len, given[0].split(" "))) <= 2 * LONGEST_STRETCH


@pytest.mark.parametrize("sentence", [UNSPACED["ja"], "渡轮七点离开港口，", "아침에 출발합니다. "])
def test_a_whole_document_on_one_line_has_sacrebleus_tokens(sentence):
    for name in ("ja-mecab", "ko-mecab"):
        [words] = Tokenizer(name).words(Text([sentence * 500])).by_line()
        assert words == BLEU(tokenize=name).tokenizer(sentence * 500).split()


@pytest.mark.parametrize("tokenizer", TOKENIZERS)
def test_a_lone_surrogate_is_a_character_like_any_other(tokenizer):
    def values(character):
        scorer = Scorer(
            [[f"the cats {character} sat", "a b"]], TEXT_METRICS, "en", tokenize=tokenizer
        )
        scores, _ = scorer.explain([f"the cat {character} sat", f"a {character} b"])
        return [score.value for score in scores.values()]

    assert values("\ud83d") == values("\ufffd")


@pytest.mark.parametrize("kind", ["classification", "multilabel", "tagging"])
def test_a_label_with_a_lone_surrogate_can_be_shown(kind):
    scores, [table, *_] = Scorer([["a\ud83d", "b"]], ["accuracy"], kind=kind).explain(
        ["a\ud83d", "\udc00"]
    )
    assert (scores["accuracy"].value, table.rows[0][0]) == (50, "a\ufffd")
