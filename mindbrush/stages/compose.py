"""Compose: lay what code sets over a painting, or draw an exact layout with no painting at all."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from PIL import Image

from ..errors import InputError
from ..host import Journal
from ..layout.shape import LAYOUT_SIDE, Size, fitted, same_shape
from ..pictures import Picture
from ..services import Services
from ..sources.library_index import font_files
from ..state import Brief, State
from ..support.concurrency import in_thread

if TYPE_CHECKING:
    from ..layout.render import Rendering


@dataclass(frozen=True)
class Composition:
    state: State
    """With the paintings, which an edit repair needs, and with any warnings."""
    renderings: Sequence["Rendering"]


async def compose(
    state: State, services: Services, paintings: Sequence[Image.Image], own_size: Size = (0, 0)
) -> Composition:
    """For a brief that `is_composed`. `own_size` is the size that is set on the generator, if any."""
    brief = state.require_brief()
    if not paintings and brief.layout and not brief.is_exact:
        state = state.warn("Nothing was painted: the layout stands on its background colour.")
    services.host.progress("Setting the layout")
    started = time.monotonic()
    fonts = await in_thread(font_files, services.settings.library)
    bases = [await in_thread(fitted, image, size_to_deliver(brief, image.size, own_size)) for image in paintings]
    renderings = [await in_thread(_render, brief, fonts, base, own_size) for base in bases]
    if not bases:
        renderings = [await in_thread(_render, brief, fonts, None, own_size)]
    journal = Journal("compose")
    journal.record(started, kind="draw", name="layout")

    for rendering in renderings:
        state = state.warn(*rendering.faults, *rendering.warnings)
    if not bases and (warning := brief.sizing(LAYOUT_SIDE, own_size).warning):
        state = state.warn(warning)
    kept = await in_thread(lambda: tuple(Picture.from_image(base.convert("RGB")) for base in bases))
    return Composition(journal.added_to(state.replace(paintings=kept, is_composed=True)), renderings)


def size_to_deliver(brief: Brief, painted: Size, own_size: Size = (0, 0)) -> Size:
    """Another pack's generator draws in its own multiples. A shape that the user chose there is left alone."""
    names_pixels = brief.shape is not None and brief.shape.in_pixels
    if not (any(brief.size) or names_pixels):
        return painted
    size = brief.sizing(LAYOUT_SIDE, own_size).delivered
    return size if all(brief.size) or same_shape(size, painted) else painted


def _render(brief: Brief, fonts: Sequence[Path], painting: Image.Image | None, own_size: Size) -> "Rendering":
    from ..layout.render import render

    if brief.layout is None:
        raise InputError("The brief has no layout to draw.")
    size = painting.size if painting else brief.sizing(LAYOUT_SIDE, own_size).delivered
    return render(brief.layout, size, fonts, painting)
