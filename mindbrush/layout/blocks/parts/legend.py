"""The legend of a chart or a plot."""

from collections.abc import Iterable

from ...geometry import LEFT, TOP_LEFT, Rect
from ...scene import Scene


def draw_legend(scene: Scene, box: Rect, text_size: float, entries: Iterable[tuple[str, str]]) -> Rect:
    """Draw each (name, colour) in rows along the top of the box, and return the rest of the box."""
    middle_of_line = 0.6 * text_size
    swatch_side = 0.75 * text_size
    name_indent = 1.1 * text_size
    entry_gap = 1.2 * text_size
    row_gap = 0.15 * text_size
    gap_below = 0.6 * text_size

    left = box.left
    top = box.top
    bottom = box.top
    for name, colour in entries:
        if not name:
            continue
        text = scene.text(name, text_size, width=box.width - entry_gap)
        if left + name_indent + text.width > box.right:
            left = box.left
            top = bottom + row_gap
        swatch = Rect.at((left, top + middle_of_line), swatch_side, swatch_side, LEFT)
        scene.rectangle(swatch, radius=0.12 * text_size, fill=colour)
        name_rect = scene.put(text, (left + name_indent, top), TOP_LEFT, align="start")
        left = name_rect.right + entry_gap
        bottom = max(bottom, name_rect.bottom)

    if bottom == box.top:  # No entry had a name.
        return box
    return Rect(box.left, bottom + gap_below, box.right, box.bottom)
