"""The lines of a worked solution."""

from pydantic import Field

from ..errors import NoRoomError
from ..fields import Words
from ..geometry import Rect
from ..scene import Scene
from .base import Block, BlockType

_COMFORTABLE_SIZE = 24  # above this, smaller text is better than a line that wraps


class Working(Block):
    lines: tuple[Words, ...] = Field(min_length=1, max_length=20)


def draw(spec: Working, scene: Scene, box: Rect, size: float) -> Rect:
    wrap_at = box.width if size <= _COMFORTABLE_SIZE else None
    lines = [scene.text(line, size, width=wrap_at) for line in spec.lines]
    gaps = max(len(lines) - 1, 1)
    written = sum(line.height for line in lines)
    gap = min((box.height - written) / gaps, 0.7 * size)
    if gap < 0.3 * size:
        raise NoRoomError
    used = Rect.at(box.centre, max(line.width for line in lines), written + gap * (len(lines) - 1))
    top = used.top
    for line in lines:
        scene.put(line, (used.left, top), (0, 0), align="start")
        top += line.height + gap
    return used


WORKING = BlockType(
    name="working",
    spec=Working,
    draw=draw,
    purpose="a worked solution",
    instructions=("the lines of a worked solution, one short step a line, ending with the answer."),
    page_instructions=("Leave its box empty: it is written where the page is free."),
    text_size=54,
)
