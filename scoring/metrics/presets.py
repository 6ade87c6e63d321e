"""The metrics that well-known campaigns use. The first is the primary one."""

from typing import NamedTuple

from scoring.metrics.contract import Kind


class Preset(NamedTuple):
    title: str
    kind: Kind
    metrics: tuple[str, ...]


# In place of a task's metrics, it says that the task only collects outputs.
NO_METRIC = "none"
# Those of a task that names none.
USUAL_METRICS = {
    Kind.TRANSLATION: ("bleu", "chrf"),
    Kind.CLASSIFICATION: ("accuracy", "f1"),
    Kind.MULTILABEL: ("f1", "f1:average=micro", "jaccard"),
    Kind.TAGGING: ("accuracy", "f1", "mcc"),
    Kind.DETECTION: ("roc-auc", "average-precision"),
    Kind.REGRESSION: ("pearson", "spearman"),
}
PRESETS = {
    "wmt": Preset("WMT", Kind.TRANSLATION, ("bleu", "chrf")),
    "wat": Preset("WAT", Kind.TRANSLATION, ("bleu", "ribes")),
    "ntcir": Preset("NTCIR", Kind.TRANSLATION, ("bleu", "nist", "ribes")),
    "summarization": Preset("Summarization", Kind.TRANSLATION, ("rouge-1", "rouge-2", "rouge-l")),
    "speech-recognition": Preset("Speech recognition", Kind.TRANSLATION, ("wer", "cer")),
    "question-answering": Preset(
        "Question answering", Kind.TRANSLATION, ("exact-match:normalize=squad", "rouge-1")
    ),
    "glue-mnli": Preset("GLUE MNLI", Kind.CLASSIFICATION, ("accuracy",)),
    "glue-qnli": Preset("GLUE QNLI", Kind.CLASSIFICATION, ("accuracy",)),
    "glue-rte": Preset("GLUE RTE", Kind.CLASSIFICATION, ("accuracy",)),
    "glue-sst-2": Preset("GLUE SST-2", Kind.CLASSIFICATION, ("accuracy",)),
    "glue-wnli": Preset("GLUE WNLI", Kind.CLASSIFICATION, ("accuracy",)),
    "glue-mrpc": Preset("GLUE MRPC", Kind.CLASSIFICATION, ("accuracy", "f1:label=1")),
    "glue-qqp": Preset("GLUE QQP", Kind.CLASSIFICATION, ("accuracy", "f1:label=1")),
    "glue-cola": Preset("GLUE CoLA", Kind.CLASSIFICATION, ("mcc",)),
    "glue-sts-b": Preset("GLUE STS-B", Kind.REGRESSION, ("pearson", "spearman")),
}
