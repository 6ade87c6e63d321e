"""Private files, named by their SHA-256. One is never changed, so any copy is whole."""

import hashlib
import os
import re
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import NamedTemporaryFile
from threading import get_ident
from typing import IO, Any

from django.core.files.base import ContentFile
from django.core.files.storage import FileSystemStorage, default_storage

from leaderboard.errors import UnavailableError
from leaderboard.models import StoredFile

DIGEST = re.compile("[0-9a-f]{64}")
# For each thread that is in a call to the storage, when the call began.
_calls: dict[int, float] = {}


class DamagedFileError(UnavailableError):
    """What was read is not what was stored: the download was cut short, or the file is damaged."""


class DurableStorage(FileSystemStorage):
    """A folder in which a file appears whole or not at all, and is synced before it is named."""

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
    """Report any failure as an outage: boto3, s3transfer and urllib3 share no kind of error."""
    _calls[get_ident()] = time.monotonic()
    try:
        yield
    except MemoryError, UnavailableError:
        raise
    except Exception as error:
        raise UnavailableError(f"The file storage failed ({type(error).__name__}).") from error
    finally:
        del _calls[get_ident()]


def seconds_waiting(thread: int) -> float:
    """How long that thread has been in its present call to the storage, if it is in one."""
    now = time.monotonic()
    return now - _calls.get(thread, now)


def digest_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def store(data: bytes) -> str:
    """Keep the data for as long as a row names its digest, which is returned, or else for a day."""
    # First, since this waits for a removal of the same file that is under way.
    keep(digest_of(data))
    return put(data)


def keep(digest: str) -> None:
    """List a file as this site's, and as in use now."""
    if not StoredFile.objects.filter(digest=digest, unused_since=None).exists():
        StoredFile.objects.bulk_create(
            [StoredFile(digest=digest)],
            update_conflicts=True,
            unique_fields=["digest"],
            update_fields=["unused_since"],
        )


def put(data: bytes) -> str:
    """Write a file without listing it in the database. Returns its digest."""
    digest = digest_of(data)
    if not _is_whole(digest):
        with _reachable():
            default_storage.save(digest, ContentFile(data))
    return digest


def remove(digest: str) -> None:
    with _reachable():
        default_storage.delete(digest)


def _is_whole(digest: str) -> bool:
    """Whether the file is there and undamaged. If not, sending it again mends it."""
    with _reachable():
        if not default_storage.exists(digest):
            return False
    try:
        open_stored(digest).close()
    except DamagedFileError:
        return False
    return True


def open_stored(digest: str) -> IO[bytes]:
    """Open a file that has arrived whole. S3 would otherwise fail later, at the first read."""
    with _reachable(), ExitStack() as unless_whole:
        file = unless_whole.enter_context(default_storage.open(digest))
        checksum = hashlib.sha256()
        for chunk in file.chunks():
            checksum.update(chunk)
        if checksum.hexdigest() != digest:
            raise DamagedFileError("The file storage returned a damaged file.")
        file.seek(0)
        unless_whole.pop_all()
        return file


def fetch(digest: str) -> bytes:
    with open_stored(digest) as file, _reachable():
        return file.read()


def stored_digests() -> list[str]:
    """The names of all stored files, without whatever else lies in the folder or bucket."""
    probe()
    with _reachable():
        return sorted(filter(DIGEST.fullmatch, default_storage.listdir("")[1]))


def probe() -> None:
    put(b"")
