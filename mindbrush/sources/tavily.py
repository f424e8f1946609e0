"""Tavily, with a key or in its keyless mode. It has safe search only on enterprise plans, so none is asked for."""

from typing import Any

from ..support.endpoints import Vendor
from .base import Hit, PictureHit, Query, Source

TAVILY = Vendor("tavily", "Tavily", "https://api.tavily.com", "TAVILY_API_KEY")


class Tavily(Source):
    name = "tavily"
    vendors = (TAVILY,)

    async def search(self, query: Query) -> list[Hit]:
        data = await self._call(query, topic="news" if query.recent else "general")
        return self.hits(data.get("results"), url="url", snippet="content", date="published_date")

    async def pictures(self, query: Query) -> list[PictureHit]:
        data = await self._call(query, include_images=True, include_image_descriptions=True)
        rows = ({"url": row} if isinstance(row, str) else row for row in data.get("images") or ())
        return self.picture_hits((row.get("description"), None, row.get("url"), None) for row in rows)

    async def _call(self, query: Query, **more: object) -> dict[str, Any]:
        endpoint = self.settings.endpoint(TAVILY)
        headers = {"Authorization": f"Bearer {endpoint.key}"} if endpoint.key else {"X-Tavily-Access-Mode": "keyless"}
        body = {"query": query.text[:399], "max_results": min(query.count, 20), **more}
        advice = {401: endpoint.key_advice, **dict.fromkeys((403, 432, 433), "Check the plan's limits.")}
        return await self.web.call(endpoint, "/search", body=body, headers=headers, advice=advice)
