"""Run an encoder on a batch's tokens laid end to end, so that padding costs next to nothing.

Only attention needs to know where a sequence ends, and it is a small part of the work.
"""

from collections.abc import Iterable
from typing import Any, NamedTuple

import torch
import transformers
from torch import Tensor

# By model type, whether it counts positions from after its padding id, as RoBERTa does.
PACKABLE = {"bert": False, "roberta": True, "xlm-roberta": True, "xlm-roberta-xl": True}
# Such an encoder is built with this as its `attn_implementation`.
ATTENTION = "mtboard_packed"


class _Rows(NamedTuple):
    """How to get from tokens laid end to end to a row for each sequence, and back."""

    mask: Tensor
    # For each place in the rows, a token. Padding repeats its row's last.
    tokens: Tensor
    # For each token, its place in the rows.
    places: Tensor


def packed_layers(
    encoder: Any, ids: Tensor, mask: Tensor, numbers: Iterable[int]
) -> dict[int, Tensor]:
    """The output of these layers, with a row for each sequence. Layer 0 is the embeddings."""
    flat = mask.flatten()
    rows = _Rows(mask, tokens=(flat.cumsum(0) - 1).view_as(mask), places=flat.nonzero()[:, 0])
    positions = mask.cumsum(1) - 1
    if PACKABLE[encoder.config.model_type]:
        is_word = ids != encoder.config.pad_token_id
        positions = is_word.cumsum(1) * is_word + encoder.config.pad_token_id
    ids, positions = (each.flatten()[rows.places][None] for each in (ids, positions))
    answer = encoder(
        input_ids=ids,
        position_ids=positions,
        token_type_ids=torch.zeros_like(ids),
        output_hidden_states=True,
        rows=rows,
    )
    return {number: answer.hidden_states[number][0][rows.tokens] for number in numbers}


def _attend(
    module: Any, query: Tensor, key: Tensor, value: Tensor, *_: Any, rows: _Rows, **__: Any
) -> tuple[Tensor, None]:
    """Attention within each sequence. What comes in is 1 × heads × tokens × a head's width."""
    in_rows = (each[0].transpose(0, 1)[rows.tokens].transpose(1, 2) for each in (query, key, value))
    attended = torch.nn.functional.scaled_dot_product_attention(*in_rows, rows.mask[:, None, None])
    return attended.transpose(1, 2).flatten(0, 1)[rows.places][None], None


transformers.AttentionInterface.register(ATTENTION, _attend)
