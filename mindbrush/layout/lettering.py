"""Lettering: wrapped, fitted to its box, and legible on what lies under it."""

import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

from . import typesetter
from .balloons import balloon_size, balloon_text, draw_balloon
from .colours import LEGIBLE_CONTRAST, contrast, contrasting_colour
from .errors import NoRoomError
from .geometry import ALIGNMENT_ANCHORS, Point, Rect
from .ground import Ground
from .numbers import BOX_SCALE, read_numbers
from .plan import Lettering, TextRole
from .scene import Scene, shrinking
from .typesetter import Text

_LARGEST_SIZES: dict[TextRole, float] = {
    "headline": 190,
    "number": 190,
    "subhead": 76,
    "body": 46,
    "note": 26,
    "speech": 40,
    "thought": 40,
}
_BOLD_ROLES = ("headline", "number")
_BALLOON_ROLES = ("speech", "thought")
# Chinese and Japanese punctuation, and the forms that it has in vertical text.
_VERTICAL_FORMS = str.maketrans("，。、「」『』（）《》ー—…", "︐︒︑﹁﹂﹃﹄︵︶︽︾丨︱︙")
_SMALLEST_SIZE = 4
"""Lettering that is too long for its box is still set down to this size, with a warning."""
_LINE_HEIGHT = 1.18  # A line of text is this many times as high as its size.
_TAG_CONTRAST = LEGIBLE_CONTRAST - 0.5  # Text on a flat colour needs less contrast than text on a painting.
_BACKING_OPACITY = 0.92
_ZERO_WIDTH_JOINER = "\u200d"

# Two boxes have about one height if the ratio of their heights is between these.
_LOWEST_HEIGHT_RATIO = 0.8
_HIGHEST_HEIGHT_RATIO = 1.25
_MOST_SHRINKAGE = 2.5  # To match another text, a text may shrink by less than this factor.


class _Padding(NamedTuple):
    """The measures of a shape behind a text, as multiples of the text's size."""

    sides: float
    top_and_bottom: float
    corner_radius: float

    def around(self, rect: Rect, size: float) -> Rect:
        return rect.grown(self.sides * size, self.top_and_bottom * size)

    def inside(self, rect: Rect, size: float) -> Rect:
        return rect.inset(self.sides * size, self.top_and_bottom * size)


_TAG = _Padding(sides=0.5, top_and_bottom=0.18, corner_radius=0.22)
"""A tag is the filled shape behind a text that the layout asks for with `fill`."""
_BACKING = _Padding(sides=0.25, top_and_bottom=0.06, corner_radius=0.15)
"""A backing is the shape that code adds behind a text that could not be read otherwise."""


class SizedLettering(NamedTuple):
    """A text with its box, and the largest size at which it fits there."""

    item: Lettering
    box: Rect
    largest_size: float


def largest_size(scene: Scene, item: Lettering, box: Rect) -> float:
    """Return the largest size at which the item fits its box."""
    largest = min(_LARGEST_SIZES[item.role], box.height / _LINE_HEIGHT)
    for size in shrinking(largest, _SMALLEST_SIZE):
        if _fits(scene, item, box, size):
            return size
    raise NoRoomError


def _fits(scene: Scene, item: Lettering, box: Rect, size: float) -> bool:
    try:
        _measure(scene, item, box, size)
    except NoRoomError:
        return False
    return True


def shared_sizes(entries: Sequence[SizedLettering]) -> list[float]:
    """Give one size to texts of one role in boxes of about one height, so that a row of numbers looks like a row."""
    return [_shared_size(entry, entries) for entry in entries]


def _shared_size(entry: SizedLettering, entries: Sequence[SizedLettering]) -> float:
    sizes = [other.largest_size for other in entries if _are_alike(entry, other)]
    too_small = entry.largest_size / _MOST_SHRINKAGE
    acceptable_sizes = [size for size in sizes if size > too_small]
    return min(acceptable_sizes)


