"""Blocks, checked by their pixels and by where their labels stand."""

import itertools
import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageDraw
from scipy import ndimage

from mindbrush.layout.blocks import BLOCKS
from mindbrush.layout.blocks.maps import Map
from mindbrush.layout.geometry import spread
from mindbrush.layout.places import locate
from mindbrush.pictures import Picture
from testbed import ocr
from testbed.layouts import HARVEST, SAMPLES, blobs, draw, graph, labels_of, part, scene_of, town, where

RED, BLUE, GREEN, INK = "#ff0000", "#0000ff", "#008000", "#1c2430"
SHAPES = [(1600, 900), (900, 1600), (1000, 1000)]


def picture_of(kind, **spec):
    rendering = draw(blocks=[{"kind": kind, **spec}])
    assert rendering.faults == []
    return rendering.image


def assert_labels_stand_apart(arranged):
    rects = [label.rect for label in arranged.scene.labels]
    for rect in rects:
        assert -0.1 <= rect.left <= rect.right <= arranged.scene.bounds.right + 0.1
        assert -0.1 <= rect.top <= rect.bottom <= arranged.scene.bounds.bottom + 0.1
    for first, second in itertools.combinations(rects, 2):
        across = min(first.right, second.right) - max(first.left, second.left)
        down = min(first.bottom, second.bottom) - max(first.top, second.top)
        assert min(across, down) < 0.1


def test_there_is_a_sample_of_every_kind():
    assert {sample["kind"] for sample in SAMPLES.values()} == BLOCKS.keys()


@pytest.mark.parametrize("size", SHAPES[:2])
@pytest.mark.parametrize("name", SAMPLES)
def test_every_sample_fits_wide_and_tall(name, size):
    arranged = scene_of(size, blocks=[SAMPLES[name]])
    assert arranged.faults == []
    assert arranged.warnings == []
    assert_labels_stand_apart(arranged)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("table", ["The noble gases", "Atomic number", "Krypton", "36", "153.4"]),
        ("timeline", ["1903", "First powered flight", "1939", "First jet aircraft"]),
        ("flow", ["Is it plugged in?", "Change the bulb", "Yes"]),
        ("bar", ["Apples", "Pears", "2024", "61"]),
        ("map", ["Edinburgh", "Amsterdam", "358 km"]),
        ("panels", ["Monday", "the cactus?"]),
    ],
)
def test_a_blocks_words_can_be_read_back(name, words):
    text = ocr.read(draw((1600, 900), blocks=[SAMPLES[name]]).image)
    assert [word for word in words if word.replace(" ", "") not in text] == []


words = st.lists(
    st.sampled_from(["a", "Wy", "harbour", "Ünïcode", "東京", "مرحبا", "$x^2$", "Mississippi"]), min_size=1, max_size=4
)
phrases = words.map(" ".join)
values = st.sampled_from(["0", "1", "-3", "2.5", "47", "48", "1200000"])
positions = st.tuples(st.integers(0, 9), st.integers(0, 9)).map(list)


