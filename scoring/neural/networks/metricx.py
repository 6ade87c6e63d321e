"""MetricX-24 (Juraska et al. 2024): an mT5 whose first decoder step gives the score."""

import json
from collections.abc import Sequence

import torch
import transformers
from torch import Tensor
from torch.nn.functional import gelu, linear, rms_norm

from scoring.neural.model_files import Model
from scoring.neural.networks.network import Network, Placement
from scoring.neural.networks.pretrained import (
    Tokenizer,
    Weights,
    build_encoder,
    convert,
    read_weights,
    reading,
    under,
)
from scoring.neural.runtime import ModelError
from scoring.neural.verdicts import Case, Verdict

_LONGEST = 1536
_SCORE_WORD = 250_089
_WORST = 25


class MetricX(Network):
    def __init__(self, model: Model, tokenizer: Model, placement: Placement) -> None:
        super().__init__(placement, is_packed=False)
        self.tokenizer = Tokenizer(tokenizer, placement)
        folder = model.fetch_weights(placement.progress)
        with reading(model):
            stated = json.loads((folder / "config.json").read_bytes())
            # Any mT5 would give a number, but only one that was trained for it gives a score.
            claims = f"{model.name} {stated.get('architectures')}".lower()
            if stated["model_type"] != "mt5" or not ("regression" in claims or "metricx" in claims):
                raise ModelError(f"{model.name} is no MetricX model, which is an MT5ForRegression.")
            self.config = transformers.MT5Config.from_pretrained(folder)
            weights = read_weights(folder)
            convert(weights, placement.dtype)
            decoder = under("decoder.", weights) | {
                "start": weights["shared.weight"][0].clone(),
                # Of the 250,112 logits, only this one counts.
                "score": weights["lm_head.weight"][_SCORE_WORD].clone(),
            }
            self.decoder = {
                name: tensor.to(placement.device)
                for name, tensor in decoder.items()
                if name != "embed_tokens.weight"
            }
            self.blocks = [
                under(f"block.{number}.layer.", self.decoder)
                for number in range(self.config.num_decoder_layers)
            ]
            self.encoder = build_encoder(
                transformers.MT5EncoderModel,
                None,
                placement,
                config=transformers.MT5Config.from_pretrained(folder),
                state_dict={
                    name: tensor
                    for name, tensor in weights.items()
                    if name.startswith(("shared.", "encoder."))
                },
            )

    def judge(self, cases: Sequence[Case]) -> list[Verdict]:
        encoded = self.tokenizer.encode(list(map(_as_text, cases)), _LONGEST)
        # It was trained without the token that ends a sequence.
        sequences = [each.ids[:-1] for each in encoded]
        scores = self.batcher.run(self._forward, sequences, self.tokenizer.padding)
        return [Verdict(score, each.was_cut) for score, each in zip(scores, encoded, strict=True)]

    def _forward(self, ids: Tensor, mask: Tensor) -> list[float]:
        """The encoder, and the decoder's first step, which is far simpler than any later one."""
        encoded = self.encoder(ids, mask).last_hidden_state
        state = self.decoder["start"].expand(len(ids), -1)
        for block in self.blocks:
            # A token that attends to itself alone gets its own value.
            value = linear(self._normed(state, block, "0."), block["0.SelfAttention.v.weight"])
            state = state + linear(value, block["0.SelfAttention.o.weight"])
            state = state + self._attend(self._normed(state, block, "1."), block, encoded, mask)
            normed = self._normed(state, block, "2.")
            gate = gelu(linear(normed, block["2.DenseReluDense.wi_0.weight"]), approximate="tanh")
            inner = gate * linear(normed, block["2.DenseReluDense.wi_1.weight"])
            state = state + linear(inner, block["2.DenseReluDense.wo.weight"])
        normed = self._normed(state, self.decoder, "final_")
        logits = normed.float() @ self.decoder["score"].float()
        return list(logits.clamp(0, _WORST).tolist())

    def _normed(self, state: Tensor, weights: Weights, prefix: str) -> Tensor:
        weight = weights[f"{prefix}layer_norm.weight"]
        return rms_norm(state, weight.shape, weight, self.config.layer_norm_epsilon)

    def _attend(self, state: Tensor, block: Weights, encoded: Tensor, mask: Tensor) -> Tensor:
        """Attention to the encoder. Its one query is projected, rather than every key and value."""
        heads = (self.config.num_heads, self.config.d_kv)
        query = linear(state, block["1.EncDecAttention.q.weight"]).unflatten(1, heads)
        keys = block["1.EncDecAttention.k.weight"].unflatten(0, heads)
        values = block["1.EncDecAttention.v.weight"].unflatten(0, heads)
        # b: batch, h: head, k: a head's width, d: the model's width.
        likeness = torch.einsum("bhk,hkd->bhd", query, keys) @ encoded.mT
        shares = likeness.float().masked_fill(~mask[:, None], -torch.inf).softmax(2)
        attended = torch.einsum("bhd,hkd->bhk", shares.to(encoded.dtype) @ encoded, values)
        return linear(attended.flatten(1), block["1.EncDecAttention.o.weight"])


def _as_text(case: Case) -> str:
    text = f"source: {case.source} candidate: {case.output}"
    return text if case.reference is None else f"{text} reference: {case.reference}"
