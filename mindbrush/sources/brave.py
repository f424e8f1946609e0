"""Brave Search."""

from typing import Any

from ..support.endpoints import Vendor
from .base import Hit, PictureHit, Query, Source

BRAVE = Vendor("brave", "Brave Search", "https://api.search.brave.com", "BRAVE_API_KEY")


class Brave(Source):
    name = "brave"
    vendors = (BRAVE,)

    async def search(self, query: Query) -> list[Hit]:
        data = await self._call("web", query, text_decorations="false")
        news = (data.get("news") or {}).get("results") if query.recent else None
        rows = [*(news or ()), *((data.get("web") or {}).get("results") or ())]
        return self.hits(rows, url="url", snippet="description", date="page_age")

    async def pictures(self, query: Query) -> list[PictureHit]:
        rows = (await self._call("images", query)).get("results") or ()
        return self.picture_hits(
            (
                row.get("title"),
                row.get("url"),
                (row.get("properties") or {}).get("url"),
                (row.get("thumbnail") or {}).get("src"),
            )
            for row in rows
        )

    async def _call(self, kind: str, query: Query, **more: str) -> dict[str, Any]:
        endpoint = self.keyed(BRAVE)
        params: dict[str, str | int] = {
            "q": " ".join(query.text.split()[:50])[:400],
            "count": min(query.count, 20),
            "safesearch": "strict" if self.settings.safe_search else "off",
            **more,
        }
        headers = {"X-Subscription-Token": endpoint.key, "Accept": "application/json"}
        advice = dict.fromkeys((401, 403, 422), endpoint.key_advice)  # a bad key is a 422 here
        return await self.web.call(endpoint, f"/res/v1/{kind}/search", params=params, headers=headers, advice=advice)