@st.composite
def random_blocks(draw_from):
    count = draw_from(st.integers(2, 8))

    def several(strategy, length=count):
        return draw_from(st.lists(strategy, min_size=length, max_size=length))

    kind = draw_from(st.sampled_from(["table", "timeline", "graph", "chart", "map", "figure", "plot", "calendar"]))
    names = several(phrases)
    spots = several(positions)
    if kind == "table":
        block = {"header": several(phrases, 3), "rows": [[name, *several(phrases, 2)] for name in names]}
    elif kind == "timeline":
        block = {"events": [{"when": 1900 + x * y, "label": name} for name, (x, y) in zip(names, spots, strict=True)]}
    elif kind == "graph":
        block = {
            "style": draw_from(st.sampled_from(["flow", "tree", "cycle", "network"])),
            "nodes": [{"id": number, "label": name} for number, name in enumerate(names)],
            "edges": [{"start": x % count, "end": y % count, "label": "if so" * (x % 2)} for x, y in spots],
        }
    elif kind == "chart":
        style = draw_from(st.sampled_from(["bar", "stacked", "horizontal", "line", "pie"]))
        series = [{"name": name, "values": several(values)} for name in names[:2]]
        if style == "pie":
            series = [{"values": [1 + x * y for x, y in spots]}]
        block = {"style": style, "categories": names, "series": series}
    elif kind == "map":
        places = [{"name": n, "label": names[n], "at": [40 + x, 3 * y]} for n, (x, y) in enumerate(spots)]
        block = {"places": places, "routes": [{"stops": list(range(count))}]}
    elif kind == "figure":
        block = {"shapes": [part("point", spot, label=name) for name, spot in zip(names, spots, strict=True)]}
    elif kind == "plot":
        block = {"x_range": "0, 9", "marks": [{"at": at, "label": name} for name, at in zip(names, spots, strict=True)]}
    else:
        days = [{"day": 1 + x + y, "text": name} for name, (x, y) in zip(names, spots, strict=True)]
        block = {"year": 2027, "month": count, "days": days}
    return {"kind": kind, "title": draw_from(phrases), **block}, names


@pytest.mark.slow
@settings(max_examples=150)
@given(random_blocks(), st.sampled_from(SHAPES))
def test_no_two_labels_overlap_and_none_is_lost(sample, size):
    block, names = sample
    arranged = scene_of(size, blocks=[block])
    assert_labels_stand_apart(arranged)
    written = "\n".join(labels_of(arranged))
    assert [name for name in names if name not in written] == []


@pytest.mark.parametrize(
    "text", ["Ågjy ÉÇ", "漢字かな한글", "بسم الحج", r"$\frac{a_1}{\sqrt{b}}$ and", "two lines of wrapped words"]
)
def test_a_labels_ink_stays_in_its_rectangle(text):
    """Which is why rectangles that stand apart mean text that does."""
    lettering = [{"text": text, "role": "headline", "box": "200, 300, 800, 600"}]
    (label,) = scene_of(lettering=lettering).scene.labels
    left, top, right, bottom = draw(lettering=lettering).overlay.getbbox()
    rect = label.rect.inset(-0.04 * label.text.size)
    assert rect.left <= left < right <= rect.right
    assert rect.top <= top < bottom <= rect.bottom


@given(st.lists(st.tuples(st.floats(0, 100), st.floats(1, 20)), max_size=8))
def test_items_are_spread_in_order_without_touching(items):
    wanted, lengths = [at for at, _ in sorted(items)], [length for _, length in sorted(items)]
    centres = spread(wanted, lengths, 0, 100)
    assert (centres is None) == (sum(lengths) > 100)
    if centres:
        edges = [
            edge for at, length in zip(centres, lengths, strict=True) for edge in (at - length / 2, at + length / 2)
        ]
        assert np.diff([0, *edges, 100]).min() > -1e-6


@pytest.mark.parametrize("size", SHAPES[:2])
def test_a_timeline_is_to_scale(size):
    events = [{"when": when, "label": "event"} for when in ("1969", "1957", "1961-01-01")]
    image = draw(size, accent=RED, blocks=[{"kind": "timeline", "events": events}]).image
    along = 0 if size[0] > size[1] else 1
    dots = sorted(centre[along] for centre, _ in blobs(ndimage.binary_erosion(where(image, RED), iterations=6)))
    assert len(dots) == 3
    assert (dots[1] - dots[0]) / (dots[2] - dots[0]) == pytest.approx(4 / 12, abs=0.005)


def test_two_series_have_their_own_bars_and_a_legend():
    series = [{"name": "a", "colour": RED, "values": [10, 30]}, {"name": "b", "colour": BLUE, "values": [20, 15]}]
    image = picture_of("chart", categories=["x", "y"], series=series)
    red_key, *red = sorted(height for _, (_, height) in blobs(where(image, RED)))
    blue_key, *blue = sorted(height for _, (_, height) in blobs(where(image, BLUE)))
    assert np.divide([*red, *blue], red[1]) == pytest.approx([1 / 3, 1, 1 / 2, 2 / 3], abs=0.01)
    assert red_key == pytest.approx(blue_key, abs=1)


