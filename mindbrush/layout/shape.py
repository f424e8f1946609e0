"""The one policy for a picture's size: what is delivered, and at what size the image model draws it."""

import math
import re
from dataclasses import dataclass

from PIL import Image, ImageOps
from pydantic import Field

from .. import limits
from ..support.frozen import Frozen

Size = tuple[int, int]

LAYOUT_SIDE = 1440
"""The side of a square layout that nothing else gives a size: about two megapixels."""

_SAME_SHAPE = 0.03
_MOST_RATIO = 32
_PAPER_MM = {
    "a0": (841, 1189),
    "a1": (594, 841),
    "a2": (420, 594),
    "a3": (297, 420),
    "a4": (210, 297),
    "a5": (148, 210),
    "a6": (105, 148),
    "a7": (74, 105),
    "b1": (707, 1000),
    "b2": (500, 707),
    "b3": (353, 500),
    "b4": (250, 353),
    "b5": (176, 250),
    "letter": (215.9, 279.4),
    "legal": (215.9, 355.6),
    "tabloid": (279.4, 431.8),
}
_THOUSANDS_SEPARATOR = re.compile(r"(?<=\d)[,. ](?=\d{3}(?!\d))")
_PAIR = re.compile(r"(\d{1,6}(?:[.,]\d{1,4})?) ?[:x×*/] ?(\d{1,6}(?:[.,]\d{1,4})?)")


class Shape(Frozen):
    """The shape that a request asks for."""

    width: float = Field(gt=0, allow_inf_nan=False)
    height: float = Field(gt=0, allow_inf_nan=False)
    in_pixels: bool = False
    """Otherwise the two numbers are only a ratio."""
    words: str = ""
    """The words of the request that set it."""

    def __str__(self) -> str:
        if self.in_pixels:
            return f"{self.width:g}×{self.height:g} pixels"
        return f"{self.width:g}:{self.height:g}"


@dataclass(frozen=True)
class Sizing:
    delivered: Size
    drawn: Size
    """The image model draws at the nearest size to this that it accepts."""
    is_exact: bool
    """Somebody named this size, or it is the canvas's. Otherwise the model's nearest size is as good."""
    warning: str = ""

    def final_size(self, painted: Size) -> Size:
        """A painting of nearly the right shape is left as it is, unless an exact size is wanted."""
        return painted if not self.is_exact and same_shape(painted, self.delivered) else self.delivered


def read_pair(text: str) -> tuple[float, float] | None:
    """The two numbers of a text such as "16:9" or "1080 × 1920"."""
    tidy = re.sub(r"\s*(?:px|pixels?)\b", "", text.lower()).strip()
    pair = _PAIR.fullmatch(_THOUSANDS_SEPARATOR.sub("", tidy))
    if pair is None:
        return None
    width, height = (float(number.replace(",", ".")) for number in pair.groups())
    if not width or not height or max(width / height, height / width) > _MOST_RATIO:
        return None
    return width, height


def paper_size(name: str, landscape: bool, dpi: float = 0) -> tuple[float, float] | None:
    """In millimetres, or in pixels if there is a resolution."""
    size = _PAPER_MM.get(re.sub(r"^(din|iso|us)|\W", "", name.lower()))
    if size is None:
        return None
    short, long = (max(round(side * min(dpi, 10_000) / 25.4), 1) if dpi else side for side in size)
    return (long, short) if landscape else (short, long)


def choose_size(asked: Shape | None, given: Size, canvas: Size | None, usual_side: int) -> Sizing:
    """`given` is the size that the user set, with 0 for a side that is left open."""
    if canvas is not None:
        return _edit_size(asked, given, canvas, usual_side)
    if any(given):
        size = _completed(given, asked.width / asked.height if asked else None, usual_side)
        warning = ""
        if asked and not same_shape(size, (asked.width, asked.height)):
            warning = (
                f"The request asks for {asked}, but the size is set to {size[0]}×{size[1]}. Set it to 0 to follow."
            )
        return Sizing(size, size, True, warning)
    drawn = with_area(asked.width / asked.height if asked else 1, usual_side**2)
    if asked and asked.in_pixels:
        return Sizing((round(asked.width), round(asked.height)), drawn, True)
    return Sizing(drawn, drawn, False)


def _edit_size(asked: Shape | None, given: Size, canvas: Size, usual_side: int) -> Sizing:
    """An edit keeps its canvas's shape. A size is delivered only if it has that shape."""
    ratio = canvas[0] / canvas[1]
    drawn = with_area(ratio, usual_side**2)
    wanted: tuple[float, float] = canvas
    if any(given):
        wanted = _completed(given, ratio, usual_side)
        drawn = with_area(ratio, wanted[0] * wanted[1])
    elif asked and (asked.in_pixels or not same_shape(canvas, (asked.width, asked.height))):
        wanted = asked.width, asked.height
    if same_shape(canvas, wanted):
        return Sizing((round(wanted[0]), round(wanted[1])), drawn, True)
    warning = (
        f"An edit keeps the shape of its picture, so the result is {canvas[0]}×{canvas[1]}. "
        f"For {wanted[0]:g}:{wanted[1]:g}, crop the picture first, or use it as a reference."
    )
    return Sizing(canvas, drawn, True, warning)


def _completed(given: Size, ratio: float | None, usual_side: int) -> Size:
    """A side that the user left open follows from the shape, or else is the model's usual one."""
    width, height = given
    if ratio is None:
        return width or usual_side, height or usual_side
    width = width or round(height * ratio)
    height = height or round(width / ratio)
    return min(max(width, 1), limits.SIDE), min(max(height, 1), limits.SIDE)


def with_area(ratio: float, area: float) -> Size:
    return max(round(math.sqrt(area * ratio)), 1), max(round(math.sqrt(area / ratio)), 1)


def same_shape(first: tuple[float, float], second: tuple[float, float]) -> bool:
    return abs(first[0] * second[1] / (first[1] * second[0]) - 1) <= _SAME_SHAPE


def fitted(image: Image.Image, size: Size) -> Image.Image:
    """The image at exactly this size. It is never stretched: what overhangs is cut from both sides."""
    return image if image.size == size else ImageOps.fit(image, size, Image.Resampling.LANCZOS)
