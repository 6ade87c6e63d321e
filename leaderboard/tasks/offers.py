"""The models and judges that the site's operator lets organizers pick.

An organizer names one as `METRIC:model=NAME`. Its folder, address and key reach workers alone.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache

from django.conf import settings

from scoring.errors import InputError, about, quoted
from scoring.metrics.learned.base import LearnedMetric
from scoring.metrics.learned.llm_judge import LlmJudge, host_of
from scoring.metrics.learned.networks import NetworkMetric, require_extra
from scoring.metrics.registry import create_metric, look_up, split_metrics
from scoring.metrics.settings import Settings
from scoring.metrics.specs import join_spec, metric_name, typed_options
from scoring.neural.model_files import short_name
from scoring.neural.runtime import Runtime

# For every scorer but the one that a job on the models queue makes.
WITHOUT_MODELS = Runtime(runs_models=False)
_OPERATORS_OPTIONS = ("tokenizer", "url", "key_variable", "parallel", "timeout")
_OWN_MACHINE = ("localhost", "127.0.0.1", "::1")


@dataclass(frozen=True)
class Offer:
    # As the operator wrote it.
    entry: str

    @property
    def metric(self) -> type[LearnedMetric]:
        metric, _ = look_up(self.entry)
        assert issubclass(metric, LearnedMetric)
        return metric

    @property
    def name(self) -> str:
        """The metric with its model, which no other offer has."""
        return _name_of(self.entry)

    @property
    def spec(self) -> str:
        """What a tick in the task's form adds to its metrics."""
        public = [(key, value) for key, value in _options(self.entry) if not _is_private(key)]
        return join_spec(self.name, public)

    def for_worker(self, spec: str) -> str:
        """An organizer's spec with the operator's model, address and key."""
        own = [(key, value) for key, value in _options(spec) if not _is_private(key)]
        private = [(key, value) for key, value in _options(self.entry) if _is_private(key)]
        return join_spec(metric_name(spec), [*private, *own])

    @property
    def label(self) -> str:
        """What the form says of it."""
        metric = self.metric
        title = metric.short_title
        model = _model_of(self.entry)
        if issubclass(metric, LlmJudge):
            host = host_of(dict(_options(self.entry)).get("url", ""))
            if host in _OWN_MACHINE:
                return f"{title} ({model}), on the worker's own machine"
            return f"{title} ({model}). It sends the source, references and outputs to {host}."
        if model:
            return f"{title} ({model})"
        notes = [metric.default_model or "the usual model for the language", metric.licence]
        return f"{title} ({'; '.join(filter(None, notes))})"


def _options(spec: str) -> list[tuple[str, str]]:
    return [(key, value or "") for key, value in typed_options(spec)]


def _is_private(option: str) -> bool:
    return option == "model" or option in _OPERATORS_OPTIONS


def is_learned(spec: str) -> bool:
    """Whether it asks a model. A task may still name a plug-in that is no longer installed."""
    try:
        return issubclass(look_up(spec)[0], LearnedMetric)
    except InputError:
        return False


def _model_of(spec: str) -> str:
    """The public name of a spec's model; empty for the metric's own."""
    metric, _ = look_up(spec)
    model = dict(_options(spec)).get("model", "")
    if issubclass(metric, NetworkMetric):
        # Twice, so that a folder with a well-known model's name stands for that model.
        model = model and short_name(short_name(model))
        return "" if model == metric.default_model else model
    return model


def _name_of(spec: str) -> str:
    model = _model_of(spec)
    return join_spec(metric_name(spec), [("model", model)] if model else [])


def offers() -> dict[str, Offer]:
    """All that the site offers, by name."""
    return _parse(settings.MODELS)


@cache
def _parse(text: str) -> dict[str, Offer]:
    offered: dict[str, Offer] = {}
    # Any prompt will do for a check: it is among each task's own files.
    check = Settings("de", language_tag="de", read_file=str.encode, runtime=WITHOUT_MODELS)
    with about("LEADERBOARD_MODELS"):
        for entry in [] if text.lower() == "none" else split_metrics(text):
            if not is_learned(entry):
                raise InputError(f"{metric_name(entry)} has no model, and needs no entry.")
            if isinstance(metric := create_metric(entry, check), LlmJudge):
                host_of(metric.url)
            offer = Offer(entry)
            if offered.setdefault(offer.name, offer) is not offer:
                raise InputError(f"{offer.name} is there twice. Give the models distinct names.")
    return offered


def name_of_offer(spec: str) -> str | None:
    """The offer that a spec asks for, whether or not there is one; None if it needs no model."""
    return _name_of(spec) if is_learned(spec) else None


def offer_for(spec: str) -> Offer:
    """The offer behind one of a task's metrics. Refuses what organizers may not choose."""
    options = _options(spec)
    if typed := [key for key, _ in options if key in _OPERATORS_OPTIONS]:
        raise InputError(f"{metric_name(spec)}: Only the site's operator can set {typed[0]}.")
    model = dict(options).get("model", "")
    offer = offers().get(_name_of(spec))
    if offer is None or model not in ("", *_spellings(offer)):
        known = ", ".join(offers()) or "none"
        raise InputError(
            f"This site does not offer {quoted(spec, 100)}. Its operator lists the models in"
            f" LEADERBOARD_MODELS, which has: {known}."
        )
    return offer


def _spellings(offer: Offer) -> list[str]:
    """Its model's name, with and without the owner. A path or a revision is not among them."""
    model = _model_of(offer.entry) or offer.metric.default_model
    return [model, model.rpartition("/")[2]]


def require_offered(specs: Iterable[str]) -> None:
    """Refuse metrics whose models are not offered, or that no worker could run."""
    for spec in filter(is_learned, specs):
        # With Redis, workers may be on other machines, and have the extra there.
        if issubclass(offer_for(spec).metric, NetworkMetric) and not settings.REDIS_URL:
            with about(spec):
                require_extra()
