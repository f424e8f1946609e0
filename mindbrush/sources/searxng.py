"""A SearXNG or searx server."""

import dataclasses
import re
from typing import Any

from ..errors import NoAnswerError
from ..support.endpoints import Vendor
from .base import Hit, PictureHit, Query, Source

SEARXNG = Vendor("searxng", "SearXNG", url_variable="SEARXNG_URL")

_ADVICE = {
    403: "Add json to search.formats in its settings.yml.",
    429: "Its limiter blocks programs. Turn it off, or add this machine to its pass list.",
}


class Searxng(Source):
    name = "searxng"
    vendors = (SEARXNG,)

    async def search(self, query: Query) -> list[Hit]:
        rows = await self._results(query, "news,general" if query.recent else "general")
        return self.hits(rows, url="url", snippet="content", date="publishedDate")

    async def pictures(self, query: Query) -> list[PictureHit]:
        rows = await self._results(query, "images")
        return self.picture_hits(
            (row.get("title"), row.get("url"), _with_scheme(row.get("img_src")), _with_scheme(row.get("thumbnail_src")))
            for row in rows
        )

    async def _results(self, query: Query, categories: str) -> list[Any]:
        endpoint = self.settings.endpoint(SEARXNG)
        endpoint = dataclasses.replace(endpoint, url=endpoint.url.removesuffix("/search"))
        params: dict[str, str | int] = {
            "q": re.sub(r"(?<!\S)[!?:<]+", "", query.text),  # these would choose an engine, or redirect to a site
            "format": "json",
            "categories": categories,
            "safesearch": 2 if self.settings.safe_search else 0,
        }
        data = await self.web.call(endpoint, "/search", params=params, advice=_ADVICE)
        if not data["results"] and data.get("unresponsive_engines"):
            engines = ", ".join(": ".join(map(str, engine)) for engine in data["unresponsive_engines"][:5])
            raise NoAnswerError(f"{endpoint.label} found nothing, and some of its engines failed ({engines}).")
        return list(data["results"])


def _with_scheme(url: object) -> object:
    return f"https:{url}" if isinstance(url, str) and url.startswith("//") else url
