"""Read weights, settings and tokenizers. Nothing in a model's files is ever run."""

import pickle
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import safetensors.torch
import tokenizers
import torch
import transformers
from torch import Tensor

from scoring.neural.model_files import (
    PICKLED_WEIGHTS,
    SAFE_WEIGHTS,
    SETTINGS,
    TOKENIZER,
    Model,
    files_in,
)
from scoring.neural.networks.batches import is_out_of_memory
from scoring.neural.networks.network import Placement
from scoring.neural.runtime import ModelError

Weights = dict[str, Tensor]


@contextmanager
def reading(model: Model) -> Iterator[None]:
    """Read a model's files quietly. Any fault in them becomes a message that names the model."""
    verbosity = transformers.logging.get_verbosity()
    had_bars = transformers.logging.is_progress_bar_enabled()
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        yield
    except pickle.UnpicklingError:
        raise ModelError(
            f"{model.name} is not loaded: its checkpoint is damaged, or holds more than weights and"
            " plain settings, and so could run code."
        ) from None
    except Exception as error:
        if isinstance(error, ModelError) or is_out_of_memory(error):
            raise
        # Each library has errors of its own for a file that is cut short or of another kind.
        raise ModelError(
            f"{model.name} cannot be loaded: its files are damaged, incomplete or of another kind"
            f" of model ({type(error).__name__})."
        ) from error
    finally:
        transformers.logging.set_verbosity(verbosity)
        if had_bars:
            transformers.logging.enable_progress_bar()


def read_pickled(path: Path) -> dict[str, Any]:
    return dict(torch.load(path, map_location="cpu", weights_only=True))


def read_weights(folder: Path) -> Weights:
    """All weights of a folder in transformers' layout."""
    weights: Weights = {}
    for path in files_in(folder, SAFE_WEIGHTS) or files_in(folder, PICKLED_WEIGHTS):
        if path.suffix == ".safetensors":
            weights |= safetensors.torch.load_file(path)
        elif path.suffix == ".bin":
            weights |= read_pickled(path)
    return weights


def convert(weights: Weights, dtype: torch.dtype) -> None:
    """Change their precision one by one, so that memory never holds all of them twice."""
    for name in weights:
        if weights[name].is_floating_point():
            weights[name] = weights[name].to(dtype)


def under(prefix: str, weights: Weights) -> Weights:
    """The weights whose names start so, by the rest of their names."""
    return {
        name.removeprefix(prefix): tensor
        for name, tensor in weights.items()
        if name.startswith(prefix)
    }


def build_encoder(
    architecture: Any, folder: Path | None, placement: Placement, **options: Any
) -> Any:
    """One of transformers' networks, from a folder or else from a `state_dict`."""
    encoder, report = architecture.from_pretrained(
        folder, dtype=placement.dtype, output_loading_info=True, **options
    )
    # transformers would fill the gaps with random numbers. No metric uses these two parts.
    missing = [
        name
        for name in report["missing_keys"]
        if not name.startswith(("pooler.", "decoder.")) and "dropout" not in name
    ]
    if missing:
        raise KeyError(missing[0])
    return encoder.to(placement.device).eval()


class Encoded(NamedTuple):
    """A text as tokens, with the special ones around it."""

    ids: list[int]
    was_cut: bool
    # For each token, its start and end in the text.
    offsets: list[tuple[int, int]]


class Tokenizer:
    def __init__(self, model: Model, placement: Placement) -> None:
        self.folder = folder = model.fetch([*SETTINGS, *TOKENIZER], placement.progress)
        # Without them, transformers makes up a tokenizer that knows no word.
        if not files_in(folder, ("tokenizer.json", "vocab.*", "*.model")):
            raise ModelError(f"{model.name} has no tokenizer's files.")
        with reading(model):
            self.inner = transformers.AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
            self._restore_spacing()
        self.padding: int = self.inner.pad_token_id or 0

    def _restore_spacing(self) -> None:
        """Treat spaces as transformers 4 did, with which the official tools run.

        Version 5 always drops those that end a text, where a model may have a token for them.
        """
        own = self.inner.backend_tokenizer
        if not isinstance(own.model, tokenizers.models.Unigram):
            return
        if (path := self.folder / "tokenizer.json").is_file():
            stated = tokenizers.Tokenizer.from_file(str(path))
            own.normalizer, own.pre_tokenizer = stated.normalizer, stated.pre_tokenizer
        else:
            single_spaces = tokenizers.normalizers.Replace(tokenizers.Regex(" {2,}"), " ")
            steps = [*filter(None, [own.normalizer]), single_spaces]
            own.normalizer = tokenizers.normalizers.Sequence(steps)
            own.pre_tokenizer = tokenizers.pre_tokenizers.Metaspace()

    def encode(self, texts: Sequence[str], longest: int) -> list[Encoded]:
        """Each text with `longest` tokens at most. What is cut off is the end of its words."""
        if not texts:
            return []
        encoded = self.inner(
            list(texts), truncation=True, max_length=longest, return_attention_mask=False
        )
        return [
            Encoded(each.ids, bool(each.overflowing), each.offsets) for each in encoded.encodings
        ]
