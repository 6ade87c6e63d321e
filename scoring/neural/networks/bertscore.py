"""BERTScore (Zhang et al. 2020), with bert-score 0.3.13's scores."""

import unicodedata
from collections.abc import Sequence

import numpy as np
import sentencepiece
import torch
import transformers
from torch import Tensor

from scoring.arrays import f_measure
from scoring.neural.model_files import Model, files_in
from scoring.neural.networks.network import Network, Placement
from scoring.neural.networks.packing import ATTENTION, PACKABLE, packed_layers
from scoring.neural.networks.pretrained import Encoded, Tokenizer, build_encoder, reading
from scoring.neural.networks.remembered import Embedding, RememberedEmbeddings
from scoring.neural.runtime import ModelError
from scoring.neural.verdicts import Case, Verdict

# For a model that states no limit.
_LONGEST = 512


class OfficialTokenizer(Tokenizer):
    """Gives the tokens of the Python tokenizers that bert-score uses, now gone."""

    def __init__(self, model: Model, placement: Placement) -> None:
        super().__init__(model, placement)
        self.family = type(self.inner).__name__.removesuffix("Tokenizer")
        self.pieces = None
        if self.family in ("XLMRoberta", "T5") and (files := files_in(self.folder, ["*.model"])):
            with reading(model):
                self.pieces = sentencepiece.SentencePieceProcessor(str(files[0]))

    def encode(self, texts: Sequence[str], longest: int) -> list[Encoded]:
        texts = [text.strip() for text in texts]
        if self.family in ("Roberta", "GPT2"):
            texts = [text and f" {text}" for text in texts]
        elif self.family == "Bert":
            texts = [unicodedata.normalize("NFC", text) for text in texts]
        encoded = super().encode(texts, longest)
        return list(map(self._as_sentencepiece, texts, encoded, strict=True))

    def _as_sentencepiece(self, text: str, encoded: Encoded) -> Encoded:
        """Of two equally likely splits, as of "qqq", SentencePiece itself may take the other."""
        if self.pieces is None or any(each in text for each in self.inner.all_special_tokens):
            return encoded
        opening = encoded.ids[:1] if self.family == "XLMRoberta" else []
        ids = opening + self.inner.convert_tokens_to_ids(self.pieces.encode(text, out_type=str))
        kept = ids[: len(encoded.ids) - 1] if encoded.was_cut else ids
        return encoded._replace(ids=kept + encoded.ids[-1:])


class BertScore(Network):
    """Each token is matched with the most similar one of the other text."""

    def __init__(self, model: Model, layer: int, measure: str, placement: Placement) -> None:
        self.measure = measure
        self.tokenizer = OfficialTokenizer(model, placement)
        folder = model.fetch_weights(placement.progress)
        with reading(model):
            config = transformers.AutoConfig.from_pretrained(folder, trust_remote_code=False)
            if layer > config.num_hidden_layers:
                raise ModelError(f"{model.name} has {config.num_hidden_layers} layers only.")
            config.num_hidden_layers = layer
            has_decoder = config.is_encoder_decoder
            self.is_packed = config.model_type in PACKABLE
            network = build_encoder(
                transformers.AutoModel,
                folder,
                placement,
                config=config,
                trust_remote_code=False,
                attn_implementation=ATTENTION if self.is_packed else None,
            )
        super().__init__(placement, self.is_packed)
        self.layer = layer
        self.encoder = network.get_encoder() if has_decoder else network
        stated = self.tokenizer.inner.model_max_length
        self.longest: int = stated if stated < 100_000 else _LONGEST
        self.embeddings = RememberedEmbeddings(self._embed)

    def judge(self, cases: Sequence[Case]) -> list[Verdict]:
        outputs = [case.output for case in cases]
        references = [case.reference or "" for case in cases]
        embedded = self.embeddings.of(outputs, lasting=references)
        return [
            Verdict(self._score(ours.vectors, theirs.vectors), ours.was_cut or theirs.was_cut)
            for output, reference in zip(outputs, references, strict=True)
            for ours, theirs in [(embedded[output], embedded[reference])]
        ]

    def _embed(self, texts: list[str]) -> list[Embedding]:
        encoded = self.tokenizer.encode(texts, self.longest)
        sequences = [each.ids for each in encoded]
        vectors = self.batcher.run(self._forward, sequences, self.tokenizer.padding)
        return [Embedding(rows, each.was_cut) for rows, each in zip(vectors, encoded, strict=True)]

    def _forward(self, ids: Tensor, mask: Tensor) -> list[Tensor]:
        """For each sequence, a row for each token: its weight, and then its unit vector."""
        if self.is_packed:
            states = packed_layers(self.encoder, ids, mask, [self.layer])[self.layer].float()
        else:
            states = self.encoder(input_ids=ids, attention_mask=mask).last_hidden_state.float()
        weights = torch.ones_like(ids, dtype=torch.float32)
        for special in {self.tokenizer.inner.cls_token_id, self.tokenizer.inner.sep_token_id}:
            weights[ids == (-1 if special is None else special)] = 0
        rows = torch.cat([weights[:, :, None], torch.nn.functional.normalize(states, dim=2)], 2)
        return list(rows[mask].cpu().split(mask.sum(1).tolist()))

    def _score(self, output: Tensor, reference: Tensor) -> float:
        # Two tokens are the special ones alone.
        if len(output) == 2 or len(reference) == 2 or not (len(output) and len(reference)):
            return 0.0
        similarity = output[:, 1:] @ reference[:, 1:].T
        precision = _weighted_mean(similarity.amax(1), output[:, 0])
        recall = _weighted_mean(similarity.amax(0), reference[:, 0])
        if self.measure != "f":
            return precision if self.measure == "precision" else recall
        return float(f_measure(np.array(precision), np.array(recall)))


def _weighted_mean(values: Tensor, weights: Tensor) -> float:
    return float(values @ weights / weights.sum().clamp(min=1))
