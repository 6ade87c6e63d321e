"""The parts of a checkpoint in unbabel-comet's layout: encoder, mix of layers, and estimator."""

from typing import Any

import torch
import transformers
import yaml
from torch import Tensor

from scoring.errors import quoted
from scoring.neural.model_files import CHECKPOINT, SETTINGS, TOKENIZER, Model, find_model
from scoring.neural.networks.network import Placement
from scoring.neural.networks.packing import ATTENTION, packed_layers
from scoring.neural.networks.pretrained import (
    Tokenizer,
    Weights,
    build_encoder,
    convert,
    read_pickled,
    reading,
    under,
)
from scoring.neural.runtime import ModelError

_ARCHITECTURES = {
    "MiniLM": "BertModel",
    "XLM-RoBERTa": "XLMRobertaModel",
    "XLM-RoBERTa-XL": "XLMRobertaXLModel",
}
# By the kind of model, what unbabel-comet takes for a setting that an older checkpoint lacks.
_REGRESSION = {"layer_transformation": "softmax", "layer_norm": True}
_UNIFIED = {"layer_transformation": "sparsemax", "layer_norm": True}
_DEFAULTS: dict[str, dict[str, Any]] = {
    "regression_metric": _REGRESSION,
    "referenceless_regression_metric": _REGRESSION,
    "unified_metric": _UNIFIED,
    "xcomet_metric": _UNIFIED | {"layer_norm": False},
}


class Checkpoint:
    def __init__(self, model: Model, placement: Placement) -> None:
        self.name = model.name
        self.device = placement.device
        folder = model.fetch([*SETTINGS, *CHECKPOINT], placement.progress)
        if not all((folder / name).is_file() for name in ("hparams.yaml", *CHECKPOINT)):
            raise ModelError(
                f"{model.name} is no COMET model, which has hparams.yaml and {CHECKPOINT[0]}."
            )
        with reading(model):
            stated = yaml.safe_load((folder / "hparams.yaml").read_bytes())
            self.kind: str = stated["class_identifier"]
            self._require("the class", self.kind, _DEFAULTS)
            saved = read_pickled(folder / CHECKPOINT[0])
            # As in unbabel-comet, the checkpoint's own settings win over those in the file.
            self.settings = _DEFAULTS[self.kind] | stated | saved.get("hyper_parameters", {})
            if stated.get("layer_transformation") == "sparsemax_patch":
                self.settings["layer_transformation"] = "softmax"
            self._require("the encoder", self.settings["encoder_model"], _ARCHITECTURES)
            weights: Weights = saved["state_dict"]
            self._read_heads(weights)
            convert(weights, placement.dtype)
            named = stated["pretrained_model"]
            place = str(folder / named) if (folder / named).is_dir() else named
            base = find_model(place, [*SETTINGS, *TOKENIZER])
            self._read_encoder(base, weights, placement)

    def _require(self, what: str, value: str, known: dict[str, Any]) -> None:
        if value not in known:
            raise ModelError(
                f"{self.name} has {what} {quoted(value)}. mtboard runs {', '.join(known)}."
            )

    def _read_heads(self, weights: Weights) -> None:
        """Read all that follows the encoder. It is small, and so stays at full precision."""
        settings = self.settings
        heads = {
            name: tensor.to(self.device, torch.float32, copy=True)
            for name, tensor in weights.items()
            if not name.startswith("encoder.")
        }
        layer = settings.get("sent_layer", settings.get("layer"))
        self.is_mixed = layer == "mix"
        self.layer_weights = {layer: 1.0}
        if self.is_mixed:
            self.layer_weights = _mix(
                under("layerwise_attention.", heads), settings["layer_transformation"]
            )
        self.estimator = _estimator(under("estimator.ff.", heads), settings)
        self.tagger = under("hidden2tag.", heads) if self.kind == "xcomet_metric" else {}

    def _read_encoder(self, base: Model, weights: Weights, placement: Placement) -> None:
        family = self.settings["encoder_model"]
        architecture = getattr(transformers, _ARCHITECTURES[family])
        config = architecture.config_class.from_pretrained(base.fetch(SETTINGS, placement.progress))
        # Beside the mix: the layer of XCOMET's tags, and the top one for that way of pooling.
        self.used_layers = {*self.layer_weights}
        if self.tagger:
            self.used_layers.add(self.settings["word_layer"])
        if self.settings.get("pool") == "default":
            self.used_layers.add(config.num_hidden_layers)
        # Layers above those are dropped, but the XL encoder normalizes the last that it has.
        if family != "XLM-RoBERTa-XL":
            config.num_hidden_layers = max(1, *self.used_layers)
        self.encoder = build_encoder(
            architecture,
            None,
            placement,
            config=config,
            state_dict=under("encoder.model.", weights),
            add_pooling_layer=False,
            attn_implementation=ATTENTION,
        )
        self.longest: int = config.max_position_embeddings - 2
        words = find_model("xlm-roberta-base") if family == "MiniLM" else base
        self.tokenizer = Tokenizer(words, placement)

    def layers(self, ids: Tensor, mask: Tensor) -> dict[int, Tensor]:
        """The output of each layer that counts, by its number."""
        return packed_layers(self.encoder, ids, mask, self.used_layers)

    def mixed(self, layers: dict[int, Tensor], mask: Tensor, tokens: slice = slice(None)) -> Tensor:
        """The weighted sum of the layers, for some of the tokens."""
        total = torch.zeros_like(layers[max(layers)][:, tokens], dtype=torch.float32)
        for number, weight in self.layer_weights.items():
            layer = layers[number]
            if self.is_mixed and self.settings["layer_norm"]:
                layer = _normalized(layer.float(), mask)
            total.add_(layer[:, tokens], alpha=weight)
        return total


