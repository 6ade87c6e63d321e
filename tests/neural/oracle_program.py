"""The official packages, in an environment of their own. A line of JSON in, a line of JSON out."""

import functools
import json
import logging
import os
import sys
import time
import warnings
from pathlib import Path

import bert_score
import comet
import gguf
import pytorch_lightning
import torch
import transformers
import yaml
from comet.models import str2model

DEVICE = sys.argv[1]
GPUS = int(DEVICE == "cuda")


def save_encoder(folder, architecture, tokenizer, **sizes):
    """An encoder with seeded weights, beside a real tokenizer."""
    torch.manual_seed(0)
    words = transformers.AutoTokenizer.from_pretrained(tokenizer)
    words.save_pretrained(folder)
    network = getattr(transformers, architecture)
    config = network.config_class(vocab_size=len(words), pad_token_id=words.pad_token_id, **sizes)
    network(config).save_pretrained(folder)


def save_checkpoint(folder, kind, settings, samples, stated=None, uses_top_layer=False):
    """Have COMET's own class save a model with uneven layer weights and seeded heads.

    The heads are scaled so that the samples' scores spread as a trained model's do.
    """
    torch.manual_seed(1)
    model = str2model[kind](**settings).eval()
    with torch.no_grad():
        if mix := model.layerwise_attention:
            for scalar in mix.scalar_parameters:
                scalar.normal_(0, 0.15)
            if uses_top_layer:
                mix.scalar_parameters[-1].fill_(0.3)
            mix.gamma.fill_(1.3)
        last = [part for part in model.estimator.ff if isinstance(part, torch.nn.Linear)][-1]
        heads = {last: [0.75]}
        if hasattr(model, "hidden2tag"):
            heads[model.hidden2tag] = [1.1, 0.7, 0.6, 0.5][: model.hidden2tag.out_features]
        for head, means in heads.items():
            _spread(model, samples, head, torch.tensor(means))
    path = Path(folder, "checkpoints", "model.ckpt")
    path.parent.mkdir(parents=True)
    trainer = pytorch_lightning.Trainer(logger=False, accelerator="cpu")
    trainer.strategy.connect(model)
    trainer.save_checkpoint(path, weights_only=True)
    text = yaml.safe_dump({**model.hparams, "class_identifier": kind, **(stated or {})})
    Path(folder, "hparams.yaml").write_text(text)


def _spread(model, samples, head, means):
    seen = []
    hook = head.register_forward_hook(lambda *call: seen.append(call[2].flatten(0, -2)))
    for sample in samples:
        model.predict_step(model.prepare_for_inference([sample]))
    hook.remove()
    answers = torch.cat(seen)
    gain = 0.15 / answers.std(0)
    head.weight *= gain[:, None]
    head.bias.copy_(means + (head.bias - answers.mean(0)) * gain)


@functools.lru_cache(1)
def _comet(folder):
    return comet.load_from_checkpoint(f"{folder}/checkpoints/model.ckpt")


def score_comet(folder, samples):
    model = _comet(folder)
    # As `comet-score` does.
    model.set_embedding_cache()
    started = time.perf_counter()
    result = model.predict(samples, gpus=GPUS, progress_bar=False)
    seconds = time.perf_counter() - started
    spans = result.get("metadata", {}).get("error_spans", [])
    return {
        "scores": result.scores,
        "spans": [[[s["start"], s["end"], s["severity"]] for s in own] for own in spans],
        "seconds": seconds,
    }


@functools.lru_cache(1)
def _bertscore(**options):
    return bert_score.BERTScorer(**options, device=DEVICE)


def score_bertscore(outputs, references, **options):
    scorer = _bertscore(**options)
    started = time.perf_counter()
    precision, recall, f = (each.tolist() for each in scorer.score(outputs, references))
    seconds = time.perf_counter() - started
    return {"precision": precision, "recall": recall, "scores": f, "seconds": seconds}


@functools.lru_cache(1)
def _metricx(folder, tokenizer):
    model = transformers.MT5ForConditionalGeneration.from_pretrained(folder).to(DEVICE).eval()
    return model, transformers.AutoTokenizer.from_pretrained(tokenizer)


