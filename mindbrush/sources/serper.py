"""Google's results, through Serper."""

from typing import Any

from pydantic import Field

from ..net.replies import LenientText, VendorReply
from ..support.endpoints import Vendor
from .base import Hit, PageRow, PictureHit, PictureRow, Query, Source

SERPER = Vendor("serper", "Serper", "https://google.serper.dev", "SERPER_API_KEY")

_MOST_RESULTS = 10  # Free accounts get no more.


class _SerperPage(PageRow):
    url: LenientText = Field(default="", alias="link")


class _SerperPicture(PictureRow):
    page_url: LenientText = Field(default="", alias="link")
    image_url: LenientText = Field(default="", alias="imageUrl")
    thumbnail_url: LenientText = Field(default="", alias="thumbnailUrl")


class _SerperReply(VendorReply):
    organic: tuple[_SerperPage, ...] = ()
    news: tuple[_SerperPage, ...] = ()
    images: tuple[_SerperPicture, ...] = ()


class Serper(Source):
    name = "serper"
    vendors = (SERPER,)

    async def search(self, query: Query) -> list[Hit]:
        if query.recent:
            reply = await self._call("/news", query)
            if reply.news:
                return self.page_hits(reply.news)
        reply = await self._call("/search", query)
        return self.page_hits(reply.organic)

    async def pictures(self, query: Query) -> list[PictureHit]:
        reply = await self._call("/images", query)
        return self.picture_hits(reply.images)

    async def _call(self, path: str, query: Query) -> _SerperReply:
        endpoint = self.endpoint_with_key(SERPER)
        # Free accounts may not use quotes, or operators such as "site:".
        text = query.text.replace('"', "").replace(":", " ")
        body: dict[str, Any] = {"q": text, "num": min(query.count, _MOST_RESULTS)}
        if self.settings.safe_search:
            body["safe"] = "active"
        advice = {400: "Check that the account has credits.", 401: endpoint.key_advice, 403: endpoint.key_advice}
        data = await self.web.call(endpoint, path, body=body, headers={"X-API-KEY": endpoint.key}, advice=advice)
        return _SerperReply.parse(data)
