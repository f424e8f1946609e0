"""Brave Search."""

from typing import Any

from pydantic import AliasPath, Field

from ..net.replies import LenientText, VendorReply
from ..support.endpoints import Vendor
from .base import Hit, PageRow, PictureHit, PictureRow, Query, Source

BRAVE = Vendor("brave", "Brave Search", "https://api.search.brave.com", "BRAVE_API_KEY")

# Brave refuses a request that exceeds these.
_MOST_QUERY_WORDS = 50
_MOST_QUERY_CHARS = 400
_MOST_RESULTS = 20


class _BravePage(PageRow):
    snippet: LenientText = Field(default="", alias="description")
    date: LenientText = Field(default="", alias="page_age")


class _BravePicture(PictureRow):
    page_url: LenientText = Field(default="", alias="url")
    image_url: LenientText = Field(default="", validation_alias=AliasPath("properties", "url"))
    thumbnail_url: LenientText = Field(default="", validation_alias=AliasPath("thumbnail", "src"))


class _BraveSection(VendorReply):
    results: tuple[_BravePage, ...] = ()


class _BravePagesReply(VendorReply):
    news: _BraveSection = Field(default_factory=_BraveSection)
    web: _BraveSection = Field(default_factory=_BraveSection)


class _BravePicturesReply(VendorReply):
    results: tuple[_BravePicture, ...] = ()


class Brave(Source):
    name = "brave"
    vendors = (BRAVE,)

    async def search(self, query: Query) -> list[Hit]:
        reply = _BravePagesReply.parse(await self._call("web", query, text_decorations="false"))
        if query.recent:
            return self.page_hits(reply.news.results + reply.web.results)
        return self.page_hits(reply.web.results)

    async def pictures(self, query: Query) -> list[PictureHit]:
        reply = _BravePicturesReply.parse(await self._call("images", query))
        return self.picture_hits(reply.results)

    async def _call(self, search_type: str, query: Query, **extra_params: str) -> dict[str, Any]:
        endpoint = self.endpoint_with_key(BRAVE)
        words = query.text.split()[:_MOST_QUERY_WORDS]
        params: dict[str, str | int] = {
            "q": " ".join(words)[:_MOST_QUERY_CHARS],
            "count": min(query.count, _MOST_RESULTS),
            "safesearch": "strict" if self.settings.safe_search else "off",
            **extra_params,
        }
        headers = {"X-Subscription-Token": endpoint.key, "Accept": "application/json"}
        advice = dict.fromkeys((401, 403, 422), endpoint.key_advice)  # Brave answers a bad key with 422.
        return await self.web.call(
            endpoint, f"/res/v1/{search_type}/search", params=params, headers=headers, advice=advice
        )
