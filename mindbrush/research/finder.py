"""Asking every chosen source at once, through the cache, and merging what they find."""

import datetime
import time
from collections.abc import Awaitable, Callable, Sequence
from typing import TypeVar, cast
from urllib.parse import parse_qsl, unquote, urlsplit

from ..errors import NoAnswerError, SettingsError, SourceError
from ..host import Journal
from ..services import Services
from ..sources import open_sources
from ..sources.base import Document, Hit, PictureHit, Query, Source
from ..state import Gap
from ..support import cache
from ..support.concurrency import gather_or_cancel
from ..support.text import interleave, shorten

T = TypeVar("T")


class Finder:
    """A source that fails is a warning, and the others' results take its place."""

    def __init__(self, services: Services, journal: Journal, names: Sequence[str] = (), refresh: int = 0) -> None:
        """Without `names`, it asks the sources of the settings. A new `refresh` number bypasses the cache."""
        self.services = services
        self.journal = journal
        self.refresh = refresh
        self.sources = open_sources(names or services.settings.sources, services.settings, services.web, journal)
        self._failed: set[str] = set()

    @property
    def searchers(self) -> list[Source]:
        """The sources that are left to search."""
        return [source for source in self.sources if source.searches and source.name not in self._failed]

    async def pages(self, query: Query) -> list[tuple[Source, Hit]]:
        found = await self._ask(self.searchers, Hit, query, lambda source: source.search(query))
        return _distinct(found, lambda hit: hit.handle if hit.citation.source == "library" else hit.citation.url)

    async def pictures(self, query: Query) -> list[tuple[Source, PictureHit]]:
        found = await self._ask(self.searchers, PictureHit, query, lambda source: source.pictures(query))
        return _distinct(found, lambda hit: hit.urls[0])

    async def look_up(self, gap: Gap, today: datetime.date) -> list[Document]:
        sources = [source for source in self.sources if source.name not in self._failed and source.can_look_up(gap)]
        query = Query(text=f"{gap.place} {gap.day}".strip() or gap.query, count=1, recent=gap.kind == "weather")
        return [
            document
            for _, document in await self._ask(sources, Document, query, lambda source: source.look_up(gap, today))
        ]

    async def fetch(
        self, source: Source, name: str, kind: type[T], work: Callable[[], Awaitable[T | None]], *, recent: bool = False
    ) -> T | None:
        """A page or a picture, or None with a warning. That one is gone for good is cached too."""

        async def attempt() -> list[T]:
            try:
                return list(filter(None, [await work()]))
            except SourceError as error:
                if not error.permanent:
                    raise
                skip(error)
                return []

        def skip(error: SourceError) -> None:
            remedy = (
                "If you need it, put a copy in your library." if error.permanent else "Run again later to retry it."
            )
            message = f"Skipped {shorten(name, 120)}: {str(error).rstrip('.')}."
            self._note(message if source.local else f"{message} {remedy}", permanent=error.permanent)

        try:
            return next(iter(await self._cached(source, name, kind, attempt, recent)), None)
        except SourceError as error:
            skip(error)
        except (LookupError, TypeError):
            skip(SourceError("the reply has an unknown shape"))
        return None

    async def _cached(
        self, source: Source, key: object, kind: type[T], work: Callable[[], Awaitable[list[T]]], recent: bool
    ) -> list[T]:
        if source.local:
            return await work()
        adapter = cache.list_of(cast(type, kind))
        life = cache.NEWS if recent else cache.DAY
        return await self.services.cache.remember((self.refresh, kind.__name__, source.name, key), adapter, life, work)

    async def _ask(
        self, sources: Sequence[Source], kind: type[T], query: Query, ask: Callable[[Source], Awaitable[list[T]]]
    ) -> list[tuple[Source, T]]:
        async def ask_one(source: Source) -> list[tuple[Source, T]]:
            started, asked = time.monotonic(), False

            async def work() -> list[T]:
                nonlocal asked
                asked = True
                return await ask(source)

            try:
                key = query, datetime.date.today()
                return [(source, item) for item in await self._cached(source, key, kind, work, query.recent)]
            except NoAnswerError as error:
                self._note(str(error), permanent=error.permanent)
            except (SourceError, SettingsError) as error:
                self._fail(source, str(error))
            except (LookupError, TypeError, ValueError, AttributeError):
                self._fail(source, f"The source {source.name} sent a reply of an unknown shape. Check its address.")
            finally:
                self.journal.record(started, kind="search", name=f"{source.name}: {query.text}", cached=not asked)
            return []

        return interleave(await gather_or_cancel(map(ask_one, sources)))

    def _fail(self, source: Source, message: str) -> None:
        """It is not asked again in this run: a throttled service should not be pressed."""
        if source.name not in self._failed:
            self._failed.add(source.name)
            self._note(message, permanent=False)

    def _note(self, message: str, *, permanent: bool) -> None:
        self.journal.warn(message)
        self.journal.incomplete |= not permanent


def _distinct(found: list[tuple[Source, T]], address: Callable[[T], str]) -> list[tuple[Source, T]]:
    merged: dict[str, tuple[Source, T]] = {}
    for source, hit in found:
        merged.setdefault(address(hit) if source.local else _identity(address(hit)), (source, hit))
    return list(merged.values())


def _identity(url: str) -> str:
    """The same for addresses that differ only in scheme, www, mobile host, escapes, fragment or tracking."""
    try:
        parts = urlsplit(url)
    except ValueError:
        return url
    host = parts.netloc.lower().removeprefix("www.").replace(".m.wikipedia.", ".wikipedia.")
    query = sorted(pair for pair in parse_qsl(parts.query) if not pair[0].startswith(("utm_", "fbclid", "gclid")))
    return f"{host}{unquote(parts.path).rstrip('/')}?{query}"
