"""What lies under an element: whether a colour or a logo stands out against it."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from PIL import Image, ImageColor

from ..pictures import outline_pixels
from .colours import DARK, LEGIBLE_CONTRAST, WHITE, pixel_contrast, to_hex
from .geometry import Rect
from .scene import PlacedPicture

_FAINT_CONTRAST = 1.5


@dataclass(frozen=True)
class Ground:
    image: Image.Image
    """A small RGB copy of all that is drawn so far."""
    bounds: Rect
    page: Rect
    """The part that boxes are measured on: all of it, unless a margin was added."""

    def average(self, rect: Rect) -> str:
        return to_hex(self._pixels(rect).mean(axis=0))

    def is_plain(self, rect: Rect, colour: str) -> bool:
        """Whether nearly all of the rectangle has this colour."""
        differences = np.abs(self._pixels(rect).astype(int) - ImageColor.getrgb(colour)).max(axis=1)
        return bool(np.percentile(differences, 97) < 20)

    def sets_off(self, colour: str, rect: Rect) -> bool:
        """Whether text of this colour can be read on nearly every part of the rectangle."""
        contrasts = pixel_contrast(self._pixels(rect), ImageColor.getrgb(colour))
        return bool(np.percentile(contrasts, 4) >= LEGIBLE_CONTRAST - 0.3)

    def backing_for(self, placed: PlacedPicture) -> str:
        """A colour to put behind a cut-out picture whose edges would be lost here. Otherwise an empty text."""
        edges = outline_pixels(placed.picture.rgba(256))
        if not len(edges):
            return ""

        def lost(colour: str) -> float:
            rgb = ImageColor.getrgb(colour)
            similar = np.abs(edges - np.array(rgb)).max(axis=1) < 70
            return float(np.mean(similar & (pixel_contrast(edges, rgb) < _FAINT_CONTRAST)))

        here = lost(self.average(placed.rect))
        best = min(WHITE, DARK, key=lost)
        return best if here > 0.35 and lost(best) < here / 2 else ""

    def _pixels(self, rect: Rect) -> Any:
        scale = self.image.width / self.bounds.width
        left = min(max(int(rect.left * scale), 0), self.image.width - 1)
        top = min(max(int(rect.top * scale), 0), self.image.height - 1)
        right = max(int(rect.right * scale), left + 1)
        bottom = max(int(rect.bottom * scale), top + 1)
        return np.asarray(self.image)[top:bottom, left:right].reshape(-1, 3)
