"""Find a model's files: in a folder, or on the Hugging Face Hub."""

import hashlib
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from scoring.neural.runtime import ModelError, Step

# No Python file is among them: a model's own code is never fetched or run.
SETTINGS = ("config.json", "hparams.yaml")
TOKENIZER = ("*token*.json", "vocab.*", "merges.txt", "*.model", "bpe.codes")
CHECKPOINT = ("checkpoints/model.ckpt",)
SAFE_WEIGHTS = ("model*.safetensors", "model.safetensors.index.json")
PICKLED_WEIGHTS = ("pytorch_model*.bin", "pytorch_model.bin.index.json")
WHOLE_MODEL = (*SETTINGS, *TOKENIZER, *CHECKPOINT, *SAFE_WEIGHTS, *PICKLED_WEIGHTS)

# The Hub's oldest models are often named without their owner.
_OWNERS = {
    "albert-": "albert",
    "bert-": "google-bert",
    "distil": "distilbert",
    "roberta-base-openai": "openai-community",
    "roberta-large-openai": "openai-community",
    "roberta-": "FacebookAI",
    "t5-": "google-t5",
    "xlm-": "FacebookAI",
    "xlnet-": "xlnet",
    "metricx-": "google",
    "mt5-": "google",
    "wmt2": "Unbabel",
    "XCOMET-": "Unbabel",
}
_HUB_ID = re.compile(r"\w[\w.-]*(/\w[\w.-]*)?")
_LONGEST_TIMEOUT = 86_400


class ChangedModelError(ModelError):
    """A folder no longer holds the revision that is asked for."""


@dataclass(frozen=True)
class Model:
    """One revision of a model. Its files need not be here yet."""

    # A hub id, or a folder's last name: a signature must not tell a machine's paths.
    name: str
    # The Hub's commit, or a digest of the folder's files.
    revision: str
    folder: Path | None = None

    def __str__(self) -> str:
        return f"{self.name}@{self.revision}"

    def fetch(self, patterns: Sequence[str], progress: Callable[[Step], None]) -> Path:
        """The folder that has its files of these kinds, as far as it has any."""
        if self.folder:
            return self.folder
        with _hub(self.name) as hub:
            return Path(
                hub.snapshot_download(
                    self.name,
                    revision=self.revision,
                    allow_patterns=list(patterns),
                    tqdm_class=_reporting_bar(f"Downloading {self.name}", progress),
                )
            )

    def fetch_weights(self, progress: Callable[[Step], None]) -> Path:
        """As `fetch`, for a model in transformers' layout. Many have their weights twice."""
        folder = self.fetch([*SETTINGS, *SAFE_WEIGHTS], progress)
        if not files_in(folder, SAFE_WEIGHTS):
            self.fetch(PICKLED_WEIGHTS, progress)
        if not (folder / "config.json").is_file():
            raise ModelError(f"{self.name} has no config.json, so it is not a model of this kind.")
        return folder


def files_in(folder: Path, patterns: Sequence[str]) -> list[Path]:
    return sorted({path for each in patterns for path in folder.glob(each) if path.is_file()})


def split_revision(location: str) -> tuple[str, str]:
    """A hub id or a folder, and what follows its `@`, if anything."""
    named = re.fullmatch(r"(.+)@([\w.-]+)", location)
    return (named[1], named[2]) if named else (location, "")


def short_name(location: str) -> str:
    """What a model is called in titles and signatures. It asks neither the disk nor the Hub."""
    place, _ = split_revision(location)
    return _with_owner(place) if _HUB_ID.fullmatch(place) else Path(place).name


def _with_owner(name: str) -> str:
    owner = next((owner for start, owner in _OWNERS.items() if name.startswith(start)), "")
    return f"{owner}/{name}" if owner and "/" not in name else name


