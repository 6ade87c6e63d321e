"""Where two outputs differ from each other and from the reference, word by word."""

import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from scoring.tokenizers.standard import Tokenizer
from scoring.tokenizers.text import Text, well_formed

LONGEST_NGRAM = 4
NGRAMS_LISTED = 10
# Aligning two lines takes memory for each pair of their words.
MOST_WORDS_MARKED = 10_000


class Piece(NamedTuple):
    """A stretch of an output.

    `mark` is "right" or "wrong" for a word that the other output lacks, or "differs" if there is no
    reference to tell by; else it is empty.
    """

    text: str
    mark: str


class Advantage(NamedTuple):
    """How often each of two systems matched an n-gram of the reference."""

    ngram: str
    ours: int
    theirs: int


def words(lines: Sequence[str], tokenizer: Tokenizer) -> list[list[str]]:
    """The task's words as they are written, with punctuation split off."""
    name = tokenizer.name if tokenizer.name in ("ja-mecab", "ko-mecab", "zh", "char") else "none"
    text = Text(list(map(well_formed, lines)))
    return [list(_split(line)) for line in Tokenizer(name).spaced(text)]


def _split(line: str) -> Iterator[str]:
    for word in line.split():
        if word.isalnum():
            yield word
        else:
            for is_mark, run in groupby(word, lambda each: unicodedata.category(each)[0] == "P"):
                text = "".join(run)
                yield from text if is_mark else [text]


def highlight(
    first: str, second: str, references: Sequence[str], tokenizer: Tokenizer
) -> tuple[list[Piece], list[Piece]]:
    """Each output as typed, cut into pieces."""
    from rapidfuzz.distance import Indel

    split = words([first, second, *references], tokenizer)
    folded = [[word.lower() if tokenizer.lowercase else word for word in line] for line in split]
    known = {word for line in folded[2:] for word in line}
    unknown = "wrong" if references else "differs"
    marks = [["right" if word in known else unknown for word in line] for line in folded[:2]]
    for side in marks:
        side[MOST_WORDS_MARKED:] = [""] * len(side[MOST_WORDS_MARKED:])
    aligned = Indel.opcodes(folded[0][:MOST_WORDS_MARKED], folded[1][:MOST_WORDS_MARKED])
    for left, right, size in aligned.as_matching_blocks():
        marks[0][left : left + size] = marks[1][right : right + size] = [""] * size
    return _pieces(first, split[0], marks[0]), _pieces(second, split[1], marks[1])


def _pieces(line: str, split: list[str], marks: list[str]) -> list[Piece]:
    pieces, at = [], 0
    for word, mark in zip(split, marks, strict=True):
        if (start := line.find(word, at)) >= 0:
            pieces += [Piece(line[at:start], ""), Piece(word, mark)]
            at = start + len(word)
    pieces.append(Piece(line[at:], ""))
    runs = groupby((piece for piece in pieces if piece.text), lambda piece: piece.mark)
    return [Piece("".join(piece.text for piece in run), mark) for mark, run in runs]


def advantages(
    first: Sequence[str],
    second: Sequence[str],
    references: Sequence[Sequence[str]],
    tokenizer: Tokenizer,
) -> tuple[list[Advantage], list[Advantage]]:
    """The n-grams that each output gets right more often than the other does."""
    matched = (Counter[tuple[str, ...]](), Counter[tuple[str, ...]]())
    texts = [Text(lines).cased(tokenizer.lowercase).lines for lines in (first, second, *references)]
    for ours, theirs, *golds in zip(*(words(lines, tokenizer) for lines in texts), strict=True):
        wanted = Counter[tuple[str, ...]]()
        for gold in golds:
            wanted |= _ngrams(gold)
        for total, line in zip(matched, (ours, theirs), strict=True):
            total.update(_ngrams(line) & wanted)

    def best(ours: Counter[tuple[str, ...]], theirs: Counter[tuple[str, ...]]) -> list[Advantage]:
        gains = (ours - theirs).most_common()
        listed = []
        for order in range(1, LONGEST_NGRAM + 1):
            ngrams = [ngram for ngram, _ in gains if len(ngram) == order]
            for ngram in ngrams[: NGRAMS_LISTED // order]:
                listed.append(Advantage(" ".join(ngram), ours[ngram], theirs[ngram]))
        return listed

    return best(*matched), best(*reversed(matched))


def _ngrams(line: list[str]) -> Counter[tuple[str, ...]]:
    return Counter(
        ngram
        for order in range(1, LONGEST_NGRAM + 1)
        for ngram in zip(*(line[at:] for at in range(order)), strict=False)
    )
