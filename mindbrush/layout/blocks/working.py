"""The lines of a worked solution."""

from ..block_specs import Working
from ..errors import NoRoomError
from ..geometry import Rect
from ..scene import Scene

_COMFORTABLE_SIZE = 24  # above this, smaller text is better than a line that wraps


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
