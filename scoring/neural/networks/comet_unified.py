"""CometKiwi (Rei et al. 2022) and XCOMET (Guerreiro et al. 2024), which read texts together."""

from collections.abc import Sequence
from itertools import groupby, islice
from typing import NamedTuple

import torch
from torch import Tensor

from scoring.neural.networks.comet_checkpoint import Checkpoint
from scoring.neural.networks.network import Network, Placement
from scoring.neural.networks.pretrained import Encoded
from scoring.neural.runtime import ModelError
from scoring.neural.verdicts import Case, ErrorSpan, Verdict

# XCOMET's tags after "no error", with their penalties.
_PENALTIES = {"minor": 1, "major": 5, "critical": 10}
_WORST_PENALTY = 25
# Its weights of the passes with the source, the reference and both; then that of the penalty.
_SCORE_WEIGHTS = (0.12, 0.33, 0.33)
_TAG_WEIGHTS = (0.1667, 0.3333, 0.5)
_PENALTY_WEIGHT = 0.22


class _Pass(NamedTuple):
    """The answer to one sequence."""

    score: float
    # For each token, the probability of each tag. Only XCOMET has them.
    tags: Tensor


class Unified(Network):
    """An output is read with the source, with the reference, and with both, as far as they go."""

    def __init__(self, checkpoint: Checkpoint, placement: Placement) -> None:
        super().__init__(placement, is_packed=True)
        self.checkpoint = checkpoint
        self.tokenizer = checkpoint.tokenizer
        self.inputs = ["src", "ref"] if checkpoint.tagger else checkpoint.settings["input_segments"]

    def judge(self, cases: Sequence[Case]) -> list[Verdict]:
        texts = list({text: None for case in cases for text in case if text is not None})
        encoded = self.tokenizer.encode(texts, self.checkpoint.longest - 2)
        tokens = dict(zip(texts, encoded, strict=True))
        plans = [
            [self._joined([tokens[text] for text in together]) for together in self._passes(case)]
            for case in cases
        ]
        sequences = [ids for plan in plans for ids, _ in plan]
        answers = iter(self.batcher.run(self._forward, sequences, self.tokenizer.padding))
        verdicts = []
        for case, plan in zip(cases, plans, strict=True):
            passes: list[_Pass] = list(islice(answers, len(plan)))
            if self.checkpoint.tagger:
                verdict = _with_errors(passes, tokens[case.output])
            else:
                verdict = Verdict(sum(each.score for each in passes) / len(passes))
            verdicts.append(verdict._replace(was_cut=any(was_cut for _, was_cut in plan)))
        return verdicts

    def _passes(self, case: Case) -> list[list[str]]:
        """The texts that each pass reads."""
        named = {"src": case.source, "ref": case.reference}
        others = [text for name, text in named.items() if name in self.inputs and text is not None]
        if not others:
            raise ModelError(f"{self.checkpoint.name} reads a reference. Use it as comet.")
        passes = [[case.output, text] for text in others]
        return passes if len(others) == 1 else [*passes, [case.output, *others]]

    def _joined(self, texts: list[Encoded]) -> tuple[list[int], bool]:
        """Texts as one sequence, and whether any of it was cut."""
        first, *others = ([at for at in each.ids if at != self.tokenizer.padding] for each in texts)
        # Each further text starts with a second closing token, in place of its opening one.
        ids = first + [token for other in others for token in first[-1:] + other[1:]]
        longest = self.checkpoint.longest
        return ids[:longest], len(ids) > longest or any(each.was_cut for each in texts)

    def _forward(self, ids: Tensor, mask: Tensor) -> list[_Pass]:
        checkpoint = self.checkpoint
        layers = checkpoint.layers(ids, mask)
        scores = checkpoint.estimator(checkpoint.mixed(layers, mask, slice(1))[:, 0])[:, 0]
        tags = torch.empty(len(ids), 0)
        if checkpoint.tagger:
            words = layers[checkpoint.settings["word_layer"]].float()
            tags = torch.nn.functional.linear(words, **checkpoint.tagger).softmax(2).cpu()
        return list(map(_Pass, scores.tolist(), tags, strict=True))


def _with_errors(passes: list[_Pass], output: Encoded) -> Verdict:
    """XCOMET's verdict: the passes' scores, mixed with a penalty for the errors that they tag."""
    is_single = len(passes) == 1
    length = min(len(output.ids), *(len(each.tags) for each in passes))
    tag_weights = [1.0] if is_single else _TAG_WEIGHTS
    shares = (each.tags[:length] * weight for each, weight in zip(passes, tag_weights, strict=True))
    spans = _spans(torch.stack(list(shares)).sum(0).argmax(1).tolist(), output.offsets)
    penalty = min(_WORST_PENALTY, sum(_PENALTIES[span.severity] for span in spans))
    weights = [sum(_SCORE_WEIGHTS)] if is_single else _SCORE_WEIGHTS
    score = sum(min(1, each.score) * weight for each, weight in zip(passes, weights, strict=True))
    return Verdict(score + _PENALTY_WEIGHT * (1 - penalty / _WORST_PENALTY), spans=spans)


def _spans(tags: list[int], offsets: list[tuple[int, int]]) -> tuple[ErrorSpan, ...]:
    """Each run of tagged tokens, with the severity of its first."""
    spans = []
    for is_error, run in groupby(range(len(tags)), lambda at: tags[at] > 0):
        tokens = list(run)
        first, last = tokens[0], tokens[-1]
        # unbabel-comet drops a run that takes in the closing token, and its score follows that.
        if is_error and last < len(tags) - 1:
            severity = list(_PENALTIES)[tags[first] - 1]
            spans.append(ErrorSpan(offsets[first][0], offsets[last][1], severity))
    return tuple(spans)
