"""Put files into a task."""

from django.conf import settings

from leaderboard import storage
from leaderboard.errors import TooLargeError
from leaderboard.models import Task
from scoring.readers.files import File
from scoring.readers.limits import megabytes


def require_size(file: File) -> None:
    if len(file.data) > settings.LIMITS.file_bytes:
        limit = megabytes(settings.LIMITS.file_bytes)
        raise TooLargeError(f"{file.name}: It is larger than the limit of {limit}.")


def set_files(task: Task, role: str, files: list[File]) -> None:
    """Roles: source, references, documents, subsets, resources."""
    for file in files:
        require_size(file)
    stored = [
        {"role": role, "name": file.name, "digest": storage.store(file.data)} for file in files
    ]
    others = [each for each in task.files if each["role"] != role]
    task.files = sorted([*others, *stored], key=lambda each: each["role"])
