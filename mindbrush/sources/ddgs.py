"""The web, news and pictures without a key, through the ddgs package."""

import asyncio
import functools
from typing import Any

from pydantic import Field

from ..errors import NoAnswerError, SourceError
from ..net.client import proxy_for
from ..net.replies import LenientText, UnknownShapeError
from ..support.concurrency import in_thread
from ..support.text import interleave, shorten
from .base import Hit, PageRow, PictureHit, PictureRow, Query, Source

# For text, ddgs's "auto" puts two encyclopaedias first, so the engines are named.
# With safe search, only the engines that obey that setting are used.
BACKENDS = {"text": "brave,duckduckgo,mojeek,startpage,yahoo", "news": "auto", "images": "auto"}
SAFE_BACKENDS = {"text": "brave,mojeek,startpage", "news": "duckduckgo", "images": "duckduckgo"}

_MOST_CONCURRENT_SEARCHES = 4  # A larger burst is soon blocked.


class _DdgsPage(PageRow):
    url: LenientText = Field(default="", alias="href")
    snippet: LenientText = Field(default="", alias="body")


class _DdgsNews(PageRow):
    snippet: LenientText = Field(default="", alias="body")


class _DdgsPicture(PictureRow):
    page_url: LenientText = Field(default="", alias="url")
    image_url: LenientText = Field(default="", alias="image")
    thumbnail_url: LenientText = Field(default="", alias="thumbnail")


class Ddgs(Source):
    name = "ddgs"

    @functools.cached_property
    def _semaphore(self) -> asyncio.Semaphore:
        return asyncio.Semaphore(_MOST_CONCURRENT_SEARCHES)

    async def search(self, query: Query) -> list[Hit]:
        if not query.recent:
            return await self._pages(query)
        # Either search is enough, so it is an error only if both fail.
        news, pages = await asyncio.gather(self._news(query), self._pages(query), return_exceptions=True)
        if isinstance(news, BaseException) and isinstance(pages, BaseException):
            raise news
        return interleave([hits for hits in (news, pages) if isinstance(hits, list)])

    async def pictures(self, query: Query) -> list[PictureHit]:
        rows = await self._rows("images", query)
        return self.picture_hits(_DdgsPicture.parse(row) for row in rows)

    async def _pages(self, query: Query) -> list[Hit]:
        rows = await self._rows("text", query)
        return self.page_hits(_DdgsPage.parse(row) for row in rows)

    async def _news(self, query: Query) -> list[Hit]:
        rows = await self._rows("news", query)
        return self.page_hits(_DdgsNews.parse(row) for row in rows)

    async def _rows(self, search_type: str, query: Query) -> list[dict[str, Any]]:
        seconds = self.settings.web_timeout
        async with self._semaphore:
            try:
                return await asyncio.wait_for(in_thread(self._ask, search_type, query), seconds)
            except asyncio.TimeoutError:
                raise SourceError(f"Web search (ddgs) gave no answer in {seconds:g} s. Check the connection.") from None

    def _ask(self, search_type: str, query: Query) -> list[dict[str, Any]]:
        import ddgs
        from ddgs.exceptions import DDGSException

        is_safe = self.settings.safe_search
        backends = SAFE_BACKENDS if is_safe else BACKENDS
        try:
            client = ddgs.DDGS(proxy=proxy_for("https://duckduckgo.com"))
            search = getattr(client, search_type)
            rows: list[dict[str, Any]] = search(
                query.text,
                safesearch="on" if is_safe else "off",
                max_results=query.count,
                backend=backends[search_type],
            )
        except DDGSException as error:
            # It raises the same when engines block it and when there is nothing to find.
            raise NoAnswerError(
                f'Web search (ddgs) is throttled or found nothing for "{shorten(query.text, 80)}" '
                f"({shorten(str(error), 120).rstrip('.')}). Run again later, or add a source with a key."
            ) from None
        except (LookupError, TypeError, ValueError, AttributeError) as error:
            # The package merges and ranks what it scraped without validating it, before any schema here sees a row.
            raise UnknownShapeError from error
        return rows