def _are_alike(first: SizedLettering, second: SizedLettering) -> bool:
    if first.item.role != second.item.role:
        return False
    return _LOWEST_HEIGHT_RATIO < second.box.height / first.box.height < _HIGHEST_HEIGHT_RATIO


def draw_lettering(scene: Scene, item: Lettering, box: Rect, size: float, ground: Ground) -> None:
    text = _measure(scene, item, box, size)
    if item.role in _BALLOON_ROLES:
        rect = Rect.at(box.centre, *balloon_size(text))
        draw_balloon(scene, text, rect, _speaker(item, ground.page), thought=item.role == "thought")
        return

    text = typesetter.balanced(scene.fonts, text)
    anchor = ALIGNMENT_ANCHORS[item.align]
    room = _room(item, box, size)
    rect = Rect.at(room.point(*anchor), text.width, text.height, anchor)
    fill = scene.colour(item.fill)
    usual_colour = contrasting_colour(fill or ground.average(rect))
    colour = scene.colour(item.colour, usual_colour)
    if fill:
        scene.rectangle(_TAG.around(rect, size), _TAG.corner_radius * size, fill=fill)
        if contrast(colour, fill) < _TAG_CONTRAST:
            colour = contrasting_colour(fill)
    elif not ground.is_legible(colour, rect):
        # Keep the colour, which may be a brand's, and put a backing behind the text.
        _draw_backing(scene, rect, size, colour)
    scene.put(text, rect.centre, colour=colour, align="centre" if item.vertical else item.align)


def _speaker(item: Lettering, page: Rect) -> Point | None:
    if not item.points_to:
        return None
    x, y = read_numbers(item.points_to, 2)
    return page.point(x / BOX_SCALE, y / BOX_SCALE)


def _draw_backing(scene: Scene, rect: Rect, size: float, text_colour: str) -> None:
    fill = scene.theme.paper
    if contrast(text_colour, fill) < LEGIBLE_CONTRAST:
        fill = contrasting_colour(text_colour)
    scene.rectangle(_BACKING.around(rect, size), _BACKING.corner_radius * size, fill=fill, opacity=_BACKING_OPACITY)


def _room(item: Lettering, box: Rect, size: float) -> Rect:
    """Return the part of the box that the text itself may fill."""
    return _TAG.inside(box, size) if item.fill else box


def _measure(scene: Scene, item: Lettering, box: Rect, size: float) -> Text:
    """Measure the text at this size. Raise NoRoomError if it does not fit the box."""
    scene = scene.with_theme(font=item.font or scene.theme.font)
    if item.role in _BALLOON_ROLES:
        return balloon_text(scene, item.text, size, box)
    room = _room(item, box, size)
    bold = _is_bold(item)
    if item.vertical:
        text = scene.text(_as_column(item.text), size, bold=bold)
    elif item.role == "number":  # A number is not wrapped, so that it stays with its unit.
        text = scene.text(item.text, size, bold=bold)
    else:
        text = scene.text(item.text, size, bold=bold, width=room.width)
    if text.height > room.height or text.width > room.width:
        raise NoRoomError
    return text


def _is_bold(item: Lettering) -> bool:
    is_on_tag = bool(item.fill)
    has_bold_font = "bold" in item.font.lower()
    return item.role in _BOLD_ROLES or is_on_tag or has_bold_font


def _as_column(text: str) -> str:
    """Put each character on a line of its own. An accent or a joined character stays with the one before it."""
    lines: list[str] = []
    for character in text.replace("\n", " ").translate(_VERTICAL_FORMS):
        is_attached = unicodedata.category(character).startswith("M") or character == _ZERO_WIDTH_JOINER
        if lines and (is_attached or lines[-1].endswith(_ZERO_WIDTH_JOINER)):
            lines[-1] += character
        else:
            lines.append(character)
    return "\n".join(lines)
