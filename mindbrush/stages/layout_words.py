"""A layout in words, for the master prompt: where its subjects go, and which areas must stay calm."""

import contextlib
import itertools

from ..exact.errors import ExactError
from ..layout.geometry import Rect
from ..layout.numbers import read_box
from ..layout.panel_grid import frames
from ..layout.plan import Layout
from ..layout.shape import with_area
from ..support.text import contains
from .constraints import QUOTED, quotes_in

_THOUSANDTHS = Rect(0, 0, 1000, 1000)
_FRACTIONS = {130: "eighth", 210: "fifth", 270: "quarter", 370: "third", 540: "half", 690: "two thirds"}
"""How deep a band of each name may reach, in thousandths."""
_LEAST_ROOM = 0.2 * _THOUSANDTHS.area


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
    # Text on a tag brings its own ground, and marks on the user's page belong on what is there.
    elements = [
        *layout.plates,
        *layout.placed,
        *(item for item in layout.lettering if not (item.fill and layout.arrows)),
    ]
    elements += [block for block in layout.blocks if not (layout.page and block.kind in ("figure", "working"))]
    boxes = []
    for element in elements:
        with contextlib.suppress(ExactError):  # an element with a bad box is not drawn
            boxes.append(read_box(element.box, _THOUSANDTHS))
    if not boxes:
        return ""
    if bands := _bands_over(boxes):
        return f"Keep {_listed(bands)} of the picture as calm, even, empty background."
    return f"Leave calm, even patches of background at {_listed([f'the {_place(box)}' for box in boxes])}."


def _bands_over(boxes: list[Rect]) -> list[str]:
    """The bands along the edges that hold all boxes and leave the most room. None, if too little would be left."""
    best: list[str] = []
    most_room = _LEAST_ROOM
    for depths in itertools.product([0, *_FRACTIONS], repeat=4):
        left, top, right, bottom = depths
        room = _THOUSANDTHS.trim(left, top, right, bottom)
        if room.area > most_room and not any(room.overlaps(box) for box in boxes):
            most_room = room.area
            sides = {"top": top, "bottom": bottom, "left": left, "right": right}
            best = [f"the {side} {_FRACTIONS[depth]}" for side, depth in sides.items() if depth]
    return best


def _listed(names: list[str]) -> str:
    *others, last = dict.fromkeys(names)
    return f"{', '.join(others)} and {last}" if others else last


def quoted_lettering(text: str, layout: Layout | None) -> list[str]:
    """The quotations in the text that code sets."""
    if layout is None or not layout.is_composed:
        return []
    # A part of the lettering may also be painted, as on a sign, so only a whole text or line counts.
    texts = [*layout.wording, *"\n".join(layout.wording).splitlines()]
    return [quote for quote in quotes_in(text) if any(_same_words(quote, words) for words in texts)]


def _same_words(first: str, second: str) -> bool:
    return contains(first, second) and contains(second, first)


def without_lettering(text: str, layout: Layout) -> str:
    return QUOTED.sub(lambda quote: "" if quoted_lettering(quote[0], layout) else quote[0], text)


def _place(box: Rect) -> str:
    x, y = box.centre
    across = "left" if x < 400 else "right" if x > 600 else ""
    down = "top" if y < 300 else "bottom" if y > 700 else ""
    return f"{down} {across}".strip() or "centre"


def _position(box: Rect) -> str:
    across = f"{box.left / 10:.0f}% to {box.right / 10:.0f}% across"
    return f"{_place(box)}, {across} and {box.top / 10:.0f}% to {box.bottom / 10:.0f}% down"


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
