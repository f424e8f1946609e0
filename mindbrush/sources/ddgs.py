"""The web, news and pictures without a key, through the ddgs package."""

import asyncio
import functools
from typing import Any

from ..errors import NoAnswerError, SourceError
from ..net.client import proxy_for
from ..support.concurrency import in_thread
from ..support.text import interleave, shorten
from .base import Hit, PictureHit, Query, Source

# Its "auto" puts two encyclopaedias first. With safe search, only the engines that pass the switch on are used.
BACKENDS = {"text": "brave,duckduckgo,mojeek,startpage,yahoo", "news": "auto", "images": "auto"}
SAFE_BACKENDS = {"text": "brave,mojeek,startpage", "news": "duckduckgo", "images": "duckduckgo"}


class Ddgs(Source):
    name = "ddgs"

    @functools.cached_property
    def _turns(self) -> asyncio.Semaphore:
        return asyncio.Semaphore(4)  # a larger burst is soon blocked

    async def search(self, query: Query) -> list[Hit]:
        if not query.recent:
            return await self._pages("text", query)
        both = await asyncio.gather(self._pages("news", query), self._pages("text", query), return_exceptions=True)
        found = [hits for hits in both if isinstance(hits, list)]
        if not found and isinstance(both[0], BaseException):
            raise both[0]
        return interleave(found)

    async def pictures(self, query: Query) -> list[PictureHit]:
        rows = await self._rows("images", query)
        return self.picture_hits(
            (row.get("title"), row.get("url"), row.get("image"), row.get("thumbnail")) for row in rows
        )

    async def _pages(self, kind: str, query: Query) -> list[Hit]:
        return self.hits(
            await self._rows(kind, query), url="href" if kind == "text" else "url", snippet="body", date="date"
        )

    async def _rows(self, kind: str, query: Query) -> list[dict[str, Any]]:
        seconds = self.settings.web_timeout
        async with self._turns:
            try:
                return await asyncio.wait_for(in_thread(self._ask, kind, query), seconds)
            except asyncio.TimeoutError:
                raise SourceError(f"Web search (ddgs) gave no answer in {seconds:g} s. Check the connection.") from None

    def _ask(self, kind: str, query: Query) -> list[dict[str, Any]]:
        import ddgs
        from ddgs.exceptions import DDGSException

        safe = self.settings.safe_search
        try:
            rows: list[dict[str, Any]] = getattr(ddgs.DDGS(proxy=proxy_for("https://duckduckgo.com")), kind)(
                query.text,
                safesearch="on" if safe else "off",
                max_results=query.count,
                backend=(SAFE_BACKENDS if safe else BACKENDS)[kind],
            )
        except DDGSException as error:
            # It raises the same when engines block it and when there is nothing to find.
            raise NoAnswerError(
                f'Web search (ddgs) is throttled or found nothing for "{shorten(query.text, 80)}" '
                f"({shorten(str(error), 120).rstrip('.')}). Run again later, or add a source with a key."
            ) from None
        return rows
