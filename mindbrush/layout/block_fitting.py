"""Fitting a block, with its title and its note, into a box."""

import math

from .blocks import BLOCKS
from .blocks.base import Block
from .errors import NoRoomError
from .geometry import Rect
from .scene import SMALLEST_TEXT, Scene, shrinking
from .typesetter import is_right_to_left


def draw_block(spec: Block, scene: Scene, box: Rect, smallest: float = SMALLEST_TEXT) -> Scene:
    """The block in a scene of its own, with the largest text that fits."""
    block_type = BLOCKS[spec.kind]
    scale = min(math.sqrt(box.area) / 900, 1) ** 0.6
    for size in shrinking(block_type.text_size * scale, smallest):
        part = scene.within(box)
        try:
            _draw_with_title(spec, part, size, heading_size=min(max(1.25 * size, 44 * scale), 2.4 * size))
        except NoRoomError:
            continue
        return part
    raise NoRoomError


def _draw_with_title(spec: Block, scene: Scene, size: float, heading_size: float) -> None:
    box = scene.bounds
    title = scene.text(spec.title, heading_size, bold=True, width=box.width)
    note = scene.text(spec.note, min(size, max(0.42 * heading_size, SMALLEST_TEXT)), width=box.width)
    above = title.height + 0.5 * heading_size if spec.title else 0
    below = note.height + 0.4 * heading_size if spec.note else 0
    body = box.trim(top=above, bottom=below)
    if body.height < max(box.height / 3, size):
        raise NoRoomError
    with scene.keeping_to(body):
        used = BLOCKS[spec.kind].draw(spec, scene, body, size)

    if BLOCKS[spec.kind].is_centred:
        scene.put(title, (box.centre[0], used.top - above), (0.5, 0))
        scene.put(note, (box.centre[0], used.bottom + below), (0.5, 1), scene.theme.muted)
    elif is_right_to_left(spec.title or spec.note):
        scene.put(title, (box.right, used.top - above), (1, 0), align="start")
        scene.put(note, (box.right, used.bottom + below), (1, 1), scene.theme.muted, "start")
    else:
        left = min(used.left, box.right - max(title.width, note.width))
        scene.put(title, (left, used.top - above), (0, 0), align="start")
        scene.put(note, (left, used.bottom + below), (0, 1), scene.theme.muted, "start")
