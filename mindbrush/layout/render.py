"""A layout as pixels: on its own, over a painting, or as a guide. Importing this imports Typst and Matplotlib."""

import io
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from PIL import Image

from . import svg
from .arrange import Arrangement, arrange
from .fonts import font_book
from .plan import Layout
from .shape import Size, scale_and_crop

_drawing_lock = threading.Lock()  # Graphviz and Matplotlib's formula parser are not thread-safe.


@dataclass(frozen=True)
class Rendering:
    image: Image.Image
    """The finished picture."""
    overlay: Image.Image
    """What code drew, in RGBA."""
    svg: str
    """The overlay as an SVG document."""
    faults: Sequence[str]
    warnings: Sequence[str]

    def overlay_files(self) -> dict[str, bytes]:
        """Return the files with which the picture can be finished in another program."""
        buffer = io.BytesIO()
        self.overlay.save(buffer, "PNG", compress_level=3)
        return {"overlay.png": buffer.getvalue(), "overlay.svg": self.svg.encode()}


def render(
    layout: Layout,
    size: Size,
    font_files: Sequence[Path] = (),
    painting: Image.Image | None = None,
    *,
    wordless: bool = False,
) -> Rendering:
    """Draw the layout over the painting. Without one, the ground is the user's page or the background colour.

    `wordless` leaves out all text and balloons, for a guide whose words the image model must not letter.
    The result is larger than `size` only if working did not fit on the page and got a margin.
    """
    base = painting
    if base is None and layout.page in layout.pictures:
        base = layout.pictures[layout.page].image()
    if base is not None:
        base = scale_and_crop(base, size)
    with _drawing_lock:
        shown = layout.without_words() if wordless else layout
        arranged = arrange(shown, size, font_book(font_files), base, painted=painting is not None)
        if wordless:
            arranged.scene.labels.clear()
        full_size = _full_size(arranged, size)
        document = svg.to_svg(arranged.scene, *full_size)
    overlay = svg.to_pixels(document)

    image = Image.new("RGBA", full_size, arranged.scene.theme.paper)
    if base is not None:
        image.paste(base)
    image.alpha_composite(overlay)
    keeps_alpha = base is not None and base.mode == "RGBA"
    if not keeps_alpha:
        image = image.convert("RGB")
    return Rendering(image, overlay, document, arranged.faults, arranged.warnings)


def _full_size(arranged: Arrangement, page_size: Size) -> Size:
    """Return the size in pixels of the page together with any margin that was added."""
    width, height = page_size
    bounds = arranged.scene.bounds
    page = arranged.page
    return round(width * bounds.width / page.width), round(height * bounds.height / page.height)