def find_model(location: str, patterns: Sequence[str] = WHOLE_MODEL) -> Model:
    """The model that a folder or a hub id names, either with an optional `@REVISION`.

    `patterns` are the files of a folder that its revision stands for.
    """
    place, revision = split_revision(location)
    if Path(location).expanduser().is_dir():
        place, revision = location, ""
    if (folder := Path(place).expanduser()).is_dir():
        return _in_folder(folder.absolute(), revision, patterns)
    name = short_name(location)
    if not _HUB_ID.fullmatch(place):
        raise ModelError(f"The model {name} is neither a folder here nor a hub id.")
    with _hub(name) as hub:
        return Model(name, hub.resolve_revision(name, revision=revision or None).resolved)


def _in_folder(folder: Path, wanted: str, patterns: Sequence[str]) -> Model:
    name = folder.name if folder.name not in ("", "..") else folder.resolve().name
    digest = hashlib.sha256()
    try:
        for path in files_in(folder, patterns):
            facts = path.stat()
            digest.update(_digest_of_file(path, facts.st_size, facts.st_ctime_ns))
    except OSError as error:
        raise ModelError(f"The model {name} cannot be read: {error.strerror}.") from None
    revision = digest.hexdigest()[:16]
    if wanted not in ("", revision):
        raise ChangedModelError(
            f"The files of {name} have changed: revision {wanted} is wanted, and it is {revision}."
        )
    return Model(name, revision, folder)


@cache
def _digest_of_file(path: Path, size: int, changed: int) -> bytes:
    """A file's digest. With the other arguments, a changed file is read again."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()


@contextmanager
def _hub(name: str) -> Iterator[Any]:
    """The Hub's client, whose failures become advice."""
    import httpx2
    import huggingface_hub
    from huggingface_hub import constants, errors

    # Mirrors advise a timeout of decades, which overflows when a connection is opened.
    constants.HF_HUB_ETAG_TIMEOUT = min(constants.HF_HUB_ETAG_TIMEOUT, _LONGEST_TIMEOUT)
    try:
        yield huggingface_hub
    except errors.GatedRepoError:
        raise ModelError(
            f"{name} is gated. Accept its licence on its page at the Hugging Face Hub, and set"
            " HF_TOKEN to a token of that account."
        ) from None
    except errors.RevisionNotFoundError:
        raise ModelError(f"The Hugging Face Hub has no such revision of {name}.") from None
    except errors.RepositoryNotFoundError, errors.HFValidationError:
        raise ModelError(
            f"{name} is neither a folder here nor a model on the Hugging Face Hub. A private one"
            " needs HF_TOKEN."
        ) from None
    except (OSError, httpx2.HTTPError, errors.RevisionResolutionError) as error:
        cause = "HF_HUB_OFFLINE is set" if constants.HF_HUB_OFFLINE else _cause(error)
        raise ModelError(
            f"{name} cannot be downloaded: {cause}. Try later, or have it put in a folder."
        ) from None


def _cause(error: BaseException) -> str:
    """Why a download failed, without the addresses and paths in the error's own text."""
    if response := getattr(error, "response", None) or getattr(error.__cause__, "response", None):
        return f"the Hugging Face Hub answered {response.status_code}"
    return getattr(error, "strerror", None) or "the Hugging Face Hub cannot be reached"


def _reporting_bar(title: str, progress: Callable[[Step], None]) -> type:
    """A progress bar for the Hub's client that draws nothing, and reports its bytes instead."""
    from io import StringIO

    from tqdm import tqdm

    most = 0

    class ReportingBar(tqdm):  # type: ignore[misc]
        def __init__(self, *arguments: Any, **options: Any) -> None:
            super().__init__(*arguments, **options | {"file": StringIO(), "disable": False})

        def display(self, *_: Any, **__: Any) -> None:
            nonlocal most
            # Two bars count the same bytes, as they arrive and as they are written.
            if self.unit == "B" and self.total and self.n > most:
                most = self.n
                rate = self.format_dict["rate"]
                seconds_left = max(0, self.total - most) / rate if rate else None
                progress(Step(title, min(1, most / self.total), seconds_left))

    return ReportingBar
