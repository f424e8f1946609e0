"""Lettering: wrapped, fitted to its box, and legible on what lies under it."""

import dataclasses
from collections.abc import Sequence

from . import typesetter
from .balloons import balloon_size, balloon_text, draw_balloon
from .colours import LEGIBLE_CONTRAST, contrast, ink_on
from .errors import NoRoomError
from .geometry import Rect
from .ground import Ground
from .numbers import read_numbers
from .plan import Lettering, TextRole
from .scene import Scene, shrinking
from .typesetter import Text

_LARGEST: dict[TextRole, float] = {
    "headline": 190,
    "number": 190,
    "subhead": 76,
    "body": 46,
    "note": 26,
    "speech": 40,
    "thought": 40,
}
_BOLD = ("headline", "number")
_BALLOONS = ("speech", "thought")
_ANCHORS = {"left": (0, 0.5), "centre": (0.5, 0.5), "right": (1, 0.5)}
_TAG_PADDING = 0.5, 0.18  # beside and above the text, in its own size
_UPRIGHT_FORMS = str.maketrans("，。、「」『』（）《》ー—…", "︐︒︑﹁﹂﹃﹄︵︶︽︾丨︱︙")
_SMALLEST = 4
"""Lettering that is too long for its box is still set down to this size, with a warning."""


def largest_size(scene: Scene, item: Lettering, box: Rect) -> float:
    """The largest size at which the item fits its box."""
    for size in shrinking(min(_LARGEST[item.role], box.height / 1.18), _SMALLEST):
        try:
            _fitted(scene, item, box, size)
        except NoRoomError:
            continue
        return size
    raise NoRoomError


def shared_sizes(items: Sequence[tuple[Lettering, Rect, float]]) -> list[float]:
    """Texts of one role in boxes of about one height get one size, so that a row of figures looks like a row."""

    def shared(item: Lettering, box: Rect, own: float) -> float:
        alike = [
            size for other, rect, size in items if other.role == item.role and 0.8 < rect.height / box.height < 1.25
        ]
        return min(size for size in alike if size > own / 2.5)

    return [shared(*entry) for entry in items]


def draw_lettering(scene: Scene, item: Lettering, box: Rect, size: float, ground: Ground) -> None:
    text = _fitted(scene, item, box, size)
    if item.role in _BALLOONS:
        speaker = None
        if item.points_to:
            across, down = read_numbers(item.points_to, 2)
            speaker = ground.page.point(across / 1000, down / 1000)
        draw_balloon(scene, text, Rect.at(box.centre, *balloon_size(text)), speaker, thought=item.role == "thought")
        return

    text = typesetter.balanced(scene.fonts, text)
    anchor = _ANCHORS[item.align]
    room = _room(item, box, size)
    rect = Rect.at(room.point(*anchor), text.width, text.height, anchor)
    fill = scene.colour(item.fill)
    colour = scene.colour(item.colour, ink_on(fill or ground.average(rect)))
    if fill:
        scene.rectangle(rect.inset(-_TAG_PADDING[0] * size, -_TAG_PADDING[1] * size), 0.22 * size, fill=fill)
        if contrast(colour, fill) < LEGIBLE_CONTRAST - 0.5:
            colour = ink_on(fill)
    elif not ground.sets_off(colour, rect):
        # The colour may be the brand's, so the ground changes and the lettering does not.
        paper = scene.theme.paper
        backing = paper if contrast(colour, paper) >= LEGIBLE_CONTRAST else ink_on(colour)
        scene.rectangle(rect.inset(-0.25 * size, -0.06 * size), 0.15 * size, fill=backing, opacity=0.92)
    scene.put(text, rect.centre, colour=colour, align="centre" if item.vertical else item.align)


def _room(item: Lettering, box: Rect, size: float) -> Rect:
    return box.inset(_TAG_PADDING[0] * size, _TAG_PADDING[1] * size) if item.fill else box


def _fitted(scene: Scene, item: Lettering, box: Rect, size: float) -> Text:
    font = item.font or scene.theme.font
    scene = dataclasses.replace(scene, theme=dataclasses.replace(scene.theme, font=font))
    if item.role in _BALLOONS:
        return balloon_text(scene, item.text, size, box)
    room = _room(item, box, size)
    bold = item.role in _BOLD or bool(item.fill) or "bold" in item.font.lower()
    if item.vertical:
        text = scene.text("\n".join(item.text.replace("\n", " ").translate(_UPRIGHT_FORMS)), size, bold=bold)
    elif item.role == "number":  # it is never parted from its unit
        text = scene.text(item.text, size, bold=bold)
    else:
        text = scene.text(item.text, size, bold=bold, width=room.width)
    if text.height > room.height or text.width > room.width:
        raise NoRoomError
    return text
