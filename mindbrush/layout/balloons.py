"""Speech and thought balloons."""

import math

from . import typesetter
from .colours import DARK, WHITE
from .errors import NoRoomError
from .geometry import Point, Rect, direction, step
from .scene import Scene
from .typesetter import Text

_ROUNDNESS = 2.7  # between an ellipse (2) and a rectangle
_BULGE = 2 ** (1 / _ROUNDNESS)  # how much larger than its text such an outline must be
_STEPS = 96


def balloon_size(text: Text) -> tuple[float, float]:
    return text.width * _BULGE + 0.9 * text.size, text.height * _BULGE + 0.6 * text.size


def balloon_text(scene: Scene, content: str, size: float, room: Rect) -> Text:
    """The text, wrapped so that its balloon is well rounded and fits the room."""
    line = scene.text(content, size, bold=True)
    widest = (room.width - 0.9 * size) / _BULGE
    rounded = max(math.sqrt(line.width * line.height * 4.5), line.longest_word + 1)
    for width in (min(rounded, widest), widest):
        text = scene.text(content, size, bold=True, width=width)
        if balloon_size(text)[1] <= room.height:
            return typesetter.balanced(scene.fonts, text)
    raise NoRoomError


def draw_balloon(scene: Scene, text: Text, rect: Rect, speaker: Point | None, *, thought: bool = False) -> None:
    """The balloon fills the rectangle, and its tail points at the speaker."""
    style = {"fill": WHITE, "stroke": DARK, "width": max(text.size / 11, 1.5)}
    outline = [_on_outline(rect, math.tau * index / _STEPS) for index in range(_STEPS)]
    has_tail = speaker is not None and rect.nearest(speaker) != speaker
    if thought:
        outline = _cloud(rect, text.size)
    if speaker is not None and has_tail:
        root = min(range(len(outline)), key=lambda index: math.dist(outline[index], speaker))
        length = min(math.dist(outline[root], speaker), 2.2 * text.size)
        angle = direction(outline[root], speaker)
        if thought:
            for share, radius in ((0.35, 0.26), (0.8, 0.16)):
                scene.circle(step(outline[root], angle, share * length), radius * text.size, **style)
        else:
            turned = outline[root:] + outline[:root]
            body = [point for point in turned if math.dist(point, outline[root]) > 0.38 * text.size]
            outline = [step(outline[root], angle, length), *body]
    scene.polygon(outline, **style)
    scene.put(text, rect.centre, colour=DARK)


def _on_outline(rect: Rect, angle: float) -> Point:
    """A point of the superellipse that fills the rectangle."""
    across, down = math.cos(angle), math.sin(angle)
    reach = (abs(across) ** _ROUNDNESS + abs(down) ** _ROUNDNESS) ** (-1 / _ROUNDNESS)
    return rect.point(0.5 + across * reach / 2, 0.5 + down * reach / 2)


def _cloud(rect: Rect, size: float) -> list[Point]:
    bumps = max(round((rect.width + rect.height) / size), 8)
    points = []
    for index in range(bumps * 10):
        angle = math.tau * index / (bumps * 10)
        dent = 0.3 * size * (1 - abs(math.sin(angle * bumps / 2)))
        points.append(_on_outline(rect.inset(dent), angle))
    return points
