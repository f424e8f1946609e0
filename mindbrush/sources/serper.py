"""Google's results, through Serper."""

from typing import Any

from ..support.endpoints import Vendor
from .base import Hit, PictureHit, Query, Source

SERPER = Vendor("serper", "Serper", "https://google.serper.dev", "SERPER_API_KEY")


class Serper(Source):
    name = "serper"
    vendors = (SERPER,)

    async def search(self, query: Query) -> list[Hit]:
        rows = (await self._call("/news", query)).get("news") if query.recent else None
        rows = rows or (await self._call("/search", query)).get("organic")
        return self.hits(rows, url="link", snippet="snippet", date="date")

    async def pictures(self, query: Query) -> list[PictureHit]:
        rows = (await self._call("/images", query)).get("images") or ()
        return self.picture_hits(
            (row.get("title"), row.get("link"), row.get("imageUrl"), row.get("thumbnailUrl")) for row in rows
        )

    async def _call(self, path: str, query: Query) -> dict[str, Any]:
        endpoint = self.keyed(SERPER)
        # Free accounts are refused quotes, operators, and more than ten results.
        body: dict[str, Any] = {"q": query.text.replace('"', "").replace(":", " "), "num": min(query.count, 10)}
        if self.settings.safe_search:
            body["safe"] = "active"
        advice = {400: "Check that the account has credits.", 401: endpoint.key_advice, 403: endpoint.key_advice}
        return await self.web.call(endpoint, path, body=body, headers={"X-API-KEY": endpoint.key}, advice=advice)
