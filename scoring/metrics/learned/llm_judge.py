"""A language model as the judge, behind any server that speaks OpenAI's chat protocol."""

import os
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from scoring.arrays import Array
from scoring.errors import InputError, about, refuse
from scoring.languages import language_name
from scoring.metrics.corpus import Output
from scoring.metrics.learned.base import LearnedMetric
from scoring.neural.judge_prompt import INSTRUCTIONS
from scoring.neural.runtime import ModelError
from scoring.neural.verdicts import Judge
from scoring.readers.plain import decode


@dataclass(frozen=True)
class LlmJudge(LearnedMetric):
    url: str = ""
    # The name of the environment variable that holds the key, so that no key is ever typed.
    key_variable: str = ""
    prompt: str = ""
    reference: bool = True
    unscored: str = "fail"
    max_tokens: int = 4096
    parallel: int = 4
    timeout: float = 300.0

    name = "llm-judge"
    short_title = "LLM judge"
    needs_reference = False

    def __post_init__(self) -> None:
        super().__post_init__()
        self.require("unscored", "fail", "skip")
        self.require_between("max_tokens", 16, 100_000)
        self.require_between("parallel", 1, 100)
        self.require_between("timeout", 0.1, 3600)
        if not self.model:
            raise InputError("Name the model, as in model=NAME:url=http://localhost:8080/v1.")
        if not self.settings.language:
            raise InputError("Give the target language, which the judge is told.")
        if not self.instructions.strip():
            raise InputError("The prompt is empty.")
        if self.settings.runtime.runs_models:
            host_of(self.url)

    @cached_property
    def instructions(self) -> str:
        template = INSTRUCTIONS
        if self.prompt:
            with about(self.prompt):
                template = "\n".join(decode(self.settings.read_file(self.prompt)).splitlines())
        return template.strip().replace("{language}", language_name(self.settings.language_tag))

    @property
    def model_name(self) -> str:
        return self.model

    def title_details(self) -> list[str]:
        return super().title_details() + ([Path(self.prompt).stem] if self.prompt else [])

    def model_options(self) -> dict[str, object]:
        return {
            "model": self.model,
            "language": self.settings.language_tag,
            "prompt": sha256(self.instructions.encode()).hexdigest()[:12],
            "max_tokens": self.max_tokens,
        }

    def options(self) -> dict[str, object]:
        return {**super().options(), "unscored": self.unscored}

    def identity(self) -> str:
        # Two servers may give one name to different models.
        return super().identity() + self.url

    def load_judge(self) -> Judge:
        from scoring.neural.chat_judge import ChatJudge

        key = os.environ.get(self.key_variable, "").strip()
        if self.key_variable and not (key and key.isascii() and key.isprintable()):
            raise ModelError(f"The variable that key_variable names holds no key for {self.model}.")
        return ChatJudge(
            url=self.url,
            model=self.model,
            key=key,
            instructions=self.instructions,
            parallel=self.parallel,
            timeout=self.timeout,
            max_tokens=self.max_tokens,
            skips_unscored=self.unscored == "skip",
        )

    def statistics(self, prepared: Any, output: Output) -> Array:
        statistics = super().statistics(prepared, output)
        # To leave them out would reward an output that confuses the judge.
        if self.unscored == "fail":
            refuse(
                (
                    f"{place} got no score"
                    for _, place in output.references.flagged(statistics[:, 1] == 0)
                ),
                f"The judge {self.model} was asked three times. Another try asks about these alone;"
                " unscored=skip leaves them out.",
            )
        return statistics

    def counts(self, statistics: Array) -> dict[str, int]:
        unscored = int((statistics[:, 1] == 0).sum())
        return {**super().counts(statistics), "left out, for lack of a score": unscored}


def host_of(url: str) -> str:
    """The host of a judge's address, which must be a plain one."""
    try:
        parts = urlsplit(url)
        is_plain = parts.port != 0 and not (parts.username or parts.password or parts.query)
    except ValueError:
        is_plain = False
    is_plain = is_plain and url.isprintable() and " " not in url
    if not is_plain or parts.scheme not in ("http", "https") or not parts.hostname:
        raise InputError(
            "url must be the server's address, such as http://localhost:8080/v1. A key goes in the"
            " environment variable that key_variable names."
        )
    return parts.hostname
