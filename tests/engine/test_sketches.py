"""Sketches, checked by their pixels."""

import contextlib
import datetime
import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from scipy import ndimage

from mindbrush.exact.calculator import Calculator
from mindbrush.exact.expressions import ExactError
from mindbrush.exact.sketch_spec import read_spec
from mindbrush.exact.sketches import render
from mindbrush.pictures import Picture

RED, BLUE, GREEN, BLACK = (255, 0, 0), (0, 0, 255), (0, 128, 0), (0, 0, 0)
PHOTO = Picture.from_image(Image.new("RGB", (800, 400), (200, 220, 180)))


def draw(kind, **spec):
    return np.asarray(
        render(read_spec({"kind": kind, **spec}), Calculator(datetime.date.min), {"U1": PHOTO}).image(), int
    )


def where(pixels, colour):
    return np.abs(pixels - colour).max(axis=2) < 40


def blobs(mask):
    """The centre (x, y) and size (width, height) of each, from the left."""
    boxes = ndimage.find_objects(ndimage.label(mask)[0])
    return sorted(
        (((x.start + x.stop) / 2, (y.start + y.stop) / 2), (x.stop - x.start, y.stop - y.start)) for y, x in boxes
    )


def shape(kind, *points, **more):
    return {"type": kind, "points": list(points), **more}


@pytest.mark.parametrize(("count", "token"), [(1, "square"), (7, "circle"), (13, "star"), (100, "triangle")])
def test_so_many_objects_are_so_many(count, token):
    pixels = draw("objects", groups=[{"count": count, "shape": token, "colour": "red"}])
    assert len(blobs(pixels[:, :, 1] < 128)) == count  # with their outlines


def test_objects_stand_where_they_are_placed():
    pixels = draw(
        "objects",
        groups=[
            {"count": "3 + 4", "colour": "red", "box": [500, 0, 1000, 500]},
            {"count": 2, "colour": "blue", "box": "0, 500, 500, 1000"},
        ],
    )
    assert [x > 512 > y for (x, y), _ in blobs(where(pixels, RED))] == [True] * 7
    assert [x < 512 < y for (x, y), _ in blobs(where(pixels, BLUE))] == [True] * 2


def test_a_parabola_crosses_the_axis_at_its_roots():
    pixels = draw("plot", x_range="-4, 6", curves=[{"y": "y = x^2 - 2x - 3", "colour": "red"}])
    dark = pixels.sum(axis=2) < 380
    left, *_, right = np.flatnonzero((dark & ~where(pixels, RED)).sum(axis=0) > 700)
    rows = np.flatnonzero(where(pixels, BLACK).sum(axis=1) > 700)
    axis = next(row for row in rows if 100 < row < 920)  # not the frame
    crossings = [-4 + 10 * (x - left) / (right - left) for (x, _), _ in blobs(where(pixels, RED)[axis : axis + 1])]
    assert crossings == pytest.approx([-1, 3], abs=0.03)


def test_a_pole_is_not_joined():
    assert len(blobs(where(draw("plot", x_range="-3, 3.1", curves=[{"y": "1/x", "colour": "red"}]), RED))) == 2


def test_bars_slices_and_lines_are_in_proportion():
    data = [{"label": name, "value": value} for name, value in (("a", 10), ("乙", 30), ("c", 20))]
    heights = [height for _, (_, height) in blobs(where(draw("chart", style="bar", data=data), BLUE))]
    assert np.divide(heights, heights[1]) == pytest.approx([1 / 3, 1, 2 / 3], abs=0.01)

    pie = draw("chart", style="pie", data=data)
    areas = [where(pie, colour).sum() for colour in (RED, BLUE, GREEN)]
    assert np.divide(areas, sum(areas)) == pytest.approx([1 / 6, 1 / 2, 1 / 3], abs=0.01)

    dots = blobs(ndimage.binary_erosion(where(draw("chart", style="line", data=data), BLUE), iterations=5))
    first, second, third = (y for (_, y), _ in dots)
    assert third == pytest.approx((first + second) / 2, abs=2)
    assert second < first


@pytest.mark.parametrize(("time", "hour_hand", "minute_hand"), [("15:40", 110, 240), ("7:05", 212.5, 30)])
def test_a_clocks_hands_point_at_the_time(time, hour_hand, minute_hand):
    dark = where(draw("clock", time=time), BLACK)

    def hands_at(radius):
        turns = np.radians(np.arange(360))
        ring = dark[(512 - radius * np.cos(turns)).astype(int), (512 + radius * np.sin(turns)).astype(int)]
        return [x - 0.5 for (x, _), _ in blobs(ring[None])]

    assert hands_at(280) == pytest.approx([minute_hand], abs=1)
    assert hands_at(160) == pytest.approx(sorted([hour_hand, minute_hand]), abs=1)


