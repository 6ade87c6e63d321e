"""The models and layers that BERTScore's authors chose (Zhang et al. 2020; bert-score 0.3.13)."""

_BY_LANGUAGE = {
    "en": "FacebookAI/roberta-large",
    "tr": "dbmdz/bert-base-turkish-cased",
    "zh": "google-bert/bert-base-chinese",
}
_MULTILINGUAL = "google-bert/bert-base-multilingual-cased"
_LAYERS = (
    "albert-base-v1:10 albert-base-v2:9 albert-large-v1:17 albert-large-v2:14 albert-xlarge-v1:16 "
    "albert-xlarge-v2:13 albert-xxlarge-v1:8 albert-xxlarge-v2:8 bart-base:6 bart-large:10 "
    "bart-large-cnn:10 bart-large-mnli:11 bart-large-xsum:9 bert-base-cased-finetuned-mrpc:9 "
    "bert-base-chinese:8 bert-base-multilingual-cased:9 bert-base-turkish-cased:10 "
    "bert-base-uncased:9 bert-base-uncased-embedding-relative-key:4 "
    "bert-base-uncased-embedding-relative-key-query:7 bert-large-uncased:18 "
    "bert-large-uncased-whole-word-masking-embedding-relative-key-query:19 "
    "bert_uncased_l-10_h-128_a-2:8 bert_uncased_l-10_h-256_a-4:8 bert_uncased_l-10_h-512_a-8:9 "
    "bert_uncased_l-10_h-768_a-12:8 bert_uncased_l-12_h-128_a-2:10 bert_uncased_l-12_h-256_a-4:11 "
    "bert_uncased_l-12_h-512_a-8:10 bert_uncased_l-12_h-768_a-12:9 bert_uncased_l-2_h-128_a-2:1 "
    "bert_uncased_l-2_h-256_a-4:1 bert_uncased_l-2_h-512_a-8:1 bert_uncased_l-2_h-768_a-12:2 "
    "bert_uncased_l-4_h-128_a-2:3 bert_uncased_l-4_h-256_a-4:3 bert_uncased_l-4_h-512_a-8:3 "
    "bert_uncased_l-4_h-768_a-12:3 bert_uncased_l-6_h-128_a-2:5 bert_uncased_l-6_h-256_a-4:5 "
    "bert_uncased_l-6_h-512_a-8:5 bert_uncased_l-6_h-768_a-12:5 bert_uncased_l-8_h-128_a-2:7 "
    "bert_uncased_l-8_h-256_a-4:7 bert_uncased_l-8_h-512_a-8:6 bert_uncased_l-8_h-768_a-12:7 "
    "bertweet-base:9 bigbird-base-trivia-itc:8 bigbird-roberta-base:10 bigbird-roberta-large:14 "
    "blenderbot-400m-distill:2 blenderbot_small-90m:7 bort:0 byt5-base:17 byt5-large:30 "
    "byt5-small:1 conv-bert-base:10 conv-bert-medium-small:9 conv-bert-small:10 deberta-base:9 "
    "deberta-base-mnli:9 deberta-large:16 deberta-large-mnli:18 deberta-v2-xlarge:10 "
    "deberta-v2-xlarge-mnli:17 deberta-v2-xxlarge:21 deberta-v2-xxlarge-mnli:22 deberta-v3-base:9 "
    "deberta-v3-large:12 deberta-v3-large-mnli:18 deberta-v3-small:4 deberta-v3-xsmall:10 "
    "deberta-xlarge:18 deberta-xlarge-mnli:40 distilbert-base-multilingual-cased:5 "
    "distilbert-base-turkish-cased:4 distilbert-base-uncased:5 "
    "distilbert-base-uncased-distilled-squad:4 distilroberta-base:5 electra-base-discriminator:9 "
    "electra-base-generator:10 electra-large-discriminator:14 electra-large-generator:18 "
    "electra-small-discriminator:11 electra-small-generator:9 finbert:10 led-base-16384:6 "
    "longformer-base-4096:7 longformer-large-4096:14 longformer-large-4096-finetuned-triviaqa:14 "
    "mbart-large-50:12 mbart-large-50-many-to-many-mmt:12 mbart-large-50-one-to-many-mmt:12 "
    "mbart-large-cc25:12 mbart-large-en-ro:12 mdeberta-v3-base:10 mpnet-base:8 mt5-base:11 "
    "mt5-large:19 mt5-small:8 mt5-xl:24 pegasus-large:8 pegasus-xsum:11 pegasus_paraphrase:15 "
    "prophetnet-large-uncased:4 prophetnet-large-uncased-cnndm:7 roberta-base:10 "
    "roberta-base-openai-detector:7 roberta-large:17 roberta-large-mnli:19 "
    "roberta-large-openai-detector:15 scibert_basevocab_uncased:9 scibert_scivocab_cased:9 "
    "scibert_scivocab_uncased:8 spanbert-base-cased:8 spanbert-large-cased:17 squeezebert-mnli:9 "
    "squeezebert-mnli-headless:9 squeezebert-uncased:9 sup-simcse-bert-base-uncased:10 "
    "sup-simcse-bert-large-uncased:18 sup-simcse-roberta-base:10 sup-simcse-roberta-large:16 "
    "t5-base:11 t5-large:23 t5-small:6 t5_paraphrase_paws:12 t5_paraphraser:11 tiny-mbart:2 "
    "unsup-simcse-bert-base-uncased:10 unsup-simcse-bert-large-uncased:18 "
    "unsup-simcse-roberta-base:8 unsup-simcse-roberta-large:13 xlm-mlm-100-1280:10 "
    "xlm-mlm-en-2048:6 xlm-roberta-base:9 xlm-roberta-large:17 xlnet-base-cased:5 "
    "xlnet-large-cased:7 xprophetnet-large-wiki100-cased:7 "
)


def usual_model(language: str) -> str:
    return _BY_LANGUAGE.get(language, _MULTILINGUAL)


def usual_layer(model: str) -> int | None:
    """The layer that agrees best with human judgments, for a model with or without its owner."""
    layers = dict(pair.split(":") for pair in _LAYERS.split())
    layer = layers.get(model.rpartition("/")[2].lower())
    return int(layer) if layer else None
