"""The user's own page: where it is printed on, where it is empty, and where its lines meet."""

import itertools
import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from PIL import Image, ImageChops, ImageFilter

from .colours import to_hex
from .empty_space import find_empty_rects
from .geometry import Point, Rect, direction

_FAINT_INK_DIFFERENCE = 45  # out of 255
_STRONG_INK_DIFFERENCE = 2 * _FAINT_INK_DIFFERENCE
_SURROUNDINGS_RADIUS = 15
_MOST_INK_ON_PAPER = 0.25  # This is a share of the page.

# These are for the search for a corner.
_SEARCH_DISTANCE = 22
_FOLLOWED_SHARE = 0.6  # A line is followed for this share of the way to its end.
_LONGEST_FOLLOWED = 70
_SAMPLES_ALONG_LINE = 24
_ANGLE_ERRORS = np.linspace(-0.09, 0.09, 7)  # radians
_LEAST_PRINTED_SHARE = 0.9
_SCORE_TOLERANCE = 0.01
_CORNER_RADIUS = 6  # Good candidates that are this close together belong to one corner.


class UserPage:
    """The user's picture, read as ink on paper. All positions are in the scene's units."""

    def __init__(self, image: Image.Image, rect: Rect) -> None:
        self.rect = rect
        size = math.ceil(rect.width), math.ceil(rect.height)
        small = image.convert("RGB").resize(size, Image.Resampling.BOX)
        self.paper = _paper_colour(small)
        self._ink = _find_ink(small, self.paper)

    @property
    def is_paper(self) -> bool:
        """Whether most of it has one colour, as a sheet has and a photograph has not."""
        return bool(self._ink.mean() < _MOST_INK_ON_PAPER)

    def ink_points(self) -> Any:
        """Return a sample of the printed points, for labels to keep away from."""
        spacing = 2
        rows, columns = np.nonzero(self._ink[::spacing, ::spacing])
        return np.column_stack([columns, rows]).astype(float) * spacing

    def empty_rects(self, taken: Sequence[Rect]) -> list[Rect]:
        """Return the largest empty rectangles outside the page's figures, largest first."""
        return find_empty_rects(self._ink, taken)

    def corner_near(self, vertex: Point, ends: Sequence[Point]) -> Point:
        """Return where printed lines towards these ends really meet. A model's estimate is often a little off.

        If there are no such lines nearby, return the estimate.
        """
        candidates = _points_around(vertex)
        scores = np.ones(len(candidates))
        for end in ends:  # A candidate is as good as the worst of its lines.
            scores = np.minimum(scores, self._line_scores(candidates, vertex, end))
        if scores.max() < _LEAST_PRINTED_SHARE:
            return vertex

        best_candidates = candidates[scores >= scores.max() - _SCORE_TOLERANCE]
        # Lines that cross can give several corners: take the group that is nearest to the estimate.
        nearest = best_candidates[np.argmin(_distances(best_candidates, vertex))]
        group = best_candidates[_distances(best_candidates, nearest) < _CORNER_RADIUS]
        x, y = group.mean(axis=0)
        return x, y

    def _line_scores(self, starts: Any, vertex: Point, end: Point) -> Any:
        """Score each start from 0 to 1, by how well a printed line leaves it in about the direction of the end."""
        length = min(math.dist(vertex, end) * _FOLLOWED_SHARE, _LONGEST_FOLLOWED)
        angles = direction(vertex, end) + _ANGLE_ERRORS
        shares_by_angle = [self._printed_shares(starts, angle, length) for angle in angles]
        return np.max(shares_by_angle, axis=0)

    def _printed_shares(self, starts: Any, angle: float, length: float) -> Any:
        """Return, for each start, the share of a line with this angle and length that is printed."""
        height, width = self._ink.shape
        distances = np.linspace(0, length, _SAMPLES_ALONG_LINE)
        start_xs, start_ys = starts.T
        # These arrays have a row for each start, and a column for each sample along its line.
        xs = np.add.outer(start_xs, distances * math.cos(angle))
        ys = np.add.outer(start_ys, distances * math.sin(angle))
        columns = xs.astype(int).clip(0, width - 1)
        rows = ys.astype(int).clip(0, height - 1)
        return self._ink[rows, columns].mean(axis=1)


def _paper_colour(image: Image.Image) -> str:
    spacing = 4
    sample = np.asarray(image)[::spacing, ::spacing].reshape(-1, 3)
    return to_hex(np.median(sample, axis=0))


def _find_ink(image: Image.Image, paper: str) -> Any:
    """Return, for each pixel, whether it is printed."""
    from_paper = _differences(image, Image.new("RGB", image.size, paper))
    from_surroundings = _differences(image, image.filter(ImageFilter.BoxBlur(_SURROUNDINGS_RADIUS)))
    is_strong = from_paper > _STRONG_INK_DIFFERENCE
    # Faint ink must differ from its surroundings too, so that the uneven light on a photographed page does not count.
    is_faint = (from_paper > _FAINT_INK_DIFFERENCE) & (from_surroundings > _FAINT_INK_DIFFERENCE)
    return is_strong | is_faint


def _differences(first: Image.Image, second: Image.Image) -> Any:
    """Return how far two images differ at each pixel, in the channel that differs most."""
    return np.asarray(ImageChops.difference(first, second)).max(axis=2)


def _points_around(centre: Point) -> Any:
    """Return a square grid of points, one unit apart."""
    steps = range(-_SEARCH_DISTANCE, _SEARCH_DISTANCE + 1)
    offsets = np.array(list(itertools.product(steps, steps)))
    return offsets + centre


def _distances(points: Any, target: Point) -> Any:
    across, down = (points - target).T
    return np.hypot(across, down)
