"""A comic's panels, with their captions and balloons. The image model paints what happens in them."""

from typing import Literal

from pydantic import Field

from ..balloons import balloon_size, balloon_text, draw_balloon
from ..colours import DARK
from ..errors import NoRoomError
from ..fields import PictureId, Spec, Words
from ..geometry import Rect
from ..panel_grid import frames
from ..scene import Scene, VectorPath, path_data
from .base import Block, BlockType

_FRAME = 4
_CAPTION_COLOUR = "#fdf1c7"
_SPEAKER_AT = {"left": 0.26, "centre": 0.5, "right": 0.74}
_WORDS_SHARE = 0.55  # of a panel's height, so that the balloons leave room for the picture


class Balloon(Spec):
    text: Words
    speaker: Literal["left", "centre", "right"] = "centre"
    style: Literal["speech", "thought"] = "speech"


class Panel(Spec):
    scene: Words = ""
    cast: tuple[PictureId, ...] = Field(default=(), max_length=4)
    caption: Words = ""
    balloons: tuple[Balloon, ...] = Field(default=(), max_length=4)


class Panels(Block):
    panels: tuple[Panel, ...] = Field(min_length=1, max_length=12)


def draw(spec: Panels, scene: Scene, box: Rect, size: float) -> Rect:
    rects = frames(len(spec.panels), box.inset(_FRAME / 2))
    if min(min(rect.width, rect.height) for rect in rects) < 3 * size:
        raise NoRoomError
    if scene.painted:
        _cover_gutters(scene, rects)
    for panel, rect in zip(spec.panels, rects, strict=True):
        if not scene.painted:
            _draw_cast(scene, panel, rect)
        with scene.keeping_to(rect):
            _draw_words(scene, panel, rect, size)
        scene.rectangle(rect, stroke=DARK, width=_FRAME)
    return box


def _cover_gutters(scene: Scene, rects: list[Rect]) -> None:
    """Paper over all of the painting but the panels, so that the frames are clean wherever the model drew its own."""
    clockwise = ((0, 0), (1, 0), (1, 1), (0, 1))
    outlines = [[scene.canvas.point(*corner) for corner in clockwise]]
    outlines += [[rect.point(*corner) for corner in reversed(clockwise)] for rect in rects]
    scene.underlay.append(VectorPath("".join(f"{path_data(points)}Z" for points in outlines), fill=scene.theme.paper))


def _draw_cast(scene: Scene, panel: Panel, rect: Rect) -> None:
    scene.rectangle(rect, fill="#ffffff")
    stage = rect.part(0.04, 0.36, 0.96, 0.98)
    for number, name in enumerate(panel.cast):
        scene.picture(name, stage.part(number / len(panel.cast), 0, (number + 1) / len(panel.cast), 1), (0.5, 1))


def _draw_words(scene: Scene, panel: Panel, rect: Rect, size: float) -> None:
    """The caption in the top left corner, and then each balloon below the last, which is the order of reading."""
    top = rect.top
    if panel.caption:
        text = scene.text(panel.caption, 0.9 * size, width=rect.width - size)
        plate = Rect.at(rect.point(0, 0), text.width + 0.9 * size, text.height + 0.5 * size, (0, 0))
        scene.rectangle(plate, fill=_CAPTION_COLOUR, stroke=DARK, width=_FRAME / 2)
        scene.put(text, plate.centre, colour=DARK, align="start")
        top = plate.bottom
    top += 0.45 * size
    for balloon in panel.balloons:
        room = Rect(rect.left, top, rect.right, rect.point(0, _WORDS_SHARE)[1]).inset(0.4 * size, 0)
        # Beside several balloons there must be a way down for the earlier ones' tails.
        narrowed = room.part(0, 0, 0.74 if len(panel.balloons) > 1 else 1, 1)
        text = balloon_text(scene, balloon.text, size, narrowed)
        width, height = balloon_size(text)
        side = {"left": 0.0, "centre": 0.5, "right": 1.0}[balloon.speaker]
        place = Rect.at(room.point(side, 0), width, height, (side, 0))
        speaker = rect.point(_SPEAKER_AT[balloon.speaker], 0)[0], place.bottom + 1.3 * size
        if len(panel.balloons) > 1 and balloon is not panel.balloons[-1]:
            speaker = rect.point(0.14 + 0.72 * side, 0)[0], speaker[1]
        draw_balloon(scene, text, place, speaker, thought=balloon.style == "thought")
        top = place.bottom + 0.2 * size


PANELS = BlockType(
    name="panels",
    spec=Panels,
    draw=draw,
    purpose="comic",
    instructions=(
        "a comic, in reading order; frames and balloons are placed for you. scene says what is painted, without any"
        " words that are spoken. cast: the ids of the pictures of those who appear, from left to right. speaker is "
        "where the one who speaks stands: left, right, or centre when alone. A caption is only for a narrator. Give"
        " no subjects or lettering for what the panels hold."
    ),
    text_size=28,
)
