"""A comic's panels, with their captions and balloons. The image model paints what happens in them."""

from typing import Literal

from pydantic import Field

from ..balloons import balloon_size, balloon_text, draw_balloon
from ..colours import DARK, WHITE
from ..errors import NoRoomError
from ..fields import PictureId, Spec, Words
from ..geometry import BOTTOM, TOP, TOP_LEFT, TOP_RIGHT, Rect
from ..panel_grid import frames
from ..scene import Scene, VectorPath, path_data
from .base import Block, BlockType

_FRAME_WIDTH = 4
_CAPTION_COLOUR = "#fdf1c7"
_WORDS_SHARE = 0.55  # The balloons keep to this share of a panel's height, to leave room for the picture.
_NARROW_SHARE = 0.74  # Several balloons keep to this share of the width, so that the earlier ones' tails can pass.
_BALLOON_ANCHORS = {"left": TOP_LEFT, "centre": TOP, "right": TOP_RIGHT}
# A tail points at this share of the panel's width. One that has to pass a later balloon keeps nearer to the edge.
_TAIL_AT = {"left": 0.26, "centre": 0.5, "right": 0.74}
_PASSING_TAIL_AT = {"left": 0.14, "centre": 0.5, "right": 0.86}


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


def draw(spec: Panels, scene: Scene, box: Rect, text_size: float) -> Rect:
    rects = frames(len(spec.panels), box.inset(_FRAME_WIDTH / 2))
    least_side = 3 * text_size
    if any(min(rect.width, rect.height) < least_side for rect in rects):
        raise NoRoomError
    if scene.painted:
        _cover_gutters(scene, rects)
    for panel, rect in zip(spec.panels, rects, strict=True):
        if not scene.painted:
            _draw_cast(scene, panel, rect)
        with scene.keeping_to(rect):
            caption_bottom = _draw_caption(scene, panel.caption, rect, text_size)
            gap_below_caption = 0.45 * text_size
            _draw_balloons(scene, panel.balloons, rect, text_size, top=caption_bottom + gap_below_caption)
        scene.rectangle(rect, stroke=DARK, width=_FRAME_WIDTH)
    return box


def _cover_gutters(scene: Scene, rects: list[Rect]) -> None:
    """Cover all of the painting but the panels, so that the frames are clean wherever the model drew its own."""
    data = f"{path_data(scene.canvas.corners)}Z"
    for rect in rects:
        data += f"{path_data(reversed(rect.corners))}Z"  # An outline that runs the other way cuts a hole.
    scene.underlay.append(VectorPath(data, fill=scene.theme.paper))


def _draw_cast(scene: Scene, panel: Panel, rect: Rect) -> None:
    scene.rectangle(rect, fill=WHITE)
    room_for_cast = rect.part(left=0.04, top=0.36, right=0.96, bottom=0.98)
    for column, picture_id in enumerate(panel.cast):
        scene.picture(picture_id, room_for_cast.cell(column, 0, columns=len(panel.cast), rows=1), BOTTOM)


def _draw_caption(scene: Scene, caption: str, rect: Rect, text_size: float) -> float:
    """Draw the caption in the top left corner, and return the y below it."""
    if not caption:
        return rect.top
    caption_size = 0.9 * text_size
    extra_width = 0.9 * text_size
    extra_height = 0.5 * text_size
    text = scene.text(caption, caption_size, width=rect.width - text_size)
    plate = Rect.at(rect.point(*TOP_LEFT), text.width + extra_width, text.height + extra_height, TOP_LEFT)
    scene.rectangle(plate, fill=_CAPTION_COLOUR, stroke=DARK, width=_FRAME_WIDTH / 2)
    scene.put(text, plate.centre, colour=DARK, align="start")
    return plate.bottom


def _draw_balloons(scene: Scene, balloons: tuple[Balloon, ...], rect: Rect, text_size: float, top: float) -> None:
    """Draw each balloon below the one before it, in the order of reading."""
    width_share = _NARROW_SHARE if len(balloons) > 1 else 1
    tail_length = 1.3 * text_size
    side_margin = 0.4 * text_size
    gap = 0.2 * text_size
    for balloon in balloons:
        room = Rect(rect.left, top, rect.right, rect.y_at(_WORDS_SHARE)).inset(side_margin, 0)
        text = balloon_text(scene, balloon.text, text_size, room.part(0, 0, width_share, 1))
        width, height = balloon_size(text)
        anchor = _BALLOON_ANCHORS[balloon.speaker]
        balloon_rect = Rect.at(room.point(*anchor), width, height, anchor)

        tail_at = _TAIL_AT if balloon is balloons[-1] else _PASSING_TAIL_AT
        tail_tip = (rect.x_at(tail_at[balloon.speaker]), balloon_rect.bottom + tail_length)
        draw_balloon(scene, text, balloon_rect, tail_tip, thought=balloon.style == "thought")
        top = balloon_rect.bottom + gap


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
