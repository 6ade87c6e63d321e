"""Verdicts under a digest of all that they depend on, so that no segment is judged twice."""

import json
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from scoring.errors import InputError

if TYPE_CHECKING:
    from sqlite3 import Connection

_FILE = "segments-1.sqlite3"


class Cache(ABC):
    """A store of short texts by their keys."""

    @abstractmethod
    def read(self, keys: Collection[str]) -> dict[str, str]:
        """The texts under those of the keys that it has."""

    @abstractmethod
    def write(self, texts: Mapping[str, str]) -> None: ...


class MemoryCache(Cache):
    def __init__(self) -> None:
        self.texts: dict[str, str] = {}

    def read(self, keys: Collection[str]) -> dict[str, str]:
        return {key: self.texts[key] for key in keys if key in self.texts}

    def write(self, texts: Mapping[str, str]) -> None:
        self.texts.update(texts)


class FolderCache(Cache):
    """A cache that lasts from run to run. Several processes may share it."""

    def __init__(self, folder: str | Path | None = None) -> None:
        self.folder = folder

    @property
    def path(self) -> Path:
        """Without a folder, it is in the user's own cache folder."""
        from platformdirs import user_cache_dir

        return Path(self.folder or user_cache_dir("mtboard")).expanduser() / _FILE

    def read(self, keys: Collection[str]) -> dict[str, str]:
        query = "SELECT key, text FROM verdicts WHERE key IN (SELECT value FROM json_each(?))"
        with self._transaction() as database:
            return dict(database.execute(query, [json.dumps(list(keys))]))

    def write(self, texts: Mapping[str, str]) -> None:
        with self._transaction() as database:
            database.executemany("INSERT OR IGNORE INTO verdicts VALUES (?, ?)", texts.items())

    @contextmanager
    def _transaction(self) -> Iterator[Connection]:
        import sqlite3

        try:
            self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with closing(sqlite3.connect(self.path, timeout=60)) as database, database:
                database.execute(
                    "CREATE TABLE IF NOT EXISTS verdicts (key TEXT PRIMARY KEY, text TEXT)"
                    " WITHOUT ROWID"
                )
                yield database
        except (OSError, sqlite3.Error) as error:
            raise InputError(
                f"The cache {self.path} cannot be used ({error}). Delete it, or use another."
            ) from None
