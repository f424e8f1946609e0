"""The interface of a source. A new source is one file with one subclass, and one line in __init__.py."""

import asyncio
import datetime
from collections.abc import Iterable
from typing import Any, ClassVar

from .. import limits
from ..errors import SourceError
from ..host import Journal
from ..net.client import Web
from ..reading.pages import read_page, strip_tags
from ..settings import Settings
from ..state import Citation, Gap
from ..support.concurrency import in_thread
from ..support.dates import published
from ..support.endpoints import Endpoint, Vendor
from ..support.frozen import Frozen
from ..support.text import shorten


class Query(Frozen):
    text: str
    count: int
    recent: bool = False
    """The question is about news."""


class Hit(Frozen):
    """A page that a search found."""

    citation: Citation
    snippet: str = ""
    handle: str = ""
    """Whatever the source needs to read the page, if not its URL."""


class PictureHit(Frozen):
    citation: Citation
    urls: tuple[str, ...]
    """Where to get it, best first: a thumbnail comes last."""


class Document(Frozen):
    citation: Citation
    text: str


class Source:
    """Methods raise SourceError when the source fails, and return nothing when it has nothing."""

    name: ClassVar[str]
    vendors: ClassVar[tuple[Vendor, ...]] = ()
    local: ClassVar[bool] = False
    """The user's own files, which cost nothing to read and are never cached."""
    searches: ClassVar[bool] = True
    """False for a source that only looks things up."""

    def __init__(self, settings: Settings, web: Web, journal: Journal) -> None:
        self.settings = settings
        self.web = web
        self.journal = journal

    @property
    def works_offline(self) -> bool:
        return self.local

    async def search(self, query: Query) -> list[Hit]:
        return []

    async def pictures(self, query: Query) -> list[PictureHit]:
        return []

    def can_look_up(self, gap: Gap) -> bool:
        return False

    async def look_up(self, gap: Gap, today: datetime.date) -> list[Document]:
        """Exact answers, which become facts without a model reading them."""
        return []

    async def read(self, hit: Hit) -> Document:
        response = await self.web.fetch(hit.citation.url)
        reading = in_thread(read_page, response.body, response.headers.get("Content-Type", ""))
        try:
            page = await asyncio.wait_for(reading, limits.READING_SECONDS)
        except asyncio.TimeoutError:
            raise SourceError(f"its text could not be read in {limits.READING_SECONDS} s", permanent=True) from None
        if not page.text:
            raise SourceError("it has no text to read", permanent=True)
        return Document(citation=hit.citation.replace(date=hit.citation.date or page.date), text=page.text)

    async def download(self, url: str) -> bytes:
        return (await self.web.fetch(url, limits.PICTURE_BYTES)).body

    def keyed(self, vendor: Vendor) -> Endpoint:
        endpoint = self.settings.endpoint(vendor)
        if not endpoint.key:
            raise SourceError(f"{vendor.label} needs a key. {endpoint.key_advice}")
        return endpoint

    def hits(self, rows: Iterable[Any] | None, *, url: str, snippet: str, date: str) -> list[Hit]:
        """A search engine's rows of pages. The arguments name its fields; a row without an address is dropped."""
        return [
            Hit(citation=self._cite_row(row.get("title"), row[url], row.get(date)), snippet=_plain(row.get(snippet)))
            for row in rows or ()
            if _is_web(row.get(url))
        ]

    def picture_hits(self, rows: Iterable[tuple[Any, Any, Any, Any]]) -> list[PictureHit]:
        """From each picture's title, page, address and thumbnail."""
        return [
            PictureHit(citation=self._cite_row(title, page if _is_web(page) else urls[0], None), urls=urls)
            for title, page, *addresses in rows
            if (urls := tuple(filter(_is_web, addresses)))
        ]

    def _cite_row(self, title: object, url: str, date: object) -> Citation:
        return Citation(source=self.name, title=shorten(_plain(title) or url, 200), url=url, date=published(date))


def _plain(text: object) -> str:
    return strip_tags(text) if isinstance(text, str) else ""


def _is_web(url: object) -> bool:
    return isinstance(url, str) and url.lower().startswith(("http://", "https://")) and url.isprintable()
