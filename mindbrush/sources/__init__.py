"""Where facts and pictures come from."""

from collections.abc import Sequence

from ..errors import InputError
from ..host import Journal
from ..net.client import Web
from ..settings import Settings
from .base import Source
from .library import Library
from .mediawiki import MediaWiki

SOURCES: dict[str, type[Source]] = {
    source.name: source
    for source in (
        Library,
        MediaWiki,
    )
}


def open_sources(names: Sequence[str], settings: Settings, web: Web, journal: Journal) -> list[Source]:
    for name in names:
        if name not in SOURCES:
            raise InputError(f'There is no source "{name}". Choose from: {", ".join(SOURCES)}.')
    return [SOURCES[name](settings, web, journal) for name in names]
