"""Text metrics that no library computes rightly, against their definitions written out plainly."""

import itertools
import math
import random
from collections import Counter
from pathlib import Path
from statistics import fmean

import pytest
import Stemmer
from hypothesis import given, settings

from scoring import InputError, Scorer
from scoring.metrics.synonyms import WORDNET_FOLDER
from tests import needs
from tests.strategies import corpora, present, word_lines


def value(metric, references, output, **options):
    return Scorer(references, [metric], **options).score(output)[metric].value


def split(corpus):
    references, output = corpus
    return [
        (line.split(), [reference.split() for reference in theirs])
        for line, theirs in zip(output, present(references), strict=True)
    ]


def ngrams(words, order):
    return [tuple(words[start : start + order]) for start in range(len(words) - order + 1)]


def f_score(shared, ours, theirs):
    return 200 * shared / (ours + theirs) if shared else 0


@given(corpora(word_lines("abc0")))
def test_nist(corpus):
    segments = split(corpus)
    everything = [words for _, theirs in segments for words in theirs]
    counts = Counter(gram for words in everything for n in range(1, 6) for gram in ngrams(words, n))
    total = 0
    for order in range(1, 6):
        information = size = 0
        for ours, theirs in segments:
            size += len(ngrams(ours, order))
            for gram, count in Counter(ngrams(ours, order)).items():
                if matches := min(count, max(ngrams(words, order).count(gram) for words in theirs)):
                    bare = gram[:-1] in ((), ("0",))
                    context = sum(map(len, everything)) if bare else counts[gram[:-1]]
                    information += matches * math.log2(context / counts[gram])
        total += information / max(size, 1)
    if total:
        lengths = sum(len(ours) for ours, _ in segments)
        lengths /= sum(fmean(map(len, theirs)) for _, theirs in segments)
        total *= 0.5 ** ((math.log(min(lengths, 1)) / math.log(2 / 3)) ** 2)
    assert value("nist", *corpus) == pytest.approx(total)


def ribes(ours, theirs):
    positions = []
    for index in range(len(ours)):
        for size, left in itertools.product(range(1, len(ours) + 1), (True, False)):
            start = index - size + 1 if left else index
            gram = tuple(ours[max(start, 0) : start + size])
            if ngrams(ours, size).count(gram) == ngrams(theirs, size).count(gram) == 1:
                positions.append(ngrams(theirs, size).index(gram) + index - start)
                break
    if len(positions) < 2 and not len(positions) == len(theirs) == 1:
        return 0
    share = fmean([a < b for a, b in itertools.combinations(positions, 2)] or [1])
    penalty = min(1, math.exp(1 - len(theirs) / len(ours)))
    return share * (len(positions) / len(ours)) ** 0.25 * penalty**0.1


@settings(max_examples=300)
@given(corpora(word_lines("ab", 16)) | corpora(word_lines("abcdef", 20)))
def test_ribes(corpus):
    best = [
        max(ribes(ours, words) for words in theirs) for ours, theirs in split(corpus) if theirs[0]
    ]
    assert value("ribes", *corpus) == (pytest.approx(fmean(best)) if best else None)


@given(corpora(word_lines()))
def test_per(corpus):
    edits = sum(
        min(
            max(len(ours), len(words)) - (Counter(ours) & Counter(words)).total()
            for words in theirs
        )
        for ours, theirs in split(corpus)
    )
    length = sum(fmean(map(len, theirs)) for _, theirs in split(corpus))
    assert value("per", *corpus) == pytest.approx(100 * edits / (length or 1))


def rouge_w(ours, theirs):
    scores, runs = Counter(), Counter()
    for (i, a), (j, b) in itertools.product(enumerate(ours), enumerate(theirs)):
        if a == b:
            run = runs[i, j] = runs[i - 1, j - 1] + 1
            scores[i, j] = scores[i - 1, j - 1] + run**1.2 - (run - 1) ** 1.2
        else:
            scores[i, j] = max(scores[i - 1, j], scores[i, j - 1])
    return f_score(scores[len(ours) - 1, len(theirs) - 1] ** (1 / 1.2), len(ours), len(theirs))


def rouge_su(ours, theirs):
    ours, theirs = (
        Counter([*words, *((a, b) for at, a in enumerate(words) for b in words[at + 1 : at + 6])])
        for words in (ours, theirs)
    )
    return f_score((ours & theirs).total(), ours.total(), theirs.total())


