"""The metrics whose model runs in this process: the COMET family, MetricX and BERTScore."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from importlib.util import find_spec
from typing import Any, ClassVar

from scoring.errors import InputError
from scoring.metrics.corpus import Output
from scoring.metrics.learned.base import LearnedMetric
from scoring.metrics.scale import Scale
from scoring.neural import bertscore_models
from scoring.neural.model_files import SETTINGS, TOKENIZER, Model, find_model, short_name
from scoring.neural.runtime import ModelError
from scoring.neural.verdicts import ErrorSpan, Judge


@dataclass(frozen=True)
class NetworkMetric(LearnedMetric):
    precision: str = "fp32"

    # The options that name a hub id or a folder.
    located_by: ClassVar[tuple[str, ...]] = ("model",)

    def __post_init__(self) -> None:
        super().__post_init__()
        self.require("precision", "fp32", "bf16")
        if self.settings.runtime.runs_models:
            require_extra()

    def locations(self) -> dict[str, str]:
        """By option, the hub ids and folders that it reads."""
        return {option: getattr(self, option) or self.usual_model for option in self.located_by}

    @cached_property
    def models(self) -> dict[str, Model]:
        """The same, each at the revision that it has now."""
        return {
            option: find_model(location, [*SETTINGS, *TOKENIZER])
            if option == "tokenizer"
            else find_model(location)
            for option, location in self.locations().items()
        }

    def title_details(self) -> list[str]:
        return super().title_details() + ([] if self.precision == "fp32" else [self.precision])

    def model_options(self) -> dict[str, object]:
        if self.settings.runtime.runs_models:
            names = {option: str(model) for option, model in self.models.items()}
        else:
            names = {option: short_name(location) for option, location in self.locations().items()}
        return {**names, "precision": self.precision}

    def _load(self, build: Callable[..., Any], *arguments: Hashable) -> Judge:
        from scoring.neural.networks.loading import load

        runtime = self.settings.runtime
        model = self.models["model"]
        return load(build, model, *arguments, precision=self.precision, runtime=runtime)


def require_extra() -> None:
    """Refuse, with what to install, unless networks can run here."""
    if not all(map(find_spec, ("torch", "transformers", "huggingface_hub"))):
        raise ModelError(
            "It needs the extra neural. In mtboard's folder, run: pip install '.[neural]'"
        )


@dataclass(frozen=True)
class Comet(NetworkMetric):
    name = "comet"
    short_title = "COMET"
    default_model = "Unbabel/wmt22-comet-da"
    scale = Scale.ABOUT_FRACTION

    def load_judge(self) -> Judge:
        from scoring.neural.networks.comet import build_comet

        return self._load(build_comet)


@dataclass(frozen=True)
class CometKiwi(Comet):
    name = "cometkiwi"
    short_title = "CometKiwi"
    default_model = "Unbabel/wmt22-cometkiwi-da"
    needs_reference = False
    licence = "gated, and for non-commercial use only"


@dataclass(frozen=True)
class XComet(Comet):
    reference: bool = True

    name = "xcomet"
    short_title = "XCOMET"
    default_model = "Unbabel/XCOMET-XL"
    needs_reference = False
    marks_errors = True
    licence = CometKiwi.licence

    def error_spans(self, prepared: Any, output: Output) -> list[list[ErrorSpan]]:
        return [list(verdict.spans) for verdict in self.verdicts(output)]


@dataclass(frozen=True)
class MetricX(NetworkMetric):
    tokenizer: str = "google/mt5-xl"
    reference: bool = True

    name = "metricx"
    short_title = "MetricX"
    default_model = "google/metricx-24-hybrid-large-v2p6"
    needs_reference = False
    higher_is_better = False
    located_by = ("model", "tokenizer")
    scale = Scale.PENALTY
    worst = 25.0

    def __post_init__(self) -> None:
        super().__post_init__()
        if "metricx-23" in self.model_name:
            raise InputError("MetricX-23 reads its texts in another form. Use a MetricX-24 model.")

    def load_judge(self) -> Judge:
        from scoring.neural.networks import metricx

        return self._load(metricx.MetricX, self.models["tokenizer"])


@dataclass(frozen=True)
class BertScore(NetworkMetric):
    # Below 0: the one that BERTScore's authors chose for the model.
    layer: int = -1
    measure: str = "f"

    name = "bertscore"
    short_title = "BERTScore"
    scale = Scale.FRACTION
    needs_source = False

    def __post_init__(self) -> None:
        super().__post_init__()
        self.require("measure", "f", "precision", "recall")
        if not self.model and not self.settings.language:
            raise InputError("Give the target language, which picks its model, or model=.")
        if self.used_layer is None:
            raise InputError(f"No layer is known for {self.model_name}. Give layer=.")

    @property
    def usual_model(self) -> str:
        return bertscore_models.usual_model(self.settings.language)

    def title_details(self) -> list[str]:
        details = super().title_details()
        if self.used_layer != bertscore_models.usual_layer(self.model_name):
            details.append(f"layer {self.layer}")
        return details + ([] if self.measure == "f" else [self.measure])

    @property
    def used_layer(self) -> int | None:
        if self.layer >= 0:
            return self.layer
        return bertscore_models.usual_layer(self.model_name)

    def model_options(self) -> dict[str, object]:
        return {**super().model_options(), "layer": self.used_layer, "measure": self.measure}

    def over_references(self, scores: Sequence[float]) -> float:
        return max(scores)

    def load_judge(self) -> Judge:
        from scoring.neural.networks import bertscore

        return self._load(bertscore.BertScore, self.used_layer, self.measure)
