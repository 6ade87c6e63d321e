"""Embeddings of sources and references, which every output on a test set needs again."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from torch import Tensor

_MOST_BYTES = 2 * 1024**3


class Embedding(NamedTuple):
    vectors: Tensor
    was_cut: bool


class RememberedEmbeddings:
    """Embeds texts, and keeps those of test sets, up to a limit, on the CPU."""

    def __init__(self, embed: Callable[[list[str]], list[Embedding]]) -> None:
        self.embed = embed
        # The one that was used last comes last.
        self.kept: dict[str, Embedding] = {}
        self.bytes = 0

    def of(self, outputs: Sequence[str], lasting: Sequence[str]) -> dict[str, Embedding]:
        """The embeddings of all these texts. The `lasting` ones are kept."""
        texts = dict.fromkeys([*lasting, *outputs])
        embeddings = {text: self.kept[text] for text in texts if text in self.kept}
        new = [text for text in texts if text not in embeddings]
        embeddings.update(zip(new, self.embed(new), strict=True))
        for text in lasting:
            self._keep(text, embeddings[text])
        return embeddings

    def _keep(self, text: str, embedding: Embedding) -> None:
        if text not in self.kept:
            # A copy, since a row would keep its whole batch in memory.
            self.kept[text] = embedding._replace(vectors=embedding.vectors.clone())
            self.bytes += embedding.vectors.nbytes
        self.kept[text] = self.kept.pop(text)
        while self.bytes > _MOST_BYTES:
            self.bytes -= self.kept.pop(next(iter(self.kept))).vectors.nbytes
