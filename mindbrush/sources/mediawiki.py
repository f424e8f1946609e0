"""Wikipedia with Commons, or any other MediaWiki site."""

import asyncio
import datetime
import re
import weakref
from typing import Any

from ..errors import NoAnswerError
from ..reading.pages import read_fragment, strip_tags
from ..state import Citation, Gap
from ..support.concurrency import gather_or_cancel, in_thread
from ..support.endpoints import Endpoint, Vendor, is_loopback, origin
from ..support.places import find_point
from ..support.text import keywords
from .base import Document, Hit, PictureHit, Query, Source

WIKIPEDIA = Vendor("wikipedia", "The wiki", "https://en.wikipedia.org/w/api.php")
COMMONS = Vendor("commons", "Commons", "https://commons.wikimedia.org/w/api.php")

# Kana before Han: Japanese is written with both.
_EDITIONS = {"ja": "[぀-ヿ]", "zh": "[一-鿿]", "ko": "[가-힣]", "ru": "[а-яё]", "ar": "[ء-ي]", "th": "[ก-ฮ]"}
_CLUTTER = (
    "mw-editsection reference reflist references navbox sidebar hatnote metadata noprint toc mw-references-wrap"
).split()
_FILE_DETAILS: dict[str, str | int] = {
    "prop": "imageinfo",
    "iiprop": "url|size|mime|extmetadata",
    "iiextmetadatafilter": "Artist|LicenseShortName",
    "iiurlwidth": 1280,  # one of the widths that Wikimedia serves
}

# Wikimedia asks for one request at a time. A lock lives as long as a request holds or awaits it.
_turns: "weakref.WeakValueDictionary[tuple[int, str], asyncio.Lock]" = weakref.WeakValueDictionary()


class MediaWiki(Source):
    name = "wikipedia"
    vendors = (WIKIPEDIA, COMMONS)

    @property
    def works_offline(self) -> bool:
        return is_loopback(self.settings.endpoint(WIKIPEDIA).url)

    def can_look_up(self, gap: Gap) -> bool:
        return find_point(gap.place or gap.query) is not None

    async def look_up(self, gap: Gap, today: datetime.date) -> list[Document]:
        """The named places near a pair of coordinates."""
        point, site = find_point(gap.place or gap.query), self._site("")
        assert point is not None
        near = {"gscoord": f"{point.latitude}|{point.longitude}", "gsradius": "10000", "gslimit": "6"}
        places = (await self._call(site, action="query", list="geosearch", **near)).get("query", {}).get("geosearch")
        if not places:  # none within reach, or a wiki without the GeoData extension
            raise NoAnswerError(f"The wiki knows no place within 10 km of {point.written}.", permanent=True)
        names = "; ".join(f"{place['title']} ({round(place['dist']):,} m)" for place in places)
        page = f"{site.url.removesuffix('api.php')}index.php?curid={int(places[0]['pageid'])}"
        return [Document(citation=self._cite(places[0]["title"], page), text=f"Nearest to {point.written}: {names}.")]

    async def search(self, query: Query) -> list[Hit]:
        site = self._site(query.text)
        pages = await self._search(site, query.text, query.count, prop="info", inprop="url")
        return [Hit(citation=self._cite(page["title"], page["fullurl"]), handle=query.text) for page in pages]

    async def read(self, hit: Hit) -> Document:
        # Not prop=extracts: that leaves out infoboxes and tables, and not every wiki has it.
        data = await self._call(self._site(hit.handle), action="parse", page=hit.citation.title, prop="text")
        return Document(citation=hit.citation, text=await in_thread(read_fragment, data["parse"]["text"], _CLUTTER))

    async def pictures(self, query: Query) -> list[PictureHit]:
        leads, files = await gather_or_cancel([self._lead_pictures(query), self._files(query)])
        return leads + files

    async def _lead_pictures(self, query: Query) -> list[PictureHit]:
        """The main picture of the best articles. Logos and mascots are not free, so Commons lacks them."""
        site = self._site(query.text)
        articles = await self._search(site, query.text, 2, prop="pageimages", piprop="name", pilicense="any")
        subjects = {page["pageimage"].replace("_", " "): page["title"] for page in articles if "pageimage" in page}
        if not subjects:
            return []
        data = await self._call(
            site, action="query", titles="|".join(f"File:{name}" for name in subjects), **_FILE_DETAILS
        )
        files = {page["title"].partition(":")[2]: page for page in data["query"]["pages"]}
        found = (self._picture(files.get(name, {}), f"{subject}: ") for name, subject in subjects.items())
        return [hit for hit in found if hit]

    async def _files(self, query: Query) -> list[PictureHit]:
        site, commons, only = self._site(""), self.settings.endpoint(COMMONS), ""
        if commons.url != COMMONS.url:
            site = commons
        elif origin(site.url).endswith(".wikipedia.org"):
            site, only = commons, " filetype:bitmap|drawing"
        pages = await self._search(site, query.text, query.count, only, gsrnamespace=6, **_FILE_DETAILS)
        return [hit for hit in map(self._picture, pages) if hit]

    def _picture(self, page: dict[str, Any], prefix: str = "") -> PictureHit | None:
        info = (page.get("imageinfo") or [{}])[0]
        if not info.get("mime", "").startswith("image/"):
            return None
        details = {name: strip_tags(str(item["value"])) for name, item in (info.get("extmetadata") or {}).items()}
        citation = self._cite(prefix + page["title"].partition(":")[2], info["descriptionurl"])
        return PictureHit(
            citation=citation.replace(author=details.get("Artist", ""), licence=details.get("LicenseShortName", "")),
            urls=tuple(dict.fromkeys(_absolute(info[key]) for key in ("thumburl", "url") if info.get(key))),
        )

    def _cite(self, title: str, url: str) -> Citation:
        return Citation(source=self.name, title=title, url=_absolute(url))

    def _site(self, text: str) -> Endpoint:
        """The configured wiki, or else the edition of Wikipedia that is written in the text's script."""
        site = self.settings.endpoint(WIKIPEDIA)
        url = site.url if site.url.endswith(".php") else f"{site.url}/api.php"
        if url == WIKIPEDIA.url:
            edition = next((code for code, script in _EDITIONS.items() if re.search(script, text.lower())), "en")
            url = url.replace("//en.", f"//{edition}.")
        return Endpoint(WIKIPEDIA, url)

    async def _search(
        self, site: Endpoint, text: str, count: int, only: str = "", /, **more: str | int
    ) -> list[dict[str, Any]]:
        """A wiki finds only pages with every word, so a query that finds none is cut to its two main words."""
        for words in dict.fromkeys((keywords(text)[:250], keywords(text, most=2)[:250])):
            data = await self._call(
                site, action="query", generator="search", gsrsearch=words + only, gsrwhat="text", gsrlimit=count, **more
            )
            if pages := data.get("query", {}).get("pages"):
                return sorted(pages, key=lambda page: page["index"])
        return []

    async def _call(self, site: Endpoint, **params: str | int) -> dict[str, Any]:
        advice = {
            404: "Its address must be that of the wiki's api.php.",
            403: 'Put an email address under "contact" in the settings.',
            429: 'Run again later. An email address under "contact" in the settings raises the allowance.',
        }
        turn = _turns.setdefault((id(asyncio.get_running_loop()), origin(site.url)), asyncio.Lock())
        async with turn:
            return await self.web.call(site, params={"format": "json", "formatversion": 2, **params}, advice=advice)


def _absolute(url: str) -> str:
    return f"https:{url}" if url.startswith("//") else url
