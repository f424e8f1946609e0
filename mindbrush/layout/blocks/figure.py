"""Geometry, in a box of its own or as marks on the user's page."""

from dataclasses import dataclass, replace
from typing import Literal

from pydantic import Field

from ...support.arithmetic import clamp
from ..errors import LayoutError, NoRoomError
from ..fields import Name, Numbers, Spec, Words
from ..geometry import Point, Rect
from ..numbers import BOX_SCALE, read_number, read_numbers
from ..page import UserPage
from ..scene import Scene
from ..typesetter import Text
from .base import Block, BlockType
from .parts import figure_shapes
from .parts.extent import extended_to_labels
from .parts.figure_shapes import LabelSpot, Pen, mean_point

_EXACT_POINT_COUNTS = {"point": 1, "text": 1, "circle": 1, "angle": 3}
_LEAST_POINT_COUNTS = {"line": 2, "arrow": 2, "polygon": 3}
_COLOUR_ON_PAGE = "#c8202f"
_LARGEST_SIZE_ON_PAGE = 26
_COMFORTABLE_SIZE = 19  # Above this size, smaller labels are better than labels across lines.
_MARGIN = 1.9  # This many text sizes are kept free around the figure, for its labels.

# A point or a level line has no height to divide by, so every side gets a least length.
_LEAST_EXTENT = 1e-9
_LEAST_SIDE_SHARE = 1e-6  # This is a share of the figure's longer side.


class FigurePart(Spec):
    type: Literal["point", "line", "arrow", "polygon", "circle", "angle", "text"]
    points: tuple[Numbers, ...] = Field(min_length=1, max_length=60)
    radius: Numbers = ""
    label: Words = ""
    colour: Name = ""
    dashed: bool = False


class Figure(Block):
    on_page: bool = False
    """It marks the user's page, and its points are thousandths of that page."""
    shapes: tuple[FigurePart, ...] = Field(min_length=1, max_length=60)


@dataclass(frozen=True)
class _FigureShape:
    """A part of the figure whose numbers have been read."""

    spec: FigurePart
    points: list[Point]
    radius: float


def draw(spec: Figure, scene: Scene, box: Rect, text_size: float) -> Rect:
    if spec.on_page:
        _draw_shapes(spec, _place_on_page(spec, scene.page), scene, box, min(text_size, _LARGEST_SIZE_ON_PAGE))
        return box

    margin = _MARGIN * text_size
    label_gap = 0.6 * text_size
    room_for_label = max(scene.text(part.label, text_size).width for part in spec.shapes) + label_gap
    widest_margin = box.width / 7
    side_margin = clamp(room_for_label, margin, widest_margin)
    shapes = _fit_into(spec, box.inset(side_margin, margin))
    _draw_shapes(spec, shapes, scene, box, text_size)
    if text_size > _COMFORTABLE_SIZE and any(scene.covered(label.rect) for label in scene.labels):
        raise NoRoomError
    return extended_to_labels(_extent(shapes).grown(margin), scene)


def _read_shape(part: FigurePart) -> _FigureShape:
    _check_point_count(part)
    radius = 0.0
    if part.type == "circle":
        radius = read_number(part.radius or "0")
        if radius <= 0:
            raise LayoutError("a circle needs a radius")
    points = []
    for text in part.points:
        x, y = read_numbers(text, 2)
        points.append((x, y))
    return _FigureShape(part, points, radius)


def _check_point_count(part: FigurePart) -> None:
    if part.type in _EXACT_POINT_COUNTS:
        if len(part.points) != _EXACT_POINT_COUNTS[part.type]:
            raise LayoutError(f"a {part.type} takes {_EXACT_POINT_COUNTS[part.type]} points")
    elif len(part.points) < _LEAST_POINT_COUNTS[part.type]:
        raise LayoutError(f"a {part.type} takes {_LEAST_POINT_COUNTS[part.type]} or more points")


def _extent(shapes: list[_FigureShape]) -> Rect:
    corners = []
    for shape in shapes:
        for x, y in shape.points:
            corners.append((x - shape.radius, y - shape.radius))
            corners.append((x + shape.radius, y + shape.radius))
    return Rect.around(corners)


def _fit_into(spec: Figure, room: Rect) -> list[_FigureShape]:
    """Return the shapes, scaled and moved into the room.

    The figure's y runs upward. Both directions have one scale, so that angles and circles are true.
    """
    if min(room.width, room.height) <= 0:
        raise NoRoomError
    shapes = [_read_shape(part) for part in spec.shapes]
    extent = _extent(shapes)
    least_length = max(extent.width, extent.height, _LEAST_EXTENT) * _LEAST_SIDE_SHARE
    scale = min(room.width / max(extent.width, least_length), room.height / max(extent.height, least_length))

    room_x, room_y = room.centre
    figure_x, figure_y = extent.centre
    fitted = []
    for shape in shapes:
        points = [(room_x + (x - figure_x) * scale, room_y - (y - figure_y) * scale) for x, y in shape.points]
        fitted.append(replace(shape, points=points, radius=shape.radius * scale))
    return fitted


