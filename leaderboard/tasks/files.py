"""Put files into a task."""

from django.conf import settings

from leaderboard import storage
from leaderboard.errors import TooLargeError
from leaderboard.models import Task
from scoring.readers.files import File
from scoring.readers.limits import megabytes


def require_size(file: File) -> None:
    """Refuse a file that is larger than the site's limit."""
    if len(file.data) > settings.LIMITS.file_bytes:
        limit = megabytes(settings.LIMITS.file_bytes)
        raise TooLargeError(f"{file.name}: It is larger than the limit of {limit}.")


def set_files(task: Task, role: str, files: list[File]) -> None:
    """Store files, and put them in place of the task's files of that role. It is not saved.

    The roles are source, references, documents, subsets and resources.
    """
    for file in files:
        require_size(file)
    stored = [
        {"role": role, "name": file.name, "digest": storage.store(file.data)} for file in files
    ]
    others = [entry for entry in task.files if entry["role"] != role]
    task.files = sorted([*others, *stored], key=lambda entry: entry["role"])
