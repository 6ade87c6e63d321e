"""A language model that judges through the OpenAI-compatible chat protocol."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from multiprocessing.pool import ThreadPool
from threading import Event
from typing import Any

import httpx

from scoring.neural.judge_prompt import REMINDER, as_message, read_score
from scoring.neural.runtime import ModelError
from scoring.neural.verdicts import Case, Verdict

# Seconds before each further try at a server that is busy or away, unless it names others.
PAUSES = (1, 2, 4, 8, 16, 32, 60)
_LONGEST_PAUSE = 120
# If so many segments in a row get no score before any gets one, no more are paid for.
_HOPELESS = 20
_PASSING = (408, 409, 425, 429)
# The server refuses this request, as one that is too long, but may take others.
_OF_THE_REQUEST = (400, 413, 422)
_ONLY_A_SCORE = {
    "type": "json_schema",
    "json_schema": {
        "name": "verdict",
        "strict": True,
        "schema": {
            "type": "object",
            "properties": {"score": {"type": "integer", "minimum": 0, "maximum": 100}},
            "required": ["score"],
            "additionalProperties": False,
        },
    },
}


@dataclass
class ChatJudge:
    """No message of it has the server's address or words, which may quote a key or a reference."""

    url: str
    model: str
    key: str = field(repr=False)
    instructions: str
    parallel: int
    timeout: float
    max_tokens: int
    # Then earlier runs may have left over just those segments that get no score.
    skips_unscored: bool
    _stopped: Event = field(default_factory=Event)
    _refusal: int = 0

    def verdicts(self, cases: Sequence[Case]) -> Iterator[dict[Case, Verdict]]:
        headers = {"Authorization": f"Bearer {self.key}"} if self.key else {}
        # This pool's threads do not hold up an exit, as after Ctrl+C.
        with (
            httpx.Client(headers=headers, timeout=self.timeout) as client,
            ThreadPool(self.parallel) as pool,
        ):
            answers = pool.imap_unordered(lambda case: (case, self._score(client, case)), cases)
            is_patient = self.skips_unscored
            try:
                for count, (case, score) in enumerate(answers, 1):
                    is_patient |= not math.isnan(score)
                    is_last = count == len(cases) and self._refusal
                    if not is_patient and (count == _HOPELESS or is_last):
                        raise self._hopeless(count)
                    yield {case: Verdict(score)}
            finally:
                self._stopped.set()

    def _hopeless(self, count: int) -> ModelError:
        why = f" Its server answered {self._refusal}." if self._refusal else ""
        return ModelError(
            f"The judge {self.model} gave no score for any new segment, of {count} tried.{why}"
            " Check the model, its context's length, the prompt and max_tokens."
        )

    def _score(self, client: httpx.Client, case: Case) -> float:
        """Ask; then remind it of the score; then allow nothing but a score. NaN if all fail."""
        question = [
            {"role": "system", "content": self.instructions},
            {"role": "user", "content": as_message(case)},
        ]
        messages = question
        for options in ({}, {}, {"response_format": _ONLY_A_SCORE}):
            answer, is_whole = self._ask(client, {"messages": messages, **options})
            if is_whole and (score := read_score(answer)) is not None:
                return score
            if messages is question:
                # At temperature 0, the same question would get the same answer.
                messages = [
                    *question,
                    {"role": "assistant", "content": answer or "…"},
                    {"role": "user", "content": REMINDER},
                ]
        return math.nan

    def _ask(self, client: httpx.Client, request: dict[str, Any]) -> tuple[str, bool]:
        """The answer's text, and whether the model got to its end."""
        settings = {"model": self.model, "temperature": 0, "max_completion_tokens": self.max_tokens}
        response = self._post(client, request | settings)
        if response.status_code in _OF_THE_REQUEST:
            self._refusal = response.status_code
            return "", False
        if not response.is_success:
            raise ModelError(
                f"The server of the judge {self.model} answered {response.status_code}. Check its"
                " address, which usually ends in /v1, the model's name and the key."
            )
        try:
            choice = response.json()["choices"][0]
            text = choice["message"]["content"].encode(errors="replace").decode()
            return text, choice.get("finish_reason") != "length"
        except ValueError, LookupError, TypeError, AttributeError:
            return "", False

    def _post(self, client: httpx.Client, request: dict[str, Any]) -> httpx.Response:
        """Send a request, again and again while the server is busy, failing or silent."""
        for pause in (*PAUSES, None):
            try:
                response = client.post(f"{self.url.rstrip('/')}/chat/completions", json=request)
            except httpx.RequestError as error:
                is_slow = isinstance(error, httpx.TimeoutException)
                problem = "did not answer in time" if is_slow else "cannot be reached"
                named = ""
            else:
                if response.status_code not in _PASSING and not response.is_server_error:
                    return response
                problem = f"answered {response.status_code}"
                named = response.headers.get("Retry-After", "")
            if pause is None or self._stopped.wait(_seconds(named, pause)):
                break
        raise ModelError(
            f"The server of the judge {self.model} {problem}, {len(PAUSES) + 1} times in a row."
        )


def _seconds(retry_after: str, otherwise: float) -> float:
    return min(int(retry_after), _LONGEST_PAUSE) if retry_after.isdecimal() else otherwise