def _place_on_page(spec: Figure, page: UserPage | None) -> list[_FigureShape]:
    if page is None:
        raise LayoutError("on_page needs a page; give the id of the user's picture as page")
    shapes = []
    for part in spec.shapes:
        shape = _read_shape(part)
        if not all(0 <= x <= BOX_SCALE and 0 <= y <= BOX_SCALE for x, y in shape.points):
            raise LayoutError(f"on the page, points run from 0 to {BOX_SCALE}")
        points = [page.rect.point(x / BOX_SCALE, y / BOX_SCALE) for x, y in shape.points]
        shapes.append(replace(shape, points=points, radius=shape.radius * page.rect.width / BOX_SCALE))
    return _snap_to_corners(shapes, page)


def _snap_to_corners(shapes: list[_FigureShape], page: UserPage) -> list[_FigureShape]:
    """Move each angle's vertex to where the page's lines really meet, in every shape that shares it."""
    printed_corners = {}
    for shape in shapes:
        if shape.spec.type == "angle":
            first, vertex, last = shape.points
            printed_corners[vertex] = page.corner_near(vertex, (first, last))
    snapped = []
    for shape in shapes:
        points = [printed_corners.get(point, point) for point in shape.points]
        snapped.append(replace(shape, points=points))
    return snapped


def _draw_shapes(spec: Figure, shapes: list[_FigureShape], scene: Scene, box: Rect, text_size: float) -> None:
    all_points = []
    for shape in shapes:
        all_points += shape.points
    figure_centre = mean_point(all_points)
    pens = [Pen(_colour(spec, shape.spec, scene), text_size, shape.spec.dashed) for shape in shapes]
    spots = [_draw_shape(scene, shape, pen, figure_centre) for shape, pen in zip(shapes, pens, strict=True)]

    # The labels come last, so that they can keep clear of every line.
    for shape, pen, spot in zip(shapes, pens, spots, strict=True):
        if shape.spec.label:
            text = scene.text(shape.spec.label, text_size, width=box.width / 2)
            _write_label(scene, text, spot, colour=pen.colour)


def _colour(spec: Figure, part: FigurePart, scene: Scene) -> str:
    if spec.on_page:
        default = _COLOUR_ON_PAGE
    elif part.type == "angle":
        default = scene.theme.series(3)
    else:
        default = scene.theme.ink
    return scene.colour(part.colour, default)


def _draw_shape(scene: Scene, shape: _FigureShape, pen: Pen, figure_centre: Point) -> LabelSpot:
    shape_type = shape.spec.type
    if shape_type == "text":
        return LabelSpot(shape.points[0])
    if shape_type == "point":
        return figure_shapes.draw_point(scene, pen, shape.points[0], figure_centre)
    if shape_type == "circle":
        return figure_shapes.draw_circle(scene, pen, shape.points[0], shape.radius)
    if shape_type == "angle":
        return figure_shapes.draw_angle(scene, pen, shape.points)
    if shape_type == "polygon":
        fill = pen.colour if shape.spec.colour else scene.theme.accent
        return figure_shapes.draw_polygon(scene, pen, shape.points, fill)
    return figure_shapes.draw_line(scene, pen, shape.points, figure_centre, has_head=shape_type == "arrow")


def _write_label(scene: Scene, text: Text, spot: LabelSpot, colour: str) -> None:
    centred = Rect.at(spot.point, text.width, text.height)
    if spot.gap == 0 and scene.is_free(centred):
        scene.put(text, spot.point, colour=colour)
    else:
        scene.put_near(text, spot.point, spot.angle, spot.gap, colour=colour)


FIGURE = BlockType(
    name="figure",
    spec=Figure,
    draw=draw,
    purpose="geometry, a plan to scale",
    instructions=(
        'geometry to scale, with y upward. A point is "x, y". A line or an arrow runs through its points, an angle '
        "is marked at the second of its three points, and a circle has its centre and a radius. A label is placed "
        "beside its shape, so label a side by giving it as a line."
    ),
    page_instructions=(
        "To mark the figure that is on the canvas, set on_page: points are then thousandths of that picture from "
        "its top left. Read them off as exactly as you can, and add only new marks."
    ),
    text_size=38,
    is_centred=True,
)
