"""The user's own folders of notes and pictures. It works offline."""

import asyncio
from pathlib import Path

from ..errors import InputError, SourceError
from ..host import Journal
from ..net.client import Web
from ..pictures import read_file
from ..settings import Settings
from ..state import Citation
from ..support.concurrency import in_thread
from ..support.paths import settings_path
from . import library_index
from .base import Document, Hit, PictureHit, Query, Source


class Library(Source):
    name = "library"
    local = True

    def __init__(self, settings: Settings, web: Web, journal: Journal) -> None:
        super().__init__(settings, web, journal)
        self._index = library_index.Index(settings.library)
        self._refreshed = False
        self._refreshing = asyncio.Lock()

    async def search(self, query: Query) -> list[Hit]:
        return [Hit(citation=self._cite(entry), handle=entry.path) for entry in await self._find("note", query)]

    async def read(self, hit: Hit) -> Document:
        return Document(citation=hit.citation, text=await in_thread(self._index.text, hit.handle))

    async def pictures(self, query: Query) -> list[PictureHit]:
        entries = await self._find("picture", query)
        return [PictureHit(citation=self._cite(entry), urls=(entry.path,)) for entry in entries]

    async def download(self, url: str) -> bytes:
        try:
            return await in_thread(read_file, Path(url))
        except InputError as error:
            raise SourceError(str(error), permanent=True) from None

    def _cite(self, entry: library_index.Match) -> Citation:
        return Citation(source=self.name, title=entry.title, url=entry.name)

    async def _find(self, kind: library_index.Kind, query: Query) -> list[library_index.Match]:
        if not self.settings.library:
            return []
        async with self._refreshing:
            if not self._refreshed:
                for folder in self.settings.library:
                    if not folder.is_dir():
                        self.journal.warn(
                            f"The library folder {folder} does not exist. Check MINDBRUSH_LIBRARY or {settings_path()}."
                        )
                unread = await in_thread(self._index.refresh)
                if unread:
                    more = f", and {len(unread) - 3} more" if len(unread) > 3 else ""
                    self.journal.warn(f"The library skipped {'; '.join(unread[:3])}{more}.")
                self._refreshed = True
        return await in_thread(self._index.find, kind, query.text, query.count)
