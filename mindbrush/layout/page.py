"""The user's own page: where it is printed on, where it is empty, and where its lines meet."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from PIL import Image, ImageChops, ImageDraw, ImageFilter

from .colours import to_hex
from .geometry import Point, Rect, direction

_CELL = 12  # the side of a cell in the search for empty space
_INK_THRESHOLD = 45
_SNAP_REACH = 22


class UserPage:
    """All positions are in the scene's units."""

    def __init__(self, image: Image.Image, rect: Rect) -> None:
        self.rect = rect
        small = image.convert("RGB").resize((math.ceil(rect.width), math.ceil(rect.height)), Image.Resampling.BOX)
        self.paper = to_hex(np.median(np.asarray(small)[::4, ::4].reshape(-1, 3), axis=0))
        # Against its surroundings, so that the uneven light on a photographed page is no ink.
        surroundings = small.filter(ImageFilter.BoxBlur(15))
        difference = np.asarray(ImageChops.difference(small, surroundings)).max(axis=2)
        far_from_paper = np.asarray(ImageChops.difference(small, Image.new("RGB", small.size, self.paper))).max(axis=2)
        self._ink = (far_from_paper > 2 * _INK_THRESHOLD) | (
            (difference > _INK_THRESHOLD) & (far_from_paper > _INK_THRESHOLD)
        )

    @property
    def is_paper(self) -> bool:
        """Whether most of it has one colour, as a sheet has and a photograph has not."""
        return bool(self._ink.mean() < 0.25)

    def ink_points(self) -> Any:
        """A sample of the printed points, for labels to keep away from."""
        ys, xs = np.nonzero(self._ink[::2, ::2])
        return np.column_stack([xs, ys]) * 2.0

    def corner_near(self, vertex: Point, ends: Sequence[Point]) -> Point:
        """Where printed lines towards these ends really meet. A model's estimate is often a little off.

        If there are no such lines nearby, the estimate stands.
        """
        offsets = np.mgrid[-_SNAP_REACH : _SNAP_REACH + 1, -_SNAP_REACH : _SNAP_REACH + 1].reshape(2, -1).T
        candidates = offsets + vertex
        scores = np.ones(len(candidates))
        for end in ends:
            reach = min(math.dist(vertex, end) * 0.6, 70)
            angles = direction(vertex, end) + np.linspace(-0.09, 0.09, 7)
            scores = np.minimum(scores, np.max([self._inked(candidates, angle, reach) for angle in angles], axis=0))
        if scores.max() < 0.9:
            return vertex
        best = candidates[scores >= scores.max() - 0.01]
        # Lines that cross can give several corners: take the group that is nearest to the estimate.
        nearest = best[np.argmin(np.hypot(*(best - vertex).T))]
        x, y = best[np.hypot(*(best - nearest).T) < 6].mean(axis=0)
        return x, y

    def empty_rects(self, taken: Sequence[Rect]) -> list[Rect]:
        """The largest empty rectangles outside the page's figures, largest first."""
        busy = self._busy_cells()
        for rect in taken:
            left, top = max(int(rect.left / _CELL) - 1, 0), max(int(rect.top / _CELL) - 1, 0)
            busy[top : int(rect.bottom / _CELL) + 2, left : int(rect.right / _CELL) + 2] = True
        found = sorted(_free_rectangles(busy), key=lambda rect: -rect.area)
        chosen: list[Rect] = []
        for rect in found[:400]:
            if not any(other.inset(-3 * _CELL).contains(rect) for other in chosen):
                chosen.append(rect)
        return [rect.inset(2 * _CELL) for rect in chosen[:4] if min(rect.width, rect.height) > 8 * _CELL]

    def _inked(self, starts: Any, angle: float, reach: float) -> Any:
        """For each start, the share of the way in this direction that is printed."""
        steps = np.linspace(0, reach, 24)[:, None] * (math.cos(angle), math.sin(angle))
        points = (starts[:, None, :] + steps).astype(int)
        height, width = self._ink.shape
        return self._ink[points[..., 1].clip(0, height - 1), points[..., 0].clip(0, width - 1)].mean(axis=1)

    def _busy_cells(self) -> Any:
        rows, columns = (max(side // _CELL, 1) for side in self._ink.shape)
        ink = Image.fromarray(self._ink.astype(np.uint8) * 255).resize((columns, rows), Image.Resampling.BOX)
        busy = np.asarray(ink) > 3
        # What a flood from the edges cannot reach is the inside of a figure, unless it is most of a framed page.
        flooded = Image.fromarray(np.pad(busy, 1).astype(np.uint8)).copy()
        ImageDraw.floodfill(flooded, (0, 0), 2)
        enclosed = np.asarray(flooded)[1:-1, 1:-1] == 0
        return busy if enclosed.mean() > 0.6 else busy | enclosed


def _free_rectangles(busy: Any) -> list[Rect]:
    """For each row of cells, the free rectangles that end on it and cannot grow sideways or upward."""
    found = []
    heights = np.zeros(busy.shape[1], dtype=int)
    for row, cells in enumerate(busy, 1):
        heights = np.where(cells, 0, heights + 1)
        rising: list[tuple[int, int]] = []
        for column, height in enumerate([*heights.tolist(), 0]):
            start = column
            while rising and rising[-1][1] >= height:
                start, taller = rising.pop()
                if taller > height:
                    found.append(Rect(start * _CELL, (row - taller) * _CELL, column * _CELL, row * _CELL))
            rising.append((start, height))
    return found
