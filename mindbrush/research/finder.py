"""Asking every chosen source at once, and merging what they find."""

import time
from collections.abc import Awaitable, Callable, Sequence
from typing import TypeVar
from urllib.parse import parse_qsl, unquote, urlsplit

from ..errors import SettingsError, SourceError
from ..services import Services
from ..sources import open_sources
from ..sources.base import Hit, PictureHit, Query, Source
from ..tasks import side_by_side
from ..text import interleave, shorten

H = TypeVar("H", Hit, PictureHit)


class Finder:
    """A source that fails is a warning, and the others' results take its place."""

    def __init__(self, services: Services, names: Sequence[str]) -> None:
        self.services = services
        self.sources = open_sources(
            names or services.settings.sources, services.settings, services.web, services.journal
        )
        self._failed: set[str] = set()

    @property
    def working(self) -> bool:
        """Whether any source is left to ask."""
        return len(self._failed) < len(self.sources)

    async def pages(self, query: Query) -> list[tuple[Source, Hit]]:
        return await self._merge(query, lambda source: source.search(query), lambda hit: hit.citation.url)

    async def pictures(self, query: Query) -> list[tuple[Source, PictureHit]]:
        return await self._merge(query, lambda source: source.pictures(query), lambda hit: hit.urls[0])

    def skip(self, what: str, error: SourceError) -> None:
        """Note a page or a picture that could not be had."""
        self.services.journal.warn(f"Skipped {shorten(what, 120)}: {str(error).rstrip('.')}.")
        self.services.journal.incomplete |= not error.lasting

    async def _merge(
        self, query: Query, ask: Callable[[Source], Awaitable[list[H]]], address: Callable[[H], str]
    ) -> list[tuple[Source, H]]:
        async def ask_one(source: Source) -> list[tuple[Source, H]]:
            started = time.monotonic()
            try:
                return [(source, hit) for hit in await ask(source)]
            except (SourceError, SettingsError) as error:
                self._fail(source, str(error))
            except (LookupError, TypeError, ValueError, AttributeError):
                self._fail(source, f"The source {source.name} sent a reply of an unknown shape. Check its address.")
            finally:
                self.services.journal.record(started, kind="search", name=f"{source.name}: {query.text}")
            return []

        results = await side_by_side(ask_one(source) for source in self.sources if source.name not in self._failed)
        merged: dict[str, tuple[Source, H]] = {}
        for source, hit in interleave(results):
            merged.setdefault(address(hit) if source.local else _identity(address(hit)), (source, hit))
        return list(merged.values())

    def _fail(self, source: Source, message: str) -> None:
        """It is not asked again in this run: a throttled service should not be pressed."""
        if source.name not in self._failed:
            self._failed.add(source.name)
            self.services.journal.warn(message)
        self.services.journal.incomplete = True


def _identity(url: str) -> str:
    """The same for addresses that differ only in scheme, www, mobile host, escapes, fragment or tracking."""
    try:
        parts = urlsplit(url)
    except ValueError:
        return url
    host = parts.netloc.lower().removeprefix("www.").replace(".m.wikipedia.", ".wikipedia.")
    query = sorted(pair for pair in parse_qsl(parts.query) if not pair[0].startswith(("utm_", "fbclid", "gclid")))
    return f"{host}{unquote(parts.path).rstrip('/')}?{query}"
