"""The interface of a source. A new source is one file with one subclass, and one line in __init__.py."""

from abc import ABC, abstractmethod
from typing import ClassVar

from .. import limits
from ..errors import SourceError
from ..frozen import Frozen
from ..host import Journal
from ..net.client import Web
from ..reading.pages import read_page
from ..settings import Settings
from ..state import Citation
from ..tasks import in_thread


class Query(Frozen):
    text: str
    count: int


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


class Source(ABC):
    """Methods raise SourceError when the source fails, and return nothing when it has nothing."""

    name: ClassVar[str]
    local: ClassVar[bool] = False
    """The user's own files, which cost nothing to read."""

    def __init__(self, settings: Settings, web: Web, journal: Journal) -> None:
        self.settings = settings
        self.web = web
        self.journal = journal

    @abstractmethod
    async def search(self, query: Query) -> list[Hit]: ...

    @abstractmethod
    async def pictures(self, query: Query) -> list[PictureHit]: ...

    async def read(self, hit: Hit) -> Document:
        response = await self.web.fetch(hit.citation.url)
        page = await in_thread(read_page, response.body, response.headers.get("Content-Type", ""))
        if not page.text:
            raise SourceError("it has no text to read", lasting=True)
        return Document(citation=hit.citation.replace(date=hit.citation.date or page.date), text=page.text)

    async def download(self, url: str) -> bytes:
        return (await self.web.fetch(url, limits.PICTURE_BYTES)).body