def test_slices_lines_and_seats_are_in_proportion():
    data = {"categories": ["a", "乙", "c"], "colours": [RED, BLUE, GREEN], "series": [{"values": [10, 30, 20]}]}
    pie = picture_of("chart", style="pie", **data)
    areas = [where(pie, colour).sum() for colour in (RED, BLUE, GREEN)]
    assert np.divide(areas, sum(areas)) == pytest.approx([1 / 6, 1 / 2, 1 / 3], abs=0.01)

    seats = picture_of("chart", style="seats", **data)
    assert [len(blobs(where(seats, colour))) - 1 for colour in (RED, BLUE, GREEN)] == [10, 30, 20]  # less the key's

    line = picture_of(
        "chart", style="line", categories=["a", "b", "c"], series=[{"values": [10, 30, 20], "colour": BLUE}]
    )
    first, second, third = (y for (_, y), _ in blobs(ndimage.binary_erosion(where(line, BLUE), iterations=4)))
    assert third == pytest.approx((first + second) / 2, abs=2)
    assert second < first


def test_a_flow_chart_runs_downward_with_its_text_inside_its_boxes():
    flow = graph("flow", "a | A first step that has a rather long description \n b | The second", "a | b")
    labels = labels_of(scene_of(blocks=[flow]))
    boxes = blobs(ndimage.binary_fill_holes(where(draw(accent=BLUE, blocks=[flow]).image, BLUE)))
    first, second = sorted(boxes, key=lambda box: box[0][1])
    for rect, (centre, size) in zip(labels.values(), (first, second), strict=True):
        assert rect.centre == pytest.approx(centre, abs=2)
        assert rect.width < size[0]
        assert rect.height < size[1]


def test_towns_are_looked_up_and_distances_computed():
    places = [town("Lisbon", "PT", "39, -9"), town("Madrid", "Spain", ""), town("München", "DE", "48, 11")]
    located = locate(Map(kind="map", places=places, routes=[{"stops": ["Lisbon", "Madrid"]}]))
    assert located.faults == []
    assert [float(number) for number in located.map.places[2].at.split(",")] == pytest.approx([48.14, 11.58], abs=0.02)
    (distance,) = [text for text in labels_of(scene_of(blocks=[located.map])) if text.startswith("50")][-1:]
    assert distance in ("503 km", "504 km")


def test_the_estimate_tells_namesakes_apart():
    located = locate(Map(places=[town("Portland", "US", "43.7, -70.3")]))
    assert located.map.places[0].at.startswith("43.6")  # Maine's, though Oregon's is larger


def test_an_unknown_place_is_named_and_no_leg_is_drawn_past_it():
    places = [
        town("Lisbon", "PT", ""),
        town("Veldoria", "ES", "40, -4"),
        town("Nice", "FR", ""),
        town("Rome", "IT", ""),
    ]
    located = locate(Map(places=places, routes=[{"stops": ["Lisbon", "Veldoria", "Nice", "Rome"]}]))
    assert '"Veldoria" is not known' in located.faults[0]
    assert [route.stops for route in located.map.routes] == [("Nice", "Rome")]


def test_a_map_has_land_and_sea_where_the_earth_has():
    inland, at_sea = town("Madrid", "", "40.4, -3.7"), town("Biscay", "", "45.5, -5")
    image = picture_of("map", places=[inland, at_sea, town("Algiers", "", "36.7, 3")])
    dots = [
        centre for centre, size in blobs(where(image, "#ffffff", 4)) if 6 < size[0] < 20 and abs(size[0] - size[1]) < 2
    ]
    biscay, madrid, _ = ((round(x), round(y) - 20) for x, y in dots)
    assert where(image, "#cfe3f0", 6)[biscay[1], biscay[0]]
    assert where(image, "#f7f3e8", 6)[madrid[1], madrid[0]]


