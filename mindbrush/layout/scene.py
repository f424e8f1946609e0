"""The surface that every element draws on. It refuses a label that would overprint another or leave its box."""

import contextlib
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ..pictures import Picture
from . import formulas, typesetter
from .colours import Theme, read_colour
from .errors import LayoutError, NoRoomError
from .fonts import FontBook
from .geometry import Point, Rect, direction, step
from .page import UserPage
from .typesetter import Align, Label, Style, Text

CANVAS_AREA = 1000 * 1000
"""A scene has this area in its own units, whatever its size in pixels, so a layout fits alike at every size."""
SMALLEST_TEXT = 13
"""About 8 points on a sheet of A4."""

_OBSTACLE_SPACING = 4


@dataclass(frozen=True)
class VectorPath:
    """A line or a filled shape."""

    data: str
    """In SVG's path syntax, and made of numbers only."""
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
    """An image model's painting lies under the scene, so nothing has to stand in for its subjects."""
    page: UserPage | None = None
    underlay: list[VectorPath] = field(default_factory=list)
    """Shapes that lie below all others."""
    shapes: list[VectorPath | PlacedPicture] = field(default_factory=list)
    labels: list[Label] = field(default_factory=list)
    """They lie above all shapes."""
    obstacles: list[Any] = field(default_factory=list)
    """Arrays of points that `put_near` keeps labels away from."""

    faults: list[str] = field(default_factory=list)
    """Small faults that cost no element. All parts of a scene share this list."""

    def within(self, bounds: Rect) -> "Scene":
        """An empty scene for one element. `add` takes it over once the element is drawn whole."""
        return replace(self, bounds=bounds, underlay=[], shapes=[], labels=[], obstacles=list(self.obstacles))

    def add(self, part: "Scene") -> None:
        if any(label.rect.overlaps(other.rect) for label in part.labels for other in self.labels):
            raise NoRoomError("it would overprint other text; give it a box of its own")
        self.underlay += part.underlay
        self.shapes += part.shapes
        self.labels += part.labels

    def text(self, content: str, size: float, *, bold: bool = False, width: float | None = None) -> Text:
        """Measure a text, wrapped to the width if there is one. `put` or `put_near` then places it."""
        style = Style(self.theme.font, bold, self.theme.language)
        for formula in formulas.split_formulas(content)[1::2]:
            try:
                formulas.outline(formula)
            except LayoutError as error:
                self.faults.append(f"A formula is shown as it was typed: {error}.")
                content = content.replace(f"${formula}$", formula)
        return typesetter.measure(self.fonts, content, style, size, width)

    def colour(self, name: str, default: str = "") -> str:
        """Read a colour that the model gave. An empty or unknown one gives the default."""
        try:
            return read_colour(name, default)
        except LayoutError as error:
            self.faults.append(f"The usual colour was used: {error}.")
            return default

    def put(
        self,
        text: Text,
        point: Point,
        anchor: Point = (0.5, 0.5),
        colour: str = "",
        align: Align = "centre",
        halo: str = "",
    ) -> Rect:
        """Place a text with its anchor on the point: (0, 0) is its top left corner, and (1, 1) its bottom right."""
        rect = Rect.at(point, text.width, text.height, anchor)
        if text.content:
            if not self.is_free(rect):
                raise NoRoomError
            self.labels.append(Label(text, rect, colour or self.theme.ink, align, halo))
        return rect

    def is_free(self, rect: Rect) -> bool:
        return self.bounds.contains(rect) and not any(rect.overlaps(label.rect) for label in self.labels)

    def covered(self, rect: Rect) -> int:
        """How many points of lines a label here would cover."""
        xs, ys = np.vstack([np.empty((0, 2)), *self.obstacles]).T
        return int(np.count_nonzero((rect.left < xs) & (xs < rect.right) & (rect.top < ys) & (ys < rect.bottom)))

    def put_near(
        self, text: Text, point: Point, angle: float, gap: float, colour: str = "", halo: str = "", *, tied: bool = True
    ) -> Rect:
        """Beside the point: in this direction if there is room, clear of lines, and tied to it if it must stand off."""
        spots = list(self._spots_around(text, point, angle, gap))
        if not spots:
            raise NoRoomError
        _, rect = min(spots, key=lambda spot: spot[0])
        if tied and math.dist(rect.nearest(point), point) > gap + 1.2 * text.size:
            end = rect.nearest(point)
            self.line([step(point, direction(point, end), gap / 2), end], colour or self.theme.muted, text.size / 20)
        return self.put(text, rect.centre, colour=colour, halo=halo or self.theme.paper)

    @contextlib.contextmanager
    def keeping_to(self, bounds: Rect) -> Iterator[None]:
        """For labels that must stay inside a part of the scene, such as a map's frame."""
        outer = self.bounds
        self.bounds = bounds
        try:
            yield
        finally:
            self.bounds = outer

    def avoid(self, points: Sequence[Point]) -> None:
        """Keep later labels off the line through these points."""
        corners = np.array(points, dtype=float)
        distances = np.concatenate([[0], np.cumsum(np.hypot(*np.diff(corners, axis=0).T))])
        samples = np.linspace(0, distances[-1], min(int(distances[-1] / _OBSTACLE_SPACING) + 2, 5000))
        self.obstacles.append(np.column_stack([np.interp(samples, distances, axis) for axis in corners.T]))

    def line(self, points: Iterable[Point], colour: str, width: float, **options: Any) -> None:
        self.shapes.append(VectorPath(path_data(points), stroke=colour, width=width, **options))

    def polygon(self, points: Iterable[Point], **options: Any) -> None:
        self.shapes.append(VectorPath(f"{path_data(points)}Z", **options))

    def rectangle(self, rect: Rect, radius: float = 0, **options: Any) -> None:
        radius = min(radius, rect.width / 2, rect.height / 2)
        across = rect.width - 2 * radius
        down = rect.height - 2 * radius
        arc = f"a{radius:.2f} {radius:.2f} 0 0 1"
        data = (
            f"M{rect.left + radius:.2f} {rect.top:.2f}"
            f"h{across:.2f}{arc} {radius:.2f} {radius:.2f}v{down:.2f}{arc} {-radius:.2f} {radius:.2f}"
            f"h{-across:.2f}{arc} {-radius:.2f} {-radius:.2f}v{-down:.2f}{arc} {radius:.2f} {-radius:.2f}Z"
        )
        self.shapes.append(VectorPath(data, **options))

    def circle(self, centre: Point, radius: float, **options: Any) -> None:
        self.rectangle(Rect.at(centre, 2 * radius, 2 * radius), radius, **options)

    def arrowhead(self, start: Point, tip: Point, length: float, colour: str) -> None:
        back = direction(tip, start)
        self.polygon([tip, step(tip, back + 0.38, length), step(tip, back - 0.38, length)], fill=colour)

    def picture(self, name: str, box: Rect, anchor: Point = (0.5, 0.5)) -> PlacedPicture:
        """The whole picture, as large as the box allows."""
        picture = self.pictures.get(name)
        if picture is None:
            raise LayoutError(f'there is no picture "{name}"; use the id of a picture that you were shown')
        placed = PlacedPicture(picture, box.fit(picture.width, picture.height, anchor))
        self.shapes.append(placed)
        return placed

    def _spots_around(self, text: Text, point: Point, angle: float, gap: float) -> Iterator[tuple[float, Rect]]:
        """The free places for a label, each with a cost for its distance, its direction and what it would cover."""
        obstacles = np.vstack([np.empty((0, 2)), *self.obstacles])
        reach = gap + 4 * text.size + text.width + text.height
        nearby = replace(self, obstacles=[obstacles[np.abs(obstacles - point).max(axis=1) < reach]])
        for ring, extra in enumerate((0, 0.5, 1.1, 2, 3.5)):
            for turn in range(-7, 9):
                rect = _beside(text, point, angle + turn * math.tau / 16, gap + extra * text.size)
                if self.is_free(rect.inset(-0.12 * text.size, 0)):
                    covered = nearby.covered(rect)
                    yield 5 * ring + abs(turn) + (14 + covered / 2 if covered else 0), rect


def _beside(text: Text, point: Point, angle: float, distance: float) -> Rect:
    """The text's rectangle in this direction, with its nearest edge or corner at this distance."""
    across, down = math.cos(angle), math.sin(angle)
    longer = max(abs(across), abs(down))
    anchor = 0.5 - across / longer / 2, 0.5 - down / longer / 2
    return Rect.at(step(point, angle, distance), text.width, text.height, anchor)


def path_data(points: Iterable[Point]) -> str:
    return "M" + "L".join(f"{x:.2f} {y:.2f}" for x, y in points)


def shrinking(largest: float, smallest: float = SMALLEST_TEXT) -> Iterator[float]:
    """The sizes of text to try, from the largest down."""
    size = largest
    while size > smallest:
        yield size
        size *= 0.92
    yield smallest