def test_a_figure_keeps_its_proportions_with_y_upward():
    corners = [
        shape("point", at, colour=colour)
        for at, colour in (("0, 0", "red"), ("4, 0", "blue"), ([0, "sqrt(9)"], "green"))
    ]
    pixels = draw("figure", shapes=[*corners, shape("circle", "1, 1", radius=1)])
    origin, right, top = (blobs(where(pixels, colour))[0][0] for colour in (RED, BLUE, GREEN))
    unit = math.dist(origin, right) / 4
    assert (math.dist(right, top), origin[1] - top[1]) == pytest.approx((5 * unit, 3 * unit), abs=2)
    assert blobs(where(pixels, BLACK))[0][1] == pytest.approx((2 * unit + 5, 2 * unit + 5), abs=3)


def test_an_overlay_marks_the_users_picture_and_leaves_the_rest():
    pixels = draw(
        "figure",
        over="u1",
        shapes=[
            shape("line", "250, 250", "750, 250"),
            shape("angle", "900, 900", "500, 900", "900, 500", colour="blue"),
        ],
    )
    ((centre, (length, _)),) = blobs(where(pixels, RED))
    assert (pixels.shape, *centre, length) == (
        (400, 800, 3),
        pytest.approx(400, abs=1),
        pytest.approx(100, abs=1),
        pytest.approx(403, abs=3),
    )
    ys, xs = np.nonzero(where(pixels, BLUE))
    assert np.ptp(np.hypot(xs - 400, ys - 360)) < 6
    assert (pixels == (200, 220, 180)).all(axis=2).mean() > 0.98


def test_chinese_is_real_characters_and_a_formula_is_typeset():
    def parts(line):
        return blobs(where(draw("working", lines=[line]), BLACK))

    assert (len(parts("一")), len(parts("三")), len(parts("三 $x$"))) == (1, 3, 4)  # a missing glyph would be one box
    (_, top), (_, bar), (_, bottom) = sorted((centre for centre, _ in parts(r"$\frac{1}{2}$")), key=lambda at: at[1])
    assert top + 10 < bar < bottom - 10


def test_long_lines_shrink_to_stay_on_the_sheet():
    dark = where(draw("working", lines=["all the words " * 6, r"$x \le 1$"]), BLACK)
    assert dark[:, 900:].any()
    assert not dark[:, 990:].any()


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ({"kind": "figure", "over": "/etc/passwd", "shapes": [shape("point", "1, 1")]}, "user's pictures"),
        ({"kind": "figure", "over": "http://127.0.0.1/a.png", "shapes": [shape("point", "1, 1")]}, "user's pictures"),
        ({"kind": "figure", "shapes": [shape("image", "1, 1")]}, "type"),
        ({"kind": "figure", "shapes": [shape("angle", "1, 1")]}, "takes 3 points"),
        ({"kind": "figure", "shapes": [shape("point", "1, 1", colour="url(#x)")]}, "no colour"),
        ({"kind": "working", "lines": [r"$\input{/etc/passwd}$"]}, "cannot be drawn"),
        ({"kind": "working", "lines": ["$" + r"\frac{1}{" * 15 + "1" + "}" * 15 + "$"]}, "nested too deeply"),
        ({"kind": "working", "lines": ["word " * 39]}, "too long to be legible"),
        ({"kind": "working", "lines": ["$面积$"]}, "outside the dollar"),
        ({"kind": "working", "lines": ["\U0010fffd"]}, "no font"),
        ({"kind": "objects", "groups": [{"count": "10^9"}]}, "1 to 200"),
        ({"kind": "objects", "groups": [{"count": 1, "box": "0,0,500,500"}] * 2}, "would touch"),
        ({"kind": "plot", "x_range": "1, 1", "curves": [{"y": "x"}]}, "low to high"),
        ({"kind": "plot", "x_range": "0, 1", "curves": [{"y": "open(x)"}]}, "has no value"),
    ],
)
def test_an_invalid_sketch_says_why(spec, message):
    with pytest.raises(ExactError, match=message):
        draw(**spec)


numbers = st.sampled_from(["0", "1", "-5", "1e14", "1e-300", "today", "x", ""])
shapes = st.fixed_dictionaries(
    {
        "type": st.sampled_from(["point", "line", "arrow", "polygon", "circle", "angle", "text"]),
        "points": st.lists(
            st.lists(st.sampled_from(["0", "1", "1e14"]), min_size=2, max_size=2), min_size=1, max_size=3
        ),
        "radius": numbers,
        "label": st.text("a$\\{^ ", max_size=4),
    }
)


@settings(max_examples=30)
@given(st.lists(shapes, min_size=1, max_size=2), st.sampled_from(["", "U1"]))
def test_any_figure_is_drawn_or_refused(shapes, over):
    with contextlib.suppress(ExactError):
        assert draw("figure", shapes=shapes, over=over).shape in ((1024, 1024, 3), (400, 800, 3))
