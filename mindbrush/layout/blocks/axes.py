"""What charts and plots share: round numbers on an axis, and the legend."""

import math
from collections.abc import Sequence

from ..geometry import Rect
from ..scene import Scene


def round_step(span: float, most: float, *, whole: bool = False) -> float:
    """The smallest step of 1, 2 or 5 times a power of ten that cuts the span into at most this many parts."""
    rough = span / max(most, 1)
    power = 10.0 ** math.floor(math.log10(rough))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough * (1 - 1e-9))
    return max(step, 1) if whole else step


def round_ticks(low: float, high: float, most: float, *, whole: bool = False) -> list[float]:
    step = round_step(high - low, most, whole=whole)
    return [number * step for number in range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)]


def draw_legend(scene: Scene, box: Rect, size: float, entries: Sequence[tuple[str, str]]) -> Rect:
    """Names with their colours, in rows along the top of the box. Returns the rest of the box."""
    left, top = box.left, box.top
    bottom = box.top
    for name, colour in entries:
        if not name:
            continue
        text = scene.text(name, size, width=box.width - 1.2 * size)
        if left + 1.1 * size + text.width > box.right:
            left, top = box.left, bottom + 0.15 * size
        scene.rectangle(Rect.at((left, top + 0.6 * size), 0.75 * size, 0.75 * size, (0, 0.5)), 0.12 * size, fill=colour)
        placed = scene.put(text, (left + 1.1 * size, top), (0, 0), align="start")
        left = placed.right + 1.2 * size
        bottom = max(bottom, placed.bottom)
    return box if bottom == box.top else Rect(box.left, bottom + 0.6 * size, box.right, box.bottom)
