"""The COMET family's networks, with unbabel-comet 2.2.7's scores."""

from collections.abc import Sequence

import torch
from torch import Tensor

from scoring.neural.model_files import Model
from scoring.neural.networks.comet_checkpoint import Checkpoint
from scoring.neural.networks.comet_unified import Unified
from scoring.neural.networks.network import Network, Placement
from scoring.neural.networks.remembered import Embedding, RememberedEmbeddings
from scoring.neural.runtime import ModelError
from scoring.neural.verdicts import Case, Verdict


def build_comet(model: Model, placement: Placement) -> Network:
    checkpoint = Checkpoint(model, placement)
    design = Regression if "regression" in checkpoint.kind else Unified
    return design(checkpoint, placement)


class Regression(Network):
    """COMET (Rei et al. 2020): each text is embedded alone, and the embeddings are compared."""

    def __init__(self, checkpoint: Checkpoint, placement: Placement) -> None:
        super().__init__(placement, is_packed=True)
        self.checkpoint = checkpoint
        self.reads_reference = checkpoint.kind == "regression_metric"
        self.embeddings = RememberedEmbeddings(self._embed)

    def judge(self, cases: Sequence[Case]) -> list[Verdict]:
        if self.reads_reference and any(case.reference is None for case in cases):
            raise ModelError(f"{self.checkpoint.name} reads a reference. Use it as comet.")
        outputs = [case.output for case in cases]
        sources = [case.source or "" for case in cases]
        references = [case.reference or "" for case in cases] if self.reads_reference else []
        embedded = self.embeddings.of(outputs, lasting=[*sources, *references])
        columns = [texts for texts in (outputs, references, sources) if texts]
        output, *others = (
            torch.stack([embedded[text].vectors for text in texts]).to(self.device)
            for texts in columns
        )
        features = [output, others[0]]
        for other in others:
            features += [output * other, (output - other).abs()]
        scores = self.checkpoint.estimator(torch.cat(features, 1))[:, 0].tolist()
        return [
            Verdict(score, any(embedded[text].was_cut for text in texts))
            for score, *texts in zip(scores, *columns, strict=True)
        ]

    def _embed(self, texts: list[str]) -> list[Embedding]:
        tokenizer = self.checkpoint.tokenizer
        encoded = tokenizer.encode(texts, self.checkpoint.longest - 2)
        vectors = self.batcher.run(self._pool, [each.ids for each in encoded], tokenizer.padding)
        return [Embedding(row, each.was_cut) for row, each in zip(vectors, encoded, strict=True)]

    def _pool(self, ids: Tensor, mask: Tensor) -> Tensor:
        """One vector for each sequence."""
        layers = self.checkpoint.layers(ids, mask)
        tokens = self.checkpoint.mixed(layers, mask)
        is_padding = (ids == self.checkpoint.tokenizer.padding)[:, :, None]
        match self.checkpoint.settings["pool"]:
            case "avg":
                pooled = tokens.masked_fill(is_padding, 0).sum(1) / mask.sum(1, keepdim=True)
            case "max":
                pooled = tokens.masked_fill(is_padding, -torch.inf).amax(1)
            case "cls":
                pooled = tokens[:, 0]
            case _:
                pooled = layers[max(layers)][:, 0].float()
        return pooled.cpu()
