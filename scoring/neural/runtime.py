"""Where models run, where their verdicts are kept, and who hears how far they are."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from scoring.errors import InputError, quoted
from scoring.neural.caches import Cache, MemoryCache

DEVICES = ("auto", "cpu", "cuda")


class ModelError(InputError):
    """A model cannot be had or run, whatever the output."""


class Step(NamedTuple):
    """What is being done, such as "Scoring with COMET"."""

    title: str
    # How much of it is done, from 0 to 1, if that is known.
    share: float | None = None
    seconds_left: float | None = None


def _ignore(step: Step) -> None:
    pass


@dataclass(frozen=True, eq=False)
class Runtime:
    """All about running a model that does not change its scores."""

    device: str = "auto"
    cache: Cache = field(default_factory=MemoryCache)
    # During a download, it is called from other threads.
    progress: Callable[[Step], None] = _ignore
    # How often batches are halved from the start, for a machine that is short of memory.
    halvings: int = 0
    # False where metrics are only described, as in a web process. No model is then looked for.
    runs_models: bool = True

    def __post_init__(self) -> None:
        if self.device not in DEVICES:
            raise InputError(f"Unknown device {quoted(self.device)}. Use {', '.join(DEVICES)}.")