def test_a_calendar_puts_each_date_under_its_weekday():
    labels = labels_of(scene_of(blocks=[{"kind": "calendar", "year": 2028, "month": 2, "starts_on": "sunday"}]))
    assert labels["Sun"].left < labels["Mon"].left < labels["29"].left < labels["Tue"].left
    assert "30" not in labels


@pytest.mark.parametrize(("count", "token"), [(1, "square"), (7, "circle"), (13, "star"), (100, "triangle")])
def test_so_many_objects_are_so_many(count, token):
    image = picture_of("objects", groups=[{"count": count, "shape": token, "colour": RED}])
    assert len(blobs(np.asarray(image)[:, :, 1] < 128)) == count  # with their outlines


def test_objects_stand_where_they_are_placed():
    groups = [
        {"count": "3 + 4", "colour": RED, "box": [500, 0, 1000, 500]},
        {"count": 2, "colour": BLUE, "box": "0, 500, 500, 1000"},
    ]
    image = picture_of("objects", groups=groups)
    assert [x > 500 > y for (x, y), _ in blobs(where(image, RED))] == [True] * 7
    assert [x < 500 < y for (x, y), _ in blobs(where(image, BLUE))] == [True] * 2


def test_a_parabola_crosses_the_axis_at_its_roots():
    spec = {"x_range": "-4, 6", "curves": [{"y": "y = x^2 - 2x - 3", "colour": RED}]}
    image = picture_of("plot", **spec)
    labels = labels_of(scene_of(blocks=[{"kind": "plot", **spec}]))
    left, right = labels["−4"].centre[0], labels["6"].centre[0]
    axis = int(np.argmax(where(image, INK, 60).sum(axis=1)))
    crossings = [-4 + 10 * (x - left) / (right - left) for (x, _), _ in blobs(where(image, RED)[axis : axis + 1])]
    assert crossings == pytest.approx([-1, 3], abs=0.03)


def test_a_pole_is_not_joined():
    assert len(blobs(where(picture_of("plot", x_range="-3, 3.1", curves=[{"y": "1/x", "colour": RED}]), RED))) == 2


@pytest.mark.parametrize(("time", "hour_hand", "minute_hand"), [("15:40", 110, 240), ("7:05", 212.5, 30)])
def test_a_clocks_hands_point_at_the_time(time, hour_hand, minute_hand):
    dark = where(picture_of("clock", time=time), INK)

    def hands_at(radius):
        turns = np.radians(np.arange(360))
        ring = dark[(500 - radius * np.cos(turns)).astype(int), (500 + radius * np.sin(turns)).astype(int)]
        return [x - 0.5 for (x, _), _ in blobs(ring[None])]

    assert hands_at(240) == pytest.approx([minute_hand], abs=1)
    assert hands_at(140) == pytest.approx(sorted([hour_hand, minute_hand]), abs=1)


def test_a_figure_keeps_its_proportions_with_y_upward():
    corners = [
        part("point", at, colour=colour) for at, colour in (("0, 0", RED), ("4, 0", BLUE), ([0, "sqrt(9)"], GREEN))
    ]
    image = picture_of("figure", shapes=[*corners, part("circle", "1, 1", radius=1)])
    origin, right, top = (blobs(where(image, colour))[0][0] for colour in (RED, BLUE, GREEN))
    unit = math.dist(origin, right) / 4
    assert math.dist(right, top) == pytest.approx(5 * unit, abs=2)
    assert origin[1] - top[1] == pytest.approx(3 * unit, abs=2)
    assert blobs(where(image, INK))[0][1] == pytest.approx((2 * unit + 4, 2 * unit + 4), abs=3)


def page_with(figure_box):
    page = Image.new("RGB", (1200, 800), "#fdfcf5")
    left, top, right, bottom = figure_box
    ImageDraw.Draw(page).polygon([(left, bottom), (right, bottom), (left, top)], outline="black", width=4)
    return page


