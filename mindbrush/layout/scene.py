"""The surface that every element draws on. It refuses a label that would overprint another or leave its box."""

import contextlib
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from ..pictures import Picture
from . import formulas, typesetter
from .colours import Theme, read_colour
from .errors import LayoutError, NoRoomError
from .fonts import FontBook
from .geometry import CENTRE, Point, Rect, direction, step, triangle
from .page import UserPage
from .typesetter import Align, Label, Style, Text

CANVAS_AREA = 1000 * 1000
"""A scene has this area in its own units, whatever its size in pixels, so a layout fits alike at every size."""
SMALLEST_TEXT = 13
"""This is about 8 points on a sheet of A4."""

_SHRINK_FACTOR = 0.92
_ARROWHEAD_HALF_ANGLE = 0.38  # radians
_OBSTACLE_SPACING = 4
_MOST_OBSTACLE_POINTS = 5000  # This is for one line.

# `put_near` tries a label in this many directions, on each of several rings around its point.
_DIRECTIONS = 16
_TURNS = range(-7, 9)  # Each is a number of steps away from the wanted direction.
# These lengths are multiples of the label's text size.
_RING_DISTANCES = (0, 0.5, 1.1, 2, 3.5)
_OBSTACLE_REACH = 4  # It is beyond the outermost ring.
_SIDE_CLEARANCE = 0.12
_LEADER_DISTANCE = 1.2  # A label that is farther out gets a line to its point.
# A step away from the wanted direction costs 1.
_RING_COST = 5
_COVERING_COST = 14
_COST_PER_COVERED_POINT = 0.5


@dataclass(frozen=True)
class VectorPath:
    """A line or a filled shape."""

    data: str
    """The outline is in SVG's path syntax, and is made of numbers only."""
    fill: str = "none"
    stroke: str = "none"
    width: float = 0
    dashed: bool = False
    rounded: bool = True
    """Round corners look better, and take too long on a coastline."""
    opacity: float = 1
    clip: Rect | None = None


@dataclass(frozen=True)
class PlacedPicture:
    picture: Picture
    rect: Rect


class _Spot(NamedTuple):
    """A free place for a label. The one with the lowest cost is used."""

    rect: Rect
    cost: float


