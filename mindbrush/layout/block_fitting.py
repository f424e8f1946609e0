"""Fitting a block, with its title and its note, into a box."""

import math

from ..support.arithmetic import clamp
from .blocks import BLOCKS
from .blocks.base import Block
from .errors import NoRoomError
from .geometry import BOTTOM, BOTTOM_LEFT, BOTTOM_RIGHT, TOP, TOP_LEFT, TOP_RIGHT, Rect
from .scene import SMALLEST_TEXT, Scene, shrinking
from .typesetter import is_right_to_left

_FULL_SIZE_SIDE = 900  # A box with the area of this square gets the block's full text size.
_SHRINK_EXPONENT = 0.6  # In a smaller box the text shrinks too, but less than the box does.
_USUAL_TITLE_SIZE = 44
_SMALLEST_TITLE_RATIO = 1.25  # A title is at least this many times as large as the block's text.
_LARGEST_TITLE_RATIO = 2.4

# These are multiples of the title's size.
_NOTE_SIZE = 0.42
_GAP_BELOW_TITLE = 0.5
_GAP_ABOVE_NOTE = 0.4


def draw_block(spec: Block, scene: Scene, box: Rect, smallest_text: float = SMALLEST_TEXT) -> Scene:
    """Return the block in a scene of its own, with the largest text that fits."""
    block_type = BLOCKS[spec.kind]
    scale = min(math.sqrt(box.area) / _FULL_SIZE_SIDE, 1) ** _SHRINK_EXPONENT
    for text_size in shrinking(block_type.text_size * scale, smallest_text):
        part = scene.within(box)
        title_size = clamp(
            _USUAL_TITLE_SIZE * scale, _SMALLEST_TITLE_RATIO * text_size, _LARGEST_TITLE_RATIO * text_size
        )
        try:
            _draw_with_title(spec, part, text_size, title_size)
        except NoRoomError:
            continue
        return part
    raise NoRoomError


def _draw_with_title(spec: Block, scene: Scene, text_size: float, title_size: float) -> None:
    block_type = BLOCKS[spec.kind]
    box = scene.bounds
    note_size = min(text_size, max(_NOTE_SIZE * title_size, SMALLEST_TEXT))
    title = scene.text(spec.title, title_size, bold=True, width=box.width)
    note = scene.text(spec.note, note_size, width=box.width)
    room_above = title.height + _GAP_BELOW_TITLE * title_size if spec.title else 0
    room_below = note.height + _GAP_ABOVE_NOTE * title_size if spec.note else 0

    body = box.trim(top=room_above, bottom=room_below)
    least_body_height = max(box.height / 3, text_size)
    if body.height < least_body_height:
        raise NoRoomError
    with scene.keeping_to(body):
        used = block_type.draw(spec, scene, body, text_size)
    assert isinstance(used, Rect), f'The draw function of the block "{spec.kind}" must return the Rect that it used.'

    top = used.top - room_above
    bottom = used.bottom + room_below
    muted = scene.theme.muted
    if block_type.is_centred:
        middle = box.x_at(0.5)
        scene.put(title, (middle, top), TOP)
        scene.put(note, (middle, bottom), BOTTOM, muted)
    elif is_right_to_left(spec.title or spec.note):
        scene.put(title, (box.right, top), TOP_RIGHT, align="start")
        scene.put(note, (box.right, bottom), BOTTOM_RIGHT, muted, align="start")
    else:
        widest = max(title.width, note.width)
        left = min(used.left, box.right - widest)
        scene.put(title, (left, top), TOP_LEFT, align="start")
        scene.put(note, (left, bottom), BOTTOM_LEFT, muted, align="start")
