"""METEOR (Banerjee and Lavie 2005), with the parameters of Lavie and Agarwal (2007) as defaults."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np
import Stemmer

from scoring import kernels
from scoring.arrays import Array, ratio
from scoring.metrics.contract import MeanMetric
from scoring.metrics.corpus import Output, References
from scoring.metrics.synonyms import Synonyms, load_synonyms
from scoring.tokenizers.text import Tokens, well_formed


@dataclass(frozen=True)
class Lexicon:
    """The references' words, by id, and the ids that have each stem and each sense."""

    references: References
    tokens: Tokens
    ids: dict[str, int]
    stems: list[str]
    by_stem: dict[str, list[int]]
    by_sense: dict[str, list[int]]


@dataclass(frozen=True)
class Meteor(MeanMetric):
    synonyms: str = "none"
    alpha: float = 0.9
    beta: float = 3.0
    gamma: float = 0.5

    name = "meteor"
    counts_words = True
    title = "METEOR"

    def __post_init__(self) -> None:
        self.require_between("alpha", 0, 1)
        self.require_between("beta", 0, 10)
        self.require_between("gamma", 0, 1)
        _ = self._synonyms  # Missing synonyms are an error at once, not at the first score.

    @cached_property
    def _synonyms(self) -> Synonyms:
        return load_synonyms(self.synonyms, self.settings)

    @cached_property
    def _stem_language(self) -> str:
        language = self.settings.language or "en"
        try:
            Stemmer.Stemmer(language)
        except KeyError:
            return ""
        return language

    def _stem(self, words: list[str]) -> list[str]:
        if not self._stem_language:
            return words
        return list(Stemmer.Stemmer(self._stem_language, 0).stemWords(map(well_formed, words)))

    def options(self) -> dict[str, object]:
        stem = f"snowball-{self._stem_language}" if self._stem_language else "none"
        return {"stem": stem, **super().options(), "synonyms": self._synonyms.signature}

    def prepare(self, references: References) -> Lexicon:
        tokens, words = self.settings.tokenizer.words(references).spell_distinct()
        stems = self._stem(words)
        by_stem, by_sense = defaultdict(list), defaultdict(list)
        for number in range(1, len(words)):
            by_stem[stems[number]].append(number)
            for sense in self._synonyms.senses.get(words[number], ()):
                by_sense[sense].append(number)
        ids = {word: number for number, word in enumerate(words)}
        return Lexicon(
            references=references,
            tokens=tokens,
            ids=ids,
            stems=stems,
            by_stem=dict(by_stem),
            by_sense=dict(by_sense),
        )

    def score_segments(self, prepared: Lexicon, output: Output) -> Array:
        tokens, words = self.settings.tokenizer.words(output).spell_distinct()
        new_words = [word for word in words if word not in prepared.ids]
        stems = prepared.stems + self._stem(new_words)
        ids = prepared.ids | {
            word: number for number, word in enumerate(new_words, len(prepared.ids))
        }
        ours = Tokens(
            np.array([ids[word] for word in words], np.uint32)[tokens.ids], tokens.offsets
        )
        # A stem's id lies above all words' ids.
        stem_ids = {stem: number for number, stem in enumerate(stems, len(stems))}
        matches, chunks = kernels.meteor.align(
            *ours,
            *prepared.tokens,
            np.array([stem_ids[stem] for stem in stems], np.uint32),
            *self._related(prepared, words, ids, stems),
        )
        reference_lengths = prepared.references.by_segment(prepared.tokens.lengths)
        mean_length = self.alpha * reference_lengths + (1 - self.alpha) * ours.lengths[:, None]
        penalty = self.gamma * ratio(chunks, matches) ** self.beta
        return np.asarray(100 * (ratio(matches, mean_length) * (1 - penalty)).max(axis=1))

    def _related(
        self, lexicon: Lexicon, words: list[str], ids: dict[str, int], stems: list[str]
    ) -> Tokens:
        """For each id that the output uses, the references' words that it may match."""
        related: list[list[int]] = [[]] * len(ids)
        for word in words:
            partners = lexicon.by_stem.get(stems[ids[word]], [])
            if senses := self._synonyms.senses.get(word):
                synonyms = (lexicon.by_sense.get(sense, ()) for sense in senses)
                partners = sorted(set(partners).union(*synonyms))
            related[ids[word]] = partners
        offsets = np.cumsum([0, *map(len, related)])
        return Tokens(np.fromiter(chain.from_iterable(related), np.uint32), offsets)
