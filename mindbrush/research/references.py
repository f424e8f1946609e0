"""From picture queries to a shortlist of sound, distinct pictures."""

import asyncio
import math
from collections.abc import Sequence

from PIL import Image, ImageChops, ImageStat

from ..errors import InputError, SourceError
from ..pictures import Picture, decode
from ..sources.base import PictureHit, Query, Source
from ..state import Candidate, Gap
from ..tasks import in_thread, side_by_side
from ..text import interleave
from .finder import Finder

SHORTLIST = 12
_SPARE_HITS = 3
_STORED_SIDE = 1536
_SMALLEST_SIDE, _SMALLEST_AREA = 64, 160 * 160


async def find_candidates(finder: Finder, gaps: Sequence[Gap], per_query: int) -> list[Candidate]:
    """Every subject's best picture, then every subject's second, and so on."""
    if not gaps or not per_query:
        return []
    count = min(per_query, math.ceil(SHORTLIST / len(gaps)))
    return interleave(await side_by_side(_for_subject(finder, gap, count) for gap in gaps))[:SHORTLIST]


async def _for_subject(finder: Finder, gap: Gap, count: int) -> list[Candidate]:
    hits = (await finder.pictures(Query(text=gap.picture_query, count=count + _SPARE_HITS)))[: count + _SPARE_HITS]
    downloads = [asyncio.ensure_future(_download(finder, source, hit)) for source, hit in hits]
    found: list[Candidate] = []
    miniatures: list[Image.Image] = []
    try:
        for (_, hit), download in zip(hits, downloads, strict=True):
            picture = await download
            if picture is None:
                continue
            miniature = await in_thread(_miniature, picture)
            if not any(_alike(miniature, other) for other in miniatures):
                miniatures.append(miniature)
                found.append(Candidate(gap=gap.id, picture=picture, citation=hit.citation))
            if len(found) == count:
                break
    finally:
        for download in downloads:
            download.cancel()
    return found


async def _download(finder: Finder, source: Source, hit: PictureHit) -> Picture | None:
    failure = None
    for url in hit.urls:
        try:
            return await in_thread(_prepare, await source.download(url), source.local)
        except SourceError as error:
            failure = error
    if failure:
        finder.skip(f"the picture {hit.citation.url if source.local else hit.urls[0]}", failure)
    return None


def _prepare(data: bytes, any_size: bool) -> Picture | None:
    """The picture as the state keeps it, or None if it is too tiny to draw from."""
    try:
        image = decode(data, "it")
    except InputError as error:
        raise SourceError(str(error), lasting=True) from None
    if not any_size and (min(image.size) < _SMALLEST_SIDE or image.width * image.height < _SMALLEST_AREA):
        return None
    image.thumbnail((_STORED_SIDE, _STORED_SIDE), Image.Resampling.LANCZOS)
    return Picture.from_image(image, lossless=False)


def _miniature(picture: Picture) -> Image.Image:
    return picture.image().resize((16, 16), Image.Resampling.BOX)


def _alike(first: Image.Image, second: Image.Image) -> bool:
    """The same picture at another size or quality. Colour counts: a logo in another colour is another picture."""
    difference = ImageStat.Stat(ImageChops.difference(first, second))
    return max(difference.mean) < 10 and max(high for _, high in difference.extrema) < 60
