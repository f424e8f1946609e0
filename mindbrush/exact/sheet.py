"""The surface that a sketch is drawn on."""

import itertools
from typing import Any

import matplotlib.colors
import matplotlib.figure
import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from PIL import Image

from .calculator import Calculator
from .expressions import ExactError
from .lettering import lettering

SIDE = 1024
PALETTE = ("red", "blue", "green", "orange", "purple", "teal", "brown", "magenta")
_SMALLEST_TEXT = 16


class Sheet:
    """At 72 dots an inch, so that font sizes and line widths are pixels."""

    def __init__(self, calculator: Calculator, size: tuple[int, int] = (SIDE, SIDE)) -> None:
        self.calculator = calculator
        self.figure = matplotlib.figure.Figure(
            figsize=((size[0] + 0.01) / 72, (size[1] + 0.01) / 72), dpi=72, facecolor="white"
        )
        self._canvas = FigureCanvasAgg(self.figure)
        self._palette = itertools.cycle(PALETTE)

    def bare_axes(self, x: tuple[float, float], y: tuple[float, float]) -> Any:
        """Axes that fill the sheet and are not drawn."""
        axes = self.figure.add_axes((0, 0, 1, 1), xlim=x, ylim=y, autoscale_on=False)
        axes.set_axis_off()
        return axes

    def colour(self, name: str, default: str = "") -> str:
        """The named colour; without a name, the default or else the palette's next."""
        colour = name.lower().replace(" ", "") or default or next(self._palette)
        if not matplotlib.colors.is_color_like(colour):
            raise ExactError(f'"{name}" is no colour; use a common name or #rrggbb')
        return colour

    def lettering(self, text: str, size: float) -> dict[str, Any]:
        return lettering(self.calculator.fill(text), size)

    def write(self, axes: Any, at: Any, text: str, size: float = 34, **options: Any) -> Any:
        return axes.text(*at, **self.lettering(text, size), **{"ha": "center", "va": "center", **options})

    def shrink_to_fit(self, texts: list[Any], width: float, height: float = SIDE) -> None:
        """Give the texts one size at which each fits the box."""
        boxes = [text.get_window_extent() for text in texts]
        scale = min(1, *(min(width / max(box.width, 1), height / max(box.height, 1)) for box in boxes))
        for text in texts:
            if text.get_fontsize() * scale < _SMALLEST_TEXT:
                raise ExactError("a text is too long to be legible; shorten it")
            text.set_fontsize(text.get_fontsize() * scale)

    def keep_inside(self, text: Any) -> None:
        """Move a label that would be cut by the sheet's edge."""
        page = self.figure.bbox.padded(-8)
        self.shrink_to_fit([text], page.width)
        box, transform = text.get_window_extent(), text.get_transform()
        shift = np.maximum(page.min - box.min, 0) + np.minimum(page.max - box.max, 0)
        text.set_position(transform.inverted().transform(transform.transform(text.get_position()) + shift))

    def image(self) -> Image.Image:
        self._canvas.draw()
        return Image.fromarray(np.asarray(self._canvas.buffer_rgba())).convert("RGB")
