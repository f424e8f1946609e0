"""What lies under an element: whether a colour or a logo stands out against it."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from PIL import Image, ImageColor

from ..pictures import outline_pixels
from ..support.arithmetic import clamp
from .colours import DARK, LEGIBLE_CONTRAST, WHITE, pixel_contrast, to_hex
from .geometry import Rect
from .scene import PlacedPicture

# An area is plain if this percentage of its pixels is within this difference of one colour, in every channel.
_PLAIN_PERCENT = 97
_PLAIN_DIFFERENCE = 20

# Text is legible if no more than this percentage of the pixels under it has less than this contrast.
_FAINT_PERCENT = 4
_TEXT_CONTRAST = LEGIBLE_CONTRAST - 0.3

# A pixel on a picture's edge is lost against a colour if both its difference and its contrast are below these.
_LOST_DIFFERENCE = 70
_LOST_CONTRAST = 1.5
_MOST_LOST_SHARE = 0.35  # A picture that loses more of its edge needs a backing.
_EDGE_SAMPLE_SIDE = 256


@dataclass(frozen=True)
class Ground:
    image: Image.Image
    """A small RGB copy of all that is drawn so far."""
    bounds: Rect
    page: Rect
    """Boxes are measured on this part. It equals the bounds, unless a margin was added."""

    def average(self, rect: Rect) -> str:
        return to_hex(self._pixels(rect).mean(axis=0))

    def is_plain(self, rect: Rect, colour: str) -> bool:
        """Return whether nearly all of the rectangle has this colour."""
        differences = _differences(self._pixels(rect), colour)
        return bool(np.percentile(differences, _PLAIN_PERCENT) < _PLAIN_DIFFERENCE)

    def is_legible(self, colour: str, rect: Rect) -> bool:
        """Return whether text of this colour can be read on nearly every part of the rectangle."""
        contrasts = pixel_contrast(self._pixels(rect), ImageColor.getrgb(colour))
        return bool(np.percentile(contrasts, _FAINT_PERCENT) >= _TEXT_CONTRAST)

    def backing_for(self, placed: PlacedPicture) -> str:
        """Return a colour to put behind a cut-out picture whose edges would be lost here, or else an empty text."""
        edges = outline_pixels(placed.picture.rgba(_EDGE_SAMPLE_SIDE))
        if len(edges) == 0:
            return ""
        lost_here = _lost_share(edges, self.average(placed.rect))
        if lost_here <= _MOST_LOST_SHARE:
            return ""
        backing = min(WHITE, DARK, key=lambda colour: _lost_share(edges, colour))
        is_much_better = _lost_share(edges, backing) < lost_here / 2
        return backing if is_much_better else ""

    def _pixels(self, rect: Rect) -> Any:
        """Return the RGB values under the rectangle, one in each row. There is always at least one."""
        scale = self.image.width / self.bounds.width
        left = clamp(int(rect.left * scale), 0, self.image.width - 1)
        top = clamp(int(rect.top * scale), 0, self.image.height - 1)
        right = max(int(rect.right * scale), left + 1)
        bottom = max(int(rect.bottom * scale), top + 1)
        return np.asarray(self.image)[top:bottom, left:right].reshape(-1, 3)


def _differences(pixels: Any, colour: str) -> Any:
    """Return how far each pixel is from the colour, in the channel that differs most."""
    by_channel = np.abs(pixels.astype(int) - ImageColor.getrgb(colour))
    return by_channel.max(axis=1)


def _lost_share(edges: Any, colour: str) -> float:
    """Return the share of these edge pixels that cannot be seen against the colour."""
    is_similar = _differences(edges, colour) < _LOST_DIFFERENCE
    is_faint = pixel_contrast(edges, ImageColor.getrgb(colour)) < _LOST_CONTRAST
    is_lost = is_similar & is_faint
    return float(np.mean(is_lost))
