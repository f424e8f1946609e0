"""A SearXNG or searx server."""

import dataclasses
import re

from pydantic import Field, field_validator

from ..errors import NoAnswerError
from ..net.replies import LenientText, VendorReply
from ..support.endpoints import Vendor
from .base import Hit, PageRow, PictureHit, PictureRow, Query, Source, with_scheme

SEARXNG = Vendor("searxng", "SearXNG", url_variable="SEARXNG_URL")

_ADVICE = {
    403: "Add json to search.formats in its settings.yml.",
    429: "Its limiter blocks programs. Turn it off, or add this machine to its pass list.",
}
# A word that starts with one of these signs, as "!bing" and ":fr" do, would choose an engine or redirect to a site.
_COMMAND_SIGNS = re.compile(r"(?<!\S)[!?:<]+")
_MOST_ENGINES_NAMED = 5
_SAFE_SEARCH_OFF = 0
_SAFE_SEARCH_STRICT = 2


class _SearxngPage(PageRow):
    snippet: LenientText = Field(default="", alias="content")
    date: LenientText = Field(default="", alias="publishedDate")


class _SearxngPicture(PictureRow):
    page_url: LenientText = Field(default="", alias="url")
    image_url: LenientText = Field(default="", alias="img_src")
    thumbnail_url: LenientText = Field(default="", alias="thumbnail_src")

    @field_validator("image_url", "thumbnail_url")
    @classmethod
    def _add_scheme(cls, url: str) -> str:
        return with_scheme(url)


class _SearxngReply(VendorReply):
    results: tuple[object, ...]
    """These are pages or pictures, as the categories decide."""
    unresponsive_engines: tuple[tuple[object, ...], ...] = ()
    """Each is a name and a reason, such as ["bing", "CAPTCHA"]."""


class Searxng(Source):
    name = "searxng"
    vendors = (SEARXNG,)

    async def search(self, query: Query) -> list[Hit]:
        rows = await self._results(query, "news,general" if query.recent else "general")
        return self.page_hits(_SearxngPage.parse(row) for row in rows)

    async def pictures(self, query: Query) -> list[PictureHit]:
        rows = await self._results(query, "images")
        return self.picture_hits(_SearxngPicture.parse(row) for row in rows)

    async def _results(self, query: Query, categories: str) -> tuple[object, ...]:
        endpoint = self.settings.endpoint(SEARXNG)
        endpoint = dataclasses.replace(endpoint, url=endpoint.url.removesuffix("/search"))
        params: dict[str, str | int] = {
            "q": _COMMAND_SIGNS.sub("", query.text),
            "format": "json",
            "categories": categories,
            "safesearch": _SAFE_SEARCH_STRICT if self.settings.safe_search else _SAFE_SEARCH_OFF,
        }
        reply = _SearxngReply.parse(await self.web.call(endpoint, "/search", params=params, advice=_ADVICE))
        if not reply.results and reply.unresponsive_engines:
            failures = [": ".join(map(str, engine)) for engine in reply.unresponsive_engines[:_MOST_ENGINES_NAMED]]
            raise NoAnswerError(
                f"{endpoint.label} found nothing, and some of its engines failed ({', '.join(failures)})."
            )
        return reply.results
