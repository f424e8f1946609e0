"""Speech and thought balloons."""

import math

from . import typesetter
from .colours import DARK, WHITE
from .errors import NoRoomError
from .geometry import Point, Rect, direction, step
from .scene import Scene
from .typesetter import Text

_ROUNDNESS = 2.7  # This is the exponent of a superellipse: 2 gives an ellipse, and more is nearer to a rectangle.
_BULGE = 2 ** (1 / _ROUNDNESS)  # Such an outline must be this many times as large as its text.
_TEXT_RATIO = 4.5  # Text is wrapped to be about this many times as wide as it is high.
_SLACK = 1  # The longest word gets this much extra width, so that rounding never makes it too wide.
_THINNEST_OUTLINE = 1.5
_OUTLINE_POINTS = 96
_POINTS_PER_BUMP = 10
_FEWEST_BUMPS = 8

# These lengths are multiples of the text's size.
_EXTRA_WIDTH = 0.9
_EXTRA_HEIGHT = 0.6
_LONGEST_TAIL = 2.2
_TAIL_HALF_WIDTH = 0.38
_DENT_DEPTH = 0.3

# A thought's tail is two bubbles. Each has a share of the way along the tail, and a radius in text sizes.
_BUBBLES = ((0.35, 0.26), (0.8, 0.16))


def balloon_size(text: Text) -> tuple[float, float]:
    return text.width * _BULGE + _EXTRA_WIDTH * text.size, text.height * _BULGE + _EXTRA_HEIGHT * text.size


def balloon_text(scene: Scene, content: str, text_size: float, room: Rect) -> Text:
    """Return the text, wrapped so that its balloon is well rounded and fits the room."""
    unwrapped = scene.text(content, text_size, bold=True)
    widest = (room.width - _EXTRA_WIDTH * text_size) / _BULGE
    preferred = math.sqrt(unwrapped.width * unwrapped.height * _TEXT_RATIO)
    preferred = max(preferred, unwrapped.longest_word + _SLACK)
    for width in (min(preferred, widest), widest):
        text = scene.text(content, text_size, bold=True, width=width)
        _, balloon_height = balloon_size(text)
        if balloon_height <= room.height:
            return typesetter.balanced(scene.fonts, text)
    raise NoRoomError


def draw_balloon(scene: Scene, text: Text, rect: Rect, speaker: Point | None, *, thought: bool = False) -> None:
    """Draw a balloon that fills the rectangle. If the speaker is outside it, a tail points there."""
    style = {"fill": WHITE, "stroke": DARK, "width": max(text.size / 11, _THINNEST_OUTLINE)}
    outline = _cloud(rect, text.size) if thought else _oval(rect)
    if speaker is not None and rect.nearest(speaker) != speaker:
        root = min(outline, key=lambda point: math.dist(point, speaker))
        length = min(math.dist(root, speaker), _LONGEST_TAIL * text.size)
        angle = direction(root, speaker)
        if thought:
            for share, radius in _BUBBLES:
                scene.circle(step(root, angle, share * length), radius * text.size, **style)
        else:
            tip = step(root, angle, length)
            outline = _with_tail(outline, root, tip, _TAIL_HALF_WIDTH * text.size)
    scene.polygon(outline, **style)
    scene.put(text, rect.centre, colour=DARK)


def _with_tail(outline: list[Point], root: Point, tip: Point, half_width: float) -> list[Point]:
    """Replace the points of the outline around the root with the tail's tip."""
    root_index = outline.index(root)
    from_root = outline[root_index:] + outline[:root_index]
    body = [point for point in from_root if math.dist(point, root) > half_width]
    return [tip, *body]


def _oval(rect: Rect) -> list[Point]:
    return [_on_outline(rect, math.tau * index / _OUTLINE_POINTS) for index in range(_OUTLINE_POINTS)]


def _on_outline(rect: Rect, angle: float) -> Point:
    """Return the point in this direction on the superellipse that fills the rectangle."""
    across = math.cos(angle)
    down = math.sin(angle)
    reach = (abs(across) ** _ROUNDNESS + abs(down) ** _ROUNDNESS) ** (-1 / _ROUNDNESS)
    return rect.point(0.5 + across * reach / 2, 0.5 + down * reach / 2)


def _cloud(rect: Rect, text_size: float) -> list[Point]:
    bumps = max(round((rect.width + rect.height) / text_size), _FEWEST_BUMPS)
    point_count = bumps * _POINTS_PER_BUMP
    points = []
    for index in range(point_count):
        angle = math.tau * index / point_count
        bump_height = abs(math.sin(angle * bumps / 2))  # It is 0 between two bumps, and 1 on top of one.
        dent = _DENT_DEPTH * text_size * (1 - bump_height)
        points.append(_on_outline(rect.inset(dent), angle))
    return points
