"""Colours: reading them, their contrast, and the set that a layout's blocks share."""

import contextlib
from dataclasses import dataclass
from typing import Any

import numpy as np
from PIL import ImageColor

from .errors import LayoutError

WHITE = "#ffffff"
DARK = "#1c2430"
LEGIBLE_CONTRAST = 3.0
"""This is the least contrast that WCAG allows for large text."""

_PEN_CONTRAST = 1.5 * LEGIBLE_CONTRAST  # A pen writes small text, which needs more.
_SERIES_CONTRAST = 1.8  # Series after the first colour shapes rather than text, so they need less.
_NO_COLOUR = ("", "none", "transparent", "auto", "default")
_FLARE = 0.05  # WCAG adds this to each luminance, for the light that a screen reflects.
_LUMINANCE_WEIGHTS = (0.2126, 0.7152, 0.0722)  # red, green, blue

# They differ in lightness too, so that colour-blind readers and grey prints can tell neighbours apart.
_SERIES = ("#1f6aa5", "#ee8434", "#2a9d8f", "#c23b4b", "#7a5ba6", "#e3b505", "#6fb1de", "#8a6a4f", "#8a94a0")
# A screen's pure red or blue is too harsh for print.
_PRINT_COLOURS = {
    "red": "#d62f2f",
    "blue": "#1f6aa5",
    "green": "#2e9147",
    "orange": "#ee8434",
    "yellow": "#f2c618",
    "purple": "#7a4ba6",
}


def read_colour(name: str, default: str = "") -> str:
    """Turn a common name or a hex code into #rrggbb."""
    tidy = name.lower().replace(" ", "")
    if tidy in _NO_COLOUR:
        return default
    with contextlib.suppress(ValueError):
        return to_hex(ImageColor.getrgb(_PRINT_COLOURS.get(tidy, tidy)))

    from matplotlib.colors import XKCD_COLORS  # These are the everyday names, such as cream, that CSS lacks.

    everyday = XKCD_COLORS.get(f"xkcd:{name.lower().strip()}")
    if everyday is None:
        raise LayoutError(f'"{name}" is no colour; use a common name or #rrggbb')
    return str(everyday)


def to_hex(channels: Any) -> str:
    red, green, blue = (min(round(channel), 255) for channel in channels[:3])
    return f"#{red:02x}{green:02x}{blue:02x}"


def mix(first: str, second: str, share: float) -> str:
    """Return the first colour mixed with this share of the second."""
    first_rgb = np.array(ImageColor.getrgb(first))
    second_rgb = np.array(ImageColor.getrgb(second))
    return to_hex(first_rgb * (1 - share) + second_rgb * share)


def luminance(pixels: Any) -> Any:
    """Return the relative luminance of RGB values from 0 to 255, as WCAG defines it."""
    values = np.asarray(pixels, dtype=float) / 255
    # This undoes the gamma curve of sRGB.
    linear = np.where(values <= 0.04045, values / 12.92, ((values + 0.055) / 1.055) ** 2.4)
    return linear @ _LUMINANCE_WEIGHTS


def pixel_contrast(first: Any, second: Any) -> Any:
    """Return the contrast of RGB values, from 1 for equal luminance to 21 for black on white."""
    ratio = (luminance(first) + _FLARE) / (luminance(second) + _FLARE)
    return np.maximum(ratio, 1 / ratio)


def contrast(first: str, second: str) -> float:
    return float(pixel_contrast(ImageColor.getrgb(first), ImageColor.getrgb(second)))


def contrasting_colour(ground: str) -> str:
    """Return dark or white, whichever is easier to read on this colour."""
    return max(DARK, WHITE, key=lambda ink: contrast(ink, ground))


@dataclass(frozen=True)
class Theme:
    """The colours and the font that all the blocks of a layout share."""

    paper: str = WHITE
    brand: str = ""
    """The colour for headers and the first series."""
    font: str = ""
    language: str = "zh"
    """Han characters take the forms of this language: zh, ja or ko."""
    pen: str = ""
    """A colour for text that should differ from what is printed on the user's page."""

    @property
    def ink(self) -> str:
        if self.pen and contrast(self.pen, self.paper) >= _PEN_CONTRAST:
            return self.pen
        return contrasting_colour(self.paper)

    @property
    def muted(self) -> str:
        """The colour of less important text."""
        return mix(self.ink, self.paper, 0.25)

    @property
    def rule(self) -> str:
        """The colour of grid lines."""
        return mix(self.ink, self.paper, 0.84)

    @property
    def accent(self) -> str:
        return self.series(0)

    @property
    def tint(self) -> str:
        """The colour of fills behind text."""
        return mix(self.paper, self.accent, 0.1)

    def series(self, index: int) -> str:
        """Return the colour of a series of data, counted from 0."""
        colour = _SERIES[index % len(_SERIES)]
        if index >= len(_SERIES):  # The colours are used again, but paler.
            return mix(colour, self.paper, 0.45)
        if index == 0 and self.brand:
            colour = self.brand
        least_contrast = LEGIBLE_CONTRAST if index == 0 else _SERIES_CONTRAST
        if contrast(colour, self.paper) < least_contrast:
            return mix(colour, self.ink, 0.45)
        return colour
