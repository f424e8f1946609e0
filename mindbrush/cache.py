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

from .home import cache_folder
from .host import log
from .settings import Settings

T = TypeVar("T")

NEWS = 15 * 60
"""Seconds that news and forecasts are kept."""
DAY = 24 * 3600

_LAYOUT = 1  # part of every key: raise it when what is stored changes


@functools.cache
def list_of(kind: Any) -> TypeAdapter[list[Any]]:
    return TypeAdapter(list[kind])


class _BytesOnly(diskcache.Disk):
    def fetch(self, mode: int, filename: str | None, value: Any, read: bool) -> Any:
        if mode == diskcache.core.MODE_PICKLE:
            raise OSError("a pickle, which we never write, could run code")
        return super().fetch(mode, filename, value, read)


class Cache:
    def __init__(self, settings: Settings) -> None:
        self.folder = cache_folder() / "store"
        self.refresh = 0
        """The user's counter for fresh research. It is part of every key."""
        self._size = settings.cache_mb * 10**6
        self._settings = settings.digest()
        self._store: diskcache.Cache | None = None

    def get(self, key: object, kind: TypeAdapter[T]) -> T | None:
        with self._forgiving():
            data = self._open().get(self._name(key)) if self._size else None
            return None if data is None else kind.validate_json(data)
        return None

    def put(self, key: object, kind: TypeAdapter[T], value: T, seconds: float) -> None:
        with self._forgiving():
            if self._size:
                self._open().set(self._name(key), kind.dump_json(value), expire=seconds)

    async def remember(self, key: object, kind: TypeAdapter[T], seconds: float, work: Callable[[], Awaitable[T]]) -> T:
        """The stored result, or else that of `work`. A failure is never stored."""
        # With the life in the key, a page kept for a day does not answer a question about news.
        value = self.get((key, seconds), kind)
        if value is None:
            value = await work()
            self.put((key, seconds), kind, value, seconds)
        return value

    def clear(self) -> int:
        with self._forgiving():
            return int(self._open().clear(retry=True))
        return 0

    def close(self) -> None:
        if self._store is not None:
            self._store.close()
            self._store = None

    def _name(self, key: object) -> str:
        return hashlib.sha256(ascii((_LAYOUT, self._settings, self.refresh, key)).encode()).hexdigest()

    def _open(self) -> diskcache.Cache:
        if self._store is None:
            self._store = diskcache.Cache(self.folder, timeout=0.5, disk=_BytesOnly, size_limit=self._size)
        return self._store

    @contextlib.contextmanager
    def _forgiving(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, diskcache.Timeout, OSError, ValueError) as error:
            log.debug("The cache was passed over: %r", error)
            if type(error) is sqlite3.DatabaseError:  # damaged; its subclasses mean busy, full or read-only
                self.close()
                shutil.rmtree(self.folder, ignore_errors=True)
