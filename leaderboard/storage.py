"""Private files, named by their SHA-256. One is never changed or removed, so any copy is whole."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import IO, Any

from botocore.exceptions import BotoCoreError, ClientError
from django.core.files.base import ContentFile
from django.core.files.storage import FileSystemStorage, default_storage

from leaderboard.errors import UnavailableError


class DurableStorage(FileSystemStorage):
    """A file appears whole or not at all, and is on the disk before anyone is told of it."""

    def get_available_name(self, name: str, max_length: int | None = None) -> str:
        return name

    def _save(self, name: str, content: Any) -> str:
        path = Path(self.path(name))
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with NamedTemporaryFile(dir=path.parent, prefix=".", delete=False) as file:
            try:
                file.writelines(content.chunks())
                file.flush()
                os.fsync(file.fileno())
            except OSError:
                Path(file.name).unlink()
                raise
        Path(file.name).replace(path)
        folder = os.open(path.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)
        return name


@contextmanager
def _reachable() -> Iterator[None]:
    try:
        yield
    except (OSError, BotoCoreError, ClientError) as error:
        raise UnavailableError(f"The file storage failed ({type(error).__name__}).") from error


def digest_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def store(data: bytes) -> str:
    digest = digest_of(data)
    with _reachable():
        if not default_storage.exists(digest):
            default_storage.save(digest, ContentFile(data))
    return digest


def open_stored(digest: str) -> IO[bytes]:
    with _reachable():
        return default_storage.open(digest)


def fetch(digest: str) -> bytes:
    with _reachable(), open_stored(digest) as file:
        return file.read()


def probe() -> None:
    store(b"")
