"""Points and rectangles on the canvas, with y downward."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

Point = tuple[float, float]

# Anchors: the fractions of a rectangle's width and height at which each of these points lies.
TOP_LEFT = (0.0, 0.0)
TOP = (0.5, 0.0)
TOP_RIGHT = (1.0, 0.0)
LEFT = (0.0, 0.5)
CENTRE = (0.5, 0.5)
RIGHT = (1.0, 0.5)
BOTTOM_LEFT = (0.0, 1.0)
BOTTOM = (0.5, 1.0)
BOTTOM_RIGHT = (1.0, 1.0)

_TOLERANCE = 0.01


@dataclass(frozen=True)
class Rect:
    left: float
    top: float
    right: float
    bottom: float

    @classmethod
    def at(cls, point: Point, width: float, height: float, anchor: Point = (0.5, 0.5)) -> "Rect":
        """The anchor says which part lies on the point: (0, 0) is the top left corner, (1, 1) the bottom right."""
        left = point[0] - anchor[0] * width
        top = point[1] - anchor[1] * height
        return cls(left, top, left + width, top + height)

    @classmethod
    def around(cls, points: Iterable[Point]) -> "Rect":
        xs, ys = zip(*points, strict=True)
        return cls(min(xs), min(ys), max(xs), max(ys))

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def area(self) -> float:
        return max(self.width, 0) * max(self.height, 0)

    @property
    def centre(self) -> Point:
        return self.point(0.5, 0.5)

    @property
    def corners(self) -> list[Point]:
        """The corners, clockwise from the top left."""
        return [(self.left, self.top), (self.right, self.top), (self.right, self.bottom), (self.left, self.bottom)]

    def x_at(self, across: float) -> float:
        """Return the x at this fraction of the width."""
        return self.left + across * self.width

    def y_at(self, down: float) -> float:
        """Return the y at this fraction of the height."""
        return self.top + down * self.height

    def point(self, across: float, down: float) -> Point:
        """Return the point at these fractions of the width and the height."""
        return self.x_at(across), self.y_at(down)

    def cell(self, column: int, row: int, *, columns: int, rows: int) -> "Rect":
        """Return one cell of an even grid, counted from 0."""
        return self.part(column / columns, row / rows, (column + 1) / columns, (row + 1) / rows)

    def part(self, left: float, top: float, right: float, bottom: float) -> "Rect":
        """The rectangle at these fractions of this one."""
        return Rect(*self.point(left, top), *self.point(right, bottom))

    def inset(self, sides: float, top_and_bottom: float | None = None) -> "Rect":
        """A negative distance makes it larger."""
        vertical = sides if top_and_bottom is None else top_and_bottom
        return self.trim(sides, vertical, sides, vertical)

    def trim(self, left: float = 0, top: float = 0, right: float = 0, bottom: float = 0) -> "Rect":
        return Rect(self.left + left, self.top + top, self.right - right, self.bottom - bottom)

    def fit(self, width: float, height: float, anchor: Point = (0.5, 0.5)) -> "Rect":
        """The largest rectangle of these proportions that lies inside this one."""
        scale = min(self.width / width, self.height / height)
        return Rect.at(self.point(*anchor), width * scale, height * scale, anchor)

    def overlaps(self, other: "Rect") -> bool:
        across = min(self.right, other.right) - max(self.left, other.left)
        down = min(self.bottom, other.bottom) - max(self.top, other.top)
        return across > _TOLERANCE and down > _TOLERANCE

    def contains(self, other: "Rect") -> bool:
        outer = self.inset(-_TOLERANCE)
        fits_across = outer.left <= other.left and other.right <= outer.right
        return fits_across and outer.top <= other.top and other.bottom <= outer.bottom

    def nearest(self, point: Point) -> Point:
        """The point of this rectangle that is closest to the given one."""
        return min(max(point[0], self.left), self.right), min(max(point[1], self.top), self.bottom)

    def without(self, other: "Rect") -> "Rect":
        """The largest part of this rectangle that lies clear of the other."""
        if not self.overlaps(other):
            return self
        parts = [
            Rect(self.left, self.top, other.left, self.bottom),
            Rect(other.right, self.top, self.right, self.bottom),
            Rect(self.left, self.top, self.right, other.top),
            Rect(self.left, other.bottom, self.right, self.bottom),
        ]
        return max(parts, key=lambda part: part.area)


def direction(start: Point, end: Point) -> float:
    """The angle of the way from start to end, in radians."""
    return math.atan2(end[1] - start[1], end[0] - start[0])


def step(start: Point, angle: float, distance: float) -> Point:
    return start[0] + distance * math.cos(angle), start[1] + distance * math.sin(angle)


def midpoint(first: Point, second: Point) -> Point:
    return (first[0] + second[0]) / 2, (first[1] + second[1]) / 2


def spread(wanted: list[float], lengths: list[float], low: float, high: float) -> list[float] | None:
    """Centres for items in a row, in order and as near as possible to the wanted ones. None if they do not fit."""
    if sum(lengths) > high - low:
        return None
    # Items that would collide form a group, which stands where its members want it on average.
    groups: list[list[int]] = []

    def length(group: list[int]) -> float:
        return sum(lengths[index] for index in group)

    def start(group: list[int]) -> float:
        starts = [wanted[index] - lengths[index] / 2 - length(group[:place]) for place, index in enumerate(group)]
        return min(max(sum(starts) / len(starts), low), high - length(group))

    for index in range(len(wanted)):
        groups.append([index])
        while len(groups) > 1 and start(groups[-2]) + length(groups[-2]) > start(groups[-1]):
            last = groups.pop()
            groups[-1] += last

    centres = []
    for group in groups:
        edge = start(group)
        for index in group:
            centres.append(edge + lengths[index] / 2)
            edge += lengths[index]
    return centres