def on_page(page, *blocks):
    return draw(page.size, page="U1", pictures={"U1": Picture.from_image(page)}, blocks=blocks)


WORKING = {"kind": "working", "lines": ["The angles add up to 180°.", "$x = 180 - 90 - 37$", "$x = 53$"]}


def test_working_goes_where_the_page_is_empty_and_the_rest_is_untouched():
    page = page_with((600, 100, 1150, 700))
    rendering = on_page(page, WORKING | {"box": "500, 100, 1000, 900"})  # the model's box lies on the figure
    assert rendering.image.size == page.size
    assert rendering.overlay.getbbox()[2] < 600
    untouched = np.asarray(rendering.overlay)[..., 3] == 0
    assert (np.asarray(rendering.image)[untouched] == np.asarray(page)[untouched]).all()


def test_a_full_page_gets_a_margin():
    page = page_with((40, 40, 1160, 760))
    ImageDraw.Draw(page).line([(40, 40), (1160, 40), (1160, 760), (600, 40), (600, 760)], fill="black", width=4)
    for y in range(60, 760, 60):
        ImageDraw.Draw(page).line([(40, y), (1160, y)], fill="black", width=3)
    rendering = on_page(page, WORKING)
    assert rendering.image.height > page.height
    assert rendering.overlay.getbbox()[1] >= page.height - 1
    assert rendering.image.crop((0, 0, 1200, 799)).tobytes() == page.crop((0, 0, 1200, 799)).tobytes()


def test_an_angle_on_the_page_moves_to_the_printed_corner():
    angle = part("angle", "90, 130", "512, 862", "90, 880", colour=BLUE)  # the corner is at 500, 875
    overlay = on_page(page_with((100, 100, 600, 700)), {"kind": "figure", "on_page": True, "shapes": [angle]}).overlay
    _, _, right, bottom = overlay.getbbox()
    assert right == pytest.approx(600, abs=9)
    assert bottom == pytest.approx(700, abs=4)


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ({"kind": "figure", "on_page": True, "shapes": [part("point", "1, 1")]}, "needs a page"),
        ({"kind": "figure", "shapes": [part("angle", "1, 1")]}, "takes 3 points"),
        ({"kind": "working", "lines": ["word " * 59] * 20, "box": "0, 0, 200, 200"}, "does not fit"),
        ({"kind": "objects", "groups": [{"count": "10^9"}]}, "1 to 200"),
        ({"kind": "objects", "groups": [{"count": 1, "box": "0,0,500,500"}] * 2}, "would touch"),
        ({"kind": "plot", "x_range": "1, 1", "curves": [{"y": "x"}]}, "low to high"),
        ({"kind": "plot", "x_range": "0, 1", "curves": [{"y": "open(x)"}]}, "has no value"),
        ({"kind": "table", "rows": [["a", "b"], ["c"]]}, "2 cells"),
        ({"kind": "timeline", "events": [{"when": "spring", "label": "a"}]}, "must be a year"),
        ({"kind": "calendar", "year": 2027, "month": 2, "days": [{"day": 29}]}, "no day 29"),
        ({"kind": "panels", "panels": [{"cast": ["/etc/passwd"]}]}, "no picture"),
        ({"kind": "clock", "time": "9:00", "box": "0, 0, 2000, 5"}, "from 0 to 1000"),
        (HARVEST | {"categories": ["one"]}, "needs 1 values"),
        (graph("flow", "a | A", "a | b"), 'the node "b"'),
    ],
)
def test_an_invalid_block_is_left_out_and_says_why(spec, message):
    rendering = draw(blocks=[spec])
    assert message in rendering.faults[0]
    assert rendering.overlay.getbbox() is None


