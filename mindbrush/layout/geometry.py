"""Points and rectangles on the canvas, with y downward."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from ..support.arithmetic import clamp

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

ALIGNMENT_ANCHORS = {"left": LEFT, "centre": CENTRE, "right": RIGHT}

_TOLERANCE = 0.01  # Edges that are closer than this count as touching.


@dataclass(frozen=True)
class Rect:
    left: float
    top: float
    right: float
    bottom: float

    @classmethod
    def at(cls, point: Point, width: float, height: float, anchor: Point = CENTRE) -> "Rect":
        """Return a rectangle of this size whose anchor, such as TOP_LEFT, lies on the point."""
        x, y = point
        across, down = anchor
        left = x - across * width
        top = y - down * height
        return cls(left, top, left + width, top + height)

    @classmethod
    def around(cls, points: Iterable[Point]) -> "Rect":
        """Return the smallest rectangle that holds all the points."""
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
        return self.point(*CENTRE)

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
        """Return the rectangle at these fractions of this one."""
        return Rect(*self.point(left, top), *self.point(right, bottom))

    def inset(self, sides: float, top_and_bottom: float | None = None) -> "Rect":
        """Move every edge inward."""
        vertical = sides if top_and_bottom is None else top_and_bottom
        return self.trim(sides, vertical, sides, vertical)

    def grown(self, sides: float, top_and_bottom: float | None = None) -> "Rect":
        """Move every edge outward."""
        vertical = sides if top_and_bottom is None else top_and_bottom
        return self.inset(-sides, -vertical)

    def trim(self, left: float = 0, top: float = 0, right: float = 0, bottom: float = 0) -> "Rect":
        """Move each edge inward by its own distance."""
        return Rect(self.left + left, self.top + top, self.right - right, self.bottom - bottom)

    def fit(self, width: float, height: float, anchor: Point = CENTRE) -> "Rect":
        """Return the largest rectangle of these proportions that lies inside this one."""
        scale = min(self.width / width, self.height / height)
        return Rect.at(self.point(*anchor), width * scale, height * scale, anchor)

    def overlaps(self, other: "Rect") -> bool:
        across = min(self.right, other.right) - max(self.left, other.left)
        down = min(self.bottom, other.bottom) - max(self.top, other.top)
        return across > _TOLERANCE and down > _TOLERANCE

    def contains(self, other: "Rect") -> bool:
        outer = self.grown(_TOLERANCE)
        fits_across = outer.left <= other.left and other.right <= outer.right
        fits_down = outer.top <= other.top and other.bottom <= outer.bottom
        return fits_across and fits_down

    def nearest(self, point: Point) -> Point:
        """Return the point of this rectangle that is closest to the given one."""
        x, y = point
        return clamp(x, self.left, self.right), clamp(y, self.top, self.bottom)

    def without(self, other: "Rect") -> "Rect":
        """Return the largest part of this rectangle that lies clear of the other."""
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
    """Return the angle of the line from start to end, in radians."""
    start_x, start_y = start
    end_x, end_y = end
    return math.atan2(end_y - start_y, end_x - start_x)


def step(start: Point, angle: float, distance: float) -> Point:
    """Return the point at this angle and distance from the start."""
    x, y = start
    return x + distance * math.cos(angle), y + distance * math.sin(angle)


def midpoint(first: Point, second: Point) -> Point:
    first_x, first_y = first
    second_x, second_y = second
    return (first_x + second_x) / 2, (first_y + second_y) / 2


def triangle(tip: Point, angle: float, side: float, half_angle: float) -> list[Point]:
    """Return the corners of a triangle whose two equal sides open from the tip towards this angle."""
    return [tip, step(tip, angle + half_angle, side), step(tip, angle - half_angle, side)]


def spread(wanted: list[float], lengths: list[float], low: float, high: float) -> list[float] | None:
    """Return centres for items in a row, in order and as near as possible to the wanted ones.

    The items have these lengths, and must stay between `low` and `high`. If they do not fit, return None.
    """
    if sum(lengths) > high - low:
        return None
    # Items that would collide form a group, which is placed where its members want it on average.
    # A group is a list of the indexes of its items.
    groups: list[list[int]] = []

    def length(group: list[int]) -> float:
        return sum(lengths[index] for index in group)

    def start(group: list[int]) -> float:
        wanted_starts = []
        for items_before, index in enumerate(group):
            item_start = wanted[index] - lengths[index] / 2
            wanted_starts.append(item_start - length(group[:items_before]))
        average = sum(wanted_starts) / len(wanted_starts)
        return clamp(average, low, high - length(group))

    def collide(first: list[int], second: list[int]) -> bool:
        return start(first) + length(first) > start(second)

    for index in range(len(wanted)):
        group = [index]
        while groups and collide(groups[-1], group):
            group = groups.pop() + group
        groups.append(group)

    centres = []
    for group in groups:
        edge = start(group)
        for index in group:
            centres.append(edge + lengths[index] / 2)
            edge += lengths[index]
    return centres
