"""Where facts and pictures come from."""

import contextlib
from collections.abc import Sequence

from ..errors import InputError, SettingsError
from ..host import Journal
from ..net.client import Web
from ..settings import Settings
from .base import Source
from .brave import Brave
from .ddgs import Ddgs
from .library import Library
from .mediawiki import MediaWiki
from .open_meteo import OpenMeteo
from .searxng import Searxng
from .serper import Serper
from .tavily import Tavily

SOURCES: dict[str, type[Source]] = {
    source.name: source
    for source in (
        Library,
        MediaWiki,
        Ddgs,
        OpenMeteo,
        Serper,
        Brave,
        Tavily,
        Searxng,
    )
}


def open_sources(names: Sequence[str], settings: Settings, web: Web, journal: Journal) -> list[Source]:
    for name in names:
        if name not in SOURCES:
            raise InputError(f'There is no source "{name}". Choose from: {", ".join(SOURCES)}.')
    # Chosen or not: a search engine's result may lead to the user's own wiki.
    for service in (service for source in SOURCES.values() for service in source.services):
        with contextlib.suppress(SettingsError):  # the source reports it, if it is chosen
            web.trust(settings.endpoint(service))
    sources = [SOURCES[name](settings, web, journal) for name in names]
    outside = [source.name for source in sources if settings.offline and not source.works_offline]
    if outside:
        journal.warn(f"Offline, so these sources were not asked: {', '.join(outside)}.")
    return [source for source in sources if source.name not in outside]