shapes = st.fixed_dictionaries(
    {
        "type": st.sampled_from(["point", "line", "arrow", "polygon", "circle", "angle", "text"]),
        "points": st.lists(
            st.lists(st.sampled_from(["0", "1", "1e14"]), min_size=2, max_size=2), min_size=1, max_size=3
        ),
        "radius": st.sampled_from(["0", "1", "-5", "1e14", "1e-300", "today", "x", ""]),
        "label": st.text("a$\\{^ ", max_size=4),
    }
)


@given(st.lists(shapes, min_size=1, max_size=2))
def test_any_figure_is_drawn_or_refused(shapes):
    rendering = draw((200, 200), blocks=[{"kind": "figure", "shapes": shapes}])
    assert rendering.image.size == (200, 200)


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ({"kind": "figure", "shapes": [part("point", "1, 1", colour="url(#x)")]}, "no colour"),
        ({"kind": "working", "lines": [r"$\input{/etc/passwd}$"]}, "cannot be typeset"),
        ({"kind": "working", "lines": [r"$\genfrac{(}{)}{99999}{0}{a}{b}$"]}, "formula"),
        ({"kind": "working", "lines": ["$" + r"\frac{1}{" * 15 + "1" + "}" * 15 + "$"]}, "nested too deeply"),
        ({"kind": "working", "lines": ["$面积$"]}, "outside the dollar"),
    ],
)
def test_a_bad_colour_or_formula_is_named_and_costs_nothing_else(spec, message):
    rendering = draw(blocks=[spec])
    assert message in rendering.faults[0]
    assert rendering.overlay.getbbox() is not None


def test_values_keep_their_digits_and_signs():
    values = ["45%", "1,200", "-0.00016", "2.50", "1/3", "120000"]
    labels = labels_of(
        scene_of(
            blocks=[
                {"kind": "chart", "style": "horizontal", "categories": list("abcdef"), "series": [{"values": values}]}
            ]
        )
    )
    assert list(labels)[6:] == ["45%", "1,200", "−0.00016", "2.50", "0.333333", "120\u202f000"]


def test_a_line_of_many_points_thins_its_names_and_keeps_its_text_large():
    chart = {"kind": "chart", "style": "line", "categories": [f"Week {n}" for n in range(30)]}
    arranged = scene_of((1600, 900), blocks=[chart | {"series": [{"values": list(range(30))}]}])
    assert min(label.text.size for label in arranged.scene.labels) > 20


def test_times_of_day_run_on_past_midnight():
    events = [{"when": when, "label": "event"} for when in ("23:40", "00:45", "02:20")]
    labels = labels_of(scene_of((1600, 900), blocks=[{"kind": "timeline", "events": events}]))
    assert labels["23:40"].left < labels["00:45"].left < labels["02:20"].left


def test_an_arabic_table_runs_from_the_right():
    labels = labels_of(scene_of(blocks=[{"kind": "table", "header": ["الاسم", "العمر"], "rows": [["ليلى", "7"]]}]))
    assert labels["7"].right < labels["ليلى"].left


def test_two_places_of_one_name_are_both_drawn():
    places = [
        town("Portland", "US", at) | {"label": label}
        for label, at in (("West", "45.5, -122.7"), ("East", "43.66, -70.25"))
    ]
    labels = labels_of(scene_of(blocks=[{"kind": "map", "places": places, "routes": [{"stops": ["West", "East"]}]}]))
    assert labels["West"].right < labels["East"].left
    ambiguous = draw(blocks=[{"kind": "map", "places": places, "routes": [{"stops": ["Portland", "East"]}]}])
    assert "several places" in ambiguous.faults[0]


def test_a_countrys_name_lies_in_that_country():
    border = town("border", "", "49, -110")
    countries = [{"code": code} for code in ("CA", "US", "MX")]
    labels = labels_of(scene_of(blocks=[{"kind": "map", "places": [border], "countries": countries}]))
    assert labels["CANADA"].bottom < labels["border"].centre[1] < labels["UNITED STATES"].top
    assert labels["UNITED STATES"].bottom < labels["MEXICO"].top
