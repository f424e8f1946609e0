"""From picture queries to a shortlist of sound, distinct pictures."""

import math
from collections.abc import Sequence

from PIL import Image, ImageChops, ImageStat

from ..errors import InputError, SourceError
from ..pictures import Picture
from ..sources.base import PictureHit, Query, Source
from ..state import Candidate, Gap
from ..support.concurrency import gather_or_cancel, in_thread
from ..support.text import interleave
from .finder import Finder

SHORTLIST = 12
_SPARE_HITS = 3
_STORED_SIDE = 1536
_ARTWORK_BYTES = 500_000
_SMALLEST_SIDE, _SMALLEST_AREA = 64, 160 * 160


async def find_candidates(finder: Finder, gaps: Sequence[Gap], per_query: int) -> list[Candidate]:
    """Every subject's best picture, then every subject's second, and so on."""
    if not gaps or not per_query:
        return []
    count = min(per_query, math.ceil(SHORTLIST / len(gaps)))
    return interleave(await gather_or_cancel(_for_subject(finder, gap, count) for gap in gaps))[:SHORTLIST]


async def _for_subject(finder: Finder, gap: Gap, count: int) -> list[Candidate]:
    query = Query(text=gap.picture_query, count=count + _SPARE_HITS, recent=gap.recent)
    hits = (await finder.pictures(query))[: query.count]
    found: list[Candidate] = []
    miniatures: list[Image.Image] = []
    while hits and len(found) < count:
        batch, hits = hits[: count - len(found)], hits[count - len(found) :]
        pictures = await gather_or_cancel(_download(finder, source, hit) for source, hit in batch)
        for (_, hit), picture in zip(batch, pictures, strict=True):
            if picture is None:
                continue
            miniature = (await in_thread(picture.image, 64)).resize((16, 16), Image.Resampling.BOX)
            if not any(_alike(miniature, other) for other in miniatures):
                miniatures.append(miniature)
                found.append(Candidate(gap=gap.id, picture=picture, citation=hit.citation))
    return found


async def _download(finder: Finder, source: Source, hit: PictureHit) -> Picture | None:
    async def first_that_works(urls: Sequence[str] = hit.urls) -> Picture | None:
        try:
            return await in_thread(_prepare, await source.download(urls[0]), source.local)
        except SourceError:
            if len(urls) == 1:
                raise
            return await first_that_works(urls[1:])

    name = hit.citation.url if source.local else hit.urls[0]
    return await finder.fetch(source, name, Picture, first_that_works)


def _prepare(data: bytes, is_own: bool) -> Picture | None:
    """The picture as the state keeps it, or None if it is too tiny to draw from."""
    try:
        # A small file of the user's may be a logo, whose colours a JPEG would change.
        picture = Picture.from_download(data, _STORED_SIDE, keep_colours=is_own and len(data) < _ARTWORK_BYTES)
    except InputError as error:
        raise SourceError(str(error), permanent=True) from None
    tiny = min(picture.width, picture.height) < _SMALLEST_SIDE or picture.width * picture.height < _SMALLEST_AREA
    return None if tiny and not is_own else picture


def _alike(first: Image.Image, second: Image.Image) -> bool:
    """The same picture at another size or quality. Colour counts: a logo in another colour is another picture."""
    difference = ImageStat.Stat(ImageChops.difference(first, second))
    return max(difference.mean) < 10 and max(high for _, high in difference.extrema) < 60