def _mix(weights: Weights, transformation: str) -> dict[int, float]:
    """The weight of each layer that has any."""
    count = len(under("scalar_parameters.", weights))
    scalars = torch.cat([weights[f"scalar_parameters.{number}"] for number in range(count)])
    shares = _sparsemax(scalars) if transformation == "sparsemax" else scalars.softmax(0)
    gamma = weights["gamma"].item()
    return {number: gamma * share for number, share in enumerate(shares.tolist()) if share}


def _sparsemax(scalars: Tensor) -> Tensor:
    """The nearest shares that sum to 1 (Martins and Astudillo 2016). Many are exactly 0."""
    descending = scalars.sort(descending=True).values
    counts = torch.arange(1, len(scalars) + 1, device=scalars.device)
    threshold = ((descending.cumsum(0) - 1) / counts).max()
    return (scalars - threshold).clamp(min=0)


def _normalized(layer: Tensor, mask: Tensor) -> Tensor:
    """Each sequence with a mean of 0 and a variance of 1, over all of its numbers."""
    shares = (mask / (mask.sum(1, keepdim=True) * layer.shape[2]))[:, :, None]
    centred = layer - (layer * shares).sum((1, 2), keepdim=True)
    return centred / ((centred.square() * shares).sum((1, 2), keepdim=True) + 1e-12).sqrt()


def _estimator(weights: Weights, settings: dict[str, Any]) -> torch.nn.Sequential:
    """The feed-forward network that gives the score. Every third part was a linear layer."""
    parts: list[torch.nn.Module] = []
    activations = [settings["activations"]] * len(settings["hidden_sizes"])
    for number, activation in enumerate([*activations, settings.get("final_activation")]):
        own = under(f"{3 * number}.", weights)
        linear = torch.nn.Linear(*reversed(own["weight"].shape), device="meta")
        linear.load_state_dict(own, assign=True)
        parts.append(linear)
        if activation:
            parts.append(getattr(torch.nn.modules.activation, activation.title())())
    return torch.nn.Sequential(*parts)
