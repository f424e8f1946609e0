"""The lines of a worked solution."""

from pydantic import Field

from ..errors import NoRoomError
from ..fields import Words
from ..geometry import TOP_LEFT, Rect
from ..scene import Scene
from .base import Block, BlockType

_COMFORTABLE_SIZE = 24  # Above this size, smaller text is better than a line that wraps.


class Working(Block):
    lines: tuple[Words, ...] = Field(min_length=1, max_length=20)


def draw(spec: Working, scene: Scene, box: Rect, text_size: float) -> Rect:
    wrap_width = box.width if text_size <= _COMFORTABLE_SIZE else None
    lines = [scene.text(line, text_size, width=wrap_width) for line in spec.lines]
    text_width = max(line.width for line in lines)
    text_height = sum(line.height for line in lines)

    gap_count = len(lines) - 1
    widest_gap = 0.7 * text_size
    least_gap = 0.3 * text_size
    gap = min((box.height - text_height) / max(gap_count, 1), widest_gap)
    if gap < least_gap:
        raise NoRoomError

    used = Rect.at(box.centre, text_width, text_height + gap * gap_count)
    top = used.top
    for line in lines:
        scene.put(line, (used.left, top), TOP_LEFT, align="start")
        top += line.height + gap
    return used


WORKING = BlockType(
    name="working",
    spec=Working,
    draw=draw,
    purpose="a worked solution",
    instructions="the lines of a worked solution, one short step a line, ending with the answer.",
    page_instructions="Leave its box empty: it is written where the page is free.",
    text_size=54,
)
