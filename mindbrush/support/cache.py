"""A bounded disk cache that several processes share. It is only ever a shortcut: when it fails, work goes on."""

import contextlib
import functools
import hashlib
import shutil
import sqlite3
from collections.abc import Awaitable, Callable, Iterator
from typing import Any, TypeVar

import diskcache
from pydantic import TypeAdapter

from .log import log
from .paths import cache_folder

T = TypeVar("T")

NEWS_LIFETIME = 15 * 60
"""The number of seconds for which news and forecasts are kept."""
USUAL_LIFETIME = 24 * 3600
"""The number of seconds for which everything else is kept."""

_FORMAT = 1  # This is part of every key. Raise it when what is stored changes.


@functools.cache
def list_of(item_type: Any) -> TypeAdapter[list[Any]]:
    return TypeAdapter(list[item_type])


class _BytesOnly(diskcache.Disk):
    def fetch(self, mode: int, filename: str | None, value: Any, read: bool) -> Any:
        if mode == diskcache.core.MODE_PICKLE:
            raise OSError("a pickle, which we never write, could run code")
        return super().fetch(mode, filename, value, read)


class Cache:
    def __init__(self, megabytes: int, namespace: str = "") -> None:
        """With 0 megabytes nothing is stored. What was stored in another namespace is never found."""
        self.folder = cache_folder() / "store"
        self._most_bytes = megabytes * 10**6
        self._namespace = namespace
        self._store: diskcache.Cache | None = None

    def get(self, key: object, adapter: TypeAdapter[T]) -> T | None:
        if not self._most_bytes:
            return None
        with self._ignore_failures():
            data = self._open().get(self._name(key))
            if data is not None:
                return adapter.validate_json(data)
        return None

    def put(self, key: object, adapter: TypeAdapter[T], value: T, seconds: float) -> None:
        if not self._most_bytes:
            return
        with self._ignore_failures():
            self._open().set(self._name(key), adapter.dump_json(value), expire=seconds)

    async def remember(
        self, key: object, adapter: TypeAdapter[T], seconds: float, work: Callable[[], Awaitable[T]]
    ) -> T:
        """Return the stored result, or else run `work` and store its result. A failure is never stored."""
        # The lifetime is part of the key, so that a page kept for a day does not answer a question about news.
        key = (key, seconds)
        value = self.get(key, adapter)
        if value is None:
            value = await work()
            self.put(key, adapter, value, seconds)
        return value

    def clear(self) -> int:
        """Remove every entry, and return how many there were."""
        with self._ignore_failures():
            return int(self._open().clear(retry=True))
        return 0

    def close(self) -> None:
        if self._store is not None:
            self._store.close()
            self._store = None

    def _name(self, key: object) -> str:
        return hashlib.sha256(ascii((_FORMAT, self._namespace, key)).encode()).hexdigest()

    def _open(self) -> diskcache.Cache:
        if self._store is None:
            self._store = diskcache.Cache(self.folder, timeout=0.5, disk=_BytesOnly, size_limit=self._most_bytes)
        return self._store

    @contextlib.contextmanager
    def _ignore_failures(self) -> Iterator[None]:
        """Log and swallow the errors of the cache. If its file is damaged, remove its folder."""
        try:
            yield
        except (sqlite3.Error, diskcache.Timeout, OSError, ValueError) as error:
            log.debug("The cache was skipped: %r", error)
            # This exact class means a damaged file. Its subclasses mean busy, full or read-only.
            if type(error) is sqlite3.DatabaseError:
                self.close()
                shutil.rmtree(self.folder, ignore_errors=True)
