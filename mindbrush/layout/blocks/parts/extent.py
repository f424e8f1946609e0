"""How much of its box a drawing has used."""

from ...geometry import Rect
from ...scene import Scene


def extended_to_labels(drawing: Rect, scene: Scene) -> Rect:
    """Extend the rectangle up and down to the scene's labels, so that the title and the note stay clear of them."""
    rects = [drawing, *(label.rect for label in scene.labels)]
    top = min(rect.top for rect in rects)
    bottom = max(rect.bottom for rect in rects)
    return Rect(drawing.left, top, drawing.right, bottom)
