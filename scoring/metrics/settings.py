"""What all metrics of one test set have in common."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from scoring.arrays import Array
from scoring.errors import InputError
from scoring.neural.runtime import Runtime
from scoring.tokenizers.standard import Tokenizer


def read_local_file(path: str) -> bytes:
    try:
        return Path(path).expanduser().read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None


@dataclass(frozen=True)
class Settings:
    language: str = ""
    tokenizer: Tokenizer = field(default_factory=Tokenizer)
    nfc: bool = False
    labels: tuple[str, ...] = ()
    # As in sacrebleu's signatures: a number, or "var" when some segments have fewer.
    reference_count: str = "1"
    # Opens a file that an option names. A server passes one that knows only the task's own files.
    read_file: Callable[[str], bytes] = field(default=read_local_file, compare=False)
    # The language's ISO 15924 script, if it is one that needs a tokenizer of its own.
    script: str = ""
    # True where 13a was not asked for, but is all that the language, or the lack of one, gave.
    assumes_spaces: bool = False
    # Words with this gold tag are not scored.
    unlabelled: str | None = None
    # The language as it was given, with any script or region.
    language_tag: str = ""
    runtime: Runtime = field(default_factory=Runtime, compare=False)
    # Whether each segment has a reference, if only some do and the metric needs one.
    covered: Array | None = field(default=None, compare=False, repr=False)

    @property
    def lowercase(self) -> bool:
        return self.tokenizer.lowercase