@torch.no_grad()
def score_metricx(folder, tokenizer, samples):
    """MetricX has no package. This is its published recipe: a whole mT5, a segment at a time."""
    model, words = _metricx(folder, tokenizer)
    started = time.perf_counter()
    scores = []
    for sample in samples:
        text = f"source: {sample['src']} candidate: {sample['mt']}"
        if "ref" in sample:
            text += f" reference: {sample['ref']}"
        ids = torch.tensor([words(text, max_length=1536, truncation=True).input_ids[:-1]])
        ids = ids.to(DEVICE)
        logits = model(ids, decoder_input_ids=torch.zeros_like(ids[:, :1])).logits
        scores.append(logits[0, 0, 250089].clamp(0, 25).item())
    return {"scores": scores, "seconds": time.perf_counter() - started}


def save_metricx(folder, **sizes):
    """An mT5 with seeded weights, laid out as MetricX is."""
    torch.manual_seed(2)
    config = transformers.MT5Config(tie_word_embeddings=False, **sizes)
    model = transformers.MT5ForConditionalGeneration(config).eval()
    with torch.no_grad():
        # Along the state that the decoder ends in, so that scores are not all clamped to 0.
        ids = torch.tensor([[5, 6, 7]])
        state = model(ids, decoder_input_ids=ids[:, :1] * 0, output_hidden_states=True)
        last = state.decoder_hidden_states[-1][0, 0]
        model.lm_head.weight[250089] = 12 * last / last.square().sum()
    # Pickled, as Google's are.
    model.save_pretrained(folder, safe_serialization=False)
    config.architectures = ["MT5ForRegression"]
    config.save_pretrained(folder)


def save_gguf(model, path):
    """Write a model of Llama's design, with a byte-level tokenizer, as llama.cpp reads it."""
    config = transformers.AutoConfig.from_pretrained(model)
    words = transformers.AutoTokenizer.from_pretrained(model)
    file = gguf.GGUFWriter(path, "llama")
    file.add_block_count(config.num_hidden_layers)
    file.add_context_length(config.max_position_embeddings)
    file.add_embedding_length(config.hidden_size)
    file.add_feed_forward_length(config.intermediate_size)
    file.add_head_count(config.num_attention_heads)
    file.add_head_count_kv(config.num_key_value_heads)
    file.add_layer_norm_rms_eps(config.rms_norm_eps)
    file.add_rope_freq_base(config.rope_theta)
    file.add_tokenizer_model("gpt2")
    file.add_tokenizer_pre("smollm")
    file.add_token_list(words.convert_ids_to_tokens(range(len(words))))
    kinds = (gguf.TokenType.NORMAL, gguf.TokenType.CONTROL)
    file.add_token_types([kinds[at in words.added_tokens_decoder] for at in range(len(words))])
    merges = json.loads(words.backend_tokenizer.to_str())["model"]["merges"]
    file.add_token_merges([" ".join(pair) for pair in merges])
    file.add_bos_token_id(words.bos_token_id)
    file.add_eos_token_id(words.eos_token_id)
    file.add_chat_template(words.chat_template)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config.num_hidden_layers)
    for name, weight in transformers.AutoModelForCausalLM.from_pretrained(model).named_parameters():
        if name.endswith(("q_proj.weight", "k_proj.weight")):
            # llama.cpp rotates neighbouring numbers, where transformers pairs a head's halves.
            halves = weight.unflatten(0, (-1, 2, config.head_dim // 2))
            weight = halves.transpose(1, 2).reshape(weight.shape)
        stored = weight.detach() if weight.dim() == 1 else weight.detach().half()
        file.add_tensor(names.get_name(name, [".weight"]), stored.numpy())
    file.write_header_to_file()
    file.write_kv_data_to_file()
    file.write_tensors_to_file()
    file.close()


def token_ids(tokenizer, texts, as_bertscore=False):
    words = transformers.AutoTokenizer.from_pretrained(tokenizer, use_fast=not as_bertscore)
    if as_bertscore:
        return [bert_score.utils.sent_encode(words, text) for text in texts]
    return words(texts, truncation=True, max_length=510).input_ids


def main():
    # The packages print as they like.
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    logging.disable(logging.WARNING)
    warnings.simplefilter("ignore")
    for line in sys.stdin:
        name, arguments = json.loads(line)
        print(json.dumps(globals()[name](**arguments)), file=answers, flush=True)


if __name__ == "__main__":
    main()
