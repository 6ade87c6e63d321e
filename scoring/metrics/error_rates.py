"""Edits over reference length: WER, CER, PER and TER (Snover et al. 2006)."""

from abc import abstractmethod
from collections import Counter
from dataclasses import dataclass

import numpy as np

from scoring import kernels
from scoring.arrays import Array, ratio
from scoring.languages import HAN_SCRIPTS, KANA_SCRIPTS
from scoring.metrics.contract import AdditiveMetric
from scoring.metrics.corpus import Output, References
from scoring.metrics.explanation import Breakdown, Explanation
from scoring.metrics.overlap import match
from scoring.metrics.scale import Scale
from scoring.tokenizers.special import TercomWords
from scoring.tokenizers.text import Tokens
from scoring.tokenizers.words import characters


class ErrorRate(AdditiveMetric):
    """Edits as a percentage of the reference's length.

    Rows: the fewest edits over the references, and their mean length.
    """

    higher_is_better = False
    scale = Scale.ERROR_RATE

    @property
    def title(self) -> str:
        return self.name.upper()

    def tokens(self, references: References, output: Output) -> tuple[Tokens, Tokens]:
        tokenizer = self.settings.tokenizer
        return output.tokens(tokenizer), references.tokens(tokenizer)

    @abstractmethod
    def edits(self, ours: Tokens, theirs: Tokens) -> Array:
        """The number of edits: segments × references."""

    def statistics(self, prepared: References, output: Output) -> Array:
        ours, theirs = self.tokens(prepared, output)
        edits = self.edits(ours, theirs)
        lengths = prepared.mean_of(prepared.by_segment(theirs.lengths))
        return np.column_stack([edits[prepared.best(-edits)], lengths])

    def from_totals(self, totals: Array) -> Array:
        # Against empty references, jiwer counts each insertion as a whole error.
        return np.asarray(100 * totals[:, 0] / np.where(totals[:, 1] > 0, totals[:, 1], 1))


class Wer(ErrorRate):
    name = "wer"
    counts_words = True

    def edits(self, ours: Tokens, theirs: Tokens) -> Array:
        return kernels.edit_distance.compare(*ours, *theirs, False)

    def explain(self, prepared: References, output: Output, statistics: Array) -> list[Explanation]:
        from rapidfuzz.distance import Levenshtein

        ours, theirs = self.tokens(prepared, output)
        kinds: Counter[str] = Counter()
        for segment, side in zip(*prepared.best(-self.edits(ours, theirs)), strict=True):
            reference = theirs.row(segment * prepared.count + side)
            operations = Levenshtein.editops(reference.tolist(), ours.row(segment).tolist())
            kinds.update(operation[0] for operation in operations.as_list())
        length = float(statistics[:, 1].sum()) or 1
        names = {"replace": "Substitutions", "insert": "Insertions", "delete": "Deletions"}
        return [
            Breakdown(
                f"{self.title}: edits",
                ["Kind", "Count", "% of reference length"],
                [[name, kinds[kind], 100 * kinds[kind] / length] for kind, name in names.items()],
            )
        ]


class Cer(Wer):
    name = "cer"
    counts_words = False

    def conditions(self) -> dict[str, object]:
        return self.untokenized_conditions()

    def tokens(self, references: References, output: Output) -> tuple[Tokens, Tokens]:
        lowercase = self.settings.lowercase
        return (
            characters(output.cased(lowercase), keep_spaces=True),
            references.cased(lowercase).derive(characters, True),
        )


class Per(ErrorRate):
    name = "per"
    counts_words = True

    def edits(self, ours: Tokens, theirs: Tokens) -> Array:
        common = match(ours, theirs, 1).each[:, :, 0]
        longer = np.maximum(ours.lengths[:, None], theirs.lengths.reshape(common.shape))
        return np.asarray(longer - common)


@dataclass(frozen=True)
class Ter(ErrorRate):
    """Translation edit rate, in which moving a phrase is one edit.

    `normalized` and `asian_support` default to on for Japanese and Chinese.
    """

    normalized: bool | None = None
    asian_support: bool | None = None
    no_punct: bool = False
    case_sensitive: bool = False

    name = "ter"

    @property
    def _is_han_or_kana(self) -> bool:
        """Whether the text is Chinese or Japanese: by its language, or else by the tokenizer."""
        if script := self.settings.script:
            return script in (*HAN_SCRIPTS, *KANA_SCRIPTS)
        return not self.settings.language and self.settings.tokenizer.name in ("zh", "ja-mecab")

    def word_break_advice(self) -> str:
        if self.settings.script or self._is_han_or_kana or self.asian_support is not None:
            return ""
        return (
            "TER has a tokenizer of its own: give their language (such as -l zh, ja or th), or"
            " choose between ter:normalized=yes:asian_support=yes and ter:asian_support=no."
        )

    def _splitter(self, passes: int) -> TercomWords:
        unspaced = self._is_han_or_kana
        return TercomWords(
            normalized=unspaced if self.normalized is None else self.normalized,
            no_punct=self.no_punct,
            asian_support=unspaced if self.asian_support is None else self.asian_support,
            case_sensitive=self.case_sensitive and not self.settings.lowercase,
            passes=passes,
        )

    def conditions(self) -> dict[str, object]:
        return {"nrefs": self.settings.reference_count, "tok": "tercom"}

    def options(self) -> dict[str, object]:
        splitter = self._splitter(passes=1)
        return {
            "case": "mixed" if splitter.case_sensitive else "lc",
            "norm": splitter.normalized,
            "punct": not splitter.no_punct,
            "asian": splitter.asian_support,
        }

    def tokens(self, references: References, output: Output) -> tuple[Tokens, Tokens]:
        vocabulary = references.vocabulary(self._splitter(passes=2))
        return vocabulary.encode(self._splitter(passes=1).words(output)), vocabulary.tokens

    def edits(self, ours: Tokens, theirs: Tokens) -> Array:
        return kernels.ter.edits(*ours, *theirs)

    def from_totals(self, totals: Array) -> Array:
        edits, length = totals.T
        return np.asarray(100 * np.where(length > 0, ratio(edits, length), edits > 0))
