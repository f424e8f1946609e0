"""A layout in words, for the master prompt: where its subjects go, and which areas must stay calm."""

import contextlib

from ..exact.expressions import ExactError
from ..layout.geometry import Rect
from ..layout.numbers import read_box
from ..layout.panel_grid import frames
from ..layout.plan import Layout
from ..layout.shape import with_area
from ..text import contains
from .constraints import QUOTED, quotes_in

_THOUSANDTHS = Rect(0, 0, 1000, 1000)
_FRACTIONS = ((130, "eighth"), (210, "fifth"), (270, "quarter"), (370, "third"), (620, "half"))


def subjects(layout: Layout) -> list[str]:
    """A line for each thing that the image model paints."""
    lines = []
    for subject in layout.subjects:
        picture = f" [{subject.picture}]" if subject.picture else ""
        with contextlib.suppress(ExactError):  # a warning has named the subject whose box is bad
            lines.append(f"{_position(read_box(subject.box, _THOUSANDTHS))}: {subject.words}{picture}")
    for number, panel in enumerate(layout.panels, 1):
        cast = f" From left to right: {', '.join(f'[{name}]' for name in panel.cast)}" if panel.cast else ""
        lines.append(f"panel {number}: {panel.scene}{cast}")
    return lines


def calm_areas(layout: Layout) -> str:
    """The sentence that keeps the image model's subjects out from under the overlay."""
    if layout.panels:
        return _panel_grid(layout)
    depths: dict[str, float] = {}
    for element in (*layout.plates, *layout.placed, *layout.blocks, *layout.lettering):
        is_on_page = layout.page and getattr(element, "kind", "") in ("figure", "working")
        with contextlib.suppress(ExactError):  # an element with a bad box is not drawn
            if not is_on_page:
                side, depth = _nearest_side(read_box(element.box, _THOUSANDTHS))
                depths[side] = max(depths.get(side, 0), depth)
    areas = []
    for side, depth in depths.items():
        fraction = next((name for most, name in _FRACTIONS if depth <= most), "")
        areas.append(f"the {side} {fraction}" if fraction else "the middle")
    if not areas:
        return ""
    return f"Keep {' and '.join(dict.fromkeys(areas))} of the picture as calm, even, empty background."


def quoted_lettering(text: str, layout: Layout | None) -> list[str]:
    """The quotations in the text that code sets."""
    if layout is None or not layout.is_composed:
        return []
    return [quote for quote in quotes_in(text) if any(contains(words, quote) for words in layout.wording)]


def without_lettering(text: str, layout: Layout) -> str:
    return QUOTED.sub(lambda quote: "" if quoted_lettering(quote[0], layout) else quote[0], text)


def _position(box: Rect) -> str:
    x, y = box.centre
    across = "left" if x < 400 else "right" if x > 600 else "centre"
    down = "upper " if y < 400 else "lower " if y > 600 else ""
    return f"{down}{across}, {box.width / 10:.0f}% of the width and {box.height / 10:.0f}% of the height"


def _nearest_side(box: Rect) -> tuple[str, float]:
    """The edge of the canvas that the box belongs to, and how far in from it the box reaches."""
    depths = {"top": box.bottom, "bottom": 1000 - box.top, "left": box.right, "right": 1000 - box.left}
    return min(depths.items(), key=lambda item: item[1])


def _panel_grid(layout: Layout) -> str:
    block = next(block for block in layout.blocks if block.kind == "panels")
    canvas = Rect(0, 0, *with_area(layout.width / layout.height, 1000 * 1000))
    try:
        box = read_box(block.box, canvas)
    except ExactError:
        box = canvas
    rows = len({frame.top for frame in frames(len(layout.panels), box)})
    grid = "side by side in one row" if rows == 1 else f"in {rows} rows"
    return f"The {len(layout.panels)} panels stand {grid}. The top third of each is calm, empty background."