@dataclass
class Scene:
    canvas: Rect
    bounds: Rect
    """No label may leave it."""
    fonts: FontBook
    theme: Theme
    pictures: Mapping[str, Picture] = field(default_factory=dict)
    """The pictures that elements may name."""
    painted: bool = False
    """An image model's painting lies under the scene, so its subjects need no placeholders."""
    page: UserPage | None = None
    underlay: list[VectorPath] = field(default_factory=list)
    """Shapes that lie below all others."""
    shapes: list[VectorPath | PlacedPicture] = field(default_factory=list)
    labels: list[Label] = field(default_factory=list)
    """They lie above all shapes."""
    obstacles: list[Any] = field(default_factory=list)
    """Arrays of points that `put_near` keeps labels away from."""

    faults: list[str] = field(default_factory=list)
    """These faults are too small to leave an element out. All parts of a scene share this list."""

    def within(self, bounds: Rect) -> "Scene":
        """Return an empty scene for one element. Pass it to `add` once the whole element is drawn."""
        return replace(self, bounds=bounds, underlay=[], shapes=[], labels=[], obstacles=list(self.obstacles))

    def with_theme(self, **changes: str) -> "Scene":
        """Return a view of this scene with a changed theme. What is drawn on it is drawn on this scene."""
        return replace(self, theme=replace(self.theme, **changes))

    def add(self, part: "Scene") -> None:
        """Add all that was drawn on the part, or nothing if its text would overprint other text."""
        if any(self._overprints(label.rect) for label in part.labels):
            raise NoRoomError("it would overprint other text; give it a box of its own")
        self.underlay += part.underlay
        self.shapes += part.shapes
        self.labels += part.labels

    def text(self, content: str, size: float, *, bold: bool = False, width: float | None = None) -> Text:
        """Measure a text, wrapped to the width if there is one. `put` or `put_near` then places it."""
        style = Style(self.theme.font, bold, self.theme.language)
        return typesetter.measure(self.fonts, self._unmark_bad_formulas(content), style, size, width)

    def _unmark_bad_formulas(self, content: str) -> str:
        """Remove the dollar signs of each formula that cannot be typeset, and record a fault for it."""
        for formula in formulas.find_formulas(content):
            try:
                formulas.outline(formula)  # Only typesetting shows whether it is valid. The result is cached.
            except LayoutError as error:
                self.faults.append(f"A formula is shown as it was typed: {error}.")
                content = content.replace(f"${formula}$", formula)
        return content

    def colour(self, name: str, default: str = "") -> str:
        """Read a colour that the model gave. An empty one gives the default, and an unknown one adds a fault too."""
        try:
            return read_colour(name, default)
        except LayoutError as error:
            self.faults.append(f"The usual colour was used: {error}.")
            return default

    def put(
        self,
        text: Text,
        point: Point,
        anchor: Point = CENTRE,
        colour: str = "",
        align: Align = "centre",
        halo: str = "",
    ) -> Rect:
        """Place a text with its anchor, such as TOP_LEFT, on the point. Raise NoRoomError if that place is not free."""
        rect = Rect.at(point, text.width, text.height, anchor)
        if text.content:
            if not self.is_free(rect):
                raise NoRoomError
            self.labels.append(Label(text, rect, colour or self.theme.ink, align, halo))
        return rect

    def is_free(self, rect: Rect) -> bool:
        return self.bounds.contains(rect) and not self._overprints(rect)

    def covered(self, rect: Rect) -> int:
        """Return how many points of lines a label here would cover."""
        return _count_inside(self._obstacle_points(), rect)

    def put_near(
        self,
        text: Text,
        point: Point,
        angle: float,
        gap: float,
        colour: str = "",
        halo: str = "",
        *,
        with_leader: bool = True,
    ) -> Rect:
        """Place a text beside the point, clear of lines, and in this direction if there is room.

        With `with_leader`, a text that ends up far from the point is joined to it by a thin line.
        """
        spots = list(self._spots_around(text, point, angle, gap))
        if not spots:
            raise NoRoomError
        rect = min(spots, key=lambda spot: spot.cost).rect
        nearest = rect.nearest(point)
        if with_leader and math.dist(nearest, point) > gap + _LEADER_DISTANCE * text.size:
            start = step(point, direction(point, nearest), gap / 2)
            self.line([start, nearest], colour or self.theme.muted, width=text.size / 20)
        return self.put(text, rect.centre, colour=colour, halo=halo or self.theme.paper)

    @contextlib.contextmanager
    def keeping_to(self, bounds: Rect) -> Iterator[None]:
        """Keep labels inside a part of the scene, such as a map's frame, while the `with` block runs."""
        outer = self.bounds
        self.bounds = bounds
        try:
            yield
        finally:
            self.bounds = outer

    def keep_labels_off(self, points: Sequence[Point]) -> None:
        """Keep later labels off the line through these points."""
        self.obstacles.append(_points_along(points))

    def line(self, points: Iterable[Point], colour: str, width: float, **options: Any) -> None:
        """Draw a line. Here and for the shapes below, the options are the fields of `VectorPath`, such as `fill`."""
        self.shapes.append(VectorPath(path_data(points), stroke=colour, width=width, **options))

    def polygon(self, points: Iterable[Point], **options: Any) -> None:
        self.shapes.append(VectorPath(f"{path_data(points)}Z", **options))

    def rectangle(self, rect: Rect, radius: float = 0, **options: Any) -> None:
        self.shapes.append(VectorPath(_rectangle_data(rect, radius), **options))

    def circle(self, centre: Point, radius: float, **options: Any) -> None:
        self.rectangle(Rect.at(centre, 2 * radius, 2 * radius), radius, **options)

    def arrowhead(self, start: Point, tip: Point, length: float, colour: str) -> None:
        back = direction(tip, start)
        self.polygon(triangle(tip, back, length, _ARROWHEAD_HALF_ANGLE), fill=colour)

    def picture(self, picture_id: str, box: Rect, anchor: Point = CENTRE) -> PlacedPicture:
        """Place the whole picture, as large as the box allows."""
        picture = self.pictures.get(picture_id)
        if picture is None:
            raise LayoutError(f'there is no picture "{picture_id}"; use the id of a picture that you were shown')
        placed = PlacedPicture(picture, box.fit(picture.width, picture.height, anchor))
        self.shapes.append(placed)
        return placed

    def _overprints(self, rect: Rect) -> bool:
        return any(rect.overlaps(label.rect) for label in self.labels)

    def _obstacle_points(self) -> Any:
        no_points = np.empty((0, 2))  # NumPy cannot stack an empty list.
        return np.vstack([no_points, *self.obstacles])

    def _spots_around(self, text: Text, point: Point, angle: float, gap: float) -> Iterator[_Spot]:
        """Yield the free places for a label, each with a cost for its distance, its direction and what it covers."""
        # Counting only the obstacles that a label could reach is much faster on a map.
        obstacles = self._obstacle_points()
        reach = gap + _OBSTACLE_REACH * text.size + text.width + text.height
        is_near = np.abs(obstacles - point).max(axis=1) < reach
        near_obstacles = obstacles[is_near]

        for ring_index, ring_distance in enumerate(_RING_DISTANCES):
            distance = gap + ring_distance * text.size
            for turn in _TURNS:
                rect = _beside(text, point, angle + turn * math.tau / _DIRECTIONS, distance)
                if self.is_free(rect.grown(_SIDE_CLEARANCE * text.size, 0)):
                    yield _Spot(rect, _spot_cost(ring_index, turn, _count_inside(near_obstacles, rect)))