@pytest.mark.parametrize(("metric", "definition"), [("rouge-w", rouge_w), ("rouge-su", rouge_su)])
@given(corpora(word_lines("abcdefg", 14)))
def test_rouge_as_in_the_paper(metric, definition, corpus):
    best = [max(definition(ours, words) for words in theirs) for ours, theirs in split(corpus)]
    assert value(metric, *corpus) == pytest.approx(fmean(best))


def test_rouge_s_over_more_segments_than_fit_in_a_block():
    references = [[f"a b c {number}" for number in range(450)], ["x y"] * 450]
    output = [f"a b c {number}" if number % 3 else "c" for number in range(450)]
    assert value("rouge-s", references, output) == pytest.approx(200 / 3)


def meteor(ours, theirs, synonyms):
    """Try every alignment: most exact matches, then stems, then synonyms, then fewest chunks."""
    stem = Stemmer.Stemmer("en").stemWord

    def stage(a, b):
        return 0 if a == b else 1 if stem(a) == stem(b) else 2 if {a, b} == synonyms else None

    def merit(choice):
        pairs = {(i, j) for i, j in enumerate(choice) if j is not None}
        stages = Counter(stage(ours[i], theirs[j]) for i, j in pairs)
        chunks = sum((i - 1, j - 1) not in pairs for i, j in pairs)
        return len({j for _, j in pairs}) == len(pairs), stages[0], stages[1], stages[2], -chunks

    options = [[None, *(j for j, b in enumerate(theirs) if stage(a, b) is not None)] for a in ours]
    _, *stages, chunks = max(map(merit, itertools.product(*options)))
    if not (matches := sum(stages)):
        return 0
    precision, recall = matches / len(ours), matches / len(theirs)
    mean = precision * recall / (0.9 * precision + 0.1 * recall)
    return 100 * mean * (1 - 0.5 * (-chunks / matches) ** 3)


@pytest.mark.parametrize("words", ["a b", "a b c", "run runs running the", "car cars auto autos a"])
def test_meteor_finds_the_best_alignment(words):
    generator = random.Random(words)
    ours, theirs = (
        [generator.choices(words.split(), k=generator.randint(0, 6)) for _ in range(120)]
        for _ in range(2)
    )
    metric = "meteor:synonyms=file"
    scorer = Scorer([list(map(" ".join, theirs))], [metric], read_file=lambda _: b"car, auto")
    expected = [meteor(a, b, {"car", "auto"}) for a, b in zip(ours, theirs, strict=True)]
    assert scorer.score(list(map(" ".join, ours)))[metric].segments == pytest.approx(expected)


def test_meteor_stems_in_the_target_language():
    assert value("meteor", [["die Häuser"]], ["die Hauses"], language="de") == 93.75
    assert value("meteor", [["die Häuser"]], ["die Hauses"], language="is") == 25


def test_meteor_with_wordnet():
    if not Path(WORDNET_FOLDER, "index.noun").exists():
        needs.missing("WordNet")
    # The stem of "automobile" is in no dictionary, so it has to be looked up as typed.
    score = Scorer([["a car"]], ["meteor:synonyms=wordnet"], "en").score(["a automobile"])
    assert score["meteor:synonyms=wordnet"].value == 93.75
    assert "synonyms:wordnet-3.0" in score["meteor:synonyms=wordnet"].signature


@pytest.mark.parametrize(
    ("source", "cause"), [("wordnet", "not in"), ("absent.txt", "Cannot read")]
)
def test_missing_synonyms_are_an_error(source, cause, tmp_path, monkeypatch):
    monkeypatch.setenv("WNSEARCHDIR", str(tmp_path))
    with pytest.raises(InputError, match=cause):
        Scorer([["a"]], [f"meteor:synonyms={source}"])


def test_exact_match():
    references = [["The Eiffel Tower", "1889", "x"], ["Paris", "", ""]]
    output = [" eiffel  tower!", "1889 ", ""]
    assert value("exact-match", references, output) == pytest.approx(100 / 3)
    assert value("exact-match:normalize=squad", references, output) == pytest.approx(200 / 3)


def test_a_phrase_repeated_on_both_sides():
    line = ["we go on and on"[: 5 if number % 7 else 15] for number in range(3000)]
    scores = Scorer([[" ".join(line)]], ["ter", "meteor", "rouge-w", "wer"]).score([" ".join(line)])
    assert [score.value for score in scores.values()] == pytest.approx([0, 100, 100, 0])