def _spot_cost(ring_index: int, turn: int, covered_points: int) -> float:
    cost: float = _RING_COST * ring_index + abs(turn)
    if covered_points:
        cost += _COVERING_COST + _COST_PER_COVERED_POINT * covered_points
    return cost


def _count_inside(points: Any, rect: Rect) -> int:
    xs, ys = points.T
    is_inside_across = (rect.left < xs) & (xs < rect.right)
    is_inside_down = (rect.top < ys) & (ys < rect.bottom)
    return int(np.count_nonzero(is_inside_across & is_inside_down))


def _points_along(corners: Sequence[Point]) -> Any:
    """Return evenly spaced points on the line through these corners."""
    xs, ys = np.array(corners, dtype=float).T
    segment_lengths = np.hypot(np.diff(xs), np.diff(ys))
    corner_distances = np.concatenate([[0], np.cumsum(segment_lengths)])
    length = corner_distances[-1]
    end_points = 2
    count = min(int(length / _OBSTACLE_SPACING) + end_points, _MOST_OBSTACLE_POINTS)
    sample_distances = np.linspace(0, length, count)
    sample_xs = np.interp(sample_distances, corner_distances, xs)
    sample_ys = np.interp(sample_distances, corner_distances, ys)
    return np.column_stack([sample_xs, sample_ys])


def _beside(text: Text, point: Point, angle: float, distance: float) -> Rect:
    """Return the text's rectangle in this direction, with its nearest edge or corner at this distance."""
    across = math.cos(angle)
    down = math.sin(angle)
    # The anchor is the point on the rectangle's edge that faces back towards the point.
    longer = max(abs(across), abs(down))
    anchor = 0.5 - across / longer / 2, 0.5 - down / longer / 2
    return Rect.at(step(point, angle, distance), text.width, text.height, anchor)


def _rectangle_data(rect: Rect, radius: float) -> str:
    """Return the SVG path of a rectangle with round corners, clockwise from the top left."""
    radius = min(radius, rect.width / 2, rect.height / 2)
    across = rect.width - 2 * radius
    down = rect.height - 2 * radius

    def corner(x: float, y: float) -> str:
        return f"a{radius:.2f} {radius:.2f} 0 0 1 {x:.2f} {y:.2f}"

    start = f"M{rect.left + radius:.2f} {rect.top:.2f}"
    top = f"h{across:.2f}{corner(radius, radius)}"
    right = f"v{down:.2f}{corner(-radius, radius)}"
    bottom = f"h{-across:.2f}{corner(-radius, -radius)}"
    left = f"v{-down:.2f}{corner(radius, -radius)}"
    return f"{start}{top}{right}{bottom}{left}Z"


def path_data(points: Iterable[Point]) -> str:
    """Return the SVG path of a line through these points."""
    return "M" + "L".join(f"{x:.2f} {y:.2f}" for x, y in points)


def shrinking(largest: float, smallest: float = SMALLEST_TEXT) -> Iterator[float]:
    """Yield the sizes of text to try, from the largest down."""
    size = largest
    while size > smallest:
        yield size
        size *= _SHRINK_FACTOR
    yield smallest
